//! The processors that `target-cpu` can name: their extensions, and what `llvm-mca` says of their speed.

use crate::Architecture;

bitflags::bitflags! {
    /// The extensions that change a cost or a decision, each under its name in `target-features`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Features: u8 {
        const POPCNT = 1;
        const AVX = 1 << 1;
        const LZCNT = 1 << 2;
        const BMI = 1 << 3;
        const FMA = 1 << 4;
        const ZBB = 1 << 5;
        const LOB = 1 << 6;
    }
}

impl Features {
    pub fn of_triple(triple: &str) -> Self {
        if triple.contains("v8.1m.main") { Self::LOB } else { Self::empty() }
    }

    /// Applies a list such as `+bmi,-lzcnt`, from left to right.
    pub fn changed_by(mut self, list: &str) -> Self {
        for (sign, name) in list.split(',').filter_map(|entry| entry.split_at_checked(1)) {
            if let Some((_, feature)) = Self::all().iter_names().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
                self.set(feature, sign == "+");
            }
        }
        self
    }
}

/// How fast one instruction is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// Cycles until its result is ready.
    pub latency: u32,
    /// Hundredths of a cycle until the next of its kind can start: the reciprocal throughput.
    pub interval: u32,
}

#[derive(Debug)]
pub(crate) struct Cpu {
    architecture: Architecture,
    /// The first was measured; the others are taken to be like it. The empty name stands for any that is not listed.
    pub names: &'static [&'static str],
    pub features: Features,
    pub timings: &'static Timings,
}

impl Cpu {
    pub fn named(architecture: Architecture, name: &str) -> Option<&'static Self> {
        let find = |name| CPUS.iter().find(|cpu| cpu.architecture == architecture && cpu.names.contains(&name));
        find(name).or_else(|| find(""))
    }
}

macro_rules! timings {
    ([$($field:ident)*] $($cpu:ident $($latency:literal / $interval:literal)*;)*) => {
        #[derive(Debug)]
        pub(crate) struct Timings { $(pub $field: Timing),* }

        const fn timings([$($field),*]: [Timing; 13]) -> Timings {
            Timings { $($field),* }
        }

        $(const $cpu: Timings = timings([$(Timing { latency: $latency, interval: $interval }),*]);)*
    };
}

// An entry is `latency/interval`. `scan` is x86's `bsr`, for want of `lzcnt`. Where `cttz` takes a bit reversal and a
// `ctlz`, they are added up.
timings! {
    [           add   multiply divide select load  store branch float_add float_multiply float_divide ctlz cttz scan]
    X86_64      1/33  3/100  25/1000  2/67   5/50  1/100 1/100  3/100     5/100          22/2200  3/100 3/100 3/100;
    HASWELL     1/25  3/100  98/800   2/50   5/50  1/100 1/50   3/100     5/50           20/1400  3/100 3/100 3/100;
    SKYLAKE     1/25  3/100  76/800   1/50   5/50  1/100 1/50   4/50      4/50           14/400   3/100 3/100 3/100;
    BTVER2      1/50  3/100  25/2500  1/50   3/100 1/100 1/50   3/100     4/200          19/1900  1/50  2/100 5/400;
    ZNVER3      1/25  3/100  13/1300  1/50   5/33  1/100 1/50   3/50      3/50           13/500   1/25  2/50  4/400;
    AARCH64     1/33  3/100  8/800    1/33   2/50  1/100 1/100  4/50      4/50           22/1900  1/33  3/66  1/33;
    FALKOR      2/67  4/100  8/800    1/33   3/100 0/100 0/50   3/50      6/50           14/100   2/33  4/66  2/33;
    CORTEX_M55  1/100 2/100  2/100    1/100  2/100 1/100 1/100  2/100     2/100          16/100   1/100 2/200 1/100;
    POWER8      2/17  5/50   15/50    5/50   3/50  1/50  2/100  6/50      6/50           32/50    3/50  3/50  3/50;
    SIFIVE_U74  3/50  3/100  34/3300  3/100  3/100 1/100 3/100  7/100     7/100          56/5500  3/100 3/100 3/100;
}

const fn cpu(
    architecture: Architecture,
    names: &'static [&'static str],
    features: Features,
    timings: &'static Timings,
) -> Cpu {
    Cpu { architecture, names, features, timings }
}

const NONE: Features = Features::empty();
const JAGUAR: Features = Features::POPCNT.union(Features::AVX).union(Features::LZCNT).union(Features::BMI);
const X86_V3: Features = JAGUAR.union(Features::FMA);

const AFTER_SKYLAKE: &[&str] = &[
    "skylake",
    "skylake-avx512",
    "x86-64-v4",
    "cascadelake",
    "icelake-client",
    "icelake-server",
    "tigerlake",
    "alderlake",
    "raptorlake",
    "meteorlake",
    "sapphirerapids",
];

static CPUS: &[Cpu] = &[
    cpu(Architecture::X86, &["x86-64", ""], NONE, &X86_64),
    cpu(Architecture::X86, &["x86-64-v2", "nehalem", "corei7", "westmere"], Features::POPCNT, &X86_64),
    cpu(Architecture::X86, &["sandybridge", "ivybridge"], Features::POPCNT.union(Features::AVX), &X86_64),
    cpu(Architecture::X86, &["haswell", "core-avx2", "broadwell", "x86-64-v3"], X86_V3, &HASWELL),
    cpu(Architecture::X86, AFTER_SKYLAKE, X86_V3, &SKYLAKE),
    cpu(Architecture::X86, &["btver2"], JAGUAR, &BTVER2),
    cpu(Architecture::X86, &["znver3", "znver1", "znver2", "znver4", "znver5"], X86_V3, &ZNVER3),
    cpu(Architecture::AArch64, &["generic", ""], NONE, &AARCH64),
    cpu(Architecture::AArch64, &["falkor"], NONE, &FALKOR),
    cpu(Architecture::Arm, &["cortex-m55", ""], NONE, &CORTEX_M55),
    cpu(Architecture::PowerPc, &["pwr8", ""], NONE, &POWER8),
    cpu(Architecture::RiscV, &["sifive-u74", ""], NONE, &SIFIVE_U74),
];
