//! One recorded function, and the replies that describe its steps.

use backedge_ir::Body;
use backedge_pipeline::Pipeline;
use backedge_protocol::{Bookmark, Cursor, Drawing, Found, Lens, LoopReport, Scene, TargetChoice, View};
use backedge_timeline::{Entry, Frame, Recording, STEP_LIMIT, Timeline};

use super::behaviour::step_at;
use super::bookmarks::{self, Occurrences};
use super::exploring::Exploring;
use super::program::Program;
use super::step_list::StepList;
use crate::{Chronicle, Contender, Easel, Referee, TextDiff, execution::Runner};
use crate::{
    explore::{dominator_trees, loop_trees},
    only_timeline,
};

/// How many blocks are looked at in one go: enough for all steps of a small function, and too few to hold up a request
/// that comes meanwhile.
const SLICE: usize = 4000;

pub(super) struct Run {
    pub target: TargetChoice,
    pub recording: std::rc::Rc<Recording>,
    pub referee: Referee,
    pub runner: Runner,
    pub easel: Easel,
    pub chronicle: Chronicle,
    pub list: StepList,
    pub exploring: Exploring,
    occurrences: Occurrences,
}

impl Run {
    /// `function` is a position in `program`.
    pub fn new(program: &Program, function: usize, target: TargetChoice, pipeline: &Pipeline) -> Self {
        Self::of_recording(program.record(function, target.clone(), pipeline).into(), target, pipeline)
    }

    pub fn of_recording(recording: std::rc::Rc<Recording>, target: TargetChoice, pipeline: &Pipeline) -> Self {
        let timeline = only_timeline(&recording);
        let (list, mut chronicle) = (StepList::new(timeline, pipeline), Chronicle::new(timeline));
        chronicle.advance(timeline, SLICE);
        let (referee, runner) = (Referee::new(timeline), Runner::default());
        Self {
            target,
            recording,
            referee,
            runner,
            easel: Easel::default(),
            chronicle,
            list,
            exploring: Exploring::default(),
            occurrences: Occurrences::default(),
        }
    }

    /// Examines the loops of some more steps.
    pub fn examine(&mut self, cursor: Cursor) -> LoopReport {
        let timeline = only_timeline(&self.recording);
        self.chronicle.advance(timeline, SLICE);
        self.loop_report(self.list.stop_near(cursor))
    }

    fn loop_report(&self, stop: usize) -> LoopReport {
        let mut report = self.chronicle.report(self.timeline(), entry_at(self.timeline(), stop));
        if let Some(steps) = self.list.span(stop) {
            report.findings = self.findings_of_pass(steps);
        }
        report
    }

