//! Linear function test replacement: each countable exit tests whether a counter of step one has reached a limit.

use backedge_evolution::Expr;
use backedge_ir::{Block, Detail, Flags, Inst, Opcode, Symbol, Value};
use backedge_rewrite::reasons;
use backedge_simplify::Query;
use rustc_hash::FxHashMap;

use crate::loops::induction::{CHEAP, ExitTest, SimpleLoop, idle_cycle};

reasons! {
    rewritten(exiting: Block, counter: Inst, limit: Symbol) = "Rewrite the exit test in {exiting}",
        "The exit is taken just when {counter} reaches {limit}, and a test for that is the form that later passes expect.";
    too_costly(exiting: Block, count: Symbol, cost: u32, budget: u32) = "Keep the exit test in {exiting}",
        "Its count, {count}, costs {cost}, over the budget of {budget}.";
}

/// How far behind a condition the counter is looked for.
const REACH: u32 = 4;

#[derive(Clone, Copy)]
struct Counter {
    phi: Inst,
    next: Inst,
    expr: Expr,
}

impl SimpleLoop<'_, '_> {
    pub(super) fn rewrite_exit_tests(&mut self, widths: &FxHashMap<Block, u32>) {
        for (block, count) in self.exit_tests() {
            let test = ExitTest::at(self.cx, self.of, block);
            let count = count.map(|count| widths.get(&block).map_or(count, |&width| self.narrowed(count, width)));
            if let Some(count) = count.filter(|&count| !self.store.is_zero(count) && !self.is_canonical(test))
                && let Some(counter) = self.best_counter(test, count)
            {
                self.rewrite_exit_test(test, count, counter);
            }
        }
    }

    /// `count` in `width` bits, if it fits.
    fn narrowed(&mut self, count: Expr, width: u32) -> Expr {
        let (header, mut evolution) = (self.of.header, self.evolution());
        let fits = width < evolution.width(count) && evolution.bounds(count, Some(header)).unsigned.high >> width == 0;
        if fits { evolution.resize(count, width, false) } else { count }
    }

    fn is_canonical(&self, test: ExitTest) -> bool {
        let body = self.cx.body();
        let varying = |value: &Value| value.as_inst().filter(|&inst| self.holds(inst));
        let Some(compare) = varying(&test.condition(self.cx)) else { return true };
        let mut sides = body.operands(compare).iter().filter_map(varying);
        let (Detail::ICmp(predicate), Some(tested), None) = (body[compare].detail, sides.next(), sides.next()) else {
            return false;
        };
        predicate.is_equality()
            && body
                .phis(self.of.header)
                .any(|phi| self.increment(phi).is_some_and(|next| tested == phi || tested == next))
    }

    /// The instruction that adds something invariant straight to `phi`, to give its next value.
    fn increment(&self, phi: Inst) -> Option<Inst> {
        let body = self.cx.body();
        let next = body.incoming_from(phi, self.latch)?.as_inst()?;
        let (Opcode::Add | Opcode::Sub | Opcode::GetElementPtr, &[a, b]) = (body.opcode(next), body.operands(next))
        else {
            return None;
        };
        let is_invariant = |value: Value| value.as_inst().is_none_or(|inst| !self.holds(inst));
        (a == phi.into() && is_invariant(b) || b == phi.into() && is_invariant(a)).then_some(next)
    }

    /// One that stays alive anyway, failing that one that starts at zero, failing that the widest.
    fn best_counter(&mut self, test: ExitTest, count: Expr) -> Option<Counter> {
        let (of, condition, entrance) = (self.of, test.condition(self.cx), self.entrance());
        let mut candidates = Vec::new();
        for phi in self.cx.phis(of.header) {
            let Some(next) = self.increment(phi) else { continue };
            let mut evolution = self.evolution();
            let Some((expr, recurrence)) = evolution.expr(phi).and_then(|it| Some((it, evolution.as_affine(it, of)?)))
            else {
                continue;
            };
            let (width, starts_at_zero) = (evolution.width(expr), evolution.is_zero(recurrence.start));
            let suits = evolution.as_signed(recurrence.step) == Some(1)
                && width >= evolution.width(count)
                && evolution.context.layout.native_int_widths.contains(&width)
                && evolution.loops.innermost(evolution.body.block_of(next)) == Some(of);
            let start = self.cx.body().incoming_from(phi, self.preheader)?;
            let is_tested = self.spoils(phi, condition, REACH);
            let (context, body, dominators) = self.cx.parts();
            if suits && (is_tested || Query { context, body, dominators }.is_defined(start, entrance)) {
                let is_alive = idle_cycle(self.cx, phi, |user| Value::Inst(user) == condition).is_none();
                candidates.push(((is_alive, starts_at_zero, width), Counter { phi, next, expr }));
            }
        }
        candidates.into_iter().rev().max_by_key(|&(merit, _)| merit).map(|(_, counter)| counter)
    }

