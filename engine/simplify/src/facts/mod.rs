//! What is known of a value without knowing the value. Each fact holds unless the value is poison.

mod bits;
mod implication;
mod known_bits;
mod limits;
mod nonzero;
mod poison;
mod range;

use backedge_ir::{AttrValue, Meta, Opcode, Symbol, Value};
pub(crate) use implication::predicate_implies;
pub use known_bits::KnownBits;
pub use limits::Limits;
pub use range::Range;

use crate::Simplifier;

/// How many instructions deep a fact is traced.
pub(crate) const REACH: u32 = 6;

/// How many uses of a value, or inputs of a phi, are looked at.
const BREADTH: usize = 20;

impl Simplifier<'_> {
    /// The attribute `key` of a parameter, or of the result of a call.
    fn attribute(&self, value: Value, key: Symbol) -> Option<&AttrValue> {
        self.body.value_attribute(self.context, value, key)
    }

    /// The metadata `!key` of a load or call.
    fn promise(&self, value: Value, key: Symbol) -> Option<Meta> {
        let data = &self.body[value.as_inst()?];
        self.context
            .attached(data.attachments, key)
            .filter(|_| matches!(data.opcode, Opcode::Load | Opcode::Call | Opcode::Invoke))
    }

    /// For a phi of a start and of `phi op step`: the start, that instruction and the step.
    fn recurrence(&self, phi: Value) -> Option<(Value, Value, Value)> {
        let &[a, _, b, _] = self.body.operands(self.body.defined_by(phi, Opcode::Phi)?) else { return None };
        crate::pattern::both_ways(a, b).into_iter().find_map(|(start, next)| {
            let opcode = self.opcode(next).filter(|opcode| opcode.is(backedge_ir::Traits::BINARY))?;
            Some((start, next, self.beside(next, opcode, phi)?))
        })
    }
}
