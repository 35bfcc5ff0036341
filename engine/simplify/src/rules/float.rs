//! Floating point. Without fast-math flags, signed zeros, infinities and NaNs leave few identities.

use backedge_ir::{ConstKind, Detail, Flags, FloatPredicate, InstData, Int, Opcode::*, Value};
use backedge_semantics::{float_from_f64, float_to_f64};

use super::POISON;
use crate::{Found, Simplifier, found, pattern::both_ways};

impl Simplifier<'_> {
    pub(super) fn float(&mut self, data: &InstData, operands: &[Value]) -> Found {
        let &[a, b] = operands else {
            return found(self.parts::<1>(operands[0], FNeg)?[0], "it undoes the operation before it");
        };
        if self.is_poison(a) || self.is_poison(b) {
            return self.gives_poison(data.ty, POISON);
        }
        let meets_nan = operands
            .iter()
            .any(|&operand| self.is_undef(operand) || self.float_value(operand).is_some_and(f64::is_nan));
        let no_nans = data.flags.contains(Flags::NNAN);
        match data.detail {
            Detail::FCmp(predicate) => self.compare_floats(predicate, no_nans, meets_nan, a, b),
            _ if meets_nan && no_nans => self.gives_poison(data.ty, "it meets a NaN, which its flags forbid"),
            _ if meets_nan => self.gives_float(a, f64::NAN, "an operand is a NaN, or an undef that may be one"),
            _ => self.float_identity(data, a, b),
        }
    }

    fn float_identity(&mut self, data: &InstData, a: Value, b: Value) -> Found {
        let (no_nans, no_signed_zeros) = (data.flags.contains(Flags::NNAN), data.flags.contains(Flags::NSZ));
        let orders = if data.opcode.is(backedge_ir::Traits::COMMUTATIVE) { 2 } else { 1 };
        for (x, y) in both_ways(a, b).into_iter().take(orders) {
            let is = |wanted: f64| self.float_value(y).is_some_and(|value| value.to_bits() == wanted.to_bits());
            let is_zero = is(0.0) || is(-0.0);
            // Only -0 + +0 differs from its first operand, and a converted integer is never -0.
            let any_zero_does = is_zero && (no_signed_zeros || matches!(self.opcode(x), Some(SiToFp | UiToFp)));
            match data.opcode {
                FAdd if is(-0.0) || any_zero_does => return found(x, "adding zero changes nothing"),
                FSub if is(0.0) || any_zero_does => return found(x, "subtracting zero changes nothing"),
                FMul if is(1.0) => return found(x, "multiplying by one changes nothing"),
                FDiv if is(1.0) => return found(x, "the divisor can only be one"),
                FMul if is_zero && no_nans && no_signed_zeros => {
                    return self.gives_float(x, 0.0, "anything times zero is zero");
                }
                FSub if x == y && no_nans => return self.gives_float(x, 0.0, "a value minus itself is zero"),
                FDiv if x == y && no_nans => return self.gives_float(x, 1.0, "a value goes into itself once"),
                _ => {}
            }
        }
        None
    }

    fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        no_nans: bool,
        meets_nan: bool,
        a: Value,
        b: Value,
    ) -> Found {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let is_number = |value| {
            matches!(self.opcode(value), Some(SiToFp | UiToFp))
                || self.flags(value).contains(Flags::NNAN)
                || self.float_value(value).is_some()
        };
        let may_be_unordered = meets_nan || !(no_nans || is_number(a) && is_number(b));
        let can_exceed = |x, y| {
            a != b && self.float_value(x) != Some(f64::NEG_INFINITY) && self.float_value(y) != Some(f64::INFINITY)
        };
        let orders = [(Some(Less), can_exceed(b, a)), (Some(Equal), true), (Some(Greater), can_exceed(a, b))];
        let ordered = orders.into_iter().filter(|&(_, is_possible)| is_possible && !meets_nan).map(|(order, _)| order);
        let truth = backedge_ir::all_the_same(
            ordered.chain(may_be_unordered.then_some(None)).map(|order| predicate.accepts(order)),
        )?;
        self.decides(a, truth, "it comes out the same however the operands can be ordered")
    }

    /// The value of a constant, if an `f64` holds it exactly or it is a NaN.
    fn float_value(&self, value: Value) -> Option<f64> {
        let bits = match self.lane(value)? {
            &ConstKind::Float(bits) => bits,
            ConstKind::Zero => 0,
            _ => return None,
        };
        let kind = self.context.float_kind(self.context.scalar_type(self.type_of(value)))?;
        let bits = Int::from_u128(kind.bits(), bits);
        float_to_f64(kind, &bits).ok().filter(|&value| value.is_nan() || float_from_f64(kind, value) == Ok(bits))
    }

    fn gives_float(&mut self, like: Value, value: f64, rule: &'static str) -> Found {
        let ty = self.type_of(like);
        let scalar = self.context.scalar_type(ty);
        let bits = float_from_f64(self.context.float_kind(scalar)?, value).ok()?;
        let lane = self.context.constant(scalar, ConstKind::Float(bits.low_u128()));
        found(self.context.splat(ty, lane), rule)
    }
}
