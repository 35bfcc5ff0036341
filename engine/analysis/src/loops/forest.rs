//! Which blocks are in which loop, and how the loops nest.

use std::iter::successors;

use backedge_ir::{Block, Body};
use cranelift_entity::{EntitySet, SecondaryMap, packed_option::PackedOption};

use super::exits::KnownExits;
use crate::{Dominators, region::Blocks, tree::Tree};

/// A natural loop. It is known by its header, so rotating it gives it another name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Loop {
    pub header: Block,
}

/// The loops of a function. Unreachable blocks are in none.
#[derive(Clone)]
pub struct LoopForest {
    /// Each reachable block hangs from the header of the innermost loop that it does not head, or else from the entry.
    pub(super) tree: Tree,
    pub(super) known_exits: KnownExits,
    headers: EntitySet<Block>,
    /// During discovery, a header further out that has already claimed the block.
    claimed_by: SecondaryMap<Block, PackedOption<Block>>,
}

impl LoopForest {
    /// Finds the loops of `body`.
    pub fn new(body: &Body, dominators: &Dominators) -> Self {
        let entry = body.entry();
        let tree = Tree::new(entry, body.block_id_limit());
        let mut forest = Self {
            tree,
            known_exits: KnownExits::default(),
            headers: EntitySet::new(),
            claimed_by: SecondaryMap::new(),
        };
        let blocks: Vec<_> = dominators.subtree(entry).skip(1).collect();
        forest.discover(body, dominators, &blocks, entry);
        forest
    }

    /// Whether the function has no loop.
    pub fn is_empty(&self) -> bool {
        self.headers.is_empty()
    }

    /// The loop that `block` heads, if it heads one.
    #[inline]
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.headers.contains(block).then_some(Loop { header: block })
    }

    /// The smallest loop that holds `block`.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.headed_by(block).or_else(|| self.headed_by(self.tree.parent(block)?))
    }

    /// The loop directly around `inner`.
    pub fn parent(&self, inner: Loop) -> Option<Loop> {
        self.headed_by(self.tree.parent(inner.header)?)
    }

    /// The loops that hold `block`, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> {
        successors(self.innermost(block), |&inner| self.parent(inner))
    }

    /// The loops directly inside `outer`.
    pub fn children(&self, outer: Loop) -> impl Iterator<Item = Loop> {
        self.tree.children(outer.header).filter_map(|block| self.headed_by(block))
    }

    /// All loops, each before those inside it.
    pub fn loops(&self) -> impl Iterator<Item = Loop> {
        self.tree.subtree(self.tree.root()).filter_map(|block| self.headed_by(block))
    }

    /// Whether `block` is in `outer` or in a loop inside it.
    #[inline]
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.tree.is_ancestor(outer.header, inner.header))
    }

    /// The smallest loop that holds both blocks.
    pub fn common(&self, one: Block, other: Block) -> Option<Loop> {
        self.headed_by(self.tree.common_ancestor(self.innermost(one)?.header, self.innermost(other)?.header))
    }

    /// The blocks of `outer` and of the loops inside it, the header first.
    pub fn blocks(&self, outer: Loop) -> impl Iterator<Item = Block> + Clone {
        self.tree.subtree(outer.header)
    }

    /// The blocks of `outer` that are in no loop inside it, the header first.
    pub fn own_blocks(&self, outer: Loop) -> impl Iterator<Item = Block> + Clone {
        [outer.header]
            .into_iter()
            .chain(self.tree.children(outer.header).filter(|&block| !self.headers.contains(block)))
    }

    /// `of` and the loops inside it, innermost first, without those that are known and all inside them.
    pub fn inside_out(&self, of: Loop, is_known: impl Fn(Loop) -> bool) -> Vec<Loop> {
        let mut missing = Vec::from_iter(Some(of).filter(|&of| !is_known(of)));
        let mut done = 0;
        while let Some(&outer) = missing.get(done) {
            missing.extend(self.children(outer).filter(|&inner| !is_known(inner)));
            done += 1;
        }
        missing.reverse();
        missing
    }

    fn hang(&mut self, block: Block, parent: Option<Block>) {
        self.forget_exits(block);
        self.tree.set_parent(block, parent);
        parent.into_iter().for_each(|parent| self.forget_exits(parent));
    }

    fn move_children(&mut self, from: Block, to: Block) {
        self.forget_exits(from);
        self.tree.move_children(from, to);
        self.forget_exits(to);
    }

    /// Sorts `blocks`, given dominators first, into loops, and hangs what is in none of them from `outside`.
    fn discover(&mut self, body: &Body, dominators: &Dominators, blocks: &[Block], outside: Block) {
        let mut worklist = Vec::new();
        for &header in blocks.iter().rev() {
            worklist.extend(body.predecessors(header).filter(|&from| dominators.is_back_edge(from, header)));
            if !worklist.is_empty() {
                self.headers.insert(header);
            }
            while let Some(block) = worklist.pop() {
                let top = self.outermost_claim(block);
                if top != header {
                    self.claimed_by[top] = header.into();
                    self.hang(top, Some(header));
                    worklist.extend(body.predecessors(top).filter(|&from| dominators.is_reachable(from)));
                }
            }
        }
        for &block in blocks.iter().rev() {
            if self.claimed_by[block].take().is_none() {
                self.hang(block, Some(outside));
            }
        }
    }

    fn outermost_claim(&mut self, block: Block) -> Block {
        let top = successors(Some(block), |&block| self.claimed_by[block].expand()).last().unwrap_or(block);
        let mut current = block;
        while current != top {
            current = std::mem::replace(&mut self.claimed_by[current], top.into()).unwrap();
        }
        top
    }
}

