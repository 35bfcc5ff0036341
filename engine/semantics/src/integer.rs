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
        }
    }
}

const BY_ZERO: Fault = Fault::Undefined("divides by zero");

#[inline]
pub(crate) fn binary(opcode: Opcode, flags: Flags, a: &Int, b: &Int) -> Outcome {
    let wraps = |overflows: fn(&Int, &Int, bool) -> bool| {
        flags.contains(Flags::NSW) && overflows(a, b, true) || flags.contains(Flags::NUW) && overflows(a, b, false)
    };
    Ok(match opcode {
        Opcode::Add => (!wraps(Int::add_overflows)).then(|| a.add(b)),
        Opcode::Sub => (!wraps(Int::sub_overflows)).then(|| a.sub(b)),
        Opcode::Mul => (!wraps(Int::mul_overflows)).then(|| a.mul(b)),
        Opcode::And => Some(a.and(b)),
        Opcode::Or => (!flags.contains(Flags::DISJOINT) || a.and(b).is_zero()).then(|| a.or(b)),
        Opcode::Xor => Some(a.xor(b)),
        Opcode::Shl | Opcode::LShr | Opcode::AShr => shift(opcode, flags, a, b),
        _ => divide(opcode, flags, a, b)?,
    }
    .into())
}

/// `None` is poison.
#[inline]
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

fn divide(opcode: Opcode, flags: Flags, a: &Int, b: &Int) -> Result<Option<Int>, Fault> {
    let signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
    if signed && a.is_signed_min() && b.is_ones() {
        return Err(Fault::Undefined("divides the smallest integer by -1"));
    }
    let quotient = a.div(b, signed).ok_or(BY_ZERO)?;
    let remainder = a.sub(&quotient.mul(b));
    Ok(match opcode {
        Opcode::URem | Opcode::SRem => Some(remainder),
        _ => (!flags.contains(Flags::EXACT) || remainder.is_zero()).then_some(quotient),
    })
}

#[inline]
pub(crate) fn compare(predicate: IntPredicate, flags: Flags, a: &Int, b: &Int) -> Datum {
    if flags.contains(Flags::SAMESIGN) && a.is_negative() != b.is_negative() {
        return Datum::Poison;
    }
    predicate.holds(a, b).into()
}
