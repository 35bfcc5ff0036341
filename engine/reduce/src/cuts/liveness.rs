//! Which instructions no effect depends on.

use backedge_ir::{Body, Context, Inst};
use cranelift_entity::EntitySet;

use crate::insts;

/// The instructions that neither an effect nor any of `kept` depends on, dead cycles included.
pub(super) fn dead(context: &Context, body: &Body, kept: &[Inst]) -> Vec<Inst> {
    let effects = insts(body).filter(|&inst| body.has_side_effects(context, inst));
    let mut worklist: Vec<_> = effects.chain(kept.iter().copied().filter(|&inst| body.has_inst(inst))).collect();
    let mut live = EntitySet::new();
    while let Some(inst) = worklist.pop() {
        if live.insert(inst) {
            worklist.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
        }
    }
    insts(body).filter(|&inst| !live.contains(inst)).collect()
}
