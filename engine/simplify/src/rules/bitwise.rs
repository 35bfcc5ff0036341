//! `and`, `or` and `xor`. The first two are duals, so each of their rules is written once.

use backedge_ir::{Opcode, Opcode::*, Value};

use super::UNDEF;
use crate::{Found, Simplifier, found, pattern::both_ways};

impl Simplifier<'_> {
    pub(super) fn and_or(&mut self, opcode: Opcode, a: Value, b: Value) -> Found {
        let is_and = opcode == And;
        let (dual, absorbing) = if is_and { (Or, 0) } else { (And, -1) };
        if self.is_undef(b) {
            return self.gives(a, absorbing, UNDEF);
        }
        if a == b {
            return found(a, "both operands are the same value");
        }
        if self.is_zero(b) || self.is_ones(b) {
            return if self.is_zero(b) == is_and {
                found(b, "the constant decides every bit")
            } else {
                found(a, "the constant changes no bit")
            };
        }
        for (x, y) in both_ways(a, b) {
            // For `and`: x & ~x and x & ~(x | _).
            if self.complement_of(y).is_some_and(|inner| inner == x || self.beside(inner, dual, x).is_some()) {
                return self.gives(a, absorbing, "it combines a value with its complement");
            }
            if self.beside(y, dual, x).is_some() {
                return found(x, "one operand absorbs the other");
            }
            let by_shape = self.logic_of_two(opcode, x, y);
            if let Some(result) =
                by_shape.or_else(|| if self.width(a) == 1 { self.conditions(is_and, x, y) } else { None })
            {
                return Some(result);
            }
            if is_and && self.has_one_bit_at_most(x) {
                if self.is_negation(y, x) {
                    return found(x, "a power of two is its own lowest set bit");
                }
                if self.beside(y, Add, x).is_some_and(|step| self.is_ones(step)) {
                    return self.gives(a, 0, "a power of two shares no bit with the number below it");
                }
            }
        }
        self.mask_of_shift(opcode, a, b)
    }

    /// `x op y`, where both are built by logic from the same two values: its truth table says if it is one of them.
    fn logic_of_two(&mut self, opcode: Opcode, x: Value, y: Value) -> Found {
        let strip = |value| self.complement_of(value).unwrap_or(value);
        let [p, q] = [And, Or, Xor].into_iter().find_map(|opcode| self.parts(strip(x), opcode))?;
        let leaves = [strip(p), strip(q)];
        let (left, right) = (self.truth_table(x, leaves, 3)?, self.truth_table(y, leaves, 3)?);
        const RULE: &str = "the logic of its operands reduces to this";
        match apply(opcode, left, right)? {
            0 => self.gives(x, 0, RULE),
            0b1111 => self.gives(x, -1, RULE),
            table => found(
                [p, q, leaves[0], leaves[1], x, y]
                    .into_iter()
                    .find(|&part| self.truth_table(part, leaves, 3) == Some(table))?,
                RULE,
            ),
        }
    }

    /// What `value` gives for the four combinations of `leaves`, one bit each, if it is logic on them alone.
    pub fn truth_table(&self, value: Value, leaves: [Value; 2], depth: u32) -> Option<u8> {
        match leaves.iter().position(|&leaf| leaf == value) {
            _ if self.is_undef(value) || self.flags(value).contains(backedge_ir::Flags::DISJOINT) => None,
            Some(leaf) => Some([0b1100, 0b1010][leaf]),
            None if self.is_ones(value) => Some(0b1111),
            None => {
                let (opcode, depth) = (self.opcode(value)?, depth.checked_sub(1)?);
                let [a, b] = self.parts(value, opcode).filter(|_| matches!(opcode, And | Or | Xor))?;
                apply(opcode, self.truth_table(a, leaves, depth)?, self.truth_table(b, leaves, depth)?)
            }
        }
    }

    /// `x` and `y` are truth values, and one may decide the other.
    fn conditions(&mut self, is_and: bool, x: Value, y: Value) -> Found {
        if self.implies(x, is_and, y)? == is_and {
            found(x, "one condition makes the other redundant")
        } else {
            self.gives(
                x,
                (!is_and).into(),
                if is_and { "the conditions cannot both hold" } else { "one of the conditions always holds" },
            )
        }
    }

    fn mask_of_shift(&mut self, opcode: Opcode, a: Value, b: Value) -> Found {
        let mask = self.int(b).filter(|_| opcode == And)?;
        let ones = backedge_ir::Int::ones(mask.width());
        let possible = match (self.parts(a, Shl), self.parts(a, LShr)) {
            (Some([_, amount]), _) => ones.shl(self.amount(amount)?),
            (_, Some([_, amount])) => ones.lshr(self.amount(amount)?),
            _ => return None,
        };
        possible.is_subset_of(&mask).then_some(())?;
        found(a, "the mask clears only bits that the shift has cleared")
    }

    pub(super) fn xor(&mut self, a: Value, b: Value) -> Found {
        if self.is_undef(b) {
            return found(b, UNDEF);
        }
        if self.is_zero(b) {
            return found(a, "the constant changes no bit");
        }
        if a == b {
            return self.gives(a, 0, "a value differs from itself in no bit");
        }
        if self.are_complements(a, b) {
            return self.gives(a, -1, "it combines a value with its complement");
        }
        self.logic_of_two(Xor, a, b).or_else(|| self.logic_of_two(Xor, b, a))
    }
}

fn apply(opcode: Opcode, a: u8, b: u8) -> Option<u8> {
    match opcode {
        And => Some(a & b),
        Or => Some(a | b),
        Xor => Some(a ^ b),
        _ => None,
    }
}
