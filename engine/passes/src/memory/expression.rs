//! What an instruction computes, in a form that is equal for instructions that compute the same.

use backedge_ir::{Detail, FloatPredicate, Inst, Intrinsic, Opcode, Traits, Type, Value, sym};
use backedge_rewrite::View;
use backedge_semantics::{Step, steps};
use backedge_simplify::checked_operation;
use smallvec::SmallVec;

use crate::instructions::inverse_predicate;

/// Stands for all the values that are known to be equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Number {
    /// A value that equals only itself.
    Leaf(Value),
    /// The result of an expression.
    Computed(u32),
    /// An offset or a stride in an address.
    Bytes(i64),
}

/// An operation on numbers. Flags, attributes and metadata do not count.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Expression {
    opcode: Opcode,
    ty: Type,
    detail: Detail,
    operands: SmallVec<[Number; 3]>,
}

/// Whether the result of `inst` depends on its operands alone, or for a call also on the memory that it reads.
pub(super) fn is_expression(view: &View<'_>, inst: Inst) -> bool {
    let (context, body) = (view.context(), view.body());
    match body.opcode(inst) {
        _ if matches!(body[inst].ty, Type::VOID | Type::TOKEN) => false,
        // A coroutine may go on in another thread, and a convergent call depends on which threads make it.
        Opcode::Call => {
            !body.may_write(context, inst)
                && !body.call_has(context, inst, sym::CONVERGENT)
                && !body[inst].flags.contains(backedge_ir::Flags::MUSTTAIL)
                && !view.function_has(sym::PRESPLITCOROUTINE)
        }
        Opcode::Phi | Opcode::Alloca => false,
        opcode => !opcode.is(Traits::TERMINATOR | Traits::PAD | Traits::READS | Traits::WRITES),
    }
}

impl Expression {
    /// What `inst` computes, given the number of each operand.
    pub fn of(view: &View<'_>, inst: Inst, mut number: impl FnMut(Value) -> Number) -> Self {
        let (context, body) = (view.context(), view.body());
        let data = &body[inst];
        if let Some((opcode, operands)) = wrapping_result(view, inst) {
            let operands = operands.iter().map(|&operand| number(operand)).collect();
            return Self { opcode, ty: data.ty, detail: Detail::None, operands }.sorted();
        }
        let operands = body.operands(inst).iter().map(|&operand| number(operand)).collect();
        let mut expression = Self { opcode: data.opcode, ty: data.ty, detail: data.detail, operands };
        match data.detail {
            Detail::Call(signature) if context[signature].bundles.is_empty() => {
                expression.detail = Detail::Source(context[signature].ty);
                if body.intrinsic(context, inst).is_some_and(is_commutative) {
                    tiny_sort::unstable::sort(&mut expression.operands[1..3]);
                }
            }
            Detail::Source(source) if !context.is_vector(data.ty) => expression.count_in_bytes(view, source),
            _ => {}
        }
        expression.sorted()
    }

    /// The comparison that is true exactly when this one is false.
    pub fn inverse(self) -> Option<Self> {
        Some(Self { detail: inverse_predicate(self.detail)?, ..self })
    }

    fn sorted(mut self) -> Self {
        if let [left, right] = self.operands[..]
            && left > right
        {
            match &mut self.detail {
                Detail::ICmp(predicate) => *predicate = predicate.swapped(),
                Detail::FCmp(predicate) => *predicate = swapped(*predicate),
                _ if self.opcode.is(Traits::COMMUTATIVE) => {}
                _ => return self,
            }
            self.operands.swap(0, 1);
        }
        self
    }

    /// Makes addresses equal that differ only in the types by which they are spelled.
    fn count_in_bytes(&mut self, view: &View<'_>, source: Type) {
        let constant = |index: &Number| if let Number::Leaf(value) = index { value.as_const() } else { None };
        let Some(steps) = steps(view.context(), source, self.operands[1..].iter().map(constant)) else { return };
        let (mut operands, mut offset) = (SmallVec::from_slice(&self.operands[..1]), 0i64);
        for (&step, index) in steps.iter().zip(&self.operands[1..]) {
            match (step, constant(index).and_then(|index| view.context().as_int(index)?.to_i64())) {
                (Step::Field(bytes), _) => offset = offset.wrapping_add(bytes as i64),
                (Step::Stride(size), Some(count)) => offset = offset.wrapping_add(count.wrapping_mul(size as i64)),
                (Step::Stride(size), None) => operands.extend([*index, Number::Bytes(size as i64)]),
            }
        }
        operands.extend((offset != 0).then_some(Number::Bytes(offset)));
        (self.operands, self.detail) = (operands, Detail::None);
    }
}

/// The first field of an `llvm.*.with.overflow` is the plain operation.
fn wrapping_result<'a>(view: &'a View<'_>, inst: Inst) -> Option<(Opcode, &'a [Value])> {
    let (context, body) = (view.context(), view.body());
    let Detail::Indices(indices) = body[inst].detail else { return None };
    let call = body.operand(inst, 0).as_inst().filter(|_| body.opcode(inst) == Opcode::ExtractValue)?;
    let (opcode, _) = checked_operation(body.intrinsic(context, call).filter(|_| context[indices] == [0])?)?;
    Some((opcode, body.call_arguments(context, call)))
}

/// In its first two arguments.
fn is_commutative(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, Smin | Smax | Umin | Umax | Minnum | Maxnum | Minimum | Maximum | Fma | Fmuladd)
        || matches!(
            intrinsic,
            SaddSat | UaddSat | SaddWithOverflow | UaddWithOverflow | SmulWithOverflow | UmulWithOverflow
        )
}

fn swapped(predicate: FloatPredicate) -> FloatPredicate {
    use FloatPredicate::*;
    let mirrored = [(Ogt, Olt), (Oge, Ole), (Ugt, Ult), (Uge, Ule)].into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    mirrored.into_iter().find(|pair| pair.0 == predicate).map_or(predicate, |pair| pair.1)
}
