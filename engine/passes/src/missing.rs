//! The passes of LLVM 22 that Backedge lacks, so that a pipeline which names one loads while a misspelt name does not.

use std::sync::LazyLock;

use crate::{Pass, Transform, pass_named};

/// From `opt-22 --print-passes`, without the passes of single targets. A name that has a row in the table is ignored.
const NAMES: &str = include_str!("missing.txt");

static MISSING: LazyLock<Vec<Pass>> = LazyLock::new(|| {
    let summary = "Backedge lacks this pass of LLVM, and skips it";
    NAMES.split_whitespace().map(|name| Pass { name, summary, transform: Transform::Missing, ..Pass::PLAIN }).collect()
});

/// A stand-in that does nothing, if LLVM has a pass called `name` and Backedge does not.
pub fn missing_pass_named(name: &str) -> Option<&'static Pass> {
    pass_named(name).is_none().then(|| MISSING.iter().find(|pass| pass.name == name))?
}
