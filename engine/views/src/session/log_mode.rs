//! A session whose steps are real LLVM's, read from a log.

use std::rc::Rc;

use backedge_log::{Import, Importer, Log, Sight};
use backedge_pipeline::Pipeline;
use backedge_protocol::{
    Bookmark, Found, FunctionEntry, LogOutcome, LogReply, LogRequest, MAX_LINKED_BYTES, MAX_LOG_BYTES, Outcome,
    Problem, Subject,
};

use super::program::{Program, label_of, most_telling};
use super::{Session, problems, run::Run};
use crate::logs::{self, Surveyor};

/// How many bytes of dumps are read before the first graph, for the survey and for the function that is shown.
const FIRST_SURVEY: usize = 1 << 20;
const FIRST_READING: usize = 12 << 20;
/// How many in one go after that: too few to hold up a request that comes meanwhile.
const SLICE: usize = 400 << 10;

/// The log that is shown, or is on its way.
#[derive(Default)]
pub(super) struct Shelf {
    /// The file, as far as it has come.
    fed: String,
    open: Option<OpenLog>,
}

struct OpenLog {
    log: Rc<Log>,
    /// The text that it was made from, unless that came as a file.
    source: Option<String>,
    functions: Vec<FunctionEntry>,
    surveyor: Surveyor,
    shown: Option<Rc<Import>>,
    /// Has read the function that is shown at least as far as `shown` goes, if that is not to the end.
    reader: Option<Importer>,
}

impl Session {
    pub(super) fn answer_log(&mut self, request: LogRequest) -> Result<LogReply, Problem> {
        match request {
            LogRequest::Feed { text, size } => self.shelf.feed(&text, size).map(|()| LogReply::Fed),
            LogRequest::Open { function, bookmark } => {
                if !self.shelf.fed.is_empty() {
                    self.shelf.open = Some(OpenLog::new(std::mem::take(&mut self.shelf.fed), None));
                }
                self.show_log(function.as_deref(), bookmark.as_deref()).map(|outcome| LogReply::Opened(outcome.into()))
            }
            LogRequest::Survey => Ok(LogReply::Surveyed(self.shelf.open()?.survey())),
            LogRequest::Replay(step) => {
                let (log, import) = self.shelf.shown()?;
                Ok(LogReply::Replayed(logs::replay(log, import, step as usize).map(Box::new)))
            }
            LogRequest::Narrow(step) => {
                let (log, import) = self.shelf.shown()?;
                Ok(LogReply::Narrowed(import.excerpt(log, Some(step as usize), MAX_LINKED_BYTES)))
            }
        }
    }

    /// Shows a function of the log `text`, and looks for `bookmark` among its steps.
    pub fn run_log_text(
        &mut self,
        text: String,
        function: Option<&str>,
        bookmark: Option<&Bookmark>,
    ) -> Result<Outcome, Problem> {
        if self.shelf.open.as_ref().is_none_or(|open| open.source.as_ref() != Some(&text)) {
            self.shelf.open = Some(OpenLog::new(text.clone(), Some(text)));
        }
        self.show_log(function, bookmark)
    }

    fn show_log(&mut self, wanted: Option<&str>, bookmark: Option<&Bookmark>) -> Result<Outcome, Problem> {
        (self.run, self.rivalry) = (None, None);
        let open = self.shelf.open()?;
        let survey = open.surveyor.report(&open.log);
        let position = |name: &str| open.functions.iter().position(|function| function.name == name);
        let chosen = wanted.and_then(position).or_else(|| position(&survey.troubled.first()?.name));
        let chosen = chosen
            .or_else(|| most_telling(&open.functions))
            .ok_or_else(|| refusal(format!("This log cannot be shown: {}.", logs::NO_DUMPS)))?;
        let import = open.import(chosen)?;
        let (mut functions, name) = (open.functions.clone(), open.functions[chosen].name.clone());
        // The index tells only whether there are any.
        functions.iter_mut().for_each(|function| function.loops = 0);
        let trouble = survey.troubled.iter().find(|troubled| troubled.name == name).map(|troubled| troubled.steps[0].0);

        let mut run = Run::of_recording(import.recording.clone(), Default::default(), &Pipeline::default());
        run.referee.reviewer = Some(logs::reviewer(open.log.clone(), import.clone()));
        let (cursor, found) = run.find(bookmark);
        let unread =
            import.unread.iter().take(3).map(|it| format!("The dump at line {} is not read: {}.", it.line, it.message));
        let log = LogOutcome {
            excerpt: import.excerpt(&open.log, None, MAX_LINKED_BYTES),
            gaps: unread.chain(logs::gaps(&import)).collect(),
            dumps_left: open.reader.as_ref().map_or(0, |reader| reader.dumps_left(&open.log)) as u32,
            survey,
        };
        let outcome = Outcome {
            functions,
            function: name,
            is_fragment: import.sources[0].sight != Sight::Whole,
            steps: run.timeline().step_count() as u32,
            cursor: trouble.filter(|_| found != Some(Found::Same)).unwrap_or(cursor),
            found,
            log: Some(log.into()),
            ..Outcome::default()
        };
        // A log gives no one state of the module, so callees are unknown.
        self.program = Some(Program::default());
        self.run = Some(run);
        Ok(outcome)
    }
}

