//! `select`.

use backedge_ir::{Const, Inst, IntPredicate, Traits, Use, sym};
use backedge_simplify::{Comparison, Range};

use super::{conditions::opposite, prelude::*};

rules! {
    [Select] select_on_negation = "Swap the arms of {inst}", "Its condition is a negation, which is then not needed.";
    [Select] select_truths = "Use logic for {inst}", "It picks between truth values, and one of them is a constant.";
    [Select] extend_condition = "Extend the condition of {inst}", "Its arms are zero and what a true bit extends to.";
    [Select] select_again = "Skip an inner select of {inst}", "The outer condition has already decided it.";
    [Select] extremum = "Use a minimum or maximum for {inst}", "It picks the smaller or the larger of what it compares.";
    [Select] magnitude = "Use llvm.abs for {inst}", "It negates a value just if that value is negative.";
    [Select] saturating_difference = "Use llvm.usub.sat for {inst}", "It gives zero where the difference would wrap.";
    [Select] equal_arm = "Use the constant in an arm of {inst}", "That arm is taken only when it equals the constant.";
    [Select] select_operand = "Select inside the operation of {inst}",
        "Both arms do the same and differ in one operand, so the operation is done once.";
    [Select] select_neutral = "Select the amount in {inst}",
        "One arm is the other with something applied, so it picks between that and what changes nothing.";
    [Select] shared_arm = "Join the conditions of {inst}", "It and the select in one arm have their other arm in common.";
}

/// Exchanges the arms of `select`, and their weights.
pub(super) fn swap_arms(m: &mut Matcher, select: Inst, yes: Value, no: Value) {
    m.also(Change::SetOperand(Use { user: select, index: 1 }, no));
    m.also(Change::SetOperand(Use { user: select, index: 2 }, yes));
    let data = m.body[select];
    let weights = m.context.attached(data.attachments, sym::PROF).and_then(|node| m.context.as_tuple(node));
    if let Some(mut weights) = weights.and_then(|all| all.iter().copied().collect::<Option<Vec<_>>>())
        && let [_, .., first, second] = &mut weights[..]
    {
        std::mem::swap(first, second);
        let node = m.context.tuple(weights);
        let attachments = m.context.with_attached(data.attachments, sym::PROF, Some(node));
        m.also(Change::Amend(select, InstData { attachments, ..data }));
    }
}

fn select_on_negation(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let condition = m.complement_of(it.a)?;
    // A logical "and" or "or" keeps its shape.
    require(!m.is_boolean(it.value) || !m.is_one(it.b) && !m.is_zero(it.c))?;
    m.also(Change::SetOperand(Use { user: it.inst, index: 0 }, condition));
    swap_arms(m, it.inst, it.b, it.c);
    Some(it.value)
}

/// Whether `value` is poison only if `condition` is.
fn adds_no_poison(m: &Matcher, value: Value, condition: Value) -> bool {
    let compared = m.comparison(condition).map(|test| [test.left, test.right]);
    let is_safe = |operand| compared.is_some_and(|compared| compared.contains(&operand)) || m.is_defined(operand);
    m.is_defined(value)
        || m.flags(value).is_empty() && m.comparison(value).is_some_and(|it| is_safe(it.left) && is_safe(it.right))
}

/// `c ? x : false` → `c & x`, `c ? false : true` → `!c`, `c ? false : x` → `!c ? x : false`
fn select_truths(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(m.is_boolean(it.value))?;
    let (yes, no) = (Value::from(Const::TRUE), Value::from(Const::FALSE));
    match (it.b, it.c) {
        arms if arms == (no, yes) => Some(m.not(it.a)),
        (x, arm) if arm == no => adds_no_poison(m, x, it.a).then(|| m.binary(And, PLAIN, it.a, x)),
        (arm, x) if arm == yes => adds_no_poison(m, x, it.a).then(|| m.binary(Or, PLAIN, it.a, x)),
        (first, second) if first == no || second == yes => {
            let unless = opposite(m, it.a, 0).unwrap_or_else(|| m.not(it.a));
            Some(m.select(unless, second, first))
        }
        _ => None,
    }
}

/// `c ? 1 : 0` → `zext c`, `c ? 0 : -1` → `sext !c`
fn extend_condition(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (yes, no) = (it.k.clone()?, m.int(it.c)?);
    let (set, is_inverted) = if no.is_zero() { (yes, false) } else { (yes.is_zero().then_some(no)?, true) };
    require(set.is_one() || set.is_ones())?;
    let condition = if is_inverted { opposite(m, it.a, 0).unwrap_or_else(|| m.not(it.a)) } else { it.a };
    Some(m.resize(condition, it.ty, set.is_ones()))
}

/// `c ? (c ? x : y) : z` → `c ? x : z`
fn select_again(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let settled = |arm, truth| {
        let [condition, yes, no] = m.parts(arm, Select)?;
        Some(if m.implies(it.a, truth, condition)? { yes } else { no })
    };
    let (yes, no) = (settled(it.b, true), settled(it.c, false));
    yes.or(no)?;
    Some(m.draft(it.data, &[it.a, yes.unwrap_or(it.b), no.unwrap_or(it.c)]))
}

/// Each way to read an integer select as "`first` if the comparison holds, else `second`".
fn readings(m: &Matcher, it: &Subject) -> Option<impl Iterator<Item = (Comparison, Value, Value)> + use<>> {
    let test = m.comparison(it.a).filter(|test| m.is_integer(it.value) && m.type_of(test.left) == it.ty)?;
    let senses = [(test, it.b, it.c), (test.being(false), it.c, it.b)];
    Some(senses.into_iter().flat_map(|(test, first, second)| test.both_ways().map(|test| (test, first, second))))
}

