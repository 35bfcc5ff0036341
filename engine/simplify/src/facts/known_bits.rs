//! Which bits of an integer are known, and what operations make of them.

use backedge_ir::{Flags, Int, Opcode};

use super::Range;

/// Of a wider integer nothing is known, so that the masks are plain words.
const WIDEST: u32 = u128::BITS;

/// The bits that are certainly clear, and those that are certainly set.
#[derive(Clone, Copy)]
pub struct KnownBits {
    zeros: u128,
    ones: u128,
    width: u32,
}

fn low_mask(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

impl KnownBits {
    /// Bits past the width are dropped.
    #[inline]
    fn new(width: u32, zeros: u128, ones: u128) -> Self {
        let all = if width <= WIDEST { low_mask(width) } else { 0 };
        Self { zeros: zeros & all, ones: ones & all, width }
    }

    pub(super) fn none(width: u32) -> Self {
        Self { zeros: 0, ones: 0, width }
    }

    #[inline]
    pub(super) fn exactly(value: &Int) -> Self {
        let bits = value.low_u128();
        Self::new(value.width(), !bits, bits)
    }

    /// The leading bits that all of `range` shares.
    pub(crate) fn of_range(range: &Range) -> Self {
        let (low, high) = range.bounds(false);
        let shared = !low_mask(low.width() - low.xor(&high).leading_zeros());
        Self::new(low.width(), !low.low_u128() & shared, low.low_u128() & shared)
    }

    /// The bits that are certainly clear.
    #[inline]
    pub fn zeros(&self) -> Int {
        Int::from_u128(self.width, self.zeros)
    }

    /// The bits that are certainly set, which is the smallest unsigned value.
    #[inline]
    pub fn ones(&self) -> Int {
        Int::from_u128(self.width, self.ones)
    }

    /// The largest unsigned value, which has every bit set that can be.
    #[inline]
    pub fn max(&self) -> Int {
        self.zeros().not()
    }

    /// Whether the value is negative, if that is known.
    #[inline]
    pub fn sign(&self) -> Option<bool> {
        let sign = 1u128.unbounded_shl(self.width - 1);
        ((self.zeros ^ self.ones) & sign != 0).then_some(self.ones & sign != 0)
    }

    /// Whether no bit is known.
    #[inline]
    pub fn is_unknown(&self) -> bool {
        self.zeros | self.ones == 0
    }

    /// Whether some bit is certainly set.
    pub fn is_nonzero(&self) -> bool {
        self.ones != 0
    }

    /// Whether some bit is certainly not as in `other`.
    pub fn differs_from(&self, other: &Self) -> bool {
        self.zeros & other.ones | self.ones & other.zeros != 0
    }

    /// How many of the lowest bits are certainly clear.
    pub fn trailing_zeros(&self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// How many of the highest bits are certainly clear.
    pub(super) fn leading_zeros(&self) -> u32 {
        (self.zeros << WIDEST.saturating_sub(self.width)).leading_ones()
    }

    /// What holds of the complement.
    pub(super) fn flipped(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros, ..self }
    }

    /// What holds of a value that is one or the other.
    pub(super) fn either(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones, ..self }
    }

    fn with_zeros(self, zeros: u128) -> Self {
        Self::new(self.width, self.zeros | zeros & !self.ones, self.ones)
    }

    pub(super) fn with_low_zeros(self, count: u32) -> Self {
        self.with_zeros(low_mask(count))
    }

    pub(super) fn with_high_zeros(self, count: u32) -> Self {
        self.with_zeros(!low_mask(self.width.saturating_sub(count)))
    }

    #[inline]
    pub(super) fn with_sign(self, negative: Option<bool>) -> Self {
        match negative {
            Some(true) => self.flipped().with_high_zeros(1).flipped(),
            Some(false) => self.with_high_zeros(1),
            None => self,
        }
    }

    /// Truncated, or extended with the sign or with zeros.
    pub(super) fn resized(self, width: u32, signed: bool) -> Self {
        let added = !low_mask(self.width);
        match if signed { self.sign() } else { Some(false) } {
            Some(true) => Self::new(width, self.zeros, self.ones | added),
            Some(false) => Self::new(width, self.zeros | added, self.ones),
            None => Self::new(width, self.zeros, self.ones),
        }
    }

    fn largest(self) -> u128 {
        !self.zeros & low_mask(self.width)
    }

    /// Adds the smallest values and the largest: where their carries agree, the carry is known.
    fn sum(self, other: Self, carry: u128) -> Self {
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let most = (!self.zeros).wrapping_add(!other.zeros).wrapping_add(carry);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & !(least ^ most);
        Self { zeros: !least & known, ones: least & known, ..self }
    }

    fn shifted_right(self, amount: u32) -> Self {
        Self { zeros: self.zeros >> amount, ones: self.ones >> amount, ..self }
    }

    /// `self opcode b`. `amount` is `b`, if that is a constant that a shift may have.
    pub(super) fn binary(self, opcode: Opcode, flags: Flags, b: Self, amount: Option<u32>) -> Self {
        use Opcode::*;
        let (a, width, none) = (self, self.width, Self::none(self.width));
        let sign_if = |condition: bool| a.sign().filter(|_| condition && flags.contains(Flags::NSW));
        let at_most = |largest: u128| none.with_zeros(!low_mask(WIDEST - largest.leading_zeros()));
        let least_amount = || b.ones.min(width.into()) as u32;
        match (opcode, amount) {
            _ if width > WIDEST => none,
            (And, _) => Self { zeros: a.zeros | b.zeros, ones: a.ones & b.ones, width },
            (Or, _) => Self { zeros: a.zeros & b.zeros, ones: a.ones | b.ones, width },
            (Xor, _) => {
                Self { zeros: a.zeros & b.zeros | a.ones & b.ones, ones: a.zeros & b.ones | a.ones & b.zeros, width }
            }
            (Add, _) => a.sum(b, 0).with_sign(sign_if(a.sign() == b.sign())),
            (Sub, _) => {
                let difference = a.sum(b.flipped(), 1).with_sign(sign_if(a.sign() == b.flipped().sign()));
                if flags.contains(Flags::NUW) { difference.with_high_zeros(a.leading_zeros()) } else { difference }
            }
            (Mul, _) => at_most(a.largest().saturating_mul(b.largest()))
                .with_low_zeros(a.trailing_zeros() + b.trailing_zeros())
                .with_sign(sign_if(a.sign() == b.sign()).map(|_| false)),
            (UDiv, _) => at_most(a.largest() / b.ones.max(1)),
            (URem, _) => at_most(a.largest().min(b.largest().wrapping_sub(1))),
            (SRem, _) if a.sign() == Some(false) => at_most(a.largest().min(b.largest())),
            (Shl, Some(amount)) => {
                Self::new(width, a.zeros << amount | low_mask(amount), a.ones << amount).with_sign(sign_if(true))
            }
            (Shl, None) => none.with_low_zeros(a.trailing_zeros() + least_amount()).with_sign(sign_if(true)),
            (LShr, Some(amount)) => a.shifted_right(amount).with_high_zeros(amount),
            (LShr, None) => none.with_high_zeros(a.leading_zeros() + least_amount()),
            (AShr, Some(amount)) => Self { width: width - amount, ..a.shifted_right(amount) }.resized(width, true),
            (AShr, None) => none.with_high_zeros(a.leading_zeros()).with_sign(a.sign()),
            _ => none,
        }
    }
}

