//! Removes landing pads that do nothing, and merges those that do the same.

use backedge_ir::{AttrValue, Attribute, Block, Detail, Inst, Intrinsic, Opcode, SignatureData, sym};
use backedge_rewrite::{Editor, PassCx, View, reasons};

reasons! {
    idle_pad(pad: Block) = "Remove the landing pad {pad}", "It only resumes unwinding, as a plain call would.";
    same_pad(pad: Block, twin: Block, next: Block) = "Merge the landing pad {pad} into {twin}", "Both catch the same and go straight on to {next}.";
}

/// `block` ends in a `resume`, of its own pad's value or of a phi of its predecessors' pads.
pub(super) fn remove_idle(cx: &mut PassCx<'_>, block: Block) -> bool {
    let body = cx.body();
    let Some(resumed) = body.operand(body.terminator(block), 0).as_inst().filter(|&inst| body.block_of(inst) == block)
    else {
        return false;
    };
    let pads: Vec<_> = if body.opcode(resumed) != Opcode::Phi {
        is_idle(cx, resumed).then_some(block).into_iter().collect()
    } else if body
        .insts(block)
        .all(|inst| matches!(body.opcode(inst), Opcode::Phi | Opcode::Resume) || ends_lifetime(cx, inst))
    {
        let is_idle_input = |pad: Inst, from: Block| {
            body.block_of(pad) == from && body.opcode(body.terminator(from)) == Opcode::Br && is_idle(cx, pad)
        };
        body.incoming(resumed)
            .filter(|&(value, from)| value.as_inst().is_some_and(|pad| is_idle_input(pad, from)))
            .map(|input| input.1)
            .collect()
    } else {
        return false;
    };
    for &pad in &pads {
        cx.apply(pad, idle_pad(pad), |edit| {
            for from in edit.body().predecessors(pad).collect::<Vec<_>>() {
                edit.invoke_to_call(from);
            }
            edit.cut_off(pad);
            edit.erase_unreachable(&[pad]);
        });
    }
    !pads.is_empty()
}

fn is_idle(view: &View<'_>, pad: Inst) -> bool {
    let body = view.body();
    let end = body.terminator(body.block_of(pad));
    body.opcode(pad) == Opcode::LandingPad && body.insts_after(pad).all(|inst| inst == end || ends_lifetime(view, inst))
}

fn ends_lifetime(view: &View<'_>, inst: Inst) -> bool {
    view.body().intrinsic(view.context(), inst) == Some(Intrinsic::LifetimeEnd)
}

/// `block` ends in a jump.
pub(super) fn merge_twin(cx: &mut PassCx<'_>, block: Block) -> bool {
    let body = cx.body();
    let lone_pad = |block: Block| {
        let first = body
            .insts(block)
            .next()
            .filter(|&first| body.opcode(first) == Opcode::LandingPad && !body.is_used(first))?;
        let is_alone = body.insts_after(first).next().is_some_and(|next| body.opcode(next) == Opcode::Br);
        is_alone.then(|| (body[first].ty, body[first].flags, body.operands(first)))
    };
    let Some(pad) = lone_pad(block) else { return false };
    let Some(next) = body.unique_successor(block).filter(|&next| body.phis(next).next().is_none()) else {
        return false;
    };
    let Some(twin) = body.predecessors(next).find(|&other| other != block && lone_pad(other) == Some(pad)) else {
        return false;
    };
    // If one is a latch and the other enters the loop, the merged pad would be a new header.
    if cx.dominators().is_back_edge(block, next) != cx.dominators().is_back_edge(twin, next) {
        return false;
    }
    cx.apply(block, same_pad(block, twin, next), |edit| {
        for edge in edit.body().edges_into(block).collect::<Vec<_>>() {
            edit.redirect(edge, twin, |_, _| unreachable!("the pad has no phis"));
        }
        edit.erase_unreachable(&[block]);
    });
    true
}

/// Turns the `invoke` in `block` into a call that says that it does not unwind.
pub(super) fn stop_unwinding(edit: &mut Editor<'_, '_>, block: Block) {
    let call = edit.invoke_to_call(block);
    let Some(signature) = edit.body().call_signature(edit.context(), call).cloned() else { return };
    if edit.body().call_has(edit.context(), call, sym::NOUNWIND) {
        return;
    }
    let context = edit.context_mut();
    let attributes =
        [&context[signature.function_attrs], &[Attribute { key: sym::NOUNWIND, value: AttrValue::None }]].concat();
    let function_attrs = context.attr_set(&attributes);
    let detail = Detail::Call(context.signature(SignatureData { function_attrs, ..signature }));
    edit.amend(call, |data| data.detail = detail);
}
