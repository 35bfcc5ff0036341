//! Where in a function some changes were made.

use backedge_ir::{Block, Body, Inst, Value};

use crate::journal::Change;

/// The parts of a function that a stretch of the journal changed. Some of them may be gone.
#[derive(Clone, Debug, Default)]
pub struct Touched {
    /// Those that came or went, and those in which an instruction did or was changed.
    pub blocks: Vec<Block>,
    /// Those that came, went, moved or were changed.
    pub insts: Vec<Inst>,
    /// Those that lost a use.
    pub released: Vec<Inst>,
}

impl Touched {
    /// `body` is as it was before `change`.
    pub(crate) fn note(&mut self, body: &Body, change: Change) {
        let (inst, dropped): (Inst, &[Value]) = match change {
            Change::CreateBlock(_) | Change::CreateInst(_) | Change::SetSignature(_) => return,
            Change::PlaceBlock(block, _) | Change::RemoveBlock(block) => return self.blocks.push(block),
            Change::SetData(inst, _) | Change::RemoveInst(inst) | Change::PushOperand(inst, _) => (inst, &[]),
            Change::PlaceInst(inst, _) => (inst, body.operands(inst)),
            Change::SetOperand(inst, index, _) => (inst, &body.operands(inst)[index as usize..][..1]),
            Change::TruncateOperands(inst, len) => (inst, body.operands(inst).get(len as usize..).unwrap_or_default()),
        };
        self.insts.push(inst);
        self.blocks.extend(body.has_inst(inst).then(|| body.block_of(inst)));
        self.released.extend(dropped.iter().filter_map(|value| value.as_inst()));
    }

    /// `body` is as it is after the last change.
    pub(crate) fn close(&mut self, body: &Body) {
        for insts in [&mut self.insts, &mut self.released] {
            insts.sort_unstable();
            insts.dedup();
        }
        self.blocks.extend(self.insts.iter().filter(|&&inst| body.has_inst(inst)).map(|&inst| body.block_of(inst)));
        self.blocks.sort_unstable();
        self.blocks.dedup();
    }
}
