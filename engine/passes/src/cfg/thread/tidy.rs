//! Clearing up: blocks that threading has left dead, empty or in a straight line.

use backedge_ir::{Block, Inst, Opcode, Type, all_the_same, sym};
use backedge_rewrite::{Editor, View, reasons};
use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::Threader;
use crate::cfg::simplify::{can_merge_into_predecessor, empty_block};

reasons! {
    straight_line(first: Block, second: Block) = "Merge {first} and {second}", "{first} always goes on to {second}, and nothing else does.";
    orphan(block: Block) = "Delete the unreachable block {block}", "No edge leads to it any more.";
}

/// The second block of a merge keeps its name, as in LLVM, unless that would move more instructions than this.
const MOST_MOVED: usize = 64;

/// What was unreachable before the pass is none of its business.
pub(super) fn dead_blocks(view: &View<'_>) -> EntitySet<Block> {
    let mut dead = EntitySet::new();
    dead.extend(view.body().blocks().filter(|&block| !view.dominators().is_reachable(block)));
    dead
}

impl Threader<'_, '_> {
    /// Gives the merged block.
    pub(super) fn merge_with_predecessor(&mut self, block: Block) -> Option<Block> {
        let body = self.cx.body();
        let first = body.unique_predecessor(block).filter(|_| can_merge_into_predecessor(body, block))?;
        // A convergence token has to be made before anything convergent in its block.
        if body
            .insts(block)
            .any(|inst| body[inst].ty == Type::TOKEN && body.call_has(self.cx.context(), inst, sym::CONVERGENT))
        {
            return None;
        }
        let has_to_stay =
            first == body.entry() || body.is_address_taken(first) || body.insts(first).nth(MOST_MOVED).is_some();
        self.ranges.forget_block(first);
        self.ranges.forget_block(block);
        if has_to_stay {
            self.cx.apply(block, straight_line(first, block), |edit| edit.merge_into_predecessor(block));
            self.profile.branches_anew(self.cx, first, self.profile.of_block(block));
            return Some(first);
        }
        self.cx.apply(block, straight_line(first, block), |edit| edit.absorb_predecessor(block));
        self.headers.merged(first, block);
        Some(block)
    }

    pub(super) fn remove_if_idle(&mut self, block: Block) {
        let body = self.cx.body();
        if block == body.entry() {
            return;
        }
        if body.predecessors(block).len() == 0 {
            if body.pad(block).is_none_or(|pad| body.opcode(pad) == Opcode::LandingPad) {
                let successors: SmallVec<[_; 4]> = body.successors(block).collect();
                self.cx.apply(block, orphan(block), |edit| {
                    edit.erase_unreachable(&[block]);
                    successors.iter().for_each(|&to| fold_trivial_phis(edit, to));
                });
                successors.into_iter().for_each(|to| self.ranges.forget_from(self.cx.body(), to));
            }
        } else if let Some(next) = body.unique_successor(block)
            && self.cx.dominators().is_reachable(block)
            && !self.headers.protects(block)
            && !self.headers.protects(next)
            && empty_block::remove(self.cx, block, &mut EntitySet::new())
        {
            self.headers.merged(block, next);
        }
    }
}

/// Replaces the phis of `block` that have one value left to choose from.
pub(super) fn fold_trivial_phis(edit: &mut Editor<'_, '_>, block: Block) {
    for phi in edit.phis(block) {
        let (body, own) = (edit.body(), Inst::into(phi));
        let only = all_the_same(body.incoming(phi).map(|(value, _)| value).filter(|&value| value != own));
        if let Some(only) = only.filter(|&only| edit.dominators().dominates_inst(body, only, phi)) {
            edit.replace(phi, only);
        }
    }
}
