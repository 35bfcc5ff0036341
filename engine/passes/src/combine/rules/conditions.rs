//! Negating and joining truth values.

use backedge_ir::{Const, Detail, FloatPredicate, Inst, Use};
use backedge_simplify::Range;

use super::{
    compares::{accepting, test_range},
    prelude::*,
};
use crate::instructions::inverse_predicate;

rules! {
    [Xor] invert_test = "Invert the test under {inst}", "The opposite test needs no negation.";
    [And Or Select] join_ranges = "Make one test of {inst}",
        "Both sides test the same value, and the values that pass form one range.";
    [And Or Select] join_ranges_in_chain = "Make one test of two in the chain {inst}",
        "Two of its conditions test the same value, and the values that pass form one range.";
    [And Or Select] join_orders = "Make one comparison of {inst}", "Both sides compare the same two values.";
    [And Or] join_zero_tests = "Test both values at once in {inst}",
        "Combining their bits first leaves one comparison.";
    [And Or] bounds_check = "Make one unsigned test of {inst}",
        "The bound is not negative, so read as unsigned a negative value is beyond it.";
}

/// How many uses of a comparison are adjusted in order to invert it.
const MOST_USES: usize = 8;

/// A comparison with the opposite predicate.
pub(super) fn inverted(data: InstData) -> Option<InstData> {
    Some(InstData { detail: inverse_predicate(data.detail)?, ..data })
}

/// Whether the opposite comparison is the one that a branch should use.
pub(super) fn is_negative_test(data: InstData) -> bool {
    use FloatPredicate::{Oge, Ole, One};
    matches!(data.detail, Detail::ICmp(Ne | Ule | Uge | Sle | Sge) | Detail::FCmp(One | Oge | Ole))
}

/// Inverts a comparison in place, if each use can make up for it at no cost.
pub(super) fn invert_with_uses(m: &mut Matcher, test: Inst) -> Option<()> {
    let (body, opposite) = (m.body, inverted(m.body[test])?);
    require(body.uses(test).len() <= MOST_USES && body.debug_uses(test).len() <= MOST_USES)?;
    for Use { user, index } in body.uses(test) {
        match (body.opcode(user), body.operands(user)) {
            (CondBr, _) => m.also(Change::SwapBranch(body.block_of(user), test.into())),
            (Select, &[_, yes, no]) if index == 0 && !m.is_boolean(yes) => super::selects::swap_arms(m, user, yes, no),
            (Xor, &[_, ones]) if m.is_ones(ones) => m.also(Change::Replace(user, test.into())),
            _ => return None,
        }
    }
    // What the debugger was told of the old value is no longer true. This comes first: a negation's records stay.
    let nothing = m.context.poison(opposite.ty).into();
    m.plan.changes.splice(0..0, body.debug_uses(test).map(|record| Change::SetOperand(record, nothing)));
    m.also(Change::Amend(test, opposite));
    Some(())
}

/// The opposite of `value`, if it takes no more instructions than `value` does.
pub(super) fn opposite(m: &mut Matcher, value: Value, depth: u32) -> Option<Value> {
    if let Some(x) = m.complement_of(value) {
        return Some(x);
    }
    let inst = value.as_inst().filter(|_| m.has_one_use(value))?;
    if let Some(data) = inverted(m.body[inst]) {
        return Some(m.draft(data, m.body.operands(inst)));
    }
    let (is_and, [x, y]) = [true, false].into_iter().find_map(|is_and| Some((is_and, m.logical(value, is_and)?)))?;
    let (x, y) = (opposite(m, x, depth.checked_sub(1)?)?, opposite(m, y, depth - 1)?);
    Some(join(m, !is_and, m.body.opcode(inst) == Select, x, y))
}

/// `!(x < y)` → `x >= y`, `!(a && b)` → `!a || !b`
fn invert_test(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(it.k.as_ref()?.is_ones())?;
    opposite(m, it.a, 2).or_else(|| {
        m.plan.clear();
        invert_with_uses(m, it.a.as_inst()?).map(|()| it.value)
    })
}

/// Whether the subject is an "and" rather than an "or" of truth values, and its sides.
fn junction(m: &Matcher, it: &Subject) -> Option<(bool, [Value; 2])> {
    require(m.is_boolean(it.value))?;
    [true, false].into_iter().find_map(|is_and| Some((is_and, m.logical(it.value, is_and)?)))
}

/// `x > 3 && x < 8` → `x - 4 <u 4`, `x == 4 || x == 6` → `(x & ~2) == 4`
fn join_ranges(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (is_and, sides) = junction(m, it)?;
    one_range(m, is_and, sides)
}

