//! Deletes instructions that have no use and no effect, and then those that only they used.

use backedge_ir::{Const, Inst, Intrinsic, Value};
use backedge_rewrite::{Editor, PassCx, View, reasons};
use smallvec::SmallVec;

use crate::Settings;

reasons! {
    dead(inst: Inst) = "Delete {inst}", "Nothing uses it, and it has no effect.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let body = cx.body();
    let all: Vec<_> = body.blocks().flat_map(|block| body.insts(block)).filter(|&inst| !body.is_used(inst)).collect();
    for inst in all {
        delete_in_steps(cx, inst);
    }
}

/// Deletes `inst` if it is dead, and what dies with it, each in a step of its own.
pub(crate) fn delete_in_steps(cx: &mut PassCx<'_>, inst: Inst) {
    let mut suspects = Suspects::from_slice(&[inst]);
    while let Some(inst) = next_dead(cx, &mut suspects) {
        delete_alone(cx, inst);
    }
}

/// Deletes the dead `inst` in a step of its own, and leaves its operands.
pub(crate) fn delete_alone(cx: &mut PassCx<'_>, inst: Inst) {
    cx.apply(inst, dead(inst), |edit| edit.erase(inst));
}

/// Erases `value` if it is dead, and what dies with it, as part of the step that took its last use.
pub(crate) fn erase_if_dead(edit: &mut Editor<'_, '_>, value: Value) {
    let mut suspects = Suspects::from_iter(value.as_inst());
    while let Some(inst) = next_dead(edit, &mut suspects) {
        edit.erase(inst);
    }
}

type Suspects = SmallVec<[Inst; 8]>;

/// Takes out the next of `suspects` that is dead, and puts its operands in.
fn next_dead(view: &View<'_>, suspects: &mut Suspects) -> Option<Inst> {
    let inst = std::iter::from_fn(|| suspects.pop()).find(|&inst| is_dead(view, inst))?;
    suspects.extend(view.body().operands(inst).iter().filter_map(|operand| operand.as_inst()));
    Some(inst)
}

pub(crate) fn is_dead(view: &View<'_>, inst: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    body.has_inst(inst) && !body.is_used(inst) && (!body.has_side_effects(context, inst) || is_idle_marker(view, inst))
}

/// Some intrinsics claim an effect only so that they stay in place, and say nothing with these operands.
fn is_idle_marker(view: &View<'_>, inst: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    let is_lifetime = |inst| body.is_lifetime_marker(context, inst);
    match (body.intrinsic(context, inst), body.operands(inst)) {
        (None, _) => false,
        (Some(Intrinsic::StackSave), _) => true,
        (Some(Intrinsic::Assume), &[_, condition]) => condition == Const::TRUE.into(),
        (_, &[.., Value::Const(object)]) if is_lifetime(inst) => context.is_undef_or_poison(object),
        (_, &[.., Value::Inst(object)]) if is_lifetime(inst) => {
            body.uses(object).all(|operand| is_lifetime(operand.user))
        }
        _ => false,
    }
}
