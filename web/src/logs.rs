//! The page's side of showing a log of real LLVM's passes.
//!
//! A short log is text in the editor like any other. A long one stays a file: the worker reads it in slices, and the
//! page never holds more of it than the dumps of the function that it shows.

use std::rc::Rc;

use backedge_link::Permalink;
use backedge_protocol::{Agreement, Cursor, LogOutcome, LogRequest, LogSurvey, Request, TroubledFunction};
use web_sys::{Blob, File};

use crate::state::State;

/// How many bytes the worker is given at a time. It is even, so as not to cut UTF-16 in the middle of a unit.
const SLICE: u32 = 8 << 20;

/// Something that the user did about a log.
#[derive(Clone, PartialEq)]
pub enum LogAction {
    /// Show this step of this function.
    Visit(String, Cursor),
    Replay,
    /// Go back from a replay.
    Return,
    /// Keep only the dumps on either side of the step that is shown.
    Narrow,
    /// Put the file away, and go back to the editor.
    Close,
}

#[derive(Default)]
pub struct Logs {
    pub file: Option<LogFile>,
    /// How much of the log has been examined.
    pub percent: u32,
    pub troubled: Rc<[TroubledFunction]>,
    /// There if the case is a replay.
    pub replay: Option<Rc<Replayed>>,
    /// Why the step that is shown could not be replayed or narrowed to.
    pub refusal: Option<(Cursor, String)>,
}

#[derive(Clone, PartialEq)]
pub struct LogFile {
    pub file: File,
    /// How many of its bytes the worker has been given.
    pub fed: u32,
}

#[derive(PartialEq)]
pub struct Replayed {
    pub text: String,
    pub agreement: Agreement,
    /// The step that was replayed.
    pub origin: Permalink,
    pub file: Option<File>,
}

impl LogFile {
    pub fn size(&self) -> u32 {
        self.file.size() as u32
    }

    /// The next slice, and the start of the file, whose byte-order mark says how to read it.
    pub fn next_slices(&mut self) -> [Blob; 2] {
        let start = self.fed;
        self.fed = self.size().min(start + SLICE);
        let slice = |from: u32, to: u32| {
            self.file.slice_with_f64_and_f64(from.into(), to.into()).expect("a file can be sliced")
        };
        [slice(0, start.min(4)), slice(start, self.fed)]
    }
}

impl Logs {
    pub fn surveyed(&mut self, survey: &LogSurvey) {
        self.percent = survey.percent;
        if *self.troubled != *survey.troubled {
            self.troubled = survey.troubled.as_slice().into();
        }
    }
}

impl State {
    /// What the worker has said of the log, if the case is one.
    pub fn log(&self) -> Option<&LogOutcome> {
        self.outcome.as_ref()?.log.as_deref()
    }

    pub fn shows_log(&self) -> bool {
        self.logs.file.is_some() || self.log().is_some()
    }

    /// The text that a link holds, unless there is none that is short enough.
    pub fn linked_text(&self) -> Option<&str> {
        match self.log() {
            Some(log) if self.problem().is_none() => log.excerpt.as_deref(),
            _ => self.logs.file.is_none().then_some(&self.case.ir),
        }
    }

    /// What takes the place of running the case, if the log is a file. A `Feed` has yet to be given its slice.
    pub fn file_request(&self, bookmark: &Option<Box<backedge_protocol::Bookmark>>) -> Option<Request> {
        let file = self.logs.file.as_ref()?;
        Some(Request::Log(match file.fed < file.size() {
            true => LogRequest::Feed { text: String::new(), size: (file.fed == 0).then(|| file.size()) },
            false => LogRequest::Open { function: self.case.function.clone(), bookmark: bookmark.clone() },
        }))
    }

    /// The log is examined a slice at a time, in the background.
    pub fn missing_survey(&self) -> Option<Request> {
        let log = self.log()?;
        (self.logs.percent < 100 || log.dumps_left > 0).then_some(Request::Log(LogRequest::Survey))
    }
}
