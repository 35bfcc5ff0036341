//! The lives of the loops of one recorded function.

use backedge_ir::{Block, Body, Printer};
use backedge_protocol::{Effect, Finding, LoopReport, Mention};
use backedge_timeline::{Entry, Timeline};
use rustc_hash::{FxHashMap, FxHashSet};

use super::epilogue::Epilogue;
use super::harm::Harm;
use super::lanes::lay_out;
use super::life::{LifeId, Topic, turn_at};
use super::properties::lack_of;
use super::tracker::Tracker;

/// The most loops that get a timeline in one report.
const MOST_LOOPS: usize = 16;

/// What each step of a timeline did to the loops. It is worked out in slices, from the input on.
///
/// Every method that takes a timeline must be given the same one.
pub struct Chronicle {
    body: Body,
    tracker: Tracker,
    /// One for each state that has been examined.
    pages: Vec<Page>,
    /// The loops that each block has headed.
    headed: FxHashMap<Block, Vec<LifeId>>,
}

struct Page {
    findings: Box<[Finding]>,
    /// The loops in which the step changed a block.
    visited: Box<[LifeId]>,
}

impl Chronicle {
    /// Has examined nothing yet.
    pub fn new(timeline: Timeline<'_>) -> Self {
        let body = timeline.state(0);
        let mut tracker = Tracker::new(timeline.context, &body);
        tracker.book.is_imported = timeline.is_imported();
        Self { tracker, body, pages: Vec::new(), headed: FxHashMap::default() }
    }

    /// Looks only where each step was, as it mostly must in a large function. This lets small ones test that.
    #[must_use]
    pub fn without_sweeps(mut self) -> Self {
        self.tracker.sweeps = false;
        self
    }

    /// Takes every loop for uncountable, which saves most of the time.
    #[must_use]
    pub(crate) fn without_counts(mut self) -> Self {
        self.tracker.counts = false;
        self
    }

    /// Has examined every state.
    pub fn complete(timeline: Timeline<'_>) -> Self {
        let mut chronicle = Self::new(timeline);
        chronicle.finish(timeline);
        chronicle
    }

    /// Examines the states that are left.
    pub fn finish(&mut self, timeline: Timeline<'_>) {
        while self.states_left(timeline) > 0 {
            self.advance(timeline, usize::MAX);
        }
    }

    /// Examines further states, looking at about `fuel` blocks.
    pub fn advance(&mut self, timeline: Timeline<'_>, fuel: usize) {
        self.spend(timeline, fuel);
    }

    /// As [`advance`](Self::advance), and gives the fuel that is left.
    pub(crate) fn spend(&mut self, timeline: Timeline<'_>, mut fuel: usize) -> usize {
        while fuel > 0 && self.states_left(timeline) > 0 {
            let step = self.pages.len();
            if self.tracker.book.step < step {
                if step == timeline.step_count() || timeline.is_imported() {
                    self.tracker.be_thorough();
                }
                let (touched, marks) = timeline.replay(&mut self.body, step);
                fuel =
                    fuel.saturating_sub(self.tracker.begin_step(timeline.context, &self.body, Some(&touched), marks));
            }
            if let Some(findings) = self.tracker.work(timeline.context, &self.body, &mut fuel) {
                let book = &mut self.tracker.book;
                book.new_headers.drain(..).for_each(|(header, id)| self.headed.entry(header).or_default().push(id));
                self.pages.push(Page { findings: findings.into(), visited: std::mem::take(&mut book.visited).into() });
            }
        }
        fuel
    }

    /// How many states, the input among them, have yet to be examined.
    pub fn states_left(&self, timeline: Timeline<'_>) -> usize {
        timeline.step_count() + 1 - self.pages.len()
    }

    /// What `step` did to the loops, bad news first. Empty until it has been examined.
    pub fn findings(&self, step: usize) -> &[Finding] {
        self.pages.get(step).map_or(&[], |page| &page.findings)
    }

    /// What has become of each loop. Every state must have been examined.
    pub(crate) fn epilogues(&self, timeline: Timeline<'_>) -> Vec<Epilogue> {
        let lives = self.tracker.book.lives.values().enumerate();
        lives.filter_map(|(position, life)| Epilogue::of(timeline, position, life)).collect()
    }

    /// The bad news of the steps that have been examined, in order.
    pub(crate) fn harms(&self) -> &[Harm] {
        &self.tracker.book.harms
    }

