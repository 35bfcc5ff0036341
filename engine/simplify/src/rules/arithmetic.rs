//! Addition, subtraction, multiplication, division and shifts. A constant operand that can be on the right is there.

use backedge_ir::{Flags, IntPredicate, Opcode, Opcode::*, Value};

use super::UNDEF;
use crate::{
    Found, Simplifier, found,
    pattern::{Comparison, both_ways},
};

const UNDONE: &str = "it undoes the operation before it";

impl Simplifier<'_> {
    pub(super) fn add(&mut self, flags: Flags, a: Value, b: Value, depth: u32) -> Found {
        if self.is_undef(b) {
            return found(b, UNDEF);
        }
        if self.is_zero(b) {
            return found(a, "adding zero changes nothing");
        }
        for (x, y) in both_ways(a, b) {
            if self.is_negation(x, y) {
                return self.gives(a, 0, "a value and its negation add up to zero");
            }
            if let Some([whole, part]) = self.parts(x, Sub)
                && part == y
            {
                return found(whole, UNDONE);
            }
        }
        if self.are_complements(a, b) {
            return self.gives(a, -1, "a value and its complement add up to -1");
        }
        if flags.contains(Flags::NUW) && self.is_ones(b) {
            return found(b, "only zero can be added to the largest value without wrapping");
        }
        (self.width(a) == 1).then(|| self.binary(Xor, Flags::empty(), a, b, depth.checked_sub(1)?))?
    }

    pub(super) fn sub(&mut self, flags: Flags, a: Value, b: Value, depth: u32) -> Found {
        if let Some(undef) = [a, b].into_iter().find(|&operand| self.is_undef(operand)) {
            return found(undef, UNDEF);
        }
        if self.is_zero(b) {
            return found(a, "subtracting zero changes nothing");
        }
        if a == b {
            return self.gives(a, 0, "a value minus itself is zero");
        }
        if self.is_zero(a) && flags.contains(Flags::NUW) {
            return found(a, "only zero can be subtracted from zero without wrapping");
        }
        if let Some(distance) = self.pointer_difference(a, b) {
            return self.gives(a, distance, "the two addresses are a constant distance apart");
        }
        let depth = depth.checked_sub(1)?;
        found(self.cancel_terms(a, b, depth)?, "its terms cancel")
    }

    /// Regroups `a - b` so that two of its terms meet.
    fn cancel_terms(&mut self, a: Value, b: Value, depth: u32) -> Option<Value> {
        let body = self.body;
        let mut regroup = |(p, q): (Value, Value), outer: Opcode, rest: Value| {
            let inner = self.value_of(Sub, p, q, depth)?;
            self.value_of(outer, inner, rest, depth)
        };
        let terms =
            |value, opcode| body.defined_by(value, opcode).map(|inst| (body.operand(inst, 0), body.operand(inst, 1)));
        let of_sum = |value| terms(value, Add).into_iter().flat_map(|(x, y)| both_ways(x, y));
        None.or_else(|| of_sum(a).find_map(|(x, y)| regroup((x, b), Add, y)))
            .or_else(|| of_sum(b).find_map(|(x, y)| regroup((a, x), Sub, y)))
            .or_else(|| terms(b, Sub).and_then(|(x, y)| regroup((a, x), Add, y)))
    }

    pub(super) fn mul(&mut self, a: Value, b: Value, depth: u32) -> Found {
        if self.is_undef(b) {
            return self.gives(a, 0, UNDEF);
        }
        if self.is_zero(b) {
            return found(b, "anything times zero is zero");
        }
        if self.is_one(b) {
            return found(a, "multiplying by one changes nothing");
        }
        for (quotient, divisor) in both_ways(a, b) {
            if let Some([whole, by]) = self.parts(quotient, UDiv).or(self.parts(quotient, SDiv))
                && by == divisor
                && self.flags(quotient).contains(Flags::EXACT)
            {
                return found(whole, UNDONE);
            }
        }
        (self.width(a) == 1).then(|| self.binary(And, Flags::empty(), a, b, depth.checked_sub(1)?))?
    }

    /// A division or remainder.
    pub(super) fn divide(&mut self, opcode: Opcode, flags: Flags, a: Value, b: Value, depth: u32) -> Found {
        let (signed, is_remainder) = (matches!(opcode, SDiv | SRem), matches!(opcode, URem | SRem));
        let ty = self.type_of(a);
        let [_, divisor] = self.unsigned_bounds(b, &self.known_bits(b));
        if self.is_undef(b) || divisor.is_zero() {
            return self.gives_poison(ty, "dividing by zero is undefined behaviour");
        }
        if self.is_undef(a) || self.is_zero(a) {
            return self.gives(a, 0, "zero divided by anything is zero");
        }
        let zero = self.number(ty, 0);
        let exactly = |quotient: Value, rule| found(if is_remainder { zero } else { quotient }, rule);
        if a == b {
            return exactly(self.number(ty, 1), "a value goes into itself once");
        }
        if divisor.is_one() {
            return exactly(a, "the divisor can only be one");
        }
        if let Some(factor) = self.beside(a, Mul, b)
            && self.never_wraps(a, signed)
        {
            return exactly(factor, UNDONE);
        }
        let negation = both_ways(a, b).into_iter().find(|&(x, y)| self.is_negation(x, y));
        if signed
            && negation.is_some_and(|(x, y)| {
                is_remainder || self.never_wraps(x, true) && (self.opcode(y) != Some(Sub) || self.never_wraps(y, true))
            })
        {
            return exactly(self.number(ty, -1), "a value goes into its negation -1 times");
        }
        let is_multiple = self.beside(a, Shl, b).is_some() && self.never_wraps(a, signed)
            || signed && (self.is_ones(b) || self.parts(b, SExt).is_some_and(|[bit]| self.width(bit) == 1));
        if is_remainder && is_multiple {
            return found(zero, "the dividend is a multiple of the divisor");
        }
        if flags.contains(Flags::EXACT)
            && self.int(b).is_some_and(|b| self.known_bits(a).ones().trailing_zeros() < b.trailing_zeros())
        {
            return self.gives_poison(ty, "the division cannot be exact");
        }
        self.is_smaller(a, b, signed, depth).then_some(())?;
        found(if is_remainder { a } else { zero }, "the dividend is smaller than the divisor")
    }

    /// Whether the magnitude of `a` is below that of `b`.
    fn is_smaller(&mut self, a: Value, b: Value, signed: bool, depth: u32) -> bool {
        if self.parts(a, if signed { SRem } else { URem }).is_some_and(|[_, divisor]| divisor == b) {
            return true;
        }
        let ty = self.type_of(a);
        match self.int(b) {
            Some(limit) if signed => {
                let (above, below) = (self.constant(ty, limit.abs()), self.constant(ty, limit.abs().neg()));
                self.holds(Comparison { predicate: IntPredicate::Slt, left: a, right: above }, depth)
                    && self.holds(Comparison { predicate: IntPredicate::Sgt, left: a, right: below }, depth)
            }
            Some(limit) if IntPredicate::Ult.holds(&self.known_bits(a).max(), &limit) => true,
            _ => !signed && self.holds(Comparison { predicate: IntPredicate::Ult, left: a, right: b }, depth),
        }
    }

    pub(super) fn shift(&mut self, opcode: Opcode, flags: Flags, a: Value, b: Value) -> Found {
        let (ty, width) = (self.type_of(a), self.width(a));
        if self.is_zero(a) {
            return found(a, "zero stays zero when shifted");
        }
        let amount = self.known_bits(b);
        let [least, most] = self.unsigned_bounds(b, &amount);
        if self.is_undef(b) || least.to_u64().is_none_or(|least| least >= width.into()) {
            return self.gives_poison(ty, "it shifts by the width or more");
        }
        let is_zero_or_too_far = most.is_zero()
            || amount.trailing_zeros() >= width.next_power_of_two().ilog2()
            || self.parts(b, SExt).is_some_and(|[bit]| self.width(bit) == 1);
        if is_zero_or_too_far {
            return found(a, "shifting by zero changes nothing");
        }
        if self.is_undef(a) {
            return if flags.is_empty() { self.gives(a, 0, UNDEF) } else { found(a, UNDEF) };
        }
        if opcode != Shl && a == b {
            return self.gives(a, 0, "a value shifted right by itself is zero");
        }
        let undone = match opcode {
            Shl => self.parts(a, LShr).or(self.parts(a, AShr)).filter(|_| self.flags(a).contains(Flags::EXACT)),
            _ => self.parts(a, Shl).filter(|_| self.never_wraps(a, opcode == AShr)),
        };
        if let Some([original, _]) = undone.filter(|&[_, by]| by == b) {
            return found(original, UNDONE);
        }
        if flags.contains(Flags::EXACT) && self.known_bits(a).ones().bit(0)
            || flags.contains(Flags::NUW) && self.int(a).is_some_and(|a| a.is_negative())
        {
            return found(a, "any shift but by zero would lose a bit, which its flag forbids");
        }
        (opcode == AShr && self.sign_bits(a) == width).then_some(())?;
        found(a, "every bit is already the sign bit")
    }
}
