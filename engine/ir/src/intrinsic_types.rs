//! The types that the known intrinsics have. A function of another type is not treated as the intrinsic that its name
//! stands for, so passes can rely on the operands.

use crate::{Context, FunctionType, Intrinsic, Type};

impl Intrinsic {
    /// One letter for the result and one for each parameter; spaces separate alternatives.
    ///
    /// All capitals are one type: `I` integers, `F` floats, `P` pointers (each also in a vector), `V` a vector of
    /// integers, `A` anything. Of its shape are `j`, integers, and `c`, `i1`s; `e` is its element, and `o` a struct of
    /// it and `c`. `v` is void, `b` is `i1`, `8` is `i8`, `i` any scalar integer, `p` any pointer, `?` anything.
    fn pattern(self) -> Option<&'static str> {
        use Intrinsic::*;
        Some(match self {
            Ctpop | Bswap | Bitreverse | StartLoopIterations => "II",
            Ctlz | Cttz | Abs => "IIb",
            Smin | Smax | Umin | Umax | SaddSat | UaddSat | SsubSat | UsubSat | SshlSat | UshlSat | Expect
            | LoopDecrementReg => "III",
            Scmp | Ucmp => "jII",
            Fshl | Fshr => "IIII",
            SaddWithOverflow | UaddWithOverflow | SsubWithOverflow | UsubWithOverflow | SmulWithOverflow
            | UmulWithOverflow => "oII",
            Fabs | Sqrt | Floor | Ceil | Trunc | Round | Roundeven | Rint | Nearbyint | Sin | Cos | Tan | Exp
            | Exp2 | Log | Log2 | Log10 => "FF",
            Copysign | Minnum | Maxnum | Minimum | Maximum | Pow => "FFF",
            Fma | Fmuladd => "FFFF",
            Powi => "FFi FFj",
            FptosiSat | FptouiSat => "jF",
            IsFpclass => "cFi",
            ReduceAdd | ReduceMul | ReduceAnd | ReduceOr | ReduceXor | ReduceSmin | ReduceSmax | ReduceUmin
            | ReduceUmax => "eV",
            Ptrmask => "PPj",
            ObjectSize => "Ipbbb",
            ThreadLocalAddress => "PP",
            Vscale => "I",
            ExpectWithProbability => "III?",
            IsConstant => "b?",
            SsaCopy => "AA",
            DoNothing | SideEffect | Trap => "v",
            EhTypeidFor => "ip",
            Assume | Guard => "vb",
            LifetimeStart | LifetimeEnd => "vp vip",
            InvariantStart => "pip",
            InvariantEnd => "vpip",
            Memcpy | MemcpyInline | Memmove => "vppib",
            Memset | MemsetInline => "vp8ib",
            VaStart | VaEnd | StackRestore => "vp",
            VaCopy => "vpp",
            StackSave => "p",
            SetLoopIterations | Ubsantrap => "vI",
            LoopDecrement => "bI",
            WidenableCondition => "b",
            _ => return None,
        })
    }

    /// Whether the intrinsic can have the type `ty`.
    pub fn can_have_type(self, context: &Context, ty: &FunctionType) -> bool {
        let types = || std::iter::once(ty.result).chain(ty.params.iter().copied());
        let fits = |pattern: &str| {
            let letters = || pattern.bytes().zip(types());
            let shared = letters().find(|(letter, _)| letter.is_ascii_uppercase()).map_or(Type::VOID, |(_, ty)| ty);
            pattern.len() == ty.params.len() + 1
                && letters().all(|(letter, ty)| stands_for(context, letter, shared, ty))
        };
        self.pattern().is_none_or(|pattern| pattern.split(' ').any(fits) && ty.variadic == (self == Self::Guard))
    }
}

fn stands_for(context: &Context, letter: u8, shared: Type, ty: Type) -> bool {
    let is_shaped = context.vector_shape(ty) == context.vector_shape(shared);
    match letter {
        _ if letter.is_ascii_uppercase() && ty != shared => false,
        b'I' => context.is_int_or_int_vector(ty),
        b'F' => context.is_float_or_float_vector(ty),
        b'P' => context.is_pointer_or_pointer_vector(ty),
        b'V' => context.is_vector(ty) && context.is_int_or_int_vector(ty),
        b'j' => is_shaped && context.is_int_or_int_vector(ty),
        b'c' => is_shaped && context.scalar_type(ty) == Type::I1,
        b'e' => ty == context.scalar_type(shared),
        b'o' => context.struct_body(ty).is_some_and(
            |body| matches!(*body.fields, [value, flag] if value == shared && stands_for(context, b'c', shared, flag)),
        ),
        b'v' => ty == Type::VOID,
        b'b' => ty == Type::I1,
        b'8' => ty == Type::I8,
        b'i' => context.int_width(ty).is_some(),
        b'p' => context.address_space(ty).is_some(),
        _ => true,
    }
}
