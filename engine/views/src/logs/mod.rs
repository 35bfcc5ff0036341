//! What only an imported log has: findings by the lines of the log, a second look at the step check, and replays.

mod audit;
mod replay;
mod review;
mod surveyor;

use std::borrow::Cow;

use backedge_log::{Import, Log, Sight};

pub use audit::{Audit, LogFinding, timeline_of};
pub use replay::replay;
pub(crate) use review::reviewer;
pub(crate) use surveyor::Surveyor;

/// Why a text that has no function in any dump is refused.
pub const NO_DUMPS: &str = "it has no dump of a function; LLVM prints them, to standard error, for -print-changed or \
    -print-after-all (clang takes these after -mllvm, and rustc after -C llvm-args=), and their lines must have no \
    time stamps in front";

/// Indexes a log, whatever its colours, line ends and indent.
pub fn index(text: String) -> Log {
    let cleaned = if let Cow::Owned(cleaned) = backedge_paste::clean(&text) { Some(cleaned) } else { None };
    Log::new(without_indent(cleaned.unwrap_or(text)))
}

/// Markdown and mail indent what they quote. The last banner tells by how much, as a selection may cut the first short.
fn without_indent(text: String) -> String {
    let is_banner = |line: &&str| line.trim_start_matches([' ', '\t', ';', '#']).starts_with("*** IR ");
    let line = text.lines().rfind(is_banner).unwrap_or_default();
    match &line[..line.len() - line.trim_start().len()] {
        "" => text,
        indent => text.split_inclusive('\n').map(|line| line.strip_prefix(indent).unwrap_or(line)).collect(),
    }
}

/// What the log does not tell of an imported function, with the flags that would.
pub fn gaps(import: &Import) -> Vec<String> {
    let gaps = [
        (import.has_unknown_hints(), "The contents of some hints are unknown; -print-module-scope would print them."),
        (
            import.sources.iter().any(|source| source.sight != Sight::Whole),
            "What loop passes changed outside their loops is unknown until the next function pass; \
             -print-module-scope or -print-loop-func-scope would print it.",
        ),
    ];
    gaps.into_iter().filter(|&(applies, _)| applies).map(|(_, text)| text.into()).collect()
}
