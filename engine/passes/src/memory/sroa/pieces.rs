//! Where to cut a slot, and which type each piece has.

use std::ops::Range;

use backedge_ir::{Context, Type, TypeData};

use super::slices::{Role, Slices};
use crate::memory::forwarding::has_plain_bits;

/// Some bytes of a slot that become a slot of their own.
pub(super) struct Piece {
    pub bytes: Range<u64>,
    /// Its type, if every access takes all of it, so that it can be promoted.
    pub scalar: Option<Type>,
}

#[derive(Default)]
struct Evidence {
    is_read: bool,
    is_cut_through: bool,
    /// The type in which loads and stores take all of it.
    ty: Option<Type>,
}

/// The pieces that something reads, in order.
pub(super) fn pieces(context: &mut Context, slices: &Slices) -> Vec<Piece> {
    let cuts = cuts(context, slices);
    let mut evidence: Vec<_> = cuts.iter().map(|_| Evidence::default()).collect();
    for access in slices.accesses.iter().filter(|access| !access.bytes.is_empty()) {
        let first = cuts.partition_point(|&cut| cut <= access.bytes.start) - 1;
        for (bounds, seen) in
            cuts[first..].windows(2).take_while(|bounds| bounds[0] < access.bytes.end).zip(&mut evidence[first..])
        {
            seen.is_read |= matches!(access.role, Role::Load(_) | Role::CopyFrom);
            seen.is_cut_through |= access.bytes.start > bounds[0] || access.bytes.end < bounds[1];
            if let Role::Load(ty) | Role::Store(ty) = access.role {
                let ty = if access.bytes == (bounds[0]..bounds[1]) || seen.is_cut_through {
                    ty
                } else {
                    context.int_type(8 * (bounds[1] - bounds[0]) as u32)
                };
                let common = seen.ty.map_or(Some(ty), |other| common_type(context, other, ty));
                seen.is_cut_through |= common.is_none();
                seen.ty = common;
            }
        }
    }
    let piece = |(bounds, seen): (&[u64], Evidence)| {
        let bytes = bounds[0]..bounds[1];
        let is_filled = || slices.accesses.iter().any(|access| access.role == Role::Fill);
        let ty = seen.ty.or_else(|| field_at(context, slices.allocated, &bytes));
        let scalar = ty.filter(|&ty| !seen.is_cut_through && (has_plain_bits(context, ty) || !is_filled()));
        seen.is_read.then_some(Piece { bytes, scalar })
    };
    cuts.windows(2).zip(evidence).filter_map(piece).collect()
}

/// Every place where an access begins or ends, except inside one that cannot be pieced together.
fn cuts(context: &Context, slices: &Slices) -> Vec<u64> {
    let mut cuts: Vec<_> = slices.accesses.iter().flat_map(|access| [access.bytes.start, access.bytes.end]).collect();
    tiny_sort::unstable::sort(&mut cuts);
    cuts.dedup();
    let mut is_allowed = vec![true; cuts.len()];
    for access in &slices.accesses {
        if matches!(access.role, Role::Load(ty) | Role::Store(ty) if !is_divisible(context, ty)) {
            let inside = cuts.partition_point(|&cut| cut <= access.bytes.start)
                ..cuts.partition_point(|&cut| cut < access.bytes.end);
            inside.for_each(|index| is_allowed[index] = false);
        }
    }
    cuts.into_iter().zip(is_allowed).filter_map(|(cut, is_allowed)| is_allowed.then_some(cut)).collect()
}

/// A pointer would lose its provenance in parts, and a vector would spread poison between its lanes.
fn is_divisible(context: &Context, ty: Type) -> bool {
    matches!(context[ty], TypeData::Int(_) | TypeData::Float(_))
        && has_plain_bits(context, ty)
        && context.size_in_bits(ty).is_some_and(|bits| bits % 8 == 0)
}

/// A type that can stand for two of one size without loss.
fn common_type(context: &Context, one: Type, other: Type) -> Option<Type> {
    let is_castable = |ty| is_divisible(context, ty) || ty == Type::PTR;
    if one == other {
        Some(one)
    } else {
        (is_castable(one) && is_castable(other)).then(|| {
            if other == Type::PTR || context.int_width(one).is_none() && one != Type::PTR { other } else { one }
        })
    }
}

/// The scalar field of `ty` that is exactly these bytes.
fn field_at(context: &Context, mut ty: Type, bytes: &Range<u64>) -> Option<Type> {
    let mut offset = bytes.start;
    while !has_plain_bits(context, ty) {
        let index = match fields(context, ty) {
            Some(offsets) => offsets.partition_point(|&start| start <= offset).checked_sub(1)? as u64,
            None => 0,
        };
        let inner = context.element_type(ty, index)?;
        offset = match fields(context, ty) {
            Some(offsets) => offset - offsets[index as usize],
            None => offset.checked_rem(context.alloc_size(inner)?)?,
        };
        ty = inner;
    }
    (offset == 0 && context.size_in_bits(ty) == Some(8 * (bytes.end - bytes.start))).then_some(ty)
}

/// The offsets of the fields of `ty`, if it is a struct.
pub(super) fn fields(context: &Context, ty: Type) -> Option<&[u64]> {
    context.struct_body(ty).and(context.field_offsets(ty))
}
