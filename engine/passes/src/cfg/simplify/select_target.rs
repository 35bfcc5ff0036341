//! Turns a `switch` or `indirectbr` on a select of two constants into a branch on the select's condition.

use backedge_analysis::branch_weights;
use backedge_ir::{Block, Opcode, Value};
use backedge_rewrite::{PassCx, reasons};

use super::constant_branch::edge_for;
use crate::scalar::dce::erase_if_dead;

reasons! {
    two_constants(block: Block, select: Value, condition: Value) = "Branch on {condition} in {block}", "{select} is one of two constants, and each has its own way out.";
}

pub(super) fn fold(cx: &mut PassCx<'_>, block: Block) -> bool {
    let body = cx.body();
    let tested = body.operand(body.terminator(block), 0);
    let Some(&[condition, Value::Const(yes), Value::Const(no)]) =
        body.defined_by(tested, Opcode::Select).map(|select| body.operands(select))
    else {
        return false;
    };
    let [Some(yes), Some(no)] = [yes, no].map(|constant| edge_for(cx, block, constant)) else { return false };
    let operands = [condition, body.target(yes).into(), body.target(no).into()];
    let weights =
        branch_weights(cx.context(), body, block).map(|all| [yes, no].map(|edge| all[edge.index as usize].into()));
    cx.apply(block, two_constants(block, tested, condition), |edit| {
        edit.narrow_terminator(block, Opcode::CondBr, &operands);
        weights.into_iter().for_each(|weights| edit.set_weights(block, &weights));
        erase_if_dead(edit, tested);
    });
    true
}
