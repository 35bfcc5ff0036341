//! Dominators and loops for somebody who sees a function change without knowing which operations changed it.
//!
//! Take a block `top` that strictly dominates the targets of all changed edges, and dominates their sources. The
//! *region* is what can reach such an edge without passing `top`. As long as no edge out of the region is lost or won,
//! only the region and its children in the dominator tree get other dominators, and only the region other loops.

use backedge_ir::{Block, Body};
use cranelift_entity::{EntityRef, SecondaryMap};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::{Dominators, LoopForest};

pub(crate) type Blocks = IndexSet<Block, FxBuildHasher>;

/// The dominators and loops of a function, and its edges as they were when those were last right.
pub struct Follower {
    pub dominators: Dominators,
    pub loops: LoopForest,
    successors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    entry: Block,
}

/// What an edit did to the control flow.
#[derive(Default)]
pub struct Reshaping {
    /// The edges, old and new, of each block whose edges changed.
    pub edges: Vec<(Block, Block)>,
    /// The blocks whose loop, or whose being reachable, may have changed. Some may be gone.
    pub blocks: Vec<Block>,
}

impl Follower {
    /// Analyses `body` afresh.
    pub fn new(body: &Body) -> Self {
        let dominators = Dominators::new(body);
        let loops = LoopForest::new(body, &dominators);
        let successors = body.blocks().map(|block| (block, body.successors(block).collect())).collect();
        Self { dominators, loops, successors, entry: body.entry() }
    }

    /// Catches up with `body`. Every block that came, went or got other successors must be among `touched`.
    pub fn follow(&mut self, body: &Body, touched: &[Block]) -> Reshaping {
        let (mut edges, mut region) = (Vec::new(), Blocks::default());
        for &from in touched {
            let now = if body.has_block(from) { body.successors(from).collect() } else { SmallVec::new() };
            if now != self.successors[from] {
                edges.extend(self.successors[from].iter().chain(&now).map(|&to| (from, to)));
                self.successors[from] = now;
                self.loops.forget_exits(from);
            }
        }
        region.extend(edges.iter().flat_map(|&(from, to)| [from, to]));
        if body.entry() != self.entry || !self.mend(body, &edges, &mut region) {
            *self = Self::new(body);
            return Reshaping { edges, blocks: (0..body.block_id_limit()).map(Block::new).collect() };
        }
        Reshaping { edges, blocks: region.into_iter().collect() }
    }

    /// Grows `region` from the ends of `edges`, and analyses it again. False if the change reaches further.
    fn mend(&mut self, body: &Body, edges: &[(Block, Block)], region: &mut Blocks) -> bool {
        let old = &self.dominators;
        let above = edges.iter().flat_map(|&(from, to)| [old.is_reachable(from).then_some(from), old.parent(to)]);
        let Some(top) = above.flatten().reduce(|one, other| old.common(one, other)) else { return true };
        region.swap_remove(&top);
        let mut done = 0;
        while let Some(&block) = region.get_index(done) {
            region.extend(body.predecessors(block).filter(|&from| from != top && old.is_reachable(from)));
            done += 1;
        }
        let Some(reachable) = self.dominators.recompute_region(body, top, region) else { return false };
        self.loops.recompute_region(body, &self.dominators, top, region, &reachable);
        true
    }
}
