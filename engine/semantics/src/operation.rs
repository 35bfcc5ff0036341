//! A pure instruction, decoded once so that it can be evaluated many times without its module.

use backedge_ir::{
    Body, Const, ConstExpr, Context, Detail, Flags, FloatKind, FloatPredicate, Inst, InstData, Int, IntPredicate,
    Intrinsic, Opcode, Traits, Type, TypeData, Value,
};

use crate::{
    Datum, Fault, MAX_ELEMENTS, Pointer, Provenance,
    address::{Step, steps},
    intrinsic,
};

/// What a pure instruction computes from its operands.
#[derive(Clone, Debug)]
pub struct Operation {
    pub(crate) kind: Kind,
    pub(crate) flags: Flags,
    pub(crate) result: Shape,
    /// Of the first operand.
    pub(crate) operand: Shape,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Integer(Opcode),
    Float(Opcode),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Cast(Opcode),
    BitCast {
        big_endian: bool,
    },
    Select,
    /// Holds a zero of the type, as the pattern to fill.
    Freeze(Datum),
    Address {
        steps: Box<[Step]>,
        index_width: u32,
    },
    ExtractElement,
    InsertElement,
    Shuffle,
    ExtractValue(Box<[u32]>),
    /// Each index, with the number of elements at its level.
    InsertValue(Box<[(u32, u32)]>),
    Intrinsic(Intrinsic),
}

/// A type as far as evaluation needs it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub scalar: Scalar,
    /// `None` unless it is a vector.
    pub lanes: Option<u32>,
}

/// The type of a scalar, or of the lanes of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Int(u32),
    Float(FloatKind),
    /// With its width.
    Pointer(u32),
    Other,
}

impl Scalar {
    /// What `ty` is, if it is a scalar.
    pub fn of(context: &Context, ty: Type) -> Self {
        match context[ty] {
            TypeData::Int(width) => Self::Int(width),
            TypeData::Float(kind) => Self::Float(kind),
            TypeData::Ptr { address_space } if context.layout.pointer_width(address_space) <= 64 => {
                Self::Pointer(context.layout.pointer_width(address_space))
            }
            _ => Self::Other,
        }
    }

    /// The number of bits; 1 for what has none.
    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) | Self::Pointer(width) => width,
            Self::Float(kind) => kind.bits(),
            Self::Other => 1,
        }
    }

    /// The value with these bits, truncated or zero-extended. A pointer made so reaches no object.
    pub fn datum(self, bits: Int) -> Result<Datum, Fault> {
        let bits = bits.resize(self.width(), false);
        match self {
            Self::Int(_) | Self::Float(_) => Ok(Datum::Bits(bits)),
            Self::Pointer(_) => Ok(Datum::Pointer(Pointer { address: bits.low_u64(), provenance: Provenance::NONE })),
            Self::Other => Err(Fault::Unsupported("a value of a scalable or target-specific type")),
        }
    }
}

impl Shape {
    fn of(context: &Context, ty: Type) -> Option<Self> {
        let lanes = match context[ty] {
            TypeData::Vector { len, scalable, .. } if scalable || u64::from(len) > MAX_ELEMENTS => return None,
            TypeData::Vector { len, .. } => Some(len),
            _ => None,
        };
        Some(Self { scalar: Scalar::of(context, context.scalar_type(ty)), lanes })
    }
}

impl Operation {
    /// What `inst` computes from its operands, or a call from its arguments. `None` unless it is pure and we know it.
    pub fn of(context: &Context, body: &Body, inst: Inst) -> Option<Self> {
        let type_of = |value: &Value| body.type_of(context, *value);
        let data = &body[inst];
        match data.detail {
            Detail::Call(_) => {
                let first = type_of(body.call_arguments(context, inst).first()?);
                Self::intrinsic(context, body.intrinsic(context, inst)?, data, first)
            }
            Detail::Source(source) => {
                let indices = body.operands(inst)[1..].iter().map(|index| index.as_const());
                Self::address(context, data.flags, data.ty, source, indices)
            }
            _ => Self::new(context, data, type_of(body.operands(inst).first()?)),
        }
    }

