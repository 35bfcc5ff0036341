//! Computes what a value is when the loop ends from the trip count, so that the loop need not.

use backedge_evolution::Expr;
use backedge_ir::{Block, Inst, Symbol, Value, all_the_same};
use backedge_rewrite::reasons;
use smallvec::SmallVec;

use crate::loops::induction::{CHEAP, SimpleLoop, erase_with_counters};

reasons! {
    computed(value: Inst, exiting: Block, formula: Symbol) = "Compute the last value of {value}",
        "When the loop is left from {exiting}, it is {formula}.";
    too_costly(value: Inst, formula: Symbol, cost: u32, budget: u32) = "Keep {value} as the loop computes it",
        "Its last value, {formula}, costs {cost}, over the budget of {budget}.";
    needed_anyway(value: Inst, user: Inst) = "Keep {value} as the loop computes it", "{user} needs it on every trip anyway.";
}

/// How many instructions are followed in search of one with an effect.
const MOST_USERS: usize = 32;

struct ExitValue {
    phi: Inst,
    exiting: Block,
    value: Inst,
    last: Expr,
    cost: u32,
}

impl SimpleLoop<'_, '_> {
    pub(super) fn replace_exit_values(&mut self) {
        let (of, entrance, body) = (self.of, self.entrance(), self.cx.body());
        let exits = self.cx.loops().exits(body, of);
        let phis = exits.iter().flat_map(|&exit| body.phis(exit)).filter(|&phi| body.is_used(phi));
        let inputs = phis
            .flat_map(|phi| body.incoming(phi).filter_map(move |(value, from)| Some((phi, from, value.as_inst()?))));
        let inputs: Vec<_> = inputs.filter(|&(_, _, value)| self.holds(value)).collect();
        let counts: rustc_hash::FxHashMap<_, _> = self.evolution().counts(of).exits.iter().copied().collect();
        let known: Vec<_> = (inputs.iter())
            .filter_map(|&(phi, exiting, value)| {
                self.exit_value(phi, exiting, value, counts.get(&exiting).and_then(|it| it.exact.ok()))
            })
            .collect();
        // If the loop is then good for nothing, any price is worth paying.
        let frees_loop = known.len() == inputs.len()
            && exits.len() == 1
            && counts.len() == 1
            && !known.is_empty()
            && self.effect().is_none();
        for ExitValue { phi, exiting, value, last, cost } in known {
            let text = self.formula(last);
            if cost > CHEAP && !frees_loop {
                self.cx.decline(phi, too_costly(value, text, cost, CHEAP));
            } else if self.cx.body().has_inst(phi) && self.cost(&[last]).is_some() {
                self.apply(phi, computed(value, exiting, text), |edit| {
                    let last = edit.expand(last, entrance);
                    edit.set_incoming(phi, exiting, last);
                    let only = all_the_same(edit.body().incoming(phi).map(|(value, _)| value));
                    if only.is_some() && !edit.would_escape(last, edit.body().block_of(phi)) {
                        edit.replace(phi, last);
                    }
                    erase_with_counters(edit, Value::Inst(value));
                });
            }
        }
    }

    fn exit_value(&mut self, phi: Inst, exiting: Block, value: Inst, own_count: Option<Expr>) -> Option<ExitValue> {
        let (of, mut evolution) = (self.of, self.evolution());
        let invariant = evolution.expr(value).filter(|&expr| evolution.is_invariant(expr, of));
        let last = invariant.or_else(|| {
            let count = own_count.or(evolution.counts(of).whole.exact.ok())?;
            evolution.value_after(value.into(), of, count)
        })?;
        if !evolution[last].operands.is_empty()
            && let Some(user) = self.user_with_effect(value)
        {
            self.cx.decline(phi, needed_anyway(value, user));
            return None;
        }
        Some(ExitValue { phi, exiting, value, last, cost: self.cost(&[last])? })
    }

    fn user_with_effect(&self, value: Inst) -> Option<Inst> {
        let (context, body) = (self.cx.context(), self.cx.body());
        let (mut users, mut done) = (SmallVec::<[Inst; 8]>::from_slice(&[value]), 0);
        while let Some(&inst) = users.get(done) {
            if body.may_write(context, inst) || body.may_not_return(context, inst) {
                return Some(inst);
            }
            for user in body.uses(inst).take(MOST_USERS).map(|operand| operand.user) {
                if users.len() < MOST_USERS && self.holds(user) && !users.contains(&user) {
                    users.push(user);
                }
            }
            done += 1;
        }
        None
    }
}
