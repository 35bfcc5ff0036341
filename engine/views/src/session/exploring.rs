//! The replies that look around in a run: filters, cards, and the IR of a step.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use backedge_ir::{Body, Module, Value};
use backedge_protocol::{
    Answer, Card, Cursor, Effect, Finding, Layer, Outlook, Pointee, Question, Row, RowWindow, Sieve, Sifted,
};
use backedge_timeline::{Entry, Frame, Remark};

use super::run::Run;
use super::step_list::Line;
use crate::explore::id::{edge_of, id_of, is_present, value_of};
use crate::explore::{Inspector, Ledger, name_of, source_lines};
use crate::picture::role_meaning;
use crate::{TextDiff, only_timeline};

/// How many of its steps' titles, and of their findings, stand for a whole pass.
const MOST_TITLES: usize = 3;
const MOST_FINDINGS: usize = 4;

/// What a run remembers between questions.
#[derive(Default)]
pub(super) struct Exploring {
    pub outlook: Outlook,
    /// The one on screen.
    pub diff: Option<TextDiff>,
    pub workbench: Option<super::offers::Workbench>,
    ledger: OnceCell<Ledger>,
    source: OnceCell<Vec<(u32, Value)>>,
}

impl Run {
    /// `text` is what the user wrote, and `bodies` are the functions in it.
    pub fn explore(&mut self, text: &str, bodies: &[Body], question: Question) -> Answer {
        match question {
            Question::Adopt(outlook) => Answer::Adopted(self.adopt(outlook)),
            Question::DiffRows(rows) => {
                let diff = self.exploring.diff.as_ref().map(|diff| diff.window(self.timeline().context, rows));
                Answer::DiffRows(diff.unwrap_or_default())
            }
            Question::Glance { cursor, side, at } => Answer::Glanced(self.glance(cursor, usize::from(side > 0), &at)),
            Question::Inspect { cursor, side, id } => {
                Answer::Inspected(self.inspect(text, cursor, usize::from(side > 0), &id))
            }
            Question::Moves { cursor, side, id } => {
                Answer::Moves(self.offers(cursor, usize::from(side > 0), &id).unwrap_or_default())
            }
            Question::AtLine(line) => {
                Answer::AtLine(self.source(text).iter().find(|place| place.0 == line).and_then(|place| id_of(place.1)))
            }
            Question::Continue(cursor) => Answer::Continued(self.module_at(bodies, cursor)),
        }
    }

    fn adopt(&mut self, mut outlook: Outlook) -> Sifted {
        let timeline = only_timeline(&self.recording);
        let mut passes = BTreeMap::<&str, u32>::new();
        for entry in timeline.entries() {
            *passes.entry(timeline.runs()[entry.run].pass).or_default() += u32::from(entry.step.is_some());
        }
        let loops = self.chronicle.loops(timeline);
        let sieve = &mut outlook.sieve;
        sieve.pass.take_if(|pass| !passes.contains_key(pass.as_str()));
        if self.chronicle.states_left(timeline) == 0 {
            sieve.in_loop.take_if(|wanted| loops.iter().all(|(id, _)| id != wanted));
        }
        let Sieve { pass, in_loop, changes_cfg, has_finding, hides_declines, .. } = &*sieve;
        let ledger = changes_cfg.then(|| self.exploring.ledger.get_or_init(|| Ledger::new(timeline)));
        let is_in_loop = in_loop.map(|id| self.chronicle.is_in_loop(timeline, id));
        let keeps = |entry: Entry| {
            pass.as_ref().is_none_or(|pass| timeline.runs()[entry.run].pass == pass)
                && is_in_loop.as_ref().is_none_or(|is_in_loop| is_in_loop(entry))
                && ledger.is_none_or(|ledger| entry.step.is_some_and(|step| ledger.changes_cfg(step)))
                && (!has_finding || entry.step.is_some_and(|step| !self.chronicle.findings(step).is_empty()))
                && (!hides_declines || entry.step.is_some())
        };
        self.list.sift(timeline, sieve.clone(), keeps);
        let passes = passes.into_iter().map(|(name, steps)| (name.into(), steps)).collect();
        let sifted = Sifted { sieve: sieve.clone(), stops: self.list.stops(), passes, loops };
        self.exploring.outlook = outlook;
        sifted
    }

    pub fn rows(&self, wanted: Range<u32>) -> RowWindow {
        let end = wanted.end.min(self.list.lines.len() as u32);
        let start = wanted.start.min(end);
        let lines = &self.list.lines[start as usize..end as usize];
        RowWindow { start, rows: lines.iter().map(|(depth, line)| (*depth, self.row(line))).collect() }
    }

    fn row(&self, line: &Line) -> Row {
        let timeline = self.timeline();
        let cursor = |entry: usize| self.list.cursor(entry + 1).expect("each entry is a stop");
        let remark = |entry| timeline.remark(timeline.entry(entry));
        match *line {
            Line::Input => Row::Input,
            Line::Heading { group, is_closed } => Row::Heading(self.list.heading(timeline, group, is_closed)),
            Line::Silent(ref groups) => {
                Row::Silent(groups.iter().map(|&it| self.list.groups[it].name(timeline)).collect())
            }
            Line::Entry(entry) if cursor(entry).is_decline() => {
                Row::Decline { cursor: cursor(entry), title: remark(entry).title }
            }
            Line::Entry(entry) => {
                let findings = self.chronicle.findings(cursor(entry).step as usize);
                let count = |effect| findings.iter().filter(|finding| finding.effect == effect).count() as u32;
                let (broke, restored) = (count(Effect::Broke), count(Effect::Restored));
                Row::Step { cursor: cursor(entry), title: remark(entry).title, broke, restored }
            }
            Line::Reason(entry) => Row::Reason { cursor: cursor(entry), sentence: remark(entry).sentence },
        }
    }

