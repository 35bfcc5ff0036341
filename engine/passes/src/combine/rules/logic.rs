//! `and`, `or` and `xor`.

use super::{casts::unextended, prelude::*};

rules! {
    [And Or] de_morgan = "Negate once in {inst}",
        "By De Morgan's law, the two negations of its operands are one negation of its result.";
    [And Or Xor] two_variable_logic = "Shorten the logic of {inst}",
        "It depends on only two values, and one operation on them has the same truth table.";
    [And Or Xor] narrow_logic = "Extend after the logic of {inst}",
        "Both operands are extended alike, so the logic can be done in the narrower type.";
    [And] mask_by_truth = "Select in {inst}", "The mask is all ones or all zeros, as its condition says.";
    [Xor] flip_set_bits = "Combine the constants of {inst}", "Setting bits and then flipping them clears them.";
}

fn de_morgan(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (x, y) = (m.complement_of(it.a)?, m.complement_of(it.b)?);
    require(m.has_one_use(it.a) && m.has_one_use(it.b))?;
    let dual = m.binary(if it.opcode == And { Or } else { And }, PLAIN, x, y);
    Some(m.not(dual))
}

/// `(x | y) ^ (x & y)` → `x ^ y`, `x | (x ^ y)` → `x | y`
fn two_variable_logic(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let strip = |value| m.complement_of(value).unwrap_or(value);
    let mut inner = [it.a, it.b].into_iter().flat_map(|side| [And, Or, Xor].map(|opcode| (strip(side), opcode)));
    let leaves = inner.find_map(|(side, opcode)| m.parts(side, opcode))?.map(strip);
    require(leaves.iter().all(|leaf| leaf.as_const().is_none()))?;
    let opcode = match m.truth_table(it.value, leaves, 4)? {
        0b1000 => And,
        0b1110 => Or,
        0b0110 => Xor,
        _ => return None,
    };
    Some(m.binary(opcode, PLAIN, leaves[0], leaves[1]))
}

/// `zext x & zext y` → `zext (x & y)`, `zext x | 3` → `zext (x | 3)`
fn narrow_logic(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (x, signed) = m.extension(it.a)?;
    require(m.has_one_use(it.a) || m.has_one_use(it.b))?;
    let y = unextended(m, it.b, m.type_of(x), signed)?;
    let narrow = m.binary(it.opcode, PLAIN, x, y);
    Some(m.resize(narrow, it.ty, signed))
}

/// `sext c & x` → `c ? x : 0`
fn mask_by_truth(m: &mut Matcher, it: &Subject) -> Option<Value> {
    both_ways(it.a, it.b).into_iter().find_map(|(x, mask)| {
        let [condition] = m.parts(mask, SExt).filter(|&[condition]| m.is_boolean(condition))?;
        let zero = m.number(it.ty, 0);
        Some(m.select(condition, x, zero))
    })
}

/// `(x | 3) ^ 3` → `x & ~3`
fn flip_set_bits(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (x, set) = m.with_constant(it.a, Or).filter(|(_, set)| it.k.as_ref() == Some(set))?;
    Some(m.by(And, PLAIN, x, set.not()))
}
