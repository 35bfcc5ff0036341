//! Marks as `tail` the calls that cannot see the caller's stack frame.

use backedge_ir::{AttrValue, Block, Flags, Inst, Intrinsic, Opcode, Traits, Use, Value, sym};
use backedge_rewrite::{PassCx, View, reasons};
use cranelift_entity::{EntityRef, EntitySet};
use rustc_hash::FxHashSet;

reasons! {
    frameless(call: Inst) = "Mark {call} tail", "It is given no address in this function's frame, and none has escaped before it.";
}

pub(super) fn mark_all(cx: &mut PassCx<'_>) {
    let (context, body) = (cx.context(), cx.body());
    let insts = || body.blocks().flat_map(|block| body.insts(block));
    if insts().any(|inst| body.call_has(context, inst, sym::RETURNS_TWICE)) {
        return;
    }
    let frame = Frame::of(cx, insts());
    let mut calls = Vec::new();
    for block in body.blocks() {
        let mut has_escaped = frame.after_escape.contains(block);
        for inst in body.insts(block) {
            has_escaped |= frame.escapes.contains(inst);
            let is_open = body.call_signature(context, inst).is_some_and(|call| call.bundles.is_empty())
                && body.opcode(inst) == Opcode::Call
                && !body[inst].flags.intersects(Flags::TAIL | Flags::MUSTTAIL | Flags::NOTAIL)
                && !matches!(body.intrinsic(context, inst), Some(Intrinsic::StackRestore | Intrinsic::PseudoProbe));
            if is_open && !frame.users.contains(inst) && (!has_escaped || body.memory_effects(context, inst).is_empty())
            {
                calls.push(inst);
            }
        }
    }
    for call in calls {
        cx.apply(call, frameless(call), |edit| edit.amend(call, |data| data.flags |= Flags::TAIL));
    }
}

/// Where the addresses of the function's stack slots go.
#[derive(Default)]
struct Frame {
    /// Calls that are given one.
    users: EntitySet<Inst>,
    /// Instructions after which other code may have one.
    escapes: EntitySet<Inst>,
    after_escape: EntitySet<Block>,
}

impl Frame {
    fn of(view: &View<'_>, insts: impl Iterator<Item = Inst>) -> Self {
        let (context, body) = (view.context(), view.body());
        let copied = body.args().filter(|arg| is_copied_in(view, arg.index())).map(Value::from);
        let mut addresses: Vec<_> =
            insts.filter(|&inst| body.opcode(inst) == Opcode::Alloca).map(Value::from).chain(copied).collect();
        let (mut frame, mut seen, mut blocks) = (Self::default(), FxHashSet::default(), Vec::new());
        while let Some(address) = addresses.pop() {
            for Use { user, index } in body.uses(address) {
                let (derives, escapes) = match body.opcode(user) {
                    Opcode::Load | Opcode::ICmp => (false, false),
                    Opcode::Store => (false, index == 0),
                    Opcode::GetElementPtr | Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Phi | Opcode::Select => {
                        (true, false)
                    }
                    opcode if opcode.is(Traits::CALL) => {
                        let attribute = |key| {
                            index
                                .checked_sub(1)
                                .and_then(|argument| body.argument_attribute(context, user, argument, key))
                        };
                        if attribute(sym::BYVAL).is_some() {
                            continue;
                        }
                        frame.users.insert(user);
                        let is_kept = matches!(attribute(sym::CAPTURES), Some(&AttrValue::Arguments(what)) if &context[what] == "none");
                        (!is_kept, !is_kept && body.may_write(context, user))
                    }
                    _ => (true, true),
                };
                addresses.extend((derives && seen.insert(user)).then_some(Value::from(user)));
                if escapes && frame.escapes.insert(user) {
                    blocks.push(body.block_of(user));
                }
            }
        }
        while let Some(block) = blocks.pop() {
            blocks.extend(body.successors(block).filter(|&to| frame.after_escape.insert(to)));
        }
        frame
    }
}

/// Whether the parameter at `index` points to a copy in this function's frame.
pub(super) fn is_copied_in(view: &View<'_>, index: usize) -> bool {
    let context = view.context();
    let function = context.function(view.body().function());
    function.is_some_and(|function| context.has_attribute(context[function.signature].param_attrs[index], sym::BYVAL))
}
