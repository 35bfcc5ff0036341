//! Floating point: only what gives the same number whatever the flags.

use backedge_ir::{ConstKind, FloatKind, Type};
use backedge_semantics::{float_from_f64, float_to_f64};

use super::prelude::*;

rules! {
    [FSub] subtract_float = "Add instead of subtracting in {inst}", "The negation of its right operand is at hand.";
    [FDiv] exact_reciprocal = "Multiply in {inst}", "The divisor is a power of two, so its reciprocal is exact.";
    [FCmp] compare_floats_unextended = "Compare the floats of {inst}", "Extending them to double changes no value.";
    [FpTrunc] narrow_float_arithmetic = "Compute {inst} in float",
        "The operands are floats, and double has so many more bits that rounding twice is rounding once.";
}

/// The value of a `float` or `double` constant that is a number.
fn number(m: &Matcher, value: Value) -> Option<f64> {
    let &ConstKind::Float(bits) = m.lane(value)? else { return None };
    let kind =
        m.context.float_kind(m.type_of(value)).filter(|kind| matches!(kind, FloatKind::Float | FloatKind::Double))?;
    float_to_f64(kind, &Int::from_u128(kind.bits(), bits)).ok().filter(|number| !number.is_nan())
}

/// A constant of type `ty`, if that holds `wanted` exactly.
fn exactly(m: &mut Matcher, ty: Type, wanted: f64) -> Option<Value> {
    let bits = float_from_f64(m.context.float_kind(ty)?, wanted).ok()?;
    let constant = m.context.constant(ty, ConstKind::Float(bits.low_u128())).into();
    (number(m, constant)? == wanted).then_some(constant)
}

/// `x - 1.0` → `x + -1.0`, `x - -y` → `x + y`
fn subtract_float(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let negation = m.parts(it.b, FNeg).map(|[y]| y).or_else(|| exactly(m, it.ty, -number(m, it.b)?))?;
    Some(m.binary(FAdd, it.flags, it.a, negation))
}

fn exact_reciprocal(m: &mut Matcher, it: &Subject) -> Option<Value> {
    // A subnormal operand may be slow, or be read as zero.
    let is_normal_power = |x: f64| (x as f32).is_normal() && x.to_bits() << 12 == 0;
    let divisor = number(m, it.b).filter(|&divisor| is_normal_power(divisor) && is_normal_power(divisor.recip()))?;
    let reciprocal = exactly(m, it.ty, divisor.recip())?;
    Some(m.binary(FMul, it.flags, it.a, reciprocal))
}

/// Two `double`s as the `float`s that they equal.
fn as_floats(m: &mut Matcher, operands: [Value; 2]) -> Option<[Value; 2]> {
    require(m.type_of(operands[0]) == Type::DOUBLE && operands.iter().any(|&it| m.opcode(it) == Some(FpExt)))?;
    let [x, y] = operands.map(|operand| match m.parts(operand, FpExt) {
        Some([narrow]) => (m.type_of(narrow) == Type::FLOAT).then_some(narrow),
        None => exactly(m, Type::FLOAT, number(m, operand)?),
    });
    Some([x?, y?])
}

fn compare_floats_unextended(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let operands = as_floats(m, [it.a, it.b])?;
    Some(m.draft(it.data, &operands))
}

fn narrow_float_arithmetic(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let opcode = m.opcode(it.a).filter(|opcode| matches!(opcode, FAdd | FSub | FMul | FDiv) && it.ty == Type::FLOAT)?;
    let [x, y] = as_floats(m, m.sole(it.a, opcode)?)?;
    // What is finite as a double may not be as a float.
    Some(m.binary(opcode, m.flags(it.a) - Flags::NINF, x, y))
}
