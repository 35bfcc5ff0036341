//! Where the learner is in the course, and what the worker has still to be asked about it.

pub mod memory;
mod route;

use std::rc::Rc;

use backedge_protocol::{Chapter, CourseRequest, Lesson, Outcome, Passage, Side, Staging, View};
pub use route::{Route, Source, Whereabouts, is_lesson, shipped_url};

use crate::action::Action;
use crate::preferences::Panel;
use crate::state::{Progress, State};

/// In a narrower presentation, a panel beside the lesson would leave no room for the graphs.
const ROOMY_WIDTH: i32 = 1400;

/// Something that happened in the course.
#[derive(Clone, PartialEq)]
pub enum Learn {
    Open(Route),
    /// Show the passage at this position.
    Show(usize),
    Previous,
    Next,
    /// Put the lesson's own IR back in the editor.
    Restore,
    Close,
    /// The text of the contents or of a lesson has come, or why it will not.
    Fetched(Route, Result<String, String>),
}

#[derive(Default)]
pub struct Course {
    /// What is shown or on its way; `None` while the course is closed.
    pub route: Option<Route>,
    /// The list of lessons. `None` until it has been read.
    pub contents: Option<Result<Rc<[Chapter]>, String>>,
    /// The lesson of `route`, once it has been read.
    pub reading: Option<Reading>,
    /// Texts for the worker to read.
    pub unread_contents: Option<String>,
    pub unread_lesson: Option<String>,
    /// What the worker was last asked, so that a reply that is no longer wanted can be told.
    pub asked: Option<CourseRequest>,
    /// The learner's own choice for each of [`Panel::AROUND`], which overrides the lesson's.
    pub panels: [Option<bool>; 3],
}

/// A lesson that is open.
#[derive(Clone)]
pub struct Reading {
    pub source: Source,
    pub lesson: Rc<Lesson>,
    pub at: usize,
    /// The learner's version of each specimen.
    pub edits: Vec<Option<Rc<str>>>,
    /// The passage as found in a run.
    pub staged: Option<(Rc<Outcome>, Rc<Staging>)>,
    /// Whether the graph stays on the passage's step, as it does until the learner steps elsewhere.
    pub follows: bool,
    /// Whether an edit has just been put among the drafts.
    pub has_shelved_edit: bool,
}

impl Reading {
    pub fn new(source: Source, lesson: Lesson) -> Self {
        let lesson = Rc::new(lesson);
        let mut reading =
            Self { source, lesson, at: 0, edits: Vec::new(), staged: None, follows: true, has_shelved_edit: false };
        let stored = |specimen| memory::edit(&reading.specimen_key(specimen)).map(Into::into);
        reading.edits = (0..reading.lesson.specimens.len()).map(stored).collect();
        reading
    }

    pub fn passage(&self) -> &Passage {
        &self.lesson.passages[self.at]
    }

    pub fn edit(&self) -> Option<&str> {
        self.edits[self.passage().specimen].as_deref()
    }

    pub fn key(&self) -> &str {
        self.source.key(&self.lesson.title)
    }

    pub fn specimen_key(&self, specimen: usize) -> String {
        format!("{}/{specimen}", self.key())
    }

    /// What is known of the passage in the run that `state` shows.
    pub fn staging(&self, state: &State) -> Option<&Rc<Staging>> {
        let (outcome, staging) = self.staged.as_ref()?;
        Rc::ptr_eq(outcome, state.outcome.as_ref()?).then_some(staging)
    }
}

impl Course {
    /// Whether a lesson is on its way, so that the case on screen is about to go.
    pub fn is_opening(&self) -> bool {
        matches!(self.route, Some(Route::Lesson(..))) && self.reading.is_none()
    }

    pub fn is_busy(&self, state: &State) -> bool {
        self.is_opening() || self.route.is_some() && self.contents.is_none() || self.unstaged(state).is_some()
    }

    fn unstaged(&self, state: &State) -> Option<&Reading> {
        self.reading.as_ref().filter(|it| state.progress == Progress::Ran && it.staging(state).is_none())
    }

    /// It stays wanted until its reply has been taken, so a worker that is lost on the way loses nothing.
    pub fn wanted(&self, state: &State) -> Option<CourseRequest> {
        let stage = |reading: &Reading| {
            let mut case = state.case.clone();
            // A passage speaks of side A, whichever the learner is looking at.
            if case.side() == Some(Side::B) {
                case.switch_sides();
            }
            CourseRequest::Stage((case, reading.passage().cue.clone()).into())
        };
        (self.unread_lesson.clone().map(CourseRequest::Read))
            .or_else(|| self.unstaged(state).map(stage))
            .or_else(|| self.unread_contents.clone().map(CourseRequest::ReadContents))
    }

    /// Whether `panel` is open, if that is for the course to say. It gives their room to the graph.
    pub fn shows(&self, panel: Panel, state: &State) -> Option<bool> {
        self.route.as_ref()?;
        let word = ["ir", "steps", "timeline"].get(panel as usize)?;
        let is_asked_for = self.reading.as_ref().is_some_and(|it| it.passage().panels.iter().any(|it| it == word));
        let has_room =
            crate::address::mode().is_none() || gloo::utils::document_element().client_width() >= ROOMY_WIDTH;
        let is_needed = match panel {
            Panel::Input => state.problem().is_some(),
            _ => has_room && panel == Panel::Foot && state.view == View::Run,
        };
        Some(self.panels[panel as usize].unwrap_or(has_room && is_asked_for || is_needed))
    }

    /// Notes what `action` means for the lesson, before it is taken.
    pub fn heed(&mut self, action: &Action, state: &State) {
        match (action, &mut self.reading) {
            (Action::Move(_) | Action::MakeMove(_) | Action::Compare(_) | Action::TogglePlay, Some(reading)) => {
                reading.follows = false;
            }
            // An editor that an error opened must not close under the hands that mend it.
            (Action::EditIr(_) | Action::EditPipeline(_), _) if self.route.is_some() && state.problem().is_some() => {
                self.panels[Panel::Input as usize].get_or_insert(true);
            }
            _ => {}
        }
    }

    pub fn close(&mut self) {
        (self.route, self.reading, self.unread_lesson, self.panels) = Default::default();
    }
}
