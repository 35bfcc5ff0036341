//! The passes of LLVM 22 that Backedge lacks, so that a pipeline which names one loads while a misspelt name does not.

use std::sync::LazyLock;

use crate::{Pass, Transform};

/// From `opt-22 --print-passes`, without the passes of single targets.
const NAMES: &str = include_str!("missing.txt");

static MISSING: LazyLock<Vec<Pass>> = LazyLock::new(|| {
    let summary = "Backedge lacks this pass of LLVM, and skips it";
    NAMES
        .split_whitespace()
        .map(|name| Pass { name, summary, parameters: &[], transform: Transform::Missing })
        .collect()
});

/// A stand-in that does nothing, if LLVM has a pass called `name` and Backedge does not.
pub fn missing_pass_named(name: &str) -> Option<&'static Pass> {
    MISSING.iter().find(|pass| pass.name == name)
}

#[test]
fn no_pass_is_both_present_and_missing() {
    assert!(crate::PASSES.iter().all(|pass| missing_pass_named(pass.name).is_none()));
}
