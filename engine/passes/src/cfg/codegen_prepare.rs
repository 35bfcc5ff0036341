//! Shapes the IR for a code generator that sees one block at a time. It gives up canonical form, so it runs last.

use backedge_ir::{Block, Const, Inst, InstData, Int, IntPredicate, Intrinsic, Opcode, Position, Use};
use backedge_rewrite::{Derived, Editor, PassCx, View, reasons};
use backedge_simplify::Query;
use backedge_targets::Architecture;
use cranelift_entity::EntitySet;

use super::simplify::{judge_empty_block, merge};
use crate::Settings;

reasons! {
    useful_preheader(block: Block, header: Block) = "Keep the empty block {block}", "It is the preheader of the loop at {header}, and spill code needs a place outside the loop.";
    compare_used_elsewhere(compare: Inst, block: Block) = "Sink {compare} into {block}", "Its result would otherwise be kept in a register, where a compare beside its user only sets the flags.";
    many_flag_registers(compare: Inst) = "Leave {compare} where it is", "Other blocks use it, but the target has registers enough for conditions.";
    slow_count(call: Inst, operand: backedge_ir::Value) = "Guard {call} with a test for zero", "The target has no instruction that gives this count when {operand} is 0, so that case gets a branch.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let blocks: Vec<_> = cx.body().blocks().collect();
    for &block in &blocks[1..] {
        remove_if_empty(cx, block);
    }
    let body = cx.body();
    // From the end, so that each split of a block moves only the instructions up to the one before.
    for inst in body.blocks().flat_map(|block| body.insts(block)).collect::<Vec<_>>().into_iter().rev() {
        match cx.body().opcode(inst) {
            Opcode::ICmp | Opcode::FCmp => sink_compare(cx, inst),
            Opcode::Call => guard_count(cx, inst),
            _ => {}
        }
    }
    for block in blocks {
        if cx.body().has_block(block) && cx.dominators().is_reachable(block) {
            merge::into_predecessor(cx, block);
        }
    }
}

fn remove_if_empty(cx: &mut PassCx<'_>, block: Block) {
    let body = cx.body();
    let is_empty = body.opcode(body.first_non_phi(block)) == Opcode::Br && cx.dominators().is_reachable(block);
    let Some(next) = body.unique_successor(block).filter(|&next| is_empty && next != block) else { return };
    let is_preheader = cx.loops().headed_by(next).is_some_and(|of| cx.loops().preheader(body, of) == Some(block));
    let has_stand_in = body.unique_predecessor(block).is_some_and(|from| body.successors(from).len() == 1);
    let verdict = if is_preheader && !has_stand_in {
        Err(useful_preheader(block, next))
    } else {
        judge_empty_block(cx, block, next, &EntitySet::new())
    };
    match verdict {
        Ok(reason) => cx.apply(block, reason, |edit| edit.bypass(block)),
        Err(reason) => cx.decline(block, reason),
    }
}

fn sink_compare(cx: &mut PassCx<'_>, compare: Inst) {
    let (body, home) = (cx.body(), cx.body().block_of(compare));
    let is_elsewhere = |&(block, operand): &(Block, Use)| {
        block != home && body.opcode(operand.user) != Opcode::Phi && body.pad(block).is_none()
    };
    let mut uses: Vec<_> =
        body.uses(compare).map(|operand| (body.block_of(operand.user), operand)).filter(is_elsewhere).collect();
    if !uses.is_empty() && matches!(cx.target().architecture, Architecture::PowerPc | Architecture::AmdGpu) {
        return cx.decline(compare, many_flag_registers(compare));
    }
    tiny_sort::stable::sort_by_key(&mut uses, |&(block, _)| block);
    for group in uses.chunk_by(|one, other| one.0 == other.0) {
        let block = group[0].0;
        cx.apply(compare, compare_used_elsewhere(compare, block), |edit| {
            let start = Position::Before(edit.body().first_non_phi(block));
            if edit.body().uses(compare).len() == group.len() {
                return edit.move_inst(compare, start);
            }
            let operands = edit.body().operands(compare).to_vec();
            let copy = edit.insert(edit.body()[compare], Derived::from(compare, ""), &operands, start);
            group.iter().for_each(|&(_, operand)| edit.set_operand(operand, copy));
        });
    }
}

fn guard_count(cx: &mut PassCx<'_>, call: Inst) {
    let Some(width) = slow_count_width(cx, call) else { return };
    let (context, body, dominators) = cx.parts();
    let (operand, mut query) = (body.operand(call, 1), Query { context, body, dominators });
    if !query.is_nonzero(operand, call) {
        let is_defined = query.is_defined(operand, call);
        cx.apply(call, slow_count(call, operand), |edit| branch_on_zero(edit, call, width, is_defined));
    }
}

/// The width of a `ctlz` or `cttz` that has to give a result for 0, on a target that has no instruction for it.
fn slow_count_width(view: &View<'_>, call: Inst) -> Option<u32> {
    let (context, body) = (view.context(), view.body());
    let intrinsic =
        body.intrinsic(context, call).filter(|intrinsic| matches!(intrinsic, Intrinsic::Ctlz | Intrinsic::Cttz))?;
    let is_slow = body.operand(call, 2) == Const::FALSE.into()
        && !view.target().counts_zeros_natively(intrinsic == Intrinsic::Ctlz);
    context.int_width(body[call].ty).filter(|width| is_slow && (8..=64).contains(width))
}

fn branch_on_zero(edit: &mut Editor<'_, '_>, call: Inst, width: u32, is_defined: bool) {
    let (head, ty, mut operand) = (edit.body().block_of(call), edit.body()[call].ty, edit.body().operand(call, 1));
    let next = edit.body().insts_after(call).next().expect("a block ends in a terminator");
    let end = edit.split_block(next, Derived::Plain("cond.end"));
    let count = edit.split_block(call, Derived::Plain("cond.false"));
    let jump = edit.body().terminator(head);
    if !is_defined {
        operand = edit
            .insert(
                InstData::new(Opcode::Freeze, ty),
                Derived::from(operand, ".fr"),
                &[operand],
                Position::Before(jump),
            )
            .into();
    }
    let [zero, all_bits] = [0, width].map(|number| edit.context_mut().int(Int::new(width, number.into())).into());
    let result = edit.add_phi(end, ty, Derived::Plain("ctz"), |_| all_bits);
    edit.replace_uses(call, result);
    edit.set_incoming(result, count, call);
    edit.set_operand(Use { user: call, index: 1 }, operand);
    edit.set_operand(Use { user: call, index: 2 }, Const::TRUE);
    let is_zero = edit.compare(IntPredicate::Eq, [operand, zero], "cmpz", jump);
    edit.set_terminator(head, Opcode::CondBr, &[is_zero.into(), end.into(), count.into()], |_, _| all_bits);
}
