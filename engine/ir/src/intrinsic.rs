//! The intrinsics that the engine knows, and the attributes that they have whatever their declaration says.

use crate::{Context, Global, MemoryEffects, Symbol, sym};

/// What a call to an intrinsic does besides giving its result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Conduct {
    /// Nothing, so it may run anywhere.
    Pure,
    /// Nothing, but LLVM does not call it `speculatable`.
    Pinned,
    /// Pretends to write hidden memory, so that it stays where it is.
    Marker,
    /// Touches only what its arguments point to.
    Arguments,
    /// May touch any memory, and comes back.
    Returns,
    /// Never comes back.
    Stops,
    Unknown,
}

macro_rules! intrinsics {
    ($($intrinsic:ident $name:literal $conduct:ident;)*) => {
        /// A function whose name starts with `llvm.`, without the types that end its name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic { $(#[doc = concat!("`llvm.", $name, "`")] $intrinsic),* }

        impl Intrinsic {
            fn from_stem(stem: &str) -> Option<Self> {
                match stem {
                    $($name => Some(Self::$intrinsic),)*
                    _ => None,
                }
            }

            fn conduct(self) -> Conduct {
                [$(Conduct::$conduct),*][self as usize]
            }
        }
    };
}

intrinsics! {
    Ctpop "ctpop" Pure;
    Ctlz "ctlz" Pure;
    Cttz "cttz" Pure;
    Bswap "bswap" Pure;
    Bitreverse "bitreverse" Pure;
    Abs "abs" Pure;
    Smin "smin" Pure;
    Smax "smax" Pure;
    Umin "umin" Pure;
    Umax "umax" Pure;
    Scmp "scmp" Pure;
    Ucmp "ucmp" Pure;
    Fshl "fshl" Pure;
    Fshr "fshr" Pure;
    SaddWithOverflow "sadd.with.overflow" Pure;
    UaddWithOverflow "uadd.with.overflow" Pure;
    SsubWithOverflow "ssub.with.overflow" Pure;
    UsubWithOverflow "usub.with.overflow" Pure;
    SmulWithOverflow "smul.with.overflow" Pure;
    UmulWithOverflow "umul.with.overflow" Pure;
    SaddSat "sadd.sat" Pure;
    UaddSat "uadd.sat" Pure;
    SsubSat "ssub.sat" Pure;
    UsubSat "usub.sat" Pure;
    SshlSat "sshl.sat" Pure;
    UshlSat "ushl.sat" Pure;

    Fabs "fabs" Pure;
    Copysign "copysign" Pure;
    Sqrt "sqrt" Pure;
    Fma "fma" Pure;
    Fmuladd "fmuladd" Pure;
    Floor "floor" Pure;
    Ceil "ceil" Pure;
    Trunc "trunc" Pure;
    Round "round" Pure;
    Roundeven "roundeven" Pure;
    Rint "rint" Pure;
    Nearbyint "nearbyint" Pure;
    Minnum "minnum" Pure;
    Maxnum "maxnum" Pure;
    Minimum "minimum" Pure;
    Maximum "maximum" Pure;
    Pow "pow" Pure;
    Powi "powi" Pure;
    Sin "sin" Pure;
    Cos "cos" Pure;
    Tan "tan" Pure;
    Exp "exp" Pure;
    Exp2 "exp2" Pure;
    Log "log" Pure;
    Log2 "log2" Pure;
    Log10 "log10" Pure;
    FptosiSat "fptosi.sat" Pure;
    FptouiSat "fptoui.sat" Pure;
    IsFpclass "is.fpclass" Pure;

    ReduceAdd "vector.reduce.add" Pure;
    ReduceMul "vector.reduce.mul" Pure;
    ReduceAnd "vector.reduce.and" Pure;
    ReduceOr "vector.reduce.or" Pure;
    ReduceXor "vector.reduce.xor" Pure;
    ReduceSmin "vector.reduce.smin" Pure;
    ReduceSmax "vector.reduce.smax" Pure;
    ReduceUmin "vector.reduce.umin" Pure;
    ReduceUmax "vector.reduce.umax" Pure;
    Ptrmask "ptrmask" Pure;
    ObjectSize "objectsize" Pure;
    ThreadLocalAddress "threadlocal.address" Pure;
    Vscale "vscale" Pure;
    DbgValue "dbg.value" Pure;
    DbgDeclare "dbg.declare" Pure;
    DbgAssign "dbg.assign" Pure;
    DbgLabel "dbg.label" Pure;

    Expect "expect" Pinned;
    ExpectWithProbability "expect.with.probability" Pinned;
    IsConstant "is.constant" Pinned;
    SsaCopy "ssa.copy" Pinned;
    DoNothing "donothing" Pinned;
    EhTypeidFor "eh.typeid.for" Pinned;

    Assume "assume" Marker;
    SideEffect "sideeffect" Marker;
    NoAliasScopeDecl "experimental.noalias.scope.decl" Marker;
    PseudoProbe "pseudoprobe" Marker;

    LifetimeStart "lifetime.start" Arguments;
    LifetimeEnd "lifetime.end" Arguments;
    InvariantStart "invariant.start" Arguments;
    InvariantEnd "invariant.end" Arguments;
    Memcpy "memcpy" Arguments;
    MemcpyInline "memcpy.inline" Arguments;
    Memmove "memmove" Arguments;
    Memset "memset" Arguments;
    MemsetInline "memset.inline" Arguments;

    VaStart "va_start" Returns;
    VaEnd "va_end" Returns;
    VaCopy "va_copy" Returns;
    StackSave "stacksave" Returns;
    StackRestore "stackrestore" Returns;
    Prefetch "prefetch" Returns;
    SetLoopIterations "set.loop.iterations" Returns;
    StartLoopIterations "start.loop.iterations" Returns;
    LoopDecrement "loop.decrement" Returns;
    LoopDecrementReg "loop.decrement.reg" Returns;

    Trap "trap" Stops;
    Ubsantrap "ubsantrap" Stops;

    Guard "experimental.guard" Unknown;
    Deoptimize "experimental.deoptimize" Unknown;
    WidenableCondition "experimental.widenable.condition" Unknown;
}

