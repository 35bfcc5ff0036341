//! `icmp`.

use std::cmp::Ordering;

use backedge_ir::{Detail, IntPredicate, Intrinsic};
use backedge_simplify::{Comparison, Range, extremum_order};

use super::{addresses, casts::unextended, conditions, prelude::*, shifts::shifted, sums::multiple};

rules! {
    [ICmp] compare_truths = "Use logic for {inst}", "Comparing truth values for equality is xor, or its opposite.";
    [ICmp] plainest_test = "Write {inst} in its plainest form",
        "A test against a constant is strict, and is an equality or a sign test where it can be.";
    [ICmp] compare_unextended = "Compare before extending in {inst}", "The extension keeps the order of its operands.";
    [ICmp] compare_untruncated = "Compare before truncating in {inst}", "The truncation loses nothing.";
    [ICmp] move_constant_across = "Move a constant to the other side of {inst}",
        "The operation on the left can be undone on the constant instead.";
    [ICmp] compare_scaled = "Compare without scaling in {inst}",
        "The values that pass form one range before the multiplication, division or shift too.";
    [ICmp] compare_difference = "Compare the operands of the difference in {inst}",
        "How a difference compares with zero is how its operands compare with each other.";
    [ICmp] cancel_both_sides = "Cancel what both sides of {inst} share", "Doing the same to both keeps their order.";
    [ICmp] absorb_step = "Absorb the step of one in {inst}", "Among integers, x + 1 <= y says that x < y.";
    [ICmp] compare_masked = "Simplify the bit test {inst}",
        "A single bit is tested against zero, and a test of all high bits is a test of size.";
    [ICmp] compare_extremum = "Look through the minimum or maximum in {inst}", "Only one of its operands can decide the test.";
    [ICmp] compare_ordering = "Compare the operands of the three-way comparison in {inst}",
        "Its result only says how they are ordered.";
    [ICmp] compare_addresses = "Compare what the addresses of {inst} are made of",
        "The casts, or the base that both share, make no difference.";
    [ICmp] decided_test = "Replace {inst} with its outcome", "Earlier branches and the limits of its operands decide it.";
    [ICmp] only_one_value = "Make {inst} an equality", "Of the values that the operand can have, only one is on that side.";
    [ICmp] unsigned_test = "Make {inst} unsigned", "Neither operand is negative, so both orders agree: it is samesign.";
    [ICmp FCmp] positive_test = "Invert {inst} and swap its users' sides",
        "Branches and selects use eq and the strict orders, so that opposite tests look alike.";
}

/// The one comparison with a constant that passes just the values of `range`, which is not full.
fn plainest(range: &Range) -> Option<(IntPredicate, Int)> {
    let (before, after) = (range.first.offset(-1), range.last.offset(1));
    Some(match range {
        _ if range.first == range.last => (Eq, range.first.clone()),
        _ if before == after => (Ne, after),
        _ if range.first.is_signed_min() => (Slt, after),
        _ if after.is_signed_min() => (Sgt, before),
        _ if range.first.is_zero() => (Ult, after),
        _ if after.is_zero() => (Ugt, before),
        _ => return None,
    })
}

/// The unsigned predicate that holds for just the `wanted` orders, unless those are all or none.
pub(super) fn accepting(wanted: impl Fn(Ordering) -> bool) -> Option<IntPredicate> {
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
    IntPredicate::ALL
        .into_iter()
        .find(|predicate| orders.iter().all(|&order| predicate.accepts(order) == wanted(order)))
}

/// Tests whether `x` is in `range`.
pub(super) fn test_range(m: &mut Matcher, x: Value, range: &Range) -> Value {
    if range.is_full() {
        return backedge_ir::Const::TRUE.into();
    }
    if let Some((predicate, constant)) = plainest(range) {
        return m.compare_with(predicate, x, constant);
    }
    let from_first = m.by(Add, PLAIN, x, range.first.neg());
    m.compare_with(Ult, from_first, range.span().offset(1))
}

