//! The text diff of a step.

use serde::{Deserialize, Serialize};

use crate::Id;

/// A stretch of the unified diff of one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diff {
    /// How many rows the whole diff has.
    pub length: u32,
    /// The row of the first change.
    pub focus: u32,
    /// The row of the first of `lines`.
    pub start: u32,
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
    /// The instruction or block that it is about.
    pub id: Option<Id>,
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
    pub ink: Ink,
    /// The value or block that it names.
    pub value: Option<Id>,
}

/// The colour of a piece of IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ink {
    Plain,
    Keyword,
    Label,
    Global,
    Constant,
    Metadata,
    Type,
    Comment,
}
