//! What a branch or an assumption says of its condition holds in all the code that only it leads to.

use backedge_ir::{
    Block, Const, ConstKind, Detail, Edge, Flags, FloatPredicate, Inst, Int, IntPredicate, Opcode, Type, Use, Value,
};
use backedge_rewrite::{View, reasons};
use backedge_semantics::float_to_f64;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Gvn;
use crate::scalar::dce;

reasons! {
    equal_on_edge(value: Value, known: Value, from: Block, to: Block) = "Use {known} for {value} after {from} → {to}",
        "The branch takes this edge only when they are equal.";
    equal_by_assumption(value: Value, known: Value) = "Use {known} for {value}", "An llvm.assume before these uses says that they are equal.";
}

/// How many equalities are drawn from one condition.
const MOST_EQUALITIES: usize = 32;

/// A value with more uses is left alone, since every branch on it would go through them all.
const MOST_USES: usize = 512;

/// The code in which an equality holds.
#[derive(Clone, Copy)]
enum Scope {
    /// The only edge between two blocks, and `to` with all it dominates if there is no other way in.
    Edge {
        from: Block,
        to: Block,
        is_only_entry: bool,
    },
    After(Inst),
}

impl Scope {
    fn of_edge(view: &View<'_>, edge: Edge) -> Self {
        let to = view.body().target(edge);
        Self::Edge { from: edge.from, to, is_only_entry: view.dominators().edge_dominates(view.body(), edge, to) }
    }

    /// The block in which it holds for all that is yet to be numbered.
    fn top(self, view: &View<'_>) -> Option<Block> {
        match self {
            Self::Edge { to, is_only_entry, .. } => is_only_entry.then_some(to),
            Self::After(inst) => Some(view.body().block_of(inst)),
        }
    }

    fn contains(self, view: &View<'_>, operand: Use) -> bool {
        let (body, dominators) = (view.body(), view.dominators());
        let place = body.block_of_use(operand);
        dominators.is_reachable(place)
            && match self {
                Self::Edge { from, to, is_only_entry } => {
                    is_only_entry && dominators.dominates(to, place)
                        || body.opcode(operand.user) == Opcode::Phi
                            && (place, body.block_of(operand.user)) == (from, to)
                }
                Self::After(inst) => inst != operand.user && dominators.dominates_use(body, inst.into(), operand),
            }
    }
}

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
            self.substitute(value, known, scope, is_interchangeable);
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
            self.substitute(computed, known, scope, true);
        }
        if let Some(top) = scope.top(self.cx) {
            self.numbering.add_leader(number, known, top);
        }
    }

    fn substitute(&mut self, value: Value, known: Value, scope: Scope, is_interchangeable: bool) {
        let body = self.cx.body();
        if body.uses(value).len() > MOST_USES {
            return;
        }
        let sees_only_address = |operand: &Use| matches!(body.opcode(operand.user), Opcode::ICmp | Opcode::PtrToAddr);
        // A lifetime marker has to name its stack slot.
        let is_marker = |operand: &Use| {
            use backedge_ir::Intrinsic::{LifetimeEnd, LifetimeStart};
            matches!(body.intrinsic(self.cx.context(), operand.user), Some(LifetimeStart | LifetimeEnd))
        };
        let uses: SmallVec<[_; 8]> = body
            .uses(value)
            .filter(|operand| (is_interchangeable || sees_only_address(operand)) && scope.contains(self.cx, *operand))
            .filter(|operand| !is_marker(operand))
            .collect();
        let Some(first) = uses.first() else { return };
        let reason = match scope {
            Scope::Edge { from, to, .. } => equal_on_edge(value, known, from, to),
            Scope::After(_) => equal_by_assumption(value, known),
        };
        self.cx.apply(first.user, reason, |edit| uses.iter().for_each(|&operand| edit.set_operand(operand, known)));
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

/// Adds the equalities that follow from `condition` being `truth`.
fn consequences(view: &View<'_>, condition: Inst, truth: bool, equalities: &mut SmallVec<[(Value, Value); 4]>) {
    use FloatPredicate::{Oeq, Ueq};
    let (context, body) = (view.context(), view.body());
    let data = &body[condition];
    let [no, yes] = [Const::FALSE, Const::TRUE].map(Value::from);
    let (same, opposite) = if truth { (yes, no) } else { (no, yes) };
    match (data.opcode, data.detail, body.operands(condition)) {
        (Opcode::And, _, &[a, b]) if truth => equalities.extend([(a, same), (b, same)]),
        (Opcode::Or, _, &[a, b]) if !truth => equalities.extend([(a, same), (b, same)]),
        (Opcode::Select, _, &[a, b, otherwise]) if truth && otherwise == no => {
            equalities.extend([(a, same), (b, same)])
        }
        (Opcode::Select, _, &[a, then, b]) if !truth && then == yes => equalities.extend([(a, same), (b, same)]),
        (Opcode::Xor, _, &[a, b]) if b == yes && data.ty == Type::I1 => equalities.push((a, opposite)),
        (_, Detail::ICmp(predicate), &[a, b])
            if predicate == if truth { IntPredicate::Eq } else { IntPredicate::Ne } =>
        {
            equalities.push((a, b));
        }
        (_, Detail::FCmp(predicate), &[a, b]) => {
            let holds = if truth { predicate } else { predicate.inverse() };
            // The two zeros are equal, and yet differ.
            let has_one_form = |value: Value| {
                value.as_const().is_some_and(|constant| {
                    match (&context[constant].kind, context.float_kind(context[constant].ty)) {
                        (&ConstKind::Float(bits), Some(kind)) if kind.bits() <= 64 => {
                            float_to_f64(kind, &Int::from_u128(kind.bits(), bits)).is_ok_and(f64::is_normal)
                        }
                        _ => false,
                    }
                })
            };
            if (holds == Oeq || holds == Ueq && data.flags.contains(Flags::NNAN))
                && (has_one_form(a) || has_one_form(b))
            {
                equalities.push((a, b));
            }
        }
        _ => {}
    }
}
