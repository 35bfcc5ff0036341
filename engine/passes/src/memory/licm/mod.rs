//! Loop-invariant code motion: does once what a loop did on every trip.
//!
//! What only the code after the loop uses sinks into the exits, what is the same on every trip is hoisted into the
//! preheader, and a location that the loop both reads and writes is kept in a register meanwhile:
//!
//! `loop: %v = load %p; store %v + 1, %p` becomes `%p.promoted = load %p; loop: phi, add; exit: store %p`.

mod accesses;
mod certainty;
mod hoist;
mod promote;
mod regroup;
mod sink;

use backedge_analysis::{Loop, Property};
use backedge_ir::{Block, Value, sym};
use backedge_rewrite::{PassCx, View, reasons};
use rustc_hash::FxHashSet;

use self::{accesses::Accesses, certainty::Certainty};
use crate::{Parameter, Settings};

reasons! {
    disabled(of: Loop) = "Leave {of} alone", "The loop carries the hint llvm.licm.disable.";
    no_preheader(of: Loop) = "Cannot hoist out of {of}", "The loop has no preheader to hoist into.";
    shared_exit(of: Loop, exit: Block) = "Cannot sink out of {of}",
        "Other code branches to its exit {exit} too, so nothing can be sunk or stored there.";
}

const SPECULATION: Parameter =
    Parameter::flag("allowspeculation", true, "Also hoist what the loop may never run, if that is harmless");

pub(crate) const PARAMETERS: &[Parameter] = &[SPECULATION];

/// The work on one loop.
struct Licm<'run, 'a> {
    cx: &'run mut PassCx<'a>,
    of: Loop,
    may_speculate: bool,
    accesses: Accesses,
    certainty: Certainty,
    has_usable_exits: Option<bool>,
}

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, settings: &Settings) -> Loop {
    if cx.has_hint(of, "llvm.licm.disable") {
        cx.decline(of, disabled(of));
        return of;
    }
    let may_speculate = settings.flag(&SPECULATION);
    let (preheader, blocks) = (cx.loops().preheader(cx.body(), of), own_blocks_in_order(cx, of));
    let mut licm = Licm {
        cx,
        of,
        may_speculate,
        accesses: Accesses::default(),
        certainty: Certainty::default(),
        has_usable_exits: None,
    };
    blocks.iter().rev().for_each(|&block| licm.sink_from(block));
    let Some(preheader) = preheader else {
        licm.cx.decline(of, no_preheader(of).for_want_of(Property::Preheader, of));
        return of;
    };
    blocks.into_iter().for_each(|block| licm.hoist_from(block, preheader));
    licm.promote_all(preheader);
    of
}

/// The blocks of `of` that are in no inner loop, each after those that dominate it. The inner loops have had their turn.
fn own_blocks_in_order(view: &View<'_>, of: Loop) -> Vec<Block> {
    let (dominators, loops) = (view.dominators(), view.loops());
    let inner_header = |block| loops.innermost(block).filter(|&inner| inner != of).map(|inner| inner.header);
    let own_dominator = |&block: &Block| {
        std::iter::successors(dominators.parent(block), |&above| dominators.parent(inner_header(above)?)).last()
    };
    let (mut order, mut seen) = (vec![of.header], FxHashSet::from_iter([of.header]));
    let mut blocks: Vec<_> = loops.own_blocks(of).collect();
    blocks.sort_unstable();
    for block in blocks {
        let start = order.len();
        order.extend(std::iter::successors(Some(block), own_dominator).take_while(|&above| seen.insert(above)));
        order[start..].reverse();
    }
    order
}

impl Licm<'_, '_> {
    /// Whether code can be put in the exits. Finding them walks the inner loops too, so it waits until it matters.
    fn has_usable_exits(&mut self) -> bool {
        *self.has_usable_exits.get_or_insert_with(|| {
            let (body, loops, of) = (self.cx.body(), self.cx.loops(), self.of);
            let shared = loops.exits(body, of).into_iter().find(|&exit| !loops.is_dedicated_exit(body, of, exit));
            if let Some(exit) = shared {
                self.cx.decline(of, shared_exit(of, exit).for_want_of(Property::DedicatedExits, of));
            }
            // A suspended coroutine may be destroyed before it gets to the exit.
            shared.is_none() && !self.cx.function_has(sym::PRESPLITCOROUTINE)
        })
    }

    fn contains(&self, block: Block) -> bool {
        self.cx.loops().contains(self.of, block)
    }

    fn is_invariant(&self, value: Value) -> bool {
        !self.cx.is_in_loop(self.of, value)
    }
}
