//! Ranges of integers.

use std::cmp::Ordering;

use backedge_ir::{AttrValue, Inst, Int, IntPredicate, Intrinsic, Opcode, Value, sym};

use crate::{Simplifier, pattern::extremum_order};

/// The integers from `first` up to and including `last`, wrapping around if need be. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    pub first: Int,
    pub last: Int,
}

impl Range {
    /// From `first` up to and including `last`.
    pub fn new(first: Int, last: Int) -> Self {
        Self { first, last }
    }

    /// Every integer of `width` bits.
    pub fn full(width: u32) -> Self {
        Self::new(Int::new(width, 0), Int::ones(width))
    }

    /// The values `x` for which `x predicate constant` holds; `None` if there are none.
    pub fn satisfying(predicate: IntPredicate, constant: &Int) -> Option<Self> {
        let (width, signed) = (constant.width(), predicate.is_signed());
        let (min, max) = (Int::min_value(width, signed), Int::max_value(width, signed));
        let gap = i64::from(!predicate.accepts(Ordering::Equal));
        match predicate {
            IntPredicate::Eq => Some(Self::new(constant.clone(), constant.clone())),
            IntPredicate::Ne => Some(Self::new(constant.offset(1), constant.offset(-1))),
            _ if predicate.accepts(Ordering::Less) => {
                predicate.holds(&min, constant).then(|| Self::new(min, constant.offset(-gap)))
            }
            _ => predicate.holds(&max, constant).then(|| Self::new(constant.offset(gap), max)),
        }
    }

    /// Each value plus `amount`.
    pub fn shifted(&self, amount: &Int) -> Self {
        Self::new(self.first.add(amount), self.last.add(amount))
    }

    /// Whether `value` is one of them.
    #[inline]
    pub fn contains(&self, value: &Int) -> bool {
        let (from_first, to_last) =
            (self.first.compare(value, false).is_le(), value.compare(&self.last, false).is_le());
        if self.first.compare(&self.last, false).is_le() { from_first && to_last } else { from_first || to_last }
    }

    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.contains(&other.first) || other.contains(&self.first)
    }

    /// The smallest and the largest value.
    pub fn bounds(&self, signed: bool) -> (Int, Int) {
        let width = self.first.width();
        match self.first.compare(&self.last, signed) {
            Ordering::Greater => (Int::min_value(width, signed), Int::max_value(width, signed)),
            _ => (self.first.clone(), self.last.clone()),
        }
    }

    /// The outcome of `x predicate constant`, if it is the same for every `x` here.
    pub fn decides(&self, predicate: IntPredicate, constant: &Int) -> Option<bool> {
        self.compared_with(predicate, &Self::single(constant.clone()))
    }
}

