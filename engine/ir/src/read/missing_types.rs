//! Stand-ins for the structs that an excerpt uses and does not define.
//!
//! A stand-in has just enough fields for the `getelementptr`s that index it. Its fields are nests of arrays, since an
//! array takes any index. It has no known size or offsets, so no pass draws a conclusion from its layout.

use super::{Reader, types::Definition};
use crate::{Const, Detail, NamedStruct, RepairKind, StructBody, Type, TypeData};

/// The most fields of a stand-in.
const MAX_FIELDS: u64 = 1 << 12;
/// How deep a stand-in may be indexed.
const MAX_DEPTH: usize = 64;

impl Reader<'_> {
    /// Gives each struct that is not defined so far a body. A later definition replaces it.
    #[cold]
    pub(super) fn stand_in_for_types(&mut self) {
        let first = std::mem::replace(&mut self.types.stood_in_until, self.types.structs.len());
        for index in first..self.types.structs.len() {
            if self.types.structs[index].1 == Definition::Awaited {
                let data = &mut self.context.structs[NamedStruct(index as u32)];
                (data.body, data.is_unknown) = (Some(StructBody { fields: [Type::I64].into(), packed: false }), true);
            }
        }
    }

    /// Makes sure that `ty` has an alignment, if all that it lacks is a definition.
    #[inline]
    pub(super) fn stand_in_if_unsized(&mut self, ty: Type) {
        if self.is_lenient() && !self.context.is_sized(ty) {
            self.stand_in_for_types();
        }
    }

    /// Lists the structs that stay undefined, and widens all stand-ins to suit the instructions.
    pub(super) fn finish_missing_types(&mut self) {
        self.stand_in_for_types();
        for index in 0..self.types.structs.len() {
            if self.types.structs[index].1 == Definition::Awaited {
                let position = self.context.structs[NamedStruct(index as u32)].position;
                self.repair_name(RepairKind::UndefinedType, position as usize);
            }
        }
        if !self.context.structs.values().any(|data| data.is_unknown) {
            return;
        }
        let bodies = std::mem::take(&mut self.bodies);
        for body in &bodies {
            for inst in body.blocks().flat_map(|block| body.insts(block)) {
                if let Detail::Source(source) = body[inst].detail {
                    self.widen_stand_in(source, body.operands(inst).iter().map(|operand| operand.as_const()));
                }
            }
        }
        self.bodies = bodies;
    }

    /// Widens the stand-in, if any, that a `getelementptr` over `ty` with these operands leads into.
    pub(super) fn widen_stand_in(&mut self, mut ty: Type, operands: impl ExactSizeIterator<Item = Option<Const>>) {
        let mut indices = operands.skip(2);
        while let Some(index) = indices.next() {
            let field = index.and_then(|index| self.context.as_int(index)?.to_u64()).unwrap_or(0);
            if let TypeData::Named(named) = self.context[ty]
                && self.context.structs[named].is_unknown
            {
                if field < MAX_FIELDS && indices.len() <= MAX_DEPTH {
                    self.widen_field(named, field as usize, indices.len());
                }
                return;
            }
            let Some(inner) = self.context.element_type(ty, field) else { return };
            ty = inner;
        }
    }

    fn widen_field(&mut self, named: NamedStruct, field: usize, depth: usize) {
        let fields = self.context.structs[named].body.as_ref().map_or(&[][..], |body| &body.fields);
        let nest = std::iter::successors(fields.get(field).copied(), |&ty| self.context.element_type(ty, 0));
        if nest.count() > depth {
            return;
        }
        let mut fields = fields.to_vec();
        fields.resize(fields.len().max(field + 1), Type::I64);
        fields[field] =
            (0..depth).fold(Type::I64, |element, _| self.context.intern_type(TypeData::Array { len: 1, element }));
        self.context.structs[named].body = Some(StructBody { fields: fields.into(), packed: false });
    }

    /// The name of `ty`, if it is a struct that nothing has defined so far.
    pub(super) fn undefined_struct(&self, ty: Type) -> Option<String> {
        let TypeData::Named(named) = self.context[ty] else { return None };
        let is_undefined =
            self.context.structs[named].is_unknown || self.types.structs[named.0 as usize].1 == Definition::Awaited;
        is_undefined.then(|| self.context.type_text(ty))
    }
}
