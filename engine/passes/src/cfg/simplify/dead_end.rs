//! Works backwards from `unreachable`: what surely comes to it is never run, and the edges to it are never taken.

use backedge_ir::{Block, Edge, Flags, Inst, Opcode, Traits, Type};
use backedge_rewrite::{Editor, PassCx, View, reasons};

use super::{constant_branch::always_take, dead_cases::new_dead_end, equality::Dispatch, landing_pads::stop_unwinding};
use crate::scalar::dce::erase_if_dead;

reasons! {
    leads_nowhere(block: Block) = "Empty the end of {block}", "These instructions always go on to unreachable, so no valid run gets to them.";
    never_taken(from: Block, block: Block) = "Remove the edge from {from} to {block}", "It leads only to unreachable, so no valid run takes it.";
}

pub(super) fn propagate(cx: &mut PassCx<'_>, block: Block) -> bool {
    let start = cx.step_count();
    let body = cx.body();
    let doomed: Vec<_> =
        body.insts_before(body.terminator(block)).take_while(|&inst| always_goes_on(cx, inst)).collect();
    if !doomed.is_empty() {
        cx.apply(block, leads_nowhere(block), |edit| doomed.into_iter().for_each(|inst| edit.erase(inst)));
    }
    let body = cx.body();
    let first = body.first_non_phi(block);
    let is_bare_pad = body.opcode(first) == Opcode::LandingPad && body.insts_after(first).count() == 1;
    if body.opcode(first) != Opcode::Unreachable && !is_bare_pad {
        return false;
    }
    for from in body.predecessors(block).collect::<Vec<_>>() {
        let (body, branch) = (cx.body(), cx.body().terminator(from));
        // A switch needs a default, and an invoke somewhere to return to.
        let is_removable = match body.opcode(branch) {
            Opcode::Br | Opcode::CondBr => body.successors(from).any(|to| to == block),
            Opcode::Switch => body.cases(branch).any(|(_, to)| to == block),
            opcode => opcode == Opcode::Invoke && is_bare_pad,
        };
        if is_removable {
            cx.apply(from, never_taken(from, block), |edit| remove_edges(edit, from, block));
        }
    }
    cx.step_count() > start
}

/// Whether control always reaches the instruction after `inst`. A pad counts as not, since it has to stay.
pub(super) fn always_goes_on(view: &View<'_>, inst: Inst) -> bool {
    let (body, data) = (view.body(), view.body()[inst]);
    // A volatile store may halt the program.
    let may_halt = data.flags.contains(Flags::VOLATILE) && data.opcode != Opcode::Load;
    !may_halt && !data.opcode.is(Traits::PAD) && !body.may_not_return(view.context(), inst)
}

/// Takes away the edges from `from` to `block`, which no valid run takes. A conditional branch leaves an assumption.
pub(super) fn remove_edges(edit: &mut Editor<'_, '_>, from: Block, block: Block) {
    let branch = edit.body().terminator(from);
    let other = edit.body().edges_from(from).find(|&(_, to)| to != block).map(|(edge, _)| edge);
    let tested = edit.body().operand(branch, 0);
    match (edit.body().opcode(branch), other) {
        (Opcode::Invoke, _) => stop_unwinding(edit, from),
        (Opcode::CondBr, Some(kept @ Edge { index, .. })) => {
            if tested.as_const().is_none() {
                let holds = if index == 0 { tested } else { edit.not(tested, "", branch).into() };
                edit.call_intrinsic("llvm.assume", Type::VOID, &[holds], "", branch);
            }
            always_take(edit, kept);
        }
        (Opcode::Switch, Some(_)) => {
            let mut dispatch = Dispatch::of(edit, from);
            dispatch.cases.retain(|case| case.1.target != block);
            if dispatch.default.target == block && !super::equality::is_dead_end(edit, block) {
                dispatch.default.target = new_dead_end(edit, from);
            }
            dispatch.rewrite(edit, from);
        }
        _ => {
            edit.cut_off(from);
            erase_if_dead(edit, tested);
        }
    }
}
