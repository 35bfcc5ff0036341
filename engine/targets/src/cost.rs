//! What an instruction costs, in the units of `opt -passes='print<cost-model>'`: an `add` is 1.

use backedge_ir::{Body, Const, Context, Inst, Intrinsic, Opcode, Traits, Type};

use crate::{
    Architecture, CostModel, Target,
    cpus::Features,
    measured::{Cost, Family, Operation},
};

const FREE: Cost = Cost::flat(0);
const BASIC: Cost = Cost::flat(1);
const EXPENSIVE: Cost = Cost::flat(4);

impl Target {
    /// How much code `inst` becomes.
    pub fn size(&self, context: &Context, body: &Body, inst: Inst) -> u32 {
        self.cost(context, body, inst).size
    }

    /// What it costs to run `inst` on a path that does not need it.
    pub fn size_and_latency(&self, context: &Context, body: &Body, inst: Inst) -> u32 {
        self.cost(context, body, inst).size_and_latency
    }

    /// The size and latency of a `select` between values of type `ty`.
    pub fn select_cost(&self, context: &Context, ty: Type) -> u32 {
        self.measured(select_of(context, ty), is_wide(context, ty)).size_and_latency
    }

    fn cost(&self, context: &Context, body: &Body, inst: Inst) -> Cost {
        if let Some(operation) = self.operation(context, body, inst) {
            let operand = body.call_arguments(context, inst).first();
            let ty = operand.map_or(body[inst].ty, |&operand| body.type_of(context, operand));
            return self.repriced(operation).unwrap_or_else(|| self.measured(operation, is_wide(context, ty)));
        }
        let is_free = match body.opcode(inst) {
            Opcode::Phi | Opcode::Debug | Opcode::Freeze | Opcode::ExtractValue => true,
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => return call_cost(context, body, inst),
            Opcode::Alloca => body.block_of(inst) == body.entry() && body.operand(inst, 0).as_const().is_some(),
            Opcode::GetElementPtr => self.folds_into_address(context, body, inst),
            opcode => opcode.is(Traits::CAST) && self.is_free_cast(context, body, inst),
        };
        if is_free { FREE } else { BASIC }
    }

    /// The row of the measured table that `inst` falls under.
    pub(crate) fn operation(&self, context: &Context, body: &Body, inst: Inst) -> Option<Operation> {
        let becomes_bitwise = || {
            let amount = body.operand(inst, 1).as_const().and_then(|amount| context.as_int(amount));
            self.architecture == Architecture::X86 && amount.is_some_and(|amount| amount.count_ones() == 1)
        };
        Some(match body.opcode(inst) {
            Opcode::Add | Opcode::Sub | Opcode::And | Opcode::Or | Opcode::Xor => Operation::Add,
            Opcode::Shl | Opcode::LShr | Opcode::AShr => Operation::Shift,
            Opcode::Mul | Opcode::UDiv | Opcode::URem if becomes_bitwise() => Operation::Shift,
            Opcode::Mul => Operation::Multiply,
            Opcode::UDiv | Opcode::SDiv => Operation::Divide,
            Opcode::URem | Opcode::SRem => Operation::Remainder,
            Opcode::Select => select_of(context, body[inst].ty),
            Opcode::FAdd | Opcode::FSub => Operation::FloatAdd,
            Opcode::FMul => Operation::FloatMultiply,
            Opcode::FDiv => Operation::FloatDivide,
            Opcode::FRem => Operation::FloatRemainder,
            Opcode::FNeg => Operation::FloatNegate,
            Opcode::Call => intrinsic_operation(context, body, inst)?,
            _ => return None,
        })
    }

    fn measured(&self, operation: Operation, is_wide: bool) -> Cost {
        let extension = match operation {
            Operation::Ctlz | Operation::CtlzOfNonzero => Features::LZCNT,
            Operation::Cttz | Operation::CttzOfNonzero => Features::BMI,
            Operation::Ctpop => Features::POPCNT,
            Operation::MultiplyAdd => Features::FMA,
            _ => Features::AVX,
        };
        let family = match self.architecture {
            Architecture::Generic => Family::Generic,
            Architecture::X86 if self.features.contains(extension) => Family::X86Extended,
            Architecture::X86 => Family::X86,
            Architecture::AArch64 => Family::AArch64,
            Architecture::Arm => Family::Arm,
            Architecture::PowerPc => Family::PowerPc,
            Architecture::Hexagon => Family::Hexagon,
            Architecture::RiscV if self.features.contains(Features::ZBB) => Family::RiscVZbb,
            Architecture::RiscV => Family::RiscV,
            Architecture::Wasm => Family::Wasm,
            Architecture::AmdGpu => Family::AmdGpu,
        };
        operation.cost(family, is_wide)
    }

    /// What the chosen cost model makes of `operation`, if it differs from today's.
    fn repriced(&self, operation: Operation) -> Option<Cost> {
        let leading = operation.counts_leading_zeros().filter(|_| self.architecture == Architecture::X86)?;
        let is_native = self.counts_zeros_natively(leading);
        match self.costs {
            CostModel::Today => None,
            CostModel::CheapBitCounts => Some(BASIC),
            CostModel::ExpensiveBitCounts => Some(EXPENSIVE),
            CostModel::ExpensiveUnlessNative => (!is_native).then_some(if leading { EXPENSIVE } else { Cost::flat(3) }),
            CostModel::Throughput => {
                let add = self.cpu?.timings.add;
                Some(Cost::flat(self.zero_count_timing(leading)?.interval.div_ceil(add.interval)))
            }
        }
    }

