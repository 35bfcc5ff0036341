//! Tests that every trip reaches before it has any effect, and that decide only whether to leave.

use backedge_analysis::{Loop, branch_weights};
use backedge_ir::{Block, Edge, Inst, Opcode, Value, all_the_same};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    invariants::{Terms, assume_in, condition_of},
    make_room, restore_exits,
};
use crate::loops::lcssa;

reasons! {
    invariant_exit(of: Loop, block: Block, test: Value) = "Hoist the exit test of {block} out of {of}",
        "{test} is the same on every trip and nothing has an effect before it, so the loop leaves here on its first trip or never.";
    invariant_term(of: Loop, block: Block, term: Value) = "Hoist part of the exit test of {block} out of {of}",
        "{term} is the same on every trip, and is enough to make the loop leave before it has any effect.";
}

/// Goes down from the header for as long as hoisting leaves a plain jump.
pub(super) fn hoist_all(cx: &mut PassCx<'_>, of: Loop) -> bool {
    let (mut block, mut seen, steps) = (of.header, FxHashSet::default(), cx.step_count());
    while cx.loops().contains(of, block) && seen.insert(block) && hoist(cx, of, block) {
        let body = cx.body();
        if body.opcode(body.terminator(block)) != Opcode::Br {
            break;
        }
        block = body.target(Edge { from: block, index: 0 });
    }
    cx.step_count() > steps
}

fn hoist(cx: &mut PassCx<'_>, of: Loop, block: Block) -> bool {
    let (context, body) = (cx.context(), cx.body());
    let branch = body.terminator(block);
    let is_switch = body.opcode(branch) == Opcode::Switch;
    if !is_switch && body.opcode(branch) != Opcode::CondBr
        || body.insts_before(branch).any(|inst| body.has_side_effects(context, inst))
    {
        return false;
    }
    let is_exit = |to: Block| {
        let is_dead_end = is_switch && body.opcode(body.first_non_phi(to)) == Opcode::Unreachable;
        let is_passed_in = |phi| body.incoming_from(phi, block).is_some_and(|input| !cx.is_in_loop(of, input));
        !cx.loops().contains(of, to) && !is_dead_end && body.phis(to).all(is_passed_in)
    };
    let leaves: Vec<_> = body.successors(block).map(is_exit).collect();
    let test = condition_of(cx, branch);
    if test.as_const().is_some() || !leaves.contains(&true) {
        return false;
    }
    let terms = if !cx.is_in_loop(of, test) {
        None
    } else {
        let Some(terms) = Terms::of(cx, of, test).filter(|terms| !is_switch && terms.settles_to == leaves[0]) else {
            return false;
        };
        Some(terms)
    };
    let reason = terms
        .as_ref()
        .map_or_else(|| invariant_exit(of, block, test), |terms| invariant_term(of, block, terms.values[0]));
    let around = lcssa::surroundings(cx, of);
    let around = cx.apply(block, reason, |edit| {
        let (guard, preheader) = make_room(edit, of);
        let tested = terms.as_ref().map_or(test, |terms| terms.combine(edit, guard));
        branch_ahead(edit, [guard, preheader], branch, tested, &leaves, terms.is_none());
        if terms.is_none() {
            keep_staying_edges(edit, block, &leaves);
        }
        for &value in terms.as_ref().map_or(&[test][..], |terms| &terms.values).iter().filter(|_| !is_switch) {
            assume_in(edit, value, !leaves[0], |view, user| view.loops().contains(of, user));
        }
        let around = [around, vec![preheader]].concat();
        lcssa::restore(edit, &around);
        around
    });
    restore_exits(cx, &around);
    true
}

