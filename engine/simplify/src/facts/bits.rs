//! Tracing known bits through the instructions that compute a value.

use backedge_ir::{AttrValue, ConstKind, Detail, Flags, Inst, Int, Intrinsic, Opcode, Value, sym};

use super::{BREADTH, KnownBits, REACH};
use crate::{Simplifier, pattern::extremum_order};

impl Simplifier<'_> {
    /// The known bits of an integer or pointer, or those common to all lanes.
    pub fn known_bits(&self, value: Value) -> KnownBits {
        self.bits_within(value, REACH)
    }

    /// The least and the greatest unsigned value, given its known `bits`. Those say nothing of a very wide constant.
    pub(crate) fn unsigned_bounds(&self, value: Value, bits: &KnownBits) -> [Int; 2] {
        self.int(value).map_or_else(|| [bits.ones(), bits.max()], |only| [only.clone(), only])
    }

    pub(super) fn bits_within(&self, value: Value, reach: u32) -> KnownBits {
        if let Some(constant) = self.int(value) {
            return KnownBits::exactly(&constant);
        }
        let none = KnownBits::none(self.width(value));
        if self.comes_from_outside(value) {
            if let Some(align) = self.alignment(value) {
                return none.with_low_zeros(align.trailing_zeros());
            }
            if let Some(range) = self.promised_range(value) {
                return KnownBits::of_range(&range);
            }
        }
        let traced = match (value, self.lane(value)) {
            (Value::Inst(inst), _) if reach > 0 => self.bits_of_instruction(inst, reach - 1),
            (_, Some(ConstKind::Aggregate(lanes))) => {
                lanes.iter().map(|&lane| self.bits_within(lane.into(), 0)).reduce(KnownBits::either)
            }
            _ => None,
        };
        traced.unwrap_or(none)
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

    fn bits_of_instruction(&self, inst: Inst, reach: u32) -> Option<KnownBits> {
        use Opcode::*;
        let operand = |index| self.bits_within(self.body.operand(inst, index), reach);
        // The other operand cannot make up for one of which nothing is known, so it need not be traced.
        let needed = |index| Some(operand(index)).filter(|bits| !bits.is_unknown());
        let (opcode, flags) = (self.body.opcode(inst), self.body[inst].flags);
        Some(match opcode {
            And | Or | Xor | Add | Sub | Mul | UDiv | URem | SRem | Shl | LShr | AShr => {
                let [a, b] = self.parts(inst.into(), opcode)?;
                let needs_both = matches!(opcode, Add | Xor) || opcode == Sub && !flags.contains(Flags::NUW);
                let right = if needs_both { needed(1)? } else { operand(1) };
                let left = if a == b { right } else { operand(0) };
                left.binary(opcode, flags, right, self.amount(b))
            }
            Trunc | SExt => operand(0).resized(self.width(inst.into()), true),
            ZExt | PtrToInt | IntToPtr => {
                let bits = operand(0).with_sign(flags.contains(Flags::NNEG).then_some(false));
                bits.resized(self.width(inst.into()), false)
            }
            Select => needed(2)?.either(operand(1)),
            Phi => self.bits_of_phi(inst, reach)?,
            Call => {
                let (intrinsic, arguments) = self.intrinsic(inst.into())?;
                let argument = |index: usize| self.bits_within(arguments[index], reach);
                match intrinsic {
                    _ if extremum_order(intrinsic).is_some() => argument(0)
                        .either(argument(1))
                        .with_high_zeros(KnownBits::of_range(&self.range(inst.into())).leading_zeros()),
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
            let none = KnownBits::none(self.width(phi.into()));
            let shared_low = || none.with_low_zeros(start.trailing_zeros().min(step.trailing_zeros()));
            let sign_if = |away: bool| start.sign().filter(|_| away && self.never_wraps(next, true));
            match self.opcode(next)? {
                Opcode::Add => return Some(shared_low().with_sign(sign_if(step.sign() == start.sign()))),
                Opcode::Sub => {
                    return Some(shared_low().with_sign(sign_if(step.sign() == start.sign().map(|sign| !sign))));
                }
                Opcode::Shl | Opcode::Mul => return Some(none.with_low_zeros(start.trailing_zeros())),
                Opcode::LShr | Opcode::UDiv | Opcode::URem | Opcode::AShr => {
                    return Some(none.with_high_zeros(start.leading_zeros()));
                }
                _ => {}
            }
        }
        let inputs = Some(self.body.incoming(phi)).filter(|inputs| inputs.len() <= BREADTH && reach > 0)?;
        let others = inputs.filter(|&(input, _)| input != phi.into());
        let mut each = others.map(|(input, _)| self.bits_within(input, 1));
        let first = each.next().filter(|first| !first.is_unknown())?;
        each.try_fold(first, |all, next| Some(all.either(next)).filter(|all| !all.is_unknown()))
    }

    /// How many of the highest bits are certainly alike.
    pub fn sign_bits(&self, value: Value) -> u32 {
        self.sign_bits_given(value, &self.known_bits(value))
    }

    pub(super) fn sign_bits_given(&self, value: Value, bits: &KnownBits) -> u32 {
        self.copies_of_sign(value, 3).max(bits.leading_zeros()).max(bits.flipped().leading_zeros())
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
