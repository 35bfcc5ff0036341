//! Passes that remove or move redundant work, loads and stores above all.

mod contents;
mod expression;
mod forwarding;
pub(crate) mod gvn;
pub(crate) mod licm;

use backedge_ir::{Flags, Inst, Opcode};
use backedge_rewrite::View;

/// Whether control may enter `inst` and never reach what follows it.
fn may_stop(view: &View<'_>, inst: Inst) -> bool {
    let body = view.body();
    body.may_not_return(view.context(), inst)
        || body.opcode(inst) == Opcode::Store && body[inst].flags.contains(Flags::VOLATILE)
}
