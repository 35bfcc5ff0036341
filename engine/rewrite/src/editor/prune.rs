//! Taking edges and blocks away.

use backedge_analysis::branch_weights;
use backedge_ir::{Block, Edge, Opcode, Value};
use smallvec::SmallVec;

use super::Editor;

impl Editor<'_, '_> {
    /// Ends `block` in another terminator, which leads only to blocks that the old one led to.
    pub fn narrow_terminator(&mut self, block: Block, opcode: Opcode, operands: &[Value]) {
        self.set_terminator(block, opcode, operands, |_, _| unreachable!("no edge is new"));
    }

    /// Makes the `br`, `switch` or `indirectbr` that `kept` leaves always take it.
    pub fn keep_only_edge(&mut self, kept: Edge) {
        let target = self.body.target(kept);
        self.narrow_terminator(kept.from, Opcode::Br, &[target.into()]);
    }

    /// Ends `block` in `unreachable`.
    pub fn cut_off(&mut self, block: Block) {
        self.narrow_terminator(block, Opcode::Unreachable, &[]);
    }

    /// Removes the cases of the switch in `block` that lead where its default does.
    pub fn remove_cases_to_default(&mut self, block: Block) {
        let switch = self.body.terminator(block);
        let targets: Vec<_> = self.body.successors(block).collect();
        let mut weights: Option<Vec<_>> =
            branch_weights(self.context, self.body, block).map(|weights| weights.into_iter().map(u64::from).collect());
        for index in (1..targets.len()).rev().filter(|&index| targets[index] == targets[0]) {
            self.swap_remove_pair(switch, 2 * index);
            self.forget_edge(block, targets[0]);
            if let Some(weights) = &mut weights {
                weights[0] += weights.swap_remove(index);
            }
        }
        if let Some(weights) = weights {
            self.set_weights(block, &weights);
        }
    }

    /// Erases `blocks`, which cannot be reached and have no predecessor but each other.
    pub fn erase_unreachable(&mut self, blocks: &[Block]) {
        for &block in blocks {
            self.remove_block(block);
        }
        for &block in blocks {
            let survivors: SmallVec<[_; 4]> =
                self.body.successors(block).filter(|&to| self.body.has_block(to)).collect();
            survivors.into_iter().for_each(|to| self.forget_edge(block, to));
        }
        let insts: Vec<_> = blocks.iter().flat_map(|&block| self.body.insts_and_debug_records(block)).collect();
        insts.iter().for_each(|&inst| self.truncate_operands(inst, 0));
        insts.into_iter().for_each(|inst| self.discard(inst));
    }
}
