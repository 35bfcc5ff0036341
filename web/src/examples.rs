//! The examples menu. Each file under `web/examples` starts with a `; passes:` line. A review's goes on with
//! `; against:` and the fix, and may add `; target:` with a triple and a CPU.

use backedge_link::Permalink;
use backedge_protocol::{Case, Rival, Side, TargetChoice, View};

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
    Example {
        title: "D5539: a split edge loses a loop hint",
        summary: "GVN splits the back edge, and vectorize.enable stays on the old branch.",
        file: include_str!("../examples/d5539.ll"),
    },
    Example {
        title: "D95789: speculation costs a hardware loop",
        summary: "spec-phis adds a latch that does not exit, and strands the hint.",
        file: include_str!("../examples/d95789.ll"),
    },
    Example {
        title: "D36404: threading into a loop header",
        summary: "The continue path becomes a second latch, and the trip count is lost.",
        file: include_str!("../examples/d36404.ll"),
    },
    Example {
        title: "D89479: a slow ctlz runs on every trip",
        summary: "Priced like an add, it is speculated out of a rare branch.",
        file: include_str!("../examples/d89479.ll"),
    },
    Example {
        title: "D17442: one loop pipeline or two",
        summary: "Unrolling makes three loads invariant, but only one schedule still has licm to come.",
        file: include_str!("../examples/d17442.ll"),
    },
];

impl Example {
    /// Whether it opens as a bug against its fix.
    pub fn is_review(&self) -> bool {
        self.link().case.rival.is_some()
    }

    pub fn link(&self) -> Permalink {
        let mut rest = self.file;
        let mut field = |prefix: &str| {
            let value;
            (value, rest) = rest.strip_prefix(prefix)?.split_once('\n')?;
            Some(value.trim())
        };
        let pipeline = field("; passes: ").expect("an example starts with its passes").into();
        let (against, target) = (field("; against: "), field("; target: ").unwrap_or_default());
        let (triple, cpu) = target.split_once(' ').unwrap_or((target, ""));
        let target = TargetChoice { triple: triple.into(), cpu: cpu.into(), ..TargetChoice::default() };
        let rival = against.map(|fix| Rival { side: Side::B, pipeline: fix.into(), target: target.clone() });
        let view = if rival.is_some() { View::Comparison } else { View::Graph };
        Permalink {
            case: Case { ir: rest.into(), pipeline, target, function: None, rival },
            view,
            ..Permalink::default()
        }
    }
}
