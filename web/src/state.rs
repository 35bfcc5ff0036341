//! What the page shows, and what it still has to ask the worker for.
//!
//! There is no queue of requests. Whenever the worker is idle, [`State::next_request`] compares what is wanted with
//! what is shown, so the newest wish wins and the ones in between are never sent.

use std::ops::Range;
use std::rc::Rc;

use backedge_link::{Caption, Permalink};
use backedge_protocol::{
    Bookmark, Case, Catalog, CheckReport, Cursor, Drawing, Found, LoopReport, Outcome, Problem, Request, Rival,
    RowWindow, Scene, Side, Sifted, Subject, View,
};

use crate::action::{Compare, Move};
use crate::exploring::Exploring;
use crate::looking::Looking;
use crate::running::{Run, Running};

/// Rows fetched on either side of those on screen.
const ROW_MARGIN: u32 = 20;

/// Something to tell the user until they dismiss it or open another case.
#[derive(Clone, PartialEq)]
pub enum Notice {
    /// A link or file could not be opened.
    NotOpened(String),
    /// The step that a link names leaves another text than it did.
    ResultChanged,
    /// The step that a link names is no longer taken.
    StepMissing(Bookmark),
    /// A link was opened in place of the draft with this id.
    DraftKept(String),
    DraftNotSaved,
    /// The editor was given the IR after this step.
    Continued(u32),
    /// The editor was given a reduced case, of which these words tell.
    Reduced(String),
}

#[derive(Clone, Default, PartialEq)]
pub enum Progress {
    /// The case has changed since it was last sent.
    #[default]
    Edited,
    Running,
    Ran,
    Refused(Rc<Problem>),
    /// The worker was lost for this reason. The case is not tried again until the user acts.
    Failed(String),
}

#[derive(Default)]
pub struct State {
    pub catalog: Rc<Catalog>,
    pub case: Case,
    pub caption: Caption,
    pub view: View,
    pub running: Running,
    pub diff: crate::app::DiffState,
    pub exploring: Exploring,
    pub looking: Looking,
    pub logs: crate::logs::Logs,
    pub cursor: Cursor,
    pub progress: Progress,
    pub notice: Option<Notice>,
    /// These five outlive an edit, so that the page does not flicker while the user types.
    pub outcome: Option<Rc<Outcome>>,
    pub scene: Option<Rc<Scene>>,
    pub loops: Rc<LoopReport>,
    pub checks: Rc<CheckReport>,
    pub rows: Rc<RowWindow>,
    pub rows_on_screen: Range<u32>,
    /// A request that the user made by name.
    pub errand: Option<Request>,
    /// The step to return to after the next run.
    bookmark: Option<Bookmark>,
    /// The expanded pipeline of a link that has not been edited or checked against a run yet.
    shared_pipeline: Option<String>,
    /// Likewise that of its rival.
    shared_rival: String,
    /// Where to go after the next run, in place of the bookmark.
    destination: Option<Cursor>,
    asked_scene: Option<Request>,
    asked_rows: Option<Range<u32>>,
    scene_is_current: bool,
    /// Whether the last request was for a slice of the step check.
    asked_check: bool,
    /// Whether it was for a slice of the loops.
    asked_loops: bool,
}

impl State {
    pub fn open(&mut self, link: Permalink) {
        *self = Self {
            catalog: self.catalog.clone(),
            rows_on_screen: self.rows_on_screen.clone(),
            case: link.case,
            caption: link.caption,
            view: link.view,
            running: Running { trial: link.trial, moment: 0 },
            bookmark: link.bookmark,
            shared_pipeline: Some(link.expanded_pipeline).filter(|pipeline| !pipeline.is_empty()),
            shared_rival: link.expanded_rival,
            ..Self::default()
        };
    }

    pub fn edit(&mut self, change: impl FnOnce(&mut Case)) {
        change(&mut self.case);
        self.progress = Progress::Edited;
        self.shared_pipeline = None;
        self.shared_rival.clear();
        self.exploring.edited();
        (self.errand, self.logs.replay, self.logs.refusal) = (None, None, None);
        self.notice.take_if(|notice| !matches!(notice, Notice::DraftKept(_)));
    }