/// The values of the left operand that pass a test against a constant, if only some do.
fn passing(it: &Subject) -> Option<Range> {
    Range::satisfying(it.predicate()?, it.k.as_ref()?).filter(|range| !range.is_full())
}

fn compare_truths(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(m.is_boolean(it.a))?;
    if let Some(range) = passing(it) {
        return Some(if range.first.is_zero() { m.not(it.a) } else { it.a });
    }
    (it.predicate()? == Ne).then(|| m.binary(Xor, PLAIN, it.a, it.b))
}

/// `x <= 4` → `x < 5`, `x <u 1` → `x == 0`
fn plainest_test(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (predicate, constant) = plainest(&passing(it)?)?;
    (predicate != it.predicate()?).then(|| m.compare_with(predicate, it.a, constant))
}

fn compare_unextended(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (predicate, (x, signed)) = (it.predicate()?, m.extension(it.a)?);
    let signed = signed || m.flags(it.a).contains(Flags::NNEG) && m.opcode(it.b) == Some(SExt);
    let y = unextended(m, it.b, m.type_of(x), signed)?;
    Some(m.compare(if signed { predicate } else { predicate.with_sign(false) }, x, y))
}

fn compare_untruncated(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (predicate, [x]) = (it.predicate()?, m.parts(it.a, Trunc)?);
    require(m.may_change_width(m.width(it.a), m.width(x)))?;
    [false, true].into_iter().find_map(|signed| {
        require(m.never_wraps(it.a, signed) && (signed || !predicate.is_signed()))?;
        let y = match &it.k {
            Some(k) => m.literal(k.resize(m.width(x), signed)),
            None => m.parts(it.b, Trunc).filter(|&[y]| m.type_of(y) == m.type_of(x) && m.never_wraps(it.b, signed))?[0],
        };
        Some(m.compare(predicate, x, y))
    })
}

/// `x + 1 == 5` → `x == 4`, `x +nsw 1 < 5` → `x < 4`, `9 - x == 5` → `x == 4`, `(x ^ 1) == 5` → `x == 4`
fn move_constant_across(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (predicate, k, opcode) = (it.predicate()?, it.k.as_ref()?, m.opcode(it.a)?);
    let (signed, [x, y]) = (predicate.is_signed(), m.parts(it.a, opcode)?);
    let (x, range) = match opcode {
        Add | Or => {
            let (_, term, flags) = m.offset(it.a)?;
            if flags.contains(no_wrap(signed)) && !k.sub_overflows(&term, signed) {
                return Some(m.compare_with(predicate, x, k.sub(&term)));
            }
            (x, passing(it)?.shifted(&term.neg()))
        }
        Sub => {
            let minuend = m.int(x)?;
            if m.never_wraps(it.a, signed) && !minuend.sub_overflows(k, signed) {
                return Some(m.compare_with(predicate.swapped(), y, minuend.sub(k)));
            }
            (y, passing(it)?.negated().shifted(&minuend))
        }
        Xor if m.is_ones(y) => return Some(m.compare_with(predicate.swapped(), x, k.not())),
        Xor if predicate.is_equality() => return Some(m.compare_with(predicate, x, k.xor(&m.int(y)?))),
        _ => return None,
    };
    let (predicate, constant) = plainest(&range)?;
    Some(m.compare_with(predicate, x, constant))
}