/// Bringing the forest up to date after one edit. `body` and `dominators` are always those after the edit.
impl LoopForest {
    /// Some edges into `target` now pass through the new block `between`.
    pub fn inserted_before(&mut self, body: &Body, dominators: &Dominators, between: Block, target: Block) {
        if !dominators.is_reachable(between) {
            return;
        }
        let shared = body.predecessors(between).filter_map(|from| self.common(from, target));
        let deepest = shared.reduce(|one, other| if self.contains(one, other.header) { other } else { one });
        let takes_back_edges_and_entries =
            deepest.is_some_and(|around| around.header == target) && dominators.dominates(between, target);
        self.hang(between, Some(deepest.map_or(self.tree.root(), |around| around.header)));
        if takes_back_edges_and_entries {
            self.rediscover(body, dominators, target);
        }
    }

    /// `gone` was merged into its only predecessor, or was empty and its edges now lead straight to `successor`.
    pub fn dissolved(&mut self, gone: Block, successor: Block) {
        if self.headers.remove(gone) {
            let outside = self.tree.parent(gone);
            self.hang(successor, outside);
            self.move_children(gone, successor);
            self.headers.insert(successor);
        }
        self.hang(gone, None);
    }

    /// The end of `head` is now the new block `tail`.
    pub fn split(&mut self, head: Block, tail: Block) {
        let around =
            self.innermost(head).map(|around| around.header).or(self.tree.contains(head).then_some(self.tree.root()));
        self.hang(tail, around);
    }

    /// The `blocks` of a loop, headers first, have been copied without its back edge, and the copy lies in `around`.
    pub fn copied_trip(&mut self, blocks: &[Block], copy_of: impl Fn(Block) -> Block, around: Option<Loop>) {
        let outside = around.map_or(self.tree.root(), |around| around.header);
        self.hang(copy_of(blocks[0]), Some(outside));
        for &block in &blocks[1..] {
            let inner = self.tree.parent(block).filter(|&header| header != blocks[0]);
            self.hang(copy_of(block), Some(inner.map_or(outside, &copy_of)));
            if self.headers.contains(block) {
                self.headers.insert(copy_of(block));
            }
        }
    }

