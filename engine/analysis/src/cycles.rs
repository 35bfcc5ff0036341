//! Cycles that are not natural loops.

use backedge_ir::{Block, Body};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use crate::{Dominators, LoopForest, reverse_postorder};

/// A cycle that can be entered at more than one block, so that it has no header.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IrreducibleCycle {
    /// With those of the natural loops inside it.
    pub blocks: Vec<Block>,
    pub entries: Vec<Block>,
}

/// The strongly connected parts that remain when the back edges are taken out.
pub fn irreducible_cycles(body: &Body, dominators: &Dominators, forest: &LoopForest) -> Vec<IrreducibleCycle> {
    if !dominators.maybe_irreducible() {
        return Vec::new();
    }
    let mut cycles = Vec::new();
    let mut assigned = EntitySet::new();
    for first in reverse_postorder(body) {
        if !assigned.insert(first) {
            continue;
        }
        let mut blocks = vec![first];
        let mut done = 0;
        while let Some(&block) = blocks.get(done) {
            blocks.extend(
                body.predecessors(block).filter(|&from| !dominators.dominates(block, from) && assigned.insert(from)),
            );
            done += 1;
        }
        if blocks.len() > 1 {
            cycles.push(with_inner_loops(body, dominators, forest, blocks));
        }
    }
    cycles
}

fn with_inner_loops(
    body: &Body,
    dominators: &Dominators,
    forest: &LoopForest,
    mut blocks: Vec<Block>,
) -> IrreducibleCycle {
    let mut members: FxHashSet<_> = blocks.iter().copied().collect();
    let inner: Vec<_> = blocks.iter().filter_map(|&block| forest.headed_by(block)).collect();
    blocks.extend(inner.into_iter().flat_map(|inner| forest.blocks(inner)).filter(|&block| members.insert(block)));
    blocks.sort_unstable();
    let is_entry =
        |&block: &Block| body.predecessors(block).any(|from| dominators.is_reachable(from) && !members.contains(&from));
    IrreducibleCycle { entries: blocks.iter().copied().filter(is_entry).collect(), blocks }
}
