//! Loops that go on while two values differ, or while they are equal.

use backedge_ir::IntPredicate;

use super::{Count, exit::Test};
use crate::{Evolution, Kind, Wrap};

impl Evolution<'_> {
    pub(super) fn count_equality(&mut self, test: Test) -> Count {
        let (of, mut difference) = (test.exit.of, self.sub(test.left, test.right));
        if let (Kind::Extend { .. }, &[narrow]) = (self[difference].kind, &*self[difference].operands) {
            difference = narrow;
        }
        let Some(gap) = self.flagged(difference).filter(|gap| gap.of == of) else {
            return Count::unknown(test.condition, "tests a value that does not change by a fixed step");
        };
        let Some(step) = self.as_signed(gap.step) else {
            return Count::unknown(test.condition, "tests a counter whose step is not a constant");
        };
        if test.predicate == IntPredicate::Eq {
            // They are equal on one trip at most.
            let one = self.constant_like(difference, 1);
            let apart = self.extremum(false, false, &[gap.start, one]);
            let count = self.sub(one, apart);
            return self.exactly(count, Some(1), of);
        }
        let (stride, place) = (step.unsigned_abs(), Some(of.header));
        let distance = if step > 0 { self.scale(gap.start, -1) } else { gap.start };
        // If it could step over the limit it would come round to its start, or else run for ever.
        let must_arrive = |this: &mut Self| {
            gap.wrap.contains(Wrap::NW) && this.is_only_way_out(test.exit)
                || stride.is_power_of_two() && this.must_take(test.exit)
        };
        let twos = stride.trailing_zeros();
        let is_aligned = self.trailing_zeros(distance) >= twos;
        let is_constant = self.as_constant(distance).is_some();
        let count = if is_aligned && stride.is_power_of_two() || !is_constant && must_arrive(self) {
            let stride = self.constant_like(distance, stride.into());
            self.udiv_at(distance, stride, place)
        } else if is_aligned {
            // The least solution of `count * stride = distance`, modulo the width.
            let (scaled, unit) =
                (self.scale(distance, inverse(stride >> twos).into()), self.constant_like(distance, 1 << twos));
            self.udiv_at(scaled, unit, place)
        } else {
            return Count::unknown(test.condition, "tests a counter that may step over its limit");
        };
        self.exactly(count, None, of)
    }
}

/// The inverse of an odd number modulo 2⁶⁴. Each of Newton's steps doubles the three bits that are right at first.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}
