//! What operations make of ranges. Each result holds every outcome that is not poison.

use backedge_ir::{Flags, Int, IntPredicate, Intrinsic, Opcode};

use crate::{Range, facts::KnownBits, pattern::extremum_order};

impl Range {
    /// The results of `x opcode y` for `x` here and `y` in `other`.
    pub fn binary(&self, opcode: Opcode, flags: Flags, other: &Self) -> Self {
        use Opcode::*;
        let promised = |opcode, flags: Flags, wrapping: Self| {
            let kept = [(Flags::NUW, false), (Flags::NSW, true)].into_iter().filter(|&(flag, _)| flags.contains(flag));
            kept.fold(wrapping, |range, (_, signed)| range.narrowed(self.saturating(opcode, other, signed)))
        };
        let range = match opcode {
            Add => Some(promised(Add, flags, self.sum(other))),
            Sub => Some(promised(Sub, flags, self.sum(&other.negated()))),
            Mul | Shl => Some(promised(opcode, flags, self.product(opcode, other))),
            Or if flags.contains(Flags::DISJOINT) => {
                Some(self.binary(Add, Flags::NUW | Flags::NSW, other).narrowed(Some(self.bitwise(Or, other))))
            }
            And | Or | Xor => Some(self.bitwise(opcode, other)),
            LShr | AShr => self.at_corners(&other.amounts(), opcode == AShr, |x, y| {
                let amount = y.low_u64() as u32;
                Some(if opcode == AShr { x.ashr(amount) } else { x.lshr(amount) })
            }),
            UDiv | SDiv => self.quotient(other, opcode == SDiv),
            URem | SRem => self.remainder(other, opcode == SRem),
            _ => None,
        };
        range.unwrap_or_else(|| Self::full(self.width()))
    }

    /// The results of a `zext`, a `sext` if `signed`, or a `trunc`.
    pub fn resized(&self, width: u32, signed: bool) -> Self {
        let (first, last) = if width > self.width() {
            self.bounds(signed)
        } else if self.width() - self.span().leading_zeros() <= width {
            (self.first.clone(), self.last.clone())
        } else {
            return Self::full(width);
        };
        Self::new(first.resize(width, signed), last.resize(width, signed))
    }

    /// Whether no `add`, `sub`, `mul` or `shl` of a value here and one of `other` overflows.
    pub fn never_overflows(&self, opcode: Opcode, other: &Self, signed: bool) -> bool {
        let other = if opcode == Opcode::Shl { &other.amounts() } else { other };
        self.at_corners(other, signed, |x, y| exact(opcode, x, y, signed).ok()).is_some()
    }

    /// The results of an intrinsic whose first argument is here and whose last is in `other`.
    pub fn intrinsic(&self, intrinsic: Intrinsic, other: &Self) -> Option<Self> {
        use Intrinsic::*;
        match intrinsic {
            UaddSat | SaddSat => self.saturating(Opcode::Add, other, intrinsic == SaddSat),
            UsubSat | SsubSat => self.saturating(Opcode::Sub, other, intrinsic == SsubSat),
            Abs => Some(self.magnitudes()),
            Ctlz | Ctpop => {
                let (least, most) = self.bounds(false);
                let count = |count: u32| Int::new(self.width(), count.into());
                Some(match intrinsic {
                    Ctlz => Self::new(count(most.leading_zeros()), count(least.leading_zeros())),
                    _ => Self::new(count((!least.is_zero()).into()), count(self.width() - most.leading_zeros())),
                })
            }
            _ => {
                let order = extremum_order(intrinsic)?;
                self.at_corners(other, order.is_signed(), |x, y| Some(if order.holds(x, y) { x } else { y }.clone()))
            }
        }
    }

    /// Each value subtracted from zero.
    pub fn negated(&self) -> Self {
        Self::new(self.last.neg(), self.first.neg())
    }

    fn sum(&self, other: &Self) -> Self {
        if self.span().add_overflows(&other.span(), false) {
            return Self::full(self.width());
        }
        Self::new(self.first.add(&other.first), self.last.add(&other.last))
    }

    fn product(&self, opcode: Opcode, other: &Self) -> Self {
        let unwrapped =
            |signed| self.never_overflows(opcode, other, signed).then(|| self.saturating(opcode, other, signed))?;
        Self::full(self.width()).narrowed(unwrapped(false)).narrowed(unwrapped(true))
    }

