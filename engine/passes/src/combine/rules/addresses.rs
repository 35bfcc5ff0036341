//! `getelementptr`.

use backedge_ir::{Detail, Type, TypeData};
use backedge_semantics::constant_offset;
use smallvec::SmallVec;

use super::prelude::*;

rules! {
    [GetElementPtr] byte_offset = "Give {inst} its offset in bytes",
        "Its indices are constants, and equal addresses look alike once the types are gone.";
    [GetElementPtr] full_width_index = "Give {inst} an index as wide as a pointer",
        "The index is converted anyway, and other rules can only work on a cast that they see.";
    [GetElementPtr] drop_zero_index = "Drop a zero index of {inst}", "It adds nothing to the address.";
    [GetElementPtr] offsets_together = "Combine the offsets of {inst}", "It adds one offset after another, and their sum is known.";
    [GetElementPtr] whole_elements = "Index {inst} in bytes",
        "Its index is a number of bytes divided by the size that it is multiplied by again.";
    [GetElementPtr] constant_offset_last = "Add the constant part of {inst} last",
        "Neighbouring elements then share the rest of their address.";
    [GetElementPtr] forward_offset = "Mark {inst} nuw", "No index is negative, so the address only goes up.";
}

fn source(data: &InstData) -> Option<Type> {
    if let Detail::Source(source) = data.detail { Some(source) } else { None }
}

fn index_type(m: &mut Matcher, pointer: Value) -> Option<Type> {
    let width = m.context.layout.index_width(m.context.address_space(m.type_of(pointer))?);
    Some(m.context.int_type(width))
}

/// `base` plus `index` elements of type `element`.
pub(super) fn advance(m: &mut Matcher, flags: Flags, element: Type, base: Value, index: Value) -> Value {
    if m.is_zero(index) {
        return base;
    }
    let data = InstData { flags, detail: Detail::Source(element), ..InstData::new(GetElementPtr, m.type_of(base)) };
    m.draft(data, &[base, index])
}

pub(super) fn advance_by(m: &mut Matcher, flags: Flags, base: Value, bytes: i64) -> Option<Value> {
    let ty = index_type(m, base)?;
    let offset = m.number(ty, bytes);
    Some(advance(m, flags, Type::I8, base, offset))
}

/// An address with one index, which is as wide as a pointer.
#[derive(Clone, Copy)]
struct Indexed {
    base: Value,
    index: Value,
    element: Type,
    size: i64,
    flags: Flags,
}

fn indexed(m: &mut Matcher, pointer: Value) -> Option<Indexed> {
    let inst = m.body.defined_by(pointer, GetElementPtr)?;
    let (&[base, index], element) = (m.body.operands(inst), source(&m.body[inst])?) else { return None };
    let size = m.context.alloc_size(element)?.try_into().ok().filter(|&size| size > 0)?;
    (index_type(m, base)? == m.type_of(index)).then(|| Indexed { base, index, element, size, flags: m.flags(pointer) })
}

/// Two pointers as steps from the same base. A pointer that is the base takes no step.
fn from_one_base(m: &mut Matcher, left: Value, right: Value) -> Option<[Option<Indexed>; 2]> {
    match (indexed(m, left), indexed(m, right)) {
        (Some(step), _) if step.base == right => Some([Some(step), None]),
        (_, Some(step)) if step.base == left => Some([None, Some(step)]),
        (Some(one), Some(other)) if one.base == other.base => Some([Some(one), Some(other)]),
        _ => None,
    }
}

/// How many bytes two pointers lie past a base that they share.
pub(super) fn distance(m: &mut Matcher, left: Value, right: Value) -> Option<[Value; 2]> {
    let (steps, ty) = (from_one_base(m, left, right)?, index_type(m, left)?);
    Some(steps.map(|step| match step {
        Some(Indexed { index, size, flags, .. }) => {
            let signed = if flags.contains(Flags::NUSW) { Flags::NSW } else { PLAIN };
            m.by(Mul, signed | flags & Flags::NUW, index, Int::signed(m.width_of(ty), size))
        }
        None => m.number(ty, 0),
    }))
}

/// Two integers whose signed order is the order of two pointers.
pub(super) fn ordered_offsets(m: &mut Matcher, left: Value, right: Value, is_equality: bool) -> Option<[Value; 2]> {
    let steps = from_one_base(m, left, right)?;
    let mut taken = steps.iter().flatten();
    require(taken.clone().all(|step| step.flags.contains(Flags::NUSW) || is_equality && step.size == 1))?;
    if backedge_ir::all_the_same(taken.by_ref().map(|step| step.size)).is_none() {
        return distance(m, left, right);
    }
    let ty = index_type(m, left)?;
    Some(steps.map(|step| step.map_or_else(|| m.number(ty, 0), |step| step.index)))
}

