//! Bringing the dominators up to date after one edit. `body` is always the function after the edit.

use backedge_ir::{Block, Body};

use super::Dominators;

impl Dominators {
    /// Some edges into `target` now pass through the new block `between`.
    pub fn inserted_before(&mut self, body: &Body, between: Block, target: Block) {
        let Some(dominator) = self.common_of(body.predecessors(between)) else { return };
        self.tree.set_parent(between, Some(dominator));
        if !self.dominates(target, dominator)
            && body.predecessors(target).all(|from| from == between || self.dominates(target, from))
        {
            self.tree.set_parent(target, Some(between));
        }
    }

    /// `gone` was merged into its only predecessor, or was empty and its edges now lead straight to its successor.
    pub fn dissolved(&mut self, gone: Block) {
        if let Some(parent) = self.parent(gone) {
            self.tree.move_children(gone, parent);
            self.tree.set_parent(gone, None);
        }
    }

    /// `preheader` now branches as `old_header` does instead of branching to it, so only `latch` leads there.
    pub fn rotated(&mut self, preheader: Block, old_header: Block, latch: Block) {
        self.tree.move_children(old_header, preheader);
        self.tree.set_parent(old_header, Some(latch));
    }

    /// An edge from `from` to `to` is gone from a reducible function. Gives the blocks that this made unreachable.
    pub fn removed_edge(&mut self, body: &Body, from: Block, to: Block) -> Vec<Block> {
        if !self.is_reachable(from) || self.dominates(to, from) || body.successors(from).any(|other| other == to) {
            return Vec::new();
        }
        if body.predecessors(to).any(|other| !self.dominates(to, other)) {
            self.settle(body, vec![to]);
            return Vec::new();
        }
        let lost: Vec<_> = self.subtree(to).collect();
        for &block in lost.iter().rev() {
            self.tree.set_parent(block, None);
        }
        let bereft = lost.iter().flat_map(|&block| body.successors(block)).filter(|&block| self.is_reachable(block));
        self.settle(body, bereft.collect());
        lost
    }

    /// Finds the new dominators of blocks that lost a predecessor. A block that sinks in the tree can take with it only
    /// former siblings that it leads to.
    fn settle(&mut self, body: &Body, mut worklist: Vec<Block>) {
        while let Some(block) = worklist.pop() {
            let old = self.parent(block).expect("the entry has no predecessors");
            let mut new = None;
            for from in body.predecessors(block).filter(|&from| !self.dominates(block, from)) {
                new = Some(new.map_or(from, |others| self.common(others, from)));
                if new == Some(old) {
                    break;
                }
            }
            if new != Some(old) {
                self.tree.set_parent(block, new);
                worklist.extend(self.children(old).filter(|&sibling| body.predecessors(sibling).len() > 1));
            }
        }
    }

    fn common_of(&self, blocks: impl Iterator<Item = Block>) -> Option<Block> {
        blocks.filter(|&block| self.is_reachable(block)).reduce(|one, other| self.common(one, other))
    }
}
