//! Trading the counters and exit tests of two loops.

use backedge_ir::{Flags, Inst, Position, Use, Value};
use backedge_rewrite::{Derived, Editor};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::nest::{Control, Nest};
use crate::{
    loops::{induction::ExitTest, lcssa},
    scalar::dce::erase_if_dead,
};

/// What a partial result promised in the old order, and need not keep in the new.
const ORDER_BOUND: Flags = Flags::NUW.union(Flags::NSW).union(Flags::DISJOINT).union(Flags::NNAN).union(Flags::NINF);

pub(super) fn counters(edit: &mut Editor<'_, '_>, nest: &Nest) {
    let Nest { outer, inner, .. } = nest;
    let tests = [outer, inner].map(|control| ExitTest::at(edit, control.of, control.latch));
    // Debug records between the loops would name values that are now computed further in.
    let moved = outer.counters.iter().chain(&nest.before).chain(&nest.after);
    for (inst, record) in
        moved.flat_map(|&it| edit.body().debug_uses(it).map(move |record| (it, record))).collect::<Vec<_>>()
    {
        if !edit.is_in_loop(inner.of, record.user) {
            let poison = edit.poison_like(inst);
            edit.set_operand(record, poison);
        }
    }

    // All that the outer loop computed becomes part of the body.
    for &phi in &nest.closing {
        let only = edit.body().operand(phi, 0);
        edit.replace(phi, only);
    }
    let (first, last) = (edit.body().first_non_phi(inner.of.header), edit.body().terminator(inner.latch));
    nest.before.iter().for_each(|&inst| edit.move_inst(inst, Position::Before(first)));
    nest.after.iter().for_each(|&inst| edit.move_inst(inst, Position::Before(last)));

    let conditions = tests.map(|test| test.condition(edit));
    let for_inner = hand_over(edit, outer, inner, &[], conditions[0]);
    let for_outer = hand_over(edit, inner, outer, &inner.steps, conditions[1]);
    for (test, condition) in tests.into_iter().zip([for_outer, for_inner]) {
        if tests[0].stays == tests[1].stays {
            let user = edit.body().terminator(test.block);
            edit.set_operand(Use { user, index: 0 }, condition);
        } else {
            edit.swap_branch(test.block, condition);
        }
    }
    inner.steps.iter().rev().for_each(|&step| erase_if_dead(edit, step.into()));
    for &link in nest.reductions.iter().flat_map(|reduction| &reduction.links) {
        edit.amend(link, |data| data.flags.remove(ORDER_BOUND));
    }
    let blocks: Vec<_> = edit.loops().blocks(inner.of).collect();
    lcssa::restore(edit, &blocks);
}

/// Makes the counters of `from` count the trips of `to`, with copies of `steps` in its latch. Gives what `condition`
/// is there.
fn hand_over(edit: &mut Editor<'_, '_>, from: &Control, to: &Control, steps: &[Inst], condition: Value) -> Value {
    let mut counters = Vec::new();
    for &old in &from.counters {
        let input = |block| edit.body().incoming_from(old, block).expect("a phi has an input for each edge");
        let (start, next) = (input(from.preheader), input(from.latch));
        let new = edit.add_phi(to.of.header, edit.type_of(old), Derived::Plain("counter"), |_| start);
        counters.push((old, new, next));
    }
    let mut copies: FxHashMap<Value, Value> = counters.iter().map(|&(old, new, _)| (old.into(), new.into())).collect();
    let copy_of = |copies: &FxHashMap<_, _>, value: Value| copies.get(&value).copied().unwrap_or(value);
    for &step in steps {
        let operands: SmallVec<[_; 4]> = edit.body().operands(step).iter().map(|&it| copy_of(&copies, it)).collect();
        let (data, place) = (edit.body()[step], Position::Before(edit.body().terminator(to.latch)));
        copies.insert(step.into(), edit.insert(data, Derived::from(step, ".outer"), &operands, place).into());
    }
    counters.iter().for_each(|&(_, new, next)| edit.set_incoming(new, to.latch, copy_of(&copies, next)));
    counters.into_iter().for_each(|(old, new, _)| edit.supersede(old, new));
    copy_of(&copies, condition)
}
