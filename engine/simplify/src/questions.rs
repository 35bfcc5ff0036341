//! The facts behind the rules, for passes that judge by them.

use backedge_ir::{Inst, Value};

use crate::{DEPTH, Query};

impl Query<'_> {
    /// The value that a copy of `inst` with other operands would have just before `place`.
    pub fn simplify_at(&mut self, inst: Inst, operands: &[Value], place: Inst) -> Option<Value> {
        self.at(place).instruction(inst, operands, DEPTH).map(|found| found.value)
    }

    /// The value of the condition `goal` at `place`, when the condition `known` is `truth`.
    pub fn implies(&mut self, (known, truth): (Value, bool), goal: Value, place: Inst) -> Option<bool> {
        self.at(place).implies(known, truth, goal)
    }

    /// Whether `value` is neither `undef` nor poison just before `place`.
    pub fn is_defined(&mut self, value: Value, place: Inst) -> bool {
        self.at(place).is_defined(value)
    }

    /// The two sides of `inst`, if it is an `and` (or an `or`, if not `is_and`), be it written as a `select`.
    pub fn logical(&mut self, inst: Inst, is_and: bool) -> Option<[Value; 2]> {
        self.at(inst).logical(inst.into(), is_and)
    }
}
