//! `add` and `sub`.

use super::{addresses::distance, prelude::*};

rules! {
    [Add Sub Mul] one_bit_arithmetic = "Use logic for {inst}", "On one bit, adding is xor and multiplying is and.";
    [Sub] subtract_constant = "Add a negative constant in {inst}",
        "Subtracting a constant is adding its negation, and sums regroup more freely.";
    [Add] double = "Shift in {inst}", "A value plus itself is that value shifted left by one.";
    [Add Sub] negated_operand = "Drop the negation in {inst}", "Adding a negation subtracts, and subtracting one adds.";
    [Add Sub Xor] constant_minus = "Make one subtraction of {inst}",
        "It only negates a value and adds constants to it, and ~x is -1 - x.";
    [Add Sub] cancel_term = "Cancel a term in {inst}", "The same value is both added and subtracted.";
    [Add Sub] multiples = "Make one product of {inst}", "Both operands are multiples of the same value.";
    [Add Sub] count_truth = "Use the condition itself in {inst}",
        "An extended truth value is one of two numbers, so the result is too.";
    [Add] offset_past_extension = "Combine the constants round the extension in {inst}",
        "The narrow sum cannot wrap, so its constant can join the wide one.";
    [Sub] subtract_masked = "Mask in {inst}", "Taking some of a value's own bits from it leaves the others.";
    [Add] flip_sign_bit = "Use xor for {inst}", "Adding the sign bit only flips it.";
    [Sub] pointer_difference = "Compute {inst} from the offsets",
        "Both addresses have the same base, which drops out of their difference.";
}

fn one_bit_arithmetic(m: &mut Matcher, it: &Subject) -> Option<Value> {
    m.is_boolean(it.value).then(|| m.binary(if it.opcode == Mul { And } else { Xor }, PLAIN, it.a, it.b))
}

fn subtract_constant(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let k = it.k.as_ref()?;
    Some(m.by(Add, if k.is_signed_min() { PLAIN } else { it.flags & Flags::NSW }, it.a, k.neg()))
}

fn double(m: &mut Matcher, it: &Subject) -> Option<Value> {
    (it.a == it.b).then(|| m.shift(Shl, it.flags, it.a, 1))
}

/// `x + -y` → `x - y`, `x - -y` → `x + y`, `-(x - y)` → `y - x`
fn negated_operand(m: &mut Matcher, it: &Subject) -> Option<Value> {
    if it.opcode == Sub && m.is_zero(it.a) {
        let [x, y] = m.sole(it.b, Sub)?;
        return Some(m.binary(Sub, it.flags & m.flags(it.b) & Flags::NSW, y, x));
    }
    let orders = both_ways(it.a, it.b).into_iter().take(if it.opcode == Add { 2 } else { 1 });
    let (x, negation, y) = orders.filter_map(|(x, negation)| Some((x, negation, m.negation_of(negation)?))).next()?;
    Some(m.binary(if it.opcode == Add { Sub } else { Add }, it.flags & m.flags(negation) & Flags::NSW, x, y))
}

/// `value` as a constant plus or minus something: that something, whether it is subtracted, and the constant.
fn linear(m: &Matcher, value: Value) -> Option<(Value, bool, Int)> {
    match (m.parts(value, Sub), m.complement_of(value)) {
        (Some([constant, x]), _) => Some((x, true, m.int(constant)?)),
        (_, Some(x)) => Some((x, true, Int::ones(m.width(x)))),
        _ => m.offset(value).map(|(x, constant, _)| (x, false, constant)),
    }
}

/// `(3 - x) + 4` → `7 - x`, `3 - (x + 1)` → `2 - x`, `~(x + 1)` → `-2 - x`, `-1 - x` → `~x`
fn constant_minus(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (middle, negates, outer) = linear(m, it.value)?;
    let Some((x, is_negated, inner)) = linear(m, middle) else {
        return (it.opcode == Sub && outer.is_ones()).then(|| m.not(middle));
    };
    let constant = if negates { outer.sub(&inner) } else { outer.add(&inner) };
    Some(if negates == is_negated { m.by(Add, PLAIN, x, constant) } else { m.subtract_from(constant, PLAIN, x) })
}

