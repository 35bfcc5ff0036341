//! Bitwise operations, shifts, bit counts and changes of width.

use num_bigint::BigInt;

use super::{Bits, Int};

impl Int {
    /// The bits set in both.
    #[inline]
    pub fn and(&self, other: &Int) -> Int {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    /// The bits set in either.
    #[inline]
    pub fn or(&self, other: &Int) -> Int {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    /// The bits set in exactly one.
    #[inline]
    pub fn xor(&self, other: &Int) -> Int {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    /// Every bit flipped.
    #[inline]
    pub fn not(&self) -> Int {
        match self.bits {
            Bits::Word(word) => Int::new(self.width, !word),
            Bits::Wide(_) => self.mapped_wide(false, |value| !value),
        }
    }

    /// Shifted left. Any amount is allowed.
    #[inline]
    pub fn shl(&self, amount: u32) -> Int {
        match self.bits {
            Bits::Word(word) => Int::new(self.width, word.unbounded_shl(amount)),
            Bits::Wide(_) => self.mapped_wide(false, |value| value << amount.min(self.width)),
        }
    }

    /// Shifted right, filling with zeros. Any amount is allowed.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Int {
        match self.bits {
            Bits::Word(word) => Int::new(self.width, word.unbounded_shr(amount)),
            Bits::Wide(_) => self.mapped_wide(false, |value| value >> amount),
        }
    }

    /// Shifted right, filling with the sign. Any amount is allowed.
    #[inline]
    pub fn ashr(&self, amount: u32) -> Int {
        match self.to_i64() {
            Some(value) => Int::signed(self.width, value.unbounded_shr(amount)),
            None => self.mapped_wide(true, |value| value >> amount),
        }
    }

    #[cold]
    #[inline(never)]
    fn mapped_wide(&self, signed: bool, change: impl FnOnce(BigInt) -> BigInt) -> Int {
        Int::wrapping(self.width, &change(self.value(signed)))
    }

    /// Truncated, or extended with the sign or with zeros.
    #[inline]
    pub fn resize(&self, width: u32, signed: bool) -> Int {
        match (self.to_u64(), self.to_i64()) {
            (Some(value), _) if !signed => Int::new(width, value),
            (_, Some(value)) if signed => Int::signed(width, value),
            _ => Int::wrapping(width, &self.value(signed)),
        }
    }

    /// Whether the bit at `position` is set.
    #[inline]
    pub fn bit(&self, position: u32) -> bool {
        match &self.bits {
            Bits::Word(word) => word.unbounded_shr(position) & 1 == 1,
            Bits::Wide(wide) => wide.bit(position.into()),
        }
    }

    /// Whether the sign bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    /// Whether only the lowest bit is set.
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    #[inline]
    pub fn is_ones(&self) -> bool {
        match self.bits {
            Bits::Word(word) => word == u64::MAX >> (64 - self.width),
            Bits::Wide(_) => self.count_ones() == self.width,
        }
    }

    /// Whether only the sign bit is set.
    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() == self.width - 1
    }

    /// Whether every bit set here is set in `other`.
    pub fn is_subset_of(&self, other: &Int) -> bool {
        self.and(other) == *self
    }

    /// How many bits are set.
    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.count_ones(),
            Bits::Wide(wide) => wide.count_ones() as u32,
        }
    }

    /// How many zeros stand above the highest set bit.
    pub fn leading_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.leading_zeros() - (64 - self.width),
            Bits::Wide(wide) => self.width - wide.bits() as u32,
        }
    }

    /// How many zeros stand below the lowest set bit.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.trailing_zeros().min(self.width),
            Bits::Wide(wide) => wide.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    /// The bytes, lowest first.
    pub fn to_le_bytes(&self) -> Vec<u8> {
        let mut bytes = self.to_unsigned().to_bytes_le();
        bytes.resize(self.width.div_ceil(8) as usize, 0);
        bytes
    }

    /// The integer with these bytes, lowest first.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Int {
        Int::wrapping(width, &num_bigint::BigUint::from_bytes_le(bytes).into())
    }
}
