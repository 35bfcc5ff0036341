//! Strength reduction: what is multiplied out of a counter on every trip gets a counter of its own, which only adds.
//!
//! ```text
//! %i = phi [0, …], [%i + 1, …]        %p = phi [%a, …], [%p + 12, …]
//! %p = %a + %i * 12
//! ```

use backedge_analysis::Loop;
use backedge_evolution::{Expr, Recurrence};
use backedge_ir::{Inst, Opcode, Position, Symbol, Traits, Value};
use backedge_rewrite::{Derived, PassCx, reasons};
use smallvec::SmallVec;

use super::induction::{ExitTest, SimpleLoop, erase_with_counters, idle_cycle};
use crate::{Parameter, Settings};

reasons! {
    reduced(value: Inst, recurrence: Symbol, cost: u32, budget: u32) = "Give {value} a counter of its own",
        "It is {recurrence}. Computing it afresh costs {cost} on each trip, against {budget} for adding the step.";
    shared(value: Inst, counter: Inst, cost: u32) = "Derive {value} from {counter}",
        "The two stay a constant apart, which saves a cost of {cost} on each trip.";
    cheap_enough(value: Inst, cost: u32, budget: u32) = "Leave {value} as it is",
        "Computing it afresh costs {cost} on each trip, and a counter of its own would cost {budget}.";
    too_many(value: Inst, budget: u32) = "Leave {value} as it is", "Each new counter takes a register, and the loop has had its budget of {budget}.";
    retired(old: Inst, counter: Inst, limit: Symbol) = "Test {counter} in place of {old}",
        "Only the exit test still needs {old}. The loop ends just when {counter} steps to {limit}, so {old} can go.";
    lacks_form(of: Loop, what: &'static str) = "Cannot reduce {of}", "The loop has no {what}.";
}

const COUNTERS: Parameter = Parameter::number("max-counters", 6, "How many counters one loop may gain").own();

pub(crate) const PARAMETERS: &[Parameter] = &[COUNTERS];

/// The cost of a counter's `add`.
const STEP: u32 = 1;

/// What a multiplication takes besides its own instruction, in `add`s.
const MULTIPLY: u32 = 2;

/// How many instructions behind a value are counted.
const LONGEST_CHAIN: usize = 16;

/// A counter that this pass made.
struct Counter {
    expr: Expr,
    phi: Inst,
    next: Inst,
    /// Whether the program would have been undefined had it been poison.
    is_defined: bool,
}

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, settings: &Settings) -> Loop {
    let Some(mut simple) = SimpleLoop::new(cx, of, lacks_form) else { return of };
    let (body, loops) = (simple.cx.body(), simple.cx.loops());
    let mut insts: Vec<_> = loops.own_blocks(of).flat_map(|block| body.insts(block)).collect();
    insts.retain(|&inst| simple.is_final_result(inst));
    let mut counters = Vec::new();
    for inst in insts {
        if simple.cx.body().has_inst(inst) {
            simple.reduce(inst, &mut counters, settings.number(&COUNTERS));
        }
    }
    counters.iter().find_map(|counter| simple.retire_old_counter(counter));
    of
}

impl SimpleLoop<'_, '_> {
    /// What `inst` is, if it is arithmetic of this loop that changes by a fixed step.
    fn derived(&mut self, inst: Inst) -> Option<(Expr, Recurrence)> {
        let (of, opcode) = (self.of, self.cx.body().opcode(inst));
        (self.holds(inst) && (opcode.is(Traits::BINARY | Traits::CAST) || opcode == Opcode::GetElementPtr))
            .then_some(())?;
        let mut evolution = self.evolution();
        let expr = evolution.expr(inst)?;
        Some((expr, evolution.as_affine(expr, of)?))
    }

    /// Whether `inst` is derived from a counter, and is used for more than deriving others.
    fn is_final_result(&mut self, inst: Inst) -> bool {
        let body = self.cx.body();
        let users: SmallVec<[_; 4]> = body.uses(inst).map(|operand| operand.user).collect();
        let is_increment =
            users.iter().any(|&user| body.opcode(user) == Opcode::Phi && body.block_of(user) == self.of.header);
        !is_increment && self.derived(inst).is_some() && users.into_iter().any(|user| self.derived(user).is_none())
    }

