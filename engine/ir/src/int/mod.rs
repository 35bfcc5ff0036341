//! Integers of any width.

mod arithmetic;
mod bits;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive, Zero};

/// The bits of an integer. It has no sign: operations do.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    bits: Bits,
}

/// `Word` exactly when the width is at most 64. Bits above the width are zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Bits {
    Word(u64),
    Wide(Box<BigUint>),
}

impl Int {
    /// `value`, truncated or zero-extended to `width` bits.
    #[inline]
    pub fn new(width: u32, value: u64) -> Self {
        if width <= 64 {
            Self { width, bits: Bits::Word(value & u64::MAX >> (64 - width)) }
        } else {
            Self::wide(width, value.into())
        }
    }

    #[cold]
    #[inline(never)]
    fn wide(width: u32, value: u128) -> Self {
        let value = value & !u128::MAX.unbounded_shl(width);
        Self { width, bits: Bits::Wide(Box::new(value.into())) }
    }

    /// `value`, truncated or zero-extended to `width` bits.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::new(width, value as u64) } else { Self::wide(width, value) }
    }

    /// Every bit set: -1, or the largest unsigned value.
    #[inline]
    pub fn ones(width: u32) -> Self {
        Self::signed(width, -1)
    }

    /// Only the sign bit set.
    pub fn signed_min(width: u32) -> Self {
        Self::new(width, 1).shl(width - 1)
    }

    /// Every bit but the sign bit set.
    pub fn signed_max(width: u32) -> Self {
        Self::ones(width).lshr(1)
    }

    /// The lowest `count` bits set.
    pub fn low_mask(width: u32, count: u32) -> Self {
        Self::ones(width).shl(count).not()
    }

    /// The highest `count` bits set.
    pub fn high_mask(width: u32, count: u32) -> Self {
        Self::ones(width).lshr(count).not()
    }

    /// The lowest 64 bits.
    #[inline]
    pub fn low_u64(&self) -> u64 {
        match &self.bits {
            Bits::Word(word) => *word,
            Bits::Wide(wide) => wide.iter_u64_digits().next().unwrap_or(0),
        }
    }

    /// The lowest 128 bits.
    #[inline]
    pub fn low_u128(&self) -> u128 {
        match &self.bits {
            &Bits::Word(word) => word.into(),
            Bits::Wide(wide) => wide.iter_u64_digits().take(2).rfold(0, |high, low| high << 64 | u128::from(low)),
        }
    }

    /// `value`, truncated or sign-extended to `width` bits.
    #[inline]
    pub fn signed(width: u32, value: i64) -> Self {
        if width <= 64 { Self::new(width, value as u64) } else { Self::wide_signed(width, value) }
    }

    #[cold]
    #[inline(never)]
    fn wide_signed(width: u32, value: i64) -> Self {
        Self::wrapping(width, &value.into())
    }

    /// `value` modulo 2 to the power of `width`.
    pub fn wrapping(width: u32, value: &BigInt) -> Self {
        let bits = match value.to_biguint() {
            Some(bits) if bits.bits() <= width.into() => bits,
            _ => (value & ((BigInt::one() << width) - 1u8)).into_parts().1,
        };
        match bits.to_u64() {
            Some(word) => Self::new(width, word),
            None => Self { width, bits: Bits::Wide(Box::new(bits)) },
        }
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        match &self.bits {
            Bits::Word(word) => *word == 0,
            Bits::Wide(wide) => wide.is_zero(),
        }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        match &self.bits {
            Bits::Word(word) => Some(*word),
            Bits::Wide(wide) => wide.to_u64(),
        }
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.bits {
            Bits::Word(word) => Some((word << (64 - self.width)) as i64 >> (64 - self.width)),
            Bits::Wide(_) => self.to_signed().to_i64(),
        }
    }

    /// The unsigned value.
    pub fn to_unsigned(&self) -> BigUint {
        match &self.bits {
            Bits::Word(word) => (*word).into(),
            Bits::Wide(wide) => (**wide).clone(),
        }
    }

    /// The signed value.
    pub fn to_signed(&self) -> BigInt {
        let value = BigInt::from(self.to_unsigned());
        if value.bit(u64::from(self.width) - 1) { value - (BigInt::one() << self.width) } else { value }
    }
}

/// As LLVM prints it: signed, or `true` and `false`.
impl std::fmt::Display for Int {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.to_i64() {
            Some(value) if self.width == 1 => (value != 0).fmt(f),
            Some(value) => value.fmt(f),
            None => self.to_signed().fmt(f),
        }
    }
}

impl From<bool> for Int {
    #[inline]
    fn from(value: bool) -> Self {
        Self::new(1, value.into())
    }
}
