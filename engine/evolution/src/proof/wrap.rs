//! How far a recurrence goes, and whether it wraps on the way.

use super::{Bounds, Interval};
use crate::{Evolution, Expr, Recurrence, Wrap};

impl Evolution<'_> {
    /// Whether the affine recurrence `expr`, read as signed or unsigned, is on every trip exactly its start plus its
    /// steps. If so, tells whether the step is to be read as signed; in an unsigned countdown it is.
    pub fn stays_in_range(&mut self, expr: Expr, signed: bool) -> Option<bool> {
        let recurrence = self.flagged(expr)?;
        if recurrence.wrap.contains(Wrap::of(signed)) {
            return Some(signed);
        }
        let (all, [start, step]) = (Interval::full(self.width(expr), signed), self.bounds_of_parts(recurrence));
        let is_step_signed = signed || step.signed.low < 0;
        let only_grows = recurrence.wrap.contains(Wrap::NSW) && start.signed.low >= 0 && step.signed.low >= 0;
        let stays = only_grows
            || self.reach(recurrence, signed).is_some_and(|reach| all.covers(reach))
            || self.has_room_for_each_step(expr, recurrence, signed);
        stays.then_some(is_step_signed)
    }

    /// The flags that the affine recurrence `expr` has, or can be shown to deserve.
    pub fn provable_wrap(&mut self, expr: Expr) -> Wrap {
        let mut wrap = Wrap::empty();
        for signed in [false, true] {
            wrap.set(Wrap::of(signed), self.stays_in_range(expr, signed) == Some(signed));
        }
        wrap
    }

    /// The parts of an affine recurrence, with all the flags that are on record.
    pub(crate) fn flagged(&self, expr: Expr) -> Option<Recurrence> {
        let recurrence = self.as_affine(expr, self.as_recurrence(expr)?.of)?;
        Some(Recurrence { wrap: recurrence.wrap | self.certain_wrap_of(expr), ..recurrence })
    }

    fn bounds_of_parts(&mut self, recurrence: Recurrence) -> [Bounds; 2] {
        [recurrence.start, recurrence.step].map(|part| self.bounds(part, Some(recurrence.of.header)))
    }

    /// The values that the recurrence would take within the loop's maximum count if nothing wrapped.
    fn reach(&mut self, recurrence: Recurrence, signed: bool) -> Option<Interval> {
        let trips = Interval { low: 0, high: self.counts(recurrence.of).whole.max?.into() };
        let [start, step] = self.bounds_of_parts(recurrence);
        Some(start.read(signed).plus(step.signed.times(trips)?))
    }

    /// Whether the tests that lead to the back edge keep the recurrence a step away from the end of its range.
    fn has_room_for_each_step(&mut self, expr: Expr, recurrence: Recurrence, signed: bool) -> bool {
        let Some(latch) = self.loops.single_latch(self.body, recurrence.of) else { return false };
        let (width, [_, step]) = (self.width(expr), self.bounds_of_parts(recurrence));
        let before = self.bounds_on_back_edge(expr, recurrence.of, latch).read(signed);
        Interval::full(width, signed).covers(before.plus(step.signed))
    }

    pub(super) fn bounds_of_recurrence(&mut self, expr: Expr) -> Bounds {
        let width = self.width(expr);
        let mut bounds = Bounds::full(width);
        let Some(recurrence) = self.flagged(expr) else { return bounds };
        for signed in [false, true] {
            let (all, [start, step]) = (Interval::full(width, signed), self.bounds_of_parts(recurrence));
            let reach = self.reach(recurrence, signed);
            if recurrence.wrap.contains(Wrap::of(signed)) {
                let (start, step) = (start.read(signed), step.read(signed));
                let low = if step.low >= 0 { start.low } else { all.low };
                let high = if step.high <= 0 { start.high } else { all.high };
                let own = Interval { low, high };
                bounds = bounds.within(reach.filter(|_| signed).map_or(own, |reach| own.meet(reach)), width);
            }
            bounds = reach.map_or(bounds, |reach| bounds.within(reach, width));
        }
        bounds
    }
}
