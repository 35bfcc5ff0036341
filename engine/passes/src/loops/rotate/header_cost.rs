//! What it costs to copy a header, and what forbids it.

use backedge_analysis::Loop;
use backedge_ir::{Inst, Intrinsic};
use backedge_rewrite::{Reason, View, reasons};
use rustc_hash::FxHashSet;

use crate::copying::why_unique;

reasons! {
    unique(of: Loop, inst: Inst, why: &'static str) = "Cannot rotate {of}", "Rotation copies the header, but {inst} {why}.";
}

/// The size of the header. What only feeds an `llvm.assume` becomes no code, and does not count.
pub(super) fn size(view: &View<'_>, of: Loop) -> Result<u32, Reason> {
    let (context, body, target) = (view.context(), view.body(), view.target());
    let branch = body.terminator(of.header);
    let mut only_assumed = FxHashSet::default();
    let mut size = 0;
    for inst in [branch].into_iter().chain(body.insts_before(branch)) {
        if let Some(why) = why_unique(view, inst) {
            return Err(unique(of, inst, why));
        }
        let feeds_assumptions =
            || body.is_used(inst) && body.uses(inst).all(|operand| only_assumed.contains(&operand.user));
        if body.intrinsic(context, inst) == Some(Intrinsic::Assume)
            || !body.has_side_effects(context, inst) && feeds_assumptions()
        {
            only_assumed.insert(inst);
        } else {
            size += target.size(context, body, inst);
        }
    }
    Ok(size)
}
