//! Loops that go on while a counter is below a limit. One that counts down is the mirror image.

use std::cmp::Ordering;

use backedge_ir::{Block, IntPredicate};

use super::{Count, exit::Test};
use crate::{Evolution, Expr, Interval, Wrap};

/// Which way the counter goes, and how it is read. "Before" and "after" are in that direction.
#[derive(Clone, Copy)]
struct Course {
    signed: bool,
    /// 1 or -1.
    sign: i128,
    header: Block,
}

impl Course {
    fn along(self, interval: Interval) -> Interval {
        if self.sign > 0 { interval } else { interval.negated() }
    }

    fn interval(self, evolution: &mut Evolution<'_>, expr: Expr) -> Interval {
        self.along(evolution.bounds(expr, Some(self.header)).read(self.signed))
    }

    fn is_before(self, evolution: &mut Evolution<'_>, a: Expr, b: Expr, or_equal: bool) -> bool {
        let less = if or_equal { IntPredicate::Ule } else { IntPredicate::Ult }.with_sign(self.signed);
        evolution.holds(if self.sign > 0 { less } else { less.swapped() }, a, b, self.header)
    }

    fn distance(self, evolution: &mut Evolution<'_>, from: Expr, to: Expr) -> Expr {
        if self.sign > 0 { evolution.sub(to, from) } else { evolution.sub(from, to) }
    }
}

impl Evolution<'_> {
    pub(super) fn count_order(&mut self, test: Test) -> Count {
        let (of, signed) = (test.exit.of, test.predicate.is_signed());
        let unknown = |why| Count::unknown(test.condition, why);
        let Some(counter) = self.flagged(test.left).filter(|counter| counter.of == of) else {
            return unknown("tests a value that does not change by a fixed step");
        };
        let course =
            Course { signed, sign: if test.predicate.accepts(Ordering::Less) { 1 } else { -1 }, header: of.header };
        let stride = self.scale(counter.step, course.sign);
        let strides = self.bounds(stride, Some(of.header)).signed;
        if strides.low <= 0 {
            return unknown("tests a counter that may not move towards its limit");
        }
        let is_fixed = self.is_invariant(test.right, of);
        let (mut start, mut limit) = (counter.start, test.right);
        let all = course.along(Interval::full(self.width(start), signed));
        let (starts, limits) = (course.interval(self, start), course.interval(self, limit));
        let is_inclusive = test.predicate.accepts(Ordering::Equal);
        let last_staying = limits.high - i128::from(!is_inclusive);

        let is_flagged = counter.wrap.contains(Wrap::of(signed)) && (signed || course.sign > 0);
        let has_room = last_staying + strides.high <= all.high;
        // Having wrapped, a counter whose stride is a power of two only meets values that it has met before.
        let would_cycle = is_fixed && strides.low == strides.high && strides.low.count_ones() == 1;
        let must_arrive = |this: &mut Self| would_cycle && this.must_take(test.exit);
        if !(has_room || is_flagged || must_arrive(self)) {
            return unknown("tests a counter that may wrap round before it reaches its limit");
        }
        let max = (last_staying - starts.low).div_euclid(strides.low) + 1;
        if !is_fixed {
            return self.at_most_trips(unknown("has a limit that changes in the loop"), max, start);
        }

        let mut before = self.sub(start, counter.step);
        let has_stepped = is_flagged && counter.wrap.contains(Wrap::STEPPED) || starts.low - strides.high >= all.low;
        if is_inclusive {
            if limits.high < all.high || is_flagged && self.is_only_way_out(test.exit) || must_arrive(self) {
                limit = self.offset(limit, course.sign);
            } else if starts.low > all.low || has_stepped {
                (start, before) = (self.offset(start, -course.sign), self.offset(before, -course.sign));
            } else {
                return unknown("has a limit that the counter may never pass");
            }
        }
        // In a rotated loop the guard has tested the value before the first step, against the limit as written.
        let is_guarded = has_stepped && {
            let before = self.sub(counter.start, counter.step);
            course.is_before(self, before, test.right, is_inclusive)
        };
        let count = if is_guarded {
            let span = course.distance(self, before, limit);
            let span = self.offset(span, -1);
            self.udiv_at(span, stride, Some(of.header))
        } else {
            if !course.is_before(self, start, limit, true) {
                limit = self.extremum(signed, course.sign > 0, &[start, limit]);
            }
            let span = course.distance(self, start, limit);
            self.divided_rounding_up(span, stride, last_staying + 1 - starts.low, of.header)
        };
        self.exactly(count, Some(max), of)
    }

    /// `span / stride`, where `span` is at most `longest`.
    fn divided_rounding_up(&mut self, span: Expr, stride: Expr, longest: i128, place: Block) -> Expr {
        let slack = self.offset(stride, -1);
        if self.is_zero(slack) || longest + self.bounds(slack, Some(place)).unsigned.high <= self.largest(span).into() {
            let padded = self.add(span, slack);
            return self.udiv_at(padded, stride, Some(place));
        }
        let one = self.constant_like(span, 1);
        let first = self.extremum(false, false, &[span, one]);
        let rest = self.sub(span, first);
        let rest = self.udiv(rest, stride);
        self.add(first, rest)
    }
}
