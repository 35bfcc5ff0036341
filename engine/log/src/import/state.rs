//! One function as far as it has been read, and the steps that led there.

use backedge_ir::{Block, Body, Context, Name};
use backedge_rewrite::{Event, Mark, Outcome, PassRun, Site};

use super::{Arrival, Sight, Source, hints::Hints, marks, matching::Matching, side::Side, transcribe::Ledger, wording};
use crate::index::Form;

#[derive(Clone)]
pub(super) struct State {
    pub input: Body,
    pub body: Body,
    pub record: backedge_rewrite::Log,
    pub ledger: Ledger,
    pub hints: Hints,
    pub sources: Vec<Source>,
    /// The loop passes that have run since the whole function was last printed.
    pub unseen: Vec<&'static str>,
    /// How far the numbers of the last fragment were ahead of the state's.
    pub drift: i64,
    /// The last dump that was read.
    pub dump: usize,
}

/// What taking in a body did.
pub(super) struct Change {
    pub sight: Sight,
    pub marks: Vec<Mark>,
    pub is_matched_by_structure: bool,
    /// The blocks of the state, with their names in the dump.
    pub names: Vec<(Block, Name)>,
}

impl State {
    pub fn new(context: &mut Context, first: &Body, form: Form, arrival: &Arrival<'_>) -> Self {
        let source = arrival
            .source(arrival.dump, if form == Form::Fragment { Sight::Loop(first.entry()) } else { Sight::Whole });
        let mut state = Self {
            input: first.clone(),
            body: first.clone(),
            record: backedge_rewrite::Log::default(),
            ledger: Ledger::new(context, first),
            hints: Hints::default(),
            sources: vec![source],
            unseen: Vec::new(),
            drift: 0,
            dump: arrival.dump,
        };
        state.body.set_signature(first.signature(context));
        // Transcribing the function onto itself leaves out what is not followed from dump to dump.
        let mut matching = Matching::identity(first);
        let side = Side::whole(context, first);
        let hints = state.hints.adopt(context, first);
        state.ledger.transcribe(context, &mut state.body, &mut state.record.journal, &side, &mut matching, &hints);
        state.record = backedge_rewrite::Log::default();
        state.input = state.body.clone();
        state
    }

    /// Tells whether the timeline would be another without this dump.
    pub fn take(&mut self, context: &mut Context, new: &Body, fragment: Option<&str>, arrival: &Arrival<'_>) -> bool {
        let (before, start) = (self.body.clone(), self.record.journal.position());
        let (knowledge, had_unseen) = (self.hints.knowledge(), !self.unseen.is_empty());
        let spliced = fragment.map(|text| self.splice(context, &before, new, text, arrival.pass));
        let change = match spliced {
            Some(Some(change)) => change,
            Some(None) if self.sources[0].sight == Sight::Whole => Change::none(),
            Some(None) => {
                let change = self.replace(context, &before, new, arrival.pass);
                Change { sight: Sight::Loop(self.body.entry()), ..change }
            }
            None => self.replace(context, &before, new, arrival.pass),
        };
        let is_step = self.record.journal.position() > start || change.sight == Sight::Nothing;
        let is_whole = change.sight == Sight::Whole;
        if is_step {
            let words = wording::step(&before, &self.body, &change, arrival, &self.unseen);
            self.note_step(context, arrival, Some(&before), change, words);
        }
        if is_whole {
            self.unseen.clear();
            self.drift = 0;
        }
        self.dump = arrival.dump;
        is_step || had_unseen && is_whole || self.hints.knowledge() > knowledge
    }

    /// Takes `new` for all of the function.
    fn replace(&mut self, context: &mut Context, before: &Body, new: &Body, pass: &'static str) -> Change {
        let (old, new) = (Side::whole(context, before), Side::whole(context, new));
        let mut matching = Matching::by_name(before, new.body);
        matching.match_parameters(before, new.body);
        matching.complete(&old, &new, &|_, _| true);
        let (hints, mut marks) = self.hints.follow(context, &old, &new, &matching, pass);
        self.ledger.transcribe(context, &mut self.body, &mut self.record.journal, &new, &mut matching, &hints);
        marks.extend(marks::infer(&old, &self.body));
        Change::new(Sight::Whole, marks, &new, &matching)
    }

    pub fn note_step(
        &mut self,
        context: &mut Context,
        arrival: &Arrival<'_>,
        before: Option<&Body>,
        change: Change,
        words: [String; 2],
    ) {
        let Change { sight, marks, names, .. } = change;
        let header = if let Sight::Loop(header) = sight { Some(header) } else { None };
        let position = self.record.runs.len();
        self.record.runs.push(PassRun { pass: arrival.pass, position, is_implied: false, header });
        self.record.events.push(Event {
            run: position,
            site: Site::Block(header.unwrap_or(before.unwrap_or(&self.body).entry())),
            reason: wording::reason(context, words),
            outcome: Outcome::Applied { end: self.record.journal.position(), marks: marks.into() },
        });
        let numbers = names.into_iter().filter_map(|(block, name)| match (self.body.name(block), name) {
            (Name::Number(ours), Name::Number(theirs)) => Some((ours, theirs)),
            _ => None,
        });
        let mut shared_with = self.unseen.clone();
        shared_with.retain(|&pass| pass != arrival.pass);
        self.sources.push(Source { shared_with, numbers: numbers.collect(), ..arrival.source(self.dump, sight) });
        if sight != Sight::Whole && !self.unseen.contains(&arrival.pass) {
            self.unseen.push(arrival.pass);
        }
        if sight == Sight::Nothing {
            self.ledger.distrust_numbers_from(0);
        }
    }
}

impl Change {
    pub fn none() -> Self {
        Self { sight: Sight::Nothing, marks: Vec::new(), is_matched_by_structure: false, names: Vec::new() }
    }

    pub fn new(sight: Sight, marks: Vec<Mark>, new: &Side<'_>, matching: &Matching) -> Self {
        let names: Vec<_> =
            new.blocks.iter().filter_map(|&it| Some((matching.block(it)?, new.body.name(it)))).collect();
        let is_matched_by_structure = names.iter().skip(1).any(|(_, name)| matches!(name, Name::Number(_)));
        Self { sight, marks, is_matched_by_structure, names }
    }
}