    fn saturating(&self, opcode: Opcode, other: &Self, signed: bool) -> Option<Self> {
        let other = if opcode == Opcode::Shl { &other.amounts() } else { other };
        let apply = |x: &Int, y: &Int| exact(opcode, x, y, signed).unwrap_or_else(|limit| limit);
        let ((a, b), (c, d)) = (self.bounds(signed), other.bounds(signed));
        match opcode {
            Opcode::Add => Some(Self::new(apply(&a, &c), apply(&b, &d))),
            Opcode::Sub => Some(Self::new(apply(&a, &d), apply(&b, &c))),
            _ => self.at_corners(other, signed, |x, y| Some(apply(x, y))),
        }
    }

    /// For an operation that is monotonic in each operand, so that its extremes are at the ends of the ranges.
    fn at_corners(&self, other: &Self, signed: bool, apply: impl Fn(&Int, &Int) -> Option<Int>) -> Option<Self> {
        let ((a, b), (c, d)) = (self.bounds(signed), other.bounds(signed));
        let corners = [apply(&a, &c)?, apply(&a, &d)?, apply(&b, &c)?, apply(&b, &d)?];
        let order = |x: &&Int, y: &&Int| x.compare(y, signed);
        Some(Self::new(corners.iter().min_by(order)?.clone(), corners.iter().max_by(order)?.clone()))
    }

    /// The values here that can be shifted by.
    fn amounts(&self) -> Self {
        let limit = Int::new(self.width(), u64::from(self.width()) - 1);
        let (least, most) = self.bounds(false);
        let clamp = |amount: Int| if IntPredicate::Ule.holds(&amount, &limit) { amount } else { limit.clone() };
        Self::new(clamp(least), clamp(most))
    }

    /// The values here that are above zero, and those that are below.
    fn by_sign(&self, signed: bool) -> impl Iterator<Item = Self> {
        let ((least, most), zero) = (self.bounds(signed), Int::new(self.width(), 0));
        let whole = Self::new(least, most);
        let sides = [IntPredicate::Ugt, IntPredicate::Ult].map(|side| Self::satisfying(side.with_sign(signed), &zero));
        sides.into_iter().filter_map(move |side| side?.intersection(&whole))
    }

    fn magnitudes(&self) -> Self {
        let (least, most) = self.bounds(true);
        let (low, high) = (least.abs(), most.abs());
        let (low, high) = if IntPredicate::Ule.holds(&low, &high) { (low, high) } else { (high, low) };
        Self::new(if self.sign().is_some() { low } else { Int::new(self.width(), 0) }, high)
    }

    fn quotient(&self, other: &Self, signed: bool) -> Option<Self> {
        // The one quotient that overflows is undefined, but its neighbour is the largest value.
        let divide = |x: &Int, y: &Int| {
            if signed && x.is_signed_min() && y.is_ones() { Some(x.not()) } else { x.div(y, signed) }
        };
        let parts = other.by_sign(signed).map(|divisors| self.at_corners(&divisors, signed, divide));
        parts.reduce(|one, other| Some(one?.union(&other?)))?
    }

    fn remainder(&self, other: &Self, signed: bool) -> Option<Self> {
        let magnitudes = |range: &Self| if signed { range.magnitudes() } else { range.clone() };
        let (dividends, divisors) = (magnitudes(self), magnitudes(other));
        if dividends.compared_with(IntPredicate::Ult, &divisors) == Some(true) {
            return Some(self.clone());
        }
        let from_zero = |last| Self::new(Int::new(self.width(), 0), last);
        let rests = from_zero(divisors.bounds(false).1.offset(-1)).smaller(from_zero(dividends.bounds(false).1));
        Some(match if signed { self.sign() } else { Some(false) } {
            Some(false) => rests,
            Some(true) => rests.negated(),
            None => rests.negated().union(&rests),
        })
    }

    fn bitwise(&self, opcode: Opcode, other: &Self) -> Self {
        let flipped = |range: &Self| range.negated().shifted(&Int::ones(self.width()));
        if opcode == Opcode::Or {
            return flipped(&flipped(self).bitwise(Opcode::And, &flipped(other)));
        }
        if opcode == Opcode::Xor && other.only_value().is_some_and(Int::is_ones) {
            return flipped(self);
        }
        let (a, b) = (KnownBits::of_range(self), KnownBits::of_range(other));
        if opcode == Opcode::Xor {
            let differing = a.ones().and(&b.zeros()).or(&a.zeros().and(&b.ones()));
            return Self::new(differing, a.ones().and(&b.ones()).or(&a.zeros().and(&b.zeros())).not());
        }
        let at_most = |range: &Self| Self::satisfying(IntPredicate::Ule, &range.bounds(false).1);
        Self::new(a.ones().and(&b.ones()), a.max().and(&b.max())).narrowed(at_most(self)).narrowed(at_most(other))
    }
}

