//! What holds of a value because of how it is computed.

use backedge_ir::{Detail, Flags, Inst, Int, IntPredicate, Intrinsic, Opcode, Traits, Value};

use super::{Answer, Fact, Solver};
use crate::Range;

impl Solver<'_> {
    pub(super) fn of_definition(&mut self, inst: Inst) -> Answer {
        let body = self.code.body;
        let computed = match body.opcode(inst) {
            Opcode::Phi => return self.merge(body.incoming(inst), body.block_of(inst)),
            Opcode::Select => return self.of_select(inst),
            _ if !self.code.context.is_int_or_int_vector(body[inst].ty) => None,
            _ => self.computed(inst, |solver, operand| solver.range_before(operand, inst))?,
        };
        Ok(computed.map_or(Fact::Unknown, Fact::within).and(self.promised(inst.into(), inst)))
    }

    /// What attributes, metadata and the outermost operation say.
    pub(super) fn promised(&mut self, value: Value, place: Inst) -> Fact {
        self.code.place = place;
        self.code.promised(value)
    }

    pub(super) fn not_null(&mut self, pointer: Value) -> Fact {
        let ty = self.code.type_of(pointer);
        Fact::IsNot(self.code.context.zero(ty))
    }

    pub(super) fn range_before(&mut self, value: Value, place: Inst) -> Answer<Range> {
        Ok(self.before(value, place)?.range(self.code.width(value)))
    }

    /// The range of the integer `inst`, given those of its operands.
    pub(super) fn computed(
        &mut self,
        inst: Inst,
        mut range_of: impl FnMut(&mut Self, Value) -> Answer<Range>,
    ) -> Answer<Option<Range>> {
        use Intrinsic::*;
        let (data, operands, value) = (self.code.body[inst], self.code.body.operands(inst), Value::from(inst));
        Ok(match data.opcode {
            opcode if opcode.is(Traits::BINARY) => {
                Some(range_of(self, operands[0])?.binary(opcode, data.flags, &range_of(self, operands[1])?))
            }
            Opcode::ZExt | Opcode::SExt | Opcode::Trunc => {
                let source = range_of(self, operands[0])?;
                let non_negative = Range::satisfying(IntPredicate::Sge, &Int::new(source.width(), 0));
                let source = source.narrowed(non_negative.filter(|_| data.flags.contains(Flags::NNEG)));
                Some(source.resized(self.code.width(value), data.opcode == Opcode::SExt))
            }
            Opcode::ExtractValue => match self.checked_arithmetic(value, 0) {
                Some((opcode, _, [left, right])) => {
                    Some(range_of(self, left)?.binary(opcode, Flags::empty(), &range_of(self, right)?))
                }
                None => None,
            },
            _ => match self.code.intrinsic(value) {
                Some((
                    intrinsic
                    @ (Abs | Ctlz | Ctpop | Smin | Smax | Umin | Umax | UaddSat | SaddSat | UsubSat | SsubSat),
                    &[ref others @ .., last],
                )) => range_of(self, *others.first().unwrap_or(&last))?.intrinsic(intrinsic, &range_of(self, last)?),
                _ => None,
            },
        })
    }

    /// If `value` is field `index` of an `llvm.*.with.overflow`: the operation, whether it is signed, and its operands.
    pub(super) fn checked_arithmetic(&self, value: Value, index: u32) -> Option<(Opcode, bool, [Value; 2])> {
        let [pair] = self.code.parts(value, Opcode::ExtractValue)?;
        let Detail::Indices(path) = self.code.body[value.as_inst()?].detail else { return None };
        let (intrinsic, &[left, right]) = self.code.intrinsic(pair)? else { return None };
        let (opcode, signed) = checked_operation(intrinsic)?;
        (self.code.context[path] == [index]).then_some((opcode, signed, [left, right]))
    }

    fn of_select(&mut self, select: Inst) -> Answer {
        let mut arm = |index: usize| {
            let value = self.code.body.operand(select, index);
            Ok(self.before(value, select)?.and(self.tested_by_select(value, select, index == 1)?))
        };
        Ok(arm(1)?.or(arm(2)?))
    }
}

impl crate::Simplifier<'_> {
    pub(crate) fn promised(&mut self, value: Value) -> Fact {
        let ty = self.type_of(value);
        if self.context.is_int_or_int_vector(ty) {
            Fact::within(self.range(value))
        } else if self.is_pointer(value) && self.is_nonzero(value) {
            Fact::IsNot(self.context.zero(ty))
        } else {
            Fact::Unknown
        }
    }
}

/// The operation of an `llvm.*.with.overflow`, and whether it is signed.
pub fn checked_operation(intrinsic: Intrinsic) -> Option<(Opcode, bool)> {
    use Intrinsic::*;
    match intrinsic {
        SaddWithOverflow | UaddWithOverflow => Some((Opcode::Add, intrinsic == SaddWithOverflow)),
        SsubWithOverflow | UsubWithOverflow => Some((Opcode::Sub, intrinsic == SsubWithOverflow)),
        SmulWithOverflow | UmulWithOverflow => Some((Opcode::Mul, intrinsic == SmulWithOverflow)),
        _ => None,
    }
}

/// The operation of a saturating `add` or `sub`, and whether it is signed.
pub fn saturating_operation(intrinsic: Intrinsic) -> Option<(Opcode, bool)> {
    use Intrinsic::*;
    match intrinsic {
        SaddSat | UaddSat => Some((Opcode::Add, intrinsic == SaddSat)),
        SsubSat | UsubSat => Some((Opcode::Sub, intrinsic == SsubSat)),
        _ => None,
    }
}
