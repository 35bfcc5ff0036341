//! The constant folder: [`Operation::eval`] on constants, and the few constant expressions that stand for addresses.

use backedge_ir::{
    AttrValue, Body, Const, ConstExpr, ConstKind, Context, Detail, Flags, FloatKind, Inst, InstData, Int, Opcode,
    Traits, Type, TypeData, Value,
};
use smallvec::SmallVec;

use crate::{
    Datum, Environment, Fault, Operation, Pointer, Provenance,
    address::{Step, steps},
};

/// The most constants that a folded expression may be written with. Its parts are shared, but its text repeats them,
/// so a chain of folds could double that at each link.
const MOST_PARTS: usize = 64;

/// The environment of constants: `undef` is whatever is simplest, and nothing is known of memory.
pub struct Folder;

impl Environment for Folder {
    fn choose(&mut self, preferred: Int) -> Int {
        preferred
    }

    fn note_freedom(&mut self) {}

    fn observe_address(&mut self, _: Pointer) {}

    fn pointer_at(&mut self, address: u64) -> Pointer {
        Pointer { address, provenance: Provenance::NONE }
    }

    fn is_in_bounds(&self, _: Pointer) -> bool {
        true
    }
}

/// The constant that `inst` would give if it had `operands`. Undefined behaviour folds to poison.
pub fn fold(context: &mut Context, body: &Body, inst: Inst, operands: &[Value]) -> Option<Const> {
    let data = &body[inst];
    let operands = match body.call_signature(context, inst) {
        Some(call) => &operands[1..=call.param_attrs.len()],
        None => operands,
    };
    // `llvm.expect` stays until its hint has been turned into branch weights.
    if operands.iter().any(|operand| operand.as_const().is_none())
        || body.intrinsic(context, inst) == Some(backedge_ir::Intrinsic::Expect)
    {
        return None;
    }
    let constants: SmallVec<[_; 4]> = operands.iter().filter_map(|operand| operand.as_const()).collect();
    let result = if data.opcode == Opcode::Call {
        let operation = Operation::of(context, body, inst)?;
        evaluate(context, &operation, data.ty, &constants)?
    } else {
        fold_operation(context, data, &constants)?
    };
    let meets_denormal = constants.iter().chain([&result]).any(|&constant| may_be_denormal(context, constant));
    (!(meets_denormal && flushes_denormals(context, body))).then_some(result)
}

/// Whether the function says that its hardware may take tiny floats for zero.
fn flushes_denormals(context: &Context, body: &Body) -> bool {
    let attributes = context
        .function(body.function())
        .map_or(&[][..], |function| &context[context[function.signature].function_attrs]);
    attributes.iter().any(|attribute| {
        let is_other_mode =
            matches!(attribute.value, AttrValue::String(modes) if context[modes].split(',').any(|mode| mode != "ieee"));
        context[attribute.key].starts_with("denormal-fp-math") && is_other_mode
    })
}

fn may_be_denormal(context: &Context, constant: Const) -> bool {
    let (Some(kind), data) = (context.float_kind(context.scalar_type(context[constant].ty)), &context[constant].kind)
    else {
        return false;
    };
    let &ConstKind::Float(bits) = data else { return matches!(data, ConstKind::Aggregate(_) | ConstKind::Splat(_)) };
    let fraction = match kind {
        FloatKind::Half => 10,
        FloatKind::BFloat => 7,
        FloatKind::Float => 23,
        FloatKind::Double => 52,
        FloatKind::X86Fp80 => 64,
        FloatKind::Fp128 | FloatKind::PpcFp128 => 112,
    };
    (1..1 << fraction).contains(&(bits & ((1 << (kind.bits() - 1)) - 1)))
}

/// The constant that an instruction other than a call gives for these operands.
pub fn fold_operation(context: &mut Context, data: &InstData, operands: &[Const]) -> Option<Const> {
    let result = if let Detail::Source(source) = data.detail {
        fold_address(context, data, source, operands)
    } else {
        Operation::new(context, data, context[*operands.first()?].ty)
            .and_then(|operation| evaluate(context, &operation, data.ty, operands))
            .or_else(|| fold_symbolic(context, data, operands))
    };
    result.filter(|&result| room_after(context, result, MOST_PARTS).is_some())
}

/// What is left of `room` once `constant`, and each part of it if it is an expression, has taken one.
fn room_after(context: &Context, constant: Const, room: usize) -> Option<usize> {
    let room = room.checked_sub(1)?;
    let ConstKind::Expr(expression) = &context[constant].kind else { return Some(room) };
    expression.operands.iter().try_fold(room, |room, &operand| room_after(context, operand, room))
}

fn evaluate(context: &mut Context, operation: &Operation, ty: Type, operands: &[Const]) -> Option<Const> {
    let values = operands.iter().map(|&operand| datum_of(context, operand)).collect::<Option<SmallVec<[_; 3]>>>()?;
    match operation.eval(&values.iter().collect::<SmallVec<[_; 3]>>(), &mut Folder) {
        Ok(result) => constant_of(context, ty, &result),
        Err(Fault::Undefined(_)) => Some(context.poison(ty)),
        Err(Fault::Unsupported(_)) => None,
    }
}

fn datum_of(context: &Context, constant: Const) -> Option<Datum> {
    let mut symbolic = |part: Const| match &context[part].kind {
        ConstKind::Expr(cast)
            if cast.opcode == Opcode::IntToPtr
                && let Some(address) = context.as_int(cast.operands[0]) =>
        {
            crate::Scalar::of(context, context[part].ty).datum(address.clone())
        }
        _ => Ok(Datum::Opaque(part)),
    };
    Datum::of_constant(context, constant, &mut symbolic).ok()
}

