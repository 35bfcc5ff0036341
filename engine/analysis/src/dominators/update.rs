//! Bringing the dominators up to date after one edit. `body` is always the function after the edit.

use backedge_ir::{Block, Body};

use super::Dominators;

/// Which way in the tree blocks can move.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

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
            self.settle(body, vec![to], Direction::Down);
            return Vec::new();
        }
        let lost: Vec<_> = self.subtree(to).collect();
        for &block in lost.iter().rev() {
            self.tree.set_parent(block, None);
        }
        let bereft = lost.iter().flat_map(|&block| body.successors(block)).filter(|&block| self.is_reachable(block));
        self.settle(body, bereft.collect(), Direction::Down);
        lost
    }

    /// A new edge to `to` skips a block that is no header, in a reducible function.
    pub fn added_shortcut(&mut self, body: &Body, to: Block) {
        self.settle(body, vec![to], Direction::Up);
    }

    /// The end of `head` is now the new block `tail`.
    pub fn split(&mut self, head: Block, tail: Block) {
        if self.is_reachable(head) {
            self.tree.move_children(head, tail);
            self.tree.set_parent(tail, Some(head));
        }
    }

    /// `blocks`, of which the first dominates the rest and each comes after its dominator, have been copied. The copy
    /// is entered from `entry` alone.
    pub fn copied(&mut self, blocks: &[Block], copy_of: impl Fn(Block) -> Block, entry: Block) {
        self.tree.set_parent(copy_of(blocks[0]), Some(entry));
        for &block in &blocks[1..] {
            self.tree.set_parent(copy_of(block), self.parent(block).map(&copy_of));
        }
    }

    /// The caller has worked out that `dominator` is now the immediate dominator of `block`.
    pub fn moved(&mut self, block: Block, dominator: Block) {
        self.tree.set_parent(block, Some(dominator));
    }

    /// Finds the new dominators of blocks whose predecessors changed. A block that moves can take with it only former
    /// siblings that it leads to.
    fn settle(&mut self, body: &Body, mut worklist: Vec<Block>, direction: Direction) {
        while let Some(block) = worklist.pop() {
            let old = self.parent(block).expect("the entry has no predecessors");
            let mut new = None;
            for from in body.predecessors(block).filter(|&from| !self.dominates(block, from)) {
                new = Some(new.map_or(from, |others| self.common(others, from)));
                if direction == Direction::Down && new == Some(old) {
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
