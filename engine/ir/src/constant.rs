//! Constants. Each has one form, so equal constants have equal ids.

use crate::{Block, Const, Context, Flags, Global, Int, Opcode, Symbol, Type, TypeData};

/// What a [`Const`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstData {
    pub ty: Type,
    pub kind: ConstKind,
}

/// The kinds of constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    Int(Int),
    /// The bits of a float, in its type's format.
    Float(u128),
    /// `null`, `none` or `zeroinitializer`. Never a scalar number.
    Zero,
    Undef,
    Poison,
    /// A struct, array or fixed vector that has no shorter form here.
    Aggregate(Box<[Const]>),
    /// An array of plain `i8`s, not all zero.
    Bytes(Box<[u8]>),
    /// A vector of one value that is not zero, `undef` or poison.
    Splat(Const),
    Global(Global),
    BlockAddress(Global, Block),
    DsoLocalEquivalent(Global),
    NoCfi(Global),
    PtrAuth(Box<[Const]>),
    Expr(Box<ConstExpr>),
    InlineAsm(Box<InlineAsm>),
}

/// A constant expression.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    pub opcode: Opcode,
    pub flags: Flags,
    pub operands: Box<[Const]>,
    /// The type that a `getelementptr` indexes.
    pub source: Option<Type>,
    pub inrange: Option<(Int, Int)>,
}

/// An inline assembly callee.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: Symbol,
    pub constraints: Symbol,
    pub side_effect: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwind: bool,
}

impl Const {
    pub const FALSE: Const = Const(0);
    pub const TRUE: Const = Const(1);

    pub(crate) fn known() -> impl Iterator<Item = ConstData> {
        (0..2).map(|bit| ConstData { ty: Type::I1, kind: ConstKind::Int(Int::new(1, bit)) })
    }
}

impl Context {
    /// The id of a constant. Aggregates, splats and zeros have their own constructors, which pick the one form.
    pub fn constant(&mut self, ty: Type, kind: ConstKind) -> Const {
        self.constants.intern(ConstData { ty, kind })
    }

    /// The globals that `constants` are made of, once for each time that one is named outside an aggregate that was
    /// met before.
    pub fn globals_in(&self, mut constants: Vec<Const>) -> Vec<Global> {
        use ConstKind::*;
        let (mut seen, mut globals) = (rustc_hash::FxHashSet::default(), Vec::new());
        while let Some(constant) = constants.pop() {
            match &self[constant].kind {
                &(Global(global) | BlockAddress(global, _) | DsoLocalEquivalent(global) | NoCfi(global)) => {
                    globals.push(global)
                }
                &Splat(lane) => constants.push(lane),
                Aggregate(parts) | PtrAuth(parts) if seen.insert(constant) => constants.extend(parts),
                Expr(expr) if seen.insert(constant) => constants.extend(&expr.operands),
                _ => {}
            }
        }
        globals
    }

    /// A scalar integer constant.
    pub fn int(&mut self, value: Int) -> Const {
        let ty = self.int_type(value.width());
        self.constant(ty, ConstKind::Int(value))
    }

    /// `undef` of type `ty`.
    pub fn undef(&mut self, ty: Type) -> Const {
        self.constant(ty, ConstKind::Undef)
    }

    /// `poison` of type `ty`.
    pub fn poison(&mut self, ty: Type) -> Const {
        self.constant(ty, ConstKind::Poison)
    }

    /// The constant of type `ty` with no bit set.
    pub fn zero(&mut self, ty: Type) -> Const {
        let kind = match self[ty] {
            TypeData::Int(width) => ConstKind::Int(Int::new(width, 0)),
            TypeData::Float(_) => ConstKind::Float(0),
            _ => ConstKind::Zero,
        };
        self.constant(ty, kind)
    }

    /// `element` in every lane of `ty`, or `element` itself if `ty` is no vector.
    pub fn splat(&mut self, ty: Type, element: Const) -> Const {
        if !self.is_vector(ty) {
            return element;
        }
        let kind = self.uniform_kind(&[element]).unwrap_or(ConstKind::Splat(element));
        self.constant(ty, kind)
    }

    /// An array of `i8`s.
    pub fn bytes(&mut self, ty: Type, bytes: &[u8]) -> Const {
        let kind = if bytes.iter().all(|&byte| byte == 0) { ConstKind::Zero } else { ConstKind::Bytes(bytes.into()) };
        self.constant(ty, kind)
    }

    /// A struct, array or fixed vector.
    pub fn aggregate(&mut self, ty: Type, elements: &[Const]) -> Const {
        let as_byte = |&element: &Const| Some(self.as_int(element)?.to_u64()? as u8);
        let kind = if let Some(kind) = self.uniform_kind(elements) {
            kind
        } else if self.is_vector(ty) && elements.iter().all(|&element| element == elements[0]) {
            ConstKind::Splat(elements[0])
        } else if matches!(self[ty], TypeData::Array { element: Type::I8, .. })
            && let Some(bytes) = elements.iter().map(as_byte).collect()
        {
            ConstKind::Bytes(bytes)
        } else {
            ConstKind::Aggregate(elements.into())
        };
        self.constant(ty, kind)
    }

    fn uniform_kind(&self, elements: &[Const]) -> Option<ConstKind> {
        if elements.iter().all(|&element| self.is_zero(element)) {
            return Some(ConstKind::Zero);
        }
        [ConstKind::Poison, ConstKind::Undef]
            .into_iter()
            .find(|kind| elements.iter().all(|&element| self[element].kind == *kind))
    }

    /// An element of a struct, array or vector constant, unless the constant is an expression.
    pub fn element(&mut self, aggregate: Const, index: u64) -> Option<Const> {
        let ty = self.element_type(self[aggregate].ty, index)?;
        let position = usize::try_from(index).ok();
        match &self[aggregate].kind {
            ConstKind::Zero => Some(self.zero(ty)),
            ConstKind::Undef => Some(self.undef(ty)),
            ConstKind::Poison => Some(self.poison(ty)),
            ConstKind::Splat(element) => Some(*element),
            ConstKind::Aggregate(elements) => elements.get(position?).copied(),
            ConstKind::Bytes(bytes) => bytes.get(position?).copied().map(|byte| self.int(Int::new(8, byte.into()))),
            _ => None,
        }
    }

    /// The value of a scalar integer constant.
    pub fn as_int(&self, constant: Const) -> Option<&Int> {
        if let ConstKind::Int(value) = &self[constant].kind { Some(value) } else { None }
    }

    /// Whether no bit of `constant` is set.
    pub fn is_zero(&self, constant: Const) -> bool {
        match &self[constant].kind {
            ConstKind::Int(value) => value.is_zero(),
            kind => matches!(kind, ConstKind::Zero | ConstKind::Float(0)),
        }
    }

    /// Whether the whole of `constant` is `undef` or poison.
    pub fn is_undef_or_poison(&self, constant: Const) -> bool {
        matches!(self[constant].kind, ConstKind::Undef | ConstKind::Poison)
    }
}