    pub fn choose_function(&mut self, name: String) {
        self.edit(|case| case.function = Some(name));
        self.bookmark = None;
        self.running = Running::default();
    }

    /// Goes to a step of any function.
    pub fn visit(&mut self, function: String, cursor: Cursor) {
        if self.outcome.as_ref().is_some_and(|outcome| outcome.function == function) {
            return self.go(Move::To(cursor));
        }
        self.choose_function(function);
        self.destination = Some(cursor);
    }

    /// Has the next run open on its last step.
    pub fn visit_last_step(&mut self) {
        self.visit_step(u32::MAX);
    }

    /// Has the next run open on `step`.
    pub fn visit_step(&mut self, step: u32) {
        self.destination = Some(Cursor::at_step(step));
    }

    /// The blocks and values around a fragment are made up, so a run of it would be too.
    pub fn can_run(&self) -> bool {
        self.outcome.as_ref().is_none_or(|outcome| !outcome.is_fragment)
    }

    pub fn run(&mut self, wish: Run) {
        self.running.apply(wish);
        self.view = View::Run;
    }

    pub fn compare(&mut self, wish: Compare) {
        match wish {
            Compare::Start => {
                self.view = View::Comparison;
                self.edit(|case| {
                    case.rival =
                        Some(Rival { side: Side::A, pipeline: case.pipeline.clone(), target: case.target.clone() })
                });
            }
            Compare::Stop => {
                self.leave_comparison();
                self.edit(|case| case.rival = None);
            }
            Compare::Switch(side) if self.case.side() == Some(side) => {}
            Compare::Switch(_) => self.edit(Case::switch_sides),
            Compare::Visit(side, cursor) if self.case.side() == Some(side) => self.go(Move::To(cursor)),
            Compare::Visit(_, cursor) => {
                self.leave_comparison();
                self.edit(Case::switch_sides);
                self.destination = Some(cursor);
            }
        }
    }

    fn leave_comparison(&mut self) {
        if self.view == View::Comparison {
            self.view = View::Graph;
        }
    }

    /// Runs the same case again, as a new worker has to.
    pub fn retry(&mut self) {
        self.progress = Progress::Edited;
    }

    pub fn go(&mut self, to: Move) {
        let (Progress::Ran, Some(outcome)) = (&self.progress, &self.outcome) else { return };
        let here = self.cursor;
        let scene = self.scene.as_ref().filter(|scene| scene.bookmark.cursor == here);
        self.cursor = match to {
            Move::To(cursor) => cursor,
            Move::Near(cursor) => self.exploring.stop_from(cursor),
            Move::First => Cursor::INPUT,
            Move::PreviousStep => self.exploring.step_before(here),
            Move::NextStep => self.next_step().unwrap_or(here),
            Move::Last => self.exploring.stop_from(Cursor::at_step(outcome.steps)),
            Move::RowAbove => scene.and_then(|scene| scene.previous).unwrap_or(here),
            Move::RowBelow => scene.and_then(|scene| scene.next).unwrap_or(here),
        };
        self.leave_comparison();
    }

    /// Where Next leads, if anywhere.
    pub fn next_step(&self) -> Option<Cursor> {
        self.exploring.step_after(self.cursor, self.outcome.as_ref()?.steps)
    }

    pub fn adopted(&mut self, sifted: Sifted) {
        self.cursor = self.exploring.adopted(sifted, self.cursor);
        self.asked_scene = None;
    }

