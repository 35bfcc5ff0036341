//! Jump threading: where a branch's outcome is known on the way into its block, that way gets a copy of the block
//! which goes straight on.
//!
//! `{a, b} → test → {yes, no}` becomes `a → test.thread → yes, b → test → {yes, no}`.
//!
//! `fold` and `edges` use what is known. `duplicate`, `selects` and `loads` make more of it known, and `tidy` clears
//! up after them all.

mod cost;
mod duplicate;
mod edges;
mod fold;
mod headers;
mod known;
mod loads;
mod profile;
mod selects;
mod tidy;

use backedge_ir::{Block, Opcode, Value, sym};
use backedge_rewrite::{PassCx, reasons};
use backedge_simplify::ValueRanges;

use self::{
    headers::{Headers, IntoHeaders},
    profile::Profile,
};
use crate::{Parameter, Settings};

reasons! {
    divergent() = "Skipped: branches diverge on this target",
        "Threads in lockstep run both sides of a branch, so copying a block to skip a test only adds work.";
    out_of_fuel(copies: usize) = "Stop threading", "This run has made {copies} copies and new branches, the limit for a function of this size.";
}

const THRESHOLD: Parameter =
    Parameter::number("threshold", 6, "The most that a block may cost to copy; half of it in a minsize function")
        .by_option("jump-threading-threshold");

const INTO_LOOP_HEADERS: Parameter =
    Parameter::choice::<IntoHeaders>("into-loop-headers", "When a threaded path may end at a loop header (D36404)")
        .own();

const ACROSS_LOOP_HEADERS: Parameter =
    Parameter::flag("across-loop-headers", false, "Copy loop headers too, which can leave a cycle with two entries")
        .by_option("jump-threading-across-loop-headers");

pub(crate) const PARAMETERS: &[Parameter] = &[THRESHOLD, INTO_LOOP_HEADERS, ACROSS_LOOP_HEADERS];

/// How many steps that add code one run may take, for each block that there was and besides.
const COPIES_PER_BLOCK: usize = 8;
const SPARE_COPIES: usize = 64;

/// What one run knows.
struct Threader<'cx, 'a> {
    cx: &'cx mut PassCx<'a>,
    ranges: ValueRanges,
    headers: Headers,
    profile: Profile,
    budget: u32,
    copies: usize,
}

pub(crate) fn run(cx: &mut PassCx<'_>, settings: &Settings) {
    let entry = cx.body().entry();
    if cx.target().has_divergent_branches() {
        return cx.decline(entry, divergent());
    }
    if cx.body().next_block(entry).is_none() {
        return;
    }
    let limit = COPIES_PER_BLOCK * cx.body().blocks().count() + SPARE_COPIES;
    let was_dead = tidy::dead_blocks(cx);
    let mut threader = Threader {
        ranges: ValueRanges::default(),
        headers: Headers::new(cx, settings.choice(&INTO_LOOP_HEADERS), settings.flag(&ACROSS_LOOP_HEADERS)),
        profile: Profile::new(cx),
        budget: settings.number(&THRESHOLD) >> u32::from(cx.function_has(sym::MINSIZE)),
        copies: 0,
        cx,
    };
    // Every step but the counted ones takes away a block, an edge or a load, so this ends.
    loop {
        let steps = threader.cx.step_count();
        let mut cursor = Some(entry);
        while let Some(mut block) = cursor {
            let next = threader.cx.body().next_block(block);
            let start = block;
            while threader.cx.dominators().is_reachable(block) && threader.improve(&mut block) {
                if threader.copies >= limit {
                    return threader.cx.decline(block, out_of_fuel(limit));
                }
            }
            let body = threader.cx.body();
            cursor = next.filter(|&next| block != start && body.has_block(next)).or_else(|| body.next_block(block));
            if !was_dead.contains(block) {
                threader.remove_if_idle(block);
            }
        }
        if threader.cx.step_count() == steps {
            break;
        }
    }
}

impl Threader<'_, '_> {
    /// Takes one step at `block`, if there is one to take. A merge may leave its code in another block.
    fn improve(&mut self, place: &mut Block) -> bool {
        if let Some(merged) = self.merge_with_predecessor(*place) {
            *place = merged;
            return true;
        }
        let block = *place;
        if self.unfold_select_on_phi(block) {
            return true;
        }
        let (body, branch) = (self.cx.body(), self.cx.body().terminator(block));
        let is_choice = matches!(body.opcode(branch), Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr);
        if !is_choice || body.successors(block).len() == 0 {
            return false;
        }
        self.fold_constant(block)
            || self.fold_by_range(block)
            || self.unfold_incoming_select(block)
            || self.reuse_loaded_value(block)
            || self.thread_known_edges(block)
            || self.duplicate_test(block)
            || self.fold_implied(block)
    }

    /// What the branch that ends `block` tests.
    fn tested(&self, block: Block) -> Value {
        self.cx.body().operand(self.cx.body().terminator(block), 0)
    }

    /// The same, but behind a `freeze` that nothing else uses: that may as well pick what is known.
    fn tested_unfrozen(&self, block: Block) -> Value {
        let (body, tested) = (self.cx.body(), self.tested(block));
        let freeze = body.defined_by(tested, Opcode::Freeze).filter(|&freeze| body.uses(freeze).len() == 1);
        freeze.map_or(tested, |freeze| body.operand(freeze, 0))
    }
}