/// `(x + y) - (x + z)` → `y - z`, `x - (x + y)` → `0 - y`, `(x - y) + (y - z)` → `x - z`
fn cancel_term(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let zero = Value::from(m.context.zero(it.ty));
    let terms = |value: Value, minus: bool| match (m.parts(value, Add), m.parts(value, Sub)) {
        (Some([x, y]), _) => [(x, minus), (y, minus)],
        (_, Some([x, y])) => [(x, minus), (y, !minus)],
        _ => [(value, minus), (zero, false)],
    };
    let (left, right) = (terms(it.a, false), terms(it.b, it.opcode == Sub));
    let cancels = |&(i, j): &(usize, usize)| left[i] == (right[j].0, !right[j].1) && left[i].0 != zero;
    let (i, j) = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find(cancels)?;
    match (left[1 - i], right[1 - j]) {
        ((x, false), (y, false)) => Some(m.binary(Add, PLAIN, x, y)),
        ((x, false), (y, true)) | ((y, true), (x, false)) => Some(m.binary(Sub, PLAIN, x, y)),
        _ => None,
    }
}

/// `value` as something times a constant.
pub(super) fn multiple(m: &Matcher, value: Value) -> Option<(Value, Int)> {
    match m.parts(value, Shl) {
        Some([x, amount]) => Some((x, Int::new(m.width(x), 1).shl(m.amount(amount)?))),
        None => m.with_constant(value, Mul),
    }
}

/// `x * 3 + x` → `x * 4`
fn multiples(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let once = |value| (value, Int::new(m.width(value), 1));
    let ((x, first), (_, second)) = match (multiple(m, it.a), multiple(m, it.b)) {
        (Some(left), Some(right)) if left.0 == right.0 => (left, right),
        (Some(left), _) if left.0 == it.b => (left, once(it.b)),
        (_, Some(right)) if right.0 == it.a => (once(it.a), right),
        _ => return None,
    };
    Some(m.by(Mul, PLAIN, x, if it.opcode == Add { first.add(&second) } else { first.sub(&second) }))
}

/// `zext c + 4` → `c ? 5 : 4`, `0 - zext c` → `sext c`
fn count_truth(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (extended, constant) = if it.opcode == Add { (it.a, it.b) } else { (it.b, it.a) };
    let ((condition, signed), k) = (m.extension(extended)?, m.int(constant)?);
    require(m.is_boolean(condition))?;
    let when_true = m.literal(k.offset(if signed == (it.opcode == Add) { -1 } else { 1 }));
    Some(m.select(condition, when_true, constant))
}

/// `sext (x +nsw 1) + 2` → `sext x + 3`
fn offset_past_extension(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (k, (narrow, signed)) = (it.k.as_ref()?, m.extension(it.a)?);
    let (x, inner, flags) = m.offset(narrow)?;
    require(flags.contains(no_wrap(signed)) && m.has_one_use(it.a))?;
    let wide = m.resize(x, it.ty, signed);
    Some(m.by(Add, PLAIN, wide, inner.resize(k.width(), signed).add(k)))
}

/// `x - (x & 3)` → `x & ~3`
fn subtract_masked(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (_, mask) = m.with_constant(it.b, And).filter(|&(x, _)| x == it.a)?;
    Some(m.by(And, PLAIN, it.a, mask.not()))
}

fn flip_sign_bit(m: &mut Matcher, it: &Subject) -> Option<Value> {
    it.k.as_ref()?.is_signed_min().then(|| m.binary(Xor, PLAIN, it.a, it.b))
}

/// `ptrtoint (p + 4 * i) - ptrtoint p` → `4 * i`
fn pointer_difference(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let ([left], [right]) = (m.parts(it.a, PtrToInt)?, m.parts(it.b, PtrToInt)?);
    let [left, right] = distance(m, left, right).filter(|&[offset, _]| m.type_of(offset) == it.ty)?;
    Some(m.binary(Sub, PLAIN, left, right))
}
