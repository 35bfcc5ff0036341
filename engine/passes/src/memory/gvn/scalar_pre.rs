//! Removes a computation that all predecessors but one have made, by making it in that one too.

use backedge_analysis::is_speculatable;
use backedge_ir::{Block, Edge, Inst, InstData, Opcode, Position, Value};
use backedge_rewrite::{Derived, reasons};
use smallvec::SmallVec;

use super::{Gvn, PRE};
use crate::memory::{expression::Number, fits_in_phi, may_stop};

reasons! {
    computed_everywhere(inst: Inst, block: Block) = "Replace {inst} with a phi", "Every predecessor of {block} has already computed it.";
    compute_on_edge(inst: Inst, from: Block, block: Block) = "Move {inst} up into {from}",
        "The other predecessors of {block} have already computed it. With a copy in {from} all have, and a phi replaces it.";
    room_for_copy(from: Block, to: Block, inst: Inst) = "Split the critical edge {from} → {to}",
        "The other predecessors of {to} have already computed {inst}. A copy must run on this edge alone, and so needs a block.";
    many_predecessors_lack(inst: Inst, block: Block) = "Keep {inst}",
        "Some predecessors of {block} have computed it, but more than one has not. More than one copy would grow the code.";
    no_room_for_copy(inst: Inst, from: Block, to: Block) = "Keep {inst}", "Only the edge {from} → {to} lacks it, and cannot take a copy.";
    guarded_copy(inst: Inst) = "Keep {inst}", "Only one predecessor lacks it, but it may trap, and something before it may never return.";
    lacks_operand(inst: Inst, from: Block) = "Keep {inst}", "Only {from} lacks it, but that block lacks one of its operands too.";
}

/// A block with more predecessors is left alone, since each of its instructions would ask them all.
const MOST_PREDECESSORS: usize = 100;

/// How far back an instruction that may not return is looked for, before one is assumed.
const GUARD_DISTANCE: usize = 200;

impl Gvn<'_, '_> {
    pub(super) fn complete_partial_redundancies(&mut self, block: Block) {
        if self.is_forward_join(block) {
            for inst in self.cx.body().insts(block).collect::<SmallVec<[_; 32]>>() {
                self.complete(inst, true);
            }
        }
    }

    /// An index that becomes a phi lets the address of `load` be followed into the predecessors.
    pub(super) fn complete_indices(&mut self, load: Inst) {
        let body = self.cx.body();
        let Some(address) = body.defined_by(body.operand(load, 0), Opcode::GetElementPtr) else { return };
        for position in 1..body.operands(address).len() {
            if let Value::Inst(index) = self.cx.body().operand(address, position)
                && self.settings.flag(&PRE)
                && self.is_forward_join(self.cx.body().block_of(index))
            {
                self.complete(index, false);
            }
        }
    }

    /// On a back edge a copy would run as often as the original.
    fn is_forward_join(&self, block: Block) -> bool {
        let body = self.cx.body();
        (2..=MOST_PREDECESSORS).contains(&body.predecessors(block).len())
            && body.pad(block).is_none()
            && body.predecessors(block).all(|from| (1..self.rank[block]).contains(&self.rank[from]))
    }

    fn complete(&mut self, inst: Inst, may_split: bool) {
        let (context, body) = (self.cx.context(), self.cx.body());
        let (block, number) = (body.block_of(inst), self.numbering.of(inst.into()));
        // A phi of comparisons would take the result out of the flags, and one of addresses out of the access.
        if !matches!(number, Number::Computed(_))
            || matches!(body.opcode(inst), Opcode::Phi | Opcode::ICmp | Opcode::FCmp | Opcode::GetElementPtr)
            || !fits_in_phi(self.cx, body[inst].ty)
            || body.has_side_effects(context, inst)
        {
            return;
        }
        let inputs: SmallVec<[_; 4]> =
            body.edges_into(block).map(|edge| (edge, self.leader_on(edge, inst.into()))).collect();
        let mut lacking = inputs.iter().filter(|input| input.1.is_none()).map(|input| input.0);
        match (lacking.next(), lacking.count()) {
            (None, _) => self.merge_into_phi(inst, &inputs, None),
            (Some(edge), 0) => self.copy_to(inst, edge, inputs, may_split),
            (Some(_), more) if more + 1 < inputs.len() => self.cx.decline(inst, many_predecessors_lack(inst, block)),
            _ => {}
        }
    }