    /// Whether `value` is poison if `source` is.
    fn spoils(&mut self, source: Inst, value: Value, reach: u32) -> bool {
        let Some(inst) = value.as_inst().filter(|_| reach > 0) else { return false };
        inst == source
            || (0..self.cx.body().operands(inst).len().min(2)).any(|index| {
                self.evolution().passes_poison_on(inst, index)
                    && self.spoils(source, self.cx.body().operand(inst, index), reach - 1)
            })
    }

    fn rewrite_exit_test(&mut self, test: ExitTest, count: Expr, Counter { phi, next, expr }: Counter) -> Option<()> {
        let (of, entrance, is_latch) = (self.of, self.entrance(), test.block == self.latch);
        let cost = self.cost(&[count])?;
        if cost > CHEAP {
            let reason = too_costly(test.block, self.formula(count), cost, CHEAP);
            self.cx.decline(test.block, reason);
            return None;
        }
        let tested = if is_latch { next } else { phi };
        let kept_flags = self.flags_safe_to_test(tested, next, expr, test);
        let mut evolution = self.evolution();
        let tested_expr = evolution.offset(expr, is_latch.into());
        let (wide, narrow) = (evolution.width(expr), evolution.width(count));
        let mut limit = evolution.after_trips(tested_expr, of, count)?;
        // A limit is cheaper in the width of the count. It is extended if the counter fits that, which is else cut.
        let mut extension = None;
        if evolution.as_constant(limit).is_none() && evolution[expr].pointer.is_none() && narrow < wide {
            let cut = evolution.resize(tested_expr, narrow, false);
            limit = evolution.after_trips(cut, of, count)?;
            let own = evolution.expr(tested)?;
            let bounds = evolution.bounds(own, Some(test.block));
            extension = [false, true]
                .into_iter()
                .find(|&it| backedge_evolution::Interval::full(narrow, it).covers(bounds.read(it)));
        }
        self.cost(&[limit])?;
        let reason = rewritten(test.block, tested, self.formula(limit));
        let loses_flags = kept_flags != self.cx.body()[next].flags;
        self.apply(test.block, reason, |edit| {
            edit.amend(next, |data| data.flags = kept_flags);
            let (limit, branch) = (edit.expand(limit, entrance), edit.body().terminator(test.block));
            let [own_type, limit_type] = [tested.into(), limit].map(|it| edit.type_of(it));
            let operands = match extension {
                _ if own_type == limit_type => [tested.into(), limit],
                Some(signed) => [tested.into(), edit.resized(limit, own_type, signed, "wide.trip.count", entrance)],
                None => [edit.resized(tested.into(), limit_type, false, "lftr.wideiv", branch), limit],
            };
            test.leave_when_equal(edit, operands, "exitcond");
        });
        if loses_flags {
            self.store.forget_values();
        }
        Some(())
    }

    /// A counter that the branch did not depend on may have been poison without harm.
    fn flags_safe_to_test(&mut self, tested: Inst, next: Inst, expr: Expr, test: ExitTest) -> Flags {
        let data = self.cx.body()[next];
        if self.spoils(tested, test.condition(self.cx), REACH) {
            return data.flags;
        }
        let mut evolution = self.evolution();
        let sides = [evolution.without_wrap(expr), evolution.constant_like(expr, 1)];
        let provable = [(Flags::NUW, false), (Flags::NSW, true)].into_iter();
        let provable =
            provable.filter(|&(_, signed)| data.opcode == Opcode::Add && self.fits(Opcode::Add, sides, signed, next));
        data.flags & provable.map(|(flag, _)| flag).collect()
    }
}
