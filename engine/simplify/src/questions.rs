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

    /// The bits of the integer `value` that are certainly clear just before `place`, and those that are certainly set.
    pub fn known_bits(&mut self, value: Value, place: Inst) -> [backedge_ir::Int; 2] {
        let known = self.at(place).known_bits(value);
        [known.zeros(), known.ones()]
    }

    /// How many of the top bits of the integer `value` are certainly the same just before `place`.
    pub fn sign_bits(&mut self, value: Value, place: Inst) -> u32 {
        self.at(place).sign_bits(value)
    }

    /// Whether the integer `value` is never zero just before `place`.
    pub fn is_nonzero(&mut self, value: Value, place: Inst) -> bool {
        self.at(place).is_nonzero(value)
    }

    /// What attributes, metadata and the outermost operation say of `value` just before `place`.
    pub fn promised(&mut self, value: Value, place: Inst) -> crate::Fact {
        self.at(place).promised(value)
    }

    /// The two sides of `inst`, if it is an `and` (or an `or`, if not `is_and`), be it written as a `select`.
    pub fn logical(&mut self, inst: Inst, is_and: bool) -> Option<[Value; 2]> {
        self.at(inst).logical(inst.into(), is_and)
    }
}
