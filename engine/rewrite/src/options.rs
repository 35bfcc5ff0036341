//! What holds for a whole pipeline.

use backedge_targets::CostModel;

use crate::HintPolicy;

/// The defaults are right and safe. Anything else brings back something that LLVM once did or was asked to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub hints: HintPolicy,
    pub costs: CostModel,
}
