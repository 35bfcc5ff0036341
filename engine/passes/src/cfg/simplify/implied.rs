//! Folds a branch whose outcome follows from the branch that is the only way to it.

use backedge_ir::{Block, Edge, Opcode, Value};
use backedge_rewrite::{PassCx, reasons};
use backedge_simplify::Query;

use super::constant_branch::always_take;

reasons! {
    implied(block: Block, before: Block, target: Block) = "Fold the branch in {block}", "The test in {before} has already decided it, so it always goes to {target}.";
}

pub(super) fn fold(cx: &mut PassCx<'_>, block: Block) -> bool {
    let body = cx.body();
    let Some(entry) = body.edges_into(block).next().filter(|_| body.predecessors(block).len() == 1) else {
        return false;
    };
    let (earlier, branch) = (body.terminator(entry.from), body.terminator(block));
    if body.opcode(earlier) != Opcode::CondBr || entry.from == block {
        return false;
    }
    let (known, goal): (Value, Value) = (body.operand(earlier, 0), body.operand(branch, 0));
    let (context, body, dominators) = cx.parts();
    let Some(outcome) = Query { context, body, dominators }.implies((known, entry.index == 0), goal, earlier) else {
        return false;
    };
    let edge = Edge { from: block, index: u32::from(!outcome) };
    cx.apply(block, implied(block, entry.from, cx.body().target(edge)), |edit| always_take(edit, edge));
    true
}
