//! Deletes a loop that never runs or that leaves no trace, and cuts a back edge that is never taken.
//!
//! `preheader → loop ↺ → exit` becomes `preheader → exit`.

mod first_trip;

use backedge_analysis::{Loop, is_speculatable};
use backedge_ir::{Block, Const, Edge, Inst, Opcode, Position, Value, all_the_same};
use backedge_rewrite::{Derived, Editor, PassCx, Reason, reasons};

use super::{induction::SimpleLoop, lcssa};
use crate::{Settings, scalar::dce::erase_if_dead};

reasons! {
    dead(of: Loop, why: &'static str) = "Delete the loop at {of}", "It has no effect, nothing that it computes is used afterwards, and {why}.";
    never_entered(of: Loop, preheader: Block) = "Delete the loop at {of}", "Constant branches keep control away from {preheader}.";
    single_trip(of: Loop, latch: Block) = "Cut the back edge {latch} → {of}", "The loop always leaves on its first trip, so it is no loop.";
    has_effect(of: Loop, inst: Inst) = "Keep the loop at {of}", "It holds {inst}, which has an effect.";
    has_result(of: Loop, phi: Inst) = "Keep the loop at {of}", "{phi} takes a value that depends on how the loop runs.";
    many_exits(of: Loop, count: usize) = "Keep the loop at {of}", "It decides which of {count} exits is taken.";
    may_not_end(of: Loop, cycle: Block) = "Keep the loop at {of}",
        "The cycle at {cycle} may never end, which without mustprogress is behaviour that has to stay.";
    lacks_form(of: Loop, what: &'static str) = "Keep the loop at {of}", "The loop has no {what}.";
}

/// How many instructions may be hoisted so that a result no longer comes from the loop.
const MOST_HOISTED: usize = 16;

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, _: &Settings) -> Loop {
    let Some(mut simple) = SimpleLoop::new(cx, of, lacks_form) else { return of };
    match simple.judge_deletion() {
        Ok((exit, hoisted, reason)) => simple.delete(exit, &hoisted, reason),
        Err(_) if simple.leaves_on_first_trip() => simple.end_after_one_trip(),
        Err(reason) => simple.cx.decline(of, reason),
    }
    of
}

impl SimpleLoop<'_, '_> {
    /// The exit to go to, and what to hoist for its phis.
    fn judge_deletion(&mut self) -> Result<(Option<Block>, Vec<Inst>, Reason), Reason> {
        let (of, body, loops) = (self.of, self.cx.body(), self.cx.loops());
        let exit = match *loops.exits(body, of) {
            [] => None,
            [only] => Some(only),
            ref several => return Err(many_exits(of, several.len())),
        };
        if let Some(pad) = exit.and_then(|exit| body.pad(exit)) {
            return Err(has_effect(of, pad));
        }
        if exit.is_some() && self.is_never_entered() {
            return Ok((exit, Vec::new(), never_entered(of, self.preheader)));
        }
        let mut hoisted = Vec::new();
        for phi in exit.into_iter().flat_map(|exit| body.phis(exit)) {
            let only = all_the_same(body.incoming(phi).map(|(value, _)| value));
            only.and_then(|only| self.plan_hoisting(only, &mut hoisted, 0)).ok_or_else(|| has_result(of, phi))?;
        }
        if let Some(inst) = self.effect() {
            return Err(has_effect(of, inst));
        }
        let mut evolution = self.evolution();
        if let Some(cycle) = evolution.endless_cycle(of, true) {
            return Err(may_not_end(of, cycle));
        }
        let is_bounded = evolution.counts(of).whole.max.is_some();
        Ok((exit, hoisted, dead(of, if is_bounded { "it ends" } else { "mustprogress says that it ends" })))
    }

    fn is_never_entered(&self) -> bool {
        let body = self.cx.body();
        let is_never_taken = |edge: Edge| {
            let branch = body.terminator(edge.from);
            let against = if edge.index == 0 { Const::FALSE } else { Const::TRUE };
            body.opcode(branch) == Opcode::CondBr && body.operand(branch, 0) == against.into()
        };
        self.preheader != body.entry() && body.edges_into(self.preheader).all(is_never_taken)
    }

    /// Lists, operands first, what has to move for `value` to exist before the loop.
    fn plan_hoisting(&self, value: Value, plan: &mut Vec<Inst>, depth: usize) -> Option<()> {
        let Some(inst) = value.as_inst().filter(|&inst| self.holds(inst) && !plan.contains(&inst)) else {
            return Some(());
        };
        let (context, body) = (self.cx.context(), self.cx.body());
        (depth < MOST_HOISTED && is_speculatable(context, body, inst) && !body.may_read(context, inst)).then_some(())?;
        body.operands(inst).iter().try_for_each(|&operand| self.plan_hoisting(operand, plan, depth + 1))?;
        plan.push(inst);
        Some(())
    }

    fn delete(self, exit: Option<Block>, hoisted: &[Inst], reason: Reason) {
        let (of, entrance, is_never_entered) = (self.of, self.entrance(), self.is_never_entered());
        self.cx.apply(of, reason, |edit| {
            for &inst in hoisted {
                edit.move_inst(inst, Position::Before(entrance));
                edit.drop_guarded_promises(inst);
            }
            edit.delete_loop(of, exit, |edit, phi| {
                if is_never_entered { edit.poison_like(phi) } else { edit.body().operand(phi, 0) }
            });
        });
    }

    fn leaves_on_first_trip(&mut self) -> bool {
        let (of, body) = (self.of, self.cx.body());
        if !matches!(body.opcode(body.terminator(self.latch)), Opcode::Br | Opcode::CondBr | Opcode::Switch) {
            return false;
        }
        let whole = self.evolution().counts(of).whole;
        let goes_round = whole.exact.is_ok_and(|count| self.evolution().bounds(count, None).unsigned.low > 0);
        whole.max == Some(0) || !goes_round && !first_trip::may_go_round(self.cx, of, self.preheader)
    }

    fn end_after_one_trip(self) {
        let Self { cx, of, latch, .. } = self;
        let exposed = lcssa::surroundings_of_back_edge(cx, of);
        cx.apply(of, single_trip(of, latch), |edit| cut_back_edge(edit, of, &exposed));
    }
}

/// Removes the only back edge of `of`, which is never taken. Blocks of `exposed` that only led to it drop out of the
/// loops around, and get their LCSSA form back.
pub(super) fn cut_back_edge(edit: &mut Editor<'_, '_>, of: Loop, exposed: &[Block]) {
    let (body, loops) = (edit.body(), edit.loops());
    let back_edge = loops.back_edges(body, of).next().expect("a loop has a back edge");
    let (latch, branch) = (back_edge.from, body.terminator(back_edge.from));
    let (opcode, tested) = (body.opcode(branch), body.operand(branch, 0));
    let exit = body.edges_from(latch).find(|&(_, to)| opcode == Opcode::CondBr && !loops.contains(of, to));
    match (exit, opcode) {
        (Some((exit, _)), _) => edit.keep_only_edge(exit),
        (None, Opcode::Br) => edit.cut_off(latch),
        (None, _) => {
            let between = edit.split_edge(back_edge, Derived::CriticalEdge(latch.into(), of.header.into()));
            edit.cut_off(between);
        }
    }
    erase_if_dead(edit, tested);
    lcssa::restore(edit, exposed);
}
