//! Regroups an expression so that its invariant operands meet, and computes that part in the preheader.

use backedge_ir::{Block, Detail, Flags, Inst, InstData, IntPredicate, Opcode, Type, Value};
use backedge_rewrite::{Editor, reasons};
use backedge_semantics::{float_from_f64, fold_operation};
use backedge_simplify::Query;
use smallvec::SmallVec;

use super::Licm;
use crate::scalar::dce;

reasons! {
    associative(inst: Inst, inner: Inst) = "Regroup {inst} and {inner}",
        "Each has an invariant operand. The operation is associative, so those two are combined before the loop.";
    invariant_index(inst: Inst, inner: Inst) = "Swap the offsets of {inst} and {inner}",
        "The base and the second offset are invariant, so they are added before the loop.";
    moved_addend(inst: Inst, sum: Inst) = "Take {sum} out of the comparison {inst}",
        "It cannot overflow, so its invariant operand can be taken over to the other side.";
    tighter_bound(inst: Inst) = "Compare once for {inst}", "Both comparisons hold one value against invariant bounds, so the bound that decides is picked before the loop.";
    reciprocal(inst: Inst, divisor: Value) = "Turn {inst} into a multiplication",
        "The divisor {divisor} is invariant and arcp allows a reciprocal, which is computed before the loop.";
}

impl Licm<'_, '_> {
    pub(super) fn regroup(&mut self, inst: Inst, preheader: Block) {
        use Opcode::*;
        let end = self.cx.body().terminator(preheader);
        match self.cx.body().opcode(inst) {
            Add | Mul | Xor | FAdd | FMul => self.associate(inst, end),
            And | Or => self.merge_bounds(inst, end).or_else(|| self.associate(inst, end)),
            Select => self.merge_bounds(inst, end),
            GetElementPtr => self.swap_offsets(inst, end),
            ICmp => self.move_addend(inst, end),
            FDiv => self.multiply_by_reciprocal(inst, end),
            _ => None,
        };
    }

    /// The operand of `inst` that varies, the one that does not, and whether they stand the other way round.
    fn split_operands(&self, inst: Inst) -> Option<(Value, Value, bool)> {
        let &[left, right] = self.cx.body().operands(inst) else { return None };
        match (self.is_invariant(left), self.is_invariant(right)) {
            (false, true) => Some((left, right, false)),
            (true, false) => Some((right, left, true)),
            _ => None,
        }
    }

    /// The instruction of `opcode` that `value` is, if it has no other use.
    fn sole(&self, value: Value, opcode: Opcode) -> Option<Inst> {
        self.cx.body().defined_by(value, opcode).filter(|&inst| self.cx.body().uses(inst).len() == 1)
    }

    /// `(x + a) + b` becomes `x + (a + b)`.
    fn associate(&mut self, inst: Inst, end: Inst) -> Option<()> {
        let data = self.cx.body()[inst];
        let (inner, second, _) = self.split_operands(inst)?;
        let inner = self.cx.body().defined_by(inner, data.opcode)?;
        let (varying, first, _) = self.split_operands(inner)?;
        let shared = data.flags & self.cx.body()[inner].flags;
        // If the inner result is needed anyway, the gain is a shorter chain, which a scalar integer does not need.
        let most = if self.cx.context().int_width(data.ty).is_some() { 1 } else { 2 };
        let flags = match data.opcode {
            Opcode::FAdd | Opcode::FMul => shared.contains(Flags::REASSOC | Flags::NSZ).then_some(shared)?,
            Opcode::Add if shared.contains(Flags::NUW) => shared,
            _ => shared & Flags::DISJOINT,
        };
        (self.cx.body().uses(inner).len() <= most).then_some(())?;
        self.cx.apply(inst, associative(inst, inner), |edit| {
            let part = edit.emit(
                InstData { flags, ..InstData::new(data.opcode, data.ty) },
                &[first, second],
                "invariant.op",
                end,
            );
            rewrite(edit, inst, InstData { flags, ..data }, &[varying, part.into()]);
        });
        Some(())
    }