    /// The loop `old` has the same blocks, but is now entered at `new_header`.
    pub fn rotated(&mut self, old: Loop, new_header: Block) {
        let outside = self.tree.parent(old.header);
        self.hang(new_header, outside);
        self.move_children(old.header, new_header);
        self.hang(old.header, Some(new_header));
        self.headers.remove(old.header);
        self.headers.insert(new_header);
    }

    /// An edge from `from` to `to` is gone from a reducible function, and `lost` became unreachable.
    pub fn removed_edge(&mut self, body: &Body, dominators: &Dominators, from: Block, to: Block, lost: &[Block]) {
        let own = self.innermost(from);
        let shared = self.common(from, to);
        let still_goes_round = |around: Loop| body.successors(from).any(|other| self.contains(around, other));
        let leaves_loop = |around: Loop| {
            lost.iter().flat_map(|&block| body.successors(block)).any(|next| !self.contains(around, next))
        };
        let is_harmless = shared.is_none_or(|around| shared == own && still_goes_round(around) && !leaves_loop(around));
        let outermost = if is_harmless { None } else { self.around(from).last() };
        self.erased(lost);
        if let Some(outermost) = outermost {
            self.rediscover(body, dominators, outermost.header);
        }
    }

    /// Sorts the blocks of a [`Region`](crate::Region) into loops afresh. `reachable` has dominators first.
    pub(crate) fn recompute_region(
        &mut self,
        body: &Body,
        dominators: &Dominators,
        top: Block,
        region: &Blocks,
        reachable: &[Block],
    ) {
        for &block in region {
            self.headers.remove(block);
            self.hang(block, None);
        }
        let root = self.tree.root();
        self.discover(body, dominators, reachable, root);

        // A block is in the deepest of the loops around `top` that it can go on to.
        let ways_out = reachable.iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
        let ways_out = ways_out.filter(|(_, to)| !region.contains(to));
        let mut worklist: Vec<_> = ways_out.filter_map(|(from, to)| Some((from, self.common(top, to)?))).collect();
        let encloses = |one: Loop, other: Loop| self.contains(one, other.header);
        tiny_sort::stable::sort_by(&mut worklist, |&(_, one), &(_, other)| {
            encloses(other, one).cmp(&encloses(one, other))
        });
        let mut is_placed = vec![false; region.len()];
        while let Some((block, around)) = worklist.pop() {
            if region.get_index_of(&block).is_some_and(|index| !std::mem::replace(&mut is_placed[index], true)) {
                if self.tree.parent(block) == Some(root) {
                    self.hang(block, Some(around.header));
                }
                worklist.extend(body.predecessors(block).map(|from| (from, around)));
            }
        }
    }

    /// `blocks`, given headers first, are gone, and all other blocks are in the loops that they were in.
    pub fn erased(&mut self, blocks: &[Block]) {
        for &block in blocks.iter().rev() {
            self.headers.remove(block);
            self.hang(block, None);
        }
    }

    /// Sorts the blocks that hang from `header` into loops afresh.
    fn rediscover(&mut self, body: &Body, dominators: &Dominators, header: Block) {
        let outside = self.tree.parent(header).expect("a header is not the entry");
        let mut blocks: Vec<_> = self.tree.subtree(header).collect();
        for &block in blocks.iter().rev() {
            self.headers.remove(block);
            self.hang(block, None);
        }
        let is_member = |block: Block| !self.tree.contains(block);
        blocks.retain(|&block| !dominators.parent(block).is_some_and(is_member));
        let mut done = 0;
        while let Some(&block) = blocks.get(done) {
            blocks.extend(dominators.children(block).filter(|&child| is_member(child)));
            done += 1;
        }
        self.discover(body, dominators, &blocks, outside);
    }
}
