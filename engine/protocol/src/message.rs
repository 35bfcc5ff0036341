//! The conversation between the page and the worker: one reply to each request, in order.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    Answer, Bookmark, Case, Catalog, CheckReport, Comparison, Cursor, Diff, Execution, Export, Format, Lens, Listing,
    LoopReport, Picture, Question, RowWindow, Tree, Trial, View,
};

/// What the page asks. All but `Run` are about the last case that ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Run a case, and look for a step in it.
    Run {
        case: Box<Case>,
        bookmark: Option<Box<Bookmark>>,
    },
    /// Draw one step or decline.
    Show {
        cursor: Cursor,
        view: View,
        lens: Lens,
    },
    /// Make a file of the graphs that `Show` would draw.
    Export {
        cursor: Cursor,
        lens: Lens,
        export: Export,
    },
    /// Examine the loops of some more steps, and report on them as seen from here.
    Examine(Cursor),
    /// Like `Show`, with the function called before and after, and followed as far as `moment`.
    Execute {
        cursor: Cursor,
        trial: Trial,
        moment: u32,
        lens: Lens,
    },
    /// Check the steps a little further, this one first, and report on them as seen from it.
    Check(Cursor),
    /// List these rows of the step list.
    Rows(Range<u32>),
    Explore(Question),
    /// Set an exercise and mark an answer. The worker takes this to `backedge_exercises`, not to its session.
    Exercise(Box<crate::Attempt>),
    /// The worker takes this to `backedge_lesson`.
    Course(crate::CourseRequest),
    /// Give the user's text without its `optnone` attributes.
    RemoveOptnone,
    /// Give the module with the shown function as its only definition.
    Isolate,
    Log(crate::LogRequest),
    Repro(crate::ReproRequest),
}

/// What the worker says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    /// The first message, sent unasked.
    Ready(Catalog),
    Ran(Outcome),
    Shown(Box<Scene>),
    Examined(LoopReport),
    Checked(CheckReport),
    Rows(RowWindow),
    Explored(Box<Answer>),
    /// The error says why the exercise cannot be set.
    Exercise(Result<Box<crate::Board>, String>),
    Course(crate::CourseReply),
    WithoutOptnone(String),
    Isolated(String),
    Exported {
        /// Without an extension.
        name: String,
        format: Format,
        text: String,
    },
    Log(crate::LogReply),
    Repro(Box<crate::ReproReply>),
    /// The request cannot be met.
    Refused(Problem),
}

/// What came of running a case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outcome {
    /// What more there is to say if the steps are real LLVM's.
    pub log: Option<Box<crate::LogOutcome>>,
    /// The module's definitions, in its order.
    pub functions: Vec<FunctionEntry>,
    /// The name of the one that is shown.
    pub function: String,
    /// What it took to read the text, and what it offers.
    pub paste: Box<crate::PasteReport>,
    /// Whether that function is `optnone`, so that passes skip it.
    pub optnone: bool,
    /// Whether only some of its blocks are known, so that it cannot be run.
    pub is_fragment: bool,
    /// The pipeline with every option spelled out.
    pub expanded_pipeline: String,
    /// Likewise the rival's, if there is one and it can be read.
    pub expanded_rival: Option<String>,
    /// The passes that the pipeline names and only LLVM has.
    pub skipped: Vec<String>,
    /// The target that the module itself asks for, in words.
    pub module_target: String,
    pub steps: u32,
    /// Where to open: on the bookmark, or else on the first step.
    pub cursor: Cursor,
    /// How the search for the bookmark went, if there was one.
    pub found: Option<Found>,
    /// Why the run stopped early, if it reached a limit.
    pub cut_short: Option<String>,
}

impl Outcome {
    /// Whether the step is a diff's own change. There is then no module to continue from or to cut down.
    pub fn shows_diff(&self) -> bool {
        self.paste.side_after.is_some() && self.expanded_pipeline.is_empty()
    }
}

/// A function that can be picked.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionEntry {
    /// Its name, without the `@`.
    pub name: String,
    /// Its name for people: demangled, if it is mangled.
    pub label: String,
    pub loops: u32,
}

/// How a run compares with the one in which a bookmark was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Found {
    /// The step is there, and leaves the same text.
    Same,
    /// The step is there, but leaves another text.
    Changed,
    /// The pass no longer acts at that site; the cursor is on the nearest step.
    Missing,
}

/// One step, decline or the input, ready to draw.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scene {
    pub bookmark: Bookmark,
    pub listing: Listing,
    /// How many steps it shows as one, if it shows a whole pass.
    pub span: Option<u32>,
    /// The step or decline above it in the list.
    pub previous: Option<Cursor>,
    /// The step or decline below it.
    pub next: Option<Cursor>,
    pub title: String,
    /// Why it was done, or refused.
    pub sentence: String,
    /// As far as the loops have been examined.
    pub loops: LoopReport,
    /// As far as the steps have been checked.
    pub checks: CheckReport,
    pub drawing: Drawing,
}

/// A scene's main part, in the [`View`] that was asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Drawing {
    Graph(Picture),
    Diff(Diff),
    /// Before and after.
    Trees([Tree; 2]),
    Execution(Box<Execution>),
    /// The error says why there is none.
    Comparison(Result<Box<Comparison>, String>),
}

impl Drawing {
    /// The two graphs that it shows, if it shows any.
    pub fn picture(&self) -> Option<&Picture> {
        match self {
            Self::Graph(picture) => Some(picture),
            Self::Execution(execution) => Some(&execution.picture),
            Self::Comparison(Ok(comparison)) => Some(&comparison.picture),
            _ => None,
        }
    }
}

/// Why a case does not run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub subject: Subject,
    pub message: String,
    pub place: Option<Place>,
}

/// The part of a case that a problem is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    Ir,
    /// The text is bitcode, source code or the like.
    NotIr,
    /// The IR is fine, but defines no function.
    NoFunction,
    Pipeline,
    Target,
}

/// A position in the user's text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// The end of the line's text before the position.
    pub before: String,
    /// The start of the line's text from the position on.
    pub after: String,
}
