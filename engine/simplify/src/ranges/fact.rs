//! What can be known of one value at one place.

use backedge_ir::{Const, ConstKind, Context, Detail, InstData, IntPredicate, Opcode, Type};
use backedge_semantics::fold_operation;

use crate::Range;

/// It holds unless the value is poison. For a vector, it holds of each lane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// No path brings a value here.
    Unreached,
    Undef,
    /// An integer in the range.
    Within(Range),
    /// As `Within`, or else `undef`. One use may assume the range, but two uses need not agree.
    WithinOrUndef(Range),
    /// Equal to this constant, which is no integer.
    Is(Const),
    /// Different from this constant, which is no integer.
    IsNot(Const),
    Unknown,
}

impl Fact {
    /// What holds of `constant`. Poison counts as `undef`.
    pub fn of_constant(context: &Context, constant: Const) -> Self {
        let is_integer = context.is_int_or_int_vector(context[constant].ty);
        let lane = |&lane: &Const| context.as_int(lane).cloned().map(Range::single);
        match &context[constant].kind {
            ConstKind::Undef | ConstKind::Poison => Self::Undef,
            ConstKind::Int(int) => Self::Within(Range::single(int.clone())),
            ConstKind::Splat(only) if is_integer => lane(only).map_or(Self::Unknown, Self::Within),
            ConstKind::Aggregate(lanes) if is_integer => {
                let all = lanes.iter().map(lane).reduce(|one, other| Some(one?.union(&other?)));
                all.flatten().map_or(Self::Unknown, Self::within)
            }
            _ if is_integer => Self::Unknown,
            _ => Self::Is(constant),
        }
    }

    /// An integer in `range`, which may be any.
    pub fn within(range: Range) -> Self {
        if range.is_full() { Self::Unknown } else { Self::Within(range) }
    }

    pub(super) fn within_any(range: Option<Range>) -> Self {
        range.map_or(Self::Unreached, Self::within)
    }

    /// The range of an integer of `width` bits that every use agrees on.
    pub fn range(&self, width: u32) -> Range {
        if let Self::Within(range) = self { range.clone() } else { Range::full(width) }
    }

    /// The constant of type `ty` that may stand for the value in a comparison.
    pub fn constant(&self, context: &mut Context, ty: Type) -> Option<Const> {
        match self {
            Self::Within(range) | Self::WithinOrUndef(range) => {
                let lane = context.int(range.only_value()?.clone());
                Some(context.splat(ty, lane))
            }
            &Self::Is(constant) => Some(constant),
            _ => None,
        }
    }

    /// The outcome of `value predicate bound`, for a scalar.
    pub fn decides(&self, context: &mut Context, predicate: IntPredicate, bound: Const) -> Option<bool> {
        match *self {
            Self::Within(ref range) | Self::WithinOrUndef(ref range) => {
                range.decides(predicate, context.as_int(bound)?)
            }
            Self::Is(constant) => {
                let data = InstData { detail: Detail::ICmp(predicate), ..InstData::new(Opcode::ICmp, Type::I1) };
                let outcome = fold_operation(context, &data, &[constant, bound])?;
                Some(context.as_int(outcome)?.is_one())
            }
            Self::IsNot(constant) if constant == bound && predicate.is_equality() => {
                Some(predicate == IntPredicate::Ne)
            }
            _ => None,
        }
    }

    /// What holds if one or the other does.
    pub fn or(self, other: Self) -> Self {
        use Fact::*;
        match (self, other) {
            (Unreached, fact) | (fact, Unreached) => fact,
            (Within(one), Within(other)) => Self::within(one.union(&other)),
            (Within(one) | WithinOrUndef(one), Within(other) | WithinOrUndef(other)) => {
                Some(one.union(&other)).filter(|range| !range.is_full()).map_or(Unknown, WithinOrUndef)
            }
            (Undef, Within(range) | WithinOrUndef(range)) | (Within(range) | WithinOrUndef(range), Undef) => {
                WithinOrUndef(range)
            }
            (one, other) if one == other => one,
            _ => Unknown,
        }
    }

    /// What holds if both do.
    pub(super) fn and(self, other: Self) -> Self {
        use Fact::*;
        match (self, other) {
            (Unreached, _) | (_, Unreached) => Unreached,
            (Unknown, fact) | (fact, Unknown) => fact,
            (Within(one), Within(other)) => Self::within_any(one.intersection(&other)),
            (Within(one) | WithinOrUndef(one), Within(other) | WithinOrUndef(other)) => {
                one.intersection(&other).map_or(Undef, WithinOrUndef)
            }
            (_, fact @ Is(_)) | (Undef, fact) | (fact, _) => fact,
        }
    }

    /// Whether no other fact could add to this one.
    pub(super) fn is_exact(&self) -> bool {
        match self {
            Self::Within(range) => range.only_value().is_some(),
            fact => matches!(fact, Self::Unreached | Self::Is(_)),
        }
    }
}
