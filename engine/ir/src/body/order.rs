//! The order of blocks in the function and of instructions in a block.

use std::iter::successors;

use super::Body;
use crate::{Block, Inst, Opcode, Traits};

/// Where an instruction goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Start(Block),
    End(Block),
    Before(Inst),
    After(Inst),
}

/// The room left between the ranks of instructions added at either end of a block.
const RANK_GAP: u64 = 1 << 32;
/// The most room that an instruction added in the middle takes.
const RANK_STEP: u64 = 1 << 12;

impl Body {
    /// The first block.
    #[inline]
    pub fn entry(&self) -> Block {
        self.first_block.expect("a body has an entry block")
    }

    /// The blocks, in the order of the text.
    #[inline]
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone {
        successors(self.first_block.expand(), |&block| self.next_block(block))
    }

    /// The block after `block` in the text.
    #[inline]
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next.expand()
    }

    /// The block before `block` in the text.
    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].previous.expand()
    }

    /// Whether `block` is in the function. The id may come from a later state of it.
    #[inline]
    pub fn has_block(&self, block: Block) -> bool {
        self.blocks.get(block).is_some_and(|node| node.is_placed)
    }

    /// Whether `inst` is in the function. The id may come from a later state of it.
    #[inline]
    pub fn has_inst(&self, inst: Inst) -> bool {
        self.insts.get(inst).is_some_and(|node| node.block.is_some())
    }

    /// The block that holds `inst`.
    #[inline]
    pub fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block.expect("the instruction is in a block")
    }

    /// The instructions of `block`, without its debug records.
    #[inline]
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.insts_and_debug_records(block).filter(|&inst| self.opcode(inst) != Opcode::Debug)
    }

    /// All that stands in `block`.
    #[inline]
    pub fn insts_and_debug_records(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        successors(self.blocks[block].first.expand(), |&inst| self.insts[inst].next.expand())
    }

    /// The instructions after `inst` in its block.
    pub fn insts_after(&self, inst: Inst) -> impl Iterator<Item = Inst> + Clone {
        let all = successors(self.insts[inst].next.expand(), |&inst| self.insts[inst].next.expand());
        all.filter(|&inst| self.opcode(inst) != Opcode::Debug)
    }

    /// The instructions before `inst` in its block, nearest first.
    pub fn insts_before(&self, inst: Inst) -> impl Iterator<Item = Inst> + Clone {
        let all = successors(self.insts[inst].previous.expand(), |&inst| self.insts[inst].previous.expand());
        all.filter(|&inst| self.opcode(inst) != Opcode::Debug)
    }

    /// The last instruction of `block`, which in verified IR is its terminator.
    #[inline]
    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].last.expand()
    }

    /// The instruction that ends `block`.
    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self.last_inst(block).expect("a block ends in a terminator")
    }

    /// The phis that open `block`.
    #[inline]
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.insts(block).take_while(|&inst| self.opcode(inst) == Opcode::Phi)
    }

    /// The first instruction of `block` that is no phi.
    pub fn first_non_phi(&self, block: Block) -> Inst {
        self.insts(block).find(|&inst| self.opcode(inst) != Opcode::Phi).expect("a block ends in a terminator")
    }

    /// The exception pad that opens `block`, if one does.
    pub fn pad(&self, block: Block) -> Option<Inst> {
        Some(self.first_non_phi(block)).filter(|&inst| self.opcode(inst).is(Traits::PAD))
    }

    /// Whether `first` stands before `second`, which is in the same block.
    #[inline]
    pub fn comes_before(&self, first: Inst, second: Inst) -> bool {
        self.insts[first].rank < self.insts[second].rank
    }

    /// Puts `block` before `next`, or last. It may have had another place.
    pub fn place_block(&mut self, block: Block, next: Option<Block>) {
        self.remove_block(block);
        let previous = next.map_or(self.last_block, |next| self.blocks[next].previous).expand();
        self.blocks[block].is_placed = true;
        self.join_blocks(previous, Some(block));
        self.join_blocks(Some(block), next);
    }

    /// Takes `block` out of the function's order.
    pub fn remove_block(&mut self, block: Block) {
        if std::mem::take(&mut self.blocks[block].is_placed) {
            self.join_blocks(self.previous_block(block), self.next_block(block));
        }
    }

    fn join_blocks(&mut self, previous: Option<Block>, next: Option<Block>) {
        *previous.map_or(&mut self.first_block, |previous| &mut self.blocks[previous].next) = next.into();
        *next.map_or(&mut self.last_block, |next| &mut self.blocks[next].previous) = previous.into();
    }

    /// Puts `inst` at `position`. It may have had another place.
    #[inline]
    pub fn place_inst(&mut self, inst: Inst, position: Position) {
        self.remove_inst(inst);
        let (block, previous, next) = match position {
            Position::Start(block) => (block, None, self.blocks[block].first.expand()),
            Position::End(block) => (block, self.last_inst(block), None),
            Position::Before(next) => (self.block_of(next), self.insts[next].previous.expand(), Some(next)),
            Position::After(previous) => (self.block_of(previous), Some(previous), self.insts[previous].next.expand()),
        };
        self.insts[inst].block = block.into();
        self.join_insts(block, previous, Some(inst));
        self.join_insts(block, Some(inst), next);
        self.assign_rank(inst, previous, next);
    }

    /// Takes `inst` out of its block.
    #[inline]
    pub fn remove_inst(&mut self, inst: Inst) {
        let node = &mut self.insts[inst];
        if let Some(block) = node.block.take() {
            let (previous, next) = (node.previous.expand(), node.next.expand());
            self.join_insts(block, previous, next);
        }
    }

    #[inline]
    fn join_insts(&mut self, block: Block, previous: Option<Inst>, next: Option<Inst>) {
        let ends = &mut self.blocks[block];
        *previous.map_or(&mut ends.first, |previous| &mut self.insts[previous].next) = next.into();
        *next.map_or(&mut ends.last, |next| &mut self.insts[next].previous) = previous.into();
    }

    #[inline]
    fn assign_rank(&mut self, inst: Inst, previous: Option<Inst>, next: Option<Inst>) {
        let rank_of = |inst: Inst| self.insts[inst].rank;
        let mut rank = match (previous.map(rank_of), next.map(rank_of)) {
            (None, None) => 1 << 63,
            (Some(low), None) => low + RANK_GAP,
            (None, Some(high)) => high - RANK_GAP,
            (Some(low), Some(high)) => low + ((high - low) / 2).clamp(1, RANK_STEP),
        };
        self.insts[inst].rank = rank;
        let mut crowded = next;
        while let Some(node) = crowded.map(|inst| &mut self.insts[inst]).filter(|node| node.rank <= rank) {
            rank += RANK_STEP;
            node.rank = rank;
            crowded = node.next.expand();
        }
    }
}
