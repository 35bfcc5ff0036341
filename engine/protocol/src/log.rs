//! What only a log of real LLVM's passes has.

use serde::{Deserialize, Serialize};

use crate::{Bookmark, Case, Cursor, Outcome};

/// The largest log that is read, in bytes.
pub const MAX_LOG_BYTES: usize = 512 << 20;

/// Text this long would hardly ever fit the address bar, and compressing it to find out would stall the page.
pub const MAX_LINKED_BYTES: usize = 500_000;

/// What the page asks about a log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LogRequest {
    /// Take in the next part of a file. The first part says how many bytes the file has.
    Feed { text: String, size: Option<u32> },
    /// Show a function of the file that was fed.
    Open { function: Option<String>, bookmark: Option<Box<Bookmark>> },
    /// Read and examine the log a little further.
    Survey,
    /// Run our pass on the input of this step.
    Replay(u32),
    /// Give a log that has only the dumps on either side of this step.
    Narrow(u32),
}

/// What the worker says about a log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LogReply {
    Fed,
    Opened(Box<Outcome>),
    Surveyed(LogSurvey),
    /// The error says why the step cannot be replayed.
    Replayed(Result<Box<Replay>, String>),
    Narrowed(Option<String>),
}

/// What is known of a log when one of its functions is shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogOutcome {
    /// A log of only this function's dumps, for links; `None` if that is too long for one.
    pub excerpt: Option<String>,
    /// What the log does not tell of this function, with the flags that would.
    pub gaps: Vec<String>,
    /// How many of its dumps are yet to be read. Once they are, it should be opened again.
    pub dumps_left: u32,
    pub survey: LogSurvey,
}

/// The functions of a log, as far as they have been examined.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogSurvey {
    /// How many dumps of IR the log has.
    pub dumps: u32,
    /// How much of the examining is done, from 0 to 100.
    pub percent: u32,
    /// Whether the function that is shown has been read further than its timeline goes, and to its end.
    pub is_shown_outdated: bool,
    /// The functions in which a hint was lost, stranded or moved, in the order of the log.
    pub troubled: Vec<TroubledFunction>,
}

/// A function in which something happened to a hint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TroubledFunction {
    /// As in [`FunctionEntry`](crate::FunctionEntry).
    pub name: String,
    /// How many hints' entries were lost, stranded or moved.
    pub count: u32,
    /// The steps at which, each with its pass and its findings in words.
    pub steps: Vec<(Cursor, String, Vec<String>)>,
}

/// Our pass on the input of one of LLVM's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replay {
    pub case: Case,
    pub agreement: Agreement,
    /// That in words, and what it rests on.
    pub text: String,
}

/// How our result compares with LLVM's, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Agreement {
    Same,
    SameGraph,
    Different,
    Unknown,
}