impl Simplifier<'_> {
    /// The range that the outermost operation of an integer confines it to.
    pub fn range(&self, value: Value) -> Range {
        self.known_range(value).unwrap_or_else(|| Range::full(self.width(value)))
    }

    #[inline]
    pub(crate) fn known_range(&self, value: Value) -> Option<Range> {
        self.promised_range(value).or_else(|| self.range_of_operator(value)).or_else(|| self.range_of_intrinsic(value))
    }

    /// From a `range` attribute or `!range` metadata with one interval.
    #[inline]
    pub(super) fn promised_range(&self, value: Value) -> Option<Range> {
        let has_promises = |inst: Inst| match self.body.opcode(inst) {
            Opcode::Load => self.promise(value, sym::RANGE).is_some(),
            opcode => opcode.is(backedge_ir::Traits::CALL),
        };
        value.as_inst().map_or(value.as_arg().is_some(), has_promises).then(|| self.stated_range(value))?
    }

    /// Whether `value` is of a kind that can have attributes or metadata, and is not computed here.
    #[inline]
    pub(super) fn comes_from_outside(&self, value: Value) -> bool {
        use Opcode::*;
        self.opcode(value).is_none_or(|opcode| matches!(opcode, Load | Call | Invoke | CallBr | Alloca))
    }

    fn stated_range(&self, value: Value) -> Option<Range> {
        let (first, end) = if let Some(AttrValue::Range(first, end)) = self.attribute(value, sym::RANGE) {
            (first, end)
        } else {
            let list = self.context.as_tuple(self.promise(value, sym::RANGE)?)?;
            let bound = |meta: &Option<_>| self.context.as_int(self.context.as_meta_const((*meta)?)?);
            let [first, end] = list else { return None };
            (bound(first)?, bound(end)?)
        };
        (first.width() == self.width(value) && end.width() == first.width())
            .then(|| Range::new(first.clone(), end.offset(-1)))
    }

    fn range_of_operator(&self, value: Value) -> Option<Range> {
        use Opcode::*;
        let opcode = self.opcode(value)?;
        if let Some([_, a, b]) = self.parts(value, Select) {
            let (a, b) = (self.int(a)?, self.int(b)?);
            return Some(if b.sub(&a).is_negative() { Range::new(b, a) } else { Range::new(a, b) });
        }
        let [left, right] = self.parts(value, opcode).filter(|_| opcode.is(backedge_ir::Traits::BINARY))?;
        let width = left.as_const().or(right.as_const()).map(|_| self.width(value))?;
        let (zero, ones, min, max) =
            (Int::new(width, 0), Int::ones(width), Int::signed_min(width), Int::signed_max(width));
        let (nuw, nsw) = (self.never_wraps(value, false), self.never_wraps(value, true));
        let (first, last) = match (opcode, self.int(left), self.int(right)) {
            (Add, _, Some(c)) | (Add, Some(c), _) if nuw => (c, ones),
            (Add, _, Some(c)) | (Add, Some(c), _) if nsw && c.is_negative() => (min, max.add(&c)),
            (Add, _, Some(c)) | (Add, Some(c), _) if nsw => (min.add(&c), max),
            (Sub, Some(c), _) if nuw => (zero, c),
            (Sub, Some(c), _) if nsw && c.is_negative() => (min.clone(), c.sub(&min)),
            (Sub, Some(c), _) if nsw => (c.sub(&max), max),
            (And, _, Some(c)) | (And | LShr | UDiv | URem, Some(c), _) => (zero, c),
            (Or, _, Some(c)) | (Or, Some(c), _) => (c, ones),
            (LShr, ..) => (zero, ones.lshr(self.amount(right)?)),
            (AShr, Some(c), _) => {
                if c.is_negative() {
                    (c, ones)
                } else {
                    (zero, c)
                }
            }
            (AShr, ..) => (min.ashr(self.amount(right)?), max.ashr(self.amount(right)?)),
            (Shl, Some(c), _) if nuw => (c.clone(), c.shl(c.leading_zeros())),
            (Shl, Some(c), _) if nsw && c.is_negative() => (c.shl(c.not().leading_zeros() - 1), c),
            (Shl, Some(c), _) if nsw => (c.clone(), c.shl(c.leading_zeros() - 1)),
            (Shl, Some(c), _) => (Int::new(width, c.bit(0).into()), Int::high_mask(width, c.count_ones())),
            (Shl, ..) => (zero, ones.shl(self.amount(right)?)),
            (UDiv, _, Some(c)) => (zero, ones.div(&c, false)?),
            (URem, _, Some(c)) => (zero, c.offset(-1)),
            (SDiv, _, Some(c)) if c.is_ones() => (min.offset(1), max),
            (SDiv, _, Some(c)) if c.is_negative() => (max.div(&c, true)?, min.div(&c, true)?),
            (SDiv, _, Some(c)) => (min.div(&c, true)?, max.div(&c, true)?),
            (SDiv, Some(c), _) if !c.is_signed_min() => (c.abs().neg(), c.abs()),
            (SRem, _, Some(c)) => (c.abs().offset(-1).neg(), c.abs().offset(-1)),
            (SRem, Some(c), _) => {
                if c.is_negative() {
                    (c, zero)
                } else {
                    (zero, c)
                }
            }
            _ => return None,
        };
        Some(Range::new(first, last))
    }

    fn range_of_intrinsic(&self, value: Value) -> Option<Range> {
        use Intrinsic::*;
        let ((intrinsic, arguments), width) = (self.intrinsic(value)?, self.width(value));
        let from_zero = |last| Some(Range::new(Int::new(width, 0), last));
        let either_constant = || arguments.iter().find_map(|&argument| self.int(argument));
        match intrinsic {
            Ctlz | Cttz if self.is_one(arguments[1]) => from_zero(Int::new(width, u64::from(width) - 1)),
            Ctlz | Cttz | Ctpop => from_zero(Int::new(width, width.into())),
            Abs if self.is_one(arguments[1]) => from_zero(Int::signed_max(width)),
            Abs => from_zero(Int::signed_min(width)),
            Scmp | Ucmp => Some(Range::new(Int::ones(width), Int::new(width, 1))),
            UaddSat => Range::satisfying(IntPredicate::Uge, &either_constant()?),
            UsubSat => from_zero(self.int(arguments[0]).or_else(|| Some(self.int(arguments[1])?.not()))?),
            _ => Range::satisfying(extremum_order(intrinsic)?, &either_constant()?),
        }
    }
}
