//! Two loops that can trade their counters: one is all that the other does, and neither's bounds depend on the other.

use backedge_analysis::{Loop, Property, decode_hints, hint_on, is_speculatable, loop_in_reverse_postorder};
use backedge_ir::{Block, Inst, Opcode, Value};
use backedge_rewrite::{Reason, View, reasons};
use rustc_hash::FxHashSet;

use super::reduction::Reduction;
use crate::loops::induction::SimpleLoop;

reasons! {
    not_perfect(of: Loop, why: &'static str) = "Cannot interchange {of}", "The nest is not perfect: {why}.";
    work_between(of: Loop, inst: Inst) = "Cannot interchange {of}", "The nest is not perfect: {inst} stands outside the inner loop, and cannot be repeated on each of its trips.";
    unfit(of: Loop, culprit: Loop, why: &'static str) = "Cannot interchange {of}", "The loop at {culprit} {why}.";
    carried(of: Loop, phi: Inst) = "Cannot interchange {of}",
        "{phi} is neither a counter that is independent of the other loop, nor a sum or the like whose order is free.";
    hinted(of: Loop, inner: Loop) = "Keep {inner} inside {of}", "Their hints differ, and were written for the loops as they stand.";
}

/// How many instructions the counters and the exit test of one loop may take.
const LONGEST_CONTROL: usize = 64;

pub(super) struct Nest {
    pub outer: Control,
    pub inner: Control,
    pub reductions: Vec<Reduction>,
    /// What the outer loop computes on its way to the inner one, and on its way back.
    pub before: Vec<Inst>,
    pub after: Vec<Inst>,
    /// The phis on the way back that no reduction needs.
    pub closing: Vec<Inst>,
}

/// What makes a loop go round.
pub(super) struct Control {
    pub of: Loop,
    pub preheader: Block,
    pub latch: Block,
    pub counters: Vec<Inst>,
    /// What computes their next values and the exit test, operands first.
    pub steps: Vec<Inst>,
}

impl Nest {
    pub fn of(simple: &mut SimpleLoop<'_, '_>) -> Result<Self, Reason> {
        let of = simple.of;
        let children: Vec<_> = simple.cx.loops().children(of).take(2).collect();
        let &[inside] = &children[..] else { return Err(not_perfect(of, "the loop holds more than one other")) };
        let [mut outer, mut inner] = [Control::of(simple, of)?, Control::of(simple, inside)?];
        if let Some(header) = simple.evolution().endless_cycle(of, false) {
            return Err(unfit(of, Loop { header }, "may never end"));
        }
        let view = &**simple.cx;
        let (context, body, loops) = (view.context(), view.body(), view.loops());
        let hints = |latch| {
            let entries = hint_on(context, body, latch).into_iter().flat_map(|node| decode_hints(context, node));
            entries.filter(|hint| hint.name != "mustprogress").collect::<Vec<_>>()
        };
        if hints(outer.latch) != hints(inner.latch) {
            return Err(hinted(of, inside));
        }
        let reductions: Vec<_> =
            body.phis(of.header).filter_map(|phi| Reduction::of(view, phi, &outer, &inner)).collect();
        let is_reduced = |phi: Inst| reductions.iter().any(|reduction| reduction.phis.contains(&phi));

        let (mut before, mut after, mut closing) = (Vec::new(), Vec::new(), Vec::new());
        for block in loop_in_reverse_postorder(body, loops, of).into_iter().filter(|&it| !loops.contains(inside, it)) {
            let (branch, is_before) = (body.terminator(block), view.dominators().dominates(block, inside.header));
            if block != outer.latch && body.opcode(branch) != Opcode::Br {
                return Err(not_perfect(of, "the outer loop branches outside the inner one"));
            }
            for inst in body.insts(block).filter(|&inst| inst != branch && !is_reduced(inst)) {
                match body.opcode(inst) {
                    Opcode::Phi if block == of.header => {}
                    Opcode::Phi => closing.push(inst),
                    // Whether it may be repeated is for the dependence test to say.
                    Opcode::Load if is_before => before.push(inst),
                    _ if !is_repeatable(view, inst) => return Err(work_between(of, inst)),
                    _ if is_before => before.push(inst),
                    _ => after.push(inst),
                }
            }
        }
        for control in [&mut outer, &mut inner] {
            control.counters = body.phis(control.of.header).filter(|&phi| !is_reduced(phi)).collect();
            control.find_steps(view, of)?;
        }
        Ok(Self { outer, inner, reductions, before, after, closing })
    }
}

/// Whether `inst` gives the same value and does no harm however often it runs.
fn is_repeatable(view: &View<'_>, inst: Inst) -> bool {
    view.body().opcode(inst) != Opcode::Freeze && is_speculatable(view.context(), view.body(), inst)
}

impl Control {
    fn of(simple: &mut SimpleLoop<'_, '_>, of: Loop) -> Result<Self, Reason> {
        let (outer, body, loops) = (simple.of, simple.cx.body(), simple.cx.loops());
        if let Some(property) = loops.missing_simplified_form(body, of) {
            return Err(super::lacks_form(of, property.noun()).for_want_of(property, of));
        }
        let simplified = loops.preheader(body, of).zip(loops.single_latch(body, of));
        let (preheader, latch) = simplified.expect("the loop is in simplified form");
        if body.opcode(body.terminator(latch)) != Opcode::CondBr || !loops.is_exiting(body, of, latch) {
            return Err(unfit(outer, of, "is not rotated").for_want_of(Property::Rotated, of));
        }
        if loops.exit_edges(body, of).any(|(edge, _)| edge.from != latch) {
            return Err(unfit(outer, of, "can be left elsewhere than at its latch"));
        }
        if simple.evolution().counts(of).whole.exact.is_err() {
            return Err(unfit(outer, of, "is not countable").for_want_of(Property::Countable, of));
        }
        Ok(Self { of, preheader, latch, counters: Vec::new(), steps: Vec::new() })
    }

    /// They may use nothing that changes within `outer` but the counters themselves.
    fn find_steps(&mut self, view: &View<'_>, outer: Loop) -> Result<(), Reason> {
        let body = view.body();
        let is_inside = |&inst: &Inst| view.is_in_loop(outer, inst);
        let input = |phi, from| body.incoming_from(phi, from).expect("a phi has an input for each edge");
        let mut seen: FxHashSet<_> = self.counters.iter().copied().collect();
        let mut add_steps = |root: Value| {
            let mut stack: Vec<_> = root.as_inst().map(|inst| (inst, false)).into_iter().collect();
            while let Some((inst, is_ready)) = stack.pop() {
                if is_ready {
                    self.steps.push(inst);
                } else if is_inside(&inst) && seen.insert(inst) {
                    (is_repeatable(view, inst) && seen.len() <= LONGEST_CONTROL).then_some(())?;
                    stack.push((inst, true));
                    stack.extend(body.operands(inst).iter().filter_map(|operand| Some((operand.as_inst()?, false))));
                }
            }
            Some(())
        };
        for &phi in &self.counters {
            let starts_outside = input(phi, self.preheader).as_inst().filter(is_inside).is_none();
            add_steps(input(phi, self.latch)).filter(|_| starts_outside).ok_or_else(|| carried(outer, phi))?;
        }
        add_steps(body.operand(body.terminator(self.latch), 0))
            .ok_or_else(|| unfit(outer, self.of, "has a limit that changes within the nest"))
    }
}
