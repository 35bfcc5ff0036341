//! The redo-only record of what the editor did to a body.

use std::ops::Range;

use backedge_ir::{Block, Body, Inst, InstData, Name, Position, Signature, Value};

use crate::Touched;

/// One call of a primitive of [`Body`]. Ids come out the same on replay, so none is stored for what is created.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Change {
    CreateBlock(Name),
    PlaceBlock(Block, Option<Block>),
    RemoveBlock(Block),
    /// The number is a position in `Journal::data`, which keeps the common changes small.
    CreateInst(u32),
    SetData(Inst, u32),
    PlaceInst(Inst, Position),
    RemoveInst(Inst),
    SetOperand(Inst, u32, Value),
    PushOperand(Inst, Value),
    TruncateOperands(Inst, u32),
    SetSignature(Signature),
}

/// Every change made to one function, in order.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    changes: Vec<Change>,
    data: Vec<InstData>,
}

impl Journal {
    /// How many changes have been made.
    pub fn position(&self) -> usize {
        self.changes.len()
    }

    /// Gives back the room that was kept for further changes.
    pub fn shrink_to_fit(&mut self) {
        self.changes.shrink_to_fit();
        self.data.shrink_to_fit();
    }

    /// Takes `body` from its state at one position to its state at a later one.
    pub fn replay(&self, body: &mut Body, positions: Range<usize>) {
        for &change in &self.changes[positions] {
            match change {
                Change::CreateBlock(name) => drop(body.create_block(name)),
                Change::PlaceBlock(block, next) => body.place_block(block, next),
                Change::RemoveBlock(block) => body.remove_block(block),
                Change::CreateInst(data) => drop(body.create_inst(self.data[data as usize], &[])),
                Change::SetData(inst, data) => body.set_data(inst, self.data[data as usize]),
                Change::PlaceInst(inst, position) => body.place_inst(inst, position),
                Change::RemoveInst(inst) => body.remove_inst(inst),
                Change::SetOperand(inst, index, value) => body.set_operand(inst, index as usize, value),
                Change::PushOperand(inst, value) => body.push_operand(inst, value),
                Change::TruncateOperands(inst, len) => body.truncate_operands(inst, len as usize),
                Change::SetSignature(signature) => body.set_signature(signature),
            }
        }
    }

    /// As [`replay`](Self::replay), and tells where the changes were.
    pub fn replay_watching(&self, body: &mut Body, positions: Range<usize>) -> Touched {
        let mut touched = Touched::default();
        for position in positions {
            touched.note(body, self.changes[position]);
            self.replay(body, position..position + 1);
        }
        touched.close(body);
        touched
    }

    /// Forgets the changes from `position` on.
    pub fn rewind(&mut self, position: usize) {
        self.changes.truncate(position);
    }

    pub(crate) fn push(&mut self, change: Change) {
        self.changes.push(change);
    }

    pub(crate) fn push_with_data(&mut self, data: InstData, change: impl FnOnce(u32) -> Change) {
        self.changes.push(change(self.data.len() as u32));
        self.data.push(data);
    }
}

#[test]
fn a_change_stays_small() {
    assert!(size_of::<Change>() <= 16);
}
