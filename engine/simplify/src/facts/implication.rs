//! What one condition says of another.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use backedge_ir::{Block, Inst, Int, IntPredicate, Intrinsic, Opcode, Value};

use super::{BREADTH, REACH, Range};
use crate::{
    Simplifier,
    pattern::{Comparison, extremum_order},
};

/// The outcome of `goal`, if `known` holds of the same two operands.
pub(crate) fn predicate_implies(known: IntPredicate, goal: IntPredicate) -> Option<bool> {
    // Two integers can stand in these pairs of unsigned and signed order.
    const ORDERS: [[Ordering; 2]; 5] =
        [[Equal, Equal], [Less, Less], [Less, Greater], [Greater, Less], [Greater, Greater]];
    let holds =
        |predicate: IntPredicate, orders: &[Ordering; 2]| predicate.accepts(orders[usize::from(predicate.is_signed())]);
    backedge_ir::all_the_same(ORDERS.iter().filter(|orders| holds(known, orders)).map(|orders| holds(goal, orders)))
}

impl Simplifier<'_> {
    /// The value of the condition `goal` when the condition `known` is `truth`.
    pub fn implies(&self, known: Value, truth: bool, goal: Value) -> Option<bool> {
        self.implies_within(known, truth, goal, 2)
    }

    fn implies_within(&self, known: Value, truth: bool, goal: Value, reach: u32) -> Option<bool> {
        if known == goal {
            return Some(truth);
        }
        if self.type_of(known) != self.type_of(goal) {
            return None;
        }
        if let Some(comparison) = self.comparison(goal) {
            return self.implies_comparison(known, truth, comparison, REACH);
        }
        let reach = reach.checked_sub(1)?;
        if let Some(opposite) = self.complement_of(goal) {
            return self.implies_within(known, truth, opposite, reach).map(|outcome| !outcome);
        }
        [true, false].into_iter().find_map(|is_and| {
            let sides = self.logical(goal, is_and)?;
            sides.iter().any(|&side| self.implies_within(known, truth, side, reach) == Some(!is_and)).then_some(!is_and)
        })
    }

    fn implies_comparison(&self, known: Value, truth: bool, goal: Comparison, reach: u32) -> Option<bool> {
        if let Some(known) = self.comparison(known) {
            return self.comparison_implies(known.being(truth), goal);
        }
        let reach = reach.checked_sub(1)?;
        if let Some(opposite) = self.complement_of(known) {
            return self.implies_comparison(opposite, !truth, goal, reach);
        }
        self.logical(known, truth)?.iter().find_map(|&side| self.implies_comparison(side, truth, goal, reach))
    }

    pub fn comparison_implies(&self, known: Comparison, goal: Comparison) -> Option<bool> {
        if self.type_of(known.left) != self.type_of(goal.left) {
            return None;
        }
        let ([known, known_swapped], [goal, goal_swapped]) = (known.both_ways(), goal.both_ways());
        let pairs = [(known, goal), (known, goal_swapped), (known_swapped, goal), (known_swapped, goal_swapped)];
        pairs.into_iter().find_map(|(known, goal)| {
            if (known.left, known.right) == (goal.left, goal.right) {
                return predicate_implies(known.predicate, goal.predicate);
            }
            self.implies_by_range(known, goal)
                .or_else(|| [true, false].into_iter().find(|&truth| self.widens(known, goal.being(truth))))
        })
    }

    /// Both compare one value, give or take a constant, and `goal` compares it with a constant.
    fn implies_by_range(&self, known: Comparison, goal: Comparison) -> Option<bool> {
        if goal.right.as_const().is_none() || known.left.as_const().is_some() {
            return None;
        }
        let [known_split, goal_split] = [known, goal].map(|it| self.with_constant(it.left, Opcode::Add).unzip());
        let base = known_split.0.unwrap_or(known.left);
        if base != goal_split.0.unwrap_or(goal.left) || base.as_const().is_some() {
            return None;
        }
        let constant = self.int(goal.right)?;
        let [known_offset, goal_offset] =
            [known_split.1, goal_split.1].map(|offset| offset.unwrap_or_else(|| Int::new(constant.width(), 0)));
        let bound = match self.int(known.right) {
            Some(bound) => bound,
            None if known.predicate.is_equality() => return None,
            None => {
                let (least, most) = self.range(known.right).bounds(known.predicate.is_signed());
                if known.predicate.accepts(Less) { most } else { least }
            }
        };
        Range::satisfying(known.predicate, &bound)?
            .shifted(&goal_offset.sub(&known_offset))
            .decides(goal.predicate, &constant)
    }

    /// Whether `known` is `a < b` and `goal` is the same of something at most `a` and something at least `b`.
    fn widens(&self, known: Comparison, goal: Comparison) -> bool {
        let signed = known.predicate.is_signed();
        known.predicate == goal.predicate
            && !known.predicate.is_equality()
            && known.predicate.accepts(Less)
            && self.is_at_most(goal.left, known.left, signed)
            && self.is_at_most(known.right, goal.right, signed)
    }

    /// Whether the way that one is computed from the other shows that `small <= large`.
    pub fn is_at_most(&self, small: Value, large: Value, signed: bool) -> bool {
        use Opcode::*;
        let extremum = |value, other, order: IntPredicate| {
            self.intrinsic(value).is_some_and(|(intrinsic, arguments)| {
                let saturating = match order {
                    IntPredicate::Uge => intrinsic == Intrinsic::UaddSat,
                    _ => intrinsic == Intrinsic::UsubSat && arguments[0] == other,
                };
                (extremum_order(intrinsic) == Some(order.with_sign(signed)) || saturating && !signed)
                    && arguments.contains(&other)
            })
        };
        let is_upward = |step: Value| !signed || self.int(step).is_some_and(|step| !step.is_negative());
        let grows = || match self.opcode(large) {
            Some(Add) => self.never_wraps(large, signed) && self.beside(large, Add, small).is_some_and(is_upward),
            Some(Or) => self.beside(large, Or, small).is_some_and(is_upward),
            Some(Call) => extremum(large, small, IntPredicate::Uge),
            _ => false,
        };
        let shrinks = || match self.opcode(small) {
            Some(opcode @ (And | LShr | UDiv | URem)) => !signed && self.beside(small, opcode, large).is_some(),
            Some(Call) => extremum(small, large, IntPredicate::Ule),
            _ => false,
        };
        small == large || grows() || shrinks()
    }

    /// The condition that takes control from `from` to `to`, and its value on that way.
    pub fn edge_condition(&self, from: Block, to: Block) -> Option<(Value, bool)> {
        let [condition, yes, no] = self.parts(self.body.terminator(from).into(), Opcode::CondBr)?;
        (yes != no).then_some((condition, yes == to.into()))
    }

    /// The condition of the only branch into the block that the query is about.
    pub fn entry_condition(&self) -> Option<(Value, bool)> {
        let block = self.body.block_of(self.place);
        self.edge_condition(self.body.unique_predecessor(block).filter(|&from| from != block)?, block)
    }

    /// The outcome of `goal`, if a condition being `truth` decides it.
    pub fn decided_by(&self, (condition, truth): (Value, bool), goal: Comparison) -> Option<bool> {
        self.implies_comparison(condition, truth, goal, REACH)
    }

    /// The outcome of `goal`, if an earlier `llvm.assume` of a comparison of either operand decides it.
    pub fn assumed(&self, goal: Comparison) -> Option<bool> {
        let is_assumed = |condition: Inst| {
            self.users(condition.into()).any(|user| {
                matches!(self.intrinsic(user.into()), Some((Intrinsic::Assume, &[argument])) if argument == condition.into())
                    && self.has_run(user)
            })
        };
        for side in [goal.left, goal.right] {
            for user in self.users(side).filter(|&user| self.body.opcode(user) == Opcode::ICmp && is_assumed(user)) {
                if let Some(outcome) = self.comparison_implies(self.comparison(user.into())?, goal) {
                    return Some(outcome);
                }
            }
        }
        None
    }

    /// The first few users of `value`.
    pub(super) fn users(&self, value: Value) -> impl Iterator<Item = Inst> {
        self.body.uses(value).take(BREADTH).map(|operand| operand.user)
    }

    /// Whether `inst` has always run before the place that the query is about.
    pub fn has_run(&self, inst: Inst) -> bool {
        inst != self.place && self.dominators.dominates_inst(self.body, inst.into(), self.place)
    }
}