    /// What computing `inst` from the counters costs on each trip, and whether that involves scaling one.
    fn work(&mut self, inst: Inst) -> (u32, bool) {
        let (mut chain, mut done) = (SmallVec::<[Inst; 8]>::from_slice(&[inst]), 0);
        let (mut cost, mut scales) = (0, false);
        while let Some(&link) = chain.get(done).filter(|_| done < LONGEST_CHAIN) {
            done += 1;
            let (context, body) = (self.cx.context(), self.cx.body());
            let own = self.cx.target().size_and_latency(context, body, link);
            let is_scaled_index = body.opcode(link) == Opcode::GetElementPtr
                && body[link].detail != backedge_ir::Detail::Source(backedge_ir::Type::I8)
                && body.operands(link)[1..].iter().any(|index| index.as_const().is_none());
            scales |= is_scaled_index || matches!(body.opcode(link), Opcode::Mul | Opcode::Shl);
            // An address that the load or store cannot compute by itself takes a shift and an add.
            cost += if is_scaled_index { 2 * own } else { own };
            cost += if body.opcode(link) == Opcode::Mul { MULTIPLY } else { 0 };
            let operands: SmallVec<[_; 4]> = body.operands(link).iter().filter_map(|it| it.as_inst()).collect();
            for operand in operands {
                if !chain.contains(&operand) && self.derived(operand).is_some() && !self.is_increment(operand) {
                    chain.push(operand);
                }
            }
        }
        (cost, scales)
    }

    fn is_increment(&self, inst: Inst) -> bool {
        let body = self.cx.body();
        body.phis(self.of.header).any(|phi| body.incoming_from(phi, self.latch) == Some(inst.into()))
    }

    fn reduce(&mut self, inst: Inst, counters: &mut Vec<Counter>, budget: u32) {
        let ((cost, true), Some((expr, recurrence))) = (self.work(inst), self.derived(inst)) else { return };
        if cost <= STEP {
            return self.cx.decline(inst, cheap_enough(inst, cost, STEP));
        }
        let (of, mut evolution) = (self.of, self.evolution());
        let is_defined =
            evolution.is_checked_on_every_trip(inst, of) && evolution.loops.exits(evolution.body, of).len() == 1;
        let (base, offset) = evolution.split_offset(expr);
        let sibling = counters.iter().find_map(|counter| {
            let (own_base, own_offset) = evolution.split_offset(counter.expr);
            (own_base == base).then_some((counter.phi, offset.wrapping_sub(own_offset)))
        });
        if let Some((phi, distance)) = sibling {
            let width = evolution.width(expr);
            return self.apply(inst, shared(inst, phi, cost), |edit| {
                let offset = edit.number(width, distance);
                let new = if distance == 0 { phi.into() } else { edit.advance(phi.into(), offset, inst) };
                edit.replace_uses(inst, new);
                erase_with_counters(edit, inst.into());
            });
        }
        if counters.len() >= budget as usize {
            return self.cx.decline(inst, too_many(inst, budget));
        }
        if self.cost(&[recurrence.start, recurrence.step]).is_some() {
            let reason = reduced(inst, self.formula(expr), cost, STEP);
            counters.push(self.apply(inst, reason, |edit| {
                let (phi, next) = edit.counter(recurrence, Derived::Plain("lsr.iv"));
                edit.replace_uses(inst, phi);
                erase_with_counters(edit, inst.into());
                Counter { expr, phi, next, is_defined }
            }));
        }
    }

    /// Moves the latch's test to `counter`, if nothing else keeps the old counter alive.
    fn retire_old_counter(&mut self, counter: &Counter) -> Option<()> {
        let (of, latch, body) = (self.of, self.latch, self.cx.body());
        (counter.is_defined && body.has_inst(counter.phi)).then_some(())?;
        let branch = body.terminator(latch);
        let is_only_tested = |&phi: &Inst| {
            let cycle = idle_cycle(self.cx, phi, |user| user == branch);
            cycle.is_some_and(|cycle| {
                body.operands(branch).first().is_some_and(|&it| cycle.iter().any(|&own| it == Value::Inst(own)))
            })
        };
        let old = body.phis(of.header).find(is_only_tested)?;
        let [(_, Some(count))] = *self.exit_tests().into_iter().filter(|exit| exit.0 == latch).collect::<Vec<_>>()
        else {
            return None;
        };
        let mut evolution = self.evolution();
        let step = evolution.as_recurrence(counter.expr)?.step;
        // The new counter must not meet its limit earlier, by coming round.
        let most = evolution.bounds(count, Some(of.header)).unsigned.high;
        let period = 1i128 << (evolution.width(step) - evolution.as_constant(step)?.trailing_zeros());
        let last = evolution.after_trips(counter.expr, of, count).filter(|_| most < period)?;
        let limit = evolution.add(last, step);
        self.cost(&[limit])?;
        let (test, entrance) = (ExitTest::at(self.cx, of, latch), self.entrance());
        let reason = retired(old, counter.phi, self.formula(limit));
        self.apply(old, reason, |edit| {
            let limit = edit.expand(limit, entrance);
            edit.move_inst(counter.next, Position::Before(branch));
            test.leave_when_equal(edit, [counter.next.into(), limit], "lsr.done");
        });
        Some(())
    }
}
