//! Putting a new block on one edge or on several edges to the same block.

use backedge_ir::{Block, Edge, Inst, InstData, Opcode, Position, Type, Use, all_the_same};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Editor;
use crate::{Derived, Mark};

impl Editor<'_, '_> {
    /// Puts a new block on `edge`, after its source in the text. The edge is not an `indirectbr`'s, nor one to a pad.
    pub fn split_edge(&mut self, edge: Edge, name: Derived<'_>) -> Block {
        let next = self.body.next_block(edge.from);
        self.interpose(&[edge], name, next, ".split")
    }

    /// Routes `edges`, which all lead to one block, through a new block that stands before `next` in the text.
    /// Phis that it needs are named with `phi_suffix`. No edge is an `indirectbr`'s, and the target is no pad.
    pub fn interpose(&mut self, edges: &[Edge], name: Derived<'_>, next: Option<Block>, phi_suffix: &str) -> Block {
        if self.would_give_second_entry(edges) {
            let hints = self.watch_hints(self.body.predecessors(self.body.target(edges[0])));
            self.dominators.take();
            self.loops.take();
            let between = self.route(edges, name, next, phi_suffix);
            self.settle_hints(hints, Some(between));
            return between;
        }
        let hints = self.watch_hints(edges.iter().map(|edge| edge.from));
        let between = self.route(edges, name, next, phi_suffix);
        self.settle_split_hints(hints, between);
        between
    }

    /// A block that takes a back edge of a loop, and some but not all of the ways in, leaves an irreducible cycle.
    fn would_give_second_entry(&self, edges: &[Edge]) -> bool {
        let [first, _, ..] = *edges else { return false };
        let (header, dominators) = (self.body.target(first), self.dominators());
        let enters = |edge: &Edge| !dominators.dominates(header, edge.from);
        let entering = || edges.iter().copied().filter(enters).count();
        edges.iter().any(|edge| dominators.is_back_edge(edge.from, header))
            && (1..self.body.edges_into(header).filter(enters).count()).contains(&entering())
    }

    /// Routes all the back edges of a loop through a new latch, which follows the first old one in the text, as in LLVM.
    pub fn merge_back_edges(&mut self, edges: &[Edge]) -> Block {
        let (header, next) = (self.body.target(edges[0]), self.body.next_block(edges[0].from));
        self.interpose_keeping_hints(edges, Derived::from(header, ".backedge"), next, ".be")
    }

    /// As [`interpose`](Self::interpose), for edges that leave every loop whole, where no historic policy applies.
    pub fn interpose_keeping_hints(
        &mut self,
        edges: &[Edge],
        name: Derived<'_>,
        next: Option<Block>,
        phi_suffix: &str,
    ) -> Block {
        let hints = self.watch_hints(edges.iter().map(|edge| edge.from));
        let between = self.route(edges, name, next, phi_suffix);
        self.settle_hints(hints, Some(between));
        between
    }

    /// Moves `at` and all after it to a new block, to which the old one then jumps. `at` is no phi and no pad.
    pub fn split_block(&mut self, at: Inst, name: Derived<'_>) -> Block {
        let head = self.body.block_of(at);
        let next = self.body.next_block(head);
        let tail = self.create_block(name, head, next);
        for inst in self.body.insts_and_debug_records(head).skip_while(|&inst| inst != at).collect::<Vec<_>>() {
            self.place_inst(inst, Position::End(tail));
        }
        for successor in self.body.successors(tail).collect::<SmallVec<[_; 4]>>() {
            self.relabel_edge(successor, head, tail);
        }
        self.end_in_jump(head, tail, at);
        self.dominators.get_mut().into_iter().for_each(|dominators| dominators.split(head, tail));
        self.loops.get_mut().into_iter().for_each(|loops| loops.split(head, tail));
        tail
    }

    /// The jump has the source location of `like`.
    pub(super) fn end_in_jump(&mut self, block: Block, target: Block, like: Inst) {
        let data = InstData { location: self.body[like].location, ..InstData::new(Opcode::Br, Type::VOID) };
        self.create_inst(data, &[target.into()], Position::End(block));
    }

