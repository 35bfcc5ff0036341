//! Known bits.

use backedge_ir::{AttrValue, ConstKind, Detail, Flags, Inst, Int, Intrinsic, Opcode, Value, sym};

use super::{BREADTH, REACH, Range};
use crate::{Simplifier, pattern::extremum_order};

/// The bits that are certainly clear, and those that are certainly set.
#[derive(Clone)]
pub struct KnownBits {
    pub zeros: Int,
    pub ones: Int,
}

impl KnownBits {
    fn none(width: u32) -> Self {
        Self::clear(Int::new(width, 0))
    }

    fn clear(zeros: Int) -> Self {
        Self { ones: Int::new(zeros.width(), 0), zeros }
    }

    fn exactly(value: Int) -> Self {
        Self { zeros: value.not(), ones: value }
    }

    /// The leading bits that all of `range` shares.
    pub(crate) fn of_range(range: &Range) -> Self {
        let (low, high) = range.bounds(false);
        let shared = Int::high_mask(low.width(), low.xor(&high).leading_zeros());
        Self::exactly(low).map(|bits| bits.and(&shared))
    }

    fn map(&self, change: impl Fn(&Int) -> Int) -> Self {
        Self { zeros: change(&self.zeros), ones: change(&self.ones) }
    }

    /// What holds of a value that is one or the other.
    fn either(&self, other: &Self) -> Self {
        Self { zeros: self.zeros.and(&other.zeros), ones: self.ones.and(&other.ones) }
    }

    fn flipped(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros }
    }

    fn with_zeros(self, zeros: &Int) -> Self {
        Self { zeros: self.zeros.or(&zeros.and(&self.ones.not())), ..self }
    }

    fn with_sign(self, negative: Option<bool>) -> Self {
        let sign = Int::signed_min(self.ones.width());
        match negative {
            Some(true) => self.flipped().with_zeros(&sign).flipped(),
            Some(false) => self.with_zeros(&sign),
            None => self,
        }
    }

    /// Whether the value is negative, if that is known.
    pub fn sign(&self) -> Option<bool> {
        (self.zeros.is_negative() != self.ones.is_negative()).then(|| self.ones.is_negative())
    }

    /// The largest unsigned value, which has every bit set that can be.
    pub fn max(&self) -> Int {
        self.zeros.not()
    }

    /// Adds the smallest values and the largest: where their carries agree, the carry is known.
    fn sum(&self, other: &Self, carry: i64) -> Self {
        let (least, most) = (self.ones.add(&other.ones).offset(carry), self.max().add(&other.max()).offset(carry));
        let known = self.zeros.or(&self.ones).and(&other.zeros.or(&other.ones)).and(&least.xor(&most).not());
        Self::exactly(least).map(|bits| bits.and(&known))
    }
}

