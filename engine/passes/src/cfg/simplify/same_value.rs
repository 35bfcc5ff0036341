//! Two switches or equality tests in a row that test the same value.

use backedge_ir::{Block, Body, Edge, Opcode, Value};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    conclude,
    constant_branch::always_take,
    equality::{Dispatch, Way, tested_value},
    shortcut::{input_from, is_self_loop, phis_agree, spares_loops},
};

reasons! {
    value_is_known(block: Block, value: Value, constant: Value, before: Block) = "Fold the branch in {block}", "{before} only leads here when {value} is {constant}.";
    cases_ruled_out(block: Block, value: Value, before: Block) = "Drop impossible cases in {block}", "{before} has already sent those values of {value} elsewhere.";
    one_switch(block: Block, before: Block, value: Value) = "Merge the test of {block} into {before}", "Both compare {value} with constants, and {block} does nothing else.";
}

/// Copying a switch into its predecessors may make this many edges.
const MOST_EDGES: usize = 128;

pub(super) fn learn_from_predecessor(cx: &mut PassCx<'_>, block: Block) -> bool {
    let Some(value) = tested_value(cx, block) else { return false };
    let before = cx
        .body()
        .unique_predecessor(block)
        .filter(|&before| before != block && tested_value(cx, before) == Some(value));
    let Some(before) = before else { return false };
    let (earlier, mut own) = (Dispatch::of(cx, before), Dispatch::of(cx, block));
    let (arriving, gone) = earlier.cases.iter().partition::<Vec<&(_, Way)>, _>(|case| case.1.target == block);
    if earlier.default.target == block {
        let (gone, count): (FxHashSet<_>, _) = (gone.iter().map(|case| case.0).collect(), own.cases.len());
        own.cases.retain(|case| !gone.contains(&case.0));
        return own.cases.len() < count
            && conclude(cx, block, Ok(cases_ruled_out(block, value, before)), |edit| own.rewrite(edit, block));
    }
    let [&(constant, _)] = arriving[..] else { return false };
    let target = own.cases.iter().find(|case| case.0 == constant).map_or(own.default, |case| case.1).target;
    let (edge, _) = cx.body().edges_from(block).find(|&(_, to)| to == target).expect("the target is a successor");
    conclude(cx, block, Ok(value_is_known(block, value, constant.into(), before)), |edit| always_take(edit, edge))
}

pub(super) fn fold_into_predecessor(cx: &mut PassCx<'_>, block: Block) -> bool {
    let body = cx.body();
    let Some(value) = tested_value(cx, block).filter(|&value| only_tests(body, block, value)) else { return false };
    if is_self_loop(body, block) || is_too_wide(body, block) {
        return false;
    }
    let is_alike = |&before: &Block| tested_value(cx, before) == Some(value) && !is_too_wide(body, before);
    let Some(before) = body.predecessors(block).filter(is_alike).last() else { return false };
    let verdict = spares_loops(cx, block).map(|()| one_switch(block, before, value));
    conclude(cx, block, verdict, |edit| {
        separate_shared_targets(edit, block, before);
        let merged = compose(edit, before, block);
        merged.write(edit, before, |view, phi| input_from(view.body(), phi, block));
        if edit.body().predecessors(block).len() == 0 {
            edit.erase_unreachable(&[block]);
        }
    })
}

fn only_tests(body: &Body, block: Block, value: Value) -> bool {
    let branch = body.terminator(block);
    body.insts_before(branch)
        .all(|inst| body.opcode(inst) == Opcode::ICmp && body.operand(branch, 0) == inst.into() && value != inst.into())
}

fn is_too_wide(body: &Body, block: Block) -> bool {
    body.opcode(body.terminator(block)) == Opcode::Switch
        && body.predecessors(block).len() >= MOST_EDGES / body.successors(block).len()
}

/// Where phis can tell the two blocks apart, the second gets there by way of a new block.
fn separate_shared_targets(edit: &mut Editor<'_, '_>, block: Block, before: Block) {
    let mut shared: FxHashSet<_> = edit.body().successors(before).collect();
    for target in edit.body().successors(block).filter(|to| shared.remove(to)).collect::<Vec<_>>() {
        if !phis_agree(edit.body(), target, block, before) {
            let edges: Vec<Edge> =
                edit.body().edges_from(block).filter(|&(_, to)| to == target).map(|(edge, _)| edge).collect();
            edit.interpose(&edges, Derived::from(target, ".fold.split"), Some(target), ".ph");
        }
    }
}

/// Where each value ends up after both tests.
fn compose(view: &View<'_>, before: Block, block: Block) -> Dispatch {
    let (mut merged, later) = (Dispatch::of(view, before), Dispatch::of(view, block));
    let mut remaining: FxHashMap<_, _> = later.cases.iter().copied().collect();
    for (case, way) in &mut merged.cases {
        let onward = remaining.remove(case).unwrap_or(later.default);
        if way.target == block {
            way.target = onward.target;
        }
    }
    if merged.default.target == block {
        let added: Vec<_> = later.cases.iter().filter(|case| remaining.contains_key(&case.0)).collect();
        let total = added.iter().fold(later.default.weight, |sum, case| sum + case.1.weight);
        let share = |way: Way| Way { weight: way.weight * merged.default.weight, ..way };
        merged.cases.iter_mut().for_each(|(_, way)| way.weight = way.weight.saturating_mul(total));
        merged.cases.extend(added.iter().map(|&&(case, way)| (case, share(way))));
        merged.default = share(later.default);
    }
    merged.has_weights |= later.has_weights;
    merged
}
