//! The count of one exit, from its condition.

use backedge_analysis::Loop;
use backedge_ir::{Block, Const, IntPredicate, Opcode, Value};

use super::Count;
use crate::{Evolution, Expr, Interval};

/// How deep a condition is taken apart.
const REACH: u32 = 4;

/// A test that runs on every trip.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub of: Loop,
    pub block: Block,
    /// Whether nothing else can end the loop.
    pub is_only: bool,
}

/// The loop goes on while `left predicate right`.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub exit: Exit,
    /// What to blame if there is no count.
    pub condition: Value,
    pub predicate: IntPredicate,
    pub left: Expr,
    pub right: Expr,
}

impl Evolution<'_> {
    /// The condition of the two-way branch in `block`, and the value for which it stays in the loop.
    pub fn staying_condition(&self, of: Loop, block: Block) -> Option<(Value, bool)> {
        let branch = self.body.terminator(block);
        let (Opcode::CondBr, &[condition, Value::Block(yes), Value::Block(no)]) =
            (self.body.opcode(branch), self.body.operands(branch))
        else {
            return None;
        };
        let stays = self.loops.contains(of, yes);
        (stays != self.loops.contains(of, no)).then_some((condition, stays))
    }

    pub(super) fn never_exits(&self, of: Loop, block: Block) -> bool {
        self.staying_condition(of, block).is_some_and(|(condition, stays)| is_constant(condition, stays))
    }

    pub(super) fn count_exit(&mut self, exit: Exit) -> Count {
        let count = match self.staying_condition(exit.of, exit.block) {
            Some((condition, stays)) => self.count_condition(exit, condition, stays, REACH),
            None => (self.count_switch(exit))
                .unwrap_or_else(|| Count::unknown(exit.block, "leaves the loop other than by a two-way test")),
        };
        match count.symbolic_max {
            Some(limit) if self.if_small(limit).is_none() => Count::unknown(exit.block, "has too complex a count"),
            _ => count,
        }
    }

    /// A switch that leaves by one case.
    fn count_switch(&mut self, exit: Exit) -> Option<Count> {
        let (body, switch) = (self.body, self.body.terminator(exit.block));
        let mut leaving = body.edges_from(exit.block).filter(|&(_, to)| !self.loops.contains(exit.of, to));
        let (Opcode::Switch, Some((edge, _)), None) = (body.opcode(switch), leaving.next(), leaving.next()) else {
            return None;
        };
        let (condition, (case, _)) =
            (body.operand(switch, 0), body.cases(switch).nth(edge.index.checked_sub(1)? as usize)?);
        let [left, right] = self.exprs_in(&[condition, case.into()], exit.block)?;
        Some(self.count_test(Test { exit, condition, predicate: IntPredicate::Ne, left, right }))
    }

    fn count_condition(&mut self, exit: Exit, condition: Value, stays: bool, reach: u32) -> Count {
        let deeper = reach.checked_sub(1);
        if is_constant(condition, !stays) {
            let zero = self.constant(1, 0);
            return self.exactly(zero, None, exit.of);
        }
        if let (Some(reach), Some(opposite)) = (deeper, self.negation_of(condition)) {
            return self.count_condition(exit, opposite, !stays, reach);
        }
        let count = if let (Some(reach), Some(parts)) = (deeper, self.logical_parts(condition, stays)) {
            match parts.map(|part| is_constant(part, stays)) {
                [true, _] => self.count_condition(exit, parts[1], stays, reach),
                [_, true] => self.count_condition(exit, parts[0], stays, reach),
                _ => {
                    let counts =
                        parts.map(|it| self.count_condition(Exit { is_only: false, ..exit }, it, stays, reach));
                    self.earliest(&counts)
                }
            }
        } else if let Some((predicates, left, right)) = self.comparison(condition, stays, exit.block) {
            let counts = predicates
                .into_iter()
                .map(|predicate| self.count_test(Test { exit, condition, predicate, left, right }));
            counts
                .min_by_key(|count| (count.exact.is_err(), count.max.is_none(), count.max))
                .expect("it has a predicate")
        } else {
            Count::unknown(condition, "is not a comparison of counters")
        };
        if count.exact.is_err()
            && let Some(simulated) = self.simulated_count(exit.of, condition, stays)
        {
            return self.exactly(simulated, None, exit.of);
        }
        count
    }

    fn count_test(&mut self, mut test: Test) -> Count {
        let of = test.exit.of;
        if self.is_invariant(test.left, of)
            || self.as_affine(test.left, of).is_none() && self.as_affine(test.right, of).is_some()
        {
            test = Test { predicate: test.predicate.swapped(), left: test.right, right: test.left, ..test };
        }
        if let Some((predicate, left, right)) = self.narrowed(test.predicate, test.left, test.right) {
            test = Test { predicate, left, right, ..test };
        }
        let zero = self.constant_like(test.left, 0);
        let count = if self.is_invariant(test.left, of) {
            Count::unknown(test.condition, "is the same on every trip")
        } else if let Some(count) = self.count_constants(test) {
            return self.exactly(count, None, of);
        } else if test.predicate.is_equality() {
            self.count_equality(test)
        } else {
            self.count_order(test)
        };
        if count.exact.is_err()
            && let [Some(left), Some(right)] = [test.left, test.right].map(|side| self.after_trips(side, of, zero))
            && self.holds(test.predicate.inverse(), left, right, of.header)
        {
            return self.exactly(zero, None, of);
        }
        if count.max.is_none()
            && let Some(max) = self.trips_until_shifted_out(test)
        {
            return self.at_most_trips(count, max.into(), test.left);
        }
        count
    }

    /// `count`, which is not exact, with a maximum if that fits the width of `like`.
    pub(super) fn at_most_trips(&mut self, count: Count, max: i128, like: Expr) -> Count {
        let Some(max) = u64::try_from(max.max(0)).ok().filter(|&max| max <= self.largest(like)) else { return count };
        Count { symbolic_max: Some(self.constant_like(like, max.into())), max: Some(max), ..count }
    }

    /// With constants throughout, the values that stay are an interval, and the counter leaves it at one end.
    fn count_constants(&mut self, Test { exit, predicate, left, right, .. }: Test) -> Option<Expr> {
        let counter = self.as_affine(left, exit.of).filter(|_| !predicate.is_equality())?;
        let (start, step, limit) =
            (self.as_constant(counter.start)?, self.as_signed(counter.step)?, self.as_constant(right)?);
        if !predicate.holds(&start, &limit) {
            return Some(self.constant_like(left, 0));
        }
        let signed = predicate.is_signed();
        let [first, edge] = [counter.start, right].map(|it| self.bounds(it, None).read(signed).low);
        let (all, gap) = (Interval::full(start.width(), signed), i128::from(!predicate.holds(&limit, &limit)));
        let is_less = predicate.accepts(std::cmp::Ordering::Less);
        let staying = if is_less { Interval { high: edge - gap, ..all } } else { Interval { low: edge + gap, ..all } };
        let count = (if step > 0 { staying.high } else { staying.low } - first) / i128::from(step) + 1;
        let last = self.constant_like(left, first + count * i128::from(step));
        (!predicate.holds(&self.as_constant(last)?, &limit)).then(|| self.constant_like(left, count))
    }

    /// A value that is shifted on every trip ends as zero, within as many trips as it has bits.
    fn trips_until_shifted_out(&mut self, Test { exit, condition, predicate, right, .. }: Test) -> Option<u32> {
        let (body, limit) = (self.body, self.as_constant(right)?);
        let shifted = |value: Value| {
            let inst = value.as_inst().filter(|&inst| matches!(body.opcode(inst), Opcode::LShr | Opcode::Shl))?;
            self.shift_amount(inst).filter(|&amount| amount > 0).map(|_| body.operand(inst, 0))
        };
        let compare =
            body.defined_by(condition, Opcode::ICmp).filter(|&it| self.constant_operand(it) == Some(limit.clone()))?;
        let tested = body.operand(compare, 0);
        let phi = body.defined_by(shifted(tested).unwrap_or(tested), Opcode::Phi)?;
        let (_, next) = self.start_and_next(phi, exit.of).filter(|_| body.block_of(phi) == exit.of.header)?;
        let zero = backedge_ir::Int::new(limit.width(), 0);
        (shifted(next)? == phi.into() && !predicate.holds(&zero, &limit)).then_some(limit.width())
    }
}

fn is_constant(condition: Value, truth: bool) -> bool {
    condition == if truth { Const::TRUE } else { Const::FALSE }.into()
}