/// `(c || x < 0) || x > 31` → `c || x >u 31`
fn join_ranges_in_chain(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (is_and, [chain, last]) = junction(m, it)?;
    let [first, second] = m.logical(chain, is_and).filter(|_| m.has_one_use(chain))?;
    let (x, y) = match one_range(m, is_and, [second, last]) {
        Some(joined) => (first, joined),
        None => (one_range(m, is_and, [first, last])?, second),
    };
    Some(join(m, is_and, it.opcode == Select || m.opcode(chain) == Some(Select), x, y))
}

/// "And" or "or". If it `is_lazy`, `y` may be poison where `x` decides.
fn join(m: &mut Matcher, is_and: bool, is_lazy: bool, x: Value, y: Value) -> Value {
    match (is_lazy, is_and) {
        (true, true) => m.select(x, y, Const::FALSE.into()),
        (true, false) => m.select(x, Const::TRUE.into(), y),
        _ => m.binary(if is_and { And } else { Or }, PLAIN, x, y),
    }
}

fn one_range(m: &mut Matcher, is_and: bool, sides: [Value; 2]) -> Option<Value> {
    // An "and" fails where either side does, so both come down to a union.
    let [left, right] = sides.map(|side| {
        let test = m.comparison(side)?.being(!is_and);
        let range = Range::satisfying(test.predicate, &m.int(test.right)?)?;
        Some(match m.with_constant(test.left, Add) {
            Some((x, offset)) => (x, range.shifted(&offset.neg())),
            None => (test.left, range),
        })
    });
    let ((x, left), (_, right)) = left.zip(right).filter(|(left, right)| left.0 == right.0)?;
    let touches = |one: &Range, other: &Range| one.contains(&other.first) || one.last.offset(1) == other.first;
    let (x, union) = if touches(&left, &right) || touches(&right, &left) {
        (x, left.union(&right))
    } else {
        let (one, other) = (left.only_value()?, right.only_value()?);
        require(one.xor(other).count_ones() == 1 && sides.iter().all(|&side| m.has_one_use(side)))?;
        (m.by(And, PLAIN, x, one.xor(other).not()), Range::single(one.and(other)))
    };
    require(sides.iter().any(|&side| m.has_one_use(side)))?;
    let outside = union.complement()?;
    Some(test_range(m, x, if is_and { &outside } else { &union }))
}

/// `x < y || x == y` → `x <= y`
fn join_orders(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (is_and, [left, right]) = junction(m, it)?;
    let first = m.comparison(left)?;
    let second =
        m.comparison(right)?.both_ways().into_iter().find(|it| (it.left, it.right) == (first.left, first.right))?;
    let (p, q) = (first.predicate, second.predicate);
    require(p.is_equality() || q.is_equality() || p.is_signed() == q.is_signed())?;
    let wanted =
        |order| if is_and { p.accepts(order) && q.accepts(order) } else { p.accepts(order) || q.accepts(order) };
    let joined = accepting(wanted)?;
    Some(m.compare(joined.with_sign(p.is_signed() || q.is_signed()), first.left, first.right))
}

/// `x == 0 & y == 0` → `(x | y) == 0`, `x < 0 | y < 0` → `(x | y) < 0`
fn join_zero_tests(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (first, second) = (m.comparison(it.a)?, m.comparison(it.b)?);
    require((first.predicate, first.right) == (second.predicate, second.right))?;
    let k = m.int(first.right).filter(|_| m.has_one_use(it.a) && m.has_one_use(it.b))?;
    let opcode = match (it.opcode, first.predicate) {
        (And, Eq) | (Or, Ne | Slt) if k.is_zero() => Or,
        (And, Slt) if k.is_zero() => And,
        (And, Sgt) if k.is_ones() => Or,
        (Or, Sgt) if k.is_ones() => And,
        _ => return None,
    };
    let bits = m.binary(opcode, PLAIN, first.left, second.left);
    Some(m.compare(first.predicate, bits, first.right))
}

/// `x >= 0 & x < n` → `x <u n`
fn bounds_check(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let is_and = it.opcode == And;
    both_ways(it.a, it.b).into_iter().find_map(|(lower, upper)| {
        let (lower, upper) = (m.comparison(lower)?.being(is_and), m.comparison(upper)?.being(is_and));
        let from = Range::satisfying(lower.predicate, &m.int(lower.right)?)?;
        require(from.first.is_zero() && from.last.not().is_signed_min())?;
        let upper =
            upper.both_ways().into_iter().find(|it| it.left == lower.left && matches!(it.predicate, Slt | Sle))?;
        require(m.is_non_negative(upper.right))?;
        Some(m.compare(upper.being(is_and).predicate.with_sign(false), upper.left, upper.right))
    })
}
