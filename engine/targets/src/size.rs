//! How much code an instruction becomes, in the units of `opt -passes='print<cost-model>' -cost-kind=code-size`.

use backedge_ir::{Body, ConstKind, Context, Detail, Inst, Intrinsic, Opcode, Value};

use crate::{Architecture, Target};

const FREE: u32 = 0;
const BASIC: u32 = 1;
const EXPENSIVE: u32 = 4;

impl Target {
    /// The size of `inst`; an `add` is 1.
    pub fn size(&self, context: &Context, body: &Body, inst: Inst) -> u32 {
        let is_free = match body.opcode(inst) {
            Opcode::Phi | Opcode::Debug | Opcode::Freeze | Opcode::ExtractValue | Opcode::BitCast => true,
            Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem | Opcode::FDiv | Opcode::FRem => {
                return self.division_size(body, inst);
            }
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => return call_size(context, body, inst),
            Opcode::Alloca => body.block_of(inst) == body.entry() && body.operand(inst, 0).as_const().is_some(),
            Opcode::GetElementPtr => self.folds_into_address(context, body, inst),
            Opcode::Trunc | Opcode::ZExt | Opcode::SExt | Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr => {
                self.is_free_cast(context, body, inst)
            }
            _ => false,
        };
        if is_free { FREE } else { BASIC }
    }

    fn division_size(&self, body: &Body, inst: Inst) -> u32 {
        match (self.architecture, body.opcode(inst)) {
            (Architecture::X86, Opcode::FDiv) | (Architecture::Arm, Opcode::UDiv | Opcode::SDiv) => BASIC,
            _ => EXPENSIVE,
        }
    }

    fn is_free_cast(&self, context: &Context, body: &Body, inst: Inst) -> bool {
        use Architecture::{AArch64, Generic, X86};
        let source = body.operand(inst, 0);
        let (from, to) = (context.int_width(body.type_of(context, source)), context.int_width(body[inst].ty));
        let is_native = |width: u32| context.layout.native_int_widths.contains(&width);
        let pointer = context.layout.pointer_width(0);
        let extends_a_load =
            self.architecture != Generic && body.defined_by(source, Opcode::Load).is_some() && from > Some(1);
        match body.opcode(inst) {
            Opcode::Trunc => to.is_some_and(|width| is_native(width) || matches!(self.architecture, X86 | AArch64)),
            Opcode::ZExt => {
                extends_a_load || matches!(self.architecture, X86 | AArch64) && (from, to) == (Some(32), Some(64))
            }
            Opcode::SExt => extends_a_load,
            Opcode::IntToPtr => from.is_some_and(|width| is_native(width) && width <= pointer),
            _ => to.is_some_and(|width| is_native(width) && width >= pointer),
        }
    }

    /// Whether a load or store could compute this address by itself.
    fn folds_into_address(&self, context: &Context, body: &Body, gep: Inst) -> bool {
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

fn call_size(context: &Context, body: &Body, call: Inst) -> u32 {
    use Intrinsic::*;
    match body.intrinsic(context, call) {
        Some(
            Assume | SideEffect | NoAliasScopeDecl | PseudoProbe | LifetimeStart | LifetimeEnd | InvariantStart
            | InvariantEnd,
        ) => FREE,
        Some(IsConstant | ObjectSize | SsaCopy | ThreadLocalAddress) => FREE,
        Some(Memcpy | SaddWithOverflow | UmulWithOverflow | UaddSat | UsubSat) => EXPENSIVE,
        Some(Smin | Smax | Umin | Umax) => 2 * BASIC,
        Some(_) => BASIC,
        None => BASIC + body.call_arguments(context, call).len() as u32,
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
