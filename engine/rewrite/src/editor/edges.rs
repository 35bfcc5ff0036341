//! Changing where a block goes.

use backedge_analysis::Region;
use backedge_ir::{Block, Edge, Inst, InstData, Opcode, Position, Type, Use, Value, sym};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Editor;
use crate::{Derived, View};

type Targets = SmallVec<[Block; 4]>;

/// Dynamic, so that the code that keeps phis and analyses exists once.
type PhiInput<'a> = &'a mut dyn FnMut(&View<'_>, Inst) -> Value;

impl Editor<'_, '_> {
    /// A block that nothing reaches yet and that ends in `unreachable`, before `next` in the text.
    pub fn add_block(&mut self, name: Derived<'_>, origin: Block, next: Option<Block>) -> Block {
        let block = self.create_block(name, origin, next);
        self.create_inst(InstData::new(Opcode::Unreachable, Type::VOID), &[], Position::End(block));
        block
    }

    /// Ends `block` in another terminator, which gives no value and has no weights.
    /// `input` gives the value for each phi of a block that was no successor before.
    pub fn set_terminator(
        &mut self,
        block: Block,
        opcode: Opcode,
        operands: &[Value],
        mut input: impl FnMut(&View<'_>, Inst) -> Value,
    ) {
        self.replace_terminator(block, opcode, operands, &mut input);
    }

    fn replace_terminator(&mut self, block: Block, opcode: Opcode, operands: &[Value], input: PhiInput<'_>) {
        // It keeps its id, so that it shows as changed and not as replaced.
        let terminator = self.body.terminator(block);
        if self.body.is_used(terminator) {
            let poison = self.poison_like(terminator);
            self.replace_uses(terminator, poison);
        }
        let targets: Targets = operands.iter().filter_map(|operand| operand.as_block()).collect();
        self.change_edges(block, &targets, input, &mut |edit| {
            let InstData { location, attachments, .. } = edit.body[terminator];
            let hint = edit.context.attached(attachments, sym::LLVM_LOOP).map(|hint| (sym::LLVM_LOOP, hint));
            let attachments = edit.context.attachments(hint.as_slice());
            edit.truncate_operands(terminator, 0);
            edit.set_data(terminator, InstData { location, attachments, ..InstData::new(opcode, Type::VOID) });
            operands.iter().for_each(|&operand| edit.push_operand(terminator, operand));
        });
    }

    /// Leads `edge` to `target`, with its weight. `input` is as for [`set_terminator`](Self::set_terminator).
    pub fn redirect(&mut self, edge: Edge, target: Block, mut input: impl FnMut(&View<'_>, Inst) -> Value) {
        let Use { user, index } = self.body.edge_operand(edge);
        let targets = self.body.edges_from(edge.from).map(|(other, to)| if other == edge { target } else { to });
        self.change_edges(edge.from, &targets.collect::<Targets>(), &mut input, &mut |edit| {
            edit.write_operand(user, index, target)
        });
    }

    /// `change` gives `block` the successors `new`. The phis of a block that loses its last predecessor are erased.
    fn change_edges(&mut self, block: Block, new: &[Block], input: PhiInput<'_>, change: &mut dyn FnMut(&mut Self)) {
        let hints = self.watch_hints_around(block, new);
        let old: Targets = self.body.successors(block).collect();
        change(self);
        let mut counts = FxHashMap::<Block, [usize; 2]>::default();
        old.iter().for_each(|&to| counts.entry(to).or_default()[0] += 1);
        new.iter().for_each(|&to| counts.entry(to).or_default()[1] += 1);

        let (mut added, mut removed) = (Targets::new(), Targets::new());
        for &to in new.iter().chain(&old) {
            let Some([before, after]) = counts.remove(&to) else { continue };
            for phi in self.phis(to).into_iter().filter(|_| after > before) {
                let value = if before == 0 {
                    input(self, phi)
                } else {
                    self.body.operand(phi, self.incoming_index(phi, block))
                };
                (before..after).for_each(|_| self.add_incoming(phi, value, block));
            }
            (after..before).for_each(|_| self.forget_edge(block, to));
            added.extend((before == 0).then_some(to));
            removed.extend((after == 0).then_some(to));
        }
        for &to in removed.iter().filter(|&&to| self.body.predecessors(to).len() == 0).collect::<Vec<_>>() {
            self.phis(to).into_iter().for_each(|phi| self.discard(phi));
        }
        if self.update_analyses(block, &old, &added, &removed).is_none() {
            self.dominators.take();
            self.loops.take();
        }
        let hints = if added.is_empty() || !self.forgets_threaded_latches() { hints } else { hints.forgotten() };
        self.settle_hints(hints, None);
    }

    /// `None` if they have to be computed afresh. What is done in place is losing one successor, and gaining some that
    /// only skip an old one.
    fn update_analyses(&mut self, from: Block, old: &[Block], added: &[Block], removed: &[Block]) -> Option<()> {
        let view = &mut self.cx.view;
        let (body, dominators) = (&*view.body, view.dominators.get_mut()?);
        if !dominators.is_reachable(from) || added.is_empty() && removed.is_empty() {
            return Some(());
        }
        if removed.len() > 1 {
            return None;
        }
        if !added.is_empty() {
            let is_header = |block: Block| {
                dominators.dominates(block, from)
                    || body.predecessors(block).any(|other| dominators.is_back_edge(other, block))
            };
            let leads_to_all = |block: Block| added.iter().all(|&to| body.successors(block).any(|next| next == to));
            old.iter().find(|&&skipped| leads_to_all(skipped) && !is_header(skipped))?;
        }
        // The blocks of an irreducible cycle vouch for each other, so updating them one by one can stop short.
        if dominators.maybe_irreducible() {
            let region = Region::of_rerouting(body, dominators, from, removed.first().copied(), added);
            let is_mended =
                dominators.is_worth_mending(body, &region) && region.mend(body, dominators, view.loops.get_mut());
            return is_mended.then_some(());
        }
        added.iter().for_each(|&to| dominators.added_shortcut(body, to));
        for &to in removed {
            let lost = dominators.removed_edge(body, from, to);
            view.loops.get_mut().into_iter().for_each(|loops| loops.removed_edge(body, dominators, from, to, &lost));
        }
        Some(())
    }
}
