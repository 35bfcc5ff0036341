//! Ends a block in `unreachable` where control cannot go on: at undefined behaviour, and after a call that never returns.

use backedge_ir::{Block, Edge, Flags, Inst, Intrinsic, Opcode, Traits, Use, sym};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};

use super::{constant_branch, undefined_input::is_fatal_use};

reasons! {
    undefined_here(block: Block, inst: Inst) = "End {block} in unreachable", "{inst} is undefined behaviour whenever it runs.";
    never_returns(block: Block, call: Inst) = "End {block} in unreachable", "{call} never returns.";
    no_normal_return(block: Block, call: Inst) = "Cut the normal edge out of {block}", "{call} never returns, though it may unwind.";
    never_unwinds(block: Block, call: Inst) = "Turn the invoke in {block} into a call", "{call} never unwinds.";
}

pub(super) fn cut_all(cx: &mut PassCx<'_>) {
    for block in cx.body().blocks().collect::<Vec<_>>() {
        let body = cx.body();
        let may_stop = |&inst: &Inst| body.opcode(inst).is(Traits::WRITES);
        let cut = body.insts(block).filter(may_stop).find_map(|inst| {
            if is_undefined_behaviour(cx, inst) {
                return Some((inst, undefined_here(block, inst)));
            }
            let stops = body.opcode(inst) == Opcode::Call
                && !body[inst].flags.contains(Flags::MUSTTAIL)
                && body.call_has(cx.context(), inst, sym::NORETURN);
            let next = stops.then(|| body.insts_after(inst).next()).flatten()?;
            (body.opcode(next) != Opcode::Unreachable).then(|| (next, never_returns(block, inst)))
        });
        match cut {
            Some((first, reason)) => cx.apply(block, reason, |edit| end_before(edit, first)),
            None if body.opcode(body.terminator(block)) == Opcode::Invoke => narrow_invoke(cx, block),
            None => constant_branch::fold(cx, block),
        }
    }
}

fn is_undefined_behaviour(view: &View<'_>, inst: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    let index = match body.opcode(inst) {
        Opcode::Store => 1,
        Opcode::Call | Opcode::Invoke => match body.callee(context, inst).map(|callee| context.intrinsic(callee)) {
            Some(Some(Intrinsic::Assume)) => 1,
            Some(_) => return false,
            None => 0,
        },
        _ => return false,
    };
    let value = body.operand(inst, index);
    value.as_const().is_some() && is_fatal_use(view, Use { user: inst, index }, value)
}

fn end_before(edit: &mut Editor<'_, '_>, first: Inst) {
    let block = edit.body().block_of(first);
    let end = edit.body().terminator(block);
    edit.cut_off(block);
    let doomed: Vec<_> =
        [first].into_iter().chain(edit.body().insts_after(first)).filter(|&inst| inst != end).collect();
    doomed.into_iter().rev().for_each(|inst| edit.erase(inst));
}

fn narrow_invoke(cx: &mut PassCx<'_>, block: Block) {
    let (invoke, normal) = (cx.body().terminator(block), Edge { from: block, index: 0 });
    let next = cx.body().target(normal);
    let goes_on = cx.body().insts(next).next().is_some_and(|first| cx.body().opcode(first) != Opcode::Unreachable);
    if goes_on && cx.body().call_has(cx.context(), invoke, sym::NORETURN) {
        cx.apply(block, no_normal_return(block, invoke), |edit| {
            let end = edit.split_edge(normal, Derived::from(next, ".unreachable"));
            edit.cut_off(end);
        });
    }
    if cx.body().call_has(cx.context(), invoke, sym::NOUNWIND) && !catches_hardware_faults(cx) {
        cx.apply(block, never_unwinds(block, invoke), |edit| {
            let call = edit.invoke_to_call(block);
            crate::scalar::dce::erase_if_dead(edit, call.into());
        });
    }
}

/// Under Windows' structured exceptions, even a `nounwind` call can reach its pad.
fn catches_hardware_faults(view: &View<'_>) -> bool {
    let context = view.context();
    let personality = context.function(view.body().function()).and_then(|function| function.personality);
    personality.is_some_and(|personality| {
        ["@__C_specific_handler", "@_except_handler3", "@_except_handler4"]
            .contains(&context.const_text(personality).as_str())
    })
}
