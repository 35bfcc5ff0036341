//! The edit that a promotion makes.

use backedge_analysis::Loop;
use backedge_ir::{Block, Detail, Inst, InstData, Opcode, Position, Type, Value};
use backedge_rewrite::{Definitions, Derived, Editor};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Candidate, Promotion};
use crate::memory::licm::sink::start_of;
use crate::{loops::lcssa, scalar::dce};

pub(super) fn promote(
    edit: &mut Editor<'_, '_>,
    of: Loop,
    candidate: &Candidate,
    plan: &Promotion,
    preheader: Block,
    exits: &[Block],
) {
    let Candidate { pointer, ref accesses, .. } = *candidate;
    let data = |opcode, ty| InstData {
        detail: Detail::Access(plan.access),
        attachments: plan.tags,
        ..InstData::new(opcode, ty)
    };
    let poison = edit.context_mut().poison(plan.ty).into();
    let initial = if plan.needs_load {
        let end = Position::Before(edit.body().terminator(preheader));
        edit.insert(data(Opcode::Load, plan.ty), Derived::from(pointer, ".promoted"), &[pointer], end).into()
    } else {
        poison
    };

    let body = edit.body();
    let (stores, loads): (Vec<_>, Vec<_>) = accesses.iter().partition(|&&inst| body.opcode(inst) == Opcode::Store);
    let last_store = |block: Block, limit: Inst| {
        let earlier =
            stores.iter().copied().filter(|&store| body.block_of(store) == block && body.comes_before(store, limit));
        earlier.reduce(|one, other| if body.comes_before(one, other) { other } else { one })
    };
    let leaving = stores.iter().map(|&store| body.block_of(store));
    let leaving =
        leaving.filter_map(|block| Some((block, body.operand(last_store(block, body.terminator(block))?, 0))));
    let leaving: FxHashMap<_, _> = leaving.chain([(preheader, initial)]).collect();
    let local: Vec<_> = loads.iter().map(|&load| last_store(body.block_of(load), load)).collect();
    let exposed = loads.iter().zip(&local).filter(|(_, store)| store.is_none()).map(|(&load, _)| body.block_of(load));
    let exits = if plan.obstacle.is_none() { exits } else { &[] };
    let wanted: Vec<_> = exits.iter().copied().chain(exposed).collect();
    let phi_name = loads.first().map_or(Derived::from(pointer, ".value"), |&load| Derived::from(load, ""));
    let (values, _) =
        edit.values_on_entry(&Definitions { ty: plan.ty, initial: poison, leaving, name: phi_name }, &wanted);

    // The address and the values may belong to an outer loop, which some exit leaves too.
    let operands = stores.iter().map(|&store| edit.body().operand(store, 0)).chain([pointer]);
    let mut homes: Vec<_> = operands.filter_map(Value::as_inst).map(|inst| edit.body().block_of(inst)).collect();
    let mut seen = FxHashSet::default();
    homes.retain(|&home| home != preheader && !edit.loops().contains(of, home) && seen.insert(home));
    let mut values = values.into_iter();
    for (&exit, value) in exits.iter().zip(&mut values) {
        let position = start_of(edit, exit);
        edit.insert(data(Opcode::Store, Type::VOID), Derived::Plain(""), &[value, pointer], position);
    }
    let stored = |store: Option<Inst>| store.map(|store| edit.body().operand(store, 0)).or_else(|| values.next());
    let replacements: FxHashMap<_, _> = loads.iter().copied().zip(local.into_iter().filter_map(stored)).collect();
    for &load in &loads {
        // What was stored may itself have been loaded from there.
        let chain =
            std::iter::successors(Some(Value::Inst(load)), |value| replacements.get(&value.as_inst()?).copied());
        edit.replace(load, chain.last().unwrap_or(poison));
    }
    if plan.obstacle.is_none() {
        stores.into_iter().for_each(|store| edit.erase(store));
    }
    if let Some(unused) = initial.as_inst().filter(|&load| dce::is_dead(edit, load)) {
        edit.erase(unused);
    }
    let blocks: Vec<_> = edit.loops().blocks(of).chain([preheader]).chain(homes).collect();
    lcssa::restore(edit, &blocks);
}
