//! D17442: one loop pipeline or two.
//!
//! LLVM 5's unswitching left constant branches behind, and its unroller took only rotated loops.

use super::Preset;

macro_rules! first_half {
    () => {
        "loop-rotate,licm,simple-loop-unswitch<nontrivial;no-fold-branches>"
    };
}

macro_rules! second_half {
    () => {
        "indvars,loop-idiom,loop-deletion,loop-unroll<no-unrotated>"
    };
}

/// One loop adaptor, with `$first` before rotation and `$cleanup` as its `loop-simplifycfg`.
macro_rules! unified {
    ($first:literal, $cleanup:literal) => {
        concat!(
            "loop(",
            $first,
            first_half!(),
            ",",
            $cleanup,
            ",loop-instsimplify,",
            second_half!(),
            "),simplifycfg,instcombine"
        )
    };
}

pub(super) const PRESETS: &[Preset] = &[
    Preset {
        name: "d17442/split",
        summary: "LLVM 5: two loop adaptors, so licm is done with an outer loop before the inner one is unrolled",
        pipeline: concat!("loop(", first_half!(), "),simplifycfg,instcombine,loop(", second_half!(), ")"),
    },
    Preset {
        name: "d17442/unified",
        summary: "The patch: one loop adaptor, with only the weaker cleanups of a single loop in the middle",
        pipeline: unified!("", "loop-simplifycfg<no-fold-terminators>"),
    },
    Preset {
        name: "d17442/unified-strong-cleanup",
        summary: "The reviewers' request: loop-simplifycfg also folds constant branches",
        pipeline: unified!("", "loop-simplifycfg"),
    },
    Preset {
        name: "d17442/unified-cleanup-first",
        summary: "Blocks are also merged before rotation, so an outer loop is rotated once its inner loop is gone",
        pipeline: unified!("loop-simplifycfg<no-fold-terminators>,", "loop-simplifycfg<no-fold-terminators>"),
    },
    Preset {
        name: "d17442/today",
        summary: "The whole of O2: still two loop adaptors, with gvn and licm after them",
        pipeline: "default<O2>",
    },
];
