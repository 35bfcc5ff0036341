//! D89479: `simplifycfg` runs a slow `ctlz` on every trip of a loop. LLVM did not read branch weights here until 13.

use super::Preset;

pub(super) const PRESETS: &[Preset] = &[
    Preset {
        name: "d89479/cost-regressed",
        summary: "What the review met: ctlz costs 1 on every x86, so its branch becomes a select",
        pipeline: "options<costs=cheap-bit-counts>,simplifycfg<no-use-branch-weights>",
    },
    Preset {
        name: "d89479/loop-header-walk",
        summary: "The patch: half the budget if a short walk up from the branch meets a loop header",
        pipeline: "options<costs=cheap-bit-counts>,simplifycfg<no-use-branch-weights;in-loops=header-walk>",
    },
    Preset {
        name: "d89479/loop-info",
        summary: "Half the budget inside a loop, going by real loop info",
        pipeline: "options<costs=cheap-bit-counts>,simplifycfg<no-use-branch-weights;in-loops=loop-info>",
    },
    Preset {
        name: "d89479/never-cheap",
        summary: "ctlz is expensive on every x86, in a loop or not",
        pipeline: "options<costs=expensive-bit-counts>,simplifycfg<no-use-branch-weights>",
    },
    Preset {
        name: "d89479/expensive-unless-native",
        summary: "The fix that landed (D89578): ctlz is expensive unless the CPU has lzcnt",
        pipeline: "options<costs=expensive-unless-native>,simplifycfg<no-use-branch-weights>",
    },
    Preset {
        name: "d89479/per-cpu-throughput",
        summary: "ctlz is priced by how many the CPU can start in a cycle, which tells Intel from AMD",
        pipeline: "options<costs=throughput>,simplifycfg<no-use-branch-weights>",
    },
    Preset {
        name: "d89479/today",
        summary: "LLVM 22: still no rule for loops, but branch weights can keep the branch",
        pipeline: "simplifycfg",
    },
];
