//! Instructions that may not be copied.

use backedge_ir::{Inst, Opcode, Type, sym};
use backedge_rewrite::View;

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
