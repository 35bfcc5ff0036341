//! How much of a function ran, and how long that might take.

use backedge_interpreter::{Ending, Outcome, Program};
use backedge_ir::{Global, Opcode};
use backedge_protocol::Measure;
use backedge_targets::Target;

/// Makes a row from its name, two figures, and the way to write one.
type RowMaker = fn(&str, [u64; 2], fn(&u64) -> String) -> Measure;

/// What ran of the function itself, without its callees.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    /// Without phis.
    instructions: u64,
    branches: u64,
    conditional_branches: u64,
    loads: u64,
    stores: u64,
    centicycles: u64,
}

/// Whether a run returned or exited.
pub(crate) fn has_ended(outcome: &Outcome) -> bool {
    matches!(outcome.ending, Ending::Returned(_) | Ending::Exited(_))
}

impl Cost {
    /// Adds one run, on the target of `program`.
    pub fn add(&mut self, program: &Program<'_>, function: Global, outcome: &Outcome) {
        let (context, body) = (program.context, program.body(function).expect("the function has a body"));
        let target = Target::of(context, function);
        let last = outcome.place.filter(|&(place, _)| place == function).map(|(_, inst)| inst);
        for &(block, mut count) in outcome.profile(function).iter().flat_map(|profile| &profile.blocks) {
            for inst in body.insts(block).filter(|&inst| body.opcode(inst) != Opcode::Phi) {
                self.instructions += count;
                self.centicycles += count * u64::from(target.centicycles(context, body, inst));
                match body.opcode(inst) {
                    Opcode::Br => self.branches += count,
                    Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr => {
                        self.branches += count;
                        self.conditional_branches += count;
                    }
                    Opcode::Load => self.loads += count,
                    Opcode::Store => self.stores += count,
                    _ => {}
                }
                // A run that stops inside a block does not get to the rest of it.
                count -= u64::from(last == Some(inst));
            }
        }
    }

    /// Two costs as rows of a table.
    pub fn side_by_side(costs: [Self; 2], measure: RowMaker) -> Vec<Measure> {
        let row = |name, figure: fn(Self) -> u64| measure(name, costs.map(figure), u64::to_string);
        let cycles = |centicycles: &u64| format!("{}.{:02}", centicycles / 100, centicycles % 100);
        vec![
            row("Instructions run", |cost| cost.instructions),
            row("Branches", |cost| cost.branches),
            row("Conditional branches", |cost| cost.conditional_branches),
            row("Loads", |cost| cost.loads),
            row("Stores", |cost| cost.stores),
            measure("Cycles (a model)", costs.map(|cost| cost.centicycles), cycles),
        ]
    }
}
