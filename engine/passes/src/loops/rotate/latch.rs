//! Folds a latch that does little but count into the exit test before it, which rotates the loop without any copying.
//!
//! `test → {exit, latch → header}` becomes `test+latch → {exit, header}`.

use backedge_analysis::Loop;
use backedge_ir::{Block, Inst, Opcode, Position, Value, all_the_same};
use backedge_rewrite::{PassCx, View, reasons};

reasons! {
    cheap_latch(latch: Block, exiting: Block) = "Fold the latch {latch} into {exiting}",
        "It holds at most one cheap step, which can as well run before the exit test. That makes {exiting} an exiting latch.";
}

/// Says whether it folded the latch.
pub(super) fn fold(cx: &mut PassCx<'_>, of: Loop) -> bool {
    let Some((latch, exiting)) = foldable(cx, of) else { return false };
    cx.apply(latch, cheap_latch(latch, exiting), |edit| {
        let (test, jump) = (edit.body().terminator(exiting), edit.body().terminator(latch));
        for inst in edit.body().insts_and_debug_records(latch).filter(|&inst| inst != jump).collect::<Vec<_>>() {
            edit.move_inst(inst, Position::Before(test));
        }
        edit.bypass(latch);
    });
    true
}

fn foldable(view: &View<'_>, of: Loop) -> Option<(Block, Block)> {
    let (body, loops) = (view.body(), view.loops());
    let latch = loops.single_latch(body, of)?;
    let (exiting, jump) = (body.unique_predecessor(latch)?, body.terminator(latch));
    let has_shape = body.opcode(jump) == Opcode::Br
        && body.opcode(body.terminator(exiting)) == Opcode::CondBr
        && loops.is_exiting(body, of, exiting)
        && !body.is_address_taken(latch);
    let mut steps = body
        .insts_before(jump)
        .filter(|&inst| !matches!(body.opcode(inst), Opcode::Trunc | Opcode::ZExt | Opcode::SExt));
    (has_shape && steps.next().is_none_or(|step| is_cheap_step(view, of, step)) && steps.next().is_none())
        .then_some((latch, exiting))
}

fn is_cheap_step(view: &View<'_>, of: Loop, step: Inst) -> bool {
    use Opcode::{AShr, Add, And, GetElementPtr, LShr, Or, Shl, Sub, Xor};
    let (body, loops) = (view.body(), view.loops());
    let operands = body.operands(step);
    let is_cheap = match body.opcode(step) {
        GetElementPtr => operands[1..]
            .iter()
            .all(|index| index.as_const().is_some_and(|index| view.context().as_int(index).is_some())),
        opcode => matches!(opcode, Add | Sub | And | Or | Xor | Shl | LShr | AShr),
    };
    let Some(&counter) = operands.iter().find(|operand| !matches!(operand, Value::Const(_))) else { return false };
    // If another exit still needs the old value, stepping early would keep both alive.
    let stays_inside = || body.uses(counter).all(|operand| loops.contains(of, body.block_of(operand.user)));
    is_cheap && (stays_inside() || all_the_same(loops.exit_edges(body, of).map(|(edge, _)| edge.from)).is_some())
}
