//! Casts, and doing arithmetic in the type that its operands and its user have.

use backedge_ir::Type;

use super::prelude::*;

rules! {
    [Trunc ZExt SExt FpExt BitCast SiToFp UiToFp] cast_twice = "Make one cast of {inst}",
        "The type in between makes no difference.";
    [ZExt SExt] extend_truncated = "Skip the truncation under {inst}",
        "The bits that it drops are the ones that the extension puts back.";
    [ZExt] mask_in_place = "Mask instead of casting in {inst}", "Truncating and extending again only clears the high bits.";
    [SExt SiToFp] unsigned_cast = "Make {inst} unsigned", "Its operand is not negative, so the sign does not matter.";
    [Trunc] narrow_arithmetic = "Compute {inst} in the narrow type",
        "Only the low bits are kept, and they follow from the low bits of the operands.";
    [And] narrow_masked = "Compute {inst} in the narrow type",
        "The mask keeps just as many bits as one operand was extended from.";
    [ZExt SExt] extend_bit_test = "Shift the tested bit into place in {inst}",
        "The comparison reads one bit, which is already the result.";
}

/// What `value` is extended from, if it is an extension from `ty` or a constant that fits in it.
pub(super) fn unextended(m: &mut Matcher, value: Value, ty: Type, signed: bool) -> Option<Value> {
    if let Some(wide) = m.int(value) {
        let narrow = wide.resize(m.width_of(ty), false);
        return (narrow.resize(wide.width(), signed) == wide).then(|| m.literal(narrow));
    }
    let (x, is_signed) = m.extension(value)?;
    (m.type_of(x) == ty && (is_signed == signed || m.flags(value).contains(Flags::NNEG))).then_some(x)
}

fn cast_twice(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let first = m.opcode(it.a)?;
    let ([x], flags) = (m.parts(it.a, first)?, m.flags(it.a));
    Some(match (first, it.opcode) {
        (ZExt | SExt, Trunc) => m.resize(x, it.ty, first == SExt),
        (Trunc, Trunc) => m.cast(Trunc, flags & it.flags, x, it.ty),
        (ZExt, ZExt | SExt) | (SExt, SExt) => m.cast(first, flags, x, it.ty),
        (FpExt, FpExt) | (BitCast, BitCast) if m.context[m.type_of(it.a)] != backedge_ir::TypeData::X86Amx => {
            m.cast(first, PLAIN, x, it.ty)
        }
        (ZExt, SiToFp | UiToFp) => m.cast(UiToFp, flags, x, it.ty),
        (SExt, SiToFp) => m.cast(SiToFp, PLAIN, x, it.ty),
        _ => return None,
    })
}

fn extend_truncated(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let ([x], signed) = (m.parts(it.a, Trunc)?, it.opcode == SExt);
    require(m.never_wraps(it.a, signed) || m.limits(x).fits(m.width(it.a), signed))?;
    Some(m.resize(x, it.ty, signed))
}

/// `zext (trunc x)` → `x & 255`, `zext (trunc x & 15)` → `x & 15`
fn mask_in_place(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let masked = m.with_constant(it.a, And).filter(|_| m.has_one_use(it.a));
    let (narrow, mask) = masked.unwrap_or_else(|| (it.a, Int::ones(m.width(it.a))));
    let [x] = m.parts(narrow, Trunc).filter(|&[x]| m.type_of(x) == it.ty)?;
    Some(m.by(And, PLAIN, x, mask.resize(m.width(x), false)))
}

fn unsigned_cast(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let opcode = if it.opcode == SExt { ZExt } else { UiToFp };
    m.is_non_negative(it.a).then(|| m.cast(opcode, Flags::NNEG, it.a, it.ty))
}

