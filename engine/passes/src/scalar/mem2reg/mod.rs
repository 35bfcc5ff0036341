//! Turns an `alloca` that is only loaded and stored into SSA values, with a phi wherever two of them meet.

mod accesses;
mod debug;

use std::collections::VecDeque;

use backedge_ir::{Detail, Inst, Opcode, Use, Value};
use backedge_rewrite::{Definitions, Derived, Editor, PassCx, View, reasons};
use rustc_hash::{FxHashMap, FxHashSet};

use self::accesses::Accesses;
use super::instsimplify;
use crate::Settings;

reasons! {
    promotable(slot: Inst) = "Promote {slot} to a register",
        "It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.";
    unread(slot: Inst) = "Delete the variable {slot}", "Nothing reads it, so its stores go with it.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let body = cx.body();
    let slots = body.insts(body.entry()).filter(|&inst| body.opcode(inst) == Opcode::Alloca).collect();
    for slot in promote_all(cx, slots, Start::First) {
        if let Err(reason) = Accesses::of(cx, slot) {
            cx.decline(slot, reason);
        }
    }
}

/// The end of the list of slots at which the order of their phis starts.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    First,
    Last,
}

/// Promotes those of `slots` that can be, the simple ones first, and gives back the others.
pub(crate) fn promote_all(cx: &mut PassCx<'_>, mut slots: Vec<Inst>, start: Start) -> Vec<Inst> {
    let (mut phis, mut row) = (Vec::new(), VecDeque::new());
    // Promoting a slot that held the address of another can free that one too.
    loop {
        let count = slots.len();
        slots.retain(|&slot| {
            let Ok(accesses) = Accesses::of(cx, slot) else { return true };
            let mut waiting = Some(accesses);
            if let Some(simple) = waiting.take_if(|accesses| accesses.is_simple(cx.body())) {
                phis.extend(promote_in_step(cx, &simple));
            }
            match start {
                Start::First => row.push_back(waiting),
                Start::Last => row.push_front(waiting),
            }
            false
        });
        // In opt's output, the phis of a block stand as if the gap of each simple slot were filled from the far end.
        let mut is_gap = false;
        while let Some(waiting) = if is_gap { row.pop_back() } else { row.pop_front() } {
            is_gap = waiting.is_none();
            if let Some(accesses) = waiting {
                phis.extend(promote_in_step(cx, &accesses));
            }
        }
        remove_needless_phis(cx, &mut phis);
        if slots.len() == count {
            return slots;
        }
    }
}

fn promote_in_step(cx: &mut PassCx<'_>, accesses: &Accesses) -> Vec<Inst> {
    let slot = accesses.slot;
    let reason = if accesses.has_loads(cx.body()) { promotable(slot) } else { unread(slot) };
    cx.apply(slot, reason, |edit| promote(edit, accesses))
}

fn promote(edit: &mut Editor<'_, '_>, accesses: &Accesses) -> Vec<Inst> {
    let (loaded, phis) = loaded_values(edit, accesses);
    debug::describe_values(edit, accesses, &phis);
    // A stored value may itself be one of the loads.
    let mut replaced = FxHashMap::default();
    for (load, mut value) in loaded {
        while let Some(&next) = value.as_inst().and_then(|inst| replaced.get(&inst)) {
            value = next;
        }
        if value == load.into() {
            value = edit.poison_like(load);
        }
        edit.replace(load, value);
        replaced.insert(load, value);
    }
    accesses.assumptions.iter().for_each(|&operand| drop_assumption(edit, operand));
    for &inst in accesses.in_order.iter().chain(&accesses.markers).chain([&accesses.slot]) {
        if edit.body().has_inst(inst) {
            edit.erase(inst);
        }
    }
    phis
}

/// Turns the bundle that holds `operand` into one that LLVM ignores. Erasing the slot then makes the operand poison.
fn drop_assumption(edit: &mut Editor<'_, '_>, Use { user, index }: Use) {
    let mut signature = edit.body().call_signature(edit.context(), user).expect("an assumption is a call").clone();
    let mut end = 1 + signature.param_attrs.len();
    let holder = signature.bundles.iter_mut().find(|bundle| {
        end += bundle.operand_count as usize;
        index < end
    });
    holder.into_iter().for_each(|bundle| bundle.tag = edit.context_mut().symbols.intern("ignore"));
    let signature = edit.context_mut().signature(signature);
    edit.amend(user, |data| data.detail = Detail::Call(signature));
}

/// The value of each load, and the phis made for them.
fn loaded_values(edit: &mut Editor<'_, '_>, accesses: &Accesses) -> (Vec<(Inst, Value)>, Vec<Inst>) {
    let undef = edit.context_mut().undef(accesses.ty).into();
    let mut contents = Definitions {
        ty: accesses.ty,
        initial: undef,
        leaving: FxHashMap::default(),
        name: Derived::Version(accesses.slot.into(), 0),
    };
    let (mut loaded, mut exposed, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
    let (body, only_store) = (edit.body(), accesses.only_store(edit.body()));
    for &access in &accesses.in_order {
        let block = body.block_of(access);
        if body.opcode(access) == Opcode::Store {
            contents.leaving.insert(block, body.operand(access, 0));
        } else if let Some(&value) = contents.leaving.get(&block) {
            loaded.push((access, value));
        } else if let Some(store) = only_store.filter(|&store| serves(edit, store, access)) {
            loaded.push((access, body.operand(store, 0)));
        } else {
            exposed.push(access);
            blocks.push(block);
        }
    }
    let (values, phis) = if blocks.is_empty() { Default::default() } else { edit.values_on_entry(&contents, &blocks) };
    loaded.splice(0..0, exposed.into_iter().zip(values));
    (loaded, phis)
}

/// Whether `load` may take the value of the slot's only store. Before that store it reads `undef`, which may be any
/// value that exists there and is not poison.
fn serves(view: &View<'_>, store: Inst, load: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    let is_plain_constant = body.operand(store, 0).as_const().is_some_and(|value| !context.is_undef_or_poison(value));
    is_plain_constant || view.dominators().dominates_inst(body, store.into(), load)
}

/// A phi may merge nothing once the other slots are promoted too.
fn remove_needless_phis(cx: &mut PassCx<'_>, phis: &mut Vec<Inst>) {
    let ours: FxHashSet<_> = phis.iter().copied().collect();
    let mut worklist: Vec<_> = phis.iter().rev().copied().collect();
    while let Some(phi) = worklist.pop() {
        if let Some(simplified) = instsimplify::find(cx, phi) {
            worklist.extend(cx.body().uses(phi).map(|operand| operand.user).filter(|user| ours.contains(user)));
            instsimplify::replace(cx, phi, simplified);
        }
    }
    phis.clear();
}
