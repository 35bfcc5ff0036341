//! Tail duplication: running a copy of a block at the end of a predecessor.

use backedge_ir::{Block, Inst, Opcode, Position, Type, Value, sym};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Editor;
use crate::{Derived, View};

impl Editor<'_, '_> {
    /// Appends a copy of `block` to `into`, which ends in a jump to it. The copy goes on to `only`, or else branches
    /// as the block does. It never goes back to `block`, which keeps another predecessor and is no pad.
    ///
    /// `fold` may give the value that an instruction has at the end of `into` with other operands, which saves a copy.
    /// Gives the copies that were made.
    pub fn duplicate_into(
        &mut self,
        block: Block,
        into: Block,
        only: Option<Block>,
        mut fold: impl FnMut(&mut Self, Inst, &[Value]) -> Option<Value>,
    ) -> Vec<Inst> {
        let (branch, jump) = (self.body.terminator(block), self.body.terminator(into));
        let originals: Vec<_> = self.body.insts_and_debug_records(block).filter(|&inst| inst != branch).collect();
        let (mut versions, mut copies) = (FxHashMap::<Value, Value>::default(), Vec::new());
        for &inst in &originals {
            let data = self.body[inst];
            if data.opcode == Opcode::Phi {
                versions.insert(inst.into(), self.input_from(inst, into));
                continue;
            }
            let operands = translated(&versions, self.body.operands(inst));
            let folded = (data.ty != Type::VOID).then(|| fold(self, inst, &operands)).flatten();
            let folded = folded.filter(|&value| {
                !self.is_from(value, block) && self.dominators().dominates_inst(self.body, value, jump)
            });
            let needs_copy = folded.is_none() || self.body.has_side_effects(self.context, inst);
            let copy =
                needs_copy.then(|| self.insert(data, Derived::from(inst, ""), &operands, Position::Before(jump)));
            copies.extend(copy);
            versions.extend(folded.or(copy.map(Value::from)).map(|value| (inst.into(), value)));
        }

        let input = |view: &View<'_>, phi| {
            let value = view.body.incoming_from(phi, block).expect("a phi has an input for each edge");
            translated(&versions, &[value])[0]
        };
        let hints = self.watch_hints_for_going_round(block, into);
        if let Some(only) = only {
            self.set_terminator(into, Opcode::Br, &[only.into()], input);
        } else {
            let data = self.body[branch];
            self.set_terminator(into, data.opcode, &translated(&versions, self.body.operands(branch)), input);
            self.copy_weights(branch, into);
        }
        self.settle_hints(hints, None);
        for inst in originals {
            self.repair_ssa(inst, &[(into, versions[&inst.into()])]);
        }
        copies
    }

    /// Gives the branch that ends `to` the `!prof` of `from`, a branch or a select with as many ways.
    pub fn copy_weights(&mut self, from: Inst, to: Block) {
        let (weights, branch) =
            (self.context.attached(self.body[from].attachments, sym::PROF), self.body.terminator(to));
        let old = self.body[branch].attachments;
        let attachments = self.context.with_attached(old, sym::PROF, weights);
        self.amend(branch, |data| data.attachments = attachments);
    }

    /// A value that comes round from the phi's own block is of the trip before. A phi keeps it apart from its copy.
    fn input_from(&mut self, phi: Inst, from: Block) -> Value {
        let value = self.body.operand(phi, self.incoming_index(phi, from));
        if !self.is_from(value, self.body.block_of(phi)) {
            return value;
        }
        let ty = self.body[phi].ty;
        let earlier = self.create_phi(ty, Derived::from(phi, ""), Position::Start(from));
        for source in self.body.predecessors(from).collect::<SmallVec<[_; 4]>>() {
            self.add_incoming(earlier, value, source);
        }
        earlier.into()
    }

    fn is_from(&self, value: Value, block: Block) -> bool {
        value.as_inst().is_some_and(|inst| self.body.block_of(inst) == block)
    }

    /// As [`merge_into_predecessor`](Self::merge_into_predecessor), but it is `block` that stays. The predecessor is
    /// not the entry, and no `blockaddress` names either.
    pub fn absorb_predecessor(&mut self, block: Block) {
        let from = self.body.unique_predecessor(block).expect("the block has one predecessor");
        self.fold_single_entry_phis(block);
        let moves = |&inst: &Inst| !matches!(self.body.opcode(inst), Opcode::Phi | Opcode::Br);
        for inst in self.body.insts_and_debug_records(from).filter(moves).collect::<Vec<_>>().into_iter().rev() {
            self.place_inst(inst, Position::Start(block));
        }
        self.bypass(from);
    }
}

fn translated(versions: &FxHashMap<Value, Value>, operands: &[Value]) -> SmallVec<[Value; 4]> {
    operands.iter().map(|operand| *versions.get(operand).unwrap_or(operand)).collect()
}
