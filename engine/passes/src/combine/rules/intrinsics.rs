//! Calls of intrinsics.

use backedge_ir::{Detail, Intrinsic, Type, Use, sym};
use backedge_simplify::{checked_operation, extremum_order, saturating_operation};

use super::{casts::unextended, prelude::*};

rules! {
    [Call] constant_argument_last = "Swap the arguments of {inst}", "Their order does not matter, and a constant goes last.";
    [Call] never_overflows = "Use plain arithmetic for {inst}", "Its operands are too small for it to overflow.";
    [ExtractValue] unchecked_result = "Use plain arithmetic for {inst}", "Nothing asks whether it overflowed.";
    [ExtractValue] overflow_only = "Use a comparison for {inst}",
        "Only the overflow bit is used, and the operands alone decide it.";
    [Call] decided_extremum = "Replace {inst} with one operand", "The limits of its operands say which of them it picks.";
    [Call] extremum_twice = "Combine the bounds of {inst}", "It applies one constant bound after another.";
    [Call] narrow_extremum = "Extend after the minimum or maximum {inst}", "The extension keeps the order of its operands.";
    [Call] known_magnitude = "Drop the llvm.abs of {inst}", "Its operand is not negative.";
    [Call] assume_both = "Assume each side by itself", "Other rules look for an assumption of one comparison.";
    [Call] assume_again = "Delete a repeated assumption", "The same condition has already been assumed.";
    [Call] assume_loaded_pointer = "Move an assumption onto its load",
        "That the loaded pointer is not null takes no instruction to say as !nonnull.";
}

fn two_arguments(m: &Matcher, value: Value) -> Option<(Intrinsic, Value, Value)> {
    let (intrinsic, &[x, y]) = m.intrinsic(value)? else { return None };
    m.is_integer(x).then_some((intrinsic, x, y))
}

fn own_arguments(m: &Matcher, it: &Subject) -> Option<(Intrinsic, Value, Value)> {
    it.intrinsic.filter(|_| it.ty != Type::VOID).and_then(|_| two_arguments(m, it.value))
}

fn constant_argument_last(m: &mut Matcher, it: &Subject) -> Option<Value> {
    use Intrinsic::{SaddSat, UaddSat};
    let (intrinsic, x, y) = own_arguments(m, it)?;
    let commutes = extremum_order(intrinsic).is_some()
        || matches!(intrinsic, SaddSat | UaddSat)
        || checked_operation(intrinsic).is_some_and(|(opcode, _)| opcode != Sub);
    require(commutes && x.as_const().is_some() && y.as_const().is_none())?;
    let ty = m.type_of(x);
    let detail = Detail::Call(m.context.plain_signature(it.ty, &[ty, ty]));
    Some(m.draft(InstData { detail, ..it.data }, &[it.a, y, x]))
}

fn never_overflows(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (intrinsic, x, y) = own_arguments(m, it)?;
    let (opcode, signed) = saturating_operation(intrinsic).or(checked_operation(intrinsic))?;
    require(m.cannot_wrap(opcode, x, y, signed))?;
    let result = m.binary(opcode, no_wrap(signed), x, y);
    if m.is_integer(it.value) {
        return Some(result);
    }
    let (no_overflow, detail) = (m.context.zero(it.ty).into(), Detail::Indices(m.context.indices(&[0])));
    Some(m.draft(InstData { detail, ..InstData::new(InsertValue, it.ty) }, &[no_overflow, result]))
}

/// The operation, its signedness and its operands, if the subject takes `field` and is all that uses the pair.
fn only_field(m: &Matcher, it: &Subject, field: u32) -> Option<(Opcode, bool, Value, Value)> {
    require(matches!(it.data.detail, Detail::Indices(path) if m.context[path] == [field]) && m.has_one_use(it.a))?;
    let (intrinsic, x, y) = two_arguments(m, it.a)?;
    checked_operation(intrinsic).map(|(opcode, signed)| (opcode, signed, x, y))
}

fn unchecked_result(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (opcode, _, x, y) = only_field(m, it, 0)?;
    Some(m.binary(opcode, PLAIN, x, y))
}

