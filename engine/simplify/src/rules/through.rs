//! Rules that look through an operand: regrouping, and trying each arm of a `select` or input of a phi.

use backedge_ir::{Opcode, Opcode::*, Traits, Value};

use crate::{
    Found, Simplifier, found,
    pattern::{Comparison, both_ways},
};

impl Simplifier<'_> {
    pub(super) fn through_operands(&mut self, opcode: Opcode, a: Value, b: Value, depth: u32) -> Found {
        if opcode.is(Traits::COMMUTATIVE)
            && let Some(value) =
                both_ways(a, b).into_iter().find_map(|(group, other)| self.regroup(opcode, group, other, depth))
        {
            return found(value, "its operands combine when they are regrouped");
        }
        if !matches!(opcode, Mul | Shl | LShr | AShr)
            && let Some((condition, truth)) =
                self.entry_condition().filter(|_| a.as_const().is_none() && b.as_const().is_none())
            && self.decided_by(
                (condition, truth),
                Comparison { predicate: backedge_ir::IntPredicate::Eq, left: a, right: b },
            ) == Some(true)
            && let Some(value) = self.value_of(opcode, b, b, 0)
        {
            return found(value, "the branch into this block makes its operands equal");
        }
        if matches!(opcode, Add | Sub | Xor) {
            // These keep different inputs apart, so the arms would never agree.
            return None;
        }
        self.in_every_case(a, b, &mut |this, a, b| this.value_of(opcode, a, b, depth))
    }

    /// `(x op y) op other` as `x op (y op other)`.
    fn regroup(&mut self, opcode: Opcode, group: Value, other: Value, depth: u32) -> Option<Value> {
        let [x, y] = self.parts(group, opcode)?;
        both_ways(x, y).into_iter().find_map(|(x, y)| match self.value_of(opcode, y, other, depth)? {
            inner if inner == y => Some(group),
            inner => self.value_of(opcode, x, inner, depth),
        })
    }

    /// The one value that `operation` gives whichever arm or input an operand turns out to be.
    pub(super) fn in_every_case(
        &mut self,
        a: Value,
        b: Value,
        operation: &mut dyn FnMut(&mut Self, Value, Value) -> Option<Value>,
    ) -> Found {
        let is_choice = |value| matches!(self.opcode(value), Some(Select | Phi));
        let (choice, other) = if is_choice(a) { (a, b) } else { (b, a) };
        let mut with =
            |this: &mut Self, case| if choice == a { operation(this, case, b) } else { operation(this, a, case) };
        if let Some([_, yes, no]) = self.parts(choice, Select) {
            let results = (with(self, yes)?, with(self, no)?);
            let value = if results == (yes, no) { choice } else { (results.0 == results.1).then_some(results.0)? };
            return found(value, "both arms of the select give this");
        }
        // Otherwise `other` could belong to a later trip round a loop than the input does.
        let phi = self.body.defined_by(choice, Phi).filter(|&phi| self.is_available_at(other, phi))?;
        let (place, mut common) = (self.place, None);
        for (input, from) in self.body.incoming(phi).filter(|&(input, _)| input != choice) {
            self.fuel = self.fuel.checked_sub(1)?;
            self.place = self.body.terminator(from);
            let result = with(self, input);
            self.place = place;
            if *common.get_or_insert(result?) != result? {
                return None;
            }
        }
        found(common.filter(|&value| self.is_available_at(value, phi))?, "every input of the phi gives this")
    }
}
