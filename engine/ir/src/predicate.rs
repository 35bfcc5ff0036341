//! The algebra of comparisons.

use std::cmp::Ordering;

use crate::{FloatPredicate, Int, IntPredicate};

impl IntPredicate {
    /// Every predicate.
    pub const ALL: [Self; 10] =
        [Self::Eq, Self::Ne, Self::Ugt, Self::Uge, Self::Ult, Self::Ule, Self::Sgt, Self::Sge, Self::Slt, Self::Sle];

    /// The predicate that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that says the same of the operands exchanged.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    /// The same order, signed or unsigned.
    pub fn with_sign(self, signed: bool) -> Self {
        if self.is_equality() { self } else { Self::ALL[(self as usize - 2) % 4 + if signed { 6 } else { 2 }] }
    }

    /// Whether it is `eq` or `ne`.
    pub fn is_equality(self) -> bool {
        self <= Self::Ne
    }

    /// Whether it reads its operands as signed.
    #[inline]
    pub fn is_signed(self) -> bool {
        self >= Self::Sgt
    }

    /// Whether it holds of operands that stand in `order`.
    #[inline]
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }

    /// Whether it holds of two integers.
    #[inline]
    pub fn holds(self, left: &Int, right: &Int) -> bool {
        self.accepts(left.compare(right, self.is_signed()))
    }
}

impl FloatPredicate {
    /// The predicate that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use FloatPredicate::*;
        [True, Une, Ule, Ult, Uge, Ugt, Ueq, Uno, Ord, One, Ole, Olt, Oge, Ogt, Oeq, False][self as usize]
    }

    /// The predicate that says the same of the operands exchanged.
    pub fn swapped(self) -> Self {
        use FloatPredicate::*;
        [False, Oeq, Olt, Ole, Ogt, Oge, One, Ord, Uno, Ueq, Ult, Ule, Ugt, Uge, Une, True][self as usize]
    }

    /// Whether it holds of operands that stand in `order`, which is `None` if either is a NaN.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        let bit = match order {
            Some(Ordering::Equal) => 1,
            Some(Ordering::Greater) => 2,
            Some(Ordering::Less) => 4,
            None => 8,
        };
        self as u8 & bit != 0
    }
}