    fn is_free_cast(&self, context: &Context, body: &Body, inst: Inst) -> bool {
        use Architecture::{AArch64, AmdGpu, Arm, Generic, RiscV, Wasm, X86};
        let source = body.operand(inst, 0);
        let source_type = body.type_of(context, source);
        let (from, to) = (context.int_width(source_type), context.int_width(body[inst].ty));
        let is_native = |width: u32| context.layout.native_int_widths.contains(&width);
        let pointer = context.layout.pointer_width(0);
        let extends_a_load =
            self.architecture != Generic && body.defined_by(source, Opcode::Load).is_some() && from > Some(1);
        match body.opcode(inst) {
            Opcode::Trunc => to.is_some_and(|width| {
                is_native(width) || matches!(self.architecture, X86 | AArch64 | Arm | RiscV | Wasm)
            }),
            Opcode::ZExt => {
                let clears_the_top = matches!(self.architecture, X86 | AArch64 | AmdGpu);
                extends_a_load || clears_the_top && (from, to) == (Some(32), Some(64))
            }
            Opcode::SExt => extends_a_load,
            Opcode::IntToPtr => from.is_some_and(|width| is_native(width) && width <= pointer),
            Opcode::PtrToInt | Opcode::PtrToAddr => to.is_some_and(|width| is_native(width) && width >= pointer),
            Opcode::BitCast => {
                let both_vectors = context.is_vector(source_type) && context.is_vector(body[inst].ty);
                source_type == body[inst].ty || both_vectors && self.architecture != Generic
            }
            _ => false,
        }
    }
}

impl Operation {
    /// True for `ctlz`, false for `cttz`.
    pub(crate) fn counts_leading_zeros(self) -> Option<bool> {
        match self {
            Self::Ctlz | Self::CtlzOfNonzero => Some(true),
            Self::Cttz | Self::CttzOfNonzero => Some(false),
            _ => None,
        }
    }
}

fn is_wide(context: &Context, ty: Type) -> bool {
    let scalar = context.scalar_type(ty);
    context.int_width(scalar).or(context.float_kind(scalar).map(|kind| kind.bits())).is_some_and(|bits| bits > 32)
}

fn select_of(context: &Context, ty: Type) -> Operation {
    if context.is_float_or_float_vector(ty) { Operation::FloatSelect } else { Operation::Select }
}

fn intrinsic_operation(context: &Context, body: &Body, call: Inst) -> Option<Operation> {
    use Intrinsic::*;
    let arguments = body.call_arguments(context, call);
    let excludes_zero = arguments.last() == Some(&Const::TRUE.into());
    Some(match body.intrinsic(context, call)? {
        Ctlz if excludes_zero => Operation::CtlzOfNonzero,
        Ctlz => Operation::Ctlz,
        Cttz if excludes_zero => Operation::CttzOfNonzero,
        Cttz => Operation::Cttz,
        Ctpop => Operation::Ctpop,
        Abs => Operation::Abs,
        Bswap => Operation::Bswap,
        Bitreverse => Operation::Bitreverse,
        Smin | Smax | Umin | Umax => Operation::MinMax,
        UaddSat | UsubSat => Operation::UnsignedSaturate,
        SaddSat | SsubSat => Operation::SignedSaturate,
        SaddWithOverflow | SsubWithOverflow => Operation::SignedOverflow,
        UaddWithOverflow | UsubWithOverflow => Operation::UnsignedOverflow,
        SmulWithOverflow => Operation::SignedMultiplyOverflow,
        UmulWithOverflow => Operation::UnsignedMultiplyOverflow,
        Fshl | Fshr if arguments[0] == arguments[1] => Operation::Rotate,
        Fshl | Fshr => Operation::FunnelShift,
        Sqrt => Operation::Sqrt,
        Fabs => Operation::Fabs,
        Floor | Ceil | Trunc | Rint | Nearbyint => Operation::Round,
        Fmuladd => Operation::MultiplyAdd,
        Minnum | Maxnum => Operation::FloatMinMax,
        Sin | Cos | Tan | Pow | Exp | Exp2 | Log | Log2 | Log10 => Operation::Transcendental,
        _ => return None,
    })
}

fn call_cost(context: &Context, body: &Body, call: Inst) -> Cost {
    use Intrinsic::*;
    match body.intrinsic(context, call) {
        Some(
            Assume | SideEffect | NoAliasScopeDecl | PseudoProbe | LifetimeStart | LifetimeEnd | InvariantStart
            | InvariantEnd,
        ) => FREE,
        Some(IsConstant | ObjectSize | SsaCopy | ThreadLocalAddress | WidenableCondition) => FREE,
        Some(Memcpy) => EXPENSIVE,
        Some(_) => BASIC,
        None => Cost::flat(1 + body.call_arguments(context, call).len() as u32),
    }
}
