//! Replaces instructions that equal a constant or an existing value. The rules are in `backedge_simplify`.

use std::collections::VecDeque;

use backedge_analysis::reverse_postorder;
use backedge_ir::{Block, Inst, Type, Value};
use backedge_rewrite::{PassCx, View, reasons};
use backedge_simplify::{Query, Simplified};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::dce;
use crate::Settings;

reasons! {
    pub(crate) equals(inst: Inst, value: Value, rule: &'static str) = "Replace {inst} with {value}", "They are the same: {rule}.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let body = cx.body();
    let all = reverse_postorder(body).into_iter().flat_map(|block| body.insts(block)).collect();
    simplify_all(cx, all, |_, _| true);
}

/// Simplifies `queue`, and then each user of what was replaced whose block `is_in_scope`.
pub(crate) fn simplify_all(
    cx: &mut PassCx<'_>,
    mut queue: VecDeque<Inst>,
    is_in_scope: impl Fn(&View<'_>, Block) -> bool,
) {
    let mut queued: FxHashSet<_> = queue.iter().copied().collect();
    while let Some(inst) = queue.pop_front() {
        queued.remove(&inst);
        let mut orphans = SmallVec::<[Inst; 4]>::from_slice(&[inst]);
        if let Some(simplified) = find(cx, inst)
            .filter(|found| cx.body().is_used(inst) && !cx.would_escape(found.value, cx.body().block_of(inst)))
        {
            let body = cx.body();
            queue.extend(
                body.uses(inst)
                    .map(|operand| operand.user)
                    .filter(|&user| is_in_scope(cx, body.block_of(user)) && queued.insert(user)),
            );
            orphans.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            replace(cx, inst, simplified);
        }
        orphans.into_iter().for_each(|orphan| dce::delete_in_steps(cx, orphan));
    }
}

/// What `inst` equals, if it is still there and can be reached. In unreachable code a value may depend on itself.
pub(crate) fn find(view: &mut View<'_>, inst: Inst) -> Option<Simplified> {
    let (context, body, dominators) = view.parts();
    let has_value = body.has_inst(inst) && body[inst].ty != Type::VOID && dominators.is_reachable(body.block_of(inst));
    has_value.then(|| Query { context, body, dominators }.simplify(inst)).flatten()
}

/// Replaces `inst` in a step of its own.
pub(crate) fn replace(cx: &mut PassCx<'_>, inst: Inst, Simplified { value, rule }: Simplified) {
    cx.apply(inst, equals(inst, value, rule), |edit| {
        edit.replace_uses(inst, value);
        if dce::is_dead(edit, inst) {
            edit.erase(inst);
        }
    });
}
