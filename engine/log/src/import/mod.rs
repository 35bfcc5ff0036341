//! From the dumps of one function to its timeline.
//!
//! Each dump is read into a body of its own. `matching` says which of its blocks and values are those of the state so
//! far, `hints` does the same for its hints, and `transcribe` journals what differs. A loop's fragment goes through
//! `placing` and `splice`, which mends the rest of the function. `marks` infers what a pass of ours would have
//! said, and `wording` puts the step into words.

mod hints;
mod marks;
mod matching;
mod placing;
mod side;
mod splice;
mod state;
mod transcribe;
mod wording;

use std::rc::Rc;

use backedge_ir::{AttrSet, Block, Body, Context, FunctionType, Signature, TypeData, read_dump};
use backedge_timeline::Recording;
use backedge_verify::verify_arithmetic;

use self::state::{Change, State};
use crate::banner::Kind;
use crate::index::{Form, Log, Sighting};
use crate::{passes, text};

/// Stands for the pass when the function changed between two dumps that should be equal.
const UNNAMED_PASS: &str = "unprinted passes";

/// Reads the dumps of one function, a slice at a time. Every method must be given the same log.
#[derive(Clone)]
pub struct Importer {
    function: usize,
    next: usize,
    context: Context,
    state: Option<State>,
    last_text: String,
    unread: Vec<Unread>,
    relevant: Vec<usize>,
}

/// The timeline of one function, and where in the log each state comes from.
pub struct Import {
    pub function: usize,
    pub recording: Rc<Recording>,
    /// One for each state, the input first.
    pub sources: Vec<Source>,
    pub unread: Vec<Unread>,
    has_unknown_hints: bool,
    relevant: Vec<usize>,
}

/// Where a state of the function comes from.
#[derive(Clone, Debug)]
pub struct Source {
    /// The line of the dump's banner, from 1.
    pub line: usize,
    /// The dump that printed it, and the one before that, for [`Log::printed_at`].
    pub dumps: [usize; 2],
    pub sight: Sight,
    /// Earlier passes whose changes may first show here, since they printed only a loop or nothing.
    pub shared_with: Vec<&'static str>,
    /// Whether the pass ran on several functions.
    pub is_interprocedural: bool,
    /// For each numbered block of the dump, its number in the timeline and that in the dump.
    numbers: Vec<(u32, u32)>,
    sighting: usize,
}

/// How much of a state the log prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Whole,
    /// The loop with this header; the rest is as it was last printed.
    Loop(Block),
    /// Nothing that could be used; all is as it was last printed.
    Nothing,
}

/// A dump that is not IR that we can read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unread {
    /// The line of its banner.
    pub line: usize,
    pub message: String,
}

/// One body to take in, and what the log says of it.
struct Arrival<'a> {
    log: &'a Log,
    sighting: usize,
    dump: usize,
    pass: &'static str,
    /// Whether no banner says that `pass` made the change.
    is_pass_inferred: bool,
}

impl Importer {
    /// Has read nothing yet. `function` is a position in [`Log::functions`].
    pub fn new(log: &Log, function: usize) -> Self {
        let unit = log.functions[function].unit;
        let context = log.units[unit].context.get_or_init(|| {
            let mut context = Context::default();
            // Without the types, each dump is read as a lone function would be.
            let _ = read_dump(&mut context, &log.preamble(unit).flat_map(|line| [line, "\n"]).collect::<String>());
            context
        });
        let context = context.clone();
        Self {
            function,
            next: 0,
            context,
            state: None,
            last_text: String::new(),
            unread: Vec::new(),
            relevant: Vec::new(),
        }
    }

    /// Reads all of `function`.
    pub fn complete(log: &Log, function: usize) -> Result<Import, Vec<Unread>> {
        let mut importer = Self::new(log, function);
        importer.advance(log, usize::MAX);
        importer.finish()
    }

