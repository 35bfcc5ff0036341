//! The text diff of a step.

use serde::{Deserialize, Serialize};

/// A unified diff of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diff {
    /// The lines in reading order. Long unchanged stretches are one [`DiffLineKind::Gap`] each.
    pub lines: Vec<DiffLine>,
}

/// One row of a [`Diff`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffLine {
    /// What the step did to the line.
    pub kind: DiffLineKind,
    /// The line's number before the step, counting from 1.
    pub before: Option<u32>,
    /// The line's number after the step.
    pub after: Option<u32>,
    /// The text, in pieces, without a line break.
    pub spans: Vec<DiffSpan>,
}

/// What a step did to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DiffLineKind {
    /// Nothing.
    Same,
    /// The line is only in the text before.
    Removed,
    /// The line is only in the text after.
    Added,
    /// Stands for unchanged lines that are left out; its text says how many.
    Gap,
}

/// A piece of a line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DiffSpan {
    /// The characters.
    pub text: String,
    /// Whether this is the part in which a rewritten line differs from its other version.
    pub emphasized: bool,
}
