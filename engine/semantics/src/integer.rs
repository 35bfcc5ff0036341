//! Integer arithmetic and comparison, with their flags.

use backedge_ir::{Flags, Int, IntPredicate, Opcode, Traits};

use crate::{
    Datum, Environment, Fault, Operation,
    eval::{Outcome, bits},
};

/// A binary operation on scalars, either of which may be `undef` or poison.
pub(crate) fn eval(
    operation: &Operation,
    opcode: Opcode,
    a: &Datum,
    b: &Datum,
    environment: &mut dyn Environment,
) -> Outcome {
    use Opcode::*;
    let width = operation.result.scalar.width();
    if opcode.is(Traits::TRAPS) {
        match (a, b) {
            (_, Datum::Poison) => return Err(Fault::Undefined("divides by poison")),
            (_, Datum::Undef) => return Err(Fault::Undefined("divides by undef, which may be zero")),
            (_, Datum::Bits(b)) if b.is_zero() => return Err(BY_ZERO),
            (Datum::Poison, Datum::Bits(b)) if matches!(opcode, SDiv | SRem) && b.is_ones() => {
                return Err(Fault::Undefined("divides poison, which may be the smallest integer, by -1"));
            }
            _ => {}
        }
    }
    match (opcode, a, b) {
        (_, Datum::Poison, _) | (_, _, Datum::Poison) | (Shl | LShr | AShr, _, Datum::Undef) => Ok(Datum::Poison),
        (Add | Sub | Xor, Datum::Undef, _) | (Add | Sub | Xor, _, Datum::Undef) | (_, Datum::Undef, Datum::Undef) => {
            if !operation.flags.is_empty() {
                // Some picks would give poison.
                environment.note_freedom();
            }
            Ok(Datum::Undef)
        }
        _ => {
            let preferred = || Int::signed(width, if opcode == Or { -1 } else { 0 });
            binary(opcode, operation.flags, &bits(a, environment, preferred)?, &bits(b, environment, preferred)?)
                .map(Datum::from)
        }
    }
}

const BY_ZERO: Fault = Fault::Undefined("divides by zero");

/// `None` is poison, here and below.
#[inline(always)]
pub(crate) fn binary(opcode: Opcode, flags: Flags, a: &Int, b: &Int) -> Result<Option<Int>, Fault> {
    let (nsw, nuw) = (flags.contains(Flags::NSW), flags.contains(Flags::NUW));
    Ok(match opcode {
        Opcode::Add if nsw && a.add_overflows(b, true) || nuw && a.add_overflows(b, false) => None,
        Opcode::Sub if nsw && a.sub_overflows(b, true) || nuw && a.sub_overflows(b, false) => None,
        Opcode::Mul if nsw && a.mul_overflows(b, true) || nuw && a.mul_overflows(b, false) => None,
        Opcode::Add => Some(a.add(b)),
        Opcode::Sub => Some(a.sub(b)),
        Opcode::Mul => Some(a.mul(b)),
        Opcode::And => Some(a.and(b)),
        Opcode::Or => (!flags.contains(Flags::DISJOINT) || a.and(b).is_zero()).then(|| a.or(b)),
        Opcode::Xor => Some(a.xor(b)),
        Opcode::Shl | Opcode::LShr | Opcode::AShr => shift(opcode, flags, a, b),
        _ => divide(opcode, flags, a.clone(), b.clone())?,
    })
}

#[inline(always)]
pub(crate) fn shift(opcode: Opcode, flags: Flags, value: &Int, amount: &Int) -> Option<Int> {
    let amount = amount.to_u64().filter(|&amount| amount < value.width().into())? as u32;
    let result = match opcode {
        Opcode::Shl => value.shl(amount),
        Opcode::LShr => value.lshr(amount),
        _ => value.ashr(amount),
    };
    let loses_bits = flags.contains(Flags::NUW) && result.lshr(amount) != *value
        || flags.contains(Flags::NSW) && result.ashr(amount) != *value
        || flags.contains(Flags::EXACT) && value.trailing_zeros() < amount;
    (!loses_bits).then_some(result)
}

fn divide(opcode: Opcode, flags: Flags, a: Int, b: Int) -> Result<Option<Int>, Fault> {
    let signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
    if signed && a.is_signed_min() && b.is_ones() {
        return Err(Fault::Undefined("divides the smallest integer by -1"));
    }
    let quotient = a.div(&b, signed).ok_or(BY_ZERO)?;
    let remainder = a.sub(&quotient.mul(&b));
    Ok(match opcode {
        Opcode::URem | Opcode::SRem => Some(remainder),
        _ => (!flags.contains(Flags::EXACT) || remainder.is_zero()).then_some(quotient),
    })
}

#[inline(always)]
pub(crate) fn compare(predicate: IntPredicate, flags: Flags, a: &Int, b: &Int) -> Option<Int> {
    if flags.contains(Flags::SAMESIGN) && a.is_negative() != b.is_negative() {
        return None;
    }
    Some(predicate.holds(a, b).into())
}

/// `trunc`, `zext` and `sext`.
#[inline(always)]
pub(crate) fn resize(opcode: Opcode, flags: Flags, value: &Int, width: u32) -> Option<Int> {
    let result = value.resize(width, opcode == Opcode::SExt);
    let loses = |flag, signed| flags.contains(flag) && result.resize(value.width(), signed) != *value;
    let is_poison =
        loses(Flags::NUW, false) || loses(Flags::NSW, true) || flags.contains(Flags::NNEG) && value.is_negative();
    (!is_poison).then_some(result)
}