/// The result, or else the limit that it passes.
fn exact(opcode: Opcode, x: &Int, y: &Int, signed: bool) -> Result<Int, Int> {
    let (result, overflows, is_downward) = match opcode {
        Opcode::Add => (x.add(y), x.add_overflows(y, signed), signed && x.is_negative()),
        Opcode::Sub => (x.sub(y), x.sub_overflows(y, signed), !signed || x.is_negative()),
        Opcode::Mul => (x.mul(y), x.mul_overflows(y, signed), signed && x.is_negative() != y.is_negative()),
        _ => {
            let amount = y.low_u64() as u32;
            let result = x.shl(amount);
            let back = if signed { result.ashr(amount) } else { result.lshr(amount) };
            (result, back != *x, signed && x.is_negative())
        }
    };
    match (overflows, is_downward) {
        (false, _) => Ok(result),
        (true, true) => Err(Int::min_value(x.width(), signed)),
        (true, false) => Err(Int::max_value(x.width(), signed)),
    }
}

#[cfg(test)]
mod tests {
    use backedge_ir::{Context, InstData};
    use backedge_semantics::fold_operation;

    use super::*;

    const WIDTH: u32 = 3;

    fn every_value() -> impl Iterator<Item = Int> + Clone {
        (0..1 << WIDTH).map(|value| Int::new(WIDTH, value))
    }

    fn every_range() -> impl Iterator<Item = Range> + Clone {
        every_value().flat_map(|first| every_value().map(move |last| Range::new(first.clone(), last)))
    }

    fn values(range: &Range) -> impl Iterator<Item = Int> {
        every_value().filter(|value| range.contains(value))
    }

    #[test]
    fn each_operation_holds_every_result_that_the_folder_gives() {
        use Opcode::*;
        let mut context = Context::default();
        let ty = context.int_type(WIDTH);
        let plain = [Add, Sub, Mul, Shl, LShr, AShr, And, Or, Xor, UDiv, SDiv, URem, SRem]
            .map(|opcode| (opcode, Flags::empty()));
        let promising = [Add, Sub, Mul, Shl].map(|opcode| [Flags::NUW, Flags::NSW].map(|flags| (opcode, flags)));
        for (opcode, flags) in plain.into_iter().chain(promising.into_iter().flatten()).chain([(Or, Flags::DISJOINT)]) {
            let data = InstData { flags, ..InstData::new(opcode, ty) };
            for (x, y) in every_value().flat_map(|x| every_value().map(move |y| (x.clone(), y))) {
                let operands = [context.int(x.clone()), context.int(y.clone())];
                let result = fold_operation(&mut context, &data, &operands).and_then(|result| context.as_int(result));
                let Some(result) = result else { continue };
                for left in every_range().filter(|range| range.contains(&x)).step_by(3) {
                    for right in every_range().filter(|range| range.contains(&y)).step_by(2) {
                        assert!(
                            left.binary(opcode, flags, &right).contains(result),
                            "{opcode:?} {flags:?} {left:?} {right:?}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn sets_and_casts_lose_no_value() {
        for one in every_range() {
            for (width, signed) in [(2, false), (5, false), (5, true)] {
                assert!(values(&one).all(|value| one.resized(width, signed).contains(&value.resize(width, signed))));
            }
            for other in every_range() {
                let shared: Vec<_> = values(&one).filter(|value| other.contains(value)).collect();
                let intersection = one.intersection(&other);
                assert_eq!(intersection.is_none(), shared.is_empty());
                assert!(shared.iter().all(|value| intersection.as_ref().unwrap().contains(value)));
                assert!(values(&one).chain(values(&other)).all(|value| one.union(&other).contains(&value)));
                for predicate in IntPredicate::ALL {
                    let outcomes = values(&one).flat_map(|x| values(&other).map(move |y| predicate.holds(&x, &y)));
                    assert_eq!(one.compared_with(predicate, &other), backedge_ir::all_the_same(outcomes));
                }
            }
        }
    }
}
