//! Copying a loop for each outcome of a test.

use backedge_analysis::Loop;
use backedge_ir::{Block, Const, Edge, Inst, Opcode, Use, Value};
use backedge_rewrite::{Cloned, Derived, Editor, PassCx, Reason, View, reasons};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    candidates::{Candidate, Known},
    invariants::{assume_in, condition_of},
    is_entered_only_from, make_room, restore_exits,
};
use crate::{
    cfg::{simplify::constant_branch::always_take, unfold::select_to_branch},
    loops::{induction::replace_condition, lcssa},
    scalar::freeze::frozen,
};

reasons! {
    invariant_select(select: Inst) = "Turn {select} into a branch", "Its condition can be decided before the loop, and only a branch can be unswitched.";
}

pub(super) fn make(cx: &mut PassCx<'_>, of: Loop, Candidate { inst, known }: Candidate, reason: Reason, folds: bool) {
    let block = cx.body().block_of(inst);
    if cx.body().opcode(inst) == Opcode::Select {
        cx.apply(inst, invariant_select(inst), |edit| select_to_branch(edit, inst));
    }
    let mut around = lcssa::surroundings(cx, of);
    let inner: Vec<_> = cx.loops().blocks(of).filter(|&block| cx.loops().headed_by(block).is_some()).collect();
    let versions = cx.apply(of, reason, |edit| {
        let (mut region, versions) = copy(edit, of, block, &known, folds);
        let copies = versions.iter().flat_map(|version| region.iter().map(|&block| version.block(block)));
        region.extend(copies.collect::<Vec<_>>());
        region.sort_unstable();
        region.dedup();
        erase_dead(edit, &region);
        let listed: FxHashSet<_> = around.iter().copied().collect();
        around.extend(region.into_iter().filter(|block| !listed.contains(block)));
        around.retain(|&block| edit.body().has_block(block));
        lcssa::restore(edit, &around);
        versions
    });
    restore_exits(cx, &around);
    // The original still has a test of memory, and would be copied for it again and again.
    let original = Some(of.header).filter(|_| !matches!(known, Known::WhileUnwritten(_)));
    let copies = versions.iter().flat_map(|version| {
        inner.iter().rev().map(|&header| version.block(header)).filter(|copy| !inner.contains(copy))
    });
    for header in original.into_iter().chain(copies) {
        if let Some(of) = cx.loops().headed_by(header) {
            cx.queue_loop(of);
        }
    }
}

/// Gives the blocks that were copied: the new preheader, the loop, and the start of each exit.
fn copy(edit: &mut Editor<'_, '_>, of: Loop, block: Block, known: &Known, folds: bool) -> (Vec<Block>, Vec<Cloned>) {
    let (guard, preheader) = make_room(edit, of);
    let (branch, exits) = (edit.body().terminator(block), edit.loops().exits(edit.body(), of));
    let mut region: Vec<_> = edit.loops().blocks(of).collect();
    region[1..].sort_unstable();
    region.insert(0, preheader);
    region.extend(&exits);
    let tested = match known {
        // A branch that every trip starts with would have been undefined on poison anyway.
        &Known::Wholly(test)
            if block == of.header && condition_of(edit, branch) == test && always_reached(edit, branch) =>
        {
            test
        }
        &Known::Wholly(test) => frozen(edit, test, edit.body().terminator(guard)),
        Known::ByTerms(terms) => terms.combine(edit, guard),
        Known::WhileUnwritten(reloaded) => reloaded.compute(edit, guard),
    };

    let opcode = edit.body().opcode(branch);
    let own_index = if opcode == Opcode::Switch { 0 } else { u32::from(known.only_outcome().unwrap_or(true)) };
    let own = Edge { from: block, index: own_index };
    let mut entries = FxHashMap::from_iter([(edit.body().target(own), preheader)]);
    let mut versions = Vec::new();
    let folds = folds || opcode != Opcode::CondBr || known.only_outcome().is_some();
    let owners = if folds { owners(edit, block, &region) } else { FxHashMap::default() };
    let settle = |edit: &mut Editor<'_, '_>, edge: Edge| {
        if folds {
            always_take(edit, edge);
        } else {
            replace_condition(edit, edge.from, if edge.index == 0 { Const::TRUE } else { Const::FALSE }.into());
        }
    };
    for (Edge { index, .. }, to) in edit.body().edges_from(block).collect::<Vec<_>>() {
        entries.entry(to).or_insert_with(|| {
            let is_needed = |member: &Block| owners.get(member).is_none_or(|&owner| owner == to);
            exits.iter().copied().filter(is_needed).for_each(|exit| split_exit(edit, exit));
            let needed: Vec<_> = region.iter().copied().filter(is_needed).collect();
            let cloned = edit.clone_region(&needed, ".us", Some(preheader));
            settle(edit, Edge { from: cloned.block(block), index });
            let entry = cloned.block(preheader);
            versions.push(cloned);
            entry
        });
    }
    let to_entry = |&operand: &Value| operand.as_block().map_or(operand, |to| entries[&to].into());
    let operands: Vec<_> = [tested].into_iter().chain(edit.body().operands(branch)[1..].iter().map(to_entry)).collect();
    edit.set_terminator(guard, opcode, &operands, |_, _| unreachable!("a new preheader has no phis"));
    if known.only_outcome().is_none() {
        edit.copy_weights(branch, guard);
    }
    join_at_exits(edit, &region, &exits, &versions);
    if opcode == Opcode::CondBr {
        let is_under = |top: Block| {
            move |view: &View<'_>, user: Block| {
                view.dominators().is_reachable(user) && view.dominators().dominates(top, user)
            }
        };
        let values = match known {
            Known::Wholly(test) => std::slice::from_ref(test),
            Known::ByTerms(terms) => &terms.values,
            Known::WhileUnwritten(_) => &[],
        };
        values.iter().for_each(|&value| assume_in(edit, value, own_index == 0, is_under(preheader)));
        if let &[only] = values {
            assume_in(edit, only, own_index != 0, is_under(versions[0].block(preheader)));
        }
    }
    if known.only_outcome().is_none() {
        settle(edit, own);
    }
    (region, versions)
}

