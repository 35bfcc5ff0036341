//! Cuts of instructions. What used one gets a parameter or another value, never `undef`.

use backedge_analysis::Dominators;
use backedge_ir::{Body, Context, Inst, Int, Module, Opcode, Traits, Type, Use, Value};
use backedge_pipeline::{Observers, Pipeline};
use backedge_rewrite::Editor;

use super::{Anchor, Cutting, edit, signature};
use crate::{hazards::is_division, insts};

/// All the markers of one object go together, since an end without its start would leave it dead.
pub(super) fn lifetime_markers(module: &mut Module, cutting: &mut Cutting<'_>) {
    cutting.each_body(module, |cutting, context, body, _| {
        let object = |&marker: &Inst| body.call_arguments(context, marker).last().copied();
        let mut markers: Vec<_> = insts(body).filter(|&inst| body.is_lifetime_marker(context, inst)).collect();
        markers.sort_by_key(object);
        let picked = cutting.pick(markers.chunk_by(|one, next| object(one) == object(next))).concat();
        erase(context, body, &picked);
    });
}

/// Runs `mem2reg`, which takes a load and a store off every use of a variable.
pub(super) fn stack_slots(module: &mut Module, cutting: &mut Cutting<'_>) {
    let has_slots = |body: &Body| insts(body).any(|inst| body.opcode(inst) == Opcode::Alloca);
    if module.bodies.iter().any(has_slots) && cutting.picks() {
        Pipeline::parse("mem2reg").expect("the pass exists").run(module, &mut Observers::default());
        crate::name_all(module);
    }
}

/// An instruction whose result is not used goes, and with it all that only it needed.
pub(super) fn effects(module: &mut Module, cutting: &mut Cutting<'_>) {
    cutting.each_body(module, |cutting, context, body, anchor| {
        let unused = removable(body, anchor).filter(|&it| !body.is_used(it) && !body.is_lifetime_marker(context, it));
        let mut picked = cutting.pick(unused);
        // A dead cycle has no such instruction, so all that is dead is one more place.
        let dead = super::liveness::dead(context, body, &[]);
        if !dead.is_empty() && cutting.picks() {
            picked.retain(|inst| body.has_side_effects(context, *inst));
            picked.extend(dead);
        }
        erase(context, body, &picked);
    });
}

fn erase(context: &mut Context, body: &mut Body, picked: &[Inst]) {
    if !picked.is_empty() {
        edit(context, body, |edit| erase_with_operands(edit, picked));
    }
}

/// The operands of a dead instruction were dead too, and so would be spared.
fn erase_with_operands(edit: &mut Editor<'_, '_>, picked: &[Inst]) {
    let operands = |body: &Body, inst| body.operands(inst).iter().filter_map(|it| it.as_inst()).collect::<Vec<_>>();
    let mut worklist = Vec::new();
    for &inst in picked {
        worklist.extend(operands(edit.body(), inst));
        edit.erase(inst);
    }
    while let Some(inst) = worklist.pop() {
        let body = edit.body();
        if body.has_inst(inst) && !body.is_used(inst) && !body.has_side_effects(edit.context(), inst) {
            worklist.extend(operands(body, inst));
            edit.erase(inst);
        }
    }
}

fn removable(body: &Body, anchor: Anchor) -> impl Iterator<Item = Inst> {
    insts(body).filter(move |&inst| !body.opcode(inst).is(Traits::TERMINATOR | Traits::PAD) && !anchor.is(inst))
}

/// A value becomes a new parameter, which no pass can see through. A function that has callers cannot take one, so
/// there it becomes an old parameter or 1.
pub(super) fn into_parameters(module: &mut Module, cutting: &mut Cutting<'_>) {
    let free = signature::unnamed_functions(module);
    cutting.each_body(module, |cutting, context, body, anchor| {
        let is_free = free.contains(&body.function());
        let old_parameter = |body: &Body, ty| body.args().find(|&arg| body[arg].ty == ty).map(Value::from);
        let has_stand_in =
            |ty| ty != Type::TOKEN && (is_free || old_parameter(body, ty).is_some() || context.int_width(ty).is_some());
        let picked = cutting.pick(removable(body, anchor).filter(|&it| body.is_used(it) && has_stand_in(body[it].ty)));
        if picked.is_empty() {
            return;
        }
        if picked.iter().any(|&inst| context.address_space(body[inst].ty).is_some()) {
            signature::allow_access_through_parameters(context, body);
        }
        let stand_ins = if is_free {
            signature::add_parameters(context, body, &picked)
        } else {
            let stand_in =
                |&inst: &Inst| old_parameter(body, body[inst].ty).or_else(|| number(context, body[inst].ty, 1));
            picked.iter().filter_map(stand_in).collect()
        };
        edit(context, body, |edit| picked.iter().zip(stand_ins).for_each(|(&inst, new)| replace(edit, inst, new)));
        let unused: Vec<_> = body.args().filter(|&arg| is_free && signature::is_unused(body, arg)).collect();
        signature::remove_parameters(context, body, &unused);
    });
}

/// A value becomes the `nth` of those operands that could stand in its place, which shortens a chain.
pub(super) fn into_operands(module: &mut Module, cutting: &mut Cutting<'_>, nth: usize) {
    cutting.each_body(module, |cutting, context, body, anchor| {
        let dominators = Dominators::new(body);
        let stand_in = |context: &Context, body: &Body, inst: Inst| {
            let is_only_input = body.opcode(inst) == Opcode::Phi && body.operands(inst).len() == 2;
            let fits = |&value: &Value| {
                (value.as_const().is_none() || is_only_input)
                    && body.type_of(context, value) == body[inst].ty
                    && value != inst.into()
                    && dominators.dominates_inst(body, value, inst)
            };
            body.operands(inst).iter().copied().filter(fits).nth(nth).filter(|_| body.opcode(inst) != Opcode::Load)
        };
        let places = removable(body, anchor).filter(|&it| body.is_used(it) && stand_in(context, body, it).is_some());
        let picked = cutting.pick(places);
        if picked.is_empty() {
            return;
        }
        edit(context, body, |edit| {
            for inst in picked {
                if let Some(new) = stand_in(edit.context(), edit.body(), inst) {
                    replace(edit, inst, new);
                }
            }
        });
    });
}

/// Where `old` was a divisor or the amount of a shift, not every value will do, so a small constant goes there.
fn replace(edit: &mut Editor<'_, '_>, old: Inst, new: Value) {
    for operand @ Use { user, index } in edit.body().uses(old).collect::<Vec<_>>() {
        let (opcode, ty) = (edit.body().opcode(user), edit.body()[old].ty);
        let is_touchy = is_division(opcode) || matches!(opcode, Opcode::Shl | Opcode::LShr | Opcode::AShr);
        if let Some(safe) = number(edit.context_mut(), ty, 3).filter(|_| is_touchy && index == 1) {
            edit.set_operand(operand, safe);
        } else if edit.body().is_lifetime_marker(edit.context(), user) {
            edit.erase(user);
        }
    }
    edit.replace(old, new);
}

fn number(context: &mut Context, ty: Type, value: u64) -> Option<Value> {
    let width = context.int_width(ty)?;
    Some(context.int(Int::new(width, value.min(u64::from(width - 1).max(1)))).into())
}
