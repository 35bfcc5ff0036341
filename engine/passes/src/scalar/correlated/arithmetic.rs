//! Operations that have a cheaper form, or can promise more, for the operands that they get here.

use backedge_ir::{Detail, Flags, Inst, InstData, Int, IntPredicate, Intrinsic, Opcode, Position, Value};
use backedge_rewrite::{Derived, Editor, reasons};
use backedge_semantics::fold_operation;
use backedge_simplify::{Range, checked_operation, saturating_operation};

use super::Propagator;
use crate::scalar::freeze::frozen;

reasons! {
    non_negative(inst: Inst, opcode: &'static str) = "Use {opcode} for {inst}", "No operand is negative here, so the sign does not matter.";
    marked_non_negative(inst: Inst) = "Mark {inst} nneg", "Its operand is not negative here.";
    no_wrap(inst: Inst, flags: &'static str) = "Mark {inst} {flags}", "For the operands that it gets here, it cannot wrap.";
    idle(inst: Inst, value: Value) = "Replace {inst} with {value}", "For the operands that it gets here, it gives just that.";
    narrow(inst: Inst, width: u32) = "Divide in {width} bits for {inst}", "Both operands fit in that many here, and a narrow division is quicker.";
    one_subtraction(inst: Inst) = "Replace the division in {inst} with a test", "Here the dividend is less than twice the divisor.";
    unchecked(call: Inst, opcode: &'static str) = "Use a plain {opcode} for {call}", "For the operands that it gets here, it cannot overflow.";
}

/// No machine divides in fewer bits.
const NARROWEST: u32 = 8;

fn wrap_flag(signed: bool) -> Flags {
    if signed { Flags::NSW } else { Flags::NUW }
}

/// Puts an instruction with another opcode in the place of `old`.
fn recast(edit: &mut Editor<'_, '_>, old: Inst, opcode: Opcode, flags: Flags, operands: &[Value]) -> Inst {
    let new = edit.emit(InstData { flags, ..InstData::new(opcode, edit.body()[old].ty) }, operands, "", old);
    edit.supersede(old, new);
    new
}

impl Propagator<'_, '_> {
    fn both_ranges(&mut self, inst: Inst, first: usize) -> Option<(Range, Range)> {
        self.operand_range(inst, first).zip(self.operand_range(inst, first + 1))
    }

    fn make_unsigned(&mut self, inst: Inst, opcode: Opcode, flags: Flags) -> Inst {
        let operands = self.cx.body().operands(inst).to_vec();
        self.cx.apply(inst, non_negative(inst, opcode.name()), |edit| recast(edit, inst, opcode, flags, &operands))
    }

    pub(super) fn sign(&mut self, inst: Inst) -> Option<()> {
        let data = self.cx.body()[inst];
        if data.flags.contains(Flags::NNEG) || self.operand_range(inst, 0)?.sign()? {
            return None;
        }
        match data.opcode {
            Opcode::SExt => self.make_unsigned(inst, Opcode::ZExt, Flags::NNEG),
            Opcode::SiToFp => self.make_unsigned(inst, Opcode::UiToFp, Flags::NNEG),
            Opcode::AShr => self.make_unsigned(inst, Opcode::LShr, data.flags),
            _ => {
                self.cx
                    .apply(inst, marked_non_negative(inst), |edit| edit.amend(inst, |data| data.flags |= Flags::NNEG));
                inst
            }
        };
        Some(())
    }

    pub(super) fn wrapping(&mut self, inst: Inst) -> Option<()> {
        let opcode = Some(self.cx.body()[inst]).filter(|data| !data.flags.contains(Flags::NUW | Flags::NSW))?.opcode;
        let (left, right) = self.both_ranges(inst, 0)?;
        self.promise(inst, |signed| left.never_overflows(opcode, &right, signed))
    }

    pub(super) fn truncation(&mut self, inst: Inst) -> Option<()> {
        let (source, context) = (self.operand_range(inst, 0)?, self.cx.context());
        let width = context.int_width(context.scalar_type(self.cx.body()[inst].ty))?;
        self.promise(inst, |signed| bits_needed(&source, signed) <= width)
    }

    fn promise(&mut self, inst: Inst, never_wraps: impl Fn(bool) -> bool) -> Option<()> {
        let is_news = |signed| !self.cx.body()[inst].flags.contains(wrap_flag(signed)) && never_wraps(signed);
        let (flags, words) = match (is_news(false), is_news(true)) {
            (true, true) => (Flags::NUW | Flags::NSW, "nuw nsw"),
            (true, false) => (Flags::NUW, "nuw"),
            (false, true) => (Flags::NSW, "nsw"),
            (false, false) => return None,
        };
        self.cx.apply(inst, no_wrap(inst, words), |edit| edit.amend(inst, |data| data.flags |= flags));
        Some(())
    }

    pub(super) fn mask(&mut self, inst: Inst) -> Option<()> {
        let (values, mask) = self.both_ranges(inst, 0)?;
        let (mask, most, value) = (mask.only_value()?, values.bounds(false).1, self.cx.body().operand(inst, 0));
        let possible = Int::low_mask(most.width(), most.width() - most.leading_zeros());
        possible.is_subset_of(mask).then(|| self.replace(inst, value, idle(inst, value)))?
    }

    pub(super) fn signed_division(&mut self, inst: Inst) -> Option<()> {
        let ((dividends, divisors), data) = (self.both_ranges(inst, 0)?, self.cx.body()[inst]);
        if dividends.sign() == Some(false) && divisors.sign() == Some(false) {
            let opcode = if data.opcode == Opcode::SDiv { Opcode::UDiv } else { Opcode::URem };
            let unsigned = self.make_unsigned(inst, opcode, data.flags);
            return self.unsigned_division(unsigned);
        }
        // One more bit, so that the least value over -1 does not overflow.
        self.narrow(inst, (bits_needed(&dividends, true) + 1).max(bits_needed(&divisors, true)), Opcode::SExt)
    }

    pub(super) fn unsigned_division(&mut self, inst: Inst) -> Option<()> {
        let ((dividends, divisors), data) = (self.both_ranges(inst, 0)?, self.cx.body()[inst]);
        let [dividend, divisor] = [0, 1].map(|index| self.cx.body().operand(inst, index));
        if dividends.compared_with(IntPredicate::Ult, &divisors) == Some(true) {
            let result =
                if data.opcode == Opcode::URem { dividend } else { self.cx.context_mut().zero(data.ty).into() };
            return self.replace(inst, result, idle(inst, result));
        }
        let is_scalar = !self.cx.context().is_vector(data.ty) && divisors.width() > 1;
        if !is_scalar || !IntPredicate::Ult.holds(&dividends.bounds(false).1.lshr(1), &divisors.bounds(false).0) {
            return self.narrow(inst, bits_needed(&dividends, false).max(bits_needed(&divisors, false)), Opcode::ZExt);
        }
        self.cx.apply(inst, one_subtraction(inst), |edit| {
            if data.opcode == Opcode::UDiv {
                let fits = edit.compare(IntPredicate::Uge, [dividend, divisor], "", inst);
                return recast(edit, inst, Opcode::ZExt, Flags::empty(), &[fits.into()]);
            }
            let operands = [dividend, divisor].map(|operand| frozen(edit, operand, inst));
            let (rest, is_less) =
                (edit.binary(Opcode::Sub, operands, "", inst), edit.compare(IntPredicate::Ult, operands, "", inst));
            recast(edit, inst, Opcode::Select, Flags::empty(), &[is_less.into(), operands[0], rest.into()])
        });
        Some(())
    }

    fn narrow(&mut self, inst: Inst, bits: u32, extension: Opcode) -> Option<()> {
        let (data, width) = (self.cx.body()[inst], bits.next_power_of_two().max(NARROWEST));
        let operands = [0, 1].map(|index| self.cx.body().operand(inst, index));
        (width < self.cx.context().int_width(data.ty)?).then(|| {
            self.cx.apply(inst, narrow(inst, width), |edit| {
                let ty = edit.context_mut().int_type(width);
                let truncation = InstData::new(Opcode::Trunc, ty);
                let operands = operands.map(|operand| {
                    let folded =
                        operand.as_const().and_then(|it| fold_operation(edit.context_mut(), &truncation, &[it]));
                    folded.map_or_else(|| edit.emit(truncation, &[operand], "", inst).into(), Value::from)
                });
                let short = edit.insert(
                    InstData { ty, ..data },
                    Derived::from(inst, ".narrow"),
                    &operands,
                    Position::Before(inst),
                );
                recast(edit, inst, extension, Flags::empty(), &[short.into()]);
            });
        })
    }

    pub(super) fn intrinsic(&mut self, call: Inst) -> Option<()> {
        use Intrinsic::*;
        let intrinsic = self.cx.body().intrinsic(self.cx.context(), call)?;
        let &[first, second] = self.cx.body().call_arguments(self.cx.context(), call) else { return None };
        let order = match intrinsic {
            Smin | Umin => IntPredicate::Ule.with_sign(intrinsic == Smin),
            Smax | Umax => IntPredicate::Uge.with_sign(intrinsic == Smax),
            Abs => {
                return (!self.operand_range(call, 1)?.sign()?)
                    .then(|| self.replace(call, first, idle(call, first)))?;
            }
            _ => {
                let (opcode, signed) = saturating_operation(intrinsic).or(checked_operation(intrinsic))?;
                return self.unchecked(call, opcode, signed);
            }
        };
        let (left, right) = self.both_ranges(call, 1)?;
        let wins = |one: &Range, other| one.compared_with(order, other) == Some(true);
        let winner = wins(&left, &right).then_some(first).or_else(|| wins(&right, &left).then_some(second))?;
        self.replace(call, winner, idle(call, winner))
    }

    /// For saturating arithmetic, and for that which also says whether it overflowed.
    fn unchecked(&mut self, call: Inst, opcode: Opcode, signed: bool) -> Option<()> {
        self.both_ranges(call, 1).filter(|(left, right)| left.never_overflows(opcode, right, signed))?;
        let (pair, operands) = (self.cx.body()[call].ty, [1, 2].map(|index| self.cx.body().operand(call, index)));
        self.cx.apply(call, unchecked(call, opcode.name()), |edit| {
            let ty = edit.type_of(operands[0]);
            let mut result =
                edit.emit(InstData { flags: wrap_flag(signed), ..InstData::new(opcode, ty) }, &operands, "", call);
            if pair != ty {
                let context = edit.context_mut();
                let no_overflow = context.zero(pair);
                let detail = Detail::Indices(context.indices(&[0]));
                let data = InstData { detail, ..InstData::new(Opcode::InsertValue, pair) };
                result = edit.emit(data, &[no_overflow.into(), result.into()], "", call);
            }
            edit.supersede(call, result);
        });
        Some(())
    }
}

/// The fewest bits that hold every value of `range`.
fn bits_needed(range: &Range, signed: bool) -> u32 {
    let (least, most) = range.bounds(signed);
    let bits = |end: Int| end.width() - if signed && end.is_negative() { end.not() } else { end }.leading_zeros();
    bits(least).max(bits(most)) + u32::from(signed)
}