pub(crate) fn constant_of(context: &mut Context, ty: Type, datum: &Datum) -> Option<Const> {
    Some(match datum {
        Datum::Bits(bits) if matches!(context[ty], TypeData::Float(_)) => {
            context.constant(ty, ConstKind::Float(bits.low_u128()))
        }
        Datum::Bits(bits) => context.int(bits.clone()),
        Datum::Pointer(pointer) if pointer.address == 0 => context.zero(ty),
        Datum::Pointer(pointer) => {
            let address =
                context.int(Int::new(context.layout.pointer_width(context.address_space(ty)?), pointer.address));
            expression(context, &InstData::new(Opcode::IntToPtr, ty), &[address])
        }
        Datum::Poison => context.poison(ty),
        Datum::Undef => context.undef(ty),
        Datum::Opaque(constant) => *constant,
        Datum::Elements(elements) => {
            let parts = (0..).zip(elements.iter()).map(|(index, element)| {
                let ty = context.element_type(ty, index)?;
                constant_of(context, ty, element)
            });
            let parts = parts.collect::<Option<Vec<_>>>()?;
            context.aggregate(ty, &parts)
        }
    })
}

fn expression(context: &mut Context, data: &InstData, operands: &[Const]) -> Const {
    let source = if let Detail::Source(source) = data.detail { Some(source) } else { None };
    let expression =
        ConstExpr { opcode: data.opcode, flags: data.flags, operands: operands.into(), source, inrange: None };
    context.constant(data.ty, ConstKind::Expr(Box::new(expression)))
}

/// What LLVM still writes as an expression when an operand is an address.
fn fold_symbolic(context: &mut Context, data: &InstData, operands: &[Const]) -> Option<Const> {
    use Opcode::*;
    if context.is_vector(data.ty) || context.is_vector(context[operands[0]].ty) {
        return None;
    }
    if data.opcode.is(Traits::CAST) && context[operands[0]].ty == data.ty {
        return Some(operands[0]);
    }
    if let ConstKind::Expr(inner) = &context[operands[0]].kind
        && (data.opcode, inner.opcode) == (IntToPtr, PtrToInt)
        && context[inner.operands[0]].ty == data.ty
        && context.size_in_bits(context[operands[0]].ty) >= context.size_in_bits(data.ty)
    {
        return Some(inner.operands[0]);
    }
    let flags = match data.opcode {
        PtrToInt | IntToPtr | AddrSpaceCast | BitCast | Trunc | Add | Sub | Xor => Flags::empty(),
        _ => return None,
    };
    Some(expression(context, &InstData { flags, ..*data }, operands))
}

/// A constant pointer as a base, the bytes added to it, and the flags that all the additions share.
pub fn split_address(context: &Context, mut pointer: Const) -> (Const, i64, Flags) {
    let (mut total, mut flags) = (0i64, Flags::INBOUNDS | Flags::NUSW | Flags::NUW);
    while let ConstKind::Expr(address) = &context[pointer].kind
        && let (Some(source), None) = (address.source, &address.inrange)
        && let Some(offset) = constant_offset(context, source, &address.operands[1..])
    {
        (pointer, total, flags) = (address.operands[0], total.wrapping_add(offset), flags & address.flags);
    }
    // Offsets wrap at the width of an index.
    let space = context.address_space(context[pointer].ty).unwrap_or_default();
    let spare = 64u32.saturating_sub(context.layout.index_width(space)).min(63);
    (pointer, total << spare >> spare, flags)
}

/// The bytes that a `getelementptr` into `source` adds, if its indices are plain integers.
pub fn constant_offset(context: &Context, source: Type, indices: &[Const]) -> Option<i64> {
    let steps = steps(context, source, indices.iter().copied().map(Some))?;
    steps.iter().zip(indices).try_fold(0i64, |total, (&step, &index)| {
        let index = context.as_int(index)?.to_i64()?;
        Some(total.wrapping_add(match step {
            Step::Field(offset) => offset as i64,
            Step::Stride(size) => index.wrapping_mul(size as i64),
        }))
    })
}

/// Brings an address to LLVM's one form: a base and a number of bytes.
fn fold_address(context: &mut Context, data: &InstData, source: Type, operands: &[Const]) -> Option<Const> {
    let width = context.layout.index_width(context.address_space(data.ty)?);
    let Some(offset) = constant_offset(context, source, &operands[1..]) else {
        return (context.is_sized(source) && !context.is_scalable(source)).then(|| expression(context, data, operands));
    };
    let (base, inner_offset, inner_flags) = split_address(context, operands[0]);
    let offset = Int::signed(width, offset.wrapping_add(inner_offset));
    if offset.is_zero() || context.is_undef_or_poison(base) {
        return Some(base);
    }
    let mut flags = data.flags & inner_flags;
    if base != operands[0] && !flags.contains(Flags::INBOUNDS) {
        // Two additions that do not wrap can have offsets whose sum does.
        flags -= Flags::NUSW;
    }
    if let ConstKind::Global(global) = context[base].kind
        && context[global].linkage != backedge_ir::Linkage::ExternWeak
        && context.store_size(context[global].value_type).is_some_and(|size| offset.low_u64() <= size)
    {
        flags |= Flags::INBOUNDS | Flags::NUSW;
    }
    if flags.contains(Flags::NUSW) && !offset.is_negative() {
        flags |= Flags::NUW;
    }
    let offset = context.int(offset);
    Some(expression(context, &InstData { flags, detail: Detail::Source(Type::I8), ..*data }, &[base, offset]))
}