/// `x *nuw 4 < 10` → `x < 3`, `x / 4 < 10` → `x < 40`, `x >>exact 2 == 3` → `x == 12`
fn compare_scaled(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (predicate, k, opcode) = (it.predicate()?, it.k.as_ref()?, m.opcode(it.a)?);
    let suits = |signed| predicate.is_equality() || predicate.is_signed() == signed;
    if let Some((x, factor)) = multiple(m, it.a) {
        let signed = [false, true].into_iter().find(|&signed| m.never_wraps(it.a, signed) && suits(signed))?;
        require(!factor.is_negative())?;
        let (quotient, rest) = (k.div(&factor, signed)?, k.rem(&factor, signed)?);
        let floor = quotient.offset(-i64::from(signed && rest.is_negative()));
        return match predicate.with_sign(false) {
            _ if rest.is_zero() => Some(m.compare_with(predicate, x, quotient)),
            Eq | Ne => Some(m.literal((predicate == Ne).into())),
            Ult => Some(m.compare_with(predicate, x, floor.offset(1))),
            Ugt => Some(m.compare_with(predicate, x, floor)),
            _ => None,
        };
    }
    let signed = matches!(opcode, AShr | SDiv);
    let (x, divisor) = match opcode {
        LShr | AShr => shifted(m, it.a, opcode).map(|(x, amount)| (x, Int::new(k.width(), 1).shl(amount)))?,
        UDiv | SDiv => m.with_constant(it.a, opcode)?,
        _ => return None,
    };
    require(!divisor.is_negative() && !divisor.is_zero() && suits(signed) && !k.mul_overflows(&divisor, signed))?;
    let least = k.mul(&divisor);
    if m.flags(it.a).contains(Flags::EXACT) {
        return Some(m.compare_with(predicate, x, least));
    }
    require(opcode != SDiv && !least.add_overflows(&divisor.offset(-1), signed))?;
    let most = least.add(&divisor.offset(-1));
    match predicate.with_sign(false) {
        Ult => Some(m.compare_with(predicate, x, least)),
        Ugt => Some(m.compare_with(predicate, x, most)),
        Eq | Ne if k.is_zero() => Some(m.compare_with(if predicate == Eq { Ule } else { Ugt }, x, most)),
        _ => None,
    }
}

/// `x - y == 0` → `x == y`, `x -nsw y > 0` → `x > y`
fn compare_difference(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (predicate, k) = (it.predicate()?, it.k.as_ref()?);
    if predicate.is_equality() {
        let [x, y] = m.parts(it.a, Sub).or(m.parts(it.a, Xor)).filter(|_| k.is_zero())?;
        return Some(m.compare(predicate, x, y));
    }
    let [x, y] = m.sole(it.a, Sub).filter(|_| m.never_wraps(it.a, true))?;
    let predicate = match (predicate, k.to_i64()?) {
        (Slt | Sgt, 0) => predicate,
        (Slt, 1) => Sle,
        (Sgt, -1) => Sge,
        _ => return None,
    };
    Some(m.compare(predicate, x, y))
}

/// `x + z < y + z` → `x < y`, `x + y == x` → `y == 0`, `x << 2 == y << 2` → `x == y`, given flags that keep the order.
fn cancel_both_sides(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(it.k.is_none())?;
    m.comparison(it.value)?.both_ways().into_iter().find_map(|Comparison { predicate, left, right }| {
        let opcode = m
            .opcode(left)
            .filter(|opcode| matches!(opcode, Add | Sub | Xor | Shl | Mul | LShr | AShr | SDiv | UDiv))?;
        let ([p, q], is_equality) = (m.parts(left, opcode)?, predicate.is_equality());
        let keeps_order = |flags: Flags| match opcode {
            Xor => is_equality,
            Add | Sub => is_equality || flags.contains(no_wrap(predicate.is_signed())),
            Shl | Mul => flags.contains(no_wrap(predicate.is_signed())) || is_equality && flags.contains(Flags::NSW),
            _ => {
                flags.contains(Flags::EXACT) && (is_equality || predicate.is_signed() == matches!(opcode, AShr | SDiv))
            }
        };
        if matches!(opcode, Add | Sub | Xor)
            && let Some(rest) = m.beside(left, opcode, right).filter(|_| keeps_order(m.flags(left)))
        {
            return Some(m.compare_with_zero(if opcode == Sub { predicate.swapped() } else { predicate }, rest));
        }
        let [r, s] = m.parts(right, opcode).filter(|_| keeps_order(m.flags(left) & m.flags(right)))?;
        let (x, y) = match opcode {
            Add | Xor => {
                both_ways(p, q).into_iter().find_map(|(own, shared)| Some((own, m.beside(right, opcode, shared)?)))?
            }
            Sub if p == r => (s, q),
            Mul | SDiv if m.int(q).is_none_or(|k| k.is_negative() || k.is_zero()) => return None,
            _ => (q == s).then_some((p, r))?,
        };
        Some(m.compare(predicate, x, y))
    })
}