    /// What has, before `edge`, the value that `value` has after it.
    fn leader_on(&self, edge: Edge, value: Value) -> Option<Value> {
        let body = self.cx.body();
        let block = body.target(edge);
        match value.as_inst().filter(|&inst| body.block_of(inst) == block) {
            None => Some(value),
            Some(phi) if body.opcode(phi) == Opcode::Phi => body.incoming_from(phi, edge.from),
            Some(_) => {
                self.numbering.leader(self.cx, self.numbering.translated(self.cx, value, block, edge.from)?, edge.from)
            }
        }
    }

    fn copy_to(
        &mut self,
        inst: Inst,
        mut edge: Edge,
        mut inputs: SmallVec<[(Edge, Option<Value>); 4]>,
        may_split: bool,
    ) {
        let (context, body) = (self.cx.context(), self.cx.body());
        let block = body.block_of(inst);
        let is_guarded = body
            .insts_before(inst)
            .enumerate()
            .any(|(distance, other)| distance == GUARD_DISTANCE || may_stop(self.cx, other));
        if is_guarded && !is_speculatable(context, body, inst) {
            return self.cx.decline(inst, guarded_copy(inst));
        }
        let operands: Option<SmallVec<[_; 4]>> =
            body.operands(inst).iter().map(|&operand| self.leader_on(edge, operand)).collect();
        if body.opcode(body.terminator(edge.from)) != Opcode::Br {
            if !self.can_split(edge) {
                return self.cx.decline(inst, no_room_for_copy(inst, edge.from, block));
            }
            if !may_split {
                return;
            }
            if operands.is_some() {
                let position = inputs.iter().position(|input| input.0 == edge).expect("the edge is one of the inputs");
                edge = Edge { from: self.split(edge, room_for_copy(edge.from, block, inst)), index: 0 };
                inputs[position].0 = edge;
            }
        }
        match operands {
            Some(operands) => self.merge_into_phi(inst, &inputs, Some((edge.from, &operands, is_guarded))),
            None => self.cx.decline(inst, lacks_operand(inst, edge.from)),
        }
    }

    /// `gap` is the block that needs a copy, the copy's operands, and whether it may run where `inst` would not.
    fn merge_into_phi(&mut self, inst: Inst, inputs: &[(Edge, Option<Value>)], gap: Option<(Block, &[Value], bool)>) {
        let (data, block) = (self.cx.body()[inst], self.cx.body().block_of(inst));
        let number = self.numbering.of(inst.into());
        let reason =
            gap.map_or_else(|| computed_everywhere(inst, block), |(from, ..)| compute_on_edge(inst, from, block));
        let (phi, copy) = self.cx.apply(inst, reason, |edit| {
            let copy = gap.map(|(from, operands, is_speculative)| {
                let end = Position::Before(edit.body().terminator(from));
                let copy = edit.insert(data, Derived::from(inst, ".pre"), operands, end);
                if is_speculative {
                    edit.drop_guarded_promises(copy);
                }
                copy
            });
            let mut operands = SmallVec::<[Value; 8]>::new();
            for &(edge, leader) in inputs {
                if let Some(Value::Inst(kept)) = leader {
                    edit.merge_promises(kept, inst);
                }
                operands.extend(leader.or(copy.map(Value::from)).into_iter().chain([edge.from.into()]));
            }
            let merged = InstData { location: data.location, ..InstData::new(Opcode::Phi, data.ty) };
            let phi = edit.insert(merged, Derived::from(inst, ".pre-phi"), &operands, Position::Start(block));
            edit.replace(inst, phi);
            (phi, copy)
        });
        self.numbering.set(phi, number);
        self.numbering.add_leader(number, phi.into(), block);
        if let Some(copy) = copy {
            let number = self.numbering.assign(self.cx, copy);
            self.numbering.add_leader(number, copy.into(), self.cx.body().block_of(copy));
        }
    }
}
