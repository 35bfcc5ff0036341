//! Wrapping arithmetic and comparison. Both operands of an operation have the same width.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::{Bits, Int};

impl Int {
    /// Applies `word` or, above 64 bits, `wide` to the unsigned values, and wraps the result.
    #[inline]
    pub(super) fn combine(
        &self,
        other: &Int,
        word: impl Fn(u64, u64) -> u64,
        wide: fn(BigInt, BigInt) -> BigInt,
    ) -> Int {
        debug_assert_eq!(self.width, other.width, "operands have one width");
        match (&self.bits, &other.bits) {
            (&Bits::Word(a), &Bits::Word(b)) => Int::new(self.width, word(a, b)),
            _ => self.combine_wide(other, false, wide),
        }
    }

    #[cold]
    #[inline(never)]
    fn combine_wide(&self, other: &Int, signed: bool, wide: fn(BigInt, BigInt) -> BigInt) -> Int {
        Int::wrapping(self.width, &wide(self.value(signed), other.value(signed)))
    }

    /// The signed or the unsigned value.
    pub fn value(&self, signed: bool) -> BigInt {
        if signed { self.to_signed() } else { self.to_unsigned().into() }
    }

    /// The signed or unsigned value of an integer of at most 64 bits.
    #[inline]
    fn small_value(&self, signed: bool) -> Option<i128> {
        let Bits::Word(word) = self.bits else { return None };
        let spare = 64 - self.width;
        Some(if signed { ((word << spare) as i64 >> spare).into() } else { word.into() })
    }

    /// The wrapping sum.
    #[inline]
    pub fn add(&self, other: &Int) -> Int {
        self.combine(other, u64::wrapping_add, |a, b| a + b)
    }

    /// The wrapping difference.
    #[inline]
    pub fn sub(&self, other: &Int) -> Int {
        self.combine(other, u64::wrapping_sub, |a, b| a - b)
    }

    /// The wrapping product.
    #[inline]
    pub fn mul(&self, other: &Int) -> Int {
        self.combine(other, u64::wrapping_mul, |a, b| a * b)
    }

    /// The wrapping negation.
    pub fn neg(&self) -> Int {
        Int::new(self.width, 0).sub(self)
    }

    /// The magnitude, which for the signed minimum is itself.
    pub fn abs(&self) -> Int {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// The wrapping sum with a small number.
    pub fn offset(&self, amount: i64) -> Int {
        self.add(&Int::signed(self.width, amount))
    }

    /// The quotient, rounded toward zero and wrapped; `None` if `other` is zero.
    pub fn div(&self, other: &Int, signed: bool) -> Option<Int> {
        (!other.is_zero()).then(|| match (self.small_value(signed), other.small_value(signed)) {
            (Some(a), Some(b)) if signed => Int::signed(self.width, (a as i64).wrapping_div(b as i64)),
            (Some(a), Some(b)) => Int::new(self.width, a as u64 / b as u64),
            _ => self.combine_wide(other, signed, |a, b| a / b),
        })
    }

    /// The remainder of [`div`](Self::div).
    pub fn rem(&self, other: &Int, signed: bool) -> Option<Int> {
        Some(self.sub(&self.div(other, signed)?.mul(other)))
    }

    /// Whether the true sum does not fit.
    #[inline]
    pub fn add_overflows(&self, other: &Int, signed: bool) -> bool {
        self.overflows(other, signed, i128::wrapping_add, |a, b| a + b)
    }

    /// Whether the true difference does not fit.
    #[inline]
    pub fn sub_overflows(&self, other: &Int, signed: bool) -> bool {
        self.overflows(other, signed, i128::wrapping_sub, |a, b| a - b)
    }

    /// Whether the true product does not fit.
    #[inline]
    pub fn mul_overflows(&self, other: &Int, signed: bool) -> bool {
        // Only an unsigned product can wrap an `i128`, and then it comes out negative, which does not fit either.
        self.overflows(other, signed, i128::wrapping_mul, |a, b| a * b)
    }

    #[inline]
    fn overflows(
        &self,
        other: &Int,
        signed: bool,
        small: impl Fn(i128, i128) -> i128,
        wide: fn(BigInt, BigInt) -> BigInt,
    ) -> bool {
        match (self.small_value(signed), other.small_value(signed)) {
            (Some(a), Some(b)) => {
                let exact = small(a, b);
                Int::new(self.width, exact as u64).small_value(signed) != Some(exact)
            }
            _ => self.combine_wide(other, signed, wide).value(signed) != wide(self.value(signed), other.value(signed)),
        }
    }

    /// The signed or unsigned order.
    #[inline]
    pub fn compare(&self, other: &Int, signed: bool) -> Ordering {
        match (&self.bits, &other.bits) {
            (&Bits::Word(a), &Bits::Word(b)) => {
                let sign = u64::from(signed) << (self.width - 1);
                (a ^ sign).cmp(&(b ^ sign))
            }
            _ => self.compare_wide(other, signed),
        }
    }

    #[cold]
    #[inline(never)]
    fn compare_wide(&self, other: &Int, signed: bool) -> Ordering {
        self.value(signed).cmp(&other.value(signed))
    }

    /// The smallest signed or unsigned value.
    pub fn min_value(width: u32, signed: bool) -> Int {
        if signed { Int::signed_min(width) } else { Int::new(width, 0) }
    }

    /// The largest signed or unsigned value.
    pub fn max_value(width: u32, signed: bool) -> Int {
        if signed { Int::signed_max(width) } else { Int::ones(width) }
    }
}
