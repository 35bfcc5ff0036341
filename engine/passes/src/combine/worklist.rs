//! The instructions that are still to be looked at.

use std::collections::VecDeque;

use backedge_ir::{Block, Body, Inst, Opcode, Value};
use cranelift_entity::SecondaryMap;

/// An instruction with more operands waits for all the others, so that a wide phi is read once, not once for each input
/// that changes.
const WIDE: usize = 16;

/// Goes through the function from the top, and turns at once to what a step has touched.
#[derive(Default)]
pub(super) struct Worklist {
    queue: VecDeque<Inst>,
    is_queued: SecondaryMap<Inst, bool>,
}

impl Worklist {
    pub fn fill(&mut self, body: &Body, blocks: &[Block]) {
        self.is_queued.resize(body.inst_id_limit());
        let all = blocks.iter().flat_map(|&block| body.insts(block));
        self.queue.extend(all.inspect(|&inst| self.is_queued[inst] = true));
        // Stack slots come again at the end, when some of their readers may have gone.
        self.queue.extend(body.insts(body.entry()).filter(|&inst| body.opcode(inst) == Opcode::Alloca));
    }

    pub fn pop(&mut self) -> Option<Inst> {
        self.queue.pop_front().inspect(|&inst| self.is_queued[inst] = false)
    }

    pub fn push(&mut self, body: &Body, inst: Inst) {
        if std::mem::replace(&mut self.is_queued[inst], true) {
            return;
        }
        if body.operands(inst).len() > WIDE { self.queue.push_back(inst) } else { self.queue.push_front(inst) }
    }

    pub fn push_users(&mut self, body: &Body, value: impl Into<Value>) {
        body.uses(value).for_each(|operand| self.push(body, operand.user));
    }

    /// For an instruction that has lost a use. Many rules wait for an operand to have only one.
    pub fn push_released(&mut self, body: &Body, inst: Inst) {
        match body.uses(inst).len() {
            1 => {
                self.push_users(body, inst);
                self.push(body, inst);
            }
            0..WIDE => self.push(body, inst),
            _ => {}
        }
    }
}
