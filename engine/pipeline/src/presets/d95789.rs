//! D95789: speculating around a phi splits the back edge.

use super::Preset;

pub(super) const PRESETS: &[Preset] = &[
    Preset {
        name: "d95789/split-backedge",
        summary: "LLVM 12: the back edge is split, so the loop is no longer rotated and its hint is stranded",
        pipeline: "options<hints=leave-behind>,spec-phis<back-edges=split>",
    },
    Preset {
        name: "d95789/split-then-simplifycfg",
        summary: "LLVM 12, then simplifycfg: the stranded hint can end up on the outer loop",
        pipeline: "options<hints=leave-behind>,spec-phis<back-edges=split>,simplifycfg",
    },
    Preset {
        name: "d95789/skip-backedges",
        summary: "The patch: a phi that would need a back edge split is left alone",
        pipeline: "spec-phis<back-edges=skip>",
    },
    Preset {
        name: "d95789/move-metadata",
        summary: "Mend the edge splitter: the hint moves to the new latch, which still does not exit",
        pipeline: "spec-phis<back-edges=split>",
    },
    Preset {
        name: "d95789/rotate-after",
        summary: "Rotate again afterwards, which folds the new latch away",
        pipeline: "options<hints=leave-behind>,spec-phis<back-edges=split>,loop(loop-rotate)",
    },
    Preset {
        name: "d95789/target-hook",
        summary: "Only a target with hardware loops is spared",
        pipeline: "options<hints=leave-behind>,spec-phis<back-edges=by-target>",
    },
    Preset {
        name: "d95789/run-late",
        summary: "Run it last: the loop passes see a rotated loop, but the hint is still stranded in the end",
        pipeline: "options<hints=leave-behind>,loop(loop-rotate),spec-phis<back-edges=split>",
    },
    Preset {
        name: "d95789/pass-removed",
        summary: "The outcome, D104099: there is no such pass, and the loop stays whole",
        pipeline: "loop(loop-rotate),simplifycfg",
    },
];
