//! Puts a new block on every critical edge, so that each edge has a place for code of its own.
//!
//! `a → {b, c}, c → b` becomes `a → {a.b_crit_edge → b, c}, c → b`.

use backedge_ir::{Block, Opcode};
use backedge_rewrite::{Derived, PassCx, Site, reasons};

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
        if cx.body().opcode(cx.body().terminator(from)) == Opcode::IndirectBr {
            cx.decline(Site::Edge(from, to), indirect(from, to));
        } else if cx.body().pad(to).is_some() {
            cx.decline(Site::Edge(from, to), unwinds(from, to));
        } else {
            let name = Derived::CriticalEdge(from.into(), to.into());
            cx.apply(Site::Edge(from, to), critical(from, to), |edit| edit.split_edge(edge, name));
        }
    }
}
