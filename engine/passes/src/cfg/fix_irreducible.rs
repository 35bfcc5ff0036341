//! Turns each irreducible cycle into a natural loop, by leading every edge to one of its entries through a new header.
//!
//! `entry → {a, b}, a ⇄ b` becomes `entry → irr.guard → {a, b}, {a, b} → irr.guard`.

use backedge_analysis::irreducible_cycles;
use backedge_ir::Block;
use backedge_rewrite::{PassCx, reasons};

use crate::{Settings, loops::simplify::routing::hub_obstacle};

reasons! {
    entries(first: Block, count: usize) = "Give the cycle at {first} a header",
        "It can be entered at {count} blocks. A new block takes every edge to them and picks the right one, which makes the cycle a natural loop.";
    stuck(first: Block, from: Block, obstacle: &'static str) = "The cycle at {first} stays irreducible", "The edge from {from} cannot be moved: {obstacle}.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    // A cycle can hold smaller ones, which show once it is a loop. Each round leaves fewer blocks in such cycles.
    loop {
        let steps = cx.step_count();
        for cycle in irreducible_cycles(cx.body(), cx.dominators(), cx.loops()) {
            let (body, first) = (cx.body(), cycle.entries[0]);
            let edges = cycle.entries.iter().flat_map(|&entry| body.edges_into(entry));
            let edges: Vec<_> =
                edges.filter(|&edge| !cx.dominators().dominates(body.target(edge), edge.from)).collect();
            match hub_obstacle(cx, &edges) {
                Some((from, obstacle)) => cx.decline(first, stuck(first, from, obstacle)),
                None => drop(
                    cx.apply(first, entries(first, cycle.entries.len()), |edit| edit.insert_hub(&edges, "irr.guard")),
                ),
            }
        }
        if cx.step_count() == steps {
            break;
        }
    }
}
