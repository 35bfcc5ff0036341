//! The optimisation levels. They follow LLVM 22's schedule, less the passes that Backedge lacks.

use super::Preset;

/// One level's pipeline, from the parts in which the levels differ.
macro_rules! level {
    (inline: $inline:literal, threading: $threading:literal, rotate: $rotate:literal, unswitch: $unswitch:literal,
     unroll_full: $unroll_full:literal, redundancy: $redundancy:literal, unroll: $unroll:literal) => {
        concat!(
            "lower-expect,simplifycfg,sroa,early-cse,instcombine,simplifycfg<switch-range-to-icmp>,",
            "cgscc(", $inline, ",sroa,early-cse<memssa>,", $threading, "simplifycfg<switch-range-to-icmp>,instcombine,",
            "reassociate,loop(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,", $rotate, ",licm,", $unswitch, "),",
            "simplifycfg<switch-range-to-icmp>,instcombine,",
            "loop(loop-idiom,indvars,loop-deletion,", $unroll_full, "),sroa,", $redundancy, "sccp,instcombine,",
            "jump-threading,correlated-propagation,adce,memcpyopt,dse,loop(licm),",
            "simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>,instcombine,function-attrs),",
            "lower-constant-intrinsics,",
            "loop(", $rotate, ",loop-deletion),",
            "simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts;sink-common-insts>,",
            $unroll, "instcombine,loop(licm),instsimplify,simplifycfg<switch-range-to-icmp>"
        )
    };
}

pub(super) const PRESETS: &[Preset] = &[
    Preset {
        name: "O1",
        summary: "Inlining and the loop passes, without the costlier searches for redundancy",
        pipeline: level!(inline: "inline", threading: "", rotate: "loop-rotate", unswitch: "simple-loop-unswitch",
            unroll_full: "loop-unroll-full", redundancy: "", unroll: "loop-unroll<O1>,sroa,"),
    },
    Preset {
        name: "O2",
        summary: "The whole optimizer",
        pipeline: level!(inline: "inline", threading: "jump-threading,correlated-propagation,tailcallelim,",
            rotate: "loop-rotate", unswitch: "simple-loop-unswitch<nontrivial>", unroll_full: "loop-unroll-full",
            redundancy: "mldst-motion,gvn,", unroll: "loop-unroll,sroa,"),
    },
    Preset {
        name: "O3",
        summary: "O2, and more copying of code for speed",
        pipeline: level!(inline: "inline<threshold=250>", threading: "jump-threading,correlated-propagation,tailcallelim,",
            rotate: "loop-rotate", unswitch: "simple-loop-unswitch<nontrivial>", unroll_full: "loop-unroll-full<O3>",
            redundancy: "mldst-motion,gvn,", unroll: "loop-unroll<O3>,sroa,"),
    },
    Preset {
        name: "Os",
        summary: "O2, with little copying of code",
        pipeline: level!(inline: "inline<threshold=50>", threading: "jump-threading,correlated-propagation,tailcallelim,",
            rotate: "loop-rotate", unswitch: "simple-loop-unswitch", unroll_full: "loop-unroll-full<Os>",
            redundancy: "mldst-motion,gvn,", unroll: ""),
    },
    Preset {
        name: "Oz",
        summary: "The smallest code: not even a loop's header is copied",
        pipeline: level!(inline: "inline<threshold=5>", threading: "jump-threading,correlated-propagation,tailcallelim,",
            rotate: "loop-rotate<no-header-duplication>", unswitch: "simple-loop-unswitch",
            unroll_full: "loop-unroll-full<Os>", redundancy: "mldst-motion,gvn,", unroll: ""),
    },
];
