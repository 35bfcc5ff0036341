//! Multiplication, division and remainder.

use super::{prelude::*, sums::multiple};

rules! {
    [Mul SDiv] by_minus_one = "Negate in {inst}", "Multiplying or dividing by -1 is subtracting from zero.";
    [Mul Shl] scale_twice = "Combine the factors of {inst}", "It multiplies by one constant after another.";
    [Mul] multiply_by_power = "Shift in {inst}", "Multiplying by a power of two is shifting left.";
    [Mul] multiply_negations = "Drop the negations in {inst}", "The sign can go to the other factor, where it is free.";
    [Mul] multiply_by_truth = "Select in {inst}", "One factor is 0 or 1, so the product is zero or the other factor.";
    [Mul Shl] scale_offset = "Multiply out {inst}",
        "The constant term is scaled now and added last, where it can meet other constants.";
    [Mul] undo_exact_division = "Cancel the division in {inst}",
        "The division leaves no remainder, and the factor is a multiple of the divisor.";
    [UDiv SDiv] divide_by_power = "Shift in {inst}", "This division by a power of two is a shift right.";
    [URem] remainder_by_power = "Mask in {inst}", "The remainder by a power of two is the bits below it.";
    [UDiv SDiv] divide_twice = "Combine the divisors of {inst}", "It divides by one constant after another.";
    [UDiv SDiv] divide_multiple = "Cancel a factor in {inst}",
        "The product cannot wrap, and one of the two constants divides the other.";
    [SDiv SRem] unsigned_division = "Make {inst} unsigned", "Neither operand is negative, so the sign does not matter.";
    [UDiv URem] narrow_division = "Divide before extending in {inst}",
        "Both operands fit in the narrower type, where division is quicker.";
}

fn by_minus_one(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let flags = if it.opcode == SDiv { Flags::NSW } else { it.flags & Flags::NSW };
    it.k.as_ref()?.is_ones().then(|| m.negate(flags, it.a))
}

/// `(x << 2) * 3` → `x * 12`
fn scale_twice(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let ((_, outer), (x, inner)) = (multiple(m, it.value)?, multiple(m, it.a)?);
    require(m.opcode(it.a) != Some(it.opcode))?;
    let keeps_sign = !outer.is_signed_min() && !inner.is_signed_min() && !inner.mul_overflows(&outer, true);
    let flags = it.flags & m.flags(it.a) & if keeps_sign { NO_WRAP } else { Flags::NUW };
    Some(m.by(Mul, flags, x, inner.mul(&outer)))
}

/// `x * 8` → `x << 3`, `x * (1 << n)` → `x << n`
fn multiply_by_power(m: &mut Matcher, it: &Subject) -> Option<Value> {
    if let Some(k) = &it.k {
        let flags = if k.is_signed_min() { it.flags & Flags::NUW } else { it.flags };
        return Some(m.shift(Shl, flags, it.a, log2(k)?));
    }
    both_ways(it.a, it.b).into_iter().find_map(|(x, power)| {
        let [_, amount] = m.parts(power, Shl).filter(|&[one, _]| m.is_one(one))?;
        Some(m.binary(Shl, it.flags & Flags::NUW, x, amount))
    })
}

/// `-x * -y` → `x * y`, `-x * 3` → `x * -3`
fn multiply_negations(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let x = m.negation_of(it.a)?;
    let y = m.negation_of(it.b).or_else(|| Some(m.literal(it.k.as_ref()?.neg())))?;
    Some(m.binary(Mul, PLAIN, x, y))
}

fn multiply_by_truth(m: &mut Matcher, it: &Subject) -> Option<Value> {
    both_ways(it.a, it.b).into_iter().find_map(|(x, extended)| {
        let [condition] = m.parts(extended, ZExt).filter(|&[condition]| m.is_boolean(condition))?;
        let zero = m.number(it.ty, 0);
        Some(m.select(condition, x, zero))
    })
}

/// `(x + 1) * 3` → `x * 3 + 3`
fn scale_offset(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let ((_, factor), [x, _]) = (multiple(m, it.value)?, m.sole(it.a, Add)?);
    let (_, term, flags) = m.offset(it.a)?;
    let flags = flags & it.flags & Flags::NUW;
    let scaled = m.binary(it.opcode, flags, x, it.b);
    Some(m.by(Add, flags, scaled, term.mul(&factor)))
}

/// `(x /exact 4) * 12` → `x * 3`
fn undo_exact_division(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (k, opcode) = (it.k.as_ref()?, m.opcode(it.a)?);
    require(m.flags(it.a).contains(Flags::EXACT))?;
    let [x, by] = m.parts(it.a, opcode)?;
    let divisor = if matches!(opcode, LShr | AShr) { Int::new(k.width(), 1).shl(m.amount(by)?) } else { m.int(by)? };
    let factor = k.div(&divisor, true).filter(|factor| factor.mul(&divisor) == *k)?;
    Some(m.by(Mul, PLAIN, x, factor))
}

/// `x /u 8` → `x >> 3`, `x /u (1 << n)` → `x >> n`. A signed division rounds the other way, unless it is exact.
fn divide_by_power(m: &mut Matcher, it: &Subject) -> Option<Value> {
    if it.opcode == SDiv {
        let k = it.k.as_ref().filter(|k| !k.is_negative() && it.flags.contains(Flags::EXACT))?;
        return Some(m.shift(AShr, it.flags, it.a, log2(k)?));
    }
    match m.parts(it.b, Shl) {
        Some([one, amount]) if m.is_one(one) => Some(m.binary(LShr, it.flags, it.a, amount)),
        _ => Some(m.shift(LShr, it.flags, it.a, log2(it.k.as_ref()?)?)),
    }
}

fn remainder_by_power(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(m.has_one_bit_at_most(it.b))?;
    let mask = m.by(Add, PLAIN, it.b, Int::ones(m.width(it.b)));
    Some(m.binary(And, PLAIN, it.a, mask))
}

fn divide_twice(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (outer, (x, inner)) = (it.k.as_ref()?, m.with_constant(it.a, it.opcode)?);
    require(!inner.mul_overflows(outer, it.opcode == SDiv))?;
    Some(m.by(it.opcode, it.flags & m.flags(it.a), x, inner.mul(outer)))
}

/// `(x *nsw 12) / 4` → `x * 3`, `(x *nsw 4) / 12` → `x / 3`
fn divide_multiple(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (signed, divisor, (x, factor)) = (it.opcode == SDiv, it.k.as_ref()?, multiple(m, it.a)?);
    require(m.never_wraps(it.a, signed) && !factor.is_negative() && !divisor.is_negative())?;
    if factor.rem(divisor, false)?.is_zero() {
        return Some(m.by(Mul, no_wrap(signed), x, factor.div(divisor, false)?));
    }
    require(divisor.rem(&factor, false)?.is_zero())?;
    Some(m.by(it.opcode, it.flags, x, divisor.div(&factor, false)?))
}

fn unsigned_division(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(m.is_non_negative(it.b) && m.is_non_negative(it.a))?;
    Some(m.binary(if it.opcode == SDiv { UDiv } else { URem }, it.flags, it.a, it.b))
}

/// `zext x / zext y` → `zext (x / y)`
fn narrow_division(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let [x] = m.sole(it.a, ZExt)?;
    let y = super::casts::unextended(m, it.b, m.type_of(x), false)?;
    let narrow = m.binary(it.opcode, it.flags, x, y);
    Some(m.cast(ZExt, PLAIN, narrow, it.ty))
}
