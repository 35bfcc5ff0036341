//! Removes an edge that gives a phi a null or undefined value which is sure to be used in an undefined way.

use backedge_ir::{Block, Flags, Inst, Intrinsic, Opcode, Use, Value, sym};
use backedge_rewrite::{PassCx, View, reasons};

use super::dead_end::{always_goes_on, remove_edges};

reasons! {
    fatal_input(from: Block, block: Block, phi: Inst, value: Value, user: Inst) = "Remove the edge from {from} to {block}",
        "On it {phi} is {value}, which makes {user} undefined behaviour.";
}

/// How far past the phi its use is looked for.
const REACH: usize = 64;

pub(super) fn remove_edge(cx: &mut PassCx<'_>, block: Block) -> bool {
    let body = cx.body();
    let is_plain_branch =
        |from: Block| matches!(body.opcode(body.terminator(from)), Opcode::Br | Opcode::CondBr | Opcode::Switch);
    let found = body.phis(block).find_map(|phi| {
        // All the null inputs of a phi fare alike, and so do the undefined ones.
        [true, false].into_iter().find_map(|wanted| {
            let is_suspect = |value: Value| if wanted { is_undefined(cx, value) } else { is_zero(cx, value) };
            let (value, from) = body.incoming(phi).find(|&(value, from)| is_suspect(value) && is_plain_branch(from))?;
            Some((fatal_input(from, block, phi, value, is_fatal_input(cx, phi, value)?), from))
        })
    });
    let Some((reason, from)) = found else { return false };
    cx.apply(from, reason, |edit| remove_edges(edit, from, block));
    true
}

pub(super) fn is_undefined(view: &View<'_>, value: Value) -> bool {
    value.as_const().is_some_and(|constant| view.context().is_undef_or_poison(constant))
}

fn is_zero(view: &View<'_>, value: Value) -> bool {
    value.as_const().is_some_and(|constant| view.context().is_zero(constant))
}

/// The instruction that is sure to run, and to be undefined behaviour, if `phi` is `value`.
pub(super) fn is_fatal_input(view: &View<'_>, phi: Inst, value: Value) -> Option<Inst> {
    let body = view.body();
    if !is_zero(view, value) && !is_undefined(view, value) {
        return None;
    }
    // The phi, and the addresses that are as null as it is, or poison.
    let mut aliases = smallvec::SmallVec::<[Value; 4]>::from_slice(&[phi.into()]);
    let home = body.block_of(phi);
    body.uses(phi).take(REACH).find(|operand| body.block_of(operand.user) == home)?;
    for inst in body.insts_after(phi).filter(|&inst| body.opcode(inst) != Opcode::Phi).take(REACH) {
        let operands = body.operands(inst);
        let uses = (0..operands.len()).filter(|&index| aliases.contains(&operands[index]));
        if uses.clone().any(|index| is_fatal_use(view, Use { user: inst, index }, value)) {
            return Some(inst);
        }
        let stays_null = || {
            body[inst].flags.contains(Flags::INBOUNDS) && null_is_invalid(view, operands[0])
                || operands[1..].iter().all(|&index| is_zero(view, index))
        };
        if body.opcode(inst) == Opcode::GetElementPtr
            && aliases.contains(&operands[0])
            && body[inst].ty == body[phi].ty
            && stays_null()
        {
            aliases.push(inst.into());
        }
        if !always_goes_on(view, inst) {
            break;
        }
    }
    None
}

/// Whether it is undefined behaviour for `operand` to be the constant `value`.
pub(super) fn is_fatal_use(view: &View<'_>, Use { user, index }: Use, value: Value) -> bool {
    let (context, body) = (view.context(), view.body());
    let (undefined, zero) = (is_undefined(view, value), is_zero(view, value));
    let is_wild = || undefined || zero && null_is_invalid(view, value);
    let breaks = |has: &dyn Fn(_) -> bool| {
        has(sym::NOUNDEF) && (undefined || zero && has(sym::NONNULL)) || has(sym::DEREFERENCEABLE) && is_wild()
    };
    match (body.opcode(user), index) {
        (Opcode::Load, 0) | (Opcode::Store, 1) => !body[user].flags.contains(Flags::VOLATILE) && is_wild(),
        (Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem, 1) => undefined || zero,
        (Opcode::Call | Opcode::Invoke, 0) => is_wild(),
        (Opcode::Call, 1) if body.intrinsic(context, user) == Some(Intrinsic::Assume) => undefined || zero,
        (Opcode::Call | Opcode::Invoke, _) => {
            index <= body.call_arguments(context, user).len()
                && breaks(&|key| body.argument_has(context, user, index - 1, key))
        }
        (Opcode::Ret, _) => context.function(body.function()).is_some_and(|function| {
            breaks(&|key| context.has_attribute(context[function.signature].result_attrs, key))
        }),
        _ => false,
    }
}

fn null_is_invalid(view: &View<'_>, pointer: Value) -> bool {
    backedge_analysis::null_is_invalid(view.context(), view.body(), view.type_of(pointer))
}
