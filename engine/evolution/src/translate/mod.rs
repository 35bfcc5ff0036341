//! From values to expressions.

mod flags;
mod operators;
mod phis;

use backedge_analysis::Loop;
use backedge_ir::{Block, ConstKind, Inst, Opcode, Value, sym};

use crate::{Evolution, Expr, Kind};

/// A larger expression helps nobody, and the limit bounds all recursion over expressions.
const LARGEST: u32 = 96;

impl Evolution<'_> {
    /// What `value` is where it is defined. `None` for `undef`, and for a type that cannot be described.
    pub fn expr(&mut self, value: impl Into<Value>) -> Option<Expr> {
        let value = value.into();
        let width = self.width_of(self.body.type_of(self.context, value))?;
        match value {
            Value::Inst(inst) => Some(self.expr_of_inst(inst)),
            Value::Const(constant) => match &self.context[constant].kind {
                ConstKind::Int(int) => Some(self.constant(width, int.low_u64().into())),
                ConstKind::Undef | ConstKind::Poison => None,
                _ => Some(self.opaque(value)),
            },
            _ => Some(self.opaque(value)),
        }
    }

    /// What `value` is in `block`, which may come after the loops that define it.
    pub fn expr_in(&mut self, value: Value, block: Block) -> Option<Expr> {
        self.width_of(self.body.type_of(self.context, value))?;
        self.seen_from(value, block).or_else(|| value.as_inst().map(|_| self.opaque(value)))
    }

    /// What `value` of the loop `of` is once the back edge has been taken `count` times.
    pub fn value_after(&mut self, value: Value, of: Loop, count: Expr) -> Option<Expr> {
        let expr = self.seen_within(value, |this, around| this.loops.contains(around, of.header))?;
        self.on_leaving(expr, of, count).or_else(|| self.simulated_value(value, of, count))
    }

    /// As `expr_in`, but `None` if the value on leaving a loop is not known.
    fn seen_from(&mut self, value: Value, block: Block) -> Option<Expr> {
        self.seen_within(value, |this, around| this.loops.contains(around, block))
    }

    fn seen_within(&mut self, value: Value, is_inside: impl Fn(&Self, Loop) -> bool) -> Option<Expr> {
        let mut expr = self.expr(value)?;
        let Value::Inst(inst) = value else { return Some(expr) };
        let loops = self.loops;
        for (level, left) in loops.around(self.body.block_of(inst)).enumerate() {
            if is_inside(self, left) {
                break;
            }
            if !self.is_invariant(expr, left) {
                let is_simulable = level == 0 && self.simulation(value, left).is_some();
                if !is_simulable && self.varies_opaquely(expr, left) {
                    return None;
                }
                let count = self.counts(left).whole.exact.ok()?;
                let simulated = |this: &mut Self| this.simulated_value(value, left, count).filter(|_| is_simulable);
                expr = self.on_leaving(expr, left, count).or_else(|| simulated(self))?;
                expr = self.if_small(expr)?;
            }
        }
        Some(expr)
    }

    /// As `after_trips`, unless a step that is never taken could make the result poison.
    fn on_leaving(&mut self, expr: Expr, of: Loop, count: Expr) -> Option<Expr> {
        let zero = self.constant_like(count, 0);
        let (first, last) = (self.after_trips(expr, of, zero)?, self.after_trips(expr, of, count)?);
        let is_new = |part| {
            self.as_opaque(part).is_some_and(|value| !self.is_never_poison(value))
                && [first, count].iter().all(|&old| !self.any_part(old, &mut |it| it == part))
        };
        let adds_poison = self.any_part(last, &mut { is_new });
        (!adds_poison || self.bounds(count, Some(of.header)).unsigned.low > 0).then_some(last)
    }

    fn is_never_poison(&self, value: Value) -> bool {
        value.as_const().is_some()
            || value.as_arg().is_some() && self.body.value_attribute(self.context, value, sym::NOUNDEF).is_some()
    }

    fn varies_opaquely(&self, expr: Expr, of: Loop) -> bool {
        self.any_part(expr, &mut |part| matches!(self[part].kind, Kind::Opaque(_)) && !self.is_invariant(part, of))
    }

    fn expr_of_inst(&mut self, inst: Inst) -> Expr {
        if let Some(&known) = self.values.get(&inst) {
            return known;
        }
        let translate = |this: &mut Self| match this.body.opcode(inst) {
            _ if !this.dominators.is_reachable(this.body.block_of(inst)) => None,
            Opcode::Phi => this.phi(inst),
            _ => this.operator(inst),
        };
        // What lies out of this question's reach is not remembered, since the next may start nearer.
        let Some(found) = self.nested(1, translate) else { return self.opaque(inst.into()) };
        let expr = found.and_then(|expr| self.if_small(expr)).unwrap_or_else(|| self.opaque(inst.into()));
        self.remember(inst, expr);
        if !matches!(self[expr].kind, Kind::Opaque(_) | Kind::Constant(_)) {
            self.store.note_computed(expr, inst);
        }
        expr
    }

    pub(crate) fn if_small(&self, expr: Expr) -> Option<Expr> {
        (self.measures(expr).size <= LARGEST).then_some(expr)
    }

    fn remember(&mut self, inst: Inst, expr: Expr) {
        if self.store.values.insert(inst, expr).is_none() {
            self.store.translated.push(inst);
        }
    }

    /// Drops the translations since `mark` that have a part which could now be described better.
    pub(crate) fn forget_since(&mut self, mark: usize, is_outdated: impl Fn(&Self, Expr) -> bool) {
        for inst in self.store.translated.split_off(mark.min(self.translated.len())) {
            if self.any_part(self.values[&inst], &mut |part| is_outdated(self, part)) {
                self.store.values.remove(&inst);
            } else {
                self.store.translated.push(inst);
            }
        }
    }
}
