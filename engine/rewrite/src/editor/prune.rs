//! Taking edges and blocks away.

use backedge_analysis::branch_weights;
use backedge_ir::{Block, Edge, InstData, Opcode, Type, Value, all_the_same, sym};
use smallvec::SmallVec;

use super::Editor;

impl Editor<'_, '_> {
    /// Makes the `br`, `switch` or `indirectbr` that `kept` leaves always take it.
    pub fn keep_only_edge(&mut self, kept: Edge) {
        let target = self.body.target(kept);
        let dropped = self.body.edges_from(kept.from).filter(|&(edge, _)| edge != kept).map(|(_, to)| to).collect();
        self.rewrite_terminator(kept.from, Opcode::Br, &[target.into()], dropped);
    }

    /// Ends `block`, which cannot be reached, in `unreachable`.
    pub fn cut_off(&mut self, block: Block) {
        let (terminator, dropped) = (self.body.terminator(block), self.body.successors(block).collect());
        if self.body.is_used(terminator) {
            let poison = self.poison_like(terminator);
            self.replace_uses(terminator, poison);
        }
        self.rewrite_terminator(block, Opcode::Unreachable, &[], dropped);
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

    /// The terminator keeps its id, so that it shows as changed and not as replaced.
    fn rewrite_terminator(&mut self, block: Block, opcode: Opcode, operands: &[Value], dropped: SmallVec<[Block; 4]>) {
        let hints = self.watch_hints_for_removal([block]);
        let terminator = self.body.terminator(block);
        let InstData { location, attachments, .. } = self.body[terminator];
        let hint = self.context.attached(attachments, sym::LLVM_LOOP).map(|hint| (sym::LLVM_LOOP, hint));
        let attachments = self.context.attachments(hint.as_slice());
        self.truncate_operands(terminator, 0);
        self.set_data(terminator, InstData { location, attachments, ..InstData::new(opcode, Type::VOID) });
        operands.iter().for_each(|&operand| self.push_operand(terminator, operand));
        for &to in &dropped {
            self.forget_edge(block, to);
            if self.body.predecessors(to).len() == 0 {
                self.phis(to).into_iter().for_each(|phi| self.discard(phi));
            }
        }
        self.note_removed_edges(block, dropped.into_iter().filter(|&to| !operands.contains(&to.into())));
        self.settle_hints(hints, None);
    }

    fn note_removed_edges(&mut self, from: Block, targets: impl Iterator<Item = Block> + Clone) {
        let view = &mut self.cx.view;
        let Some(dominators) = view.dominators.get_mut().filter(|dominators| dominators.is_reachable(from)) else {
            return;
        };
        // The blocks of an irreducible cycle vouch for each other, so updating them one by one can stop short.
        let Some(to) = all_the_same(targets.clone()).filter(|_| !dominators.maybe_irreducible()) else {
            if targets.count() > 0 {
                view.dominators.take();
                view.loops.take();
            }
            return;
        };
        let lost = dominators.removed_edge(view.body, from, to);
        if let Some(loops) = view.loops.get_mut() {
            loops.removed_edge(view.body, dominators, from, to, &lost);
        }
    }
}