    fn route(&mut self, edges: &[Edge], name: Derived<'_>, next: Option<Block>, phi_suffix: &str) -> Block {
        let target = self.body.target(edges[0]);
        let between = self.create_block(name, target, next);
        let branch = self.body.terminator(edges[0].from);
        self.end_in_jump(between, target, branch);
        for &edge in edges {
            let Use { user, index } = self.body.edge_operand(edge);
            self.write_operand(user, index, between);
            self.mark(Mark::Split { edge, to: target, between });
        }
        let view = &mut self.cx.view;
        if let Some(dominators) = view.dominators.get_mut() {
            dominators.inserted_before(view.body, between, target);
            if let Some(loops) = view.loops.get_mut() {
                loops.inserted_before(view.body, dominators, between, target);
            }
        }
        for phi in self.phis(target) {
            self.route_inputs(phi, edges, between, phi_suffix);
        }

        between
    }

    /// As [`interpose`](Self::interpose), for a target that opens with a `landingpad`. Only unwind edges may reach a
    /// pad, so the new block gets a copy of it, and so do further new blocks for the other edges.
    pub fn interpose_landing_pad(&mut self, edges: &[Edge], suffix: &str) -> Block {
        let target = self.body.target(edges[0]);
        let pad = self.body.first_non_phi(target);
        let first = self.interpose(edges, Derived::from(target, suffix), Some(target), ".ph");
        let mut copies = vec![(self.copy_pad(pad, first, suffix), first)];
        // One block for both kinds would give a loop at the target a second way in.
        let others = self.body.edges_into(target).filter(|edge| edge.from != first);
        let (back, entering): (Vec<_>, Vec<_>) =
            others.partition(|edge| self.dominators().is_back_edge(edge.from, target));
        let suffix = format!("{suffix}.split-lp");
        for group in [entering, back].into_iter().filter(|group| !group.is_empty()) {
            let block = self.interpose(&group, Derived::from(target, &suffix), Some(target), ".ph");
            copies.push((self.copy_pad(pad, block, &suffix), block));
        }
        if copies.len() > 1 && self.body.is_used(pad) {
            let ty = self.body[pad].ty;
            let phi = self.create_phi(ty, Derived::Plain("lpad.phi"), Position::Start(target));
            copies.iter().for_each(|&(copy, block)| self.add_incoming(phi, copy, block));
            self.replace(pad, phi);
        } else if copies.len() > 1 {
            self.erase(pad);
        } else {
            self.replace(pad, copies[0].0);
        }
        first
    }

    fn copy_pad(&mut self, pad: Inst, block: Block, suffix: &str) -> Inst {
        let (data, clauses) = (self.body[pad], self.body.operands(pad).to_vec());
        let position = Position::Before(self.body.terminator(block));
        self.insert(data, Derived::Plain(&format!("lpad{suffix}")), &clauses, position)
    }

    /// Gives `phi` one input from `between` in place of those of `edges`.
    fn route_inputs(&mut self, phi: Inst, edges: &[Edge], between: Block, suffix: &str) {
        let slot = self.incoming_index(phi, edges[0].from);
        let mut inputs: SmallVec<[_; 4]> = SmallVec::from_slice(&[(self.body.operand(phi, slot), edges[0].from)]);
        self.write_operand(phi, slot + 1, between);
        if edges.len() > 1 {
            let mut wanted = FxHashMap::<Block, usize>::default();
            edges[1..].iter().for_each(|edge| *wanted.entry(edge.from).or_default() += 1);
            self.remove_incoming(phi, |value, from| {
                let Some(count) = wanted.get_mut(&from).filter(|count| **count > 0) else { return false };
                *count -= 1;
                inputs.push((value, from));
                true
            });
            inputs[1..].reverse();
        }
        if all_the_same(inputs.iter().map(|input| input.0)).is_some_and(|only| !self.would_escape(only, between)) {
            return;
        }
        let (ty, position) = (self.body[phi].ty, Position::Before(self.body.terminator(between)));
        let merged = self.create_phi(ty, Derived::from(phi, suffix), position);
        inputs.into_iter().for_each(|(value, from)| self.add_incoming(merged, value, from));
        let slot = self.incoming_index(phi, between);
        self.write_operand(phi, slot, merged);
    }
}
