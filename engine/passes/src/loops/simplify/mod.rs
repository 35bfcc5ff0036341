//! Gives each loop a preheader, dedicated exits and a single latch.
//!
//! ```text
//! a   b                 a   b
//!  ↘ ↙                   ↘ ↙
//! header ⇇ c, d     header.preheader → header ← header.backedge ⇇ c, d
//!   ↓                                    ↓
//!  exit ← e                        exit.loopexit → exit ← e
//! ```

mod exit_tests;
pub(crate) mod latches;
pub(crate) mod routing;

use backedge_analysis::Loop;
use backedge_ir::{Block, Edge};
use backedge_rewrite::{PassCx, reasons};

use crate::{Settings, scalar::instsimplify};

reasons! {
    many_entries(of: Loop, count: usize) = "Insert a preheader for {of}",
        "{count} edges enter the loop, so no block runs exactly once before it and can take hoisted code.";
    entry_branches(of: Loop, from: Block) = "Insert a preheader for {of}",
        "{from} enters the loop but can also go elsewhere, so code hoisted there would run even when the loop does not.";
    no_preheader(of: Loop, from: Block, obstacle: &'static str) = "No preheader for {of}", "The edge from {from} cannot be moved: {obstacle}.";
    shared_exit(of: Loop, exit: Block, outsider: Block) = "Give {of} a dedicated exit before {exit}",
        "{exit} is also reached from {outsider}, outside the loop, so code put there would run even when the loop did not.";
    no_dedicated_exit(of: Loop, exit: Block, from: Block, obstacle: &'static str) = "No dedicated exit for {of} at {exit}",
        "The edge from {from} cannot be moved: {obstacle}.";
    side_entry(from: Block, of: Loop) = "Cut off the unreachable block {from}", "It branches into the middle of the loop at {of}, which only the header may be entered by.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let mut worklist: Vec<_> = cx.loops().loops().collect();
    while let Some(of) = worklist.pop() {
        cut_side_entries(cx, of);
        exit_tests::resolve_undefined(cx, of);
        let exits = loop {
            insert_preheader(cx, of);
            dedicate_exits(cx, of);
            match latches::unify(cx, of) {
                // The inner loop has lost its preheader and gained exits.
                Some(outer) => worklist.push(outer),
                None => break cx.loops().exits(cx.body(), of),
            }
        };
        simplify_header_phis(cx, of);
        if exits.len() == 1 {
            exit_tests::join(cx, of, exits[0]);
        }
    }
}

fn cut_side_entries(cx: &mut PassCx<'_>, of: Loop) {
    let (body, dominators) = (cx.body(), cx.dominators());
    let sources = cx.loops().own_blocks(of).skip(1).flat_map(|block| body.predecessors(block));
    for from in sources.filter(|&from| !dominators.is_reachable(from)).collect::<Vec<_>>() {
        if cx.body().successors(from).len() > 0 && cx.body().pad(from).is_none() {
            cx.apply(from, side_entry(from, of), |edit| edit.cut_off(from));
        }
    }
}

pub(crate) fn insert_preheader(cx: &mut PassCx<'_>, of: Loop) {
    if cx.loops().preheader(cx.body(), of).is_some() {
        return;
    }
    let edges: Vec<_> = cx.loops().entering_edges(cx.body(), of).collect();
    if let Some((from, obstacle)) = routing::obstacle(cx.body(), &edges) {
        return cx.decline(of, no_preheader(of, from, obstacle));
    }
    let reason = if let [only] = edges[..] { entry_branches(of, only.from) } else { many_entries(of, edges.len()) };
    cx.apply(of, reason, |edit| routing::interpose(edit, &edges, ".preheader"));
}

pub(crate) fn dedicate_exits(cx: &mut PassCx<'_>, of: Loop) {
    for exit in cx.loops().exits(cx.body(), of) {
        let (inside, outside): (Vec<Edge>, Vec<Edge>) =
            cx.body().edges_into(exit).partition(|edge| cx.loops().contains(of, edge.from));
        let Some(outsider) = outside.first() else { continue };
        match routing::obstacle(cx.body(), &inside) {
            Some((from, obstacle)) => cx.decline(exit, no_dedicated_exit(of, exit, from, obstacle)),
            None => drop(cx.apply(exit, shared_exit(of, exit, outsider.from), |edit| {
                routing::interpose(edit, &inside, ".loopexit")
            })),
        }
    }
}

/// With only two inputs left, a phi often merges nothing.
fn simplify_header_phis(cx: &mut PassCx<'_>, of: Loop) {
    for phi in cx.phis(of.header) {
        if let Some(simplified) = instsimplify::find(cx, phi) {
            instsimplify::replace(cx, phi, simplified);
        }
    }
}
