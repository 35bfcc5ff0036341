//! The part of a function whose dominators and loops a change of edges can affect.
//!
//! Take a block `top` that strictly dominates the targets of all changed edges, and dominates their sources. The
//! *region* is what can reach such an edge without passing `top`. As long as no edge out of the region is lost or won,
//! only the region and its children in the dominator tree get other dominators, and only the region other loops.

use backedge_ir::{Block, Body};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::{Dominators, LoopForest};

pub(crate) type Blocks = IndexSet<Block, FxBuildHasher>;

/// See the [module](self).
pub struct Region {
    /// `None` if all the edges are in unreachable code.
    top: Option<Block>,
    blocks: Blocks,
}

impl Region {
    /// The region of `edges`, which came or went. `old` are the dominators from before.
    pub(crate) fn around(body: &Body, old: &Dominators, edges: &[(Block, Block)]) -> Self {
        let mut blocks: Blocks = edges.iter().flat_map(|&(from, to)| [from, to]).collect();
        let above = edges.iter().flat_map(|&(from, to)| [old.is_reachable(from).then_some(from), old.parent(to)]);
        let Some(top) = above.flatten().reduce(|one, other| old.common(one, other)) else {
            return Self { top: None, blocks };
        };
        blocks.swap_remove(&top);
        let mut done = 0;
        while let Some(&block) = blocks.get_index(done) {
            blocks.extend(body.predecessors(block).filter(|&from| from != top && old.is_reachable(from)));
            done += 1;
        }
        Self { top: Some(top), blocks }
    }

    /// The region when `from` loses the successor `removed` and gains `added`, with the blocks that this may make
    /// unreachable. `body` may be from before or after.
    pub fn of_rerouting(body: &Body, old: &Dominators, from: Block, removed: Option<Block>, added: &[Block]) -> Self {
        let mut edges: Vec<_> = removed.iter().chain(added).map(|&to| (from, to)).collect();
        let is_lost = |&to: &Block| body.predecessors(to).all(|other| other == from || old.dominates(to, other));
        let mut lost = Vec::from_iter(removed.filter(is_lost));
        while let Some(block) = lost.pop() {
            edges.extend(body.successors(block).map(|to| (block, to)));
            lost.extend(old.children(block).filter(|child| !added.contains(child)));
        }
        Self::around(body, old, &edges)
    }

    /// Its blocks, without `top`. Some may be gone.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block> {
        self.blocks.iter().copied()
    }

    /// Analyses the region again. False, with nothing changed, if the change reaches further.
    pub fn mend(&self, body: &Body, dominators: &mut Dominators, loops: Option<&mut LoopForest>) -> bool {
        let Some(top) = self.top else { return true };
        let Some(reachable) = dominators.recompute_region(body, top, &self.blocks) else { return false };
        loops.into_iter().for_each(|loops| loops.recompute_region(body, dominators, top, &self.blocks, &reachable));
        true
    }
}