impl Shelf {
    fn feed(&mut self, text: &str, size: Option<u32>) -> Result<(), Problem> {
        if let Some(size) = size {
            *self = Self::default();
            self.fed.reserve_exact((size as usize).min(MAX_LOG_BYTES));
        }
        if self.fed.len() + text.len() > MAX_LOG_BYTES {
            *self = Self::default();
            return Err(refusal(format!("This log is over the limit of {} MB.", MAX_LOG_BYTES >> 20)));
        }
        self.fed += text;
        Ok(())
    }

    fn open(&mut self) -> Result<&mut OpenLog, Problem> {
        self.open.as_mut().ok_or_else(problems::no_function)
    }

    fn shown(&mut self) -> Result<(&Log, &Import), Problem> {
        let open = self.open()?;
        Ok((&open.log, open.shown.as_ref().ok_or_else(problems::no_function)?))
    }
}

impl OpenLog {
    fn new(text: String, source: Option<String>) -> Self {
        let log = logs::index(text);
        let entry = |(position, name): (usize, &str)| FunctionEntry {
            name: name.into(),
            label: label_of(name),
            loops: log.has_loop_dumps(position).into(),
        };
        let (functions, mut surveyor) = (log.functions().enumerate().map(entry).collect(), Surveyor::new(&log));
        surveyor.advance(&log, FIRST_SURVEY);
        Self { log: log.into(), source, functions, surveyor, shown: None, reader: None }
    }

    /// The timeline of `function`: all of it, unless that takes long and has not been done in the background yet.
    fn import(&mut self, function: usize) -> Result<Rc<Import>, Problem> {
        let shown = self.shown.take().filter(|shown| shown.function == function);
        let reader = match (shown, self.reader.take()) {
            (Some(whole), None) => return Ok(self.shown.insert(whole).clone()),
            (Some(_), Some(reader)) => reader,
            (None, _) => {
                let mut reader = Importer::new(&self.log, function);
                reader.advance(&self.log, FIRST_READING);
                reader
            }
        };
        self.reader = (reader.dumps_left(&self.log) > 0).then(|| reader.clone());
        let import = reader.finish().map_err(|unread| {
            let why = unread.first().map_or(String::new(), |it| format!(" That at line {}: {}.", it.line, it.message));
            refusal(format!("No dump of {} can be read.{why}", self.functions[function].label))
        })?;
        Ok(self.shown.insert(import.into()).clone())
    }

    /// The function that is shown comes first.
    fn survey(&mut self) -> backedge_protocol::LogSurvey {
        match self.reader.as_mut().filter(|reader| reader.dumps_left(&self.log) > 0) {
            Some(reader) => _ = reader.advance(&self.log, SLICE),
            None => self.surveyor.advance(&self.log, SLICE),
        }
        let is_shown_outdated = self.reader.as_ref().is_some_and(|reader| reader.dumps_left(&self.log) == 0);
        backedge_protocol::LogSurvey { is_shown_outdated, ..self.surveyor.report(&self.log) }
    }
}

fn refusal(message: String) -> Problem {
    Problem { subject: Subject::NoFunction, message, place: None }
}
