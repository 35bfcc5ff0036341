//! Finding the dominators of one [`Region`](crate::Region) again.

use std::iter::{once, successors};

use backedge_ir::{Block, Body};
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::{Dominators, semi_nca};
use crate::region::{Blocks, Region};

impl Dominators {
    /// False once mending has cost as much as starting afresh, which is free if nobody asks for the result.
    pub fn is_worth_mending(&mut self, body: &Body, region: &Region) -> bool {
        self.mended += region.blocks().len();
        self.mended <= body.block_id_limit()
    }

    /// Gives the reachable blocks of `region`, each after its dominators, or `None`, with nothing changed, if an edge
    /// out of the region has come into or gone out of use.
    pub(crate) fn recompute_region(&mut self, body: &Body, top: Block, region: &Blocks) -> Option<Vec<Block>> {
        let mut nodes: Blocks = once(top).chain(region.iter().copied()).collect();
        let inner = nodes.len();
        nodes.extend(once(&top).chain(region).flat_map(|&block| self.children(block)));

        // In the small graph a block is known by its place in `nodes`, and a child stands for all that it dominates.
        let mut edges = [(); 2].map(|()| SecondaryMap::<Block, SmallVec<[Block; 2]>>::new());
        for (to, &block) in nodes.iter().enumerate().skip(1) {
            for from in body.predecessors(block) {
                if let Some(from) = successors(Some(from), |&it| self.parent(it)).find_map(|it| nodes.get_index_of(&it))
                {
                    edges[0][Block::new(from)].push(Block::new(to));
                    edges[1][Block::new(to)].push(Block::new(from));
                }
            }
        }
        let (small, retreating) = semi_nca::dominator_tree(
            Block::new(0),
            nodes.len(),
            |block| edges[0][block].iter().copied(),
            |block| edges[1][block].iter().copied(),
        );
        let changes_the_rest = |(index, &block): (usize, &Block)| {
            small.contains(Block::new(index)) != self.is_reachable(block)
                && body.has_block(block)
                && (index >= inner || body.successors(block).any(|to| !region.contains(&to)))
        };
        if nodes.iter().enumerate().any(changes_the_rest) {
            return None;
        }

        self.maybe_irreducible |= retreating.into_iter().any(|(from, to)| !small.is_ancestor(to, from));
        let parent = |index: usize| small.parent(Block::new(index)).map(|parent| nodes[parent.index()]);
        let moved: Vec<usize> = (1..nodes.len()).filter(|&index| self.parent(nodes[index]) != parent(index)).collect();
        // All are cut first, or one could end up below itself on the way.
        moved.iter().for_each(|&index| self.tree.set_parent(nodes[index], None));
        moved.iter().for_each(|&index| self.tree.set_parent(nodes[index], parent(index)));
        let in_order = small.subtree(Block::new(0)).skip(1).map(Block::index);
        Some(in_order.filter(|&index| index < inner).map(|index| nodes[index]).collect())
    }
}
