//! What a `memcpy` or `memmove` can do better, knowing how its source was last written.

use backedge_ir::{AttrValue, Detail, Flags, Inst, InstData, Intrinsic, Opcode, Type, Use, Value, sym};
use backedge_memory::{Extent, Fresh, Location, Transfer};
use backedge_rewrite::{PassCx, Reason, View, reasons};

use super::{Aligned, byte_count, call_slot, emit_transfer, is_unwritten, last_writer};

reasons! {
    copies_nothing(destination: Value) = "Delete a copy to {destination}", "It copies no bytes, or bytes onto themselves.";
    copies_undef(destination: Value, source: Value) = "Delete a copy to {destination}", "Nothing has been written to {source} yet.";
    no_overlap(destination: Value, source: Value) = "Turn a memmove into a memcpy", "{destination} and {source} cannot overlap.";
    copies_fill(destination: Value, source: Value) = "Turn a copy to {destination} into a memset", "A memset has just filled {source}.";
    copies_copy(middle: Value, origin: Value) = "Read {origin} in place of {middle}", "{middle} is a copy of it, and neither has changed since.";
    origin_changed(middle: Value, origin: Value) = "Keep reading {middle}", "It is a copy of {origin}, but that may have been written since.";
}

pub(super) fn visit(cx: &mut PassCx<'_>, copy: Inst, transfer: Transfer) {
    let Transfer { intrinsic, destination, source, length, .. } = transfer;
    let memory = cx.memory();
    let (written, read) =
        (memory.location(destination, memory.extent(length)), memory.location(source, memory.extent(length)));
    let to = Aligned::of(cx, copy, 0);
    if written.extent == Extent::Bytes(0) || written.address.distance_from(&read.address) == Some(0) {
        return erase(cx, copy, copies_nothing(destination));
    }
    if intrinsic == Intrinsic::Memmove {
        if !memory.may_write(copy, &read) {
            let from = Aligned::of(cx, copy, 1);
            replace(cx, copy, no_overlap(destination, source), "memcpy", [to, from], length);
        }
        return;
    }
    let Some(writer) = last_writer(cx, &read, copy) else { return };
    let is_new = memory.marked_object(writer, Intrinsic::LifetimeStart) == Some(read.address.base)
        || read.address.base == writer.into() && memory.fresh_contents(writer) == Some(Fresh::Undefined);
    if is_new {
        return erase(cx, copy, copies_undef(destination, source));
    }
    // The `.inline` forms promise not to call the library, which their replacements might.
    if call_slot::write_in_place(cx, writer, copy, transfer) || intrinsic != Intrinsic::Memcpy {
        return;
    }
    let Some((earlier, offset)) = covering_transfer(cx, writer, &read, Some(length)) else { return };
    if earlier.is_fill() {
        return replace(cx, copy, copies_fill(destination, source), "memset", [to, Aligned(earlier.source, 1)], length);
    }
    let mut origin = cx.memory().location(earlier.source, read.extent);
    origin.address.offset = origin.address.offset.wrapping_add(offset as i64);
    if !is_unwritten(cx, &origin, writer, copy) {
        return cx.decline(copy, origin_changed(source, earlier.source));
    }
    if cx.memory().address(earlier.source).distance_from(&cx.memory().address(earlier.destination)) == Some(0) {
        return;
    }
    let name = if cx.memory().may_write(copy, &origin) { "memmove" } else { "memcpy" };
    let Aligned(mut from, align) = Aligned::of(cx, writer, 1);
    cx.apply(copy, copies_copy(source, earlier.source), |edit| {
        if offset > 0 {
            let step = InstData {
                flags: Flags::INBOUNDS | Flags::NUSW,
                detail: Detail::Source(Type::I8),
                ..InstData::new(Opcode::GetElementPtr, edit.type_of(from))
            };
            let bytes = byte_count(edit, offset);
            from = edit.emit(step, &[from, bytes], "", copy).into();
        }
        emit_transfer(edit, name, [to, Aligned(from, 1 << (align | offset).trailing_zeros())], length, copy);
        edit.erase(copy);
    });
}

/// `writer`, if it is a `memset` or `memcpy` of all of `read`, and how far into it that lies.
fn covering_transfer(view: &View<'_>, writer: Inst, read: &Location, length: Option<Value>) -> Option<(Transfer, u64)> {
    let memory = view.memory();
    let transfer = memory.transfer(writer).filter(|it| !it.is_volatile && it.intrinsic != Intrinsic::Memmove)?;
    let written = memory.written(writer)?;
    let is_same = Some(transfer.length) == length && written.address.distance_from(&read.address) == Some(0);
    Some((transfer, written.offset_of(read).or(is_same.then_some(0))?))
}

/// A callee that gets its own copy, or only reads a `noalias` argument, can be given the original of a copy.
pub(super) fn visit_arguments(cx: &mut PassCx<'_>, call: Inst) {
    for index in 0..cx.body().call_arguments(cx.context(), call).len() {
        if let Some(origin) = original_argument(cx, call, index) {
            let reason = copies_copy(cx.body().operand(call, index + 1), origin);
            cx.apply(call, reason, |edit| {
                edit.set_operand(Use { user: call, index: index + 1 }, origin);
                edit.drop_alias_tags(call);
            });
        }
    }
}

fn original_argument(view: &View<'_>, call: Inst, index: usize) -> Option<Value> {
    let (context, body, memory) = (view.context(), view.body(), view.memory());
    let (attribute, pointer) =
        (|key| body.argument_attribute(context, call, index, key), body.operand(call, index + 1));
    let is_borrowed = || {
        attribute(sym::READONLY).is_some() && attribute(sym::NOALIAS).is_some() && memory.forgets_argument(call, index)
    };
    let (size, align) = match attribute(sym::BYVAL) {
        Some(&AttrValue::Type(ty)) => {
            (context.alloc_size(ty)?, attribute(sym::ALIGN).map(|_| Aligned::of(view, call, index).1)?)
        }
        _ if body.defined_by(pointer, Opcode::Alloca).is_some() && is_borrowed() => {
            (memory.object_size(pointer)?, memory.alignment(pointer))
        }
        _ => return None,
    };
    let read = memory.location(pointer, Extent::Bytes(size));
    let writer = last_writer(view, &read, call)?;
    let (earlier, 0) = covering_transfer(view, writer, &read, None)? else { return None };
    let origin = (!earlier.is_fill()).then(|| memory.location(earlier.source, read.extent))?;
    let is_usable = view.type_of(earlier.source) == view.type_of(pointer)
        && earlier.source != pointer
        && Aligned::of(view, writer, 1).1.max(memory.alignment(earlier.source)) >= align
        && is_unwritten(view, &origin, writer, call)
        && (attribute(sym::BYVAL).is_some() || !memory.may_write(call, &origin));
    is_usable.then_some(earlier.source)
}

fn erase(cx: &mut PassCx<'_>, copy: Inst, reason: Reason) {
    cx.apply(copy, reason, |edit| edit.erase(copy));
}

fn replace(cx: &mut PassCx<'_>, copy: Inst, reason: Reason, name: &str, ends: [Aligned; 2], length: Value) {
    cx.apply(copy, reason, |edit| {
        emit_transfer(edit, name, ends, length, copy);
        edit.erase(copy);
    });
}
