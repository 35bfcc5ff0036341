//! Puts a new block on every critical edge, so that each edge has a place for code of its own.
//!
//! `a → {b, c}, c → b` becomes `a → {a.b_crit_edge → b, c}, c → b`.

use backedge_ir::{Block, Body, Edge, Opcode};
use backedge_rewrite::{Derived, PassCx, Reason, Site, reasons};

use crate::Settings;

reasons! {
    critical(from: Block, to: Block) = "Split the critical edge {from} → {to}",
        "{from} has other successors and {to} has other predecessors, so code for this edge alone needs a block of its own.";
    indirect(from: Block, to: Block) = "Cannot split {from} → {to}",
        "The indirectbr in {from} jumps to the address of {to}, which a new block would not have.";
    unwinds(from: Block, to: Block) = "Cannot split {from} → {to}",
        "{to} is an exception pad, which only unwind edges may reach.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let body = cx.body();
    let edges = body.blocks().flat_map(|block| body.edges_from(block)).map(|(edge, _)| edge);
    for edge in edges.filter(|&edge| body.is_critical(edge)).collect::<Vec<_>>() {
        let (from, to) = (edge.from, cx.body().target(edge));
        match check_ends(cx.body(), from, to) {
            Ok(()) => split(cx, edge),
            Err(reason) => cx.decline(Site::Edge(from, to), reason),
        }
    }
}

/// Whether any block can be put between the two.
pub(crate) fn check_ends(body: &Body, from: Block, to: Block) -> Result<(), Reason> {
    if body.opcode(body.terminator(from)) == Opcode::IndirectBr {
        Err(indirect(from, to))
    } else if body.pad(to).is_some() {
        Err(unwinds(from, to))
    } else {
        Ok(())
    }
}

pub(crate) fn split(cx: &mut PassCx<'_>, edge: Edge) {
    split_because(cx, edge, critical(edge.from, cx.body().target(edge)));
}

/// Splits a critical edge in a step of its own.
pub(crate) fn split_because(cx: &mut PassCx<'_>, edge: Edge, reason: Reason) -> Block {
    let (from, to) = (edge.from, cx.body().target(edge));
    let name = Derived::CriticalEdge(from.into(), to.into());
    cx.apply(Site::Edge(from, to), reason, |edit| edit.split_edge(edge, name))
}
