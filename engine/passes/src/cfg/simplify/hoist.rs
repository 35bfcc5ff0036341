//! Hoists what all the successors of a branch start with, and then the terminator that they share.
//!
//! `head → {x; a…, x; b…}` becomes `head; x → {a…, b…}`.

use backedge_analysis::{hint_on, is_speculatable};
use backedge_ir::{Block, Edge, Inst, Opcode, Position, Traits, Value};
use backedge_rewrite::{Editor, PassCx, View, reasons};
use smallvec::SmallVec;

use super::{
    alike::{are_twins, is_mergeable},
    constant_branch::always_take,
    dead_end::always_goes_on,
    equality::is_dead_end,
    fork::select_as_branch,
    rules::Rules,
    shortcut::input_from,
};

reasons! {
    on_every_path(inst: Inst, head: Block) = "Hoist {inst} into {head}", "Every way out of {head} starts by doing the same.";
    same_ending(head: Block) = "Remove the branch in {head}", "All that is left of its successors is the same terminator; selects choose what the phis after it take.";
}

/// How many instructions that differ are stepped over.
const MOST_SKIPPED: usize = 20;

/// One instruction from each successor.
type Row = SmallVec<[Inst; 2]>;

/// What the instructions that stay behind may do.
#[derive(Default)]
struct Skipped {
    count: usize,
    reads: bool,
    has_effects: bool,
    may_stop: bool,
}

pub(super) fn common_code(cx: &mut PassCx<'_>, head: Block, rules: &Rules) -> bool {
    let Some(mut row) = first_row(cx, head) else { return false };
    if !rules.hoist_common && !are_wholly_alike(cx, &row) {
        return false;
    }
    let (start, mut skipped) = (cx.step_count(), Skipped::default());
    loop {
        let body = cx.body();
        let is_common = row.iter().all(|&inst| are_twins(cx, row[0], inst) && is_mergeable(cx, inst));
        if row.iter().any(|&inst| body.opcode(inst).is(Traits::TERMINATOR)) {
            if is_common && skipped.count == 0 && may_share_terminator(cx, head, &row) {
                cx.apply(head, same_ending(head), |edit| share_terminator(edit, head, &row));
            }
            break;
        }
        let next = row.iter().filter_map(|&inst| body.insts_after(inst).next()).collect();
        if is_common && row.iter().all(|&inst| skipped.lets_pass(cx, inst)) {
            cx.apply(row[0], on_every_path(row[0], head), |edit| {
                edit.move_inst(row[0], Position::Before(edit.body().terminator(head)));
                unify(edit, &row);
            });
        } else if skipped.count < MOST_SKIPPED {
            skipped.add(cx, &row);
        } else {
            break;
        }
        row = next;
    }
    cx.step_count() > start
}

/// `None` unless only `head` leads to each of its successors. A dead end of a switch need not take part.
fn first_row(view: &View<'_>, head: Block) -> Option<Row> {
    let body = view.body();
    let is_own = |arm: Block| {
        arm != head
            && body.predecessors(arm).len() == 1
            && !body.is_address_taken(arm)
            && body.phis(arm).next().is_none()
    };
    if !body.successors(head).all(is_own) {
        return None;
    }
    let row: Row =
        body.successors(head).filter(|&arm| !is_dead_end(view, arm)).map(|arm| body.first_non_phi(arm)).collect();
    (row.len() > 1).then_some(row)
}

/// Hoisting then costs nothing, and the branch goes.
fn are_wholly_alike(view: &View<'_>, row: &Row) -> bool {
    let body = view.body();
    let from = |inst: Inst| [inst].into_iter().chain(body.insts_after(inst));
    row[1..].iter().all(|&other| from(row[0]).zip(from(other)).all(|(one, other)| are_twins(view, one, other)))
}

impl Skipped {
    fn add(&mut self, view: &View<'_>, row: &Row) {
        let (context, body) = (view.context(), view.body());
        self.count += 1;
        for &inst in row {
            self.reads |= body.may_read(context, inst);
            self.has_effects |= body.has_side_effects(context, inst) || body.opcode(inst) == Opcode::Alloca;
            self.may_stop |= !always_goes_on(view, inst);
        }
    }

    fn lets_pass(&self, view: &View<'_>, inst: Inst) -> bool {
        let (context, body) = (view.context(), view.body());
        let has_effects = body.has_side_effects(context, inst) || body.opcode(inst) == Opcode::Alloca;
        let stays_behind =
            |operand: &Value| operand.as_inst().is_some_and(|operand| body.block_of(operand) == body.block_of(inst));
        let is_blocked = self.reads && has_effects
            || self.has_effects && (has_effects || body.may_read(context, inst))
            || self.may_stop && (!is_speculatable(context, body, inst) || body.opcode(inst) == Opcode::Call);
        !is_blocked && !body.operands(inst).iter().any(stays_behind)
    }
}

/// Lets the first of `row` stand for all.
pub(super) fn unify(edit: &mut Editor<'_, '_>, row: &[Inst]) {
    for &twin in &row[1..] {
        edit.merge_moved_promises(row[0], twin);
        edit.replace(twin, row[0]);
    }
}

/// The phis after the terminators that can tell them apart, with what they take from the first two.
fn differing_phis(view: &View<'_>, row: &Row) -> Vec<(Inst, [Value; 2])> {
    let body = view.body();
    let mut phis: Vec<_> = body.successors(body.block_of(row[0])).flat_map(|next| body.phis(next)).collect();
    phis.sort_unstable();
    phis.dedup();
    let input = |phi: Inst, end: Inst| {
        Some(input_from(body, phi, body.block_of(end))).filter(|&value| value != end.into()).unwrap_or(row[0].into())
    };
    phis.retain(|&phi| row.iter().any(|&end| input(phi, end) != input(phi, row[0])));
    phis.into_iter().map(|phi| (phi, [input(phi, row[0]), input(phi, row[1])])).collect()
}

fn may_share_terminator(view: &View<'_>, head: Block, row: &Row) -> bool {
    let body = view.body();
    let is_branch = body.opcode(body.terminator(head)) == Opcode::CondBr;
    let hints = row.iter().map(|&end| hint_on(view.context(), body, body.block_of(end)));
    // The result of an invoke comes too late for a select.
    differing_phis(view, row).iter().all(|(_, inputs)| is_branch && !inputs.contains(&row[0].into()))
        && backedge_ir::all_the_same(hints).is_some()
}

fn share_terminator(edit: &mut Editor<'_, '_>, head: Block, row: &Row) {
    let arms: Vec<_> = row.iter().map(|&end| edit.body().block_of(end)).collect();
    for (phi, inputs) in differing_phis(edit, row) {
        let select = select_as_branch(edit, head, inputs, "hoisted", Some(phi));
        edit.set_incoming(phi, arms[0], select);
    }
    if edit.body().opcode(row[0]) == Opcode::Invoke {
        row[1..].iter().for_each(|&twin| edit.merge_moved_promises(row[0], twin));
    }
    let kept: Option<Edge> = edit.body().edges_into(arms[0]).next();
    always_take(edit, kept.expect("the head leads to each arm"));
    edit.erase_unreachable(&arms[1..]);
    edit.merge_into_predecessor(arms[0]);
}