#[cfg(test)]
mod tests {
    use backedge_ir::Opcode::*;

    use super::*;

    fn holds_of(known: KnownBits, value: &Int) -> bool {
        known.ones().is_subset_of(value) && value.is_subset_of(&known.max())
    }

    #[test]
    fn what_is_known_of_a_result_is_true_at_every_width() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let width = random.choice([1, 3, 8, 63, 64, 65, 127, 128, 129, 256]).unwrap();
            let mut operand = |is_amount: bool| {
                let bits =
                    if is_amount { random.u128(..u128::from(width)) } else { random.u128(..) >> random.u32(..128) };
                let value = Int::from_u128(width, bits);
                let value = if !is_amount && random.bool() { value.not() } else { value };
                let kept = random.choice([u128::MAX, u128::MAX << (bits % 128), bits.rotate_left(7)]).unwrap();
                (KnownBits::new(width, !value.low_u128() & kept, value.low_u128() & kept), value)
            };
            let [(known, a), (known_b, b), (known_amount, amount)] = [false, false, true].map(&mut operand);
            let by = amount.low_u64() as u32;
            let results = [
                (And, Some(a.and(&b))),
                (Or, Some(a.or(&b))),
                (Xor, Some(a.xor(&b))),
                (Add, Some(a.add(&b))),
                (Sub, Some(a.sub(&b))),
                (Mul, Some(a.mul(&b))),
                (UDiv, a.div(&b, false)),
                (URem, a.rem(&b, false)),
                (SRem, a.rem(&b, true)),
            ];
            for (opcode, result) in results {
                let found = known.binary(opcode, Flags::empty(), known_b, None);
                assert!(result.is_none_or(|result| holds_of(found, &result)), "{opcode:?} i{width} {a}, {b}");
            }
            for (opcode, result) in [(Shl, a.shl(by)), (LShr, a.lshr(by)), (AShr, a.ashr(by))] {
                for constant in [None, Some(by)] {
                    let found = known.binary(opcode, Flags::empty(), known_amount, constant);
                    assert!(holds_of(found, &result), "{opcode:?} i{width} {a}, {by}");
                }
            }
            for (to, signed) in [1, 64, 128, 200].into_iter().flat_map(|to| [(to, false), (to, true)]) {
                assert!(holds_of(known.resized(to, signed), &a.resize(to, signed)), "i{width} {a} to i{to}");
            }
        }
    }
}
