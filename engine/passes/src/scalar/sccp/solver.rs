//! Finds constants, ranges and the edges that can be taken, together (Wegman and Zadeck, 1991).
//!
//! Every value starts as unreached and every edge as not taken, so a loop cannot spoil a fact by itself.

use std::{cmp::Reverse, collections::BinaryHeap};

use backedge_analysis::Dominators;
use backedge_ir::{
    Block, Body, Const, Context, Detail, Flags, Inst, Int, IntPredicate, Opcode, Traits, Type, Use, Value,
};
use backedge_semantics::{fold, fold_load};
use backedge_simplify::{Fact, Query, Range, checked_operation};
use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::guards::{Guard, Guards};

/// A phi with more inputs is not worth merging again and again.
const MOST_INPUTS: usize = 64;
/// How often the range of an instruction that is no phi may grow.
const MOST_WIDENINGS: usize = 10;

pub(super) struct Solution {
    facts: Vec<Fact>,
    args: Vec<Fact>,
    pub guards: Guards,
    pub reached: EntitySet<Block>,
    pub taken: FxHashSet<(Block, Block)>,
}

struct Solver<'a> {
    query: Query<'a>,
    body: &'a Body,
    solution: Solution,
    widenings: Vec<u8>,
    /// Each instruction's position in reverse postorder. Taking the earliest first, an operand has mostly settled
    /// before its user is visited.
    ranks: Vec<u32>,
    worklist: BinaryHeap<Reverse<(u32, Inst)>>,
    queued: EntitySet<Inst>,
    /// Instructions that hope for an `undef` operand to become a constant.
    waiting: Vec<Inst>,
}

impl Solution {
    /// `order` has the reachable blocks in reverse postorder.
    pub fn new(mut query: Query<'_>, order: &[Block]) -> Self {
        let body = query.body;
        let start = body.first_non_phi(body.entry());
        let args = body.args().map(|arg| query.promised(arg.into(), start)).collect();
        let solution = Self {
            facts: vec![Fact::Unreached; body.inst_id_limit()],
            args,
            guards: Guards::new(&mut query),
            reached: EntitySet::new(),
            taken: FxHashSet::default(),
        };
        let widenings = vec![0; body.inst_id_limit()];
        let mut ranks = vec![0; body.inst_id_limit()];
        (0..)
            .zip(order.iter().flat_map(|&block| body.insts(block)))
            .for_each(|(rank, inst)| ranks[inst.index()] = rank);
        let mut solver = Solver {
            query,
            body,
            solution,
            widenings,
            ranks,
            worklist: BinaryHeap::new(),
            queued: EntitySet::new(),
            waiting: Vec::new(),
        };
        solver.reach(body.entry());
        while !solver.worklist.is_empty() {
            while let Some(Reverse((_, inst))) = solver.worklist.pop() {
                solver.queued.remove(inst);
                solver.visit(inst);
            }
            for inst in std::mem::take(&mut solver.waiting) {
                if solver.solution.facts[inst.index()] == Fact::Unreached {
                    solver.learn(inst, Fact::Unknown);
                }
            }
        }
        solver.solution
    }

    /// What holds of an operand where it is read.
    pub fn fact_at(&self, context: &Context, body: &Body, dominators: &Dominators, operand: Use) -> Fact {
        let value = body.operand(operand.user, operand.index);
        let own = self.fact(context, value);
        if !self.guards.covers(value) || matches!(own, Fact::Unreached | Fact::Undef) {
            return own;
        }
        let narrow = |fact: Fact, Guard { predicate, bound, .. }| match (self.fact(context, bound), predicate) {
            (Fact::Within(bound), _) => {
                let narrowed =
                    bound.allowed_by(predicate).and_then(|allowed| allowed.intersection(&fact.range(allowed.width())));
                // Leaving out one value says more than a wide range that has it.
                let loses_more = matches!(&fact, Fact::Within(old) if old.complement().is_some_and(|rest| rest.only_value().is_some()));
                narrowed
                    .filter(|range| !loses_more || fact.range(range.width()).covers(range))
                    .map_or(fact, Fact::within)
            }
            (Fact::Is(null), IntPredicate::Ne) if context.is_zero(null) && fact == Fact::Unknown => Fact::IsNot(null),
            (Fact::Is(null), IntPredicate::Eq) if context.is_zero(null) => Fact::Is(null),
            _ => fact,
        };
        self.guards.at(body, dominators, operand).fold(own, narrow)
    }

    /// What holds of a value everywhere.
    pub fn fact(&self, context: &Context, value: Value) -> Fact {
        match value {
            Value::Inst(inst) => self.facts.get(inst.index()).cloned().unwrap_or(Fact::Unknown),
            Value::Arg(arg) => self.args[arg.index()].clone(),
            Value::Const(constant) if let Some(int) = context.as_int(constant) => {
                Fact::Within(Range::single(int.clone()))
            }
            Value::Const(constant) => match Fact::of_constant(context, constant) {
                Fact::Unknown => Fact::Is(constant),
                _ if context.is_vector(context[constant].ty) && !context.is_undef_or_poison(constant) => {
                    Fact::Is(constant)
                }
                fact => fact,
            },
            Value::Block(_) | Value::Meta(_) => Fact::Unknown,
        }
    }
}

fn merge(one: Fact, other: Fact) -> Fact {
    match (one, other) {
        (Fact::Undef, fact @ Fact::Is(_)) | (fact @ Fact::Is(_), Fact::Undef) => fact,
        (one, other) => one.or(other),
    }
}

