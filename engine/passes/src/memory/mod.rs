//! Passes that remove or move redundant work, loads and stores above all.

mod conditions;
pub(crate) mod dse;
pub(crate) mod early_cse;
mod expression;
mod forwarding;
pub(crate) mod gvn;
pub(crate) mod licm;
pub(crate) mod memcpyopt;
pub(crate) mod merge_stores;
pub(crate) mod sroa;

use backedge_ir::{Align, Body, Context, Flags, Inst, Type, TypeData, Value, sym};
use backedge_memory::Memory;
use backedge_rewrite::{PassCx, Reason, View};

/// Whether control may enter `inst` and never reach what follows it.
fn may_stop(view: &View<'_>, inst: Inst) -> bool {
    view.body().may_not_return(view.context(), inst)
}

/// Whether values of type `ty` may pass through a phi. DirectX's handles are like tokens in this.
fn fits_in_phi(view: &View<'_>, ty: Type) -> bool {
    let context = view.context();
    ty != Type::TOKEN && !matches!(context[ty], TypeData::Target { name, .. } if context[name].starts_with("dx."))
}

/// Whether a load that the program does not make may be added just before `place`.
pub(crate) fn is_safe_to_load(memory: &Memory<'_>, pointer: Value, ty: Type, align: Align, place: Inst) -> bool {
    !memory.is_sanitized()
        && (memory.can_load(pointer, ty, align, place) || memory.was_just_accessed(pointer, ty, align, place))
}

/// Whether `pointer` is Swift's error slot, which may not pass through a phi or a `select`.
pub(crate) fn is_swifterror(context: &Context, body: &Body, pointer: Value) -> bool {
    match pointer {
        Value::Inst(slot) => body[slot].flags.contains(Flags::SWIFTERROR),
        _ => body.value_attribute(context, pointer, sym::SWIFTERROR).is_some(),
    }
}

/// What has run before `inst`, last first, for as long as there is only one way. `inst` is reachable.
fn insts_above(body: &Body, inst: Inst) -> impl Iterator<Item = Inst> {
    let above = std::iter::successors(Some(body.block_of(inst)), |&block| body.unique_predecessor(block)).skip(1);
    let ends = above.map(|block| body.terminator(block));
    body.insts_before(inst).chain(ends.flat_map(|end| [end].into_iter().chain(body.insts_before(end))))
}

/// Replaces `inst` by an earlier value that computes the same, in a step of its own.
fn reuse(cx: &mut PassCx<'_>, inst: Inst, earlier: Value, reason: Reason) {
    cx.apply(inst, reason, |edit| {
        if let Value::Inst(kept) = earlier {
            edit.merge_promises(kept, inst);
        }
        edit.replace(inst, earlier);
    });
}
