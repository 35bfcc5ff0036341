//! Moves what the preheader computes only for the code after the loop to there, so that it holds no register meanwhile.

use backedge_ir::{Block, Inst, Opcode, Position, Traits};
use backedge_rewrite::reasons;

use crate::loops::induction::SimpleLoop;

reasons! {
    sunk(inst: Inst, exit: Block) = "Sink {inst} to {exit}", "The loop does not use it, so it need not be kept alive across the loop.";
}

impl SimpleLoop<'_, '_> {
    pub(super) fn sink_unused_invariants(&mut self) {
        let (of, body, loops) = (self.of, self.cx.body(), self.cx.loops());
        let candidates: Vec<_> = body.insts_before(self.entrance()).filter(|&inst| self.is_movable(inst)).collect();
        let exits = if candidates.is_empty() { Vec::new() } else { loops.exit_edges(body, of).take(2).collect() };
        let [(_, exit)] = *exits else { return };
        if body.pad(exit).is_some() {
            return;
        }
        for inst in candidates {
            let (body, loops) = (self.cx.body(), self.cx.loops());
            let is_after = |block| block != self.preheader && !loops.contains(of, block);
            if body.uses(inst).all(|operand| is_after(body.block_of_use(operand))) {
                let position = body.phis(exit).last().map_or(Position::Start(exit), Position::After);
                self.cx.apply(inst, sunk(inst, exit), |edit| edit.move_inst(inst, position));
            }
        }
    }

    fn is_movable(&self, inst: Inst) -> bool {
        let (context, body) = (self.cx.context(), self.cx.body());
        !matches!(body.opcode(inst), Opcode::Phi | Opcode::Alloca)
            && !body.opcode(inst).is(Traits::PAD)
            && !body.has_side_effects(context, inst)
            && !body.may_read(context, inst)
            && !body.call_has(context, inst, backedge_ir::sym::CONVERGENT)
    }
}