impl Intrinsic {
    /// The intrinsic that a function's name stands for, such as `llvm.ctlz.i32`.
    pub fn from_name(name: &str) -> Option<Self> {
        let mut stem = name.strip_prefix("llvm.")?;
        loop {
            if let Some(intrinsic) = Self::from_stem(stem) {
                return Some(intrinsic);
            }
            // Only types may be dropped: `llvm.memcpy.element.unordered.atomic` is no `llvm.memcpy`.
            let (rest, suffix) = stem.rsplit_once('.')?;
            let is_type_without_digits = suffix == "isVoid" || suffix.starts_with("s_") || suffix.starts_with("sl_");
            if !is_type_without_digits && !suffix.bytes().any(|byte| byte.is_ascii_digit()) {
                return None;
            }
            stem = rest;
        }
    }

    /// What it may read and write, whatever its declaration says.
    pub fn memory_effects(self) -> MemoryEffects {
        match (self, self.conduct()) {
            (_, Conduct::Pure | Conduct::Pinned) => MemoryEffects::empty(),
            (Self::Assume, _) | (_, Conduct::Stops) => MemoryEffects::INACCESSIBLE & MemoryEffects::WRITES,
            (Self::WidenableCondition, _) | (_, Conduct::Marker) => MemoryEffects::INACCESSIBLE,
            (Self::Memset | Self::MemsetInline, _) => MemoryEffects::ARGUMENT & MemoryEffects::WRITES,
            (_, Conduct::Arguments) => MemoryEffects::ARGUMENT,
            (Self::Prefetch, _) => MemoryEffects::ARGUMENT | MemoryEffects::INACCESSIBLE,
            (_, Conduct::Returns | Conduct::Unknown) => MemoryEffects::all(),
        }
    }

    /// Whether it always has the function attribute `key`.
    pub fn implies(self, key: Symbol) -> bool {
        let conduct = self.conduct();
        match key {
            sym::SPECULATABLE => conduct == Conduct::Pure,
            sym::NOUNWIND => conduct != Conduct::Unknown,
            sym::WILLRETURN => !matches!(conduct, Conduct::Stops | Conduct::Unknown),
            sym::NORETURN => conduct == Conduct::Stops,
            _ => false,
        }
    }

    /// Whether it never has the function attribute `key`, whatever its declaration says.
    pub fn rules_out(self, key: Symbol) -> bool {
        match key {
            sym::SPECULATABLE => matches!(self.conduct(), Conduct::Marker | Conduct::Arguments | Conduct::Stops),
            sym::WILLRETURN => self.implies(sym::NORETURN),
            sym::NORETURN => self.implies(sym::WILLRETURN),
            _ => false,
        }
    }
}

impl Context {
    /// The intrinsic that `function` is.
    pub fn intrinsic(&self, function: Global) -> Option<Intrinsic> {
        self[function].intrinsic
    }
}

#[cfg(test)]
mod tests {
    use super::Intrinsic;

    #[test]
    fn only_types_are_dropped_from_a_name() {
        assert_eq!(Intrinsic::from_name("llvm.memcpy.p0.p0.i64"), Some(Intrinsic::Memcpy));
        assert_eq!(Intrinsic::from_name("llvm.memcpy.inline.p0.p0.i64"), Some(Intrinsic::MemcpyInline));
        assert_eq!(Intrinsic::from_name("llvm.memcpy.element.unordered.atomic.p0.p0.i64"), None);
        assert_eq!(Intrinsic::from_name("memcpy"), None);
    }
}
