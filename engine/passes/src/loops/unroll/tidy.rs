//! Cleaning up the copies, so that the next pass of the same adaptor sees their real size.

use backedge_analysis::Loop;
use backedge_ir::{Block, Flags, Inst, Int, Opcode, Use, Value};
use backedge_rewrite::{Editor, PassCx, View, reasons};

use crate::{
    cfg::simplify::can_merge_into_predecessor,
    scalar::{
        dce::{erase_if_dead, is_dead},
        instsimplify,
    },
};

reasons! {
    straight(of: Loop) = "Join the copies of {of}", "Where one trip always runs into the next, they need no branch between them.";
    folded(of: Loop, first: Inst) = "Simplify the copies of {of}", "Each copy knows which trip it is, so instructions fold or lose their use, starting with {first}.";
}

/// Merges each of `latches` with the block that it jumps to.
pub(super) fn join(cx: &mut PassCx<'_>, of: Loop, latches: Vec<Block>) {
    let (body, loops) = (cx.body(), cx.loops());
    let mergeable = |latch: Block| {
        let next = body.unique_successor(latch)?;
        (can_merge_into_predecessor(body, next) && loops.innermost(next) == loops.innermost(latch)).then_some(next)
    };
    let blocks: Vec<_> = latches.into_iter().filter_map(mergeable).collect();
    if !blocks.is_empty() {
        cx.apply(of, straight(of), |edit| blocks.into_iter().for_each(|block| edit.merge_into_predecessor(block)));
    }
}

/// Simplifies `blocks`, which are in the order in which they run, in one step.
pub(super) fn fold(cx: &mut PassCx<'_>, of: Loop, blocks: &[Block]) {
    let insts: Vec<_> = blocks.iter().flat_map(|&block| cx.body().insts(block)).collect();
    let has_work = |&inst: &Inst| is_dead(cx, inst) || chained_offset(cx, inst).is_some() || equal(cx, inst).is_some();
    let Some(first) = insts.iter().position(has_work) else { return };
    cx.apply(of, folded(of, insts[first]), |edit| {
        for &inst in &insts[first..] {
            if let Some(value) = equal(edit, inst) {
                edit.replace_uses(inst, value);
            } else if let Some(sum) = chained_offset(edit, inst) {
                sum.write(edit, inst);
            }
        }
        insts.iter().rev().for_each(|&inst| erase_if_dead(edit, inst.into()));
    });
}

fn equal(view: &mut View<'_>, inst: Inst) -> Option<Value> {
    let value = instsimplify::find(view, inst)?.value;
    (view.body().is_used(inst) && !view.would_escape(value, view.body().block_of(inst))).then_some(value)
}

/// `base + amount`
struct Offset {
    base: Value,
    amount: Int,
    flags: Flags,
}

/// `(x + a) + b` as `x + (a + b)`, so that no copy's counter waits for the one before.
fn chained_offset(view: &View<'_>, inst: Inst) -> Option<Offset> {
    let body = view.body();
    let offset = |value: Value| {
        let add = body.defined_by(value, Opcode::Add)?;
        let amount = view.context().as_int(body.operand(add, 1).as_const()?)?.clone();
        Some(Offset { base: body.operand(add, 0), amount, flags: body[add].flags })
    };
    let outer = offset(inst.into())?;
    let inner = offset(outer.base)?;
    let mut flags = outer.flags & inner.flags;
    if inner.amount.add_overflows(&outer.amount, true) {
        flags.remove(Flags::NSW);
    }
    Some(Offset { base: inner.base, amount: inner.amount.add(&outer.amount), flags })
}

impl Offset {
    fn write(self, edit: &mut Editor<'_, '_>, user: Inst) {
        let amount = edit.context_mut().int(self.amount);
        edit.set_operand(Use { user, index: 0 }, self.base);
        edit.set_operand(Use { user, index: 1 }, amount);
        edit.amend(user, |data| data.flags = self.flags);
    }
}
