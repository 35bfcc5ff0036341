//! Leaves a loop with one back edge, by merging its back edges or by finding that it is really two loops.

use backedge_analysis::{Loop, Property};
use backedge_ir::{Block, Edge, Inst, sym};
use backedge_rewrite::{PassCx, View, reasons};

use super::{routing, simplify_header_phis};

reasons! {
    many_back_edges(of: Loop, count: usize) = "Merge the back edges of {of}",
        "{count} edges go back to the header. Through one new latch, each header phi has a single value for the next trip.";
    nest(of: Loop, phi: Inst) = "Separate the nest at {of}",
        "{phi} stays the same on some back edges and changes on others, so the first are an inner loop and the rest an outer one.";
    no_single_latch(of: Loop, from: Block, obstacle: &'static str) = "No single latch for {of}", "The edge from {from} cannot be moved: {obstacle}.";
    needs_preheader(of: Loop) = "No single latch for {of}", "Back edges are merged only once the loop has a preheader.";
}

/// With this many back edges, peeling off one nest after another would take too long.
const TOO_MANY_TO_SEPARATE: usize = 8;

/// Gives the new outer loop if a nest was separated, in which case `of` is not done yet.
pub(super) fn unify(cx: &mut PassCx<'_>, of: Loop) -> Option<Loop> {
    if cx.loops().single_latch(cx.body(), of).is_some() {
        return None;
    }
    if cx.loops().preheader(cx.body(), of).is_none() {
        cx.decline(of, needs_preheader(of).for_want_of(Property::Preheader, of));
        return None;
    }
    if cx.loops().back_edges(cx.body(), of).count() < TOO_MANY_TO_SEPARATE && !has_convergent_call(cx, of) {
        simplify_header_phis(cx, of);
        if let Some((phi, outer_edges)) = outer_edges(cx, of) {
            let header = cx.apply(of, nest(of, phi), |edit| routing::interpose(edit, &outer_edges, ".outer"));
            return Some(Loop { header });
        }
    }
    merge(cx, of);
    None
}

/// Leads the back edges of `of`, which has several, through a new latch.
pub(crate) fn merge(cx: &mut PassCx<'_>, of: Loop) {
    let edges: Vec<_> = cx.loops().back_edges(cx.body(), of).collect();
    if let Some((from, obstacle)) = routing::obstacle(cx.body(), &edges) {
        cx.decline(of, no_single_latch(of, from, obstacle));
    } else if cx.body().pad(of.header).is_some() {
        // Inserting a preheader takes the landing pad out of the header.
        cx.decline(of, needs_preheader(of).for_want_of(Property::Preheader, of));
    } else {
        cx.apply(of, many_back_edges(of, edges.len()), |edit| edit.merge_back_edges(&edges));
    }
}

/// Threads that meet at such a call must go on meeting there, which a new inner loop could change.
fn has_convergent_call(view: &View<'_>, of: Loop) -> bool {
    let body = view.body();
    view.loops()
        .blocks(of)
        .flat_map(|block| body.insts(block))
        .any(|inst| body.call_has(view.context(), inst, sym::CONVERGENT))
}

/// A header phi that some back edge leaves unchanged, and all the edges into the header that do change it.
fn outer_edges(view: &View<'_>, of: Loop) -> Option<(Inst, Vec<Edge>)> {
    let (body, loops) = (view.body(), view.loops());
    let keeps = |phi: Inst, from: Block| loops.contains(of, from) && body.incoming_from(phi, from) == Some(phi.into());
    let phi = body.phis(of.header).find(|&phi| body.predecessors(of.header).any(|from| keeps(phi, from)))?;
    let edges: Vec<_> = body.edges_into(of.header).filter(|edge| !keeps(phi, edge.from)).collect();
    (edges.iter().any(|edge| loops.contains(of, edge.from)) && routing::obstacle(body, &edges).is_none())
        .then_some((phi, edges))
}
