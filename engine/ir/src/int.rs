//! Integers of any width.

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
    pub fn new(width: u32, value: u64) -> Self {
        let bits =
            if width <= 64 { Bits::Word(value & u64::MAX >> (64 - width)) } else { Bits::Wide(Box::new(value.into())) };
        Self { width, bits }
    }

    /// `value`, truncated or sign-extended to `width` bits.
    pub fn signed(width: u32, value: i64) -> Self {
        if width <= 64 { Self::new(width, value as u64) } else { Self::wrapping(width, &value.into()) }
    }

    /// `value` modulo 2 to the power of `width`.
    pub fn wrapping(width: u32, value: &BigInt) -> Self {
        let (_, bits) = (value & ((BigInt::one() << width) - 1u8)).into_parts();
        match bits.to_u64() {
            Some(word) => Self::new(width, word),
            None => Self { width, bits: Bits::Wide(Box::new(bits)) },
        }
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Whether no bit is set.
    pub fn is_zero(&self) -> bool {
        match &self.bits {
            Bits::Word(word) => *word == 0,
            Bits::Wide(wide) => wide.is_zero(),
        }
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        match &self.bits {
            Bits::Word(word) => Some(*word),
            Bits::Wide(wide) => wide.to_u64(),
        }
    }

    /// The signed value, if it fits.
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