/// `trunc (zext x + zext y)` → `x + y`, `trunc (z + 1)` → `trunc z + 1`
fn narrow_arithmetic(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(!m.is_boolean(it.value) && m.may_change_width(m.width(it.a), m.width(it.value)))?;
    narrowed(m, it.a, it.ty, 6).or_else(|| {
        m.plan.clear();
        let opcode = m.opcode(it.a).filter(|opcode| matches!(opcode, Add | Sub | Mul | And | Or | Xor))?;
        let operands: [_; 2] = m.sole(it.a, opcode)?;
        let free = operands.map(|operand| narrowed(m, operand, it.ty, 0));
        free[0].or(free[1])?;
        let [x, y] = [0, 1].map(|side| free[side].unwrap_or_else(|| m.cast(Trunc, PLAIN, operands[side], it.ty)));
        Some(m.binary(opcode, PLAIN, x, y))
    })
}

/// `(x + zext i8 y) & 255` → `zext (trunc x + y)`
fn narrow_masked(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (mask, opcode) =
        (it.k.as_ref()?, m.opcode(it.a).filter(|opcode| matches!(opcode, Add | Sub | Mul | Or | Xor))?);
    let operands: [_; 2] = m.sole(it.a, opcode).filter(|&[a, b]| a.as_const().or(b.as_const()).is_none())?;
    let is_masked_to = |&[y]: &[Value; 1]| *mask == Int::low_mask(mask.width(), m.width(y)) && !m.is_boolean(y);
    let [y] = operands.iter().find_map(|&operand| m.sole(operand, ZExt).filter(is_masked_to))?;
    require(m.may_change_width(mask.width(), m.width(y)))?;
    let ty = m.type_of(y);
    let [x, y] =
        operands.map(|operand| narrowed(m, operand, ty, 0).unwrap_or_else(|| m.cast(Trunc, PLAIN, operand, ty)));
    let narrow = m.binary(opcode, PLAIN, x, y);
    Some(m.cast(ZExt, PLAIN, narrow, it.ty))
}

/// The low bits of `value`, if computing them in `ty` takes no more instructions than `value` does.
fn narrowed(m: &mut Matcher, value: Value, ty: Type, depth: u32) -> Option<Value> {
    if m.int(value).is_some() {
        return Some(m.cast(Trunc, PLAIN, value, ty));
    }
    if let Some((x, _)) = m.extension(value).filter(|&(x, _)| m.type_of(x) == ty) {
        return Some(x);
    }
    let inst = value.as_inst().filter(|_| depth > 0 && m.has_one_use(value))?;
    let (opcode, width) = (m.body.opcode(inst), m.width_of(ty));
    let (a, b) = match (opcode, m.body.operands(inst)) {
        (Trunc | ZExt | SExt, &[x]) => return Some(m.resize(x, ty, opcode == SExt)),
        (Select, &[condition, yes, no]) => {
            let (yes, no) = (narrowed(m, yes, ty, depth - 1)?, narrowed(m, no, ty, depth - 1)?);
            return Some(m.draft(InstData { ty, ..m.body[inst] }, &[condition, yes, no]));
        }
        (Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | UDiv | URem, &[a, b]) => (a, b),
        _ => return None,
    };
    let (x, y) = (narrowed(m, a, ty, depth - 1)?, narrowed(m, b, ty, depth - 1)?);
    require(match opcode {
        Shl => m.amount(b)? < width,
        LShr | AShr => m.amount(b)? < width && m.limits(a).fits(width, opcode == AShr),
        UDiv | URem => m.limits(a).fits(width, false) && m.limits(b).fits(width, false),
        _ => true,
    })?;
    Some(m.binary(opcode, PLAIN, x, y))
}

/// `zext (x < 0)` → `x >> 31`, `zext ((x & 4) != 0)` → `(x & 4) >> 2`
fn extend_bit_test(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let test = m.comparison(it.a).filter(|test| m.type_of(test.left) == it.ty && m.is_zero(test.right))?;
    match (test.predicate, it.opcode) {
        (Slt, _) => Some(m.shift(if it.opcode == SExt { AShr } else { LShr }, PLAIN, test.left, m.width(it.value) - 1)),
        (Ne, ZExt) => {
            let bit = log2(&m.bits(test.left).max())?;
            Some(m.shift(LShr, Flags::EXACT, test.left, bit))
        }
        _ => None,
    }
}
