//! Exits whose outcome is known before the loop starts.

use backedge_analysis::Loop;
use backedge_evolution::Expr;
use backedge_ir::{Block, Const, IntPredicate, Symbol, Value};
use backedge_rewrite::{Editor, reasons};
use backedge_simplify::Query;

use crate::{
    loops::induction::{ExitTest, SimpleLoop, replace_condition},
    scalar::dce::erase_if_dead,
};

reasons! {
    taken_at_once(exiting: Block, of: Loop) = "Always take the exit in {exiting}",
        "It is taken on the first trip, so each phi of {of} keeps its start value.";
    never_taken(exiting: Block) = "Never take the exit in {exiting}", "Another exit is always taken first.";
    predicated(exiting: Block, count: Symbol) = "Decide the exit in {exiting} on the first trip",
        "The loop has no effect and surely ends, so all that matters is whether it ends here, after going round {count} times.";
    may_hang(of: Loop, cycle: Block) = "Keep the trips of {of}",
        "The loop has no effect, but the cycle at {cycle} may never end, and leaving early would skip that.";
}

impl SimpleLoop<'_, '_> {
    fn undecided_exits(&mut self) -> Vec<(ExitTest, Option<Expr>)> {
        let tests = self.exit_tests().into_iter().map(|(block, count)| (ExitTest::at(self.cx, self.of, block), count));
        tests.collect()
    }

    pub(super) fn decide_exits(&mut self) {
        let (of, before) = (self.of, self.cx.step_count());
        let Some(most) = self.evolution().counts(of).whole.symbolic_max else { return };
        let mut earlier = rustc_hash::FxHashSet::default();
        for (test, count) in self.undecided_exits() {
            let Some(count) = count else { continue };
            if self.store.is_zero(count) {
                self.take_at_once(test);
                break;
            }
            let mut evolution = self.evolution();
            let width = evolution.width(most).max(evolution.width(count));
            let [most, own] = [most, count].map(|it| evolution.resize(it, width, false));
            let is_late = evolution.holds(IntPredicate::Ult, most, own, of.header) || !earlier.insert(own);
            if is_late && test.condition(self.cx).as_const().is_none() {
                self.cx.apply(test.block, never_taken(test.block), |edit| {
                    replace_condition(edit, test.block, truth(test.stays))
                });
            }
        }
        if self.cx.step_count() != before {
            self.store.forget_values();
        }
    }

    fn take_at_once(&mut self, test: ExitTest) {
        let (of, preheader) = (self.of, self.preheader);
        if test.condition(self.cx).as_const().is_some() && self.cx.phis(of.header).is_empty() {
            return;
        }
        self.cx.apply(test.block, taken_at_once(test.block, of), |edit| {
            replace_condition(edit, test.block, truth(!test.stays));
            while let Some(&phi) = edit.phis(of.header).first() {
                let start = edit.body().incoming_from(phi, preheader).expect("the preheader enters the loop");
                replace_and_simplify(edit, of, phi, start);
            }
        });
    }

    /// A loop without effects may as well leave on its first trip, by the exit that it would have come to.
    pub(super) fn predicate_exits(&mut self) {
        let (of, entrance) = (self.of, self.entrance());
        let counts = self.evolution().counts(of);
        let Ok(whole) = counts.whole.exact else { return };
        let (tests, body) = (self.undecided_exits(), self.cx.body());
        let is_plain = |test: ExitTest| {
            let exit = body.successors(test.block).nth(test.stays.into()).expect("the branch has two ways");
            test.condition(self.cx).as_const().is_none() && body.phis(exit).next().is_none()
        };
        // An exit may only be taken early if all those before it are decided too.
        let tests = tests
            .into_iter()
            .zip(&counts.exits)
            .take_while(|&((test, _), exit)| test.block == exit.0 && is_plain(test));
        let tests: Vec<_> = tests.map_while(|((test, count), _)| Some((test, count?))).collect();
        if tests.is_empty() || self.effect().is_some() {
            return;
        }
        if let Some(cycle) = self.evolution().endless_cycle(of, true) {
            return self.cx.decline(of, may_hang(of, cycle));
        }
        for (test, count) in tests {
            let mut evolution = self.evolution();
            let width = evolution.width(whole).max(evolution.width(count));
            let both = [count, whole].map(|it| evolution.resize(it, width, false));
            if both[0] != both[1] && self.cost(&both).is_none() {
                break;
            }
            let reason = predicated(test.block, self.formula(count));
            self.apply(test.block, reason, |edit| {
                let condition = if both[0] == both[1] {
                    truth(!test.stays)
                } else {
                    let both = both.map(|it| edit.expand(it, entrance));
                    edit.compare(test.leaving_when_equal(), both, "", entrance).into()
                };
                replace_condition(edit, test.block, condition);
            });
        }
        self.store.forget_values();
    }
}

fn truth(value: bool) -> Value {
    if value { Const::TRUE } else { Const::FALSE }.into()
}

/// Replaces `phi`, and then whatever in the loop becomes equal to another value by that.
fn replace_and_simplify(edit: &mut Editor<'_, '_>, of: Loop, phi: backedge_ir::Inst, value: Value) {
    let mut worklist = vec![(phi, Some(value))];
    while let Some((inst, known)) = worklist.pop() {
        if !edit.body().has_inst(inst) || !edit.is_in_loop(of, inst) {
            continue;
        }
        let (context, body, dominators) = edit.parts();
        let found = known.or_else(|| Query { context, body, dominators }.simplify(inst).map(|found| found.value));
        if let Some(value) = found.filter(|&value| !edit.would_escape(value, edit.body().block_of(inst))) {
            worklist.extend(edit.body().uses(inst).map(|operand| (operand.user, None)));
            edit.replace_uses(inst, value);
            erase_if_dead(edit, inst.into());
        }
    }
}
