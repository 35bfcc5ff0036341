//! Turns a load or store of a whole struct or array into one for each element.

use backedge_ir::{Context, Detail, Inst, InstData, Opcode, Type, TypeData, Value};
use backedge_rewrite::{Editor, PassCx, reasons};

use super::{
    pieces::fields,
    rewrite::Place,
    slices::{Role, Slices},
};

reasons! {
    whole(access: Inst, slot: Inst) = "Split {access} into its elements", "It moves a whole aggregate, which would keep the parts of {slot} together.";
}

/// A longer array is better moved whole.
const MOST_ELEMENTS: u64 = 32;

/// Says whether there were any.
pub(super) fn split_accesses(cx: &mut PassCx<'_>, slices: &Slices) -> bool {
    let steps = cx.step_count();
    for access in &slices.accesses {
        let (Role::Load(ty) | Role::Store(ty)) = access.role else { continue };
        if let Some(leaves) = leaves(cx.context(), ty).filter(|leaves| leaves.iter().all(|leaf| !leaf.path.is_empty()))
        {
            cx.apply(access.user, whole(access.user, slices.slot), |edit| split(edit, access.user, ty, &leaves));
        }
    }
    cx.step_count() > steps
}

struct Leaf {
    ty: Type,
    offset: u64,
    path: Vec<u32>,
}

fn leaves(context: &Context, ty: Type) -> Option<Vec<Leaf>> {
    let (mut done, mut open, mut budget) = (Vec::new(), vec![Leaf { ty, offset: 0, path: Vec::new() }], MOST_ELEMENTS);
    while let Some(outer) = open.pop() {
        let Some(count) =
            context.element_count(outer.ty).filter(|_| !matches!(context[outer.ty], TypeData::Vector { .. }))
        else {
            done.push(outer);
            continue;
        };
        budget = budget.checked_sub(count)?;
        for index in (0..count).rev() {
            let ty = context.element_type(outer.ty, index)?;
            let offset =
                fields(context, outer.ty).map_or(index * context.alloc_size(ty)?, |offsets| offsets[index as usize]);
            open.push(Leaf { ty, offset: outer.offset + offset, path: [&outer.path[..], &[index as u32]].concat() });
        }
    }
    Some(done)
}

fn split(edit: &mut Editor<'_, '_>, access: Inst, ty: Type, leaves: &[Leaf]) {
    let is_load = edit.body().opcode(access) == Opcode::Load;
    let place = Place::accessed_by(edit, access);
    let mut whole: Value = if is_load { edit.poison_like(access) } else { edit.body().operand(access, 0) };
    for leaf in leaves {
        let detail = Detail::Indices(edit.context_mut().indices(&leaf.path));
        let part = place.at(edit, leaf.offset, access);
        if is_load {
            let element = part.load(edit, leaf.ty, access);
            whole = edit
                .emit(InstData { detail, ..InstData::new(Opcode::InsertValue, ty) }, &[whole, element], "", access)
                .into();
        } else {
            let element =
                edit.emit(InstData { detail, ..InstData::new(Opcode::ExtractValue, leaf.ty) }, &[whole], "", access);
            part.store(edit, element.into(), access);
        }
    }
    if is_load { edit.replace(access, whole) } else { edit.erase(access) }
}
