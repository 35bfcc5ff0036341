//! From the module's triple and a function's attributes to its target.

use backedge_ir::{AttrValue, Context, Global, Symbol, sym};
use strum::{EnumString, IntoStaticStr, VariantArray, VariantNames};

use crate::cpus::{Cpu, Features};

/// The instruction sets that have costs of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    /// No triple, or one that is not listed here.
    Generic,
    X86,
    AArch64,
    Arm,
    PowerPc,
    Hexagon,
    RiscV,
    Wasm,
    AmdGpu,
}

impl Architecture {
    pub(crate) fn of(context: &Context) -> Self {
        const PREFIXES: &[(&[&str], Architecture)] = &[
            (&["x86_64", "amd64", "i386", "i486", "i586", "i686"], Architecture::X86),
            (&["aarch64", "arm64"], Architecture::AArch64),
            (&["arm", "thumb"], Architecture::Arm),
            (&["powerpc", "ppc"], Architecture::PowerPc),
            (&["hexagon"], Architecture::Hexagon),
            (&["riscv"], Architecture::RiscV),
            (&["wasm"], Architecture::Wasm),
            (&["amdgcn"], Architecture::AmdGpu),
        ];
        let triple = context.triple.map_or("", |triple| &context[triple]);
        let row = PREFIXES.iter().find(|(prefixes, _)| prefixes.iter().any(|prefix| triple.starts_with(prefix)));
        row.map_or(Self::Generic, |&(_, architecture)| architecture)
    }
}

/// How x86's `ctlz` and `cttz` are priced, which is what D89479 argues about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum CostModel {
    /// As in LLVM 22.
    #[default]
    Today,
    /// Like an `add` on every CPU, as in LLVM 11.
    CheapBitCounts,
    /// Like a division on every CPU.
    ExpensiveBitCounts,
    /// Expensive unless the CPU has `lzcnt` or `tzcnt`, as in LLVM 10 and 12.
    ExpensiveUnlessNative,
    /// As many as the `add`s that the CPU could start in the same time.
    Throughput,
}

/// What one function is optimised for.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub architecture: Architecture,
    pub(crate) cpu: Option<&'static Cpu>,
    pub(crate) features: Features,
    pub(crate) costs: CostModel,
}

impl Target {
    /// The module's triple, refined by the `target-cpu` and `target-features` of `function`.
    pub fn of(context: &Context, function: Global) -> Self {
        let attribute = |key: Symbol| match context
            .attribute(context[context.function(function)?.signature].function_attrs, key)?
        {
            &AttrValue::String(text) => Some(&context[text]),
            _ => None,
        };
        let architecture = Architecture::of(context);
        let cpu = Cpu::named(architecture, attribute(sym::TARGET_CPU).unwrap_or_default());
        let built_in = cpu.map_or(Features::empty(), |cpu| cpu.features)
            | Features::of_triple(context.triple.map_or("", |triple| &context[triple]));
        let features = built_in.changed_by(attribute(sym::TARGET_FEATURES).unwrap_or_default());
        Self { architecture, cpu, features, costs: CostModel::Today }
    }

    /// The same target under another cost model.
    #[must_use]
    pub fn with_costs(self, costs: CostModel) -> Self {
        Self { costs, ..self }
    }

    /// Whether threads that run in lockstep can go different ways at a branch, so that more branches cost more.
    pub fn has_divergent_branches(&self) -> bool {
        self.architecture == Architecture::AmdGpu
    }

    /// Whether the processor can count a loop's trips by itself.
    pub fn has_hardware_loops(&self) -> bool {
        match self.architecture {
            Architecture::Arm => self.features.contains(Features::LOB),
            architecture => matches!(architecture, Architecture::PowerPc | Architecture::Hexagon),
        }
    }

    /// Whether one instruction counts leading zeros, or else trailing ones, and is defined for 0.
    pub fn counts_zeros_natively(&self, leading: bool) -> bool {
        match self.architecture {
            Architecture::Generic => false,
            Architecture::X86 => self.features.contains(if leading { Features::LZCNT } else { Features::BMI }),
            Architecture::RiscV => self.features.contains(Features::ZBB),
            _ => true,
        }
    }
}
