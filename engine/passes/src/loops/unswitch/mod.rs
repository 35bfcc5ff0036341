//! Moves a test whose outcome is the same on every trip out in front of the loop.
//!
//! `loop { if c { a } else { b } }` becomes `if c { loop { a } } else { loop { b } }`. If one side only leaves the
//! loop, the test is trivial and nothing has to be copied.

mod candidates;
mod cost;
mod invariants;
mod trivial;
mod unchanged_memory;
mod versions;

use backedge_analysis::Loop;
use backedge_ir::{Block, Edge};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};

use super::simplify::dedicate_exits;
use crate::{Parameter, Settings};

reasons! {
    not_simplified(of: Loop, lacking: &'static str) = "Cannot unswitch {of}", "It has no {lacking}.";
}

const TRIVIAL: Parameter = Parameter::flag("trivial", true, "Hoist tests that only decide whether to leave the loop");

const NONTRIVIAL: Parameter = Parameter::flag("nontrivial", false, "Copy the loop for each outcome of a test");

const THRESHOLD: Parameter =
    Parameter::number("threshold", 50, "Copies have to cost less than this").by_option("unswitch-threshold");

const FOLD_BRANCHES: Parameter = Parameter::flag(
    "fold-branches",
    true,
    "Fold the decided branch in each copy. LLVM 5 left it there, testing a constant",
)
.own();

pub(crate) const PARAMETERS: &[Parameter] = &[TRIVIAL, NONTRIVIAL, THRESHOLD, FOLD_BRANCHES];

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, settings: &Settings) -> Loop {
    if let Some(property) = cx.loops().missing_simplified_form(cx.body(), of) {
        if !candidates::collect(cx, of).is_empty() {
            cx.decline(of, not_simplified(of, property.noun()).for_want_of(property, of));
        }
    } else if settings.flag(&TRIVIAL) && trivial::hoist_all(cx, of) {
        cx.queue_loop(of);
    } else {
        let candidates = candidates::collect(cx, of);
        match cost::choose(cx, of, candidates, settings.flag(&NONTRIVIAL), settings.number(&THRESHOLD)) {
            Some(Ok((candidate, reason))) => versions::make(cx, of, candidate, reason, settings.flag(&FOLD_BRANCHES)),
            Some(Err(reason)) => cx.decline(of, reason),
            None => {}
        }
    }
    of
}

/// Gives the loop a new preheader. Returns the old one, which is to hold the test, and the new one.
fn make_room(edit: &mut Editor<'_, '_>, of: Loop) -> (Block, Block) {
    let guard = edit.loops().preheader(edit.body(), of).expect("the loop is in simplified form");
    (guard, edit.split_edge(Edge { from: guard, index: 0 }, Derived::from(guard, ".split")))
}

/// Whether `block` can be reached without an edge from `from` only by way of itself.
fn is_entered_only_from(view: &View<'_>, block: Block, from: Block) -> bool {
    view.body().predecessors(block).all(|other| other == from || view.dominators().dominates(block, other))
}

/// A loop that is no longer part of the one around it shares that one's exits.
fn restore_exits(cx: &mut PassCx<'_>, blocks: &[Block]) {
    for &block in blocks.iter().rev() {
        if let Some(of) = cx.loops().headed_by(block) {
            dedicate_exits(cx, of);
        }
    }
}