/// Whether `test` says that its left side is `order` than `bound`, give or take their being equal.
fn says(m: &Matcher, test: Comparison, order: IntPredicate, bound: Value) -> bool {
    let orders = [order, order.swapped().inverse()];
    match m.int(test.right).zip(m.int(bound)) {
        Some((k, bound)) => {
            let passing = Range::satisfying(test.predicate, &k);
            passing.is_some() && orders.iter().any(|&order| Range::satisfying(order, &bound) == passing)
        }
        None => test.right == bound && orders.contains(&test.predicate),
    }
}

/// `x < y ? x : y` → `min(x, y)`, `x < 8 ? x : 7` → `min(x, 7)`
fn extremum(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(!m.is_boolean(it.value))?;
    readings(m, it)?.filter(|&(test, x, _)| test.left == x && x.as_const().is_none()).find_map(|(test, x, y)| {
        let kinds = [(Slt, "smin"), (Sgt, "smax"), (Ult, "umin"), (Ugt, "umax")];
        let (_, name) = kinds.into_iter().find(|&(order, _)| says(m, test, order, y))?;
        Some(m.call(name, &[x, y]))
    })
}

fn magnitude(m: &mut Matcher, it: &Subject) -> Option<Value> {
    readings(m, it)?.find_map(|(test, negation, x)| {
        require(test.left == x && m.negation_of(negation) == Some(x))?;
        let zero = m.number(it.ty, 0);
        require(says(m, test, Slt, zero))?;
        let least_is_poison = m.literal(m.never_wraps(negation, true).into());
        Some(m.call("abs", &[x, least_is_poison]))
    })
}

/// `x > y ? x - y : 0` → `usub.sat(x, y)`
fn saturating_difference(m: &mut Matcher, it: &Subject) -> Option<Value> {
    readings(m, it)?.find_map(|(test, difference, zero)| {
        require(m.is_zero(zero))?;
        let [x, y] = m.parts(difference, Sub)?;
        (test.left == x && says(m, test, Ugt, y)).then(|| m.call("usub.sat", &[x, y]))
    })
}

/// `x == 3 ? x : y` → `x == 3 ? 3 : y`
fn equal_arm(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let test = m.comparison(it.a).filter(|test| m.int(test.right).is_some() && test.left != test.right)?;
    match test.predicate {
        Eq if it.b == test.left => Some(m.draft(it.data, &[it.a, test.right, it.c])),
        Ne if it.c == test.left => Some(m.draft(it.data, &[it.a, it.b, test.right])),
        _ => None,
    }
}

/// `c ? x + y : x + z` → `x + (c ? y : z)`
fn select_operand(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (yes, no) = (it.b.as_inst()?, it.c.as_inst()?);
    let (one, other, body) = (m.body[yes], m.body[no], m.body);
    let is_movable = one.opcode.is(Traits::BINARY | Traits::CAST) && !one.opcode.is(Traits::TRAPS)
        || one.opcode == GetElementPtr && body.operands(yes).len() == 2;
    require(is_movable && (one.opcode, one.detail) == (other.opcode, other.detail))?;
    require(m.has_one_use(it.b) && m.has_one_use(it.c) && body.operands(yes).len() == body.operands(no).len())?;
    let mut operands = body.operands(yes).to_vec();
    let mut differing = (0..operands.len()).filter(|&index| operands[index] != body.operand(no, index));
    // If the arms are alike in every operand, the new select folds away.
    let index = differing.next().unwrap_or(0);
    require(differing.next().is_none())?;
    let (y, z) = (operands[index], body.operand(no, index));
    require(m.type_of(y) == m.type_of(z))?;
    operands[index] = m.draft(InstData { ty: m.type_of(y), flags: PLAIN, ..it.data }, &[it.a, y, z]);
    let data = InstData { flags: one.flags & other.flags, detail: one.detail, ..InstData::new(one.opcode, it.ty) };
    Some(m.draft(data, &operands))
}

/// `c ? x + y : x` → `x + (c ? y : 0)`
fn select_neutral(m: &mut Matcher, it: &Subject) -> Option<Value> {
    both_ways(it.b, it.c).into_iter().find_map(|(changed, x)| {
        let opcode = m.opcode(changed).filter(|opcode| matches!(opcode, Add | Sub | Or | Xor | Shl | LShr | AShr))?;
        let y = m.beside(changed, opcode, x).filter(|_| m.has_one_use(changed) && x.as_const().is_none())?;
        // Between other constants the new select would be no cheaper than the old.
        require(!m.is_boolean(x) && m.int(y).is_none_or(|k| k.is_one() || k.is_ones()))?;
        let zero = m.number(it.ty, 0);
        let amount = m.draft(it.data, &if changed == it.b { [it.a, y, zero] } else { [it.a, zero, y] });
        Some(m.binary(opcode, m.flags(changed), x, amount))
    })
}

/// `c ? (d ? x : y) : y` → `c && d ? x : y`
fn shared_arm(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(!m.is_boolean(it.value))?;
    if let Some([inner, x, _]) = m.sole(it.b, Select).filter(|&[_, _, y]| y == it.c) {
        let both = m.select(it.a, inner, Const::FALSE.into());
        return Some(m.select(both, x, it.c));
    }
    let [inner, _, y] = m.sole(it.c, Select).filter(|&[_, x, _]| x == it.b)?;
    let either = m.select(it.a, Const::TRUE.into(), inner);
    Some(m.select(either, it.b, y))
}
