//! Dead store elimination: deletes a write that nothing can read, or that writes what is already there.
//!
//! `store 1, %p; …; store 2, %p` becomes `…; store 2, %p`.

use backedge_analysis::reverse_postorder;
use backedge_ir::{AttrValue, Block, Inst, Intrinsic, Opcode, Traits, Value, sym};
use backedge_memory::{Dependence, Extent, Fresh, Location, Memory};
use backedge_rewrite::{PassCx, Reason, View, reasons};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{forwarding::moved_value, insts_above};
use crate::{Settings, scalar::dce};

reasons! {
    overwritten_later(pointer: Value) = "Delete a write to {pointer}", "On every path those bytes are written again, or cease to exist, before anything may read them.";
    never_read(pointer: Value) = "Delete a write to {pointer}", "On every path the memory ceases to exist before anything may read it.";
    already_there(pointer: Value, value: Value) = "Delete a write to {pointer}", "The memory already holds {value}.";
    read_first(pointer: Value, reader: Inst) = "Keep a write to {pointer}", "A later write covers it, but {reader} may read it first.";
    seen_on_unwind(pointer: Value, call: Inst) = "Keep a write to {pointer}", "A later write covers it, but {call} may unwind or exit first, and the memory outlives this function.";
}

/// How many instructions are searched after one write.
const BUDGET: usize = 400;

/// How far on in its block a write that stays is searched for one that covers it, in order to explain.
const EXPLAINED_DISTANCE: usize = 8;

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let body = cx.body();
    let all = reverse_postorder(body).into_iter().flat_map(|block| body.insts(block));
    let writes: Vec<_> = all.filter(|&inst| destination(cx.memory(), inst).is_some()).collect();
    // Last first: a copy that dies no longer reads what an earlier write left for it.
    for &write in writes.iter().rev() {
        let Some(pointer) = destination(cx.memory(), write) else { continue };
        match judge(cx, write, pointer) {
            Ok(reason) => {
                let operands = SmallVec::<[Value; 5]>::from_slice(cx.body().operands(write));
                cx.apply(write, reason, |edit| {
                    edit.erase(write);
                    operands.into_iter().for_each(|operand| dce::erase_if_dead(edit, operand));
                });
            }
            Err(reason) => reason.into_iter().for_each(|reason| cx.decline(write, reason)),
        }
    }
}

/// The pointer of a write that may be deleted.
fn destination(memory: Memory<'_>, inst: Inst) -> Option<Value> {
    match memory.body.opcode(inst) {
        Opcode::Store => memory.access(inst).filter(|_| memory.is_unordered(inst)).map(|(pointer, _)| pointer),
        Opcode::Call => {
            memory.transfer(inst).filter(|transfer| !transfer.is_volatile).map(|transfer| transfer.destination)
        }
        _ => None,
    }
}

fn judge(view: &View<'_>, write: Inst, pointer: Value) -> Result<Reason, Option<Reason>> {
    let memory = view.memory();
    let location = memory.written(write).expect("it is a write");
    let search = Search { memory, write, object: memory.object(pointer), location: &location };
    let observer = match search.run() {
        Ok(true) => return Ok(overwritten_later(pointer)),
        Ok(false) => return Ok(never_read(pointer)),
        Err(observer) => observer,
    };
    if let Some(value) = held_value(view, write, &location) {
        return Ok(already_there(pointer, value));
    }
    let is_covered = view.body().insts_after(write).take(EXPLAINED_DISTANCE).any(|later| search.covers(later));
    Err(observer.filter(|_| is_covered).map(|observer| match memory.touch(observer, &location).reads {
        true => read_first(pointer, observer),
        false => seen_on_unwind(pointer, observer),
    }))
}

/// What `store` writes, if the memory holds that already.
fn held_value(view: &View<'_>, store: Inst, location: &Location) -> Option<Value> {
    let (context, body, memory) = (view.context(), view.body(), view.memory());
    (body.opcode(store) == Opcode::Store && memory.is_plain(store)).then_some(())?;
    let value = body.operand(store, 0);
    let is_clear =
        |earlier| memory.is_clear_between(earlier, store, |other| other != store && memory.may_write(other, location));
    let is_same_place = |inst| memory.accessed(inst).is_some_and(|own| own.offset_of(location) == Some(0));
    if body.defined_by(value, Opcode::Load).is_some_and(|load| is_same_place(load) && is_clear(load)) {
        return Some(value);
    }
    let is_zero = |value: Value| value.as_const().is_some_and(|constant| context.is_zero(constant));
    let writes =
        insts_above(body, store).filter(|&inst| body.opcode(inst) != Opcode::Load || !memory.is_unordered(inst));
    let is_held = match memory.scan(store, location, writes)? {
        Dependence::Covered { by, .. } => match memory.transfer(by) {
            Some(transfer) => transfer.is_fill() && is_zero(transfer.source) && is_zero(value),
            None => moved_value(view, by) == value,
        },
        Dependence::Allocated(by) => memory.fresh_contents(by) == Some(Fresh::Zeroed) && is_zero(value),
        _ => false,
    };
    is_held.then_some(value)
}

