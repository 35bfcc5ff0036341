//! Getting rid of a block without changing which paths there are.

use backedge_analysis::hint_on;
use backedge_ir::{Block, Position, Use};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Editor;
use crate::Mark;

impl Editor<'_, '_> {
    /// Appends `block` to its only predecessor, whose branch leads nowhere else.
    pub fn merge_into_predecessor(&mut self, block: Block) {
        let into = self.body.unique_predecessor(block).expect("the block has one predecessor");
        if let Some(hint) = hint_on(self.context, self.body, into) {
            self.mark(Mark::HintDropped { hint, header: None });
        }
        self.fold_single_entry_phis(block);
        let branch = self.body.terminator(into);
        self.remove_inst(branch);
        for successor in self.body.successors(block).collect::<SmallVec<[_; 4]>>() {
            self.relabel_edge(successor, block, into);
        }
        for inst in self.body.insts_and_debug_records(block).collect::<SmallVec<[_; 16]>>() {
            self.place_inst(inst, Position::End(into));
        }
        self.finish_dissolving(block, into);
    }

    /// Leads the edges into `block`, which holds only phis and a `br`, straight to its successor.
    ///
    /// A predecessor of both must bring the same values both ways, and unless the successor has no other predecessor,
    /// only its phis may use those of `block`.
    pub fn bypass(&mut self, block: Block) {
        let branch = self.body.terminator(block);
        let successor = self.body.unique_successor(block).expect("the block ends in a br");
        let sources: SmallVec<[_; 4]> = self.body.predecessors(block).collect();
        let hints = self.watch_hints_for_bypass(block, successor);
        if sources.len() > 1 && sources.iter().any(|&from| self.dominators().is_back_edge(from, block)) {
            self.mark(Mark::HeaderMoved { from: block, to: successor });
        }
        if self.body.predecessors(successor).len() == 1 {
            self.fold_single_entry_phis(successor);
            for phi in self.phis(block).into_iter().rev() {
                self.place_inst(phi, Position::Start(successor));
            }
        } else {
            self.spread_inputs(block, successor, &sources);
        }
        self.remove_inst(branch);
        for Use { user, index } in self.body.uses(block).collect::<SmallVec<[_; 4]>>() {
            self.write_operand(user, index, successor);
        }
        for inst in self.body.insts_and_debug_records(block).collect::<SmallVec<[_; 8]>>() {
            self.discard(inst);
        }
        // If the block was an entry of an irreducible cycle, an edge into it may now close a loop.
        if let Some(dominators) = self.dominators.get().filter(|dominators| dominators.maybe_irreducible())
            && !dominators.dominates(successor, block)
            && sources
                .iter()
                .any(|&from| dominators.is_back_edge(from, successor) && !dominators.dominates(block, from))
        {
            self.loops.take();
        }
        self.finish_dissolving(block, successor);
        self.settle_hints(hints, None);
    }

    /// Gives each phi of `successor` an input for each of `sources`, in place of the one from `block`.
    fn spread_inputs(&mut self, block: Block, successor: Block, sources: &[Block]) {
        for phi in self.phis(successor) {
            let slot = self.incoming_index(phi, block);
            let passed = self.body.operand(phi, slot);
            let own_phi = passed.as_inst().filter(|&inst| self.body.block_of(inst) == block);
            let by_source: FxHashMap<_, _> = own_phi
                .into_iter()
                .flat_map(|own| self.body.incoming(own))
                .map(|(value, from)| (from, value))
                .collect();
            let value_from = |from: Block| by_source.get(&from).copied().unwrap_or(passed);
            self.write_operand(phi, slot, value_from(sources[0]));
            self.write_operand(phi, slot + 1, sources[0]);
            sources[1..].iter().for_each(|&from| self.add_incoming(phi, value_from(from), from));
        }
    }

    fn finish_dissolving(&mut self, gone: Block, into: Block) {
        self.remove_block(gone);
        self.mark(Mark::Merged { gone, into });
        if let Some(dominators) = self.dominators.get_mut() {
            dominators.dissolved(gone);
        }
        if let Some(loops) = self.loops.get_mut() {
            loops.dissolved(gone, into);
        }
    }
}
