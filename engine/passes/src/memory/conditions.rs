//! What follows from a condition, and the code in which it is known.

use backedge_ir::{
    Block, Const, ConstKind, Detail, Edge, Flags, FloatPredicate, Inst, Int, IntPredicate, Opcode, Type, Use, Value,
};
use backedge_rewrite::{PassCx, View, reasons};
use backedge_semantics::float_to_f64;
use smallvec::SmallVec;

reasons! {
    equal_on_edge(value: Value, known: Value, from: Block, to: Block) = "Use {known} for {value} after {from} → {to}",
        "The branch takes this edge only when they are equal.";
    equal_by_assumption(value: Value, known: Value) = "Use {known} for {value}", "An llvm.assume before these uses says that they are equal.";
}

/// How many equalities are drawn from one condition.
pub(super) const MOST_EQUALITIES: usize = 32;

/// A value with more uses is left alone, since every branch on it would go through them all.
const MOST_USES: usize = 512;

/// The code in which an equality holds.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// The only edge between two blocks, and `to` with all it dominates if there is no other way in.
    Edge {
        from: Block,
        to: Block,
        is_only_entry: bool,
    },
    After(Inst),
}

impl Scope {
    pub fn of_edge(view: &View<'_>, edge: Edge) -> Self {
        let to = view.body().target(edge);
        Self::Edge { from: edge.from, to, is_only_entry: view.dominators().edge_dominates(view.body(), edge, to) }
    }

    /// The block in which it holds for all that is yet to be numbered.
    pub fn top(self, view: &View<'_>) -> Option<Block> {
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

    /// Uses `known` for `value` in the scope. Pointers that are not interchangeable are replaced only in comparisons.
    pub fn substitute(self, cx: &mut PassCx<'_>, value: Value, known: Value, is_interchangeable: bool) {
        let body = cx.body();
        if body.uses(value).len() > MOST_USES {
            return;
        }
        let sees_only_address = |operand: &Use| matches!(body.opcode(operand.user), Opcode::ICmp | Opcode::PtrToAddr);
        // A lifetime marker has to name its stack slot.
        let is_marker = |operand: &Use| body.is_lifetime_marker(cx.context(), operand.user);
        let uses: SmallVec<[_; 8]> = body
            .uses(value)
            .filter(|operand| (is_interchangeable || sees_only_address(operand)) && self.contains(cx, *operand))
            .filter(|operand| !is_marker(operand))
            .collect();
        let Some(first) = uses.first() else { return };
        let reason = match self {
            Self::Edge { from, to, .. } => equal_on_edge(value, known, from, to),
            Self::After(_) => equal_by_assumption(value, known),
        };
        cx.apply(first.user, reason, |edit| uses.iter().for_each(|&operand| edit.set_operand(operand, known)));
    }
}

/// Adds the equalities that follow from `condition` being `truth`.
pub(super) fn consequences(
    view: &mut View<'_>,
    condition: Inst,
    truth: bool,
    equalities: &mut SmallVec<[(Value, Value); 4]>,
) {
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
        (Opcode::Trunc, _, &[wide]) if data.flags.contains(Flags::NUW) => {
            let width = context.int_width(view.type_of(wide)).expect("an i1 is cut from an integer");
            equalities.push((wide, view.context_mut().int(Int::new(width, truth.into())).into()));
        }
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
