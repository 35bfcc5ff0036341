//! Dominators and loops for somebody who sees a function change without knowing which operations changed it.

use backedge_ir::{Block, Body};
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::{Dominators, LoopForest, Region};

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
        let mut edges = Vec::new();
        for &from in touched {
            let now = if body.has_block(from) { body.successors(from).collect() } else { SmallVec::new() };
            if now != self.successors[from] {
                edges.extend(self.successors[from].iter().chain(&now).map(|&to| (from, to)));
                self.successors[from] = now;
                self.loops.forget_exits(from);
            }
        }
        // No region lies round an edge into the entry, which an invalid function in a log can have.
        let is_entry_plain =
            body.predecessors(body.entry()).len() == 0 && edges.iter().all(|&(_, to)| to != self.entry);
        let region =
            (body.entry() == self.entry && is_entry_plain).then(|| Region::around(body, &self.dominators, &edges));
        let Some(region) = region.filter(|region| region.mend(body, &mut self.dominators, Some(&mut self.loops)))
        else {
            *self = Self::new(body);
            return Reshaping { edges, blocks: (0..body.block_id_limit()).map(Block::new).collect() };
        };
        Reshaping { edges, blocks: region.blocks().collect() }
    }
}
