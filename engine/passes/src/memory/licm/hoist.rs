//! Moves what is the same on every trip into the preheader.

use backedge_analysis::Loop;
use backedge_ir::{Block, Inst, Opcode, Position};
use backedge_rewrite::{Reason, reasons};
use smallvec::SmallVec;

use super::{Licm, accesses::Direction};
use crate::memory::may_stop;

reasons! {
    invariant(inst: Inst, of: Loop, preheader: Block) = "Hoist {inst} into {preheader}",
        "It does the same on every trip round the loop at {of}, and is sure to run once the loop is entered.";
    harmless(inst: Inst, of: Loop, preheader: Block) = "Hoist {inst} into {preheader}",
        "It gives the same on every trip round the loop at {of}. The loop may never run it, but running it early cannot trap.";
    may_not_run(inst: Inst) = "Keep {inst} in the loop",
        "It does the same on every trip, but the loop may never run it, and running it early could trap or be seen.";
    not_speculated(inst: Inst) = "Keep {inst} in the loop",
        "It gives the same on every trip, but the loop may never run it, and no-allowspeculation is set.";
}

impl Licm<'_, '_> {
    pub(super) fn hoist_from(&mut self, block: Block, preheader: Block) {
        for inst in self.cx.body().insts(block).collect::<SmallVec<[_; 32]>>() {
            let body = self.cx.body();
            if !body.has_inst(inst) || body.opcode(inst) == Opcode::Phi {
                continue;
            }
            if !body.operands(inst).iter().all(|&operand| self.is_invariant(operand)) {
                self.regroup(inst, preheader);
                continue;
            }
            match self.judge_hoist(inst, preheader) {
                Ok(is_sure) => self.hoist(inst, preheader, is_sure),
                Err(Some(reason)) => self.cx.decline(inst, reason),
                Err(None) => {}
            }
        }
    }

    /// Gives whether `inst` is sure to run.
    fn judge_hoist(&self, inst: Inst, preheader: Block) -> Result<bool, Option<Reason>> {
        self.judge_motion(inst, Direction::Up)?;
        let body = self.cx.body();
        // If it never comes back, the effects before it must still have happened.
        let is_first_effect = || {
            body.block_of(inst) == self.of.header
                && !body.insts_before(inst).any(|other| body.has_side_effects(self.cx.context(), other))
        };
        if self.is_sure_to_run(inst, preheader) && (!may_stop(self.cx, inst) || is_first_effect()) {
            return Ok(true);
        }
        match self.cx.memory().can_speculate(inst, body.terminator(preheader)) {
            true if self.may_speculate => Ok(false),
            true => Err(Some(not_speculated(inst))),
            false => Err(Some(may_not_run(inst))),
        }
    }

    fn hoist(&mut self, inst: Inst, preheader: Block, is_sure: bool) {
        let reason = if is_sure { invariant(inst, self.of, preheader) } else { harmless(inst, self.of, preheader) };
        self.cx.apply(inst, reason, |edit| {
            let end = edit.body().terminator(preheader);
            edit.move_inst(inst, Position::Before(end));
            if !is_sure {
                edit.drop_guarded_promises(inst);
            }
            // A debugger would seem to jump into the loop and back. A call needs its location, should it be inlined.
            edit.amend(inst, |data| data.location = data.location.filter(|_| data.opcode == Opcode::Call));
        });
        if may_stop(self.cx, inst) {
            self.certainty.forget();
        }
    }
}
