//! The examples menu. Each file under `web/examples` starts with a `; passes:` line.

use backedge_link::Permalink;
use backedge_protocol::Case;

pub struct Example {
    pub title: &'static str,
    pub summary: &'static str,
    file: &'static str,
}

/// The page opens on the first.
pub const EXAMPLES: &[Example] = &[
    Example {
        title: "Split a back edge, then repair the loop",
        summary: "The new latch does not exit, until rotation folds it away.",
        file: include_str!("../examples/split-back-edge.ll"),
    },
    Example {
        title: "Rotate a while loop",
        summary: "The test moves from the header to the latch, behind a guard.",
        file: include_str!("../examples/rotate.ll"),
    },
    Example {
        title: "From clang -O0 to a canonical loop",
        summary: "Stack slots become phis; then LCSSA and rotation.",
        file: include_str!("../examples/from-clang.ll"),
    },
    Example {
        title: "Give a loop its simplified form",
        summary: "A preheader, a dedicated exit and one latch in place of two.",
        file: include_str!("../examples/simplify.ll"),
    },
    Example {
        title: "Find two loops behind one header",
        summary: "A phi that one back edge leaves alone gives the nest away.",
        file: include_str!("../examples/separate-nest.ll"),
    },
    Example {
        title: "Keep a hint on the right loop",
        summary: "Rotating the inner loop moves the outer loop's latch.",
        file: include_str!("../examples/hint-in-a-nest.ll"),
    },
    Example {
        title: "A loop that cannot be repaired",
        summary: "An indirectbr edge cannot be split, and each pass says so.",
        file: include_str!("../examples/indirectbr.ll"),
    },
];

impl Example {
    pub fn link(&self) -> Permalink {
        let (pipeline, ir) = (self.file.strip_prefix("; passes: ").and_then(|rest| rest.split_once('\n')))
            .expect("an example starts with its passes");
        let case = Case { ir: ir.into(), pipeline: pipeline.trim().into(), ..Case::default() };
        Permalink { case, ..Permalink::default() }
    }
}