    /// Since when the loop has lacked the property for want of which `decline` was made.
    pub fn cause(&self, timeline: Timeline<'_>, decline: Entry) -> Option<Mention> {
        let (property, of) = timeline.want(decline)?;
        let life = &self.tracker.book.lives[self.loop_at(of.header, decline.steps_before)?];
        let turn = turn_at(life.lane(&Topic::Property(property)), decline.steps_before)?;
        let since = match turn.step {
            0 => "the input".into(),
            step => format!("step {step}, by {}", timeline.runs()[timeline.entry_of_step(step).run].pass),
        };
        let header = Printer::new(timeline.context, timeline.output()).value(of.header);
        let text = format!("{header} has been {} since {since}", lack_of(property));
        let effect = if turn.step == 0 { Effect::Noted } else { Effect::Broke };
        (turn.holds == Some(false)).then_some(Mention { step: turn.step as u32, effect, text })
    }

    /// Each loop that has been met, with a number for [`is_in_loop`](Self::is_in_loop) and the first name of its header.
    pub(crate) fn loops(&self, timeline: Timeline<'_>) -> Vec<(u32, String)> {
        let printer = Printer::new(timeline.context, timeline.output());
        self.tracker
            .book
            .lives
            .iter()
            .map(|(id, life)| (id.as_u32(), printer.value(life.header_at(life.birth.0))))
            .collect()
    }

    /// A test of whether an entry is about that loop or one inside it: a loop pass ran on it, or a block of it changed.
    pub(crate) fn is_in_loop(&self, timeline: Timeline<'_>, wanted: u32) -> impl Fn(Entry) -> bool {
        let lives = &self.tracker.book.lives;
        let mut children = FxHashMap::<_, Vec<_>>::default();
        lives
            .iter()
            .for_each(|(id, life)| children.entry(life.parent.map(LifeId::as_u32)).or_default().push(id.as_u32()));
        let (mut inside, mut worklist) = (FxHashSet::default(), vec![wanted]);
        while let Some(id) = worklist.pop() {
            inside.insert(id);
            worklist.extend(children.remove(&Some(id)).unwrap_or_default());
        }
        move |entry| {
            let subject = timeline.runs()[entry.run].header.and_then(|header| self.loop_at(header, entry.steps_before));
            let visited = entry.step.and_then(|step| self.pages.get(step)).map_or(&[][..], |page| &page.visited);
            visited.iter().chain(&subject).any(|id| inside.contains(&id.as_u32()))
        }
    }

    fn loop_at(&self, header: Block, step: usize) -> Option<LifeId> {
        let lives = &self.tracker.book.lives;
        let mut candidates = self.headed.get(&header).filter(|_| step < self.pages.len())?.iter().copied();
        candidates.find(|&id| lives[id].exists_at(step) && lives[id].header_at(step) == header)
    }

    /// The loops as seen from `entry`, or else from the input.
    pub fn report(&self, timeline: Timeline<'_>, entry: Option<Entry>) -> LoopReport {
        let step = entry.map_or(0, |entry| entry.step.unwrap_or(entry.steps_before));
        let decline = entry.filter(|entry| entry.step.is_none());
        let states_left = self.states_left(timeline) as u32;
        let Some(page) = self.pages.get(step) else { return LoopReport { states_left, ..LoopReport::default() } };

        let last = self.pages.len() - 1;
        let subject =
            decline.and_then(|it| Some(timeline.want(it).map_or(timeline.runs()[it.run].header?, |it| it.1.header)));
        let subject = subject.and_then(|header| self.loop_at(header, step));
        let lives = self.tracker.book.lives.iter().filter(|(_, life)| life.birth.0 <= last);
        let mut ranked: Vec<_> = (lives.map(|(id, life)| {
            let turns = life.lanes.iter().filter_map(|(_, turns)| turn_at(turns, step));
            let is_changed =
                step > 0 && turns.map(|turn| turn.step).chain(life.end.iter().map(|end| end.0)).any(|at| at == step);
            (subject != Some(id), !is_changed, page.visited.binary_search(&id).is_err(), !life.exists_at(step), id)
        }))
        .collect();
        tiny_sort::unstable::sort(&mut ranked);
        let shown = ranked.iter().take(MOST_LOOPS);
        LoopReport {
            findings: if decline.is_some() { Vec::new() } else { page.findings.to_vec() },
            cause: decline.and_then(|decline| self.cause(timeline, decline)),
            timelines: shown.map(|rank| lay_out(timeline, &self.tracker.book.lives[rank.4], step, last)).collect(),
            omitted: ranked.len().saturating_sub(MOST_LOOPS) as u32,
            states_left,
        }
    }
}
