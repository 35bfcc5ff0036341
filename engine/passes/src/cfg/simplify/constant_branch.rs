//! Replaces a branch whose outcome is known by a jump.

use backedge_ir::{Block, Const, ConstKind, Edge, Opcode, Value, all_the_same};
use backedge_rewrite::{Editor, PassCx, Reason, View, reasons};

use super::equality::{Dispatch, is_dead_end};
use crate::scalar::dce::erase_if_dead;

reasons! {
    constant(block: Block, value: Value, target: Block) = "Fold the branch in {block}", "It tests the constant {value}, so it always goes to {target}.";
    one_way(block: Block, target: Block) = "Fold the branch in {block}", "All its edges lead to {target}.";
    one_valid_way(block: Block, target: Block) = "Fold the branch in {block}", "All its cases lead to {target}, and its default is unreachable.";
    one_case(block: Block) = "Turn the switch in {block} into a branch", "It has only one case.";
    idle_cases(block: Block, target: Block) = "Drop needless cases in {block}", "They lead to {target}, as the default does.";
}

pub(super) fn fold(cx: &mut PassCx<'_>, block: Block) {
    let branch = cx.body().terminator(block);
    let is_open = match (cx.body().opcode(branch), cx.body().operands(branch)) {
        (Opcode::CondBr, [tested, yes, no]) => tested.as_const().is_none() && yes != no,
        (opcode, _) => opcode == Opcode::Br,
    };
    if is_open {
        return;
    }
    if let Some((edge, reason)) = known_edge(cx, block) {
        cx.apply(block, reason, |edit| always_take(edit, edge));
    } else if cx.body().opcode(branch) == Opcode::Switch {
        let default = cx.body().target(Edge { from: block, index: 0 });
        if cx.body().cases(branch).any(|(_, target)| target == default) {
            cx.apply(block, idle_cases(block, default), |edit| edit.remove_cases_to_default(block));
        }
        if cx.body().cases(branch).len() == 1 {
            cx.apply(block, one_case(block), |edit| Dispatch::of(edit, block).rewrite(edit, block));
        }
    }
}

/// Makes a branch a jump along `edge`, and erases what only computed its condition.
pub(crate) fn always_take(edit: &mut Editor<'_, '_>, edge: Edge) {
    let tested = edit.body().operand(edit.body().terminator(edge.from), 0);
    edit.keep_only_edge(edge);
    erase_if_dead(edit, tested);
}

pub(crate) fn known_edge(view: &View<'_>, block: Block) -> Option<(Edge, Reason)> {
    let body = view.body();
    let branch = body.terminator(block);
    let opcode = body.opcode(branch);
    if !matches!(opcode, Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr) {
        return None;
    }
    if let Some(target) = body.unique_successor(block) {
        return Some((Edge { from: block, index: 0 }, one_way(block, target)));
    }
    if let Some((edge, tested)) =
        body.operand(branch, 0).as_const().and_then(|tested| Some((edge_for(view, block, tested)?, tested)))
    {
        return Some((edge, constant(block, tested.into(), body.target(edge))));
    }
    let mut targets = body.successors(block);
    targets.next().filter(|&default| opcode == Opcode::Switch && is_dead_end(view, default))?;
    Some((Edge { from: block, index: 1 }, one_valid_way(block, all_the_same(targets)?)))
}

/// The edge that the branch in `block` takes if the value that it tests is `tested`.
pub(crate) fn edge_for(view: &View<'_>, block: Block, tested: Const) -> Option<Edge> {
    let (body, branch) = (view.body(), view.body().terminator(block));
    let index = match (body.opcode(branch), &view.context()[tested].kind) {
        (Opcode::CondBr, ConstKind::Int(_)) => usize::from(tested == Const::FALSE),
        (Opcode::Switch, ConstKind::Int(_)) => {
            body.cases(branch).position(|(case, _)| case == tested).map_or(0, |case| case + 1)
        }
        (Opcode::IndirectBr, &ConstKind::BlockAddress(function, target)) if function == body.function() => {
            body.successors(block).position(|to| to == target)?
        }
        _ => return None,
    };
    Some(Edge { from: block, index: index as u32 })
}
