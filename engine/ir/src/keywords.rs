//! The keywords that the reader and the printer share, each in the order in which LLVM prints them.

use crate::{Flags, MemoryEffects, Opcode};

/// What follows the keyword of an attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Argument {
    None,
    Type,
    Int,
    Memory,
    Range,
    /// Something in parentheses, or nothing.
    Other,
}

/// Every keyword attribute, in runs that take the same argument.
pub(crate) const ATTRIBUTES: &[(Argument, &str)] = &[
    (
        Argument::None,
        "allocalign allocptr alwaysinline builtin cold convergent coro_only_destroy_when_complete coro_elide_safe \
         dead_on_return dead_on_unwind disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable \
         immarg inreg inlinehint jumptable minsize mustprogress naked nest noalias nobuiltin nocallback nocf_check \
         nocreateundeforpoison nodivergencesource noduplicate noext nofree noimplicitfloat noinline nomerge noprofile \
         norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind nonlazybind \
         nonnull null_pointer_is_valid optforfuzzing optdebug optsize optnone presplitcoroutine readnone readonly \
         returned returns_twice signext safestack sanitize_address sanitize_alloc_token sanitize_hwaddress \
         sanitize_memtag sanitize_memory sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking \
         sanitize_thread sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq \
         sspstrong strictfp swiftasync swifterror swiftself willreturn writable writeonly zeroext",
    ),
    (Argument::None, "argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly nocapture"),
    (Argument::Type, "byref byval elementtype inalloca preallocated sret"),
    (Argument::Int, "align"),
    (Argument::Other, "allockind allocsize captures"),
    (Argument::Int, "dereferenceable dereferenceable_or_null"),
    (Argument::Memory, "memory"),
    (Argument::Other, "nofpclass"),
    (Argument::Int, "alignstack"),
    (Argument::Other, "uwtable vscale_range"),
    (Argument::Range, "range"),
    (Argument::Other, "initializes"),
];

/// The locations that `memory(...)` can name.
pub(crate) const MEMORY_LOCATIONS: [(&str, MemoryEffects); 5] = [
    ("argmem", MemoryEffects::ARGUMENT),
    ("inaccessiblemem", MemoryEffects::INACCESSIBLE),
    ("errnomem", MemoryEffects::ERRNO),
    ("target_mem0", MemoryEffects::TARGET0),
    ("target_mem1", MemoryEffects::TARGET1),
];

/// The kinds of access that `memory(...)` can name, each applied to every location.
pub(crate) const MEMORY_ACCESSES: [(&str, MemoryEffects); 4] = [
    ("none", MemoryEffects::empty()),
    ("read", MemoryEffects::READS),
    ("write", MemoryEffects::WRITES),
    ("readwrite", MemoryEffects::all()),
];

macro_rules! flag_words {
    ($($word:literal $($flag:ident)*,)*) => {
        /// The flags that follow an opcode. A word that covers several comes before them.
        pub(crate) const FLAGS: &[(&str, Flags)] = &[$(($word, Flags::empty()$(.union(Flags::$flag))*)),*];

        /// The flags that `word` sets.
        pub(crate) fn flag_named(word: &str) -> Flags {
            match word {
                $($word => Flags::empty()$(.union(Flags::$flag))*,)*
                _ => Flags::empty(),
            }
        }
    };
}

flag_words! {
    "inbounds" INBOUNDS NUSW, "nusw" NUSW, "nuw" NUW, "nsw" NSW, "exact" EXACT, "disjoint" DISJOINT, "nneg" NNEG,
    "samesign" SAMESIGN, "fast" FAST, "reassoc" REASSOC, "nnan" NNAN, "ninf" NINF, "nsz" NSZ, "arcp" ARCP,
    "contract" CONTRACT, "afn" AFN, "weak" WEAK, "volatile" VOLATILE, "inalloca" INALLOCA, "swifterror" SWIFTERROR,
}

