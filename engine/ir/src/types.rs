//! Types.

use strum::{EnumString, IntoStaticStr};

use crate::{Context, Name, NamedStruct, Symbol, Type};

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    #[strum(serialize = "x86_fp80")]
    X86Fp80,
    Fp128,
    #[strum(serialize = "ppc_fp128")]
    PpcFp128,
}

impl FloatKind {
    /// The width of the format.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }
}

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeData {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int(u32),
    Float(FloatKind),
    Ptr { address_space: u32 },
    Array { len: u64, element: Type },
    Vector { len: u32, element: Type, scalable: bool },
    Struct(StructBody),
    Named(NamedStruct),
    Function(FunctionType),
    Target { name: Symbol, types: Box<[Type]>, ints: Box<[u32]> },
}

/// The fields of a struct.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructBody {
    pub fields: Box<[Type]>,
    pub packed: bool,
}

/// An identified struct. It has no body if it is opaque.
#[derive(Clone, Debug)]
pub struct NamedStructData {
    pub name: Name,
    pub body: Option<StructBody>,
    /// Whether the text did not define it. Then its body is a stand-in, and its size and offsets are unknown.
    pub is_unknown: bool,
    /// Where the text defines it, in bytes.
    pub position: u32,
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub params: Box<[Type]>,
    pub variadic: bool,
}

macro_rules! known_types {
    ($($index:literal $name:ident = $data:expr,)*) => {
        impl Type {
            $(pub const $name: Type = Type($index);)*

            pub(crate) fn known() -> impl Iterator<Item = TypeData> {
                [$($data),*].into_iter()
            }
        }
    };
}

known_types! {
    0 VOID = TypeData::Void,
    1 LABEL = TypeData::Label,
    2 METADATA = TypeData::Metadata,
    3 TOKEN = TypeData::Token,
    4 PTR = TypeData::Ptr { address_space: 0 },
    5 I1 = TypeData::Int(1),
    6 I8 = TypeData::Int(8),
    7 I16 = TypeData::Int(16),
    8 I32 = TypeData::Int(32),
    9 I64 = TypeData::Int(64),
    10 FLOAT = TypeData::Float(FloatKind::Float),
    11 DOUBLE = TypeData::Float(FloatKind::Double),
}

impl Context {
    /// The id of a type.
    pub fn intern_type(&mut self, data: TypeData) -> Type {
        let ty = self.types.intern(data);
        self.type_layouts.resize_with(self.types.len(), Default::default);
        ty
    }

    /// The integer type of `width` bits.
    pub fn int_type(&mut self, width: u32) -> Type {
        match width {
            1 => Type::I1,
            8 => Type::I8,
            16 => Type::I16,
            32 => Type::I32,
            64 => Type::I64,
            _ => self.intern_type(TypeData::Int(width)),
        }
    }

    /// The width of `ty`, if it is a scalar integer.
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        if let TypeData::Int(width) = self[ty] { Some(width) } else { None }
    }

    /// The format of `ty`, if it is a scalar float.
    pub fn float_kind(&self, ty: Type) -> Option<FloatKind> {
        if let TypeData::Float(kind) = self[ty] { Some(kind) } else { None }
    }

    /// The address space of `ty`, if it is a scalar pointer.
    pub fn address_space(&self, ty: Type) -> Option<u32> {
        if let TypeData::Ptr { address_space } = self[ty] { Some(address_space) } else { None }
    }

    /// Whether `ty` is a vector, fixed or scalable.
    pub fn is_vector(&self, ty: Type) -> bool {
        matches!(self[ty], TypeData::Vector { .. })
    }

    /// The element of a vector, or else `ty` itself.
    pub fn scalar_type(&self, ty: Type) -> Type {
        if let TypeData::Vector { element, .. } = self[ty] { element } else { ty }
    }

    /// `scalar`, or a vector of it if `shape` is a vector.
    pub fn shaped_like(&mut self, shape: Type, scalar: Type) -> Type {
        match self[shape] {
            TypeData::Vector { len, scalable, .. } => {
                self.intern_type(TypeData::Vector { len, element: scalar, scalable })
            }
            _ => scalar,
        }
    }

    /// The fields of a literal or identified struct that is not opaque.
    pub fn struct_body(&self, ty: Type) -> Option<&StructBody> {
        match &self[ty] {
            TypeData::Struct(body) => Some(body),
            &TypeData::Named(named) => self.structs[named].body.as_ref(),
            _ => None,
        }
    }

    /// How many elements a struct, array or fixed vector has.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        match self[ty] {
            TypeData::Array { len, .. } => Some(len),
            TypeData::Vector { len, scalable, .. } => (!scalable).then_some(len.into()),
            _ => self.struct_body(ty).map(|body| body.fields.len() as u64),
        }
    }

    /// The type of an element. Only a struct's index is checked against its length.
    pub fn element_type(&self, ty: Type, index: u64) -> Option<Type> {
        match self[ty] {
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => Some(element),
            _ => self.struct_body(ty)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The result and parameters of `ty`, if it is a function type.
    pub fn function_type(&self, ty: Type) -> Option<&FunctionType> {
        if let TypeData::Function(function) = &self[ty] { Some(function) } else { None }
    }
}
