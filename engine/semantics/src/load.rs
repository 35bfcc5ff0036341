//! Folding a load from a constant global.

use backedge_ir::{Const, ConstKind, Context, GlobalKind, InstData, Int, Linkage, Opcode, Type, TypeData};

use crate::{fold_operation, split_address};

/// The widest load that is pieced together from bytes.
const MAX_BYTES: u64 = 32;

/// What a load of `ty` from `pointer` gives, if it points into a constant whose contents are certain.
pub fn fold_load(context: &mut Context, pointer: Const, ty: Type) -> Option<Const> {
    let (base, offset, _) = split_address(context, pointer);
    let contents = constant_contents(context, base)?;
    let (size, whole) = (context.store_size(ty)?, context.alloc_size(context[contents].ty)?);
    let Some(offset) = u64::try_from(offset).ok().filter(|&offset| offset.saturating_add(size) <= whole) else {
        return Some(context.poison(ty));
    };
    let (part, within) = innermost(context, contents, offset, size, Some(ty));
    match context[part].kind {
        _ if context[part].ty == ty && within == 0 => Some(part),
        ConstKind::Zero if !matches!(context[ty], TypeData::X86Amx | TypeData::Target { .. }) => Some(context.zero(ty)),
        ConstKind::Undef => Some(context.undef(ty)),
        ConstKind::Poison => Some(context.poison(ty)),
        _ => from_bytes(context, part, within, ty),
    }
}

fn constant_contents(context: &Context, base: Const) -> Option<Const> {
    let ConstKind::Global(global) = context[base].kind else { return None };
    let GlobalKind::Variable(variable) = &context[global].kind else { return None };
    let may_be_replaced = context[global].linkage.is_interposable() || context[global].linkage == Linkage::Appending;
    variable.initializer.filter(|_| variable.is_constant && !variable.externally_initialized && !may_be_replaced)
}

/// The smallest part of `constant` that holds `size` bytes at `offset`, or the first of type `wanted`, and the offset
/// within that part.
fn innermost(
    context: &mut Context,
    mut constant: Const,
    mut offset: u64,
    size: u64,
    wanted: Option<Type>,
) -> (Const, u64) {
    while Some(context[constant].ty) != wanted
        && let Some((index, start)) = element_at(context, context[constant].ty, offset)
        && let Some(part) = context.element(constant, index)
        && context.store_size(context[part].ty).is_some_and(|room| offset - start + size <= room)
    {
        (constant, offset) = (part, offset - start);
    }
    (constant, offset)
}

/// The index and offset of the last element that starts at or before `offset`.
fn element_at(context: &Context, ty: Type, offset: u64) -> Option<(u64, u64)> {
    let stride = match context[ty] {
        TypeData::Array { element, .. } => context.alloc_size(element)?,
        TypeData::Vector { element, .. } => context.size_in_bits(element).filter(|bits| bits % 8 == 0)? / 8,
        _ => {
            let offsets = context.field_offsets(ty)?;
            let index = offsets.partition_point(|&start| start <= offset).checked_sub(1)?;
            return Some((index as u64, offsets[index]));
        }
    };
    let index = offset.checked_div(stride)?;
    Some((index, index * stride))
}

fn from_bytes(context: &mut Context, constant: Const, offset: u64, ty: Type) -> Option<Const> {
    let size = context.store_size(ty).filter(|&size| (1..=MAX_BYTES).contains(&size))?;
    let opcode = match context[context.scalar_type(ty)] {
        _ if context.size_in_bits(ty)? != size * 8 => return None,
        TypeData::Int(_) | TypeData::Float(_) => Opcode::BitCast,
        TypeData::Ptr { .. } if !context.is_vector(ty) => Opcode::IntToPtr,
        _ => return None,
    };
    let mut bytes = (offset..offset + size).map(|at| byte_at(context, constant, at)).collect::<Option<Vec<_>>>()?;
    if context.layout.big_endian {
        bytes.reverse();
    }
    let bits = context.int(Int::from_le_bytes(size as u32 * 8, &bytes));
    fold_operation(context, &InstData::new(opcode, ty), &[bits])
}

/// Padding and `undef` are taken as zero.
fn byte_at(context: &mut Context, constant: Const, offset: u64) -> Option<u8> {
    let (part, offset) = innermost(context, constant, offset, 1, None);
    let ty = context[part].ty;
    let bits = match &context[part].kind {
        ConstKind::Int(bits) if bits.width() % 8 == 0 => bits.clone(),
        &ConstKind::Float(bits) => Int::from_u128(context.float_kind(ty)?.bits(), bits),
        ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => return Some(0),
        ConstKind::Aggregate(_) if !context.is_vector(ty) => return Some(0),
        _ => return None,
    };
    let shift = if context.layout.big_endian { bits.width() - 8 - offset as u32 * 8 } else { offset as u32 * 8 };
    Some(bits.lshr(shift).low_u64() as u8)
}
