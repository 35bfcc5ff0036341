//! What it costs to copy a block, and what forbids it.

use backedge_ir::{Block, Inst, Opcode};
use backedge_rewrite::{Reason, View, reasons};

use super::Threader;
use crate::copying::why_unique;

reasons! {
    too_costly(block: Block, cost: u32, budget: u32) = "Do not copy {block}",
        "A copy could skip a test, but it would cost {cost}, over the budget of {budget}.";
    too_long(block: Block, limit: usize) = "Do not copy {block}", "A copy could skip a test, but the block has over {limit} phis and instructions.";
    unique(block: Block, inst: Inst, why: &'static str) = "Cannot copy {block}", "A copy could skip a test, but {inst} {why}.";
}

/// Phis and casts cost nothing to run, but each may need new phis further on.
const LONGEST: usize = 80;

impl Threader<'_, '_> {
    /// The cost of copying all of `blocks`, if that is allowed and within the budget.
    pub(super) fn judge_copy(&self, blocks: &[Block]) -> Result<u32, Reason> {
        let (body, mut cost) = (self.cx.body(), 0);
        let limit = LONGEST.saturating_add(self.budget as usize);
        for &block in blocks {
            self.headers.judge_crossing(self.cx, block)?;
            if body.insts(block).nth(limit).is_some() {
                return Err(too_long(block, limit));
            }
            if let Some((inst, why)) = body.insts(block).find_map(|inst| Some((inst, why_unique(self.cx, inst)?))) {
                return Err(unique(block, inst, why));
            }
            if let Some(pad) = body.pad(block).filter(|&pad| body.opcode(pad) != Opcode::LandingPad) {
                return Err(unique(block, pad, "opens a funclet"));
            }
            // Skipping one of these saves more than a plain branch does.
            let saved = match body.opcode(body.terminator(block)) {
                Opcode::Switch => 6,
                Opcode::IndirectBr => 8,
                _ => 0,
            };
            let work = body.insts_before(body.terminator(block)).map(|inst| cost_of(self.cx, inst));
            cost += work.sum::<u32>().saturating_sub(saved);
        }
        if cost > self.budget { Err(too_costly(blocks[0], cost, self.budget)) } else { Ok(cost) }
    }
}

fn cost_of(view: &View<'_>, inst: Inst) -> u32 {
    let (context, body) = (view.context(), view.body());
    let is_intrinsic = || body.intrinsic(context, inst).is_some();
    match body.opcode(inst) {
        _ if view.target().size_and_latency(context, body, inst) == 0 => 0,
        Opcode::Call if !is_intrinsic() => 4,
        Opcode::Call if !context.is_vector(body[inst].ty) => 2,
        _ => 1,
    }
}
