//! The tests for whose outcomes a loop could be copied.

use backedge_analysis::Loop;
use backedge_ir::{Inst, Opcode, Type, Value};
use backedge_rewrite::View;

use super::{
    invariants::{Terms, condition_of},
    unchanged_memory::{self, Reloaded},
};

/// A branch, switch or select, and how much of it can be decided before the loop.
pub(super) struct Candidate {
    pub inst: Inst,
    pub known: Known,
}

pub(super) enum Known {
    Wholly(Value),
    ByTerms(Terms),
    WhileUnwritten(Reloaded),
}

impl Known {
    /// The outcome that the copy is for, if the original has to keep the test.
    pub fn only_outcome(&self) -> Option<bool> {
        match self {
            Self::Wholly(_) => None,
            Self::ByTerms(terms) => Some(terms.settles_to),
            Self::WhileUnwritten(reloaded) => Some(reloaded.outcome),
        }
    }

    /// What to call it.
    pub fn value(&self) -> Value {
        match self {
            Self::Wholly(value) => *value,
            Self::ByTerms(terms) => terms.values[0],
            Self::WhileUnwritten(reloaded) => reloaded.test().into(),
        }
    }
}

/// Those of an inner loop were its own to take.
pub(super) fn collect(view: &mut View<'_>, of: Loop) -> Vec<Candidate> {
    let body = view.body();
    let mut blocks: Vec<_> = view.loops().own_blocks(of).collect();
    blocks[1..].sort_unstable();
    let chooses = |&inst: &Inst| match body.opcode(inst) {
        Opcode::Select => body[inst].ty != Type::I1 && view.type_of(body.operand(inst, 0)) == Type::I1,
        Opcode::CondBr | Opcode::Switch => body.unique_successor(body.block_of(inst)).is_none(),
        _ => false,
    };
    let choices: Vec<_> = blocks.into_iter().flat_map(|block| body.insts(block)).filter(chooses).collect();
    let mut candidates: Vec<_> =
        choices.into_iter().filter_map(|inst| Some(Candidate { inst, known: known(view, of, inst)? })).collect();
    let first = view.body().terminator(of.header);
    if candidates.iter().all(|candidate| candidate.inst != first) && !view.has_hint(of, "unswitch.partial.disable") {
        candidates.extend(
            unchanged_memory::find(view, of)
                .map(|reloaded| Candidate { inst: first, known: Known::WhileUnwritten(reloaded) }),
        );
    }
    candidates
}

fn known(view: &mut View<'_>, of: Loop, inst: Inst) -> Option<Known> {
    let test = Some(condition_of(view, inst)).filter(|test| test.as_const().is_none())?;
    if !view.is_in_loop(of, test) {
        return Some(Known::Wholly(test));
    }
    Terms::of(view, of, test).filter(|_| view.body().opcode(inst) != Opcode::Switch).map(Known::ByTerms)
}