/// The words that can stand before `call`.
pub(crate) const TAIL_MARKERS: [(&str, Flags); 3] =
    [("musttail", Flags::MUSTTAIL), ("tail", Flags::TAIL), ("notail", Flags::NOTAIL)];

impl Opcode {
    /// The flags that an instruction with this opcode can have.
    pub fn allowed_flags(self) -> Flags {
        use Opcode::*;
        match self {
            Add | Sub | Mul | Shl | Trunc => Flags::NUW | Flags::NSW,
            UDiv | SDiv | LShr | AShr => Flags::EXACT,
            Or => Flags::DISJOINT,
            ZExt | UiToFp => Flags::NNEG,
            ICmp => Flags::SAMESIGN,
            GetElementPtr => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp | FpTrunc | FpExt | Phi | Select => Flags::FAST,
            Call => Flags::FAST | Flags::TAIL | Flags::MUSTTAIL | Flags::NOTAIL,
            Load | Store | AtomicRmw => Flags::VOLATILE,
            CmpXchg => Flags::WEAK | Flags::VOLATILE,
            Alloca => Flags::INALLOCA | Flags::SWIFTERROR,
            LandingPad => Flags::CLEANUP,
            CatchSwitch => Flags::HAS_UNWIND,
            _ => Flags::empty(),
        }
    }
}

/// Whether `word` names a calling convention.
pub(crate) fn is_convention(word: &str) -> bool {
    const FAMILIES: [&str; 4] = ["aarch64_", "amdgpu_", "ptx_", "spir_"];
    word.ends_with("cc") || word.len() > 8 && FAMILIES.iter().any(|family| word.starts_with(family))
}

macro_rules! ranked {
    ($word:expr, $($rank:literal $name:literal)*) => { match $word { $($name => $rank,)* _ => u8::MAX } };
}

/// Where an attachment of this kind stands among others. Kinds that LLVM does not build in come last.
pub(crate) fn attachment_rank(kind: &str) -> u8 {
    ranked! {
        kind,
        0 "dbg" 1 "tbaa" 2 "prof" 3 "fpmath" 4 "range" 5 "tbaa.struct" 6 "invariant.load" 7 "alias.scope" 8 "noalias"
        9 "nontemporal" 10 "llvm.mem.parallel_loop_access" 11 "nonnull" 12 "dereferenceable"
        13 "dereferenceable_or_null" 14 "make.implicit" 15 "unpredictable" 16 "invariant.group" 17 "align"
        18 "llvm.loop" 19 "type" 20 "section_prefix" 21 "absolute_symbol" 22 "associated" 23 "callees" 24 "irr_loop"
        25 "llvm.access.group" 26 "callback" 27 "llvm.preserve.access.index" 28 "vcall_visibility" 29 "noundef"
        30 "annotation" 31 "nosanitize" 32 "func_sanitize" 33 "exclude" 34 "memprof" 35 "callsite" 36 "kcfi_type"
        37 "pcsections" 38 "DIAssignID" 39 "coro.outside.frame" 40 "mmra" 41 "noalias.addrspace" 42 "callee_type"
        43 "nofree" 44 "captures" 45 "alloc_token" 46 "implicit.ref"
    }
}

impl crate::FloatKind {
    /// The letter after `0x` in a literal that gives the bits of this format.
    pub(crate) fn hex_letter(self) -> Option<char> {
        match self {
            Self::Half => Some('H'),
            Self::BFloat => Some('R'),
            Self::X86Fp80 => Some('K'),
            Self::Fp128 => Some('L'),
            Self::PpcFp128 => Some('M'),
            Self::Float | Self::Double => None,
        }
    }

    /// Converts between a float's bits and its literal, which for 128 bits gives the low half first.
    pub(crate) fn written_order(self, bits: u128) -> u128 {
        if self.bits() == 128 { bits.rotate_left(64) } else { bits }
    }
}
