//! Makes a `memset` of neighbouring stores of one byte, and a `memcpy` of a load and store of an aggregate.

use backedge_ir::{Inst, Int, Opcode, Type, TypeData, Value};
use backedge_memory::Address;
use backedge_rewrite::{PassCx, View, reasons};

use super::{Aligned, BUDGET, byte_count, emit_transfer, is_unwritten};
use crate::{instructions::repeated_byte, memory::may_stop};

reasons! {
    one_fill(count: usize, pointer: Value, bytes: usize) = "Merge {count} writes into a memset", "Together they fill the {bytes} bytes at {pointer} with one byte.";
    aggregate_copy(load: Inst) = "Copy the memory of {load} directly", "The aggregate is loaded only to be stored, which a memcpy or memmove does without registers.";
}

/// A run is worth a `memset` from this many stores, or this many bytes.
const ENOUGH_STORES: usize = 4;
const ENOUGH_BYTES: i64 = 16;

/// A write of one repeated byte, at a distance from the first.
#[derive(Clone, Copy)]
struct Fill {
    inst: Inst,
    start: i64,
    end: i64,
}

/// `write` is a store or a `memset`.
pub(super) fn visit(cx: &mut PassCx<'_>, write: Inst) {
    if cx.body().opcode(write) == Opcode::Store && copy_aggregate(cx, write).is_some() {
        return;
    }
    let Some((byte, origin, size)) = as_fill(cx, write) else { return };
    let (mut fills, last) = following_fills(cx, Fill { inst: write, start: 0, end: size }, byte, &origin);
    tiny_sort::stable::sort_by_key(&mut fills, |fill| fill.start);
    let mut rest = &fills[..];
    while let [first, ..] = *rest {
        let mut end = first.end;
        let touches = |fill: &&Fill| (fill.start <= end).then(|| end = end.max(fill.end)).is_some();
        let run;
        (run, rest) = rest.split_at(rest.iter().take_while(touches).count());
        let has_memset = run.iter().any(|fill| cx.body().opcode(fill.inst) == Opcode::Call);
        let size = end - first.start;
        if run.len() >= ENOUGH_STORES || run.len() > 1 && (size >= ENOUGH_BYTES || has_memset) {
            let to = Aligned::of(cx, first.inst, 0);
            cx.apply(first.inst, one_fill(run.len(), to.0, usize::try_from(size).unwrap_or(usize::MAX)), |edit| {
                let (byte, length) = (edit.context_mut().int(Int::new(8, byte.into())), byte_count(edit, size as u64));
                emit_transfer(edit, "memset", [to, Aligned(byte.into(), 1)], length, last);
                run.iter().for_each(|fill| edit.erase(fill.inst));
            });
        }
    }
}

/// The fills from `first` on, and the instruction before which they all may as well happen.
fn following_fills(view: &View<'_>, first: Fill, byte: u8, origin: &Address) -> (Vec<Fill>, Inst) {
    let (context, body) = (view.context(), view.body());
    let mut fills = vec![first];
    let mut is_passed = |inst: Inst| {
        let fill = as_fill(view, inst).filter(|fill| fill.0 == byte).and_then(|(_, address, size)| {
            let start = address.distance_from(origin).filter(|&start| i32::try_from(start).is_ok())?;
            Some(Fill { inst, start, end: start + size })
        });
        fills.extend(fill);
        fill.is_some()
            || inst != body.terminator(body.block_of(inst))
                && body.memory_effects(context, inst).is_empty()
                && !may_stop(view, inst)
    };
    let last =
        body.insts_after(first.inst).enumerate().find(|&(distance, inst)| distance == BUDGET || !is_passed(inst));
    (fills, last.expect("the block has a terminator").1)
}

/// The byte, address and size of a plain store or `memset` of a constant.
fn as_fill(view: &View<'_>, inst: Inst) -> Option<(u8, Address, i64)> {
    let (body, memory) = (view.body(), view.memory());
    let value = match body.opcode(inst) {
        Opcode::Store if memory.is_plain(inst) => body.operand(inst, 0),
        Opcode::Call => {
            memory.transfer(inst).filter(|it| it.intrinsic == backedge_ir::Intrinsic::Memset && !it.is_volatile)?.source
        }
        _ => return None,
    };
    let (byte, written) = (repeated_byte(view.context(), value.as_const()?)?, memory.written(inst)?);
    Some((byte, written.address, i32::try_from(written.extent.bytes()?).ok()?.into()))
}

fn copy_aggregate(cx: &mut PassCx<'_>, store: Inst) -> Option<()> {
    let (context, body, memory) = (cx.context(), cx.body(), cx.memory());
    let load = body.defined_by(body.operand(store, 0), Opcode::Load).filter(|&load| body.uses(load).len() == 1)?;
    let is_aggregate = |ty: Type| context.struct_body(ty).is_some() || matches!(context[ty], TypeData::Array { .. });
    (is_aggregate(body[load].ty) && memory.is_plain(load) && memory.is_plain(store)).then_some(())?;
    let read = memory.accessed(load)?;
    let size = read
        .extent
        .bytes()
        .filter(|_| body.block_of(load) == body.block_of(store) && is_unwritten(cx, &read, load, store))?;
    let name = if memory.may_write(store, &read) { "memmove" } else { "memcpy" };
    let ends = [store, load].map(|inst| Aligned::of(cx, inst, 0));
    cx.apply(store, aggregate_copy(load), |edit| {
        let length = byte_count(edit, size);
        emit_transfer(edit, name, ends, length, store);
        edit.erase(store);
        edit.erase(load);
    });
    Some(())
}
