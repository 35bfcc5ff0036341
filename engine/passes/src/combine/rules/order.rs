//! The order of operands, and constants that meet.

use backedge_ir::Detail;

use super::prelude::*;

rules! {
    [Add Mul And Or Xor FAdd FMul ICmp FCmp] simpler_operand_right + vectors = "Swap the operands of {inst}",
        "A constant, or else the simpler operand, goes on the right, so that equal operations look alike.";
    [Add Mul And Or Xor] constants_together = "Combine the constants of {inst}",
        "It applies one constant after another, and the two can be worked out now.";
    [Add Mul And Or Xor] constants_of_both_sides = "Gather the constants of {inst}",
        "Each operand brings a constant, and regrouping leaves one.";
    [Add Sub And Or Xor] common_factor = "Factor {inst}",
        "Both operands apply the same operation with the same value, so it is done once.";
}

fn simpler_operand_right(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let weight = |value: Value| match m.opcode(value) {
        None => 2 * u8::from(value.as_const().is_none()),
        Some(opcode) if opcode.is(backedge_ir::Traits::CAST) || opcode == FNeg => 1,
        Some(_) => 2 - u8::from(m.complement_of(value).or(m.negation_of(value)).is_some()),
    };
    require(weight(it.a) < weight(it.b))?;
    let detail = match it.data.detail {
        Detail::ICmp(predicate) => Detail::ICmp(predicate.swapped()),
        Detail::FCmp(predicate) => Detail::FCmp(predicate.swapped()),
        detail => detail,
    };
    Some(m.draft(InstData { detail, ..it.data }, &[it.b, it.a]))
}

/// `(x + 1) + 2` → `x + 3`
fn constants_together(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let outer = it.k.as_ref()?;
    let is_sum = it.opcode == Add || it.flags.contains(Flags::DISJOINT) && m.opcode(it.a) == Some(Add);
    let (opcode, (x, inner, flags)) = if is_sum {
        (Add, m.offset(it.a)?)
    } else {
        (it.opcode, m.with_constant(it.a, it.opcode).map(|(x, inner)| (x, inner, m.flags(it.a)))?)
    };
    let mut flags = flags & it.flags;
    if if is_sum { inner.add_overflows(outer, true) } else { inner.mul_overflows(outer, true) } {
        flags -= Flags::NSW;
    }
    let inner = m.literal(inner);
    let both = m.binary(opcode, PLAIN, inner, it.b);
    Some(m.binary(opcode, flags, x, both))
}

/// `(x + 1) + (y + 2)` → `(x + y) + 3`
fn constants_of_both_sides(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let ([x, first], [y, second]) = (m.sole(it.a, it.opcode)?, m.sole(it.b, it.opcode)?);
    m.int(first).and(m.int(second))?;
    let (variables, constants) = (m.binary(it.opcode, PLAIN, x, y), m.binary(it.opcode, PLAIN, first, second));
    Some(m.binary(it.opcode, PLAIN, variables, constants))
}

/// `x * y + x * z` → `x * (y + z)`, `(y << n) & (z << n)` → `(y & z) << n`
fn common_factor(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let inner = m.opcode(it.a)?;
    let commutes = match (it.opcode, inner) {
        (Add | Sub, Mul) | (Or | Xor, And) | (And, Or) => true,
        (_, Shl) | (And | Or | Xor, LShr | AShr) => false,
        _ => return None,
    };
    let ([p, q], [r, s]) = (m.parts(it.a, inner)?, m.parts(it.b, inner)?);
    let pairings = [(q, s, p, r), (p, r, q, s), (p, s, q, r), (q, r, p, s)];
    let (shared, _, y, z) = pairings.into_iter().take(if commutes { 4 } else { 1 }).find(|pair| pair.0 == pair.1)?;
    require(m.has_one_use(it.a) && m.has_one_use(it.b) || m.int(y).and(m.int(z)).is_some())?;
    let rest = m.binary(it.opcode, PLAIN, y, z);
    Some(m.binary(inner, PLAIN, rest, shared))
}
