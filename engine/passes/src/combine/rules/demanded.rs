//! Bits that are known, and bits that nobody reads.

use backedge_ir::Inst;

use super::{prelude::*, shifts::shifted};

rules! {
    [And Or Xor Shl LShr AShr Trunc URem] known_result = "Replace {inst} with a constant", "Every bit of it is known.";
    [And Or] idle_mask = "Drop {inst}", "It changes only bits that already have that value.";
    [And Or Shl LShr AShr Trunc] unread_bits = "Skip work on bits that {inst} ignores",
        "Its result does not depend on some bits of an operand, so they need not be computed.";
}

/// How many instructions deep an operand is rebuilt.
const DEPTH: u32 = 3;

fn known_result(m: &mut Matcher, it: &Subject) -> Option<Value> {
    constant_on(m, it.value, &Int::ones(m.width(it.value)))
}

fn idle_mask(m: &mut Matcher, it: &Subject) -> Option<Value> {
    operand_on(m, it.inst, &Int::ones(m.width(it.value)))
}

/// `(x | 256) & 255` → `x & 255`, `sext x & 255` → `zext x & 255`
fn unread_bits(m: &mut Matcher, it: &Subject) -> Option<Value> {
    rebuilt_on(m, it.inst, &Int::ones(m.width(it.value)), DEPTH)
}

/// Something simpler that agrees with `value` on the `demanded` bits.
fn simpler_on(m: &mut Matcher, value: Value, demanded: &Int, depth: u32) -> Option<Value> {
    let inst = value.as_inst().filter(|_| !demanded.is_ones())?;
    require(matches!(m.body.opcode(inst), And | Or | Xor | Add | Sub | Mul | Shl | LShr | AShr | Trunc | ZExt | SExt))?;
    constant_on(m, value, demanded).or_else(|| operand_on(m, inst, demanded)).or_else(|| {
        require(m.has_one_use(value))?;
        rebuilt_on(m, inst, demanded, depth.checked_sub(1)?)
    })
}

fn constant_on(m: &mut Matcher, value: Value, demanded: &Int) -> Option<Value> {
    let bits = m.bits(value);
    demanded.is_subset_of(&bits.zeros().or(&bits.ones())).then(|| m.literal(bits.ones()))
}

/// A sum's bits depend on all those below them.
fn with_carries(demanded: &Int) -> Int {
    Int::low_mask(demanded.width(), demanded.width() - demanded.leading_zeros())
}

fn operand_on(m: &mut Matcher, inst: Inst, demanded: &Int) -> Option<Value> {
    let opcode = m.body.opcode(inst);
    let &[a, b] = m.body.operands(inst) else { return None };
    if opcode == AShr {
        let (x, amount) = shifted(m, a, Shl)?;
        return (m.amount(b)? == amount && demanded.leading_zeros() >= amount).then_some(x);
    }
    let orders = match opcode {
        And | Or | Xor | Add => 2,
        Sub => 1,
        _ => return None,
    };
    let keeps = |&(kept, other): &(Value, Value)| match opcode {
        And => demanded.is_subset_of(&m.bits(other).ones().or(&m.bits(kept).zeros())),
        Or => demanded.is_subset_of(&m.bits(other).zeros().or(&m.bits(kept).ones())),
        Xor => demanded.is_subset_of(&m.bits(other).zeros()),
        _ => with_carries(demanded).is_subset_of(&m.bits(other).zeros()),
    };
    both_ways(a, b).into_iter().take(orders).find(keeps).map(|(kept, _)| kept)
}

/// A copy of `inst` with one simpler operand. It has no flags, as they speak of all bits.
fn rebuilt_on(m: &mut Matcher, inst: Inst, demanded: &Int, depth: u32) -> Option<Value> {
    let (opcode, ty, operands) = (m.body.opcode(inst), m.body[inst].ty, m.body.operands(inst));
    if let &[x] = operands {
        let width = m.width(x);
        let mut needed = demanded.resize(width, false);
        if opcode == SExt {
            if demanded.lshr(width).is_zero() {
                return Some(m.cast(ZExt, PLAIN, x, ty));
            }
            needed = needed.or(&Int::signed_min(width));
        }
        let x = simpler_on(m, x, &needed, depth)?;
        return Some(m.cast(opcode, PLAIN, x, ty));
    }
    let &[a, b] = operands else { return None };
    if matches!(opcode, Shl | LShr | AShr) {
        let amount = m.amount(b)?;
        let needed = match opcode {
            Shl => demanded.lshr(amount),
            LShr => demanded.shl(amount),
            _ if demanded.leading_zeros() >= amount => return Some(m.binary(LShr, m.body[inst].flags, a, b)),
            _ => demanded.shl(amount).or(&Int::signed_min(demanded.width())),
        };
        let a = simpler_on(m, a, &needed, depth)?;
        return Some(m.binary(opcode, PLAIN, a, b));
    }
    let needed_beside = |m: &mut Matcher, other| match opcode {
        And => demanded.and(&m.bits(other).max()),
        Or => demanded.and(&m.bits(other).ones().not()),
        Xor => demanded.clone(),
        _ => with_carries(demanded),
    };
    let (of_a, of_b) = (needed_beside(m, b), needed_beside(m, a));
    if let Some(a) = simpler_on(m, a, &of_a, depth) {
        return Some(m.binary(opcode, PLAIN, a, b));
    }
    let b = match m.int(b) {
        // A negation stays one, and so does a small negative addend.
        Some(k) if k.is_ones() || k.is_subset_of(&of_b) || !matches!(opcode, And | Or | Xor) => return None,
        Some(k) => m.literal(k.and(&of_b)),
        None => simpler_on(m, b, &of_b, depth)?,
    };
    Some(m.binary(opcode, PLAIN, a, b))
}
