//! Has a call write its result where it is wanted, and not into a temporary that is then copied.
//!
//! `call @make(%tmp); memcpy(%dest, %tmp)` becomes `call @make(%dest)`.

use backedge_ir::{Align, Detail, Inst, Intrinsic, Opcode, Position, Type, Use, Value};
use backedge_memory::{Extent, Touch, Transfer};
use backedge_rewrite::{PassCx, View, reasons};
use smallvec::SmallVec;

use super::{Aligned, BUDGET};
use crate::memory::may_stop;

reasons! {
    in_place(temporary: Value, destination: Value) = "Write straight into {destination}",
        "A call fills {temporary} only for it to be copied there, and nothing can tell if the call fills {destination} itself.";
    needs_temporary(temporary: Value, destination: Value, why: &'static str) = "Keep the temporary {temporary}",
        "A call fills it only for it to be copied to {destination}, but {why}.";
}

/// `call` is the last to write the source of `copy`. Gives whether the copy has gone.
pub(super) fn write_in_place(cx: &mut PassCx<'_>, call: Inst, copy: Inst, transfer: Transfer) -> bool {
    let Transfer { destination, source: temporary, .. } = transfer;
    let Some((size, arguments)) = filled_only_by(cx, call, copy, transfer) else { return false };
    let early = match judge(cx, call, copy, transfer, size) {
        Ok(early) => early,
        Err(why) => {
            cx.decline(copy, needs_temporary(temporary, destination, why));
            return false;
        }
    };
    let align = Align::new(cx.memory().alignment(temporary)).expect("an alignment is a power of two");
    cx.apply(copy, in_place(temporary, destination), |edit| {
        early.into_iter().for_each(|inst| edit.move_inst(inst, Position::Before(call)));
        if let Some(slot) = edit.body().defined_by(destination, Opcode::Alloca) {
            edit.amend(slot, |data| match &mut data.detail {
                Detail::Alloca { align: own, .. } if own.bytes() < align.bytes() => *own = align,
                _ => {}
            });
        }
        arguments.into_iter().for_each(|argument| edit.set_operand(argument, destination));
        edit.drop_alias_tags(call);
        edit.erase(copy);
    });
    true
}

/// If all of a stack slot is copied, and only `call` has used it: its size, and the arguments that name it.
fn filled_only_by(view: &View<'_>, call: Inst, copy: Inst, transfer: Transfer) -> Option<(u64, SmallVec<[Use; 2]>)> {
    let (body, memory, temporary) = (view.body(), view.memory(), transfer.source);
    body.defined_by(temporary, Opcode::Alloca)?;
    let size = memory.object_size(temporary).filter(|&size| memory.extent(transfer.length) == Extent::Bytes(size))?;
    let is_marker = |user| {
        [Intrinsic::LifetimeStart, Intrinsic::LifetimeEnd].iter().any(|&it| memory.marked_object(user, it).is_some())
    };
    let mut arguments = SmallVec::new();
    for operand in body.uses(temporary).filter(|operand| operand.user != copy && !is_marker(operand.user)) {
        arguments.push(Some(operand).filter(|operand| operand.user == call && operand.index > 0)?);
    }
    let fits = body.opcode(call) == Opcode::Call && body.block_of(call) == body.block_of(copy);
    (fits && !arguments.is_empty() && view.type_of(temporary) == view.type_of(transfer.destination))
        .then_some((size, arguments))
}

/// Gives what has to move above the call, in order.
fn judge(
    view: &View<'_>,
    call: Inst,
    copy: Inst,
    transfer: Transfer,
    size: u64,
) -> Result<SmallVec<[Inst; 2]>, &'static str> {
    let (body, memory) = (view.body(), view.memory());
    let Transfer { destination, source: temporary, .. } = transfer;
    if memory.escapes(temporary) {
        return Err("the call may keep its address");
    }
    // What the call leaves unwritten must be undefined, and not left from an earlier time round.
    let start = body
        .insts_before(call)
        .take(BUDGET)
        .any(|inst| memory.marked_object(inst, Intrinsic::LifetimeStart) == Some(temporary));
    if !start && memory.may_run_after(copy, call) {
        return Err("it may hold something from the trip before");
    }
    let is_there = |value: Value| view.dominators().dominates_inst(body, value, call);
    let mut early = SmallVec::new();
    if !is_there(destination) {
        let address = body
            .defined_by(destination, Opcode::GetElementPtr)
            .filter(|&it| body.operands(it).iter().copied().all(is_there));
        early.push(address.ok_or("that address is not known before the call")?);
    }
    let written = memory.location(destination, Extent::Bytes(size));
    let between = || body.insts_after(call).take_while(|&inst| inst != copy);
    for inst in between().filter(|&inst| memory.touch(inst, &written) != Touch::NONE) {
        let starts = memory
            .marked_object(inst, Intrinsic::LifetimeStart)
            .is_some_and(|it| it == written.address.base && is_there(it));
        early.push(starts.then_some(inst).ok_or("that memory may be accessed in between")?);
    }
    if memory.touch(call, &written) != Touch::NONE {
        return Err("the call may access that memory itself");
    }
    let (object, align) = (memory.object(destination), memory.alignment(temporary));
    let is_aligned = body.defined_by(destination, Opcode::Alloca).is_some() || Aligned::of(view, copy, 0).1 >= align;
    let mut last_byte = written.address.clone();
    last_byte.offset = last_byte.offset.saturating_add_unsigned(size.saturating_sub(1));
    let can_access = |address| Align::new(1).is_some_and(|any| memory.can_load_from(address, Type::I8, any, call));
    if !(is_aligned
        && can_access(&written.address)
        && can_access(&last_byte)
        && object.is_some_and(|it| memory.is_writable(it)))
    {
        return Err("that memory is not known to be writable and as well aligned");
    }
    let may_unwind = may_stop(view, call) || between().any(|inst| may_stop(view, inst));
    if may_unwind && !object.is_some_and(|it| memory.is_lost_on_unwind(it)) {
        return Err("the caller could see it half written if the call unwinds");
    }
    Ok(early)
}
