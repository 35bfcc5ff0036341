//! The table of opcodes.

bitflags::bitflags! {
    /// What holds for every instruction with an opcode. A call's effects are narrowed by its attributes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u16 {
        const TERMINATOR = 1;
        const BINARY = 1 << 1;
        const CAST = 1 << 2;
        const COMMUTATIVE = 1 << 3;
        /// Must come first in its block, which only unwind edges may reach.
        const PAD = 1 << 4;
        const CALL = 1 << 5;
        const READS = 1 << 6;
        const WRITES = 1 << 7;
        /// Is undefined behaviour for some operands.
        const TRAPS = 1 << 8;
    }
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $opcode:ident $name:literal $($traits:ident)*;)*) => {
        /// What an instruction does. Where the order of its operands is not that of the text, it is given here.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Opcode { $($(#[$doc])* $opcode),* }

        impl Opcode {
            /// Every opcode.
            pub const ALL: &[Opcode] = &[$(Self::$opcode),*];

            /// The keyword in the text.
            pub fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$($name),*];
                NAMES[self as usize]
            }

            /// The opcode with the keyword `name`; `br` gives `Br`.
            #[allow(unreachable_patterns)]
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$opcode),)*
                    _ => None,
                }
            }

            /// Whether the opcode has any of `traits`.
            #[inline]
            pub fn is(self, traits: Traits) -> bool {
                const TABLE: &[u16] = &[$(0 $(| Traits::$traits.bits())*),*];
                TABLE[self as usize] & traits.bits() != 0
            }
        }
    };
}

opcodes! {
    Ret "ret" TERMINATOR;
    /// `[target]`
    Br "br" TERMINATOR;
    /// `[condition, if true, if false]`
    CondBr "br" TERMINATOR;
    /// `[value, default, (case, target)...]`
    Switch "switch" TERMINATOR;
    IndirectBr "indirectbr" TERMINATOR;
    /// A call's operands, then `[normal, unwind]`
    Invoke "invoke" TERMINATOR CALL READS WRITES TRAPS;
    /// A call's operands, then `[fallthrough, indirect...]`
    CallBr "callbr" TERMINATOR CALL READS WRITES TRAPS;
    Resume "resume" TERMINATOR;
    /// `[parent, handler..., unwind?]`, with `Flags::HAS_UNWIND` if it has the last
    CatchSwitch "catchswitch" TERMINATOR PAD;
    CatchRet "catchret" TERMINATOR READS WRITES;
    CleanupRet "cleanupret" TERMINATOR;
    Unreachable "unreachable" TERMINATOR TRAPS;

    FNeg "fneg";
    Add "add" BINARY COMMUTATIVE;
    FAdd "fadd" BINARY COMMUTATIVE;
    Sub "sub" BINARY;
    FSub "fsub" BINARY;
    Mul "mul" BINARY COMMUTATIVE;
    FMul "fmul" BINARY COMMUTATIVE;
    UDiv "udiv" BINARY TRAPS;
    SDiv "sdiv" BINARY TRAPS;
    FDiv "fdiv" BINARY;
    URem "urem" BINARY TRAPS;
    SRem "srem" BINARY TRAPS;
    FRem "frem" BINARY;
    Shl "shl" BINARY;
    LShr "lshr" BINARY;
    AShr "ashr" BINARY;
    And "and" BINARY COMMUTATIVE;
    Or "or" BINARY COMMUTATIVE;
    Xor "xor" BINARY COMMUTATIVE;

    ExtractElement "extractelement";
    InsertElement "insertelement";
    /// `[left, right, constant mask]`
    ShuffleVector "shufflevector";
    ExtractValue "extractvalue";
    InsertValue "insertvalue";

    /// `[count]`, which is `i32 1` if the text gives none
    Alloca "alloca";
    Load "load" READS TRAPS;
    /// `[value, pointer]`
    Store "store" WRITES TRAPS;
    Fence "fence" READS WRITES;
    CmpXchg "cmpxchg" READS WRITES TRAPS;
    AtomicRmw "atomicrmw" READS WRITES TRAPS;
    GetElementPtr "getelementptr";

    Trunc "trunc" CAST;
    ZExt "zext" CAST;
    SExt "sext" CAST;
    FpTrunc "fptrunc" CAST;
    FpExt "fpext" CAST;
    FpToUi "fptoui" CAST;
    FpToSi "fptosi" CAST;
    UiToFp "uitofp" CAST;
    SiToFp "sitofp" CAST;
    PtrToInt "ptrtoint" CAST;
    PtrToAddr "ptrtoaddr" CAST;
    IntToPtr "inttoptr" CAST;
    BitCast "bitcast" CAST;
    AddrSpaceCast "addrspacecast" CAST;

    ICmp "icmp";
    FCmp "fcmp";
    /// `[(value, block)...]`, one pair for each incoming edge
    Phi "phi";
    Select "select";
    Freeze "freeze";
    /// `[callee, argument..., bundle operand...]`
    Call "call" CALL READS WRITES TRAPS;
    VaArg "va_arg" READS WRITES TRAPS;
    /// `[clause...]`; a clause of array type is a filter, any other a catch
    LandingPad "landingpad" PAD;
    /// `[parent, argument...]`
    CatchPad "catchpad" PAD READS WRITES;
    /// `[parent, argument...]`
    CleanupPad "cleanuppad" PAD;

    /// A debug record. Walks over instructions and uses skip it, so `-g` changes no decision.
    Debug "#dbg";
}
