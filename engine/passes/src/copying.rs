//! What it costs to copy code, and what may not be copied.

use backedge_ir::{Block, Inst, Intrinsic, Opcode, Type, sym};
use backedge_rewrite::View;
use rustc_hash::FxHashSet;

/// Why the block of `inst` may not be copied, as a clause that follows its name.
pub(crate) fn why_unique(view: &View<'_>, inst: Inst) -> Option<&'static str> {
    let (context, body) = (view.context(), view.body());
    let is_used_elsewhere = || body.uses(inst).any(|operand| body.block_of(operand.user) != body.block_of(inst));
    if body.call_has(context, inst, sym::NODUPLICATE) {
        Some("is noduplicate")
    } else if body.call_has(context, inst, sym::CONVERGENT) {
        Some("is convergent")
    } else if body[inst].ty == Type::TOKEN && is_used_elsewhere() {
        Some("makes a token for other blocks, and no phi can merge tokens")
    } else if body.opcode(inst) == Opcode::Alloca
        && body.uses(inst).any(|operand| body.intrinsic(context, operand.user).is_some())
        && is_used_elsewhere()
    {
        Some("is an alloca that an intrinsic has to name directly")
    } else {
        None
    }
}

/// The size of `blocks`, which are in the order in which they run. What only feeds an `llvm.assume` becomes no code.
pub(crate) fn code_size(view: &View<'_>, blocks: &[Block]) -> u32 {
    let (context, body, target) = (view.context(), view.body(), view.target());
    let mut only_assumed = FxHashSet::default();
    let mut size = 0;
    let branches = blocks.iter().rev().map(|&block| body.terminator(block));
    for inst in branches.flat_map(|branch| [branch].into_iter().chain(body.insts_before(branch))) {
        let feeds_assumptions =
            || body.is_used(inst) && body.uses(inst).all(|operand| only_assumed.contains(&operand.user));
        if body.intrinsic(context, inst) == Some(Intrinsic::Assume)
            || feeds_assumptions() && !body.has_side_effects(context, inst)
        {
            only_assumed.insert(inst);
        } else {
            size += target.size(context, body, inst);
        }
    }
    size
}
