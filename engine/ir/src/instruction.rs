//! The one shape that all instructions share.

use strum::{EnumString, IntoStaticStr};

use crate::{Align, Attachments, DebugRecord, Indices, Meta, Name, Opcode, Signature, Symbol, Type};

/// All of an instruction but its operands and its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstData {
    pub opcode: Opcode,
    pub flags: Flags,
    /// The type of the result.
    pub ty: Type,
    pub detail: Detail,
    pub name: Name,
    /// The `!dbg` attachment.
    pub location: Option<Meta>,
    /// The other attachments.
    pub attachments: Attachments,
}

impl InstData {
    /// An instruction with no flags, detail, name or metadata.
    pub fn new(opcode: Opcode, ty: Type) -> Self {
        Self {
            opcode,
            flags: Flags::empty(),
            ty,
            detail: Detail::None,
            name: Name::None,
            location: None,
            attachments: Attachments::NONE,
        }
    }
}

bitflags::bitflags! {
    /// The keywords that an instruction or constant expression has or lacks.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        /// Always set together with `NUSW`.
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;

        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;

        const VOLATILE = 1 << 15;
        const WEAK = 1 << 16;
        const INALLOCA = 1 << 17;
        const SWIFTERROR = 1 << 18;
        const CLEANUP = 1 << 19;
        const TAIL = 1 << 20;
        const MUSTTAIL = 1 << 21;
        const NOTAIL = 1 << 22;
        /// A `catchswitch` unwinds to its last successor, not to the caller.
        const HAS_UNWIND = 1 << 23;
    }
}

/// What only some opcodes have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    None,
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    Alloca {
        allocated: Type,
        align: Align,
    },
    /// `load`, `store`, `fence`, `cmpxchg` and `atomicrmw`.
    Access(Access),
    /// The type that a `getelementptr` indexes.
    Source(Type),
    Indices(Indices),
    Call(Signature),
    Debug(DebugRecord),
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    /// `None` unless it is atomic.
    pub ordering: Option<AtomicOrdering>,
    /// Only for `cmpxchg`.
    pub failure_ordering: Option<AtomicOrdering>,
    /// Only for `atomicrmw`.
    pub operation: Option<RmwOperation>,
    /// The `syncscope`; empty for the whole system.
    pub scope: Symbol,
}

macro_rules! keywords {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($variant),* }
    )*};
}

keywords! {
    /// The comparison of an `icmp`.
    IntPredicate { Eq Ne Ugt Uge Ult Ule Sgt Sge Slt Sle }
    /// The comparison of an `fcmp`. As a number, its bits say whether it holds when equal, greater, less and unordered.
    FloatPredicate { False Oeq Ogt Oge Olt Ole One Ord Uno Ueq Ugt Uge Ult Ule Une True }
    /// The ordering of an atomic access.
    AtomicOrdering { Unordered Monotonic Acquire Release AcqRel SeqCst }
    /// The operation of an `atomicrmw`.
    RmwOperation {
        Xchg Add Sub And Nand Or Xor Max Min Umax Umin Fadd Fsub Fmax Fmin Fmaximum Fminimum
        UincWrap UdecWrap UsubCond UsubSat
    }
}
