//! The post-dominator tree.

use backedge_ir::{Block, Body};
use cranelift_entity::{EntityRef, EntitySet};

use crate::{dominators::semi_nca::dominator_tree, reverse_postorder, tree::Tree};

/// Which blocks lie on every path from which to an end of the function.
///
/// The ends are the blocks without successors and, in each cycle that reaches none, one block far from the entry.
pub struct PostDominators {
    /// Rooted at an imaginary block after all the ends.
    tree: Tree,
}

impl PostDominators {
    /// Computes the post-dominators of the reachable blocks of `body`.
    pub fn new(body: &Body) -> Self {
        let root = Block::new(body.block_id_limit());
        let order = reverse_postorder(body);
        let (mut reachable, mut is_end) = (EntitySet::new(), EntitySet::new());
        reachable.extend(order.iter().copied());
        let ends = ends(body, &order);
        is_end.extend(ends.iter().copied());
        let real = |block: Block| (block != root).then_some(block).into_iter();
        let (tree, _) = dominator_tree(
            root,
            root.index() + 1,
            |block| {
                let inward =
                    real(block).flat_map(|block| body.predecessors(block)).filter(|&from| reachable.contains(from));
                inward.chain(ends.iter().copied().take_while(move |_| block == root))
            },
            |block| real(block).flat_map(|block| body.successors(block)).chain(is_end.contains(block).then_some(root)),
        );
        Self { tree }
    }

    /// The immediate post-dominator of `block`, unless its paths end apart.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.tree.parent(block).filter(|&parent| parent != self.tree.root())
    }

    /// Whether every path from `block` to an end passes `post_dominator`. False if either is unreachable.
    pub fn post_dominates(&self, post_dominator: Block, block: Block) -> bool {
        self.tree.contains(post_dominator) && self.tree.contains(block) && self.tree.is_ancestor(post_dominator, block)
    }
}

fn ends(body: &Body, order: &[Block]) -> Vec<Block> {
    let returns = order.iter().copied().filter(|&block| body.successors(block).len() == 0);
    let (mut ends, mut reaches_end, mut worklist) = (Vec::new(), EntitySet::new(), Vec::new());
    for candidate in returns.chain(order.iter().rev().copied()) {
        if reaches_end.insert(candidate) {
            ends.push(candidate);
            worklist.push(candidate);
        }
        while let Some(block) = worklist.pop() {
            worklist.extend(body.predecessors(block).filter(|&from| reaches_end.insert(from)));
        }
    }
    ends
}
