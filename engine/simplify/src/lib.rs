//! Finds that an instruction equals a value which already exists, or a constant. It never creates an instruction.
//!
//! Every rule is a refinement: the value may be less poisonous or less undefined than the instruction, never more.
//! `rules` holds the rules, by opcode, and `facts` what they need to know of their operands. Both look only a bounded
//! distance from the instruction.

mod facts;
mod pattern;
mod questions;
mod ranges;
mod rules;

use backedge_analysis::Dominators;
use backedge_ir::{Body, Context, Inst, Value};

pub use self::{
    facts::{KnownBits, Limits, Range},
    pattern::{Comparison, both_ways, extremum_order},
    ranges::{Fact, ValueRanges, checked_operation, saturating_operation},
};

/// A function to ask about.
pub struct Query<'a> {
    pub context: &'a mut Context,
    pub body: &'a Body,
    pub dominators: &'a Dominators,
}

/// What an instruction can be replaced by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simplified {
    pub value: Value,
    /// Why, as a clause for users: "adding zero changes nothing".
    pub rule: &'static str,
}

impl Query<'_> {
    /// The value that `inst` always has, if there is one besides itself. It may still have effects.
    pub fn simplify(&mut self, inst: Inst) -> Option<Simplified> {
        let operands = self.body.operands(inst);
        self.at(inst).instruction(inst, operands, DEPTH).filter(|found| found.value != inst.into())
    }

    /// The value that a copy of `inst` with other operands would have. If several edges lead to its block, the copy
    /// is taken to stand at the end of the block's immediate dominator: for a loop's header, in the preheader.
    pub fn simplify_with(&mut self, inst: Inst, operands: &[Value]) -> Option<Simplified> {
        let block = self.body.block_of(inst);
        let above = self.dominators.parent(block).filter(|_| self.body.predecessors(block).len() > 1);
        self.at(above.map_or(inst, |above| self.body.terminator(above))).instruction(inst, operands, DEPTH)
    }

    /// Starts a query about the values as they are just before `place`.
    pub fn at(&mut self, place: Inst) -> Simplifier<'_> {
        Simplifier { context: self.context, body: self.body, dominators: self.dominators, place, fuel: FUEL }
    }
}

/// How deep rules may ask about instructions that do not exist.
const DEPTH: u32 = 3;

/// How many inputs of phis one query may try.
const FUEL: u32 = 256;

/// One query under way: the patterns and facts that hold at one place.
pub struct Simplifier<'a> {
    pub context: &'a mut Context,
    pub body: &'a Body,
    pub dominators: &'a Dominators,
    /// The branches and assumptions before this instruction are known to hold.
    place: Inst,
    fuel: u32,
}

impl Simplifier<'_> {
    /// The same function, asked about at another place.
    pub fn query(&mut self) -> Query<'_> {
        Query { context: self.context, body: self.body, dominators: self.dominators }
    }
}

type Found = Option<Simplified>;

fn found(value: impl Into<Value>, rule: &'static str) -> Found {
    Some(Simplified { value: value.into(), rule })
}
