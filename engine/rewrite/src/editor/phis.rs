//! Keeping phis in step with the edges.

use backedge_ir::{Block, Inst, InstData, Opcode, Position, Type, Value};
use smallvec::SmallVec;

use super::Editor;
use crate::{Derived, View};

impl View<'_> {
    /// The phis of `block`, apart from the body so that it can be edited meanwhile.
    pub fn phis(&self, block: Block) -> SmallVec<[Inst; 8]> {
        self.body.phis(block).collect()
    }
}

impl Editor<'_, '_> {
    /// Replaces the phis of a block that has one predecessor by their inputs.
    pub fn fold_single_entry_phis(&mut self, block: Block) {
        for phi in self.phis(block) {
            let only = self.body.operand(phi, 0);
            self.replace(phi, only);
        }
    }

    /// A phi without inputs.
    pub(super) fn create_phi(&mut self, ty: Type, name: Derived<'_>, position: Position) -> Inst {
        self.insert(InstData::new(Opcode::Phi, ty), name, &[], position)
    }

    pub(super) fn add_incoming(&mut self, phi: Inst, value: impl Into<Value>, from: Block) {
        self.push_operand(phi, value);
        self.push_operand(phi, from);
    }

    /// Takes out the inputs that `remove` picks. The last input fills each gap.
    pub(super) fn remove_incoming(&mut self, phi: Inst, mut remove: impl FnMut(Value, Block) -> bool) {
        for index in (0..self.body.operands(phi).len()).step_by(2).rev() {
            let &[value, Value::Block(from), ..] = &self.body.operands(phi)[index..] else {
                unreachable!("a phi's operands are pairs")
            };
            if remove(value, from) {
                self.swap_remove_pair(phi, index);
            }
        }
    }

    /// Takes the input of one edge from `from` out of each phi of `block`.
    pub(super) fn forget_edge(&mut self, from: Block, block: Block) {
        for phi in self.phis(block) {
            let index = self.incoming_index(phi, from);
            self.swap_remove_pair(phi, index);
        }
    }

    /// Tells the phis of `block` that one edge from `old` now comes from `new`.
    pub(super) fn relabel_edge(&mut self, block: Block, old: Block, new: Block) {
        for phi in self.phis(block) {
            let index = self.incoming_index(phi, old);
            self.write_operand(phi, index + 1, new);
        }
    }

    /// The position of the value that `phi` takes from `from`.
    pub(super) fn incoming_index(&self, phi: Inst, from: Block) -> usize {
        let mut pairs = self.body.operands(phi).chunks_exact(2);
        2 * pairs.position(|pair| pair[1] == Value::Block(from)).expect("a phi has an input for each edge")
    }

    /// For the inputs of phis and the cases of switches.
    pub(super) fn swap_remove_pair(&mut self, inst: Inst, index: usize) {
        let last = self.body.operands(inst).len() - 2;
        if index != last {
            for offset in 0..2 {
                let moved = self.body.operand(inst, last + offset);
                self.write_operand(inst, index + offset, moved);
            }
        }
        self.truncate_operands(inst, last);
    }
}
