//! Phis. One in a header is a recurrence if it comes round as itself plus a step.

use backedge_analysis::Loop;
use backedge_ir::{Inst, Value, all_the_same};
use smallvec::SmallVec;

use crate::{Evolution, Expr, Wrap};

/// How many inputs a phi that merges equal values may have.
const MOST_INPUTS: usize = 4;

impl Evolution<'_> {
    pub(super) fn phi(&mut self, phi: Inst) -> Option<Expr> {
        let block = self.body.block_of(phi);
        if let Some(only) = all_the_same(self.body.incoming(phi).map(|(value, _)| value)) {
            return self.seen_from(only, block);
        }
        // While its inputs are looked at, the phi stands for itself.
        let itself = self.opaque(phi.into());
        self.remember(phi, itself);
        let (values, counts, facts) = (self.translated.len(), self.counted.len(), self.facts.len());
        let expr = match self.loops.headed_by(block) {
            Some(of) => self.header_phi(phi, itself, of),
            None => self.merge(phi),
        }?;
        self.forget_since(values, |_, part| part == itself);
        if self.as_recurrence(expr).is_some() {
            self.forget_counts_since(counts, itself);
            if self.facts.len() != facts {
                self.store.facts.clear();
                self.store.back_edge_facts.clear();
            }
        }
        Some(expr)
    }

    fn merge(&mut self, phi: Inst) -> Option<Expr> {
        let (body, block) = (self.body, self.body.block_of(phi));
        (body.incoming(phi).len() <= MOST_INPUTS).then_some(())?;
        let inputs: SmallVec<[_; MOST_INPUTS]> = body.incoming(phi).map(|(value, _)| value).collect();
        // Different values are only worth comparing if they are computed alike.
        all_the_same(inputs.iter().map(|input| input.as_inst().map(|inst| body.opcode(inst))))?;
        let first = self.seen_from(inputs[0], block)?;
        let is_available = |this: &Self| {
            !this.any_part(first, &mut |part| {
                this.as_opaque(part).is_some_and(|value| {
                    value.as_inst().is_some_and(|it| !body.has_inst(it))
                        || !this.dominators.dominates_inst(body, value, phi)
                })
            })
        };
        (is_available(self) && inputs[1..].iter().all(|&input| self.seen_from(input, block) == Some(first)))
            .then_some(first)
    }

    /// The one value with which a phi in the header of `of` starts, and the one with which it comes round.
    pub fn start_and_next(&self, phi: Inst, of: Loop) -> Option<(Value, Value)> {
        let inputs = |inside: bool| {
            let inputs = self.body.incoming(phi).filter(|&(_, from)| self.loops.contains(of, from) == inside);
            all_the_same(inputs.map(|(value, _)| value))
        };
        Some((inputs(false)?, inputs(true)?))
    }

    fn header_phi(&mut self, phi: Inst, itself: Expr, of: Loop) -> Option<Expr> {
        let (start, next) = self.start_and_next(phi, of)?;
        let next_expr = self.expr_in(next, of.header)?;
        if let Some(ahead) = self.as_affine(next_expr, of) {
            // The phi trails another recurrence by one trip.
            let start = self.expr_in(start, of.header)?;
            return (self.add(start, ahead.step) == ahead.start)
                .then(|| self.recurrence(of, start, ahead.step, Wrap::empty()));
        }
        if !self.any_part(next_expr, &mut |part| part == itself) {
            return (self.is_invariant(next_expr, of) && self.expr_in(start, of.header)? == next_expr)
                .then_some(next_expr);
        }
        let step = self.sub(next_expr, itself);
        if !self.is_invariant(step, of) && self.as_recurrence(step)?.of != of {
            return None;
        }
        let start = self.expr_in(start, of.header).filter(|&start| self.is_invariant(start, of))?;
        let wrap = next.as_inst().map_or(Wrap::empty(), |increment| self.wrap_of_increment(phi, increment, step));
        let expr = self.recurrence(of, start, step, wrap);
        if let (Some(recurrence), Value::Inst(increment)) = (self.as_affine(expr, of), next)
            && !wrap.is_empty()
            && self.is_checked_on_every_trip(increment, of)
        {
            let plain = self.without_wrap(expr);
            *self.store.certain_wrap.entry(plain).or_default() |= recurrence.wrap;
        }
        Some(expr)
    }
}