    /// What a constant expression of type `ty` computes.
    pub fn of_expression(context: &Context, ty: Type, expression: &ConstExpr) -> Option<Self> {
        let ConstExpr { opcode, flags, ref operands, source, .. } = *expression;
        match source {
            Some(source) => Self::address(context, flags, ty, source, operands[1..].iter().copied().map(Some)),
            None => Self::new(context, &InstData { flags, ..InstData::new(opcode, ty) }, context[operands[0]].ty),
        }
    }

    /// What an instruction other than a call or `getelementptr` computes, given the type of its first operand.
    pub fn new(context: &Context, data: &InstData, operand: Type) -> Option<Self> {
        use Opcode::*;
        let kind = match (data.opcode, data.detail) {
            (FNeg | FAdd | FSub | FMul | FDiv | FRem, _) => Kind::Float(data.opcode),
            (opcode, _) if opcode.is(Traits::BINARY) => Kind::Integer(opcode),
            (BitCast, _) => Kind::BitCast { big_endian: context.layout.big_endian },
            (opcode, _) if opcode.is(Traits::CAST) => Kind::Cast(opcode),
            (_, Detail::ICmp(predicate)) => Kind::ICmp(predicate),
            (_, Detail::FCmp(predicate)) => Kind::FCmp(predicate),
            (Select, _) => Kind::Select,
            (Freeze, _) => Kind::Freeze(Datum::zero(context, data.ty).ok()?),
            (ExtractElement, _) => Kind::ExtractElement,
            (InsertElement, _) => Kind::InsertElement,
            (ShuffleVector, _) => Kind::Shuffle,
            (ExtractValue, Detail::Indices(path)) => Kind::ExtractValue(context[path].into()),
            (InsertValue, Detail::Indices(path)) => {
                let mut ty = data.ty;
                Datum::elements_in(context, ty).ok()?;
                let levels = context[path].iter().map(|&index| {
                    let count = context.element_count(ty)?;
                    ty = context.element_type(ty, index.into())?;
                    Some((index, count as u32))
                });
                Kind::InsertValue(levels.collect::<Option<_>>()?)
            }
            _ => return None,
        };
        Self::with_kind(context, kind, data.flags, data.ty, operand)
    }

    /// What a call of `intrinsic` computes, given the type of its first argument.
    pub fn intrinsic(context: &Context, intrinsic: Intrinsic, call: &InstData, argument: Type) -> Option<Self> {
        intrinsic::family(intrinsic)?;
        Self::with_kind(context, Kind::Intrinsic(intrinsic), call.flags, call.ty, argument)
    }

    fn address(
        context: &Context,
        flags: Flags,
        ty: Type,
        source: Type,
        indices: impl Iterator<Item = Option<Const>>,
    ) -> Option<Self> {
        let index_width = context.layout.index_width(context.address_space(context.scalar_type(ty))?);
        let kind = Kind::Address { steps: steps(context, source, indices)?.into_boxed_slice(), index_width };
        Self::with_kind(context, kind, flags, ty, ty).filter(|operation| operation.result.scalar != Scalar::Other)
    }

    fn with_kind(context: &Context, kind: Kind, flags: Flags, result: Type, operand: Type) -> Option<Self> {
        Some(Self { kind, flags, result: Shape::of(context, result)?, operand: Shape::of(context, operand)? })
    }

    /// Roughly how many word-sized steps one evaluation takes.
    pub fn cost(&self) -> u64 {
        let of =
            |shape: Shape| u64::from(shape.lanes.unwrap_or(1)) * u64::from(shape.scalar.width().div_ceil(64)).pow(2);
        let copied = match &self.kind {
            Kind::InsertValue(levels) => levels.iter().map(|&(_, count)| u64::from(count) / 8).sum(),
            _ => 0,
        };
        of(self.result).max(of(self.operand)) + copied
    }
}
