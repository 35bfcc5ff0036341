//! What is known of one instruction, given what is known of its operands.

use backedge_ir::{Block, Const, Detail, Flags, Inst, Int, Opcode, Traits, Type, Value};
use backedge_semantics::{fold, fold_load};
use backedge_simplify::{Fact, Range, checked_operation};
use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use super::{Solver, merge};

/// A phi with more inputs is not worth merging again and again.
const MOST_INPUTS: usize = 64;
impl Solver<'_> {
    pub(super) fn evaluate(&mut self, inst: Inst) -> Fact {
        let (body, operands) = (self.body, self.body.operands(inst));
        match body.opcode(inst) {
            Opcode::Phi if operands.len() > 2 * MOST_INPUTS => Fact::Unknown,
            Opcode::Phi => {
                let is_taken = |from: Block| self.solution.taken.contains(&(from, body.block_of(inst)));
                let taken = body.incoming(inst).enumerate().filter(|&(_, (_, from))| is_taken(from));
                taken.map(|(input, _)| self.fact(inst, 2 * input)).fold(Fact::Unreached, merge)
            }
            opcode if opcode.is(Traits::TERMINATOR | Traits::PAD) || opcode == Opcode::Alloca => {
                self.query.promised(inst.into(), inst)
            }
            Opcode::Select if !self.is_open(inst, operands[0]) => match self.constant(inst, 0) {
                Some(Const::TRUE) => self.fact(inst, 1),
                Some(Const::FALSE) => self.fact(inst, 2),
                _ => merge(self.fact(inst, 1), self.fact(inst, 2)),
            },
            _ if operands.iter().any(|&operand| self.is_open(inst, operand)) => {
                self.waiting.push(inst);
                Fact::Unreached
            }
            _ => self.folded(inst).or_else(|| self.bounded(inst)).unwrap_or(Fact::Unknown),
        }
    }

    /// Whether it is too early to say anything of `user`, or a choice for `undef` is better left to its other uses.
    fn is_open(&self, user: Inst, operand: Value) -> bool {
        match operand {
            Value::Inst(inst) => matches!(self.solution.facts[inst.index()], Fact::Unreached | Fact::Undef),
            Value::Const(constant) => {
                self.query.context.is_undef_or_poison(constant)
                    && self.body.opcode(user).is(Traits::BINARY | Traits::CAST)
            }
            _ => false,
        }
    }

    fn folded(&mut self, inst: Inst) -> Option<Fact> {
        let (body, opcode) = (self.body, self.body.opcode(inst));
        let is_variable = |operand: Value| !self.may_be_constant(operand);
        let is_hopeless = match *body.operands(inst) {
            [a, b] if opcode.is(Traits::BINARY) => {
                is_variable(a) && (is_variable(b) || b.as_const().is_some() && !self.may_absorb(b))
            }
            ref operands => operands.iter().copied().any(is_variable),
        };
        if is_hopeless {
            return None;
        }
        let known = body
            .operands(inst)
            .iter()
            .enumerate()
            .map(|(index, &operand)| self.constant(inst, index).map_or(operand, Value::from));
        let operands: SmallVec<[_; 4]> = known.collect();
        let constants = operands.iter().filter(|operand| operand.as_const().is_some()).count();
        let constant = match opcode {
            _ if constants == 0 || body.may_write(self.query.context, inst) => return None,
            Opcode::Load => fold_load(self.query.context, operands[0].as_const()?, body[inst].ty)?,
            // What else one constant operand decides, the ranges find.
            _ if opcode.is(Traits::BINARY) && constants == 1 && !operands.iter().any(|&it| self.may_absorb(it)) => {
                return None;
            }
            _ if opcode.is(Traits::BINARY) || opcode == Opcode::ICmp && constants == 2 => {
                self.query.simplify_at(inst, &operands, inst)?.as_const()?
            }
            _ if constants == operands.len() => fold(self.query.context, body, inst, &operands)?,
            _ => return None,
        };
        Some(self.solution.fact(self.query.context, constant.into()))
    }

    /// Whether `operand` is a constant that may decide a result by itself, as in `mul %x, 0`.
    fn may_absorb(&self, operand: Value) -> bool {
        let is_plain = |int: &Int| int.count_ones() != 0 && int.count_ones() != int.width();
        operand.as_const().is_some_and(|constant| !self.query.context.as_int(constant).is_some_and(is_plain))
    }

    /// What follows for `inst` from the ranges of its operands, or from what it promises.
    fn bounded(&mut self, inst: Inst) -> Option<Fact> {
        let (body, data) = (self.body, self.body[inst]);
        let truth = |outcome: bool| Range::single(Int::new(1, outcome.into()));
        let range = match (data.opcode, data.detail) {
            (Opcode::Load | Opcode::Call, _) => {
                let last = body.call_arguments(self.query.context, inst).len();
                let intrinsic = body
                    .intrinsic(self.query.context, inst)
                    .filter(|_| last > 0 && self.query.context.int_width(data.ty).is_some());
                let computed =
                    intrinsic.and_then(|intrinsic| self.range(inst, 1)?.intrinsic(intrinsic, &self.range(inst, last)?));
                return Some(computed.map_or_else(|| self.query.promised(inst.into(), inst), Fact::within));
            }
            (Opcode::GetElementPtr, _) => {
                let null_is_invalid = backedge_analysis::null_is_invalid(self.query.context, body, data.ty);
                let cannot_reach_null = null_is_invalid && data.flags.intersects(Flags::INBOUNDS | Flags::NUW);
                return Some(self.fact(inst, 0)).filter(|base| cannot_reach_null && matches!(base, Fact::IsNot(_)));
            }
            (_, Detail::ICmp(predicate)) if data.ty == Type::I1 => {
                truth(match (self.range(inst, 0), self.range(inst, 1)) {
                    (Some(left), Some(right)) if left.is_full() || right.is_full() => return None,
                    (Some(left), Some(right)) => left.compared_with(predicate, &right)?,
                    _ => {
                        let side = usize::from(self.constant(inst, 1).is_some());
                        let bound = self.constant(inst, side).filter(|_| predicate.is_equality())?;
                        self.fact(inst, 1 - side).decides(self.query.context, predicate, bound)?
                    }
                })
            }
            (opcode, _) if opcode.is(Traits::BINARY) => {
                self.range(inst, 0)?.binary(opcode, data.flags, &self.range(inst, 1)?)
            }
            (Opcode::ZExt | Opcode::SExt | Opcode::Trunc, _) => {
                self.range(inst, 0)?.resized(self.query.context.int_width(data.ty)?, data.opcode == Opcode::SExt)
            }
            (Opcode::ExtractValue, Detail::Indices(path)) => {
                let pair = body.operand(inst, 0).as_inst()?;
                let (opcode, signed) = checked_operation(body.intrinsic(self.query.context, pair)?)?;
                let (left, right) = (self.range(pair, 1)?, self.range(pair, 2)?);
                if self.query.context[path] == [0] {
                    left.binary(opcode, Flags::empty(), &right)
                } else {
                    left.never_overflows(opcode, &right, signed).then(|| truth(false))?
                }
            }
            _ => return None,
        };
        Some(Fact::within(range))
    }
}
