//! When instructions in different blocks can be replaced by one.

use backedge_ir::{AttrSet, Detail, Flags, Inst, Opcode, Traits, Type, Value, sym};
use backedge_rewrite::View;

/// Whether the two do the same to their operands, if they keep only the promises that they share.
pub(super) fn same_operation(view: &View<'_>, one: Inst, other: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    let (a, b) = (body[one], body[other]);
    let fixed = Flags::VOLATILE | Flags::WEAK | Flags::MUSTTAIL | Flags::NOTAIL | Flags::INALLOCA | Flags::SWIFTERROR;
    let types = |inst: Inst| body.operands(inst).iter().map(|&operand| view.type_of(operand));
    if a.opcode != b.opcode || a.ty != b.ty || a.flags & fixed != b.flags & fixed || !types(one).eq(types(other)) {
        return false;
    }
    let (Detail::Call(a), Detail::Call(b)) = (a.detail, b.detail) else { return a.detail == b.detail };
    let (a, b) = (&context[a], &context[b]);
    // The other attributes of an argument change how it is passed.
    let promises = [
        sym::NOUNDEF,
        sym::NONNULL,
        sym::DEREFERENCEABLE,
        sym::DEREFERENCEABLE_OR_NULL,
        sym::RANGE,
        sym::NOALIAS,
        sym::READONLY,
    ];
    let binding = |set: AttrSet| context[set].iter().filter(move |attribute| !promises.contains(&attribute.key));
    (a.ty, a.convention, a.function_attrs, &a.bundles) == (b.ty, b.convention, b.function_attrs, &b.bundles)
        && binding(a.result_attrs).eq(binding(b.result_attrs))
        && a.param_attrs.iter().zip(&b.param_attrs).all(|(&a, &b)| binding(a).eq(binding(b)))
}

/// Whether the two also have the same operands, in either order where that makes no difference.
pub(super) fn are_twins(view: &View<'_>, one: Inst, other: Inst) -> bool {
    let body = view.body();
    let (ours, theirs) = (body.operands(one), body.operands(other));
    let is_mirrored = matches!((ours, theirs), ([a, b], [c, d]) if a == d && b == c);
    match (body[one].detail, body[other].detail) {
        (Detail::ICmp(a), Detail::ICmp(b)) if is_mirrored && a == b.swapped() => true,
        _ => {
            (ours == theirs || is_mirrored && body.opcode(one).is(Traits::COMMUTATIVE))
                && same_operation(view, one, other)
        }
    }
}

/// Whether `inst` may be merged with its like from another path at all.
pub(super) fn is_mergeable(view: &View<'_>, inst: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    let data = body[inst];
    let is_swifterror = |&operand: &Value| crate::memory::is_swifterror(context, body, operand);
    !data.opcode.is(Traits::PAD)
        && !matches!(data.opcode, Opcode::Phi | Opcode::CallBr)
        && data.ty != Type::TOKEN
        && !data.flags.contains(Flags::MUSTTAIL)
        && body.intrinsic(context, inst) != Some(backedge_ir::Intrinsic::Deoptimize)
        && ![sym::CONVERGENT, sym::NOMERGE].iter().any(|&key| body.call_has(context, inst, key))
        && !body.operands(inst).iter().any(is_swifterror)
}