    /// `(base + i) + n` becomes `(base + n) + i`. A constant offset is left, since an access can add it for free.
    fn swap_offsets(&mut self, inst: Inst, end: Inst) -> Option<()> {
        let body = self.cx.body();
        let inner = self.sole(body.operand(inst, 0), Opcode::GetElementPtr)?;
        let [mut first, mut second] = [inner, inst].map(|gep| SmallVec::<[Value; 4]>::from_slice(body.operands(gep)));
        let is_movable = self.is_invariant(first[0])
            && second[1..].iter().all(|&index| self.is_invariant(index))
            && !second[1..].iter().all(|index| index.as_const().is_some())
            && !first[1..].iter().all(|&index| self.is_invariant(index))
            && !self.cx.context().is_vector(body[inst].ty);
        is_movable.then_some(())?;
        let (outer_data, inner_data) = (body[inst], body[inner]);
        let (context, body, dominators) = self.cx.parts();
        let mut query = Query { context, body, dominators };
        let stays_inside = (outer_data.flags & inner_data.flags).contains(Flags::INBOUNDS)
            && first[1..].iter().chain(&second[1..]).all(|&index| query.known_bits(index, inst)[0].is_negative());
        let flags = if stays_inside { Flags::INBOUNDS | Flags::NUSW } else { Flags::empty() };
        self.cx.apply(inst, invariant_index(inst, inner), |edit| {
            second[0] = first[0];
            first[0] = edit.emit(InstData { flags, ..outer_data }, &second, "invariant.gep", end).into();
            rewrite(edit, inst, InstData { flags, ..inner_data }, &first);
        });
        Some(())
    }

    /// `x + 2 < 10` becomes `x < 8`.
    fn move_addend(&mut self, inst: Inst, end: Inst) -> Option<()> {
        let (varying, bound, predicate) = self.comparison(inst)?;
        let sum = self.sole(varying, Opcode::Add).or_else(|| self.sole(varying, Opcode::Sub))?;
        let (value, addend, is_second) = self.split_operands(sum)?;
        let (data, is_signed) = (self.cx.body()[sum], predicate.is_signed());
        let no_wrap = if is_signed { Flags::NSW } else { Flags::NUW };
        (data.flags.contains(no_wrap) && !self.cx.context().is_vector(data.ty)).then_some(())?;
        let (opcode, operands, predicate) = match data.opcode {
            Opcode::Add => (Opcode::Sub, [bound, addend], predicate),
            _ if is_second => (Opcode::Sub, [addend, bound], predicate.swapped()),
            _ => (Opcode::Add, [bound, addend], predicate),
        };
        let [left, right] = operands.map(|operand| self.extremes(operand, is_signed, inst));
        let overflows =
            if opcode == Opcode::Add { backedge_ir::Int::add_overflows } else { backedge_ir::Int::sub_overflows };
        left.iter().all(|left| right.iter().all(|right| !overflows(left, right, is_signed))).then_some(())?;
        self.cx.apply(inst, moved_addend(inst, sum), |edit| {
            let bound =
                fold_or_emit(edit, InstData { flags: no_wrap, ..InstData::new(opcode, data.ty) }, operands, end);
            let test = InstData { detail: Detail::ICmp(predicate), flags: Flags::empty(), ..edit.body()[inst] };
            rewrite(edit, inst, test, &[value, bound]);
        });
        Some(())
    }

    /// The least and the most that an integer can be, going by its bits.
    fn extremes(&mut self, value: Value, is_signed: bool, place: Inst) -> [backedge_ir::Int; 2] {
        let (context, body, dominators) = self.cx.parts();
        let [zeros, ones] = Query { context, body, dominators }.known_bits(value, place);
        let sign = backedge_ir::Int::signed_min(ones.width());
        if is_signed && !zeros.or(&ones).is_negative() {
            [ones.or(&sign), zeros.or(&sign).not()]
        } else {
            [ones, zeros.not()]
        }
    }