    /// All `steps` of one run of a pass as one.
    pub fn frame_of_pass(&self, steps: Range<usize>) -> Frame<'_> {
        let timeline = self.timeline();
        let remark = |step| timeline.remark(timeline.entry_of_step(step));
        let mut titles: Vec<_> = steps.clone().take(MOST_TITLES).map(|step| remark(step).title).collect();
        titles.extend((steps.len() > MOST_TITLES).then(|| format!("And {} more", steps.len() - MOST_TITLES)));
        let last = remark(steps.end - 1);
        let title = format!("All {} steps of {}", steps.len(), last.pass);
        let remark = Some(Remark { title, sentence: titles.join(". ") + ".", ..last });
        let (before, after) = (timeline.state(steps.start - 1), timeline.state(steps.end - 1));
        Frame { context: timeline.context, before, after, marks: &[], remark }
    }

    /// The first of what `steps` did to the loops, in the order in which they did it.
    pub fn findings_of_pass(&self, steps: Range<usize>) -> Vec<Finding> {
        let mut findings = steps.flat_map(|step| self.chronicle.findings(step));
        let mut listed: Vec<_> = findings.by_ref().take(MOST_FINDINGS).cloned().collect();
        if let more @ 1.. = findings.count() {
            listed.push(Finding {
                effect: Effect::Noted,
                header: String::new(),
                text: format!("{more} more"),
                mishap: None,
            });
        }
        listed
    }

    fn glance(&self, cursor: Cursor, side: usize, at: &Pointee) -> Option<Card> {
        let frame = self.frame(cursor);
        let body = [&frame.before, &frame.after][side];
        let present = |id: &str| value_of(body, id).filter(|&value| is_present(body, value));
        let inspector = || Inspector::new(frame.context, body, self.exploring.outlook.spelling);
        let (mut card, marks) = match at {
            Pointee::Role(role) => {
                let (name, meaning) = role_meaning(role)?;
                (Card { name: name.into(), sentence: meaning.into(), ..Card::default() }, Vec::new())
            }
            Pointee::Incoming { phi, from } => {
                inspector().incoming(present(phi)?.as_inst()?, present(from)?.as_block()?)?
            }
            Pointee::Value(id) => {
                let (value, inspector) = (present(id)?, inspector());
                (inspector.card(value, true), inspector.marks(value, true))
            }
        };
        card.marks[side] = marks;
        Some(card)
    }

    fn inspect(&self, text: &str, cursor: Cursor, side: usize, id: &str) -> Option<Card> {
        let (timeline, frame) = (self.timeline(), self.frame(cursor));
        if id.contains('-') {
            return self.inspect_edge(&frame, side, id);
        }
        let value = value_of(timeline.output(), id)?;
        let inspectors = [&frame.before, &frame.after].map(|body| {
            (value_of(body, id).is_some() && is_present(body, value))
                .then(|| Inspector::new(frame.context, body, self.exploring.outlook.spelling))
        });
        let mut card = match inspectors[side].as_ref().or(inspectors[1 - side].as_ref()) {
            Some(inspector) => inspector.card(value, false),
            None => {
                let (name, kind) = name_of(frame.context, timeline.output(), value);
                let sentence = "The function does not have it at this step.".into();
                Card { name, kind: kind.into(), sentence, ..Card::default() }
            }
        };
        let is_in_graph = inspectors.iter().any(Option::is_some) && !matches!(value, Value::Arg(_));
        card.has_moves = is_in_graph && self.exploring.workbench.is_some();
        card.marks = inspectors.map(|it| it.map(|inspector| inspector.marks(value, false)).unwrap_or_default());
        let ledger = self.exploring.ledger.get_or_init(|| Ledger::new(timeline));
        (card.history, card.history_omitted) = ledger.history(timeline, value, cursor.step as usize);
        card.source_line = self.source(text).iter().find(|place| place.1 == value).map(|place| place.0);
        card.diff_row = self.exploring.diff.as_ref().and_then(|diff| diff.row_of(value));
        Some(card)
    }

    /// An edge has no history, so its card goes with it.
    fn inspect_edge(&self, frame: &Frame<'_>, side: usize, id: &str) -> Option<Card> {
        let bodies = [&frame.before, &frame.after];
        let (side, (from, to)) = [side, 1 - side].into_iter().find_map(|it| Some((it, edge_of(bodies[it], id)?)))?;
        Some(Card {
            marks: [(); 2].map(|()| vec![(Layer::Definition, vec![id.to_owned()])]),
            has_moves: self.exploring.workbench.is_some(),
            ..Inspector::new(frame.context, bodies[side], self.exploring.outlook.spelling).edge_card(from, to)
        })
    }

    fn source(&self, text: &str) -> &[(u32, Value)] {
        let timeline = self.timeline();
        self.exploring.source.get_or_init(|| source_lines(text, timeline.context, &timeline.state(0)))
    }

    /// The other functions are as they came.
    pub(super) fn module_at(&self, bodies: &[Body], cursor: Cursor) -> String {
        let (timeline, (_, cursor)) = (self.timeline(), self.resolve(cursor));
        let state = |body: &Body| {
            if body.function() == timeline.function() { timeline.state(cursor.step as usize) } else { body.clone() }
        };
        backedge_ir::print(&Module { context: timeline.context.clone(), bodies: bodies.iter().map(state).collect() })
    }
}
