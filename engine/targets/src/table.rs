//! The targets that the page offers.

use crate::TargetChoice;

/// A row of the target picker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedTarget {
    pub label: &'static str,
    pub triple: &'static str,
    pub cpu: &'static str,
    pub features: &'static str,
}

impl NamedTarget {
    /// The flags that select this target.
    pub fn choice(&self) -> TargetChoice {
        TargetChoice { triple: self.triple.into(), cpu: self.cpu.into(), features: self.features.into() }
    }
}

const fn row(label: &'static str, triple: &'static str, cpu: &'static str, features: &'static str) -> NamedTarget {
    NamedTarget { label, triple, cpu, features }
}

/// The targets whose costs were measured.
pub const TARGETS: &[NamedTarget] = &[
    row("x86-64", "x86_64", "x86-64", ""),
    row("x86-64 Haswell", "x86_64", "haswell", ""),
    row("x86-64 Skylake", "x86_64", "skylake", ""),
    row("x86-64 Jaguar (btver2)", "x86_64", "btver2", ""),
    row("x86-64 Zen 3", "x86_64", "znver3", ""),
    row("AArch64", "aarch64", "generic", ""),
    row("AArch64 Falkor", "aarch64", "falkor", ""),
    row("Thumb v8.1-M with LOB", "thumbv8.1m.main-none-eabi", "", "+lob"),
    row("PowerPC64 LE", "powerpc64le-linux-gnu", "", ""),
    row("Hexagon", "hexagon", "", ""),
    row("RISC-V 64 M", "riscv64", "", "+m"),
    row("RISC-V 64 M, Zbb", "riscv64", "", "+m,+zbb"),
    row("WebAssembly", "wasm32", "", ""),
    row("AMDGPU gfx900", "amdgcn-amd-amdhsa", "gfx900", ""),
];
