//! Replaces a branch whose outcome is known by a jump.

use backedge_ir::{Block, Const, ConstKind, Edge, Opcode, Value};
use backedge_rewrite::{PassCx, Reason, View, reasons};

use crate::scalar::dce::erase_if_dead;

reasons! {
    constant(block: Block, value: Value, target: Block) = "Fold the branch in {block}", "It tests the constant {value}, so it always goes to {target}.";
    one_way(block: Block, target: Block) = "Fold the branch in {block}", "All its edges lead to {target}.";
    idle_cases(block: Block, target: Block) = "Drop needless cases in {block}", "They lead to {target}, as the default does.";
}

pub(super) fn fold(cx: &mut PassCx<'_>, block: Block) {
    let branch = cx.body().terminator(block);
    if let Some((edge, reason)) = known_edge(cx, block) {
        let tested = cx.body().operand(branch, 0);
        cx.apply(block, reason, |edit| {
            edit.keep_only_edge(edge);
            erase_if_dead(edit, tested);
        });
    } else if cx.body().opcode(branch) == Opcode::Switch {
        let default = cx.body().target(Edge { from: block, index: 0 });
        if cx.body().cases(branch).any(|(_, target)| target == default) {
            cx.apply(block, idle_cases(block, default), |edit| edit.remove_cases_to_default(block));
        }
    }
}

pub(crate) fn known_edge(view: &View<'_>, block: Block) -> Option<(Edge, Reason)> {
    let (context, body) = (view.context(), view.body());
    let branch = body.terminator(block);
    let opcode = body.opcode(branch);
    if !matches!(opcode, Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr) {
        return None;
    }
    if let Some(target) = body.unique_successor(block) {
        return Some((Edge { from: block, index: 0 }, one_way(block, target)));
    }
    let tested = body.operand(branch, 0).as_const()?;
    let index = match (opcode, &context[tested].kind) {
        (Opcode::CondBr, ConstKind::Int(_)) => usize::from(tested == Const::FALSE),
        (Opcode::Switch, ConstKind::Int(_)) => {
            body.cases(branch).position(|(case, _)| case == tested).map_or(0, |case| case + 1)
        }
        (Opcode::IndirectBr, &ConstKind::BlockAddress(function, target)) if function == body.function() => {
            body.successors(block).position(|to| to == target)?
        }
        _ => return None,
    };
    let edge = Edge { from: block, index: index as u32 };
    Some((edge, constant(block, tested.into(), body.target(edge))))
}
