//! What a lenient reading supplied or rewrote.

/// One thing that the text lacks, or writes as an older LLVM did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub kind: RepairKind,
    /// What was repaired, as the text spells it; empty for a form of syntax, which is listed only once.
    pub name: String,
    /// Where it first occurs, in bytes.
    pub position: usize,
}

/// The kinds of [`Repair`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RepairKind {
    /// Blocks without a function around them.
    Fragment,
    /// A value that a fragment uses and does not define.
    ExternalValue,
    /// A block that a fragment names and does not define.
    ExternalBlock,
    UndefinedFunction,
    UndefinedVariable,
    UndefinedComdat,
    UndefinedType,
    UndefinedAttributes,
    UndefinedMetadata,
    /// `i32*`
    TypedPointer,
    /// `load i32* %p`, and likewise `getelementptr`, `alias`, `byval` and `sret`.
    ImpliedType,
    /// `call i32 (ptr, ...)* @printf`
    CalleePointerType,
    /// `metadata !{metadata !0}`
    TypedMetadata,
    /// Debug information from before LLVM 3.7.
    OldDebugInfo,
    /// `landingpad ... personality`
    PadPersonality,
    /// `linker_private` or `singlethread`.
    OldKeyword,
    /// A constant expression that LLVM no longer has.
    RemovedExpression,
    /// `inrange` on an index.
    IndexInrange,
    /// An intrinsic with the parameters that it once had.
    OldIntrinsic,
}
