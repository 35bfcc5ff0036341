//! Instructions other than phis.

use backedge_ir::{Block, Detail, Flags, Inst, Int, IntPredicate, Intrinsic, Opcode, Value};
use backedge_semantics::{Step, steps};

use crate::{Evolution, Expr, Wrap, expr::Operands};

/// Through how many instructions that do not wrap an extension is pushed.
const EXTENSION_REACH: u32 = 4;

impl Evolution<'_> {
    pub(super) fn operator(&mut self, inst: Inst) -> Option<Expr> {
        use Opcode::*;
        let (body, block) = (self.body, self.body.block_of(inst));
        let width = self.width_of(body[inst].ty)?;
        let promised = self.promises(inst);
        Some(match body.opcode(inst) {
            Or if !body[inst].flags.contains(Flags::DISJOINT) => return None,
            Add | Or => {
                let [a, b] = self.operands(inst)?;
                self.add_promising(inst, a, b, promised)
            }
            Sub => {
                let [a, b] = self.operands(inst)?;
                let negated = self.scale(b, -1);
                let promised = self.promises_of_adding(inst, negated);
                self.add_promising(inst, a, negated, promised)
            }
            Mul => {
                let [a, b] = self.operands(inst)?;
                self.mul_promising(a, b, promised)
            }
            Shl => {
                let (amount, [a]) = (self.shift_amount(inst)?, self.operands(inst)?);
                let factor = self.constant(width, 1 << amount);
                self.mul_promising(a, factor, if amount + 1 < width { promised } else { promised & Wrap::NUW })
            }
            LShr => {
                let (amount, [a]) = (self.shift_amount(inst)?, self.operands(inst)?);
                let divisor = self.constant(width, 1 << amount);
                self.udiv(a, divisor)
            }
            AShr => {
                let (amount, shifted) = (self.shift_amount(inst)?, body.defined_by(body.operand(inst, 0), Shl)?);
                (self.shift_amount(shifted)? == amount).then_some(())?;
                let whole = self.expr_in(body.operand(shifted, 0), block)?;
                self.low_bits(whole, width - amount, true)
            }
            URem => {
                let divisor = self.constant_operand(inst).filter(|it| it.count_ones() == 1)?;
                let [a] = self.operands(inst)?;
                self.low_bits(a, divisor.trailing_zeros(), false)
            }
            opcode @ (UDiv | SDiv) => {
                let [a, b] = self.operands(inst)?;
                let is_unsigned = opcode == UDiv || [a, b].iter().all(|&it| self.bounds(it, None).signed.low >= 0);
                is_unsigned.then(|| self.udiv(a, b))?
            }
            And => self.masked(inst)?,
            Xor => {
                let mask = self.constant_operand(inst).filter(|it| it.is_ones() || it.is_signed_min())?;
                let [a, b] = self.operands(inst)?;
                if mask.is_ones() { self.sub(b, a) } else { self.add(a, b) }
            }
            Trunc | PtrToInt => {
                let [a] = self.operands(inst)?;
                let a = self.as_integer(a);
                self.resize(a, width, false)
            }
            opcode @ (ZExt | SExt) => {
                let operand = body.operand(inst, 0);
                let own = self.extended(operand, block, width, opcode == SExt)?;
                if body[inst].flags.contains(Flags::NNEG) && self.as_recurrence(own).is_none() {
                    self.extended(operand, block, width, true)
                        .filter(|&it| self.as_recurrence(it).is_some())
                        .unwrap_or(own)
                } else {
                    own
                }
            }
            BitCast => self.operands::<1>(inst)?[0],
            GetElementPtr => self.address(inst, width)?,
            Select if self.context.int_width(body[inst].ty).is_some() => self.selected_extremum(inst)?,
            Call => self.intrinsic(inst)?,
            _ => return None,
        })
    }

    fn operands<const N: usize>(&mut self, inst: Inst) -> Option<[Expr; N]> {
        self.exprs_in(self.body.operands(inst), self.body.block_of(inst))
    }

    /// The first `N` of `values`, as they are in `block`.
    pub fn exprs_in<const N: usize>(&mut self, values: &[Value], block: Block) -> Option<[Expr; N]> {
        let exprs: Operands = values.get(..N)?.iter().map(|&it| self.expr_in(it, block)).collect::<Option<_>>()?;
        exprs.first_chunk().copied()
    }

    /// The second operand of `inst`, if it is a constant.
    pub fn constant_operand(&self, inst: Inst) -> Option<Int> {
        self.context.as_int(self.body.operands(inst).get(1)?.as_const()?).cloned()
    }

    /// The amount by which `inst` shifts, if it is a constant below the width.
    pub fn shift_amount(&self, inst: Inst) -> Option<u32> {
        let amount = self.constant_operand(inst)?;
        u32::try_from(amount.to_u64()?).ok().filter(|&small| small < amount.width())
    }

    fn low_bits(&mut self, expr: Expr, count: u32, signed: bool) -> Expr {
        if count == 0 {
            return self.constant_like(expr, 0);
        }
        let low = self.resize(expr, count, false);
        self.resize(low, self.width(expr), signed)
    }

    /// An `and` with one run of ones.
    fn masked(&mut self, inst: Inst) -> Option<Expr> {
        let mask = self.constant_operand(inst)?;
        let (below, ones) = (mask.trailing_zeros(), mask.count_ones());
        if ones == 0 || below + ones + mask.leading_zeros() != mask.width() {
            return None;
        }
        let [whole] = self.operands(inst)?;
        let unit = self.constant_like(whole, 1 << below);
        let shifted = self.udiv(whole, unit);
        let field = self.low_bits(shifted, ones, false);
        Some(self.mul(unit, field))
    }

    /// `value`, extended to `width` bits. Where that hides a recurrence, the extension is pushed through instructions
    /// that do not wrap: `sext(i +nsw j)` is `sext(i) + sext(j)`.
    pub fn extended(&mut self, value: Value, block: Block, width: u32, signed: bool) -> Option<Expr> {
        let narrow = self.expr_in(value, block)?;
        let whole = self.resize(narrow, width, signed);
        if self.as_recurrence(narrow).is_none() || self.as_recurrence(whole).is_some() {
            return Some(whole);
        }
        let pushed = self.extended_operands(value, block, width, signed, EXTENSION_REACH);
        Some(pushed.filter(|&pushed| self.as_recurrence(pushed).is_some()).unwrap_or(whole))
    }

    fn extended_operands(&mut self, value: Value, block: Block, width: u32, signed: bool, reach: u32) -> Option<Expr> {
        let narrow = self.expr_in(value, block)?;
        let whole = self.resize(narrow, width, signed);
        let is_hidden = self.as_recurrence(narrow).is_some() && self.as_recurrence(whole).is_none();
        let is_exact = |&inst: &Inst| self.promises(inst).contains(Wrap::of(signed));
        let Some(inst) = value.as_inst().filter(|_| is_hidden && reach > 0).filter(is_exact) else {
            return Some(whole);
        };
        let &[a, b] = self.body.operands(inst) else { return Some(whole) };
        let a = self.extended_operands(a, block, width, signed, reach - 1)?;
        let b = self.extended_operands(b, block, width, signed, reach - 1)?;
        match self.body.opcode(inst) {
            Opcode::Add | Opcode::Or => Some(self.add(a, b)),
            Opcode::Sub => Some(self.sub(a, b)),
            Opcode::Mul => Some(self.mul(a, b)),
            Opcode::Shl => Some(self.scale(a, 1 << self.shift_amount(inst)?)),
            _ => None,
        }
    }

    fn address(&mut self, inst: Inst, width: u32) -> Option<Expr> {
        let (Detail::Source(source), [base]) = (self.body[inst].detail, self.operands(inst)?) else { return None };
        let (indices, block) = (&self.body.operands(inst)[1..], self.body.block_of(inst));
        let mut offsets = Operands::from_slice(&[self.constant(width, 0)]);
        for (step, &index) in
            steps(self.context, source, indices.iter().map(|it| it.as_const()))?.into_iter().zip(indices)
        {
            offsets.push(match step {
                Step::Field(offset) => self.constant(width, offset.into()),
                Step::Stride(size) => {
                    let index = self.extended(index, block, width, true)?;
                    self.scale(index, size.into())
                }
            });
        }
        let offset = self.sum(&offsets);
        let promised = self.promises_of_adding(inst, offset);
        Some(self.add_promising(inst, base, offset, promised))
    }

    /// `a > b ? a + c : b + c` is `max(a, b) + c`.
    fn selected_extremum(&mut self, select: Inst) -> Option<Expr> {
        use IntPredicate::*;
        let (operands, block) = (self.body.operands(select), self.body.block_of(select));
        let compare = self.body.defined_by(operands[0], Opcode::ICmp)?;
        let Detail::ICmp(predicate) = self.body[compare].detail else { return None };
        if predicate.is_equality()
            || self.body.type_of(self.context, self.body.operand(compare, 0)) != self.body[select].ty
        {
            return None;
        }
        let [a, b] = self.exprs_in(self.body.operands(compare), block)?;
        let [yes, no] = self.exprs_in(&operands[1..], block)?;
        let picks_greater = matches!(predicate.with_sign(false), Ugt | Uge);
        [(a, b, picks_greater), (b, a, !picks_greater)].into_iter().find_map(|(if_yes, if_no, is_max)| {
            let extra = self.sub(yes, if_yes);
            if self.as_constant(extra).is_none() || self.sub(no, if_no) != extra {
                return None;
            }
            let extremum = self.extremum(predicate.is_signed(), is_max, &[a, b]);
            Some(self.add(extremum, extra))
        })
    }

    fn intrinsic(&mut self, call: Inst) -> Option<Expr> {
        use Intrinsic::*;
        let (arguments, block) = (self.body.call_arguments(self.context, call), self.body.block_of(call));
        Some(match self.body.intrinsic(self.context, call)? {
            intrinsic @ (Smin | Smax | Umin | Umax) => {
                let both: [_; 2] = self.exprs_in(arguments, block)?;
                self.extremum(matches!(intrinsic, Smin | Smax), matches!(intrinsic, Smax | Umax), &both)
            }
            UsubSat => {
                let [a, b] = self.exprs_in(arguments, block)?;
                let taken = self.extremum(false, false, &[a, b]);
                self.sub(a, taken)
            }
            LoopDecrementReg => {
                let [a, b] = self.exprs_in(arguments, block)?;
                self.sub(a, b)
            }
            StartLoopIterations => self.expr_in(arguments[0], block)?,
            _ => return None,
        })
    }
}
