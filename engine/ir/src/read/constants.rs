//! Constants other than expressions.

use super::{Parsed, Reader, scanner::Failure};
use crate::{Const, ConstKind, InlineAsm, Int, Opcode, Type, TypeData};

pub(super) const RECENT_INTS: usize = 512;

impl Reader<'_> {
    /// A type and a constant of it.
    pub(super) fn typed_constant(&mut self) -> Parsed<Const> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Const> {
        let kind = match (self.scan.peek(), &self.context[ty]) {
            (b'0'..=b'9' | b'-', &TypeData::Int(width)) => {
                return self.integer(width).map(|value| self.int_constant(ty, value));
            }
            (b'0'..=b'9' | b'-' | b'+', &TypeData::Float(kind)) => ConstKind::Float(self.float(kind)?),
            (b'@', &TypeData::Ptr { address_space }) => return self.global_address(address_space),
            (b'[' | b'<' | b'{', _) => return self.nested(|reader| reader.aggregate(ty)),
            _ => return self.keyword_constant(ty),
        };
        Ok(self.context.constant(ty, kind))
    }

    /// Most integers repeat a recent one, which is quicker to find here than in the context.
    #[inline]
    pub(super) fn int_constant(&mut self, ty: Type, value: Int) -> Const {
        let Some(word) = value.to_u64() else { return self.context.int(value) };
        let recent = &mut self.recent_ints[(word as usize).wrapping_add(ty.0 as usize * 77) % RECENT_INTS];
        if (recent.0, recent.1) != (word, ty) {
            *recent = (word, ty, self.context.constant(ty, ConstKind::Int(value)));
        }
        recent.2
    }

    fn keyword_constant(&mut self, ty: Type) -> Parsed<Const> {
        let (start, word) = (self.scan.at, self.scan.word());
        let is_pointer = self.context.address_space(ty).is_some();
        let has_values = ty != Type::LABEL && ty != Type::METADATA;
        let simple = match word {
            "true" if ty == Type::I1 => Const::TRUE,
            "false" if ty == Type::I1 => Const::FALSE,
            "null" if is_pointer => self.context.zero(ty),
            "none" if ty == Type::TOKEN => self.context.zero(ty),
            "zeroinitializer" if has_values => self.context.zero(ty),
            "undef" if has_values => self.context.undef(ty),
            "poison" if has_values => self.context.poison(ty),
            _ => {
                let constant = self.nested(|reader| reader.compound_constant(word, ty))?;
                return self.check_constant_type(start, constant, ty);
            }
        };
        self.scan.advance(word.len());
        Ok(simple)
    }

    fn compound_constant(&mut self, word: &str, ty: Type) -> Parsed<Const> {
        let is_pointer = self.context.address_space(ty).is_some();
        if let Some(width) = self.context.int_width(ty).filter(|_| word.get(1..3) == Some("0x")) {
            return self.integer(width).map(|value| self.context.int(value));
        }
        let constant: fn(&mut Self, Type) -> Parsed<Const> = match word {
            "c" => Self::byte_string,
            "splat" if self.context.is_vector(ty) => Self::splat,
            "blockaddress" if is_pointer => Self::block_address,
            "dso_local_equivalent" if is_pointer => {
                |reader, ty| reader.wrapped_global(ty, ConstKind::DsoLocalEquivalent)
            }
            "no_cfi" if is_pointer => |reader, ty| reader.wrapped_global(ty, ConstKind::NoCfi),
            "ptrauth" if is_pointer => Self::signed_pointer,
            _ => {
                return Opcode::from_name(word)
                    .ok_or_else(|| self.expected_value(ty))
                    .and_then(|op| self.expression(op));
            }
        };
        self.scan.advance(word.len());
        constant(self, ty)
    }

    #[cold]
    fn expected_value(&self, ty: Type) -> Box<Failure> {
        self.scan.expected(&format!("a value of type `{}`", self.context.type_text(ty)))
    }

    fn check_constant_type(&self, start: usize, constant: Const, ty: Type) -> Parsed<Const> {
        let found = self.context[constant].ty;
        if found == ty {
            return Ok(constant);
        }
        Err(self.wrong_type(start, &format!("a constant of type `{}`", self.context.type_text(ty)), found))
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Const> {
        let (before, start) = (self.scan, self.scan.at);
        let packed = self.eat_struct_opening();
        let close = match self.context[ty] {
            _ if packed != self.context.struct_body(ty).map(|body| body.packed) => None,
            _ if packed.is_some() => Some(b'}'),
            TypeData::Array { .. } => self.scan.eat(b'[').then_some(b']'),
            TypeData::Vector { scalable: false, .. } => self.scan.eat(b'<').then_some(b'>'),
            _ => None,
        };
        let Some(close) = close else {
            self.scan = before;
            return Err(self.expected_value(ty));
        };
        let mut index = 0;
        let elements = self.collect(close, |reader| {
            let (start, expected) = (reader.scan.at, reader.context.element_type(ty, index));
            index += 1;
            let element = reader.typed_constant()?;
            expected.map_or(Ok(element), |expected| reader.check_constant_type(start, element, expected))
        })?;
        if packed == Some(true) {
            self.scan.expect(b'>')?;
        }
        let count = self.context.element_count(ty).unwrap_or(0);
        if count != index {
            return Err(self.scan.fail_since(start, format!("expected {count} elements, found {index}")));
        }
        Ok(self.context.aggregate(ty, &elements))
    }

    fn byte_string(&mut self, _: Type) -> Parsed<Const> {
        let bytes = self.scan.bytes()?;
        let ty = self.context.intern_type(TypeData::Array { len: bytes.len() as u64, element: Type::I8 });
        Ok(self.context.bytes(ty, &bytes))
    }

    fn splat(&mut self, ty: Type) -> Parsed<Const> {
        self.parenthesised(|reader| {
            let start = reader.scan.at;
            let lane = reader.typed_constant()?;
            reader.check_constant_type(start, lane, reader.context.scalar_type(ty))?;
            Ok(reader.context.splat(ty, lane))
        })
    }

    fn wrapped_global(&mut self, ty: Type, wrap: fn(crate::Global) -> ConstKind) -> Parsed<Const> {
        let global = self.global_reference(self.context.address_space(ty).unwrap_or(0))?;
        Ok(self.context.constant(ty, wrap(global)))
    }

    fn signed_pointer(&mut self, ty: Type) -> Parsed<Const> {
        let start = self.scan.at;
        self.scan.expect(b'(')?;
        let parts = self.collect(b')', Self::typed_constant)?;
        if !(2..=5).contains(&parts.len()) {
            return Err(self.scan.fail_since(start, "expected a pointer, a key and up to three more constants"));
        }
        self.check_constant_type(start, parts[0], ty)?;
        Ok(self.context.constant(ty, ConstKind::PtrAuth(parts.into())))
    }

    /// What follows the `asm` of a callee.
    pub(super) fn inline_asm(&mut self, ty: Type) -> Parsed<Const> {
        let [side_effect, align_stack, intel_dialect, unwind] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|keyword| self.scan.eat_word(keyword));
        let text = self.string()?;
        self.scan.expect(b',')?;
        let asm = InlineAsm { text, constraints: self.string()?, side_effect, align_stack, intel_dialect, unwind };
        Ok(self.context.constant(ty, ConstKind::InlineAsm(Box::new(asm))))
    }
}
