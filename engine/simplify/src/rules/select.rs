//! `select`.

use backedge_ir::{Flags, IntPredicate, Opcode, Traits, Value};
use smallvec::SmallVec;

use super::{POISON, UNDEF};
use crate::{
    Found, Simplifier,
    facts::predicate_implies,
    found,
    pattern::{Comparison, both_ways, extremum_order},
};

impl Simplifier<'_> {
    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value, depth: u32) -> Found {
        if self.is_poison(condition) {
            return self.gives_poison(self.type_of(yes), POISON);
        }
        if self.is_undef(condition) {
            return found(if no.as_const().is_some() { no } else { yes }, UNDEF);
        }
        if let Some(truth) = self.int(condition) {
            return found(if truth.is_one() { yes } else { no }, "its condition is a constant");
        }
        if yes == no {
            return found(yes, "both arms are the same value");
        }
        for (arm, other) in both_ways(yes, no) {
            if self.is_poison(arm) || self.is_undef(arm) && self.is_defined(other) {
                return found(other, "the other arm is not defined");
            }
        }
        if let Some(truth) = self.entry_condition().and_then(|(known, truth)| self.implies(known, truth, condition)) {
            return found(if truth { yes } else { no }, "the branch into this block has decided its condition");
        }
        self.select_truth_value(condition, yes, no).or_else(|| {
            let comparison = self.comparison(condition)?;
            self.select_extremum(comparison, yes, no).or_else(|| self.select_on_equality(comparison, yes, no, depth))
        })
    }

    /// A `select` of truth values, which is a logical "and" or "or".
    fn select_truth_value(&mut self, condition: Value, yes: Value, no: Value) -> Found {
        (self.type_of(condition) == self.type_of(yes)).then_some(())?;
        let when = |arm: Value, truth: bool| match self.int(arm) {
            Some(constant) => Some(constant.is_one()),
            None if arm == condition => Some(truth),
            None if self.are_complements(arm, condition) => Some(!truth),
            None => self
                .logical(condition, truth)
                .filter(|sides| sides.contains(&arm))
                .map(|_| truth)
                .or_else(|| self.logical(arm, !truth).filter(|sides| sides.contains(&condition)).map(|_| truth)),
        };
        match (when(yes, true), when(no, false)) {
            (Some(true), Some(false)) => found(condition, "it only repeats its condition"),
            (Some(a), Some(b)) if a == b => self.gives(yes, a.into(), "either arm gives this when it is taken"),
            _ => None,
        }
    }

    /// `x > y ? x : max(x, y)` and its like.
    fn select_extremum(&mut self, comparison: Comparison, yes: Value, no: Value) -> Found {
        [(true, yes, no), (false, no, yes)].into_iter().find_map(|(truth, plain, extremum)| {
            let (intrinsic, arguments) = self.intrinsic(extremum)?;
            let order = extremum_order(intrinsic)?;
            let taken = comparison.being(truth).both_ways().into_iter().find(|taken| taken.left == plain)?;
            both_ways(taken.left, taken.right).iter().any(|&(a, b)| arguments == [a, b]).then_some(())?;
            if predicate_implies(taken.predicate, order) == Some(true) {
                found(extremum, "the minimum or maximum already covers both cases")
            } else {
                (predicate_implies(taken.predicate.inverse(), order)?).then_some(())?;
                found(plain, "the minimum or maximum is only taken when it is the other arm")
            }
        })
    }

    /// `x == y ? a : b` is `b` if `a` and `b` are the same once `x` is `y`.
    fn select_on_equality(&mut self, comparison: Comparison, yes: Value, no: Value, depth: u32) -> Found {
        let (equal, unequal) = match comparison.predicate {
            IntPredicate::Eq => (yes, no),
            IntPredicate::Ne => (no, yes),
            _ => return None,
        };
        for Comparison { left: from, right: to, .. } in comparison.both_ways() {
            // Equal pointers may still reach different objects, and lanes are equal one by one.
            let may_replace = from.as_const().is_none()
                && (!self.is_pointer(from) || self.is_zero(to))
                && (to.as_const().is_none() || self.is_defined(to))
                && (!self.context.is_vector(self.type_of(from)) || equal == from || equal == to);
            let depth = if self.context.is_vector(self.type_of(from)) { 0 } else { depth };
            if may_replace
                && self.replaced(equal, (from, to), true, depth) == self.replaced(unequal, (from, to), false, depth)
            {
                return found(unequal, "the arms agree when the compared values are equal");
            }
        }
        None
    }

    /// An existing value that `value` equals once `from` is `to`. Unless `may_refine`, it is just as poisonous.
    fn replaced(&mut self, value: Value, (from, to): (Value, Value), may_refine: bool, depth: u32) -> Value {
        if value == from {
            return to;
        }
        let Some(inst) = value.as_inst().filter(|_| depth > 0) else { return value };
        let opcode = self.body.opcode(inst);
        let is_pure = opcode.is(Traits::BINARY | Traits::CAST)
            || matches!(opcode, Opcode::ICmp | Opcode::Select | Opcode::GetElementPtr | Opcode::ExtractValue)
            || self.intrinsic(value).is_some_and(|(intrinsic, _)| intrinsic.implies(backedge_ir::sym::SPECULATABLE));
        let before = self.body.operands(inst);
        if !is_pure || before.iter().any(|&operand| operand.as_const().is_some() && !self.is_defined(operand)) {
            return value;
        }
        let operands: SmallVec<[_; 4]> =
            before.iter().map(|&operand| self.replaced(operand, (from, to), may_refine, depth - 1)).collect();
        let result = match *operands {
            _ if *operands == *before => None,
            _ if may_refine => self.instruction(inst, &operands, depth - 1).map(|result| result.value),
            [a, b] if opcode.is(Traits::BINARY) && (a.as_const().is_none() || b.as_const().is_none()) => {
                self.exact_identity(opcode, self.body[inst].flags, a, b, to)
            }
            _ => self.folded(inst, &operands).map(|result| result.value),
        };
        result.filter(|&result| !self.is_undef(result)).unwrap_or(value)
    }

    /// Identities that lose no poison. `defined` is known not to be poison.
    fn exact_identity(&mut self, opcode: Opcode, flags: Flags, a: Value, b: Value, defined: Value) -> Option<Value> {
        use Opcode::*;
        let is_neutral = |value| match opcode {
            Add | Sub | Or | Xor | Shl | LShr | AShr => self.is_zero(value),
            Mul => self.is_one(value) && self.width(value) > 1,
            And => self.is_ones(value),
            _ => false,
        };
        match opcode {
            _ if is_neutral(b) => Some(a),
            _ if is_neutral(a) && opcode.is(Traits::COMMUTATIVE) => Some(b),
            And | Or if a == b && flags.is_empty() => Some(a),
            Sub | Xor if a == b && a == defined => Some(self.number(self.type_of(a), 0)),
            _ => None,
        }
    }
}