    /// How many of the function's dumps have yet to be read.
    pub fn dumps_left(&self, log: &Log) -> usize {
        log.functions[self.function].sightings.len() - self.next
    }

    /// Reads further dumps, about `fuel` bytes of them, and gives the fuel that is left.
    pub fn advance(&mut self, log: &Log, mut fuel: usize) -> usize {
        /// A dump that repeats the last is only compared, and this much faster.
        const COMPARING: usize = 16;
        /// Splicing walks the whole function, at about the cost of reading so many bytes for each instruction.
        const SPLICING: usize = 8;
        while (fuel > 0 || self.state.is_none()) && self.dumps_left(log) > 0 {
            let sighting = &log.functions[self.function].sightings[self.next];
            let size = self.state.as_ref().map_or(0, |state| state.body.inst_id_limit());
            let cost = match (self.take(log, sighting), sighting.form) {
                (false, _) => sighting.text.len() / COMPARING,
                (true, Form::Fragment) => sighting.text.len() + SPLICING * size,
                (true, _) => sighting.text.len(),
            };
            fuel = fuel.saturating_sub(cost + 1);
            self.next += 1;
        }
        fuel
    }

    /// The timeline of the dumps that have been read, unless none could be.
    pub fn finish(self) -> Result<Import, Vec<Unread>> {
        let Self { function, mut context, state, unread, relevant, .. } = self;
        let Some(State { mut input, mut body, record, sources, hints, .. }) = state else { return Err(unread) };
        for arg in body.args().skip(input.args().len()) {
            input.push_arg(body[arg]);
        }
        let signature = fitting_signature(&mut context, &body);
        [&mut input, &mut body].into_iter().for_each(|state| state.set_signature(signature));
        Ok(Import {
            function,
            recording: Recording::imported(context, input, body, record).into(),
            sources,
            unread,
            has_unknown_hints: hints.has_unknown(),
            relevant,
        })
    }

    /// False if there was nothing new to read.
    fn take(&mut self, log: &Log, sighting: &Sighting) -> bool {
        let dump = &log.dumps[sighting.dump];
        let own_pass = passes::lasting(&log.text[dump.pass.clone()]);
        let previous =
            self.next.checked_sub(1).map(|index| &log.dumps[log.functions[self.function].sightings[index].dump]);
        let last_unseen = self.state.as_ref().and_then(|state| state.unseen.last().copied());
        let (pass, is_pass_inferred) = match (dump.kind, previous) {
            (Kind::After | Kind::Invalidated, _) => (own_pass, false),
            (_, Some(it)) if it.kind == Kind::Before => (passes::lasting(&log.text[it.pass.clone()]), true),
            _ => (last_unseen.unwrap_or(UNNAMED_PASS), true),
        };
        let arrival = Arrival { log, sighting: self.next, dump: sighting.dump, pass, is_pass_inferred };
        let printed = &log.text[sighting.text.clone()];
        let text = match sighting.form {
            Form::Nothing => {
                if let Some(state) = &mut self.state {
                    state.note_step(&mut self.context, &arrival, None, Change::none(), wording::deleted_loop(pass));
                    self.relevant.push(self.next);
                }
                return false;
            }
            Form::Diff => {
                let before = text::side_of_diff(printed, '+');
                if text::fingerprint(&before) != text::fingerprint(&self.last_text) {
                    self.read(&before, Form::Diff, &Arrival { pass: UNNAMED_PASS, is_pass_inferred: true, ..arrival });
                }
                text::side_of_diff(printed, '-').into()
            }
            Form::Whole | Form::Fragment => log.with_nodes(sighting),
        };
        if text == self.last_text {
            self.state.iter_mut().for_each(|state| state.dump = sighting.dump);
            return false;
        }
        self.read(&text, sighting.form, &arrival);
        self.last_text = text.into_owned();
        true
    }

