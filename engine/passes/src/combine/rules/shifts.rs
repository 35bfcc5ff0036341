//! Shifts by constants.

use super::prelude::*;

rules! {
    [Shl LShr AShr] shift_twice = "Combine the shifts of {inst}", "Two shifts the same way are one shift by their sum.";
    [AShr] shift_extends_sign = "Use sext for {inst}", "Shifting a narrow value to the top and back extends its sign.";
    [Shl LShr AShr] shift_back = "Combine the opposite shifts of {inst}",
        "Shifting one way and then the other moves by the difference, and at most clears some bits.";
    [AShr] logical_shift = "Use lshr for {inst}", "Its operand is not negative, so only zeros are shifted in.";
    [LShr AShr] narrow_shift = "Shift before extending in {inst}", "The bits that the extension adds only move along.";
    [Shl LShr] shift_logic = "Shift first in {inst}",
        "The constant is shifted now and applied last, where it can meet other constants.";
    [Or] funnel_shift = "Use llvm.fshl for {inst}",
        "One shift brings in just the bits that the other makes room for, as in a rotation.";
}

/// The operand and the amount, if `value` shifts by a constant.
pub(super) fn shifted(m: &Matcher, value: Value, opcode: Opcode) -> Option<(Value, u32)> {
    let [x, amount] = m.parts(value, opcode)?;
    Some((x, m.amount(amount)?))
}

fn shift_twice(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (outer, (x, inner)) = (m.amount(it.b)?, shifted(m, it.a, it.opcode)?);
    let (sum, width) = (inner + outer, m.width(x));
    Some(match it.opcode {
        _ if sum < width => m.shift(it.opcode, it.flags & m.flags(it.a), x, sum),
        AShr => m.shift(AShr, PLAIN, x, width - 1),
        _ => m.number(it.ty, 0),
    })
}

/// `(zext i8 x to i32 << 24) >>s 24` → `sext x`
fn shift_extends_sign(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (wide, amount) = shifted(m, it.a, Shl)?;
    let (x, _) = m.extension(wide)?;
    require(m.amount(it.b)? == amount && m.width(x) + amount == m.width(wide))?;
    Some(m.cast(SExt, PLAIN, x, it.ty))
}

/// `(x << 3) >> 1` → `(x << 2) & mask`, without the mask if the first shift loses no bit.
fn shift_back(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let first =
        m.opcode(it.a).filter(|&first| matches!((first, it.opcode), (Shl, LShr | AShr) | (LShr | AShr, Shl)))?;
    let (back, (x, forth)) = (m.amount(it.b)?, shifted(m, it.a, first)?);
    let keeps_all = if first == Shl { no_wrap(it.opcode == AShr) } else { Flags::EXACT };
    let (opcode, amount) = if forth > back { (first, forth - back) } else { (it.opcode, back - forth) };
    if m.flags(it.a).contains(keeps_all) {
        return Some(m.shift(opcode, if forth > back { keeps_all } else { it.flags & Flags::EXACT }, x, amount));
    }
    require(it.opcode != AShr && (amount == 0 || m.has_one_use(it.a)))?;
    let (moved, ones) = (m.shift(opcode, PLAIN, x, amount), Int::ones(m.width(x)));
    Some(m.by(And, PLAIN, moved, if it.opcode == Shl { ones.shl(back) } else { ones.lshr(back) }))
}

fn logical_shift(m: &mut Matcher, it: &Subject) -> Option<Value> {
    m.is_non_negative(it.a).then(|| m.binary(LShr, it.flags, it.a, it.b))
}

/// `zext x >> 3` → `zext (x >> 3)`
fn narrow_shift(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (signed, amount) = (it.opcode == AShr, m.amount(it.b)?);
    let [x] = m.sole(it.a, if signed { SExt } else { ZExt })?;
    require((signed || amount < m.width(x)) && m.may_change_width(m.width(it.a), m.width(x)))?;
    let narrow = m.shift(it.opcode, PLAIN, x, amount.min(m.width(x) - 1));
    Some(m.resize(narrow, it.ty, signed))
}

/// `(x & 15) << 4` → `(x << 4) & 240`
fn shift_logic(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let opcode = m.opcode(it.a).filter(|opcode| matches!(opcode, And | Or | Xor))?;
    let [x, constant] = m.sole(it.a, opcode)?;
    require(m.amount(it.b).is_some() && !m.int(constant)?.is_ones())?;
    let [x, constant] = [x, constant].map(|operand| m.binary(it.opcode, PLAIN, operand, it.b));
    Some(m.binary(opcode, PLAIN, x, constant))
}

/// `(x << 5) | (y >> 27)` → `fshl(x, y, 5)`, `(x << n) | (x >> (32 - n))` → `fshl(x, x, n)`
fn funnel_shift(m: &mut Matcher, it: &Subject) -> Option<Value> {
    both_ways(it.a, it.b).into_iter().find_map(|(high, low)| {
        let ([x, left], [y, right], width) = (m.sole(high, Shl)?, m.sole(low, LShr)?, m.width(high));
        let is_rest = |rest, amount| {
            m.parts(rest, Sub)
                .is_some_and(|[whole, part]| part == amount && m.int(whole) == Some(Int::new(width, width.into())))
        };
        if m.amount(left).zip(m.amount(right)).is_some_and(|(a, b)| a + b == width) || is_rest(right, left) {
            return Some(m.call("fshl", &[x, y, left]));
        }
        is_rest(left, right).then(|| m.call("fshr", &[x, y, right]))
    })
}
