//! The typing rules that instructions and constant expressions share.

use crate::{Const, ConstKind, Context, Opcode, Type, TypeData};

impl Context {
    /// The length of a vector and whether it is scalable; `None` for any other type.
    pub fn vector_shape(&self, ty: Type) -> Option<(u32, bool)> {
        if let TypeData::Vector { len, scalable, .. } = self[ty] { Some((len, scalable)) } else { None }
    }

    /// Whether `ty` is an integer or a vector of them.
    pub fn is_int_or_int_vector(&self, ty: Type) -> bool {
        self.int_width(self.scalar_type(ty)).is_some()
    }

    /// Whether `ty` is a float or a vector of them.
    pub fn is_float_or_float_vector(&self, ty: Type) -> bool {
        self.float_kind(self.scalar_type(ty)).is_some()
    }

    /// Whether `ty` is a pointer or a vector of them.
    pub fn is_pointer_or_pointer_vector(&self, ty: Type) -> bool {
        self.address_space(self.scalar_type(ty)).is_some()
    }

    /// Whether the cast `opcode` can turn a `from` into a `to`.
    pub fn is_valid_cast(&self, opcode: Opcode, from: Type, to: Type) -> bool {
        use TypeData::{Float, Int, Ptr};
        if opcode == Opcode::BitCast {
            return self.is_valid_bitcast(from, to);
        }
        self.vector_shape(from) == self.vector_shape(to)
            && match (opcode, &self[self.scalar_type(from)], &self[self.scalar_type(to)]) {
                (Opcode::Trunc, Int(from), Int(to)) => from > to,
                (Opcode::ZExt | Opcode::SExt, Int(from), Int(to)) => from < to,
                (Opcode::FpTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
                (Opcode::FpExt, Float(from), Float(to)) => from.bits() < to.bits(),
                (Opcode::PtrToAddr, &Ptr { address_space }, &Int(to)) => self.layout.index_width(address_space) == to,
                (Opcode::AddrSpaceCast, from @ Ptr { .. }, to @ Ptr { .. }) => from != to,
                (Opcode::FpToUi | Opcode::FpToSi, Float(_), Int(_))
                | (Opcode::UiToFp | Opcode::SiToFp, Int(_), Float(_))
                | (Opcode::PtrToInt, Ptr { .. }, Int(_))
                | (Opcode::IntToPtr, Int(_), Ptr { .. }) => true,
                _ => false,
            }
    }

    fn is_valid_bitcast(&self, from: Type, to: Type) -> bool {
        let lanes = |ty| self.vector_shape(ty).unwrap_or((1, false));
        if self.is_pointer_or_pointer_vector(from) || self.is_pointer_or_pointer_vector(to) {
            return self.scalar_type(from) == self.scalar_type(to) && lanes(from) == lanes(to);
        }
        let size = |ty| {
            let lane = match self[self.scalar_type(ty)] {
                TypeData::Int(width) => width,
                TypeData::Float(kind) => kind.bits(),
                TypeData::X86Amx => 8192,
                TypeData::Array { .. } | TypeData::Struct(_) | TypeData::Named(_) => return None,
                _ => 0,
            };
            Some((u64::from(lane) * u64::from(lanes(ty).0), lanes(ty).1))
        };
        size(from).is_some() && size(from) == size(to)
    }

    /// Checks the operands of a `getelementptr` over `source`: each one's type, and the constant if it is one.
    pub fn check_gep(
        &self,
        source: Type,
        mut operands: impl Iterator<Item = (Type, Option<Const>)>,
    ) -> Result<(), &'static str> {
        let base = operands.next().map(|(ty, _)| ty).filter(|&ty| self.is_pointer_or_pointer_vector(ty));
        let mut shape = self.vector_shape(base.ok_or("the base of `getelementptr` must be a pointer")?);
        let mut indexed = None;
        for (ty, constant) in operands {
            if !self.is_int_or_int_vector(ty) {
                return Err("an index of `getelementptr` must be an integer");
            }
            if self.vector_shape(ty).is_some_and(|lanes| *shape.get_or_insert(lanes) != lanes) {
                return Err("the vector operands of `getelementptr` must have the same length");
            }
            let inner = match indexed {
                None => Some(source),
                Some(outer) if self.struct_body(outer).is_some() => {
                    let field = constant.and_then(|constant| self.field_number(constant));
                    self.element_type(outer, field.ok_or("an index into a struct must be a constant `i32`")?)
                }
                Some(outer) => self.element_type(outer, 0),
            };
            indexed = Some(inner.ok_or("an index of `getelementptr` names a part that the type does not have")?);
        }
        if indexed.is_some() && !self.is_sized(source) {
            return Err("`getelementptr` cannot index a type that has no size");
        }
        Ok(())
    }

    fn field_number(&self, index: Const) -> Option<u64> {
        match &self[index].kind {
            _ if self.scalar_type(self[index].ty) != Type::I32 => None,
            ConstKind::Zero => Some(0),
            &ConstKind::Splat(lane) => self.as_int(lane)?.to_u64(),
            _ => self.as_int(index)?.to_u64(),
        }
    }

    /// The type of the part that the indices of an `extractvalue` or `insertvalue` name.
    pub fn indexed_type(&self, aggregate: Type, indices: &[u32]) -> Option<Type> {
        indices.iter().try_fold(aggregate, |ty, &index| {
            let exists = !self.is_vector(ty) && u64::from(index) < self.element_count(ty)?;
            self.element_type(ty, index.into()).filter(|_| exists)
        })
    }

    /// Whether `mask` can shuffle two vectors of type `operand`.
    pub fn is_valid_shuffle(&self, operand: Type, mask: Const) -> bool {
        let Some((len, scalable)) = self.vector_shape(operand) else { return false };
        let is_lane = |&lane: &Const| {
            let number = self.as_int(lane).and_then(|lane| lane.to_u64());
            number.map_or(self.is_undef_or_poison(lane), |lane| lane < 2 * u64::from(len))
        };
        matches!(self[self[mask].ty], TypeData::Vector { element: Type::I32, scalable: same, .. } if same == scalable)
            && match &self[mask].kind {
                ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => true,
                ConstKind::Splat(lane) => !scalable && is_lane(lane),
                ConstKind::Aggregate(lanes) => lanes.iter().all(is_lane),
                _ => false,
            }
    }
}