    /// An `icmp`, as `varying predicate invariant`.
    fn comparison(&self, inst: Inst) -> Option<(Value, Value, IntPredicate)> {
        let Detail::ICmp(predicate) = self.cx.body()[inst].detail else { return None };
        let (varying, bound, is_swapped) = self.split_operands(inst)?;
        Some((varying, bound, if is_swapped { predicate.swapped() } else { predicate }))
    }

    /// `x < a && x < b` becomes `x < min(a, b)`.
    fn merge_bounds(&mut self, inst: Inst, end: Inst) -> Option<()> {
        use backedge_ir::Const;
        let body = self.cx.body();
        let (tests, is_both) = match (body.opcode(inst), body.operands(inst)) {
            (opcode, &[a, b]) => ([a, b], opcode == Opcode::And),
            (_, &[a, b, Value::Const(Const::FALSE)]) => ([a, b], true),
            (_, &[a, Value::Const(Const::TRUE), b]) => ([a, b], false),
            _ => return None,
        };
        let [one, other] = tests.map(|test| self.comparison(self.sole(test, Opcode::ICmp)?));
        let ((value, first, predicate), (same, mut second, alike)) = (one?, other?);
        let (ty, is_short_circuit) = (self.cx.type_of(value), body.opcode(inst) == Opcode::Select);
        let width = self
            .cx
            .context()
            .int_width(ty)
            .filter(|_| (value, predicate) == (same, alike) && !predicate.is_equality())?;
        let is_minimum = predicate.accepts(std::cmp::Ordering::Less) == is_both;
        let callee = format!(
            "llvm.{}{}.i{width}",
            if predicate.is_signed() { "s" } else { "u" },
            if is_minimum { "min" } else { "max" }
        );
        self.cx.apply(inst, tighter_bound(inst), |edit| {
            // The second bound used not to matter when the first decided, so it may be poison then.
            if is_short_circuit {
                second = edit.emit(InstData::new(Opcode::Freeze, ty), &[second], "bound.fr", end).into();
            }
            let bound = edit.call_intrinsic(&callee, ty, &[first, second], "invariant.bound", end);
            let test = InstData { detail: Detail::ICmp(predicate), ..InstData::new(Opcode::ICmp, Type::I1) };
            rewrite(edit, inst, test, &[value, bound.into()]);
        });
        Some(())
    }

    /// `x / d` becomes `x * (1 / d)`.
    fn multiply_by_reciprocal(&mut self, inst: Inst, end: Inst) -> Option<()> {
        let data = self.cx.body()[inst];
        let (value, divisor, _) =
            self.split_operands(inst).filter(|&(.., is_swapped)| !is_swapped && data.flags.contains(Flags::ARCP))?;
        let context = self.cx.context_mut();
        let lane = context.scalar_type(data.ty);
        let bits = float_from_f64(context.float_kind(lane)?, 1.0).ok()?.low_u128();
        let one = context.constant(lane, backedge_ir::ConstKind::Float(bits));
        let one = context.splat(data.ty, one).into();
        self.cx.apply(inst, reciprocal(inst, divisor), |edit| {
            let inverse = edit.emit(data, &[one, divisor], "reciprocal", end);
            rewrite(edit, inst, InstData { opcode: Opcode::FMul, ..data }, &[value, inverse.into()]);
        });
        Some(())
    }
}

fn fold_or_emit(edit: &mut Editor<'_, '_>, data: InstData, operands: [Value; 2], place: Inst) -> Value {
    let folded = operands[0]
        .as_const()
        .zip(operands[1].as_const())
        .and_then(|(a, b)| fold_operation(edit.context_mut(), &data, &[a, b]));
    folded.map_or_else(|| edit.emit(data, &operands, "invariant.op", place).into(), Value::from)
}

/// Puts another instruction in the place of `inst`, and erases what only that used.
fn rewrite(edit: &mut Editor<'_, '_>, inst: Inst, data: InstData, operands: &[Value]) {
    let old = SmallVec::<[Value; 4]>::from_slice(edit.body().operands(inst));
    let new = edit.emit(data, operands, "", inst);
    edit.supersede(inst, new);
    old.into_iter().for_each(|operand| dce::erase_if_dead(edit, operand));
}
