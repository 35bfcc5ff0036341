//! Gives each piece a slot, and each access one access for each piece that it touches.

use std::ops::Range;

use backedge_ir::{
    Access, Align, AttrSet, AttrValue, Attribute, Detail, Flags, Inst, InstData, Int, Opcode, Position, Type, TypeData,
    Value, sym,
};
use backedge_rewrite::{Derived, Editor, View};

use super::{
    pieces::Piece,
    slices::{Role, Slice, Slices},
};
use crate::{instructions::plain_access, memory::forwarding::Builder};

/// An address, and what is known of its alignment.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pointer: Value,
    align: Align,
}

impl Place {
    /// Where a load or store goes.
    pub fn accessed_by(view: &View<'_>, access: Inst) -> Self {
        let Detail::Access(Access { align, .. }) = view.body()[access].detail else {
            unreachable!("a load or store has an alignment")
        };
        Self { pointer: *view.body().operands(access).last().expect("it has an address"), align }
    }

    fn argument(view: &View<'_>, call: Inst, index: usize) -> Self {
        let attributes = view.body().call_signature(view.context(), call).expect("it is a call").param_attrs[index];
        let stated = if let Some(&AttrValue::Int(bytes)) = view.context().attribute(attributes, sym::ALIGN) {
            Align::new(bytes)
        } else {
            None
        };
        Self { pointer: view.body().operand(call, index + 1), align: stated.unwrap_or(Align::ONE) }
    }

    pub fn at(self, edit: &mut Editor<'_, '_>, offset: u64, before: Inst) -> Self {
        if offset == 0 {
            return self;
        }
        let data = InstData {
            detail: Detail::Source(Type::I8),
            flags: Flags::INBOUNDS | Flags::NUSW,
            ..InstData::new(Opcode::GetElementPtr, edit.type_of(self.pointer))
        };
        let distance = edit.context_mut().int(Int::new(64, offset)).into();
        Self {
            pointer: edit.emit(data, &[self.pointer, distance], "", before).into(),
            align: align_at(self.align, offset),
        }
    }

    pub fn load(self, edit: &mut Editor<'_, '_>, ty: Type, before: Inst) -> Value {
        edit.emit(plain_access(Opcode::Load, ty, self.align), &[self.pointer], "", before).into()
    }

    pub fn store(self, edit: &mut Editor<'_, '_>, value: Value, before: Inst) {
        edit.emit(plain_access(Opcode::Store, Type::VOID, self.align), &[value, self.pointer], "", before);
    }
}

fn align_at(align: Align, offset: u64) -> Align {
    Align::new(offset & offset.wrapping_neg()).map_or(align, |own| own.min(align))
}

/// What one access has in common with one piece.
struct Overlap {
    /// The bytes, counted from the start of the access.
    bytes: Range<u64>,
    place: Place,
    scalar: Option<Type>,
}

/// Gives the new slots.
pub(super) fn rewrite(edit: &mut Editor<'_, '_>, slices: &Slices, pieces: &[Piece]) -> Vec<Inst> {
    let slots: Vec<_> = pieces.iter().map(|piece| new_slot(edit, slices.slot, piece)).collect();
    for access in &slices.accesses {
        let first = pieces.partition_point(|piece| piece.bytes.end <= access.bytes.start);
        let touched = pieces[first..]
            .iter()
            .zip(&slots[first..])
            .take_while(|(piece, _)| piece.bytes.start < access.bytes.end && !access.bytes.is_empty());
        let overlap = |(piece, slot): (&Piece, &Place)| {
            let (start, end) = (piece.bytes.start.max(access.bytes.start), piece.bytes.end.min(access.bytes.end));
            let place = slot.at(edit, start - piece.bytes.start, access.user);
            Overlap { bytes: start - access.bytes.start..end - access.bytes.start, place, scalar: piece.scalar }
        };
        let overlaps: Vec<_> = touched.map(overlap).collect();
        match access.role {
            Role::Load(ty) => {
                let value = gather(edit, access, ty, &overlaps);
                edit.replace_uses(access.user, value);
            }
            _ => overlaps.iter().for_each(|overlap| transfer(edit, access, overlap)),
        }
        edit.erase(access.user);
    }
    slices.others.iter().rev().chain([&slices.slot]).for_each(|&inst| edit.erase(inst));
    slots.into_iter().filter_map(|place| place.pointer.as_inst()).collect()
}