/// `x +nsw 1 <= y` → `x < y`, `x +nsw -1 < y` → `x <= y`
fn absorb_step(m: &mut Matcher, it: &Subject) -> Option<Value> {
    m.comparison(it.value)?.both_ways().into_iter().find_map(|Comparison { predicate, left, right }| {
        let (x, step) = m.with_constant(left, Add).filter(|_| m.never_wraps(left, predicate.is_signed()))?;
        let absorbed = match (predicate, step.to_i64()?) {
            (Sle | Ule, 1) => Ult,
            (Sgt | Ugt, 1) => Uge,
            (Slt, -1) => Ule,
            (Sge, -1) => Ugt,
            _ => return None,
        };
        Some(m.compare(absorbed.with_sign(predicate.is_signed()), x, right))
    })
}

/// `(x & 4) == 4` → `(x & 4) != 0`, `(x & -8) == 0` → `x <u 8`, `((x >> 2) & 1) == 0` → `(x & 4) == 0`
fn compare_masked(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (predicate, k) = (it.predicate().filter(|predicate| predicate.is_equality())?, it.k.as_ref()?);
    let (x, mask) = m.with_constant(it.a, And)?;
    if *k == mask && log2(k).is_some() {
        return Some(m.compare_with_zero(predicate.inverse(), it.a));
    }
    require(m.has_one_use(it.a))?;
    if k.is_zero() && log2(&mask.neg()).is_some() {
        return Some(m.compare_with(if predicate == Eq { Ult } else { Uge }, x, mask.neg()));
    }
    let (y, amount) = shifted(m, x, LShr).filter(|&(_, amount)| mask.or(k).leading_zeros() >= amount)?;
    let masked = m.by(And, PLAIN, y, mask.shl(amount));
    Some(m.compare_with(predicate, masked, k.shl(amount)))
}

/// `min(x, y) < x` → `y < x`, `max(x, 3) > 7` → `x > 7`
fn compare_extremum(m: &mut Matcher, it: &Subject) -> Option<Value> {
    m.comparison(it.value)?.both_ways().into_iter().find_map(|Comparison { predicate, left, right }| {
        let (intrinsic, &[p, q]) = m.intrinsic(left)? else { return None };
        let order = extremum_order(intrinsic)?;
        require(predicate.is_equality() || predicate.is_signed() == order.is_signed())?;
        if let Some((other, _)) = both_ways(p, q).into_iter().find(|&(_, same)| same == right) {
            // The extremum is strictly beyond `right` just if the other operand is, and otherwise equal to it.
            let beyond = order.swapped().inverse();
            let side = if order.accepts(Ordering::Less) { Ordering::Less } else { Ordering::Greater };
            require(predicate.accepts(side) != predicate.accepts(Ordering::Equal))?;
            return Some(m.compare(if predicate.accepts(side) { beyond } else { beyond.inverse() }, other, right));
        }
        let (limit, k) = (m.int(q)?, m.int(right)?);
        // The test must not tell the limit from the values that it replaces.
        Range::satisfying(order.swapped(), &limit)?.decides(predicate, &k)?;
        Some(m.compare(predicate, p, right))
    })
}

