//! Deciding comparisons between expressions.
//!
//! `a ≤ b` is shown by a short chain `a ≤ x ≤ y ≤ b` between mathematical integers, as in ABCD (Bodík, Gupta and
//! Sarkar, 2000). Each link is a branch that leads here, or follows from the form of an expression.

mod bounds;
mod facts;
mod interval;
mod wrap;

use std::cmp::Ordering;

use backedge_ir::{Block, IntPredicate};
use smallvec::SmallVec;

pub(crate) use self::facts::Fact;
pub use self::interval::{Bounds, Interval};
use crate::{Evolution, Expr, Kind, expr::Operands};

/// How many links a chain may have.
const LINKS: u32 = 3;

/// The mathematical integer `expr + offset`, where `expr` is read as signed or unsigned.
#[derive(Clone, Copy)]
struct Term {
    expr: Expr,
    signed: bool,
    offset: i128,
}

impl Term {
    fn plus(self, amount: i128) -> Self {
        Self { offset: self.offset + amount, ..self }
    }

    fn with(self, expr: Expr) -> Self {
        Self { expr, ..self }
    }
}

impl Evolution<'_> {
    /// The outcome of `left predicate right` in `place`, if it is always the same.
    pub fn decide(&mut self, predicate: IntPredicate, left: Expr, right: Expr, place: Block) -> Option<bool> {
        [true, false]
            .into_iter()
            .find(|&truth| self.holds(if truth { predicate } else { predicate.inverse() }, left, right, place))
    }

    /// Whether `left predicate right` can be shown to hold in `place`.
    pub fn holds(&mut self, predicate: IntPredicate, left: Expr, right: Expr, place: Block) -> bool {
        let [left, right] = [left, right].map(|side| self.as_integer(side));
        self.nested(4, |this| this.prove(predicate, left, right, place)).unwrap_or(false)
    }

    fn prove(&mut self, predicate: IntPredicate, left: Expr, right: Expr, place: Block) -> bool {
        use IntPredicate::*;
        if let (Some(left), Some(right)) = (self.as_constant(left), self.as_constant(right)) {
            return predicate.holds(&left, &right);
        }
        if predicate.is_equality() {
            let difference = self.sub(left, right);
            let range = self.bounds(difference, Some(place)).unsigned;
            let is_stated = self.facts_about(left, place).into_iter().any(|fact| {
                fact.predicate == predicate
                    && self.width(fact.left) == self.width(left)
                    && self.sub(fact.left, fact.right) == difference
            });
            return is_stated
                || if predicate == Eq {
                    range.high == 0
                } else {
                    range.low > 0 || [Ult, Ugt, Slt, Sgt].into_iter().any(|it| self.prove(it, left, right, place))
                };
        }
        let [small, large] = if predicate.accepts(Ordering::Less) { [left, right] } else { [right, left] }
            .map(|expr| Term { expr, signed: predicate.is_signed(), offset: 0 });
        self.at_most(small.plus((!predicate.accepts(Ordering::Equal)).into()), large, place, LINKS)
    }

    fn at_most(&mut self, small: Term, large: Term, place: Block, links: u32) -> bool {
        let [low, high] = [small, large].map(|term| self.interval(term, place));
        if low.high <= high.low || low.low > high.high {
            return low.high <= high.low;
        }
        let [small, large] = [small, large].map(|term| self.peeled(term, place));
        if let Some(distance) = self.distance(small, large, place) {
            return distance >= 0;
        }
        let Some(links) = links.checked_sub(1) else { return false };
        let link = |this: &mut Self| {
            this.neighbours(small, true, place).into_iter().any(|above| this.at_most(above, large, place, links))
                || this
                    .neighbours(large, false, place)
                    .into_iter()
                    .any(|below| this.at_most(small, below, place, links))
                || this.holds_for_each_choice(small, large, place, links)
                || this.holds_in_lockstep(small, large, links)
        };
        self.nested(2, link).unwrap_or(false)
    }

    fn interval(&mut self, term: Term, place: Block) -> Interval {
        self.bounds(term.expr, Some(place)).read(term.signed).plus(Interval::point(term.offset))
    }

    /// The same integer, without the extensions that change nothing and the offsets in front of them.
    fn peeled(&mut self, mut term: Term, place: Block) -> Term {
        loop {
            let (base, _) = self.split_offset(term.expr);
            let is_worth_it = !matches!(self[base].kind, Kind::Recurrence(..) | Kind::Constant(_));
            if is_worth_it && let Some(distance) = self.distance(term.with(base), term, place) {
                term = term.with(base).plus(distance);
            }
            let kind = self[term.expr].kind;
            match kind {
                Kind::Extend { signed } if !signed || self.reads_alike(term, signed, place) => {
                    term = Term { expr: self[term.expr].operands[0], signed, ..term };
                }
                _ => return term,
            }
        }
    }

    /// Whether `term` is the same if it is read as `signed`.
    fn reads_alike(&mut self, term: Term, signed: bool, place: Block) -> bool {
        term.signed == signed || self.bounds(term.expr, Some(place)).signed.low >= 0
    }

    /// `to - from`, if their expressions differ by a constant that does not make them wrap.
    fn distance(&mut self, from: Term, to: Term, place: Block) -> Option<i128> {
        let [(base, low), (other, high)] = [from, to].map(|term| self.split_offset(term.expr));
        if base != other {
            return None;
        }
        let signed = [from.signed, to.signed]
            .into_iter()
            .find(|&signed| self.reads_alike(from, signed, place) && self.reads_alike(to, signed, place))?;
        let width = self.width(base);
        let step = Bounds::of(Interval::point(high.wrapping_sub(low).into()), width).signed;
        let all = Interval::full(width, signed);
        let is_exact = step.low == 0
            || all.covers(self.bounds(from.expr, Some(place)).read(signed).plus(step))
            || all.covers(self.bounds(to.expr, Some(place)).read(signed).plus(step.negated()));
        is_exact.then_some(step.low + to.offset - from.offset)
    }

    /// Terms that are at least `term` if `above`, or else at most.
    fn neighbours(&mut self, term: Term, above: bool, place: Block) -> SmallVec<[Term; 4]> {
        let mut found = SmallVec::new();
        // Much is compared with zero. A chain through such a fact is found from its other end.
        if matches!(self[term.expr].kind, Kind::Constant(_)) {
            return found;
        }
        let (towards, sign) = if above { (Ordering::Less, 1) } else { (Ordering::Greater, -1) };
        for Fact { predicate, left, right, .. } in self.facts_about(term.expr, place) {
            if predicate == IntPredicate::Eq || !predicate.is_equality() && predicate.accepts(towards) {
                let signed = if predicate.is_equality() { term.signed } else { predicate.is_signed() };
                let known = self.peeled(Term { expr: left, signed, offset: 0 }, place);
                let gap = sign * i128::from(!predicate.accepts(Ordering::Equal));
                found.extend(self.distance(known, term, place).map(|it| Term {
                    expr: right,
                    signed,
                    offset: it - gap,
                }));
            }
        }
        let (kind, operands) = (self[term.expr].kind, Operands::from_slice(&self[term.expr].operands));
        match kind {
            Kind::Extremum { signed, is_max } if is_max != above && self.reads_alike(term, signed, place) => {
                found.extend(operands.into_iter().map(|expr| Term { expr, signed, ..term }));
            }
            Kind::SequentialMin | Kind::UDiv if above && self.reads_alike(term, false, place) => {
                let count = if kind == Kind::UDiv { 1 } else { operands.len() };
                found.extend(operands.into_iter().take(count).map(|expr| Term { expr, signed: false, ..term }));
            }
            Kind::Recurrence(..) => found.extend(self.end_of_recurrence(term, above)),
            _ => {}
        }
        found
    }

    /// The first or the last value of a recurrence that goes one way: the highest if `above`, or else the lowest.
    fn end_of_recurrence(&mut self, term: Term, above: bool) -> Option<Term> {
        let recurrence = self.flagged(term.expr)?;
        let (of, step) = (recurrence.of, self.bounds(recurrence.step, Some(recurrence.of.header)));
        // With a step of one, the last value cannot have wrapped if it is still on the right side of the first.
        let last = (step.signed.low == step.signed.high && step.signed.low.abs() == 1)
            .then(|| self.counts(of).whole.symbolic_max)
            .flatten()
            .filter(|&count| self.bounds(count, Some(of.header)).unsigned.high <= self.largest(term.expr).into())
            .and_then(|count| self.after_trips(term.expr, of, count));
        let (first, rises) = (term.with(recurrence.start), step.signed.low > 0);
        if let Some(last) = last.map(|last| term.with(last)) {
            let [low, high] = if rises { [first, last] } else { [last, first] };
            if self.nested(8, |this| this.at_most(low, high, of.header, 1)) == Some(true) {
                return Some(if above { high } else { low });
            }
        }
        let step = step.read(self.stays_in_range(term.expr, term.signed)?);
        (if above { step.high <= 0 } else { step.low >= 0 }).then_some(first)
    }

    /// An extremum is one of its operands.
    fn holds_for_each_choice(&mut self, small: Term, large: Term, place: Block, links: u32) -> bool {
        let choices = |this: &Self, term: Term| {
            matches!(this[term.expr].kind, Kind::Extremum { .. }).then(|| this[term.expr].operands.clone())
        };
        choices(self, small)
            .is_some_and(|all| all.into_iter().all(|it| self.at_most(small.with(it), large, place, links)))
            || choices(self, large)
                .is_some_and(|all| all.into_iter().all(|it| self.at_most(small, large.with(it), place, links)))
    }

    /// Two recurrences with the same step keep their distance, unless one wraps.
    fn holds_in_lockstep(&mut self, small: Term, large: Term, links: u32) -> bool {
        let (Some(low), Some(high)) = (self.flagged(small.expr), self.flagged(large.expr)) else { return false };
        (low.of, low.step) == (high.of, high.step)
            && self
                .stays_in_range(small.expr, small.signed)
                .is_some_and(|is_step_signed| self.stays_in_range(large.expr, large.signed) == Some(is_step_signed))
            && self.at_most(small.with(low.start), large.with(high.start), low.of.header, links)
    }
}
