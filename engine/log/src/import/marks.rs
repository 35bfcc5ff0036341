//! Inferring, from two states, what one of our own passes would have said of the step between them.

use backedge_analysis::{Dominators, LoopForest};
use backedge_ir::{Block, Body, Edge};
use backedge_rewrite::Mark;

use super::side::Side;

pub(super) fn infer(old: &Side<'_>, after: &Body) -> Vec<Mark> {
    let before = old.body;
    let mut marks = Vec::new();
    for block in after.blocks().filter(|&block| !before.has_block(block)) {
        let splits = splits(before, after, block);
        let took_from = || after.insts(block).find(|&inst| before.has_inst(inst)).map(|inst| before.block_of(inst));
        let origin = splits.first().map(|&(edge, _)| edge.from).or_else(took_from);
        marks.extend(splits.into_iter().map(|(edge, to)| Mark::Split { edge, to, between: block }));
        marks.extend(origin.map(|origin| Mark::Origin { block, origin }));
    }
    let gone = || before.blocks().filter(|&block| !after.has_block(block));
    for gone in gone().filter(|&block| !old.is_header(block)) {
        let into = old.work(gone).find(|&inst| after.has_inst(inst)).map(|inst| after.block_of(inst));
        marks.extend(into.map(|into| Mark::Merged { gone, into }));
    }
    let mut loops = None;
    for of in gone().filter_map(|block| old.loops.headed_by(block)) {
        // A back edge that is left shows where the header's role went.
        let loops = loops.get_or_insert_with(|| LoopForest::new(after, &Dominators::new(after)));
        let latches = old.loops.back_edges(before, of).map(|edge| before.terminator(edge.from));
        let heir = latches.filter(|&inst| after.has_inst(inst)).find_map(|branch| {
            let latch = after.block_of(branch);
            let was_inside = |to| !before.has_block(to) || old.loops.contains(of, to);
            after
                .successors(latch)
                .find(|&to| was_inside(to) && loops.headed_by(to).is_some_and(|it| loops.contains(it, latch)))
        });
        marks.extend(heir.map(|to| Mark::HeaderMoved { from: of.header, to }));
    }
    marks
}

/// The edges, with their targets, that now pass through the new block `between`.
fn splits(before: &Body, after: &Body, between: Block) -> Vec<(Edge, Block)> {
    let Some(to) = after.unique_successor(between).filter(|&to| before.has_block(to)) else { return Vec::new() };
    let Some(from) = after.unique_predecessor(between).filter(|&from| before.has_block(from)) else {
        return Vec::new();
    };
    if after.successors(from).any(|other| other == to) {
        return Vec::new();
    }
    before.edges_from(from).filter(|&(_, target)| target == to).collect()
}