fn overflow_only(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (opcode, false, x, y) = only_field(m, it, 1)? else { return None };
    Some(match opcode {
        Sub => m.compare(Ult, x, y),
        Add => m.compare_with(Ugt, x, m.int(y)?.not()),
        _ => m.compare_with(Ugt, x, Int::ones(m.width(x)).div(&m.int(y)?, false)?),
    })
}

fn decided_extremum(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (intrinsic, x, y) = own_arguments(m, it)?;
    let order = extremum_order(intrinsic)?;
    let wins = |&(one, other): &(Value, Value)| {
        m.limits(one).range(order.is_signed()).compared_with(order, m.limits(other).range(order.is_signed()))
            == Some(true)
    };
    both_ways(x, y).into_iter().find(wins).map(|(winner, _)| winner)
}

/// `min(min(x, 9), 4)` → `min(x, 4)`
fn extremum_twice(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (intrinsic, inner, outer_bound) = own_arguments(m, it)?;
    let (_, x, inner_bound) = two_arguments(m, inner).filter(|&(same, ..)| same == intrinsic)?;
    require(extremum_order(intrinsic)?.holds(&m.int(outer_bound)?, &m.int(inner_bound)?))?;
    Some(m.call(extremum_name(intrinsic), &[x, outer_bound]))
}

fn extremum_name(intrinsic: Intrinsic) -> &'static str {
    match intrinsic {
        Intrinsic::Smin => "smin",
        Intrinsic::Smax => "smax",
        Intrinsic::Umin => "umin",
        _ => "umax",
    }
}

fn narrow_extremum(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (intrinsic, wide, other) = own_arguments(m, it)?;
    let (order, (x, signed)) = (extremum_order(intrinsic)?, m.extension(wide)?);
    require(m.has_one_use(wide) && signed == order.is_signed())?;
    let y = unextended(m, other, m.type_of(x), signed)?;
    let narrow = m.call(extremum_name(intrinsic), &[x, y]);
    Some(m.resize(narrow, it.ty, signed))
}

fn known_magnitude(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (Intrinsic::Abs, x, _) = own_arguments(m, it)? else { return None };
    m.is_non_negative(x).then_some(x)
}

/// The condition, if `call` is an `llvm.assume` without bundles.
fn assumed(m: &Matcher, call: backedge_ir::Inst) -> Option<Value> {
    let &[_, condition] = m.body.operands(call) else { return None };
    (m.body.intrinsic(m.context, call)? == Intrinsic::Assume).then_some(condition)
}

fn own_assumption(it: &Subject) -> Option<Value> {
    // With a bundle there is a third operand.
    (it.intrinsic? == Intrinsic::Assume && it.c == it.value).then_some(it.b)
}

fn assume_both(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let [first, second] = m.logical(own_assumption(it)?, true)?;
    m.draft(it.data, &[it.a, first]);
    Some(m.draft(it.data, &[it.a, second]))
}

fn assume_again(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let condition = own_assumption(it)?;
    let is_earlier = |Use { user, .. }| user != it.inst && assumed(m, user).is_some() && m.has_run(user);
    m.body.uses(condition).take(8).any(is_earlier).then(|| m.erase(it))
}

fn assume_loaded_pointer(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let test = m.comparison(own_assumption(it)?).filter(|test| test.predicate == Ne && m.is_zero(test.right))?;
    let load = m.body.defined_by(test.left, Load).filter(|&load| m.body[load].ty == Type::PTR)?;
    // The load has to lead to the assumption whatever happens.
    let mut between = m.body.insts_before(it.inst).take(16);
    require(between.find(|&inst| inst == load || m.body.may_not_return(m.context, inst))? == load)?;
    let (mut data, nothing) = (m.body[load], m.context.tuple([]));
    for kind in [sym::NONNULL, sym::NOUNDEF] {
        data.attachments = m.context.with_attached(data.attachments, kind, Some(nothing));
    }
    m.also(Change::Amend(load, data));
    Some(m.erase(it))
}
