//! The values that a running program holds.

use std::rc::Rc;

use backedge_ir::{Const, ConstKind, Context, Int, Type};

use crate::{Fault, Scalar};

/// The most elements that one value may have, at all depths together.
pub const MAX_ELEMENTS: u64 = 1 << 16;
/// How deep one value may be nested. Named structs can hold each other to any depth, and values are walked recursively.
const MAX_DEPTH: u32 = 128;

/// A value. Its type is kept by whoever holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Datum {
    /// An integer, or the bits of a float.
    Bits(Int),
    Pointer(Pointer),
    /// Of any type; every element of an aggregate is then poison.
    Poison,
    /// Of any type, likewise.
    Undef,
    /// A struct, array or vector.
    Elements(Rc<[Datum]>),
    /// A constant that can be moved about but not looked into, such as an address that only the linker knows.
    Opaque(Const),
}

/// An address, and the object that it may be used to reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub address: u64,
    pub provenance: Provenance,
}

/// Names an object. The [`Environment`](crate::Environment) gives the numbers their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Provenance(pub u32);

impl Provenance {
    /// Of `null`, and of whatever is computed from it.
    pub const NONE: Self = Self(0);
}

impl Pointer {
    pub const NULL: Self = Self { address: 0, provenance: Provenance::NONE };

    /// The pointer `bytes` further on.
    pub fn plus(self, bytes: u64) -> Self {
        Self { address: self.address.wrapping_add(bytes), ..self }
    }
}

pub(crate) const TOO_LARGE: Fault = Fault::Unsupported("a value with too many elements");

impl Datum {
    /// An integer of `width` bits.
    #[inline]
    pub fn int(width: u32, value: u64) -> Self {
        Self::Bits(Int::new(width, value))
    }

    /// The bits of an integer or float that is neither `undef` nor poison.
    #[inline]
    pub fn as_bits(&self) -> Option<&Int> {
        if let Self::Bits(bits) = self { Some(bits) } else { None }
    }

    /// An element of an aggregate. Anything else stands for all of its elements.
    pub fn element(&self, index: usize) -> &Datum {
        if let Self::Elements(elements) = self { &elements[index] } else { self }
    }

    /// Whether no part of it is `undef` or poison.
    pub fn is_defined(&self) -> bool {
        match self {
            Self::Poison | Self::Undef => false,
            Self::Elements(elements) => elements.iter().all(Self::is_defined),
            _ => true,
        }
    }

    /// A value of type `ty` whose scalars `scalar` makes, in order.
    pub fn build(
        context: &Context,
        ty: Type,
        scalar: &mut dyn FnMut(Type) -> Result<Datum, Fault>,
    ) -> Result<Datum, Fault> {
        Self::elements_in(context, ty)?;
        Self::build_parts(context, ty, scalar)
    }

    fn build_parts(
        context: &Context,
        ty: Type,
        scalar: &mut dyn FnMut(Type) -> Result<Datum, Fault>,
    ) -> Result<Datum, Fault> {
        let Some(count) = context.element_count(ty) else { return scalar(ty) };
        let types = (0..count).filter_map(|index| context.element_type(ty, index));
        types.map(|element| Self::build_parts(context, element, scalar)).collect()
    }

    /// How many elements a value of type `ty` has at all depths together, unless it is too large to hold.
    pub fn elements_in(context: &Context, ty: Type) -> Result<u64, Fault> {
        fn count(context: &Context, ty: Type, depth: u32, room: &mut u64) -> Option<()> {
            let Some(elements) = context.element_count(ty) else { return Some(()) };
            *room = room.checked_sub(elements).filter(|_| depth < MAX_DEPTH)?;
            let mut types = (0..elements).filter_map(|index| context.element_type(ty, index));
            types.try_for_each(|element| count(context, element, depth + 1, room))
        }
        let mut room = MAX_ELEMENTS;
        count(context, ty, 0, &mut room).map(|()| MAX_ELEMENTS - room).ok_or(TOO_LARGE)
    }

    /// The value of type `ty` with no bit set.
    pub fn zero(context: &Context, ty: Type) -> Result<Datum, Fault> {
        Self::build(context, ty, &mut |ty| Scalar::of(context, ty).datum(Int::new(1, 0)))
    }

    /// The value of a constant. `symbolic` gives that of each part that is an address or an expression.
    pub fn of_constant(
        context: &Context,
        constant: Const,
        symbolic: &mut dyn FnMut(Const) -> Result<Datum, Fault>,
    ) -> Result<Datum, Fault> {
        let ty = context[constant].ty;
        if context.element_count(ty).is_some() && !context.is_undef_or_poison(constant) {
            // Shared parts can make a short constant stand for a vast value.
            Self::elements_in(context, ty)?;
        }
        Self::convert(context, constant, symbolic)
    }

    fn convert(
        context: &Context,
        constant: Const,
        symbolic: &mut dyn FnMut(Const) -> Result<Datum, Fault>,
    ) -> Result<Datum, Fault> {
        let ty = context[constant].ty;
        match &context[constant].kind {
            ConstKind::Int(value) => Ok(Self::Bits(value.clone())),
            &ConstKind::Float(bits) => Ok(Self::Bits(Int::from_u128(Scalar::of(context, ty).width(), bits))),
            ConstKind::Zero => Ok(Self::zero(context, ty).unwrap_or(Self::Opaque(constant))),
            ConstKind::Undef => Ok(Self::Undef),
            ConstKind::Poison => Ok(Self::Poison),
            ConstKind::Aggregate(parts) => parts.iter().map(|&part| Self::convert(context, part, symbolic)).collect(),
            ConstKind::Bytes(bytes) => Ok(bytes.iter().map(|&byte| Self::int(8, byte.into())).collect()),
            &ConstKind::Splat(lane) if let Some(count) = context.element_count(ty) => {
                Ok(std::iter::repeat_n(Self::convert(context, lane, symbolic)?, count as usize).collect())
            }
            _ => symbolic(constant),
        }
    }
}

impl FromIterator<Datum> for Datum {
    fn from_iter<I: IntoIterator<Item = Datum>>(elements: I) -> Self {
        Self::Elements(elements.into_iter().collect())
    }
}

impl From<bool> for Datum {
    #[inline]
    fn from(value: bool) -> Self {
        Self::Bits(value.into())
    }
}

/// `None` is poison.
impl From<Option<Int>> for Datum {
    #[inline]
    fn from(bits: Option<Int>) -> Self {
        bits.map_or(Self::Poison, Self::Bits)
    }
}
