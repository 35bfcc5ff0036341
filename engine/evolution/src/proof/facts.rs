//! The comparisons that hold in a block: those of the branches that lead to it, and what a loop's own test keeps true.

use std::{iter::successors, rc::Rc};

use backedge_analysis::Loop;
use backedge_ir::{Block, Const, Detail, Edge, Flags, IntPredicate, Intrinsic, Opcode, Value};
use smallvec::SmallVec;

use super::{Bounds, Interval};
use crate::{Evolution, Expr, Kind};

/// How many dominators are searched for branches.
const MOST_DOMINATORS: usize = 24;

/// How many instructions from the end of a block an `llvm.assume` is found.
const MOST_INSTRUCTIONS: usize = 16;

/// Into how many parts a condition is taken apart.
const MOST_PARTS: usize = 8;

/// `left predicate right`, between integers. Each is recorded both ways round.
#[derive(Clone, Copy)]
pub(crate) struct Fact {
    pub predicate: IntPredicate,
    pub left: Expr,
    pub right: Expr,
    /// `left` without offsets and extensions.
    subject: Expr,
}

impl Evolution<'_> {
    /// The facts in `place` whose left side is `expr`, give or take offsets and extensions.
    pub(super) fn facts_about(&mut self, expr: Expr, place: Block) -> SmallVec<[Fact; 4]> {
        let (subject, dominators) = (self.subject(expr), self.dominators);
        let mut facts = SmallVec::new();
        // Nothing is known of a value on the way into the block that defines it.
        let home = self.measures(subject).anchor;
        let below_home =
            successors(Some(place), |&block| dominators.parent(block)).take_while(|&block| Some(block) != home);
        for block in below_home.take(MOST_DOMINATORS) {
            for &fact in self.facts_on_entering(block).iter().filter(|fact| fact.subject == subject) {
                facts.push(fact);
            }
        }
        if let Some(recurrence) = self.as_recurrence(subject) {
            facts.extend(self.induction_facts(recurrence.of).iter().copied().filter(|fact| fact.subject == subject));
        }
        facts
    }

    fn subject(&mut self, mut expr: Expr) -> Expr {
        loop {
            let (base, _) = self.split_offset(expr);
            let (Kind::Extend { .. }, &[narrow]) = (self[base].kind, &*self[base].operands) else { return base };
            expr = narrow;
        }
    }

    /// What is known in `block` and was not yet on entering its immediate dominator.
    fn facts_on_entering(&mut self, block: Block) -> Rc<[Fact]> {
        if let Some(known) = self.facts.get(&block) {
            return known.clone();
        }
        let (context, body) = (self.context, self.body);
        let Some(above) = self.dominators.parent(block) else { return Rc::default() };
        self.store.facts.insert(block, Rc::default());
        let mut facts = Vec::new();
        let mut ways_in = body.edges_into(block).filter(|edge| !self.dominators.dominates(block, edge.from));
        if let (Some(only), None) = (ways_in.next(), ways_in.next()) {
            self.add_facts_of_edge(only, &mut facts);
        }
        for inst in body.insts_before(body.terminator(above)).take(MOST_INSTRUCTIONS) {
            if body.intrinsic(context, inst) == Some(Intrinsic::Assume) {
                self.add_facts_of_condition(body.operand(inst, 1), true, above, &mut facts);
            }
        }
        let facts: Rc<[Fact]> = if facts.is_empty() { Rc::default() } else { facts.into() };
        self.store.facts.insert(block, facts.clone());
        facts
    }

    fn add_facts_of_edge(&mut self, edge: Edge, facts: &mut Vec<Fact>) {
        let branch = self.body.terminator(edge.from);
        if self.body.opcode(branch) == Opcode::CondBr {
            self.add_facts_of_condition(self.body.operand(branch, 0), edge.index == 0, edge.from, facts);
        }
    }

    fn add_facts_of_condition(&mut self, condition: Value, truth: bool, block: Block, facts: &mut Vec<Fact>) {
        let mut parts = SmallVec::<[_; MOST_PARTS]>::from_slice(&[(condition, truth)]);
        for _ in 0..MOST_PARTS {
            let Some((condition, truth)) = parts.pop() else { break };
            if let Some(opposite) = self.negation_of(condition) {
                parts.push((opposite, !truth));
            } else if let Some(both) = self.logical_parts(condition, truth) {
                parts.extend(both.map(|part| (part, truth)));
            } else if let Some((predicates, left, right)) = self.comparison(condition, truth, block) {
                predicates.into_iter().for_each(|predicate| self.add_fact(predicate, left, right, facts));
            }
        }
    }

    fn add_fact(&mut self, predicate: IntPredicate, left: Expr, right: Expr, facts: &mut Vec<Fact>) {
        for (predicate, left, right) in [(predicate, left, right), (predicate.swapped(), right, left)] {
            if self.as_constant(left).is_none() {
                let subject = self.subject(left);
                facts.push(Fact { predicate, left, right, subject });
                if let Some((predicate, left, right)) = self.narrowed(predicate, left, right) {
                    facts.push(Fact { predicate, left, right, subject });
                }
            }
        }
    }

    /// The same comparison without the extension of `left`, if `right` fits the narrow type.
    pub(crate) fn narrowed(
        &mut self,
        predicate: IntPredicate,
        left: Expr,
        right: Expr,
    ) -> Option<(IntPredicate, Expr, Expr)> {
        let (Kind::Extend { signed }, &[narrow]) = (self[left].kind, &*self[left].operands) else { return None };
        let width = self.width(narrow);
        Interval::full(width, signed)
            .covers(self.bounds(right, None).read(signed))
            .then(|| (predicate.with_sign(signed && predicate.is_signed()), narrow, self.resize(right, width, false)))
    }

    /// `x`, if `condition` is `xor x, true`.
    pub(crate) fn negation_of(&self, condition: Value) -> Option<Value> {
        let operands = self.body.operands(self.body.defined_by(condition, Opcode::Xor)?);
        (operands[1] == Const::TRUE.into()).then_some(operands[0])
    }

    /// The two sides of an `and`, or of an `or` if not `is_and`, be it written as a `select`.
    pub fn logical_parts(&self, condition: Value, is_and: bool) -> Option<[Value; 2]> {
        let inst = condition.as_inst()?;
        match (self.body.opcode(inst), self.body.operands(inst), is_and) {
            (Opcode::And, &[a, b], true)
            | (Opcode::Or, &[a, b], false)
            | (Opcode::Select, &[a, b, Value::Const(Const::FALSE)], true)
            | (Opcode::Select, &[a, Value::Const(Const::TRUE), b], false) => Some([a, b]),
            _ => None,
        }
    }

    /// What holds between two integers if the `icmp` `condition` is `truth`. Under `samesign` it can be said two ways.
    pub fn comparison(
        &mut self,
        condition: Value,
        truth: bool,
        block: Block,
    ) -> Option<(SmallVec<[IntPredicate; 2]>, Expr, Expr)> {
        let compare = condition.as_inst()?;
        let Detail::ICmp(predicate) = self.body[compare].detail else { return None };
        let predicate = if truth { predicate } else { predicate.inverse() };
        let [left, right] = self.exprs_in(self.body.operands(compare), block)?.map(|side| self.as_integer(side));
        let mut predicates = SmallVec::from_slice(&[predicate]);
        if self.body[compare].flags.contains(Flags::SAMESIGN) && !predicate.is_equality() {
            predicates.push(predicate.with_sign(!predicate.is_signed()));
        }
        Some((predicates, left, right))
    }

    fn facts_of_back_edge(&mut self, of: Loop) -> Rc<[Fact]> {
        if let Some(known) = self.back_edge_facts.get(&of) {
            return known.clone();
        }
        // Reading the latch's test may ask whether a counter wraps, which leads back here.
        self.store.back_edge_facts.insert(of, Rc::default());
        let mut facts = Vec::new();
        if self.loops.single_latch(self.body, of).is_some() {
            let back_edge = self.loops.back_edges(self.body, of).next().expect("a loop has a back edge");
            self.nested(4, |this| this.add_facts_of_edge(back_edge, &mut facts));
        }
        let facts: Rc<[Fact]> = facts.into();
        self.store.back_edge_facts.insert(of, facts.clone());
        facts
    }

    /// What the latch tests of the next value holds of the value on every trip, if it holds on entry too.
    fn induction_facts(&mut self, of: Loop) -> Rc<[Fact]> {
        if let Some(known) = self.induction_facts.get(&of) {
            return known.clone();
        }
        self.store.induction_facts.insert(of, Rc::default());
        let mut facts = Vec::new();
        for &Fact { predicate, left, right, .. } in self.facts_of_back_edge(of).iter() {
            if let Some(next) = self.as_affine(left, of).filter(|_| self.is_invariant(right, of)) {
                let start = self.sub(next.start, next.step);
                if self.holds(predicate, start, right, of.header) {
                    let current = self.recurrence(of, start, next.step, Default::default());
                    self.add_fact(predicate, current, right, &mut facts);
                }
            }
        }
        let facts: Rc<[Fact]> = facts.into();
        self.store.induction_facts.insert(of, facts.clone());
        facts
    }

    /// What `expr` can be when `latch` branches back.
    pub(super) fn bounds_on_back_edge(&mut self, expr: Expr, of: Loop, latch: Block) -> Bounds {
        let (in_latch, facts) = (self.bounds(expr, Some(latch)), self.facts_of_back_edge(of));
        self.narrowed_by(expr, in_latch, SmallVec::from_slice(&facts))
    }
}
