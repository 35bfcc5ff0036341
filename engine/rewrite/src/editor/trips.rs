//! Copying the trips of a loop that is in LCSSA form and has a preheader and a single latch of its own.

use backedge_analysis::{Loop, loop_in_reverse_postorder};
use backedge_ir::{Block, Edge, Inst, Use, Value};

use super::{Cloned, Editor};
use crate::Derived;

/// A loop as it was before any copy was made.
struct Original {
    of: Loop,
    blocks: Vec<Block>,
    back_edge: Edge,
    phis: Vec<Inst>,
    /// Each block after the loop whose immediate dominator is in it, with the last block of a trip that is on every
    /// path both to there and to the next trip.
    after: Vec<(Block, Block)>,
}

impl Editor<'_, '_> {
    /// Makes the back edge of `of` lead through `extra` copies of its blocks before it comes to the header. Each copy
    /// keeps its exits.
    pub fn repeat_trips(&mut self, of: Loop, extra: u32) -> Vec<Cloned> {
        let original = self.original(of);
        let (Edge { from: latch, index }, mut copies) = (original.back_edge, Vec::<Cloned>::new());
        let next = self.body.next_block(latch);
        let mut inputs = self.inputs(&original.phis, latch);
        let (carried, mut last) = (inputs.clone(), latch);
        for number in 1..=extra {
            let copy = self.copy_trip(&original, &inputs, &format!(".{number}"), next, (last, Some(of)));
            inputs = carried.iter().map(|&value| copy.value(value)).collect();
            last = copy.block(latch);
            copies.push(copy);
        }
        let sources = [latch].into_iter().chain(copies.iter().map(|copy| copy.block(latch)));
        let targets = copies.iter().map(|copy| copy.block(of.header)).chain([of.header]);
        sources.zip(targets).for_each(|(from, to)| self.lead(Edge { from, index }, to));
        self.hand_over(&original, latch, last, &inputs);
        self.move_dominated(original.after);
        copies
    }

    /// Runs the first trip of `of` in a copy before it, and gives the loop a new preheader. Its exits are then shared
    /// with the copy.
    pub fn peel_trip(&mut self, of: Loop) -> Cloned {
        let original = self.original(of);
        let preheader = self.loops().preheader(self.body, of).expect("the loop has a preheader");
        let (Edge { from: latch, index }, around) = (original.back_edge, self.loops().parent(of));
        let (starts, next) = (self.inputs(&original.phis, preheader), self.body.next_block(preheader));
        let copy = self.copy_trip(&original, &starts, ".peel", next, (preheader, around));
        let onward = Edge { from: copy.block(latch), index };
        self.lead(Edge { from: preheader, index: 0 }, copy.block(of.header));
        self.lead(onward, of.header);
        let inputs: Vec<_> = self.inputs(&original.phis, latch).into_iter().map(|value| copy.value(value)).collect();
        self.hand_over(&original, preheader, onward.from, &inputs);
        let after = original.after.iter().map(|&(block, above)| (block, copy.block(above)));
        self.move_dominated(after.chain([(of.header, onward.from)]));
        self.interpose(&[onward], Derived::from(of.header, ".peel.next"), next, ".peel");
        copy
    }

    /// Debug records after the loop are not bound by LCSSA form, and would name the value of the wrong trip.
    pub fn forget_debug_values_after(&mut self, of: Loop) {
        let (body, loops) = (self.body(), self.loops());
        let records = loops.blocks(of).flat_map(|block| body.insts(block)).flat_map(|inst| body.debug_uses(inst));
        for operand in records.filter(|it| !loops.contains(of, body.block_of(it.user))).collect::<Vec<_>>() {
            let value = self.body.operand(operand.user, operand.index);
            let poison = self.poison_like(value);
            self.set_operand(operand, poison);
        }
    }

    fn original(&mut self, of: Loop) -> Original {
        self.forget_debug_values_after(of);
        let (body, loops, dominators) = (self.body(), self.loops(), self.dominators());
        let blocks = loop_in_reverse_postorder(body, loops, of);
        let back_edge = loops.back_edges(body, of).next().expect("a loop has a back edge");
        let dominated = blocks.iter().flat_map(|&block| dominators.children(block).map(move |child| (child, block)));
        let after = dominated
            .filter(|&(child, _)| !loops.contains(of, child))
            .map(|(child, above)| (child, dominators.common(above, back_edge.from)))
            .collect();
        Original { of, back_edge, phis: body.phis(of.header).collect(), after, blocks }
    }

    fn inputs(&self, phis: &[Inst], from: Block) -> Vec<Value> {
        phis.iter().map(|&phi| self.body.operand(phi, self.incoming_index(phi, from))).collect()
    }

    /// A copy in which the header's phis are `inputs`. It is to be entered from `entry`, and to be part of `around`.
    fn copy_trip(
        &mut self,
        Original { of, blocks, phis, .. }: &Original,
        inputs: &[Value],
        suffix: &str,
        next: Option<Block>,
        (entry, around): (Block, Option<Loop>),
    ) -> Cloned {
        let mut copy = self.clone_region(blocks, suffix, next);
        self.cx.pending_hints.retain(|&(header, _)| header != copy.block(of.header));
        for (&phi, &input) in phis.iter().zip(inputs) {
            self.replace(copy.inst(phi), input);
            copy.0.insert(phi.into(), input);
        }
        let copy_of = |block| copy.block(block);
        self.dominators.get_mut().into_iter().for_each(|dominators| dominators.copied(blocks, copy_of, entry));
        self.loops.get_mut().into_iter().for_each(|loops| loops.copied_trip(blocks, copy_of, around));
        copy
    }

    fn lead(&mut self, edge: Edge, target: Block) {
        let Use { user, index } = self.body.edge_operand(edge);
        self.write_operand(user, index, target);
    }

    /// Makes the header's phis take `inputs` from `new`, in place of what they took from `old`.
    fn hand_over(&mut self, original: &Original, old: Block, new: Block, inputs: &[Value]) {
        original.phis.iter().zip(inputs).for_each(|(&phi, &input)| self.set_incoming(phi, old, input));
        self.relabel_edge(original.of.header, old, new);
    }

    fn move_dominated(&mut self, moves: impl IntoIterator<Item = (Block, Block)>) {
        if let Some(dominators) = self.dominators.get_mut() {
            moves.into_iter().for_each(|(block, dominator)| dominators.moved(block, dominator));
        }
    }
}