/// For each block of `region` that only one destination of the branch in `block` leads to, that destination.
fn owners(view: &View<'_>, block: Block, region: &[Block]) -> FxHashMap<Block, Block> {
    let members: FxHashSet<_> = region.iter().copied().collect();
    let mut owners = FxHashMap::default();
    for to in view.body().successors(block).filter(|&to| is_entered_only_from(view, to, block)) {
        let mut worklist = vec![to];
        while let Some(owned) = worklist.pop() {
            if members.contains(&owned) && owners.insert(owned, to).is_none() {
                worklist.extend(view.dominators().children(owned));
            }
        }
    }
    owners
}

/// Leaves only the phis and the pad in `exit`, so that the versions can join after it.
fn split_exit(edit: &mut Editor<'_, '_>, exit: Block) {
    let body = edit.body();
    let rest = body.pad(exit).and_then(|pad| body.insts_after(pad).next()).unwrap_or(body.first_non_phi(exit));
    edit.split_block(rest, Derived::from(exit, ".split"));
}

fn always_reached(view: &View<'_>, inst: Inst) -> bool {
    view.body().insts_before(inst).all(|earlier| !view.body().may_not_return(view.context(), earlier))
}

/// LCSSA form has put all that the code after the loop needs in its exits.
fn join_at_exits(edit: &mut Editor<'_, '_>, region: &[Block], exits: &[Block], versions: &[Cloned]) {
    for &exit in exits {
        let twins: Vec<_> = versions.iter().filter(|version| version.block(exit) != exit).collect();
        for inst in edit.body().insts(exit).filter(|_| !twins.is_empty()).collect::<Vec<_>>() {
            let copies: Vec<_> = twins.iter().map(|twin| (twin.block(exit), twin.value(inst))).collect();
            edit.repair_ssa(inst, &copies);
        }
    }
    // Debug records are not bound by that form.
    let (body, dominators) = (edit.body(), edit.dominators());
    let records = region
        .iter()
        .flat_map(|&block| body.insts(block))
        .flat_map(|inst| body.debug_uses(inst).map(move |operand| (inst, operand)));
    let is_stale =
        |&(inst, operand): &(Inst, Use)| !dominators.dominates(body.block_of(inst), body.block_of(operand.user));
    for (inst, operand) in records.filter(is_stale).collect::<Vec<_>>() {
        let poison = edit.poison_like(inst);
        edit.set_operand(operand, poison);
    }
}

fn erase_dead(edit: &mut Editor<'_, '_>, blocks: &[Block]) {
    let dead: Vec<_> = blocks.iter().copied().filter(|&block| !edit.dominators().is_reachable(block)).collect();
    let members: FxHashSet<_> = dead.iter().copied().collect();
    let outsiders =
        dead.iter().flat_map(|&block| edit.body().predecessors(block)).filter(|from| !members.contains(from));
    for outsider in outsiders.collect::<Vec<_>>() {
        edit.cut_off(outsider);
    }
    edit.erase_unreachable(&dead);
}