/// Ends `guard` in a branch like `branch`, whose edges go to the exits if they `leave`, and into the loop otherwise.
fn branch_ahead(
    edit: &mut Editor<'_, '_>,
    [guard, preheader]: [Block; 2],
    branch: Inst,
    tested: Value,
    leaves: &[bool],
    is_moved: bool,
) {
    let block = edit.body().block_of(branch);
    let old: Vec<_> = edit.body().successors(block).collect();
    let (mut landing, mut shared) = (FxHashMap::default(), Vec::new());
    for (&exit, _) in old.iter().zip(leaves).filter(|&(_, &leaves)| leaves) {
        landing.entry(exit).or_insert_with(|| {
            if is_moved && edit.body().unique_predecessor(exit).is_some() {
                return exit;
            }
            // The exit stays the loop's own.
            shared.extend(edit.phis(exit));
            edit.split_block(edit.body().first_non_phi(exit), Derived::from(exit, ".split"))
        });
    }
    let ways = ways_of(edit, block).into_iter().zip(leaves).filter_map(|(way, &is_leaving)| {
        let target = if is_leaving { landing[&way.target] } else { preheader };
        (is_leaving || leaves[0] || way.case.is_none()).then_some(Way { target, ..way })
    });
    let mut ways: Vec<_> = ways.collect();
    let weight_of = |ways: &[Way]| ways.iter().map(|way| way.weight).sum::<Option<u64>>();
    let left_out = weight_of(&ways_of(edit, block)).zip(weight_of(&ways)).map(|(all, kept)| all - kept);
    ways[0].weight = ways[0].weight.zip(left_out).map(|(own, more)| own + more);
    end_in(edit, guard, tested, &ways, block);
    for phi in shared {
        let input = edit.body().incoming_from(phi, block).expect("a phi has an input for each edge");
        edit.repair_ssa(phi, &[(guard, input)]);
    }
}

fn keep_staying_edges(edit: &mut Editor<'_, '_>, block: Block, leaves: &[bool]) {
    let staying = ways_of(edit, block).into_iter().zip(leaves).filter(|&(_, &leaves)| !leaves);
    let mut ways: Vec<_> = staying.map(|(way, _)| way).collect();
    if all_the_same(ways.iter().map(|way| way.target)).is_some() {
        let index = leaves.iter().position(|&leaves| !leaves).expect("a block of a loop has an edge in it");
        return edit.keep_only_edge(Edge { from: block, index: index as u32 });
    }
    if leaves[0] {
        // No other value gets this far, so the last case can be the default.
        ways.rotate_right(1);
        ways[0].case = None;
    }
    let tested = edit.body().operand(edit.body().terminator(block), 0);
    end_in(edit, block, tested, &ways, block);
}

/// One edge of a branch or switch.
#[derive(Clone, Copy)]
struct Way {
    case: Option<Value>,
    target: Block,
    weight: Option<u64>,
}

fn ways_of(view: &View<'_>, block: Block) -> Vec<Way> {
    let (body, branch) = (view.body(), view.body().terminator(block));
    let weights = branch_weights(view.context(), body, block);
    let way = |(index, target): (usize, Block)| Way {
        case: (body.opcode(branch) == Opcode::Switch && index > 0).then(|| body.operand(branch, 2 * index)),
        target,
        weight: weights.as_ref().map(|weights| weights[index].into()),
    };
    body.successors(block).enumerate().map(way).collect()
}

/// Ends `block` in a branch of the kind that ends `like`, whose phi inputs it takes too.
fn end_in(edit: &mut Editor<'_, '_>, block: Block, tested: Value, ways: &[Way], like: Block) {
    let targets = ways.iter().flat_map(|way| way.case.into_iter().chain([way.target.into()]));
    let (operands, opcode): (Vec<_>, _) =
        ([tested].into_iter().chain(targets).collect(), edit.body().opcode(edit.body().terminator(like)));
    let input = |view: &View<'_>, phi| view.body().incoming_from(phi, like).expect("a phi has an input for each edge");
    edit.set_terminator(block, opcode, &operands, input);
    if let Some(weights) = ways.iter().map(|way| way.weight).collect::<Option<Vec<_>>>() {
        edit.set_weights(block, &weights);
    }
}
