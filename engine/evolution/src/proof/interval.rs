//! Intervals of mathematical integers, and the two of them that bound a machine integer.

/// The integers from `low` up to and including `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

impl Interval {
    /// Just `value`.
    pub fn point(value: i128) -> Self {
        Self { low: value, high: value }
    }

    /// All that `width` bits can hold.
    pub fn full(width: u32, signed: bool) -> Self {
        let low = if signed { -(1 << (width - 1)) } else { 0 };
        Self { low, high: low + (1 << width) - 1 }
    }

    /// Whether all of `other` lies within.
    pub fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    /// The sums of one from each.
    pub fn plus(self, other: Self) -> Self {
        Self { low: self.low + other.low, high: self.high + other.high }
    }

    /// The products of one from each, unless they are too large to add to anything.
    pub fn times(self, other: Self) -> Option<Self> {
        let product = |a: i128, b| a.checked_mul(b).filter(|it| it.unsigned_abs() < 1 << 100).map(Self::point);
        let with = |a| Some(product(a, other.low)?.hull(product(a, other.high)?));
        Some(with(self.low)?.hull(with(self.high)?))
    }

    /// The negatives of these.
    pub fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Bounds that contradict each other describe code that never runs, of which either will do.
    pub(crate) fn meet(self, other: Self) -> Self {
        let common = Self { low: self.low.max(other.low), high: self.high.min(other.high) };
        if common.low <= common.high { common } else { self }
    }

    pub(crate) fn without(self, value: i128) -> Self {
        self.meet(Self {
            low: self.low + i128::from(self.low == value),
            high: self.high - i128::from(self.high == value),
        })
    }

    /// These integers, truncated to `width` bits and read as signed or unsigned.
    fn wrapped(self, width: u32, signed: bool) -> Self {
        let all = Self::full(width, signed);
        let moved = self.plus(Self::point(-((self.low - all.low) >> width << width)));
        if all.covers(moved) { moved } else { all }
    }
}

/// What an integer can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub unsigned: Interval,
    pub signed: Interval,
}

impl Bounds {
    /// The interval of one reading.
    pub fn read(self, signed: bool) -> Interval {
        if signed { self.signed } else { self.unsigned }
    }

    pub(crate) fn full(width: u32) -> Self {
        Self { unsigned: Interval::full(width, false), signed: Interval::full(width, true) }
    }

    /// The integers of `interval`, truncated to `width` bits.
    pub(crate) fn of(interval: Interval, width: u32) -> Self {
        Self { unsigned: interval.wrapped(width, false), signed: interval.wrapped(width, true) }
    }

    /// These bounds, given that the value is also one of `interval`, truncated.
    pub(crate) fn within(self, interval: Interval, width: u32) -> Self {
        let meet = |a: Self, b: Self| Self { unsigned: a.unsigned.meet(b.unsigned), signed: a.signed.meet(b.signed) };
        let both = meet(self, Self::of(interval, width));
        // Bounds are kept so that each reading knows all that the other does.
        if both == self {
            return self;
        }
        meet(meet(both, Self::of(both.signed, width)), Self::of(both.unsigned, width))
    }
}
