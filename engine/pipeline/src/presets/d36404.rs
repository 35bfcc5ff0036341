//! D36404: jump threading into a loop header.

use super::Preset;

pub(super) const PRESETS: &[Preset] = &[
    Preset {
        name: "d36404/into-headers",
        summary: "LLVM 5: a threaded path may end at a loop header, and becomes a second latch without the hint",
        pipeline: "options<hints=leave-behind>,jump-threading<into-loop-headers=always>",
    },
    Preset {
        name: "d36404/into-headers-then-loop-simplify",
        summary: "LLVM 5, then loop-simplify: the two latches become a nest in which neither loop is countable",
        pipeline: "options<hints=leave-behind>,jump-threading<into-loop-headers=always>,loop-simplify",
    },
    Preset {
        name: "d36404/never-into-headers",
        summary: "The patch that landed, and LLVM today: no threaded path ends at a loop header",
        pipeline: "jump-threading<into-loop-headers=never>",
    },
    Preset {
        name: "d36404/target-opt-out",
        summary: "The first draft: only a target with hardware loops is spared",
        pipeline: "options<hints=leave-behind>,jump-threading<into-loop-headers=by-target>",
    },
    Preset {
        name: "d36404/outside-only",
        summary: "A proposed refinement: only a path from outside the loop may end at its header",
        pipeline: "jump-threading<into-loop-headers=from-outside>",
    },
    Preset {
        name: "d36404/late-before-lsr",
        summary: "D37816: thread into headers after the loop passes, but loop-reduce still makes a nest of the result",
        pipeline: "options<hints=leave-behind>,loop(loop-rotate),jump-threading<into-loop-headers=always>,\
                   loop(loop-reduce),codegenprepare",
    },
    Preset {
        name: "d36404/late-before-cgp",
        summary: "D37866: thread into headers after loop-reduce too, so that every loop pass sees the canonical loop",
        pipeline: "options<hints=leave-behind>,loop(loop-rotate),loop(loop-reduce),\
                   jump-threading<into-loop-headers=always>,codegenprepare",
    },
    Preset {
        name: "d36404/across-headers",
        summary: "No care for headers at all: a loop can become a cycle with two entries",
        pipeline: "options<hints=leave-behind>,jump-threading<into-loop-headers=always;across-loop-headers>",
    },
];