    pub fn contender(&mut self, label: String) -> Contender<'_> {
        let timeline = only_timeline(&self.recording);
        self.chronicle.finish(timeline);
        Contender { label, timeline, chronicle: &self.chronicle }
    }

    pub fn timeline(&self) -> Timeline<'_> {
        only_timeline(&self.recording)
    }

    pub fn cut_short(&self) -> Option<String> {
        (self.timeline().is_cut_short())
            .then(|| format!("The recording reached its limit of {STEP_LIMIT} steps; later ones are not shown."))
    }

    /// Where to open, and how that compares with `bookmark`.
    pub fn find(&mut self, bookmark: Option<&Bookmark>) -> (Cursor, Option<Found>) {
        let near = |step: u32| Cursor::at_step(step.min(self.timeline().step_count() as u32));
        let Some(bookmark) = bookmark else { return (near(1), None) };
        let cursor = match bookmark.cursor {
            Cursor::INPUT => Some(Cursor::INPUT),
            _ => bookmarks::find(self.timeline(), bookmark).and_then(|entry| self.list.cursor(entry + 1)),
        };
        match cursor {
            None => (near(bookmark.cursor.step.max(1)), Some(Found::Missing)),
            Some(cursor) if self.bookmark(cursor).digest == bookmark.digest => (cursor, Some(Found::Same)),
            Some(cursor) => (cursor, Some(Found::Changed)),
        }
    }

    pub fn bookmark(&mut self, cursor: Cursor) -> Bookmark {
        let (stop, cursor) = self.resolve(cursor);
        let state = self.timeline().state(cursor.step as usize);
        self.bookmark_at(stop, cursor, &state)
    }

    fn bookmark_at(&mut self, stop: usize, cursor: Cursor, state: &Body) -> Bookmark {
        let timeline = only_timeline(&self.recording);
        let mut bookmark =
            Bookmark { cursor, digest: bookmarks::digest(timeline.context, state), ..Bookmark::default() };
        if let Some(entry) = entry_at(timeline, stop) {
            let remark = timeline.remark(entry);
            (bookmark.pass, bookmark.site) = (remark.pass.into(), remark.site);
            bookmark.occurrence = self.occurrences.of(timeline, entry.index);
        }
        bookmark
    }

    /// The stop and the cursor that exist, for a cursor that may not.
    pub fn resolve(&self, cursor: Cursor) -> (usize, Cursor) {
        let stop = self.list.stop_near(cursor);
        (stop, self.list.cursor(stop).expect("the nearest stop exists"))
    }

    /// A decline is shown as a step that changes nothing.
    pub fn frame(&self, cursor: Cursor) -> Frame<'_> {
        let (stop, cursor) = self.resolve(cursor);
        let (timeline, step) = (self.timeline(), cursor.step as usize);
        match entry_at(timeline, stop) {
            Some(decline) if cursor.is_decline() => {
                let (state, remark) = (timeline.state(step), Some(timeline.remark(decline)));
                Frame { context: timeline.context, before: state.clone(), after: state, marks: &[], remark }
            }
            _ => self.list.span(stop).map_or_else(|| timeline.frame(step), |steps| self.frame_of_pass(steps)),
        }
    }

    /// `drawing` takes the place of the step's own.
    pub fn scene(&mut self, cursor: Cursor, view: View, lens: &Lens, drawing: Option<Drawing>) -> Scene {
        let (stop, cursor) = self.resolve(cursor);
        let mut easel = std::mem::take(&mut self.easel);
        let (timeline, frame) = (self.timeline(), self.frame(cursor));
        let outlook = &self.exploring.outlook;
        let mut diff = None;
        let drawing = drawing.unwrap_or_else(|| match view {
            View::Diff => Drawing::Diff(
                diff.insert(TextDiff::new(&frame, outlook.spelling, outlook.whole_diff)).opening(frame.context),
            ),
            View::Dominators => Drawing::Trees(dominator_trees(&frame)),
            View::Loops => Drawing::Trees(loop_trees(&frame)),
            _ => Drawing::Graph(easel.draw(&frame, lens)),
        });
        let loops = self.loop_report(stop);
        let (title, sentence) = frame.remark.map_or_else(|| input_in_words(timeline), |it| (it.title, it.sentence));
        let state = frame.after;
        self.exploring.diff = diff;
        let (previous, next) = self.list.neighbours(stop);
        self.easel = easel;
        Scene {
            bookmark: self.bookmark_at(stop, cursor, &state),
            listing: self.list.visit(stop),
            span: self.list.span(stop).map(|steps| steps.len() as u32),
            previous,
            next,
            title,
            sentence,
            loops,
            checks: self.referee.report(step_at(cursor)),
            drawing,
        }
    }
}

fn entry_at(timeline: Timeline<'_>, stop: usize) -> Option<Entry> {
    stop.checked_sub(1).map(|index| timeline.entry(index))
}

fn input_in_words(timeline: Timeline<'_>) -> (String, String) {
    let sentence = match timeline.step_count() {
        0 if timeline.is_imported() => "The text shows no change to this function.",
        0 if timeline.output().is_fragment() => "These blocks are only part of a function, so no pass runs on them.",
        0 if timeline.entries().len() > 0 => {
            "No pass changes this function. The list says what they declined, and why."
        }
        0 => "No pass changes this function. Add a pass, or pick another function.",
        _ => "The function before any pass has run.",
    };
    ("The input".into(), sentence.into())
}
