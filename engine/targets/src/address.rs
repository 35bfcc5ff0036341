//! Which addresses a load or store computes by itself.

use backedge_ir::{Body, ConstKind, Context, Detail, Inst, Value};

use crate::{Architecture, Target};

impl Target {
    /// Whether a load or store could compute this address by itself.
    pub fn folds_into_address(&self, context: &Context, body: &Body, gep: Inst) -> bool {
        let Some(Address { is_global, offset, scale }) = Address::of(context, body, gep) else { return false };
        match self.architecture {
            Architecture::Generic => !is_global && offset == 0 && scale <= 1,
            Architecture::X86 => {
                i32::try_from(offset).is_ok() && if is_global { scale == 0 } else { matches!(scale, 0 | 1 | 2 | 4 | 8) }
            }
            _ if is_global => false,
            Architecture::AArch64 | Architecture::Arm => {
                if scale == 0 {
                    (-256..4096).contains(&offset)
                } else {
                    offset == 0 && matches!(scale, 1 | 2 | 4 | 8)
                }
            }
            Architecture::PowerPc => {
                if scale == 0 {
                    i16::try_from(offset).is_ok()
                } else {
                    offset == 0 && scale == 1
                }
            }
            Architecture::Hexagon | Architecture::RiscV | Architecture::AmdGpu => {
                scale == 0 && (-2048..2048).contains(&offset)
            }
            Architecture::Wasm => scale == 0 && offset >= 0,
        }
    }
}

/// `base + offset + scale * index`
struct Address {
    is_global: bool,
    offset: i64,
    scale: u64,
}

impl Address {
    /// `None` if more than one index varies.
    fn of(context: &Context, body: &Body, gep: Inst) -> Option<Self> {
        let Detail::Source(mut ty) = body[gep].detail else { return None };
        let (&base, indices) = body.operands(gep).split_first()?;
        let is_global = matches!(base, Value::Const(base) if matches!(context[base].kind, ConstKind::Global(_)));
        let mut address = Self { is_global, offset: 0, scale: 0 };
        for (depth, index) in indices.iter().enumerate() {
            let known = index.as_const().and_then(|index| context.as_int(index)?.to_i64());
            let field = context
                .field_offsets(ty)
                .filter(|_| depth > 0)
                .and_then(|offsets| offsets.get(usize::try_from(known?).ok()?));
            if depth > 0 {
                ty = context.element_type(ty, known.unwrap_or(0) as u64)?;
            }
            let stride = context.alloc_size(ty)?;
            match (field, known) {
                (Some(&offset), _) => address.offset = address.offset.wrapping_add(offset as i64),
                (None, Some(index)) => address.offset = address.offset.wrapping_add(index.wrapping_mul(stride as i64)),
                (None, None) if address.scale == 0 => address.scale = stride,
                (None, None) => return None,
            }
        }
        Some(address)
    }
}
