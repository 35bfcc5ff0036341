//! Gives each loop a single exit block, which then picks among the old ones.
//!
//! `loop → {a, b}` becomes `loop → loop.exit.guard → {a, b}`.

use backedge_analysis::Loop;
use backedge_ir::Block;
use backedge_rewrite::{PassCx, reasons};

use super::simplify::routing::hub_obstacle;
use crate::Settings;

reasons! {
    many_exits(of: Loop, count: usize) = "Unify the exits of {of}", "The loop has {count} exit blocks. A new block takes every edge to them and picks the right one.";
    stuck(of: Loop, from: Block, obstacle: &'static str) = "{of} keeps its exits", "The edge from {from} cannot be moved: {obstacle}.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    // Outer loops first: their new exit then stays the only one when an inner loop's edges to it are moved.
    for of in cx.loops().loops().collect::<Vec<_>>() {
        let (body, loops) = (cx.body(), cx.loops());
        let count = loops.exits(body, of).len();
        if count < 2 {
            continue;
        }
        let edges: Vec<_> = loops.exit_edges(body, of).map(|(edge, _)| edge).collect();
        match hub_obstacle(cx, &edges) {
            Some((from, obstacle)) => cx.decline(of, stuck(of, from, obstacle)),
            None => drop(cx.apply(of, many_exits(of, count), |edit| edit.insert_hub(&edges, "loop.exit.guard"))),
        }
    }
}
