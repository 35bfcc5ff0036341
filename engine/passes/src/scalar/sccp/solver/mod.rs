//! Finds constants, ranges and the edges that can be taken, together (Wegman and Zadeck, 1991).
//!
//! Every value starts as unreached and every edge as not taken, so a loop cannot spoil a fact by itself.

mod evaluate;

use std::{cmp::Reverse, collections::BinaryHeap};

use backedge_analysis::Dominators;
use backedge_ir::{Block, Body, Const, Context, Inst, Int, IntPredicate, Opcode, Traits, Type, Use, Value};
use backedge_simplify::{Fact, Query, Range, checked_operation};
use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::guards::{Guard, Guards};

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
}
