//! Turning a finding into a bug report: reducing the input, and exporting the case.

use serde::{Deserialize, Serialize};

use crate::{Case, Cursor, Finding};

/// What the page asks about repro cases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReproRequest {
    /// Start to reduce `case`, which names its function. `pass` is that of the step on screen, or empty.
    Reduce { case: Box<Case>, aim: Aim, pass: String },
    /// Reduce a little further.
    Advance,
    /// Export the last case that ran, which is `case` but for the IR.
    Export { case: Box<Case>, cursor: Cursor, wish: ExportWish, link: Option<String> },
}

/// What the worker says about repro cases.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ReproReply {
    /// Or why the reduction cannot start.
    Reducing(Result<ReductionReport, String>),
    /// Or why there is no such document.
    Exported(ExportWish, Result<Document, String>),
}

/// How far a reduction has got.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReductionReport {
    /// What is being kept, in a line.
    pub finding: String,
    /// What is being tried; `None` once nothing is left to try.
    pub activity: Option<String>,
    /// How many instructions the input has, and the best case so far.
    pub instructions: [u32; 2],
    /// How often the passes have run.
    pub runs: u32,
    /// The best case so far, if it is new, and where the finding is in it.
    pub best: Option<(Box<Case>, Cursor)>,
}

/// What to export.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExportWish {
    pub form: ExportForm,
    /// Whether the case is only the step's pass, on the IR that it was given.
    pub pass_only: bool,
}

/// What a case can be exported as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExportForm {
    /// The module after the step.
    #[default]
    Ir,
    /// The input, with `RUN` and `CHECK` lines.
    LitTest,
    OptCommand,
    /// The input, to go into a link with [`Document::opt_options`].
    CompilerExplorer,
    /// For an issue.
    Markdown,
}

/// A case in one of those forms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Document {
    pub file_name: String,
    pub text: String,
    /// Where `opt` has no counterpart of what the case asks for, and what else to know.
    pub notes: Vec<String>,
    /// The options for `opt`, for each side.
    pub opt_options: Vec<String>,
}

/// Something on the page that a reduction can keep.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aim {
    /// Bad news about a loop, from this step or the last one before it that has such news.
    Finding(Cursor, Finding),
    /// The loop that has `header` after the last step ends without the property of this lane.
    Lack { header: String, lane: String },
    /// A step or a decline.
    Entry(Cursor),
    /// A step that changes behaviour.
    FailedCheck(Cursor),
    /// The point at which A and B part.
    Parting,
    /// A row of the comparison's table.
    Row { section: String, name: String },
}
