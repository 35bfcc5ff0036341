//! Ranges as sets. Where the exact answer is no single range, it is the smallest range that holds it.

use backedge_ir::{Int, IntPredicate};

use crate::Range;

impl Range {
    /// Only `value`.
    pub fn single(value: Int) -> Self {
        Self::new(value.clone(), value)
    }

    /// The width of the integers.
    pub fn width(&self) -> u32 {
        self.first.width()
    }

    /// The value, if there is only one.
    pub fn only_value(&self) -> Option<&Int> {
        (self.first == self.last).then_some(&self.first)
    }

    /// How many values there are, less one.
    pub fn span(&self) -> Int {
        self.last.sub(&self.first)
    }

    /// Whether no value is left out.
    pub fn is_full(&self) -> bool {
        self.span().is_ones()
    }

    /// Whether every value is negative, or none is.
    pub fn sign(&self) -> Option<bool> {
        let (least, most) = self.bounds(true);
        (least.is_negative() == most.is_negative()).then(|| least.is_negative())
    }

    /// Whether every value of `other` is here too.
    pub fn covers(&self, other: &Self) -> bool {
        self.contains(&other.last) && IntPredicate::Ule.holds(&other.span(), &other.last.sub(&self.first))
            || self.is_full()
    }

    /// The values that are left out, if any are.
    pub fn complement(&self) -> Option<Self> {
        (!self.is_full()).then(|| Self::new(self.last.offset(1), self.first.offset(-1)))
    }

    /// The values in both, if there are any.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        if self.is_full() || other.is_full() {
            return Some(if other.is_full() { self } else { other }.clone());
        }
        let up_to_end_of =
            |start: &Self, end: &Self| start.clone().smaller(Self::new(start.first.clone(), end.last.clone()));
        match (self.contains(&other.first), other.contains(&self.first)) {
            (true, true) => Some(self.clone().smaller(other.clone())),
            (true, false) => Some(up_to_end_of(other, self)),
            (false, true) => Some(up_to_end_of(self, other)),
            (false, false) => None,
        }
    }

    /// The values in either.
    pub fn union(&self, other: &Self) -> Self {
        if let Some((whole, _)) =
            [(self, other), (other, self)].into_iter().find(|(whole, part)| whole.covers(part) && !whole.is_full())
        {
            return whole.clone();
        }
        let candidates =
            [self, other].map(|start| [self, other].map(|end| Self::new(start.first.clone(), end.last.clone())));
        let covering = candidates.into_iter().flatten().filter(|range| range.covers(self) && range.covers(other));
        covering.fold(Self::full(self.width()), Self::smaller)
    }

    /// The values `x` for which `x predicate y` holds of some `y` here.
    pub fn allowed_by(&self, predicate: IntPredicate) -> Option<Self> {
        let (least, most) = self.bounds(predicate.is_signed());
        match predicate {
            IntPredicate::Eq => Some(self.clone()),
            IntPredicate::Ne if self.only_value().is_none() => Some(Self::full(self.width())),
            _ if predicate.accepts(std::cmp::Ordering::Less) => Self::satisfying(predicate, &most),
            _ => Self::satisfying(predicate, &least),
        }
    }

    /// The outcome of `x predicate y`, if it is the same for every `x` here and every `y` of `other`.
    pub fn compared_with(&self, predicate: IntPredicate, other: &Self) -> Option<bool> {
        if predicate.is_equality() {
            let are_equal =
                if self.overlaps(other) { (self == other && self.first == self.last).then_some(true)? } else { false };
            return Some(are_equal == (predicate == IntPredicate::Eq));
        }
        let signed = predicate.is_signed();
        let ((least, most), (lowest, highest)) = (self.bounds(signed), other.bounds(signed));
        let outcome = predicate.holds(&least, &highest);
        (outcome == predicate.holds(&most, &lowest)).then_some(outcome)
    }

    pub(super) fn smaller(self, other: Self) -> Self {
        if IntPredicate::Ule.holds(&self.span(), &other.span()) { self } else { other }
    }

    /// Both hold of one value. If no value is in both, that value is poison and any range will do.
    pub(super) fn narrowed(self, other: Option<Self>) -> Self {
        other.and_then(|other| self.intersection(&other)).unwrap_or(self)
    }
}