fn new_slot(edit: &mut Editor<'_, '_>, whole: Inst, piece: &Piece) -> Place {
    let (data, count) = (edit.body()[whole], edit.body().operand(whole, 0));
    let Detail::Alloca { align, .. } = data.detail else { unreachable!("a slot is an alloca") };
    let align = align_at(align, piece.bytes.start);
    let len = piece.bytes.end - piece.bytes.start;
    let allocated =
        piece.scalar.unwrap_or_else(|| edit.context_mut().intern_type(TypeData::Array { len, element: Type::I8 }));
    let (data, suffix) = (
        InstData { detail: Detail::Alloca { allocated, align }, ..InstData::new(Opcode::Alloca, data.ty) },
        format!(".sroa.{}", piece.bytes.start),
    );
    Place { pointer: edit.insert(data, Derived::from(whole, &suffix), &[count], Position::Before(whole)).into(), align }
}

/// The type in which an access of type `ty` moves its share of a piece.
fn moved_type(edit: &mut Editor<'_, '_>, access: &Slice, ty: Type, overlap: &Overlap) -> Type {
    let len = overlap.bytes.end - overlap.bytes.start;
    overlap.scalar.unwrap_or_else(|| {
        if len == access.bytes.end - access.bytes.start { ty } else { edit.context_mut().int_type(8 * len as u32) }
    })
}

fn gather(edit: &mut Editor<'_, '_>, access: &Slice, ty: Type, overlaps: &[Overlap]) -> Value {
    let load = access.user;
    let load_part = |overlap: &Overlap| {
        let moved = moved_type(edit, access, ty, overlap);
        (overlap.bytes.start, overlap.place.load(edit, moved, load))
    };
    let parts: Vec<_> = overlaps.iter().map(load_part).collect();
    match parts[..] {
        [] => edit.context_mut().undef(ty).into(),
        [(_, whole)] => Builder::before(edit, load).part(whole, 0, ty),
        _ => Builder::before(edit, load).joined(&parts, ty),
    }
}

fn transfer(edit: &mut Editor<'_, '_>, access: &Slice, overlap: &Overlap) {
    let (user, start) = (access.user, overlap.bytes.start);
    let other_end = |edit: &mut Editor<'_, '_>, index| Place::argument(edit, user, index).at(edit, start, user);
    match (access.role, overlap.scalar) {
        (Role::Store(ty), _) => {
            let (whole, moved) = (edit.body().operand(user, 0), moved_type(edit, access, ty, overlap));
            let part = Builder::before(edit, user).part(whole, start, moved);
            overlap.place.store(edit, part, user);
        }
        (Role::Fill, Some(ty)) => {
            let byte = edit.body().operand(user, 2);
            let is_zero = byte.as_const().is_some_and(|byte| edit.context().is_zero(byte));
            let filled = if is_zero {
                edit.context_mut().zero(ty).into()
            } else {
                Builder::before(edit, user).repeated(byte, ty)
            };
            overlap.place.store(edit, filled, user);
        }
        (Role::CopyInto, Some(ty)) => {
            let value = other_end(edit, 1).load(edit, ty, user);
            overlap.place.store(edit, value, user);
        }
        (Role::CopyFrom, Some(ty)) => {
            let value = overlap.place.load(edit, ty, user);
            other_end(edit, 0).store(edit, value, user);
        }
        (Role::Fill, None) => shorter_call(edit, user, &[overlap.place], overlap),
        (Role::CopyInto, None) => {
            let source = other_end(edit, 1);
            shorter_call(edit, user, &[overlap.place, source], overlap);
        }
        (Role::CopyFrom, None) => {
            let destination = other_end(edit, 0);
            shorter_call(edit, user, &[destination, overlap.place], overlap);
        }
        (Role::Load(_), _) => unreachable!("a load is gathered"),
    }
}

/// A copy of a `memset` or `memcpy` with other addresses, for the bytes of `overlap` alone.
fn shorter_call(edit: &mut Editor<'_, '_>, call: Inst, places: &[Place], overlap: &Overlap) {
    let mut signature = edit.body().call_signature(edit.context(), call).expect("it is a call").clone();
    signature.param_attrs.fill(AttrSet::EMPTY);
    for (attributes, place) in signature.param_attrs.iter_mut().zip(places) {
        *attributes =
            edit.context_mut().attr_set(&[Attribute { key: sym::ALIGN, value: AttrValue::Int(place.align.bytes()) }]);
    }
    let data = InstData {
        detail: Detail::Call(edit.context_mut().signature(signature)),
        ..InstData::new(Opcode::Call, Type::VOID)
    };
    let mut operands = edit.body().operands(call).to_vec();
    operands[1..].iter_mut().zip(places).for_each(|(operand, place)| *operand = place.pointer);
    let width = edit.context().int_width(edit.type_of(operands[3])).expect("a length is an integer");
    operands[3] = edit.context_mut().int(Int::new(width, overlap.bytes.end - overlap.bytes.start)).into();
    edit.emit(data, &operands, "", call);
}
