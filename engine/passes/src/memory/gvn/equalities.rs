//! What a branch or an assumption says of its condition holds in all the code that only it leads to.

use backedge_ir::{Block, Const, Edge, Inst, Opcode, Value};
use backedge_rewrite::View;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Gvn;
use crate::{
    memory::conditions::{MOST_EQUALITIES, Scope, consequences},
    scalar::dce,
};

impl Gvn<'_, '_> {
    pub(super) fn visit_branch(&mut self, branch: Inst) {
        let body = self.cx.body();
        let (block, tested) = (body.block_of(branch), body.operand(branch, 0));
        let edge = |index| Edge { from: block, index: index as u32 };
        let outcomes: SmallVec<[_; 2]> = if body.opcode(branch) == Opcode::Switch {
            let mut edge_counts = FxHashMap::<Block, usize>::default();
            body.successors(block).for_each(|to| *edge_counts.entry(to).or_default() += 1);
            let cases = body.cases(branch).enumerate().filter(|(_, (_, to))| edge_counts[to] == 1);
            cases.map(|(index, (case, _))| (edge(index + 1), case)).collect()
        } else if body.unique_successor(block).is_some() {
            return;
        } else if let Some(taken) = [Const::FALSE, Const::TRUE].iter().position(|&it| tested == it.into()) {
            return self.abandon(edge(taken));
        } else {
            smallvec![(edge(0), Const::TRUE), (edge(1), Const::FALSE)]
        };
        for (edge, outcome) in outcomes {
            self.propagate(tested, outcome.into(), Scope::of_edge(self.cx, edge));
        }
    }

    pub(super) fn visit_assumption(&mut self, assume: Inst) {
        match self.cx.body().operand(assume, 1) {
            Value::Const(_) => dce::delete_in_steps(self.cx, assume),
            condition => self.propagate(condition, Const::TRUE.into(), Scope::After(assume)),
        }
    }

    fn propagate(&mut self, one: Value, other: Value, scope: Scope) {
        let mut equalities: SmallVec<[_; 4]> = smallvec![(one, other)];
        for _ in 0..MOST_EQUALITIES {
            let Some((one, other)) = equalities.pop() else { break };
            let (value, known) = if is_older(self.cx, one, other) { (other, one) } else { (one, other) };
            if value == known || value.as_const().is_some() {
                continue;
            }
            let is_interchangeable = can_stand_for(self.cx, known, value);
            if let Some(top) = scope.top(self.cx).filter(|_| is_interchangeable && known.as_inst().is_none()) {
                self.numbering.add_leader(self.numbering.of(value), known, top);
            }
            scope.substitute(self.cx, value, known, is_interchangeable);
            if let Value::Inst(condition) = value
                && let Some(truth) = [Const::FALSE, Const::TRUE].iter().position(|&it| known == it.into())
            {
                consequences(self.cx, condition, truth == 1, &mut equalities);
                self.settle_inverse(condition, [Const::TRUE, Const::FALSE][truth].into(), scope);
            }
        }
    }

    /// If `a < b` is true, `a >= b` is false.
    fn settle_inverse(&mut self, comparison: Inst, known: Value, scope: Scope) {
        if !matches!(self.cx.body().opcode(comparison), Opcode::ICmp | Opcode::FCmp) {
            return;
        }
        let Some(inverse) = self.numbering.expression(self.cx, comparison).inverse() else { return };
        let number = self.numbering.intern(inverse);
        let end = match scope {
            Scope::Edge { from, .. } => from,
            Scope::After(inst) => self.cx.body().block_of(inst),
        };
        if let Some(computed @ Value::Inst(_)) = self.numbering.leader(self.cx, number, end) {
            scope.substitute(self.cx, computed, known, true);
        }
        if let Some(top) = scope.top(self.cx) {
            self.numbering.add_leader(number, known, top);
        }
    }
}

/// Of two equal values the older is kept, so that the other may die sooner. Constants are oldest.
fn is_older(view: &View<'_>, one: Value, other: Value) -> bool {
    match (one, other) {
        (_, Value::Const(_)) => false,
        (Value::Arg(one), Value::Arg(other)) => one < other,
        (Value::Inst(_), Value::Inst(other)) => view.dominators().dominates_inst(view.body(), one, other),
        _ => one.as_inst().is_none(),
    }
}

/// Pointers that compare equal may still have the right to access different objects.
fn can_stand_for(view: &View<'_>, known: Value, value: Value) -> bool {
    let memory = view.memory();
    view.context().address_space(view.type_of(value)).is_none()
        || known.as_const().is_some_and(|constant| view.context().is_zero(constant))
        || memory.object(known).is_some_and(|object| memory.object(value) == Some(object))
}
