//! Small questions about instructions and constants that passes of several families ask.

use backedge_ir::{
    Access, Align, Const, ConstKind, Context, Detail, InstData, Opcode, Type, TypeData, all_the_same, sym,
};

/// A load or store that is neither volatile nor atomic.
pub(crate) fn plain_access(opcode: Opcode, ty: Type, align: Align) -> InstData {
    let access = Access { align, ordering: None, failure_ordering: None, operation: None, scope: sym::EMPTY };
    InstData { detail: Detail::Access(access), ..InstData::new(opcode, ty) }
}

/// The opposite predicate, if `detail` is that of a comparison.
pub(crate) fn inverse_predicate(detail: Detail) -> Option<Detail> {
    match detail {
        Detail::ICmp(predicate) => Some(Detail::ICmp(predicate.inverse())),
        Detail::FCmp(predicate) => Some(Detail::FCmp(predicate.inverse())),
        _ => None,
    }
}

/// The one byte that all of `constant` is made of, so that a `memset` can write it.
pub(crate) fn repeated_byte(context: &Context, constant: Const) -> Option<u8> {
    let ty = context[constant].ty;
    // In other address spaces a null pointer need not be all zeros.
    let has_bytes = !matches!(context[ty], TypeData::Target { .. } | TypeData::Ptr { address_space: 1.. });
    let bytes = context.size_in_bits(ty).filter(|bits| has_bytes && bits % 8 == 0)? / 8;
    match &context[constant].kind {
        ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => Some(0),
        ConstKind::Int(int) => all_the_same(int.to_le_bytes().into_iter()),
        ConstKind::Float(bits) => all_the_same(bits.to_le_bytes().into_iter().take(bytes as usize)),
        ConstKind::Bytes(bytes) => all_the_same(bytes.iter().copied()),
        &ConstKind::Splat(element) => repeated_byte(context, element),
        ConstKind::Aggregate(elements) => all_the_same(elements.iter().map(|&it| repeated_byte(context, it)))?,
        _ => None,
    }
}
