//! D5539: splitting a critical edge loses `!llvm.loop`.

use super::Preset;

pub(super) const PRESETS: &[Preset] = &[
    Preset {
        name: "d5539/leave-behind",
        summary: "The fault: the hint stays on the old branch, which is no latch any more",
        pipeline: "options<hints=leave-behind>,gvn<split-backedge-load-pre>",
    },
    Preset {
        name: "d5539/require-loopinfo",
        summary: "The patch: GVN requires loop info, and the hint is copied to the new latch",
        pipeline: "options<hints=require-loopinfo>,gvn<split-backedge-load-pre>",
    },
    Preset {
        name: "d5539/loopinfo-or-drop",
        summary: "D5344: without loop info the hint is deleted, so it is lost but never wrong",
        pipeline: "options<hints=loopinfo-or-drop>,gvn<split-backedge-load-pre>",
    },
    Preset {
        name: "d5539/domtree-fallback",
        summary: "Without loop info, the dominator tree says which edge the hint goes with",
        pipeline: "options<hints=domtree-fallback>,gvn<split-backedge-load-pre>",
    },
    Preset {
        name: "d5539/preserve-if-available",
        summary: "The hint moves only if an earlier pass happened to compute loop info",
        pipeline: "options<hints=preserve-if-available>,gvn<split-backedge-load-pre>",
    },
    Preset {
        name: "d5539/copy-always",
        summary: "LLVM 22's splitter: every block split off the branch gets a copy",
        pipeline: "options<hints=copy-always>,gvn<split-backedge-load-pre>",
    },
    Preset {
        name: "d5539/no-backedge-split",
        summary: "LLVM 22's GVN: the back edge is not split, so the load stays",
        pipeline: "gvn",
    },
    Preset {
        name: "d5539/keep",
        summary: "Backedge's own splitter: the hint moves to the new latch and stays nowhere else",
        pipeline: "gvn<split-backedge-load-pre>",
    },
];