impl Solver<'_> {
    fn fact(&self, user: Inst, index: usize) -> Fact {
        self.solution.fact_at(self.query.context, self.body, self.query.dominators, Use { user, index })
    }

    fn constant(&mut self, user: Inst, index: usize) -> Option<Const> {
        let value = self.body.operand(user, index);
        value.as_const().or_else(|| {
            let ty = self.body.type_of(self.query.context, value);
            self.may_be_constant(value).then(|| self.fact(user, index).constant(self.query.context, ty))?
        })
    }

    /// A quick way to tell most values that are nowhere known to be a constant.
    fn may_be_constant(&self, value: Value) -> bool {
        let Value::Inst(inst) = value else { return true };
        match &self.solution.facts[inst.index()] {
            Fact::Within(range) | Fact::WithinOrUndef(range) if range.only_value().is_some() => true,
            fact => matches!(fact, Fact::Is(_)) || self.solution.guards.covers(value),
        }
    }

    /// The range of an operand that is a scalar integer.
    fn range(&self, user: Inst, index: usize) -> Option<Range> {
        let width =
            self.query.context.int_width(self.body.type_of(self.query.context, self.body.operand(user, index)))?;
        Some(match self.fact(user, index) {
            // It is going to be replaced by that value, so all its uses agree.
            Fact::WithinOrUndef(range) if range.only_value().is_some() => range,
            fact => fact.range(width),
        })
    }

    fn queue(&mut self, insts: impl Iterator<Item = Inst>) {
        for inst in insts {
            if self.may_tell_more(inst)
                && self.solution.reached.contains(self.body.block_of(inst))
                && self.queued.insert(inst)
            {
                self.worklist.push(Reverse((self.ranks[inst.index()], inst)));
            }
        }
    }

    fn may_tell_more(&self, inst: Inst) -> bool {
        let data = &self.body[inst];
        data.opcode.is(Traits::TERMINATOR)
            || data.ty != Type::VOID
                && (data.opcode == Opcode::Call || !matches!(self.solution.facts[inst.index()], Fact::Unknown))
    }

    fn reach(&mut self, block: Block) {
        if self.solution.reached.insert(block) {
            self.queue(self.body.insts(block));
        } else {
            self.queue(self.body.phis(block));
        }
    }

    fn visit(&mut self, inst: Inst) {
        let data = self.body[inst];
        if data.opcode.is(Traits::TERMINATOR) {
            self.follow_edges(inst);
        }
        if self.body.intrinsic(self.query.context, inst).and_then(checked_operation).is_some() {
            // The pair itself is soon unknown, but its two halves follow the ranges of its operands.
            self.queue(self.body.uses(inst).map(|operand| operand.user).filter(|&user| user != inst));
        }
        if data.ty != Type::VOID && self.solution.facts[inst.index()] != Fact::Unknown {
            let fact = self.evaluate(inst);
            self.learn(inst, fact);
        }
    }

    fn learn(&mut self, inst: Inst, fact: Fact) {
        let old = &self.solution.facts[inst.index()];
        if fact == *old {
            return;
        }
        let mut new = if *old == Fact::Unreached { fact } else { merge(old.clone(), fact) };
        if new == *old {
            return;
        }
        let count = &mut self.widenings[inst.index()];
        *count += 1;
        let limit =
            if self.body.opcode(inst) == Opcode::Phi { self.body.incoming(inst).len() + 2 } else { MOST_WIDENINGS };
        if usize::from(*count) > limit {
            new = Fact::Unknown;
        }
        self.solution.facts[inst.index()] = new;
        for value in self.solution.guards.bounded_by(inst).chain([inst.into()]).collect::<SmallVec<[_; 4]>>() {
            self.queue(self.body.uses(value).map(|operand| operand.user));
        }
    }

    fn follow_edges(&mut self, branch: Inst) {
        let (body, block) = (self.body, self.body.block_of(branch));
        let mut targets: SmallVec<[_; 4]> = body.successors(block).collect();
        if matches!(body.opcode(branch), Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr) {
            match (self.fact(branch, 0), self.range(branch, 0)) {
                (Fact::Unreached | Fact::Undef, _) => return,
                (_, Some(range)) if body.opcode(branch) == Opcode::CondBr => {
                    targets = [1, 0]
                        .into_iter()
                        .zip(targets)
                        .filter(|&(bit, _)| range.contains(&Int::new(1, bit)))
                        .map(|way| way.1)
                        .collect();
                }
                (_, Some(range)) => {
                    let is_possible = |case: &(Const, Block)| {
                        self.query.context.as_int(case.0).is_some_and(|case| range.contains(case))
                    };
                    let default = targets[0];
                    targets = body.cases(branch).filter(is_possible).map(|case| case.1).collect();
                    targets.extend(
                        range.span().to_u64().is_none_or(|span| span >= targets.len() as u64).then_some(default),
                    );
                }
                (Fact::Is(address), None) => {
                    if let backedge_ir::ConstKind::BlockAddress(function, target) = self.query.context[address].kind {
                        targets.retain(|to| *to == target || function != body.function());
                    }
                }
                _ => {}
            }
        }
        for to in targets {
            if self.solution.taken.insert((block, to)) {
                self.reach(to);
            }
        }
    }

    fn evaluate(&mut self, inst: Inst) -> Fact {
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
                let null_is_invalid = data.ty == Type::PTR
                    && !self.query.context.function_has(body.function(), backedge_ir::sym::NULL_POINTER_IS_VALID);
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
