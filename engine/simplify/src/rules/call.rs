//! Calls of intrinsics.

use backedge_ir::{Inst, Int, IntPredicate, Intrinsic, Intrinsic::*, Type, Value};

use super::{POISON, UNDEF};
use crate::{
    Found, Simplifier, found,
    pattern::{Comparison, both_ways, extremum_order},
};

impl Simplifier<'_> {
    pub(super) fn call(&mut self, call: Inst, operands: &[Value], depth: u32) -> Found {
        let intrinsic = self.body.intrinsic(self.context, call)?;
        let arguments = &operands[1..=self.body.call_arguments(self.context, call).len()];
        let (ty, first) = (self.body[call].ty, *arguments.first()?);
        let is_computation = backedge_semantics::Operation::of(self.context, self.body, call).is_some();
        if is_computation && arguments.iter().any(|&argument| self.is_poison(argument)) {
            return self.gives_poison(ty, POISON);
        }
        let inner = self.intrinsic(first);
        let repeats = inner.is_some_and(|(inner, _)| inner == intrinsic);
        let rounds = |intrinsic| matches!(intrinsic, Floor | Ceil | Trunc | Round | Roundeven | Rint | Nearbyint);
        match (intrinsic, arguments) {
            (Abs | Fabs, _) if repeats => found(first, "doing it twice changes nothing"),
            _ if rounds(intrinsic) && inner.is_some_and(|(inner, _)| rounds(inner)) => {
                found(first, "the operand is already a whole number")
            }
            (Bswap | Bitreverse, _) if repeats => found(inner?.1[0], "it undoes the operation before it"),
            (Ctpop, _) if self.known_bits(first).max().is_one() => found(first, "only the lowest bit can be set"),
            (Fshl | Fshr, &[a, b, amount]) => {
                let amount = self.int(amount)?;
                amount.rem(&Int::new(amount.width(), amount.width().into()), false)?.is_zero().then_some(())?;
                found(if intrinsic == Fshl { a } else { b }, "shifting by zero changes nothing")
            }
            (Copysign | Minnum | Maxnum | Minimum | Maximum, &[a, b]) if a == b => {
                found(a, "both operands are the same value")
            }
            (_, &[a, b]) => match extremum_order(intrinsic) {
                Some(order) => self.extremum(intrinsic, order, a, b, depth),
                None => self.checked_arithmetic(intrinsic, ty, a, b),
            },
            _ => None,
        }
    }

    /// A minimum or maximum, whose result stands in `order` to both operands.
    fn extremum(&mut self, intrinsic: Intrinsic, order: IntPredicate, a: Value, b: Value, depth: u32) -> Found {
        for (x, y) in both_ways(a, b) {
            if self.is_undef(y) {
                let limit = if order.accepts(std::cmp::Ordering::Less) { Int::min_value } else { Int::max_value };
                return found(self.constant(self.type_of(x), limit(self.width(x), order.is_signed())), UNDEF);
            }
            let covers =
                self.intrinsic(x).is_some_and(|(inner, arguments)| inner == intrinsic && arguments.contains(&y));
            if covers || self.holds(Comparison { predicate: order, left: x, right: y }, depth) {
                return found(x, "the order of its operands is known");
            }
        }
        None
    }

    /// Arithmetic that saturates or reports overflow.
    fn checked_arithmetic(&mut self, intrinsic: Intrinsic, ty: Type, a: Value, b: Value) -> Found {
        let either_is_zero = self.is_zero(a) || self.is_zero(b);
        let is_zero = match intrinsic {
            UaddSat | SaddSat if either_is_zero => {
                return found(if self.is_zero(a) { b } else { a }, "adding zero changes nothing");
            }
            UsubSat | SsubSat if self.is_zero(b) => return found(a, "subtracting zero changes nothing"),
            UaddSat if self.is_ones(a) || self.is_ones(b) => return self.gives(a, -1, "the sum always saturates"),
            UsubSat => a == b || self.is_zero(a) || self.is_ones(b),
            SsubSat | UsubWithOverflow | SsubWithOverflow | Scmp | Ucmp => a == b,
            UmulWithOverflow | SmulWithOverflow => either_is_zero,
            _ => false,
        };
        is_zero.then_some(())?;
        found(self.context.zero(ty), "these operands always give zero")
    }
}