/// Follows every path from a write.
struct Search<'a> {
    memory: Memory<'a>,
    write: Inst,
    location: &'a Location,
    object: Option<Value>,
}

impl Search<'_> {
    /// If nothing reads the write, whether some path overwrites it. The error is what may read it, if that is known.
    fn run(&self) -> Result<bool, Option<Inst>> {
        let Memory { context, body, .. } = self.memory;
        let (mut budget, mut is_overwritten) = (BUDGET, false);
        let mut seen = FxHashSet::<(Block, bool)>::default();
        let mut pending = SmallVec::<[_; 8]>::from_iter(body.insts_after(self.write).next().map(|next| (next, false)));
        let whole = self.object.map(|object| self.memory.location(object, Extent::Anywhere));
        // Once a loop computes the address anew, only its object is still known: the path is `stale`.
        'paths: while let Some((first, mut is_stale)) = pending.pop() {
            for inst in [first].into_iter().chain(body.insts_after(first)) {
                budget = budget.checked_sub(1).filter(|_| self.object != Some(inst.into())).ok_or(None)?;
                is_stale |= self.location.address.leaves().any(|leaf| leaf == inst.into());
                if !body.opcode(inst).is(Traits::READS | Traits::WRITES) {
                    continue;
                }
                if self.ends_life(inst) {
                    continue 'paths;
                }
                let location = if is_stale { whole.as_ref().ok_or(None)? } else { self.location };
                let is_lost = || self.object.is_some_and(|object| self.memory.is_lost_on_unwind(object));
                let may_leave = body.opcode(inst).is(Traits::CALL) && body.may_not_return(context, inst);
                if self.memory.touch(inst, location).reads || may_leave && !is_lost() {
                    return Err(Some(inst));
                }
                if !is_stale && inst != self.write && self.covers(inst) {
                    is_overwritten = true;
                    continue 'paths;
                }
            }
            let block = body.block_of(first);
            let opcode = body.opcode(body.terminator(block));
            let leaves = matches!(opcode, Opcode::Ret | Opcode::Resume | Opcode::CleanupRet | Opcode::CatchSwitch);
            if leaves && !self.dies_with_function() || body.successors(block).len() > budget {
                return Err(None);
            }
            let fresh = body.successors(block).filter(|&next| seen.insert((next, is_stale)));
            pending.extend(fresh.filter_map(|next| Some((body.insts(next).next()?, is_stale))));
        }
        Ok(is_overwritten)
    }

    fn covers(&self, later: Inst) -> bool {
        let memory = self.memory;
        let length = |inst| memory.transfer(inst).map(|transfer| transfer.length);
        memory.written(later).is_some_and(|own| {
            own.offset_of(self.location).is_some()
                || own.address.distance_from(&self.location.address) == Some(0)
                    && length(later).is_some_and(|own| own.as_inst().is_none() && Some(own) == length(self.write))
        })
    }

    fn ends_life(&self, inst: Inst) -> bool {
        let Memory { context, body, .. } = self.memory;
        let frees = matches!(body.call_attribute(context, inst, sym::ALLOCKIND), Some(&AttrValue::Arguments(kind)) if context[kind].contains("free"));
        let ended = if frees {
            body.call_arguments(context, inst).first().copied()
        } else {
            self.memory.marked_object(inst, Intrinsic::LifetimeEnd)
        };
        ended.is_some() && ended == self.object
    }

    fn dies_with_function(&self) -> bool {
        let Memory { context, body, .. } = self.memory;
        self.object.is_some_and(|object| match object {
            Value::Arg(_) => body.value_attribute(context, object, sym::BYVAL).is_some(),
            _ if body.defined_by(object, Opcode::Alloca).is_some() => true,
            _ => self.memory.is_local(object) && !self.memory.outlives_call(object),
        })
    }
}