impl Simplifier<'_> {
    /// The known bits of an integer or pointer, or those common to all lanes.
    pub fn known_bits(&self, value: Value) -> KnownBits {
        self.bits_within(value, REACH)
    }

    pub(super) fn bits_within(&self, value: Value, reach: u32) -> KnownBits {
        if let Some(constant) = self.int(value) {
            return KnownBits::exactly(constant);
        }
        let width = self.width(value);
        if self.comes_from_outside(value) {
            if let Some(align) = self.alignment(value) {
                return KnownBits::clear(Int::low_mask(width, align.trailing_zeros()));
            }
            if let Some(range) = self.promised_range(value) {
                return KnownBits::of_range(&range);
            }
        }
        let traced = match (value, self.lane(value)) {
            (Value::Inst(inst), _) if reach > 0 => self.bits_of_instruction(inst, width, reach - 1),
            (_, Some(ConstKind::Aggregate(lanes))) => {
                lanes.iter().map(|&lane| self.bits_within(lane.into(), 0)).reduce(|a, b| a.either(&b))
            }
            _ => None,
        };
        traced.unwrap_or_else(|| KnownBits::none(width))
    }

    fn alignment(&self, pointer: Value) -> Option<u64> {
        match (pointer, self.lane(pointer), self.attribute(pointer, sym::ALIGN)) {
            (_, _, Some(&AttrValue::Int(bytes))) => Some(bytes),
            (_, Some(&ConstKind::Global(global)), _) if self.context.function(global).is_none() => {
                self.context[global].align.map(|align| align.bytes())
            }
            (Value::Inst(inst), ..) if let Detail::Alloca { align, .. } = self.body[inst].detail => Some(align.bytes()),
            _ => None,
        }
    }

    fn bits_of_instruction(&self, inst: Inst, width: u32, reach: u32) -> Option<KnownBits> {
        use Opcode::*;
        let operand = |index| self.bits_within(self.body.operand(inst, index), reach);
        let (opcode, flags) = (self.body.opcode(inst), self.body[inst].flags);
        Some(match opcode {
            And | Or | Xor | Add | Sub | Mul | UDiv | URem | SRem | Shl | LShr | AShr => {
                let [a, b] = self.parts(inst.into(), opcode)?;
                let left = operand(0);
                let right = if a == b { left.clone() } else { operand(1) };
                binary(opcode, flags, left, right, self.amount(b))
            }
            Trunc | SExt => operand(0).map(|bits| bits.resize(width, true)),
            ZExt | PtrToInt | IntToPtr => {
                let bits = operand(0).with_sign(flags.contains(Flags::NNEG).then_some(false));
                KnownBits { zeros: bits.max().resize(width, false).not(), ones: bits.ones.resize(width, false) }
            }
            Select => operand(1).either(&operand(2)),
            Phi => self.bits_of_phi(inst, reach)?,
            Call => {
                let (intrinsic, arguments) = self.intrinsic(inst.into())?;
                let argument = |index: usize| self.bits_within(arguments[index], reach);
                match intrinsic {
                    _ if extremum_order(intrinsic).is_some() => argument(0)
                        .either(&argument(1))
                        .with_zeros(&KnownBits::of_range(&self.range(inst.into())).zeros),
                    Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz | Intrinsic::Abs => {
                        KnownBits::of_range(&self.range(inst.into()))
                    }
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn bits_of_phi(&self, phi: Inst, reach: u32) -> Option<KnownBits> {
        if let Some((start, next, step)) = self.recurrence(phi.into()) {
            let (start, step) = (self.bits_within(start, reach.min(2)), self.bits_within(step, reach.min(2)));
            let width = start.ones.width();
            let (low, high) = (start.max().trailing_zeros(), start.max().leading_zeros());
            let shared_low = || KnownBits::clear(Int::low_mask(width, low.min(step.max().trailing_zeros())));
            let sign_if = |away: bool| start.sign().filter(|_| away && self.never_wraps(next, true));
            match self.opcode(next)? {
                Opcode::Add => return Some(shared_low().with_sign(sign_if(step.sign() == start.sign()))),
                Opcode::Sub => {
                    return Some(shared_low().with_sign(sign_if(step.sign() == start.sign().map(|sign| !sign))));
                }
                Opcode::Shl | Opcode::Mul => return Some(KnownBits::clear(Int::low_mask(width, low))),
                Opcode::LShr | Opcode::UDiv | Opcode::URem | Opcode::AShr => {
                    return Some(KnownBits::clear(Int::high_mask(width, high)));
                }
                _ => {}
            }
        }
        let inputs = Some(self.body.incoming(phi)).filter(|inputs| inputs.len() <= BREADTH && reach > 0)?;
        let others = inputs.filter(|&(input, _)| input != phi.into());
        let mut each = others.map(|(input, _)| self.bits_within(input, 1));
        let first = each.next()?;
        each.try_fold(first, |all, next| Some(all.either(&next)).filter(|all| !all.zeros.or(&all.ones).is_zero()))
    }

    /// How many of the highest bits are certainly alike.
    pub fn sign_bits(&self, value: Value) -> u32 {
        self.sign_bits_given(value, &self.known_bits(value))
    }

    pub(super) fn sign_bits_given(&self, value: Value, bits: &KnownBits) -> u32 {
        self.copies_of_sign(value, 3).max(bits.max().leading_zeros()).max(bits.ones.not().leading_zeros())
    }

    /// Counts the bits that are alike although none of them is known.
    fn copies_of_sign(&self, value: Value, reach: u32) -> u32 {
        use Opcode::*;
        if let Some(constant) = self.int(value) {
            return constant.leading_zeros().max(constant.not().leading_zeros());
        }
        let Some(inst) = value.as_inst().filter(|_| reach > 0) else { return 1 };
        let operands = self.body.operands(inst);
        let of = |index: usize| self.copies_of_sign(operands[index], reach - 1);
        let growth = || self.width(value).abs_diff(self.width(operands[0]));
        let copies = match self.body.opcode(inst) {
            SExt => of(0) + growth(),
            ZExt => growth(),
            Trunc => of(0).saturating_sub(growth()),
            AShr => (of(0) + self.amount(operands[1]).unwrap_or(0)).min(self.width(value)),
            Shl => self.amount(operands[1]).map_or(1, |amount| of(0).saturating_sub(amount)),
            And | Or | Xor => of(0).min(of(1)),
            Add | Sub => of(0).min(of(1)) - 1,
            Mul => (of(0) + of(1)).saturating_sub(self.width(value) + 1),
            SRem => of(0),
            Select => of(1).min(of(2)),
            _ => 1,
        };
        copies.max(1)
    }
}

/// `amount` is the right operand, if it is a constant that a shift may have.
fn binary(opcode: Opcode, flags: Flags, a: KnownBits, b: KnownBits, amount: Option<u32>) -> KnownBits {
    use Opcode::*;
    let width = a.ones.width();
    let (low, high) = (|count: u32| Int::low_mask(width, count), |count: u32| Int::high_mask(width, count));
    let (a_max, b_max) = (a.max(), b.max());
    let sign_if = |condition: bool| a.sign().filter(|_| condition && flags.contains(Flags::NSW));
    let least_amount = b.ones.to_u64().map_or(width, |least| least.min(width.into()) as u32);
    match (opcode, amount) {
        (And, _) => KnownBits { zeros: a.zeros.or(&b.zeros), ones: a.ones.and(&b.ones) },
        (Or, _) => KnownBits { zeros: a.zeros.and(&b.zeros), ones: a.ones.or(&b.ones) },
        (Xor, _) => KnownBits {
            zeros: a.zeros.and(&b.zeros).or(&a.ones.and(&b.ones)),
            ones: a.zeros.and(&b.ones).or(&a.ones.and(&b.zeros)),
        },
        (Add, _) => a.sum(&b, 0).with_sign(sign_if(a.sign() == b.sign())),
        (Sub, _) => {
            let b = b.flipped();
            let difference = a.sum(&b, 1).with_sign(sign_if(a.sign() == b.sign()));
            if flags.contains(Flags::NUW) { difference.with_zeros(&high(a_max.leading_zeros())) } else { difference }
        }
        (Mul, _) => {
            let top = if a_max.mul_overflows(&b_max, false) { 0 } else { a_max.mul(&b_max).leading_zeros() };
            let zeros = low(a_max.trailing_zeros() + b_max.trailing_zeros()).or(&high(top));
            KnownBits::clear(zeros).with_sign(sign_if(a.sign() == b.sign()).map(|_| false))
        }
        (UDiv, _) => KnownBits::clear(high(a_max.div(&b.ones, false).unwrap_or(a_max).leading_zeros())),
        (URem, _) => KnownBits::clear(high(a_max.leading_zeros().max(b_max.offset(-1).leading_zeros()))),
        (SRem, _) if a.sign() == Some(false) => {
            KnownBits::clear(high(a_max.leading_zeros().max(b_max.leading_zeros())))
        }
        (Shl, Some(amount)) => a.map(|bits| bits.shl(amount)).with_zeros(&low(amount)).with_sign(sign_if(true)),
        (Shl, None) => KnownBits::clear(low(a_max.trailing_zeros() + least_amount)).with_sign(sign_if(true)),
        (LShr, Some(amount)) => a.map(|bits| bits.lshr(amount)).with_zeros(&high(amount)),
        (LShr, None) => KnownBits::clear(high(a_max.leading_zeros() + least_amount)),
        (AShr, Some(amount)) => a.map(|bits| bits.ashr(amount)),
        (AShr, None) => KnownBits::clear(high(a_max.leading_zeros())).with_sign(a.sign()),
        _ => KnownBits::none(width),
    }
}
