//! Whether a processor gains from loops that are unrolled in part.

use crate::{Architecture, Target};

/// What a target asks of `loop-unroll`, as observed in LLVM 22.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unrolling {
    /// The size that an unrolled loop may have. On x86 it is what the processor can replay without decoding it again.
    pub budget: u32,
    /// The most copies when the trip count is known only at run time; 1 if such a loop is to be left alone.
    pub runtime_copies: u32,
}

impl Target {
    /// `None` if the target unrolls only fully.
    pub fn unrolling(&self) -> Option<Unrolling> {
        let (budget, runtime_copies) = match (self.architecture, self.cpu.map_or("", |cpu| cpu.names[0])) {
            (Architecture::X86, "btver2") => return None,
            (Architecture::X86, "haswell" | "skylake") => (50, 8),
            (Architecture::X86, "znver3") => (96, 8),
            (Architecture::X86, _) => (28, 8),
            (Architecture::AArch64, "falkor") => (16, 8),
            (Architecture::Arm, _) => (150, 4),
            (Architecture::PowerPc, _) => (60, 8),
            (Architecture::Hexagon, _) => (150, 8),
            (Architecture::Wasm, _) => (30, 8),
            (Architecture::AmdGpu, _) => (150, 1),
            (Architecture::Generic | Architecture::AArch64 | Architecture::RiscV, _) => return None,
        };
        Some(Unrolling { budget, runtime_copies })
    }
}