fn byte_offset(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let source = source(&it.data).filter(|&source| source != Type::I8)?;
    let indices: Option<SmallVec<[_; 4]>> =
        m.body.operands(it.inst)[1..].iter().map(|index| index.as_const()).collect();
    let bytes = constant_offset(m.context, source, &indices?)?;
    advance_by(m, it.flags, it.a, bytes)
}

fn full_width_index(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (wanted, operands) = (index_type(m, it.a)?, m.body.operands(it.inst));
    let mut outer = None;
    for (position, &index) in operands.iter().enumerate().skip(1) {
        let is_field = outer.is_some_and(|outer| m.context.struct_body(outer).is_some());
        if !is_field && m.type_of(index) != wanted {
            let mut operands = operands.to_vec();
            operands[position] = m.resize(index, wanted, true);
            return Some(m.draft(it.data, &operands));
        }
        let field = if is_field { m.int(index)?.to_u64()? } else { 0 };
        outer = outer.map_or(source(&it.data), |outer| m.context.element_type(outer, field));
    }
    None
}

/// `gep [8 x i32], p, 0, i` → `gep i32, p, i`, `gep %pair, p, i, 0` → `gep %pair, p, i`
fn drop_zero_index(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let operands = Some(m.body.operands(it.inst)).filter(|operands| operands.len() > 2)?;
    let (&last, others) = operands.split_last()?;
    if m.is_zero(last) {
        return Some(m.draft(it.data, others));
    }
    let TypeData::Array { element, .. } = m.context[source(&it.data)?] else { return None };
    require(m.is_zero(it.b))?;
    Some(m.draft(InstData { detail: Detail::Source(element), ..it.data }, &[&[it.a], &operands[2..]].concat()))
}

/// `(p + 4) + 8` → `p + 12`, `(p + i) + (j - i)` → `p + j`
fn offsets_together(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let (inner, outer) = (indexed(m, it.a)?, indexed(m, it.value)?);
    require(inner.size == outer.size)?;
    let sum = match m.int(inner.index).zip(m.int(outer.index)) {
        Some((first, second)) => m.literal(first.add(&second)),
        None => both_ways(inner.index, outer.index).into_iter().find_map(|(term, difference)| {
            m.parts(difference, Sub).filter(|&[_, subtracted]| subtracted == term).map(|[sum, _]| sum)
        })?,
    };
    // Within one object the sum cannot wrap. Without `inbounds`, two steps can go further than one.
    let shared = inner.flags & outer.flags;
    let flags = if shared.contains(Flags::INBOUNDS) { shared } else { shared & Flags::NUW };
    Some(advance(m, flags, outer.element, inner.base, sum))
}

/// `gep i32, p, (n >>exact 2)` → `gep i8, p, n`
fn whole_elements(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(m.flags(it.b).contains(Flags::EXACT))?;
    let (step, opcode) = (indexed(m, it.value)?, m.opcode(it.b)?);
    let [bytes, by] = m.parts(it.b, opcode)?;
    let divisor = if matches!(opcode, LShr | AShr) { 1i64.checked_shl(m.amount(by)?)? } else { m.int(by)?.to_i64()? };
    (divisor == step.size).then(|| advance(m, it.flags, Type::I8, it.a, bytes))
}

/// `p[i + 1]` → `p[i] + 4`, `p[sext (i +nsw 1)]` → `p[sext i] + 4`
fn constant_offset_last(m: &mut Matcher, it: &Subject) -> Option<Value> {
    let extended = m.extension(it.b).filter(|&(_, signed)| signed || m.flags(it.b).contains(Flags::NNEG));
    let sum = extended.map_or(it.b, |(sum, _)| sum);
    let ((x, term, flags), step) = (m.offset(sum)?, indexed(m, it.value)?);
    require(m.has_one_use(sum) && m.has_one_use(it.b) && (extended.is_none() || flags.contains(Flags::NSW)))?;
    // The address in between is known to be in bounds only if it lies between the other two.
    let is_between = flags.contains(Flags::NSW) && !term.is_negative() && m.is_non_negative(x);
    let flags = if is_between { it.flags } else { PLAIN };
    let index = m.resize(x, m.type_of(it.b), true);
    let element = advance(m, flags, step.element, it.a, index);
    advance_by(m, flags, element, term.to_i64()?.checked_mul(step.size)?)
}

fn forward_offset(m: &mut Matcher, it: &Subject) -> Option<Value> {
    require(it.flags & (Flags::NUSW | Flags::NUW) == Flags::NUSW)?;
    let indices = &m.body.operands(it.inst)[1..];
    indices.iter().all(|&index| m.is_non_negative(index)).then(|| m.with_flags(it, it.flags | Flags::NUW))
}