    /// While the user `is_amid_keys`, work that nobody has asked for waits.
    pub fn next_request(&mut self, is_amid_keys: bool) -> Option<Request> {
        let request = match self.progress {
            Progress::Edited => {
                self.progress = Progress::Running;
                if self.outcome.is_none() {
                    self.catalog.expand_presets(&mut self.case);
                }
                let bookmark = self.bookmark.clone().map(Box::new);
                self.file_request(&bookmark).or_else(|| Some(Request::Run { case: self.case.clone().into(), bookmark }))
            }
            Progress::Ran => (self.errand.take())
                .or_else(|| self.exploring.urgent_question().map(Request::Explore))
                .or_else(|| self.missing_scene())
                .or_else(|| self.missing_rows())
                .or_else(|| self.exploring.next_question(self.cursor).map(Request::Explore))
                .or_else(|| self.background_work().filter(|_| !is_amid_keys)),
            _ => None,
        };
        self.asked_check = matches!(request, Some(Request::Check(_)));
        self.asked_loops = matches!(request, Some(Request::Examine(_)));
        request
    }

    fn background_work(&self) -> Option<Request> {
        (self.missing_checks().filter(|_| self.checks.step.is_some() && self.checks.verdict.is_none()))
            // These take turns, since either can be long and each has findings to show.
            .or_else(|| self.missing_survey().filter(|_| self.asked_loops))
            .or_else(|| self.missing_loops())
            .or_else(|| self.missing_survey())
            .or_else(|| self.missing_checks())
    }

    /// Whether the worker is only checking steps, with nothing that the user asked for waiting behind that.
    pub fn is_only_checking(&self) -> bool {
        let has_scene = self.asked_scene.as_ref() == Some(&self.wanted_scene());
        let is_wanting = self.errand.is_some() || self.exploring.is_wanting(self.cursor);
        self.asked_check && !is_wanting && has_scene && self.has_rows() && self.missing_loops().is_none()
    }

    fn wanted_scene(&self) -> Request {
        let (cursor, Running { trial, moment }) = (self.cursor, &self.running);
        let lens = self.looking.lens.clone();
        match self.view {
            View::Run => Request::Execute { cursor, trial: trial.clone(), moment: *moment, lens },
            view => Request::Show { cursor, view, lens },
        }
    }

    fn missing_scene(&mut self) -> Option<Request> {
        self.looking.follow(self.cursor, self.running.moment);
        let wanted = Some(self.wanted_scene());
        let asked = std::mem::replace(&mut self.asked_scene, wanted.clone());
        wanted.filter(|_| asked != self.asked_scene)
    }

    fn has_rows(&self) -> bool {
        let Range { start, end } = self.rows_on_screen;
        self.asked_rows.as_ref().is_some_and(|asked| asked.start <= start && end <= asked.end)
    }

    fn missing_rows(&mut self) -> Option<Request> {
        let Range { start, end } = self.rows_on_screen;
        if self.has_rows() {
            return None;
        }
        self.asked_rows = Some(start.saturating_sub(ROW_MARGIN)..end + ROW_MARGIN);
        self.asked_rows.clone().map(Request::Rows)
    }

    /// The loops are examined a slice at a time, whenever nothing else is wanted.
    fn missing_loops(&self) -> Option<Request> {
        (self.loops.states_left > 0).then_some(Request::Examine(self.cursor))
    }

    /// So are the steps checked.
    fn missing_checks(&self) -> Option<Request> {
        (self.checks.steps_left > 0).then_some(Request::Check(self.cursor))
    }

    pub fn examined(&mut self, report: LoopReport) {
        // The list's marks and filters come from the same examination.
        if report.states_left == 0 && self.loops.states_left > 0 {
            self.exploring.examined();
        }
        self.loops = Rc::new(report);
    }

