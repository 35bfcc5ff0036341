//! What every view reads.

use backedge_ir::{Body, Context};
use backedge_rewrite::Mark;

/// One step: the function before and after it. A block or instruction has the same id on both sides.
pub struct Frame<'a> {
    pub context: &'a Context,
    pub before: Body,
    pub after: Body,
    pub marks: &'a [Mark],
    /// `None` for the input, which is shown as a step that changes nothing.
    pub remark: Option<Remark>,
}

/// A step or a decline in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub pass: &'static str,
    /// The kind of reason, such as `shared_exit`.
    pub kind: &'static str,
    /// The block, instruction or edge, such as `%loop` or `%loop → %exit`.
    pub site: String,
    pub title: String,
    pub sentence: String,
}