/// `scmp(x, y) < 1` → `x <= y`
fn compare_ordering(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (intrinsic @ (Intrinsic::Scmp | Intrinsic::Ucmp), &[x, y]) = m.intrinsic(it.a)? else { return None };
    let passing = passing(it)?;
    let predicate = accepting(|order| passing.contains(&Int::signed(passing.width(), order as i64)))?;
    Some(m.compare(predicate.with_sign(intrinsic == Intrinsic::Scmp), x, y))
}

/// `ptrtoint p == ptrtoint q` → `p == q`, `p + i < p + j` → `i < j`, `p + i == null` → `p == null`
fn compare_addresses(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let predicate = it.predicate()?;
    if let Some(opcode @ (PtrToInt | IntToPtr)) = m.opcode(it.a) {
        let [x] = m.parts(it.a, opcode).filter(|&[x]| m.width(x) == m.width(it.a))?;
        if m.is_zero(it.b) {
            return Some(m.compare_with_zero(predicate, x));
        }
        let [y] = m.parts(it.b, opcode).filter(|&[y]| m.type_of(y) == m.type_of(x))?;
        return Some(m.compare(predicate, x, y));
    }
    require(m.is_pointer(it.a) && !predicate.is_signed())?;
    if m.is_zero(it.b) {
        let [base] = m.parts(it.a, GetElementPtr)?;
        require(predicate.is_equality() && m.flags(it.a).contains(Flags::INBOUNDS) && m.null_is_invalid(base))?;
        return Some(m.compare(predicate, base, it.b));
    }
    let [left, right] = addresses::ordered_offsets(m, it.a, it.b, predicate.is_equality())?;
    Some(m.compare(predicate.with_sign(true), left, right))
}

fn decided_test(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let goal = m.comparison(it.value)?;
    let by_guard = m.guards(it.a).find_map(|guard| m.comparison_implies(guard, goal));
    let outcome = by_guard.or_else(|| {
        require(m.is_integer(it.a))?;
        let (left, right, signed) = (m.limits(it.a), m.limits(it.b), goal.predicate.is_signed());
        let differ = left.bits.differs_from(&right.bits);
        let by_bits = (differ && goal.predicate.is_equality()).then_some(goal.predicate == Ne);
        by_bits.or_else(|| left.range(signed).compared_with(goal.predicate, right.range(signed)))
    })?;
    Some(m.literal(outcome.into()))
}

/// `x < 1` → `x == 0`, where `x` is not negative.
fn only_one_value(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let predicate = it.predicate().filter(|predicate| !predicate.is_equality())?;
    let (passing, limits) = (passing(it)?, m.limits(it.a));
    // A sign test is cheaper than any other.
    require(!passing.first.is_zero() && !passing.last.is_ones() || !predicate.is_signed())?;
    let (least, most) = limits.range(predicate.is_signed()).bounds(predicate.is_signed());
    require(least != most)?;
    [(Eq, passing.clone()), (Ne, passing.complement()?)].into_iter().find_map(|(equality, side)| {
        let only = [(&least, &side.last), (&most, &side.first)].into_iter().find(|(limit, end)| limit == end)?.0;
        require(side.contains(&least) != side.contains(&most))?;
        Some(m.compare_with(equality, it.a, only.clone()))
    })
}

fn unsigned_test(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let predicate = it.predicate().filter(|predicate| !predicate.is_equality() && m.is_integer(it.a))?;
    require(predicate.is_signed() || it.flags.is_empty())?;
    require(m.is_non_negative(it.b) && m.is_non_negative(it.a))?;
    let detail = Detail::ICmp(predicate.with_sign(false));
    Some(m.draft(InstData { detail, flags: Flags::SAMESIGN, ..it.data }, &[it.a, it.b]))
}

fn positive_test(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(conditions::is_negative_test(it.data))?;
    conditions::invert_with_uses(m, it.inst).map(|()| it.value)
}