    fn read(&mut self, text: &str, form: Form, arrival: &Arrival<'_>) {
        let line = arrival.log.dumps[arrival.dump].line;
        let new = match read_body(&mut self.context, text) {
            Ok(Some(body)) => body,
            Ok(None) => return,
            Err(message) => {
                self.state.iter_mut().for_each(|state| state.unseen.push(arrival.pass));
                return self.unread.push(Unread { line, message });
            }
        };
        // Fragments that come before the function say too little to be joined to it.
        if form == Form::Whole && self.state.as_ref().is_some_and(|state| state.sources[0].sight != Sight::Whole) {
            (self.state, self.relevant) = Default::default();
        }
        let is_relevant = match &mut self.state {
            Some(state) => state.take(&mut self.context, &new, (form == Form::Fragment).then_some(text), arrival),
            None => {
                self.state = Some(State::new(&mut self.context, &new, form, arrival));
                true
            }
        };
        if is_relevant {
            let first =
                arrival.sighting - usize::from(arrival.is_pass_inferred && arrival.sighting > 0 && form != Form::Diff);
            let known = self.relevant.last().map_or(0, |last| last + 1);
            self.relevant.extend(first.max(known)..=arrival.sighting);
        }
    }
}

impl Arrival<'_> {
    fn source(&self, previous: usize, sight: Sight) -> Source {
        let dump = &self.log.dumps[self.dump];
        Source {
            line: dump.line,
            dumps: [previous, self.dump],
            sight,
            shared_with: Vec::new(),
            is_interprocedural: dump.is_interprocedural || self.is_pass_inferred,
            numbers: Vec::new(),
            sighting: self.sighting,
        }
    }
}

impl Source {
    /// The number that the dump gives the block which the timeline calls `ours`.
    pub fn number_of(&self, ours: u32) -> Option<u32> {
        self.numbers.iter().find(|numbers| numbers.0 == ours).map(|numbers| numbers.1)
    }
}

impl Import {
    /// Whether there is a hint whose contents no dump prints.
    pub fn has_unknown_hints(&self) -> bool {
        self.has_unknown_hints
    }

    /// A log that has only the dumps which the timeline or one `step` needs, unless it would be over `limit` bytes.
    pub fn excerpt(&self, log: &Log, step: Option<usize>, limit: usize) -> Option<String> {
        let wanted = step.map_or(0..usize::MAX, |step| {
            let step = step.min(self.sources.len() - 1);
            let start = self.sources[..step].iter().rfind(|source| source.sight == Sight::Whole);
            start.map_or(0, |source| source.sighting)..self.sources[step].sighting + 1
        });
        let sightings: Vec<_> = self.relevant.iter().copied().filter(|sighting| wanted.contains(sighting)).collect();
        log.excerpt(self.function, &sightings, limit)
    }
}

/// A dump need not verify, since that may be what its reader is looking for. But its numbers have to make sense.
fn read_body(context: &mut Context, text: &str) -> Result<Option<Body>, String> {
    let dump =
        read_dump(context, text).map_err(|error| format!("{}, at `{}`", error.message, error.source_line.trim()))?;
    let body = dump.bodies.into_iter().next();
    body.iter().try_for_each(|body| verify_arithmetic(context, body)).map_err(|violation| violation.to_string())?;
    Ok(body)
}

/// The body has a parameter for each that any dump had, and for each value that a fragment used and no dump defined.
fn fitting_signature(context: &mut Context, body: &Body) -> Signature {
    let mut signature = context[body.signature(context)].clone();
    let old = context.function_type(signature.ty).expect("a signature has a function type").clone();
    let params: Box<[_]> = body.args().map(|arg| body[arg].ty).collect();
    let attributes = signature.param_attrs.iter().copied().chain(std::iter::repeat(AttrSet::EMPTY));
    signature.param_attrs = attributes.take(params.len()).collect();
    signature.ty = context.intern_type(TypeData::Function(FunctionType { params, ..old }));
    context.signature(signature)
}
