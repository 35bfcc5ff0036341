//! Promises that an instruction turns out to keep. Later rules and passes rely on them.

use super::prelude::*;

rules! {
    [Add Xor Or] disjoint_bits = "Make {inst} an or disjoint",
        "No bit can be set in both operands, so nothing carries or cancels.";
    [Add Sub Mul Shl] cannot_wrap = "Mark {inst} as not wrapping", "Its operands are too small for it to overflow.";
    [Trunc] lossless_truncation = "Mark {inst} as losing nothing", "Its operand fits in the narrower type.";
    [LShr AShr] exact_shift = "Mark {inst} exact", "The bits that it shifts out are all zero.";
    [ZExt UiToFp] non_negative_operand = "Mark {inst} nneg", "Its operand is not negative.";
}

fn disjoint_bits(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(!it.flags.contains(Flags::DISJOINT) && m.bits(it.a).zeros().or(&m.bits(it.b).zeros()).is_ones())?;
    Some(m.binary(Or, Flags::DISJOINT, it.a, it.b))
}

/// The subject with those of `nuw` and `nsw` that it lacks and that hold.
fn promise(m: &mut Matcher, it: &Subject, holds: impl Fn(&mut Matcher, bool) -> bool) -> Option<Value> {
    let news = [false, true].into_iter().filter(|&signed| !it.flags.contains(no_wrap(signed)) && holds(m, signed));
    let flags = news.map(no_wrap).reduce(Flags::union)?;
    Some(m.with_flags(it, it.flags | flags))
}

fn cannot_wrap(m: &mut Matcher, it: &Subject) -> Option<Value> {
    promise(m, it, |m, signed| {
        let stays_positive = |m: &mut Matcher| {
            it.flags.contains(Flags::NSW)
                && matches!(it.opcode, Mul | Shl)
                && m.is_non_negative(it.a)
                && m.is_non_negative(it.b)
        };
        m.cannot_wrap(it.opcode, it.a, it.b, signed) || stays_positive(m)
    })
}

fn lossless_truncation(m: &mut Matcher, it: &Subject) -> Option<Value> {
    promise(m, it, |m, signed| m.limits(it.a).fits(m.width(it.value), signed))
}

fn exact_shift(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(it.flags.is_empty() && m.amount(it.b)? <= m.bits(it.a).trailing_zeros())?;
    Some(m.with_flags(it, Flags::EXACT))
}

fn non_negative_operand(m: &mut Matcher, it: &Subject) -> Option<Value> {
    (it.flags.is_empty() && m.is_non_negative(it.a)).then(|| m.with_flags(it, Flags::NNEG))
}