    pub fn ran(&mut self, outcome: Outcome) {
        let shared_rival = std::mem::take(&mut self.shared_rival);
        if let Some(rival) = &mut self.case.rival
            && ![outcome.expanded_rival.as_deref(), Some(&rival.pipeline), Some("")].contains(&Some(&shared_rival))
        {
            rival.pipeline = shared_rival;
            return self.retry();
        }
        let shared = self.shared_pipeline.take();
        if let Some(shared) = &shared {
            // The typed pipeline is shown for as long as it means what it meant when the link was made.
            if *shared != outcome.expanded_pipeline && *shared != self.case.pipeline {
                self.case.pipeline = shared.clone();
                self.shared_pipeline = Some(shared.clone());
                return self.retry();
            }
            match (outcome.found, self.bookmark.clone()) {
                (Some(Found::Changed), _) => self.notice = Some(Notice::ResultChanged),
                (Some(Found::Missing), Some(bookmark)) => self.notice = Some(Notice::StepMissing(bookmark)),
                _ => {}
            }
        }
        let starts_afresh = self.outcome.as_ref().is_some_and(|old| old.function != outcome.function || old.steps == 0);
        outcome.log.iter().for_each(|log| self.logs.surveyed(&log.survey));
        self.cursor =
            if starts_afresh && outcome.log.is_none() { Cursor::at_step(outcome.steps.min(1)) } else { outcome.cursor };
        self.cursor = self.destination.take().unwrap_or(self.cursor);
        self.cursor.step = self.cursor.step.min(outcome.steps);
        self.exploring.ran();
        self.looking.leave_run();
        self.outcome = Some(Rc::new(outcome));
        if self.view == View::Run && !self.can_run() {
            self.view = View::Graph;
        }
        self.progress = Progress::Ran;
        (self.asked_scene, self.asked_rows, self.scene_is_current) = (None, None, false);
    }

    pub fn shown(&mut self, mut scene: Scene) {
        self.examined(std::mem::take(&mut scene.loops));
        self.checks = std::mem::take(&mut scene.checks).into();
        if self.scene.as_ref().is_none_or(|old| old.listing.edition != scene.listing.edition) {
            self.asked_rows = None;
        }
        self.exploring.shown(match &mut scene.drawing {
            Drawing::Diff(diff) => std::mem::take(diff),
            _ => Default::default(),
        });
        self.bookmark = Some(scene.bookmark.clone());
        self.scene = Some(Rc::new(scene));
        self.scene_is_current = true;
    }

    pub fn refused(&mut self, problem: Problem) {
        if problem.subject == Subject::NoFunction {
            (self.outcome, self.scene, self.bookmark, self.rows, self.checks) = Default::default();
        }
        self.progress = Progress::Refused(Rc::new(problem));
    }

    pub fn problem(&self) -> Option<&Rc<Problem>> {
        match &self.progress {
            Progress::Refused(problem) => Some(problem),
            _ => None,
        }
    }

    /// Whether the worker has had its say on the case as it now stands.
    pub fn is_settled(&self) -> bool {
        match self.progress {
            Progress::Edited | Progress::Running => false,
            Progress::Ran => self.scene_is_current,
            Progress::Refused(_) | Progress::Failed(_) => true,
        }
    }

    /// The link to what is shown, but for the IR, which is packed apart.
    pub fn link_without_ir(&self) -> Permalink {
        let outcome = self.outcome.as_ref().filter(|_| self.progress == Progress::Ran);
        let expanded = outcome.map(|outcome| &outcome.expanded_pipeline).or(self.shared_pipeline.as_ref());
        let expanded_rival = (outcome.and_then(|outcome| outcome.expanded_rival.as_ref()))
            .or(Some(&self.shared_rival).filter(|shared| !shared.is_empty()))
            .or(self.case.rival.as_ref().map(|rival| &rival.pipeline));
        Permalink {
            case: Case {
                ir: String::new(),
                pipeline: self.case.pipeline.clone(),
                target: self.case.target.clone(),
                function: outcome.map(|outcome| outcome.function.clone()).or_else(|| self.case.function.clone()),
                rival: self.case.rival.clone(),
            },
            expanded_pipeline: expanded.unwrap_or(&self.case.pipeline).clone(),
            expanded_rival: expanded_rival.cloned().unwrap_or_default(),
            // A step of an earlier text would look like a changed result to whoever opens the link.
            bookmark: self.bookmark.clone().filter(|_| outcome.is_some() || self.shared_pipeline.is_some()),
            view: self.view,
            trial: self.running.trial.clone(),
            caption: self.caption.clone(),
        }
    }
}
