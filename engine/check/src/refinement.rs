//! Whether what one run did is allowed by what another did.

use backedge_interpreter::{Byte, Contents, Datum, Ending, Event, Outcome, Pointer, Program, Region};
use backedge_ir::{Int, Type};
use backedge_semantics::{Provenance, float_to_f64};

/// A run, with the program that names its things.
#[derive(Clone, Copy)]
pub(crate) struct Ran<'a> {
    pub program: &'a Program<'a>,
    pub outcome: &'a Outcome,
}

/// What two runs on one input show.
pub(crate) enum Finding {
    /// The second did all that the first was sure to do: this many events, or `usize::MAX` if it was sure to the end.
    Refines {
        events: usize,
    },
    /// The first was not sure to do anything.
    Vacuous,
    /// The second could not be followed far enough.
    Unfinished,
    Differs(Difference),
}

/// What each run did at the first point where they part.
pub(crate) struct Difference {
    pub before: String,
    pub after: String,
    /// The global whose contents differ, if that is the difference.
    pub region: Option<Region>,
    /// Why this very difference may be allowed.
    pub excuse: Option<&'static str>,
}

fn is_cut_short(ending: &Ending) -> bool {
    matches!(ending, Ending::Unsupported(_) | Ending::OutOfFuel | Ending::OutOfMemory)
}

/// How many events the run was sure to make, or `usize::MAX` if all that it did is sure.
///
/// Undefined behaviour excuses everything back to the last call that might not have returned.
pub(crate) fn sure_events(outcome: &Outcome) -> usize {
    if is_cut_short(&outcome.ending)
        || matches!(outcome.ending, Ending::Undefined(_) | Ending::Endless { promised_progress: true })
    {
        outcome.events.iter().rposition(|event| event.may_not_return).map_or(0, |last| last + 1)
    } else {
        usize::MAX
    }
}

pub(crate) fn compare(before: Ran<'_>, after: Ran<'_>, return_type: Type) -> Finding {
    let events = sure_events(before.outcome);
    let mut comparer = Comparer { runs: [before, after], locals: Vec::new() };
    let parting = |index: usize| Difference::of([before, after].map(|run| run.next_text(index)));
    for (index, event) in before.outcome.events.iter().take(events).enumerate() {
        let difference = match after.outcome.events.get(index) {
            None if is_cut_short(&after.outcome.ending) => return Finding::Unfinished,
            Some(other) if comparer.is_same_call(event, other) => comparer
                .output([event.output_len, other.output_len])
                .or_else(|| comparer.memory([&event.memory, &other.memory]).filter(|_| !shows_more(event, other)))
                .map(|difference| difference.when(&before.outcome.event_text(before.program.context, event))),
            _ => Some(Difference { excuse: comparer.excuse(index), ..parting(index) }),
        };
        if let Some(difference) = difference {
            return Finding::Differs(difference);
        }
    }
    let made = before.outcome.events.len();
    match events {
        0 => Finding::Vacuous,
        usize::MAX if after.outcome.events.len() > made => Finding::Differs(parting(made)),
        usize::MAX if before.outcome.ending == Ending::LeftInCall => Finding::Refines { events },
        usize::MAX if is_cut_short(&after.outcome.ending) => Finding::Unfinished,
        usize::MAX if !comparer.is_same_ending(return_type) => Finding::Differs(parting(made)),
        usize::MAX => comparer
            .output([before.outcome.output.len(), after.outcome.output.len()])
            .or_else(|| comparer.memory([&before.outcome.memory, &after.outcome.memory]))
            .map_or(Finding::Refines { events }, Finding::Differs),
        _ => Finding::Refines { events },
    }
}

/// Whether a pointer has replaced an undefined argument. The memory behind it is then compared at a later point.
fn shows_more(before: &Event, after: &Event) -> bool {
    let mut pairs = before.arguments.iter().zip(&after.arguments);
    pairs.any(|((_, before), (_, after))| !before.is_defined() && matches!(after, Datum::Pointer(_)))
}

impl Ran<'_> {
    /// What it did after so many events.
    fn next_text(self, events: usize) -> String {
        let text = match self.outcome.events.get(events) {
            Some(event) => self.outcome.event_text(self.program.context, event),
            None => self.outcome.ending_text(self.program),
        };
        match events.checked_sub(1).map(|last| &self.outcome.events[last].name) {
            Some(last) => format!("{text}, after {last} (event {events})"),
            None => text,
        }
    }

    /// The pointer that `bytes` start with, and how many of them it takes.
    fn pointer_in(self, bytes: &[Byte]) -> Option<(Pointer, usize)> {
        let (provenance, layout) = (bytes.first()?.provenance()?, &self.program.context.layout);
        let bytes = bytes.get(..layout.pointer_width(0).div_ceil(8) as usize)?;
        let mut values = bytes
            .iter()
            .map(|byte| (byte.provenance() == Some(provenance)).then(|| byte.value()))
            .collect::<Option<Vec<_>>>()?;
        if layout.big_endian {
            values.reverse();
        }
        Some((Pointer { address: Int::from_le_bytes(64, &values).low_u64(), provenance }, bytes.len()))
    }

    fn bytes_text(self, bytes: &[Byte]) -> String {
        let text = |&byte: &Byte| match byte {
            Byte::UNDEF => "undef".into(),
            Byte::POISON => "poison".into(),
            _ => format!("{:02x}", byte.value()),
        };
        match self.pointer_in(bytes) {
            Some((pointer, _)) => format!("a pointer to {}", self.outcome.pointer_text(pointer)),
            None => format!("the bytes {}", bytes.iter().take(4).map(text).collect::<Vec<_>>().join(" ")),
        }
    }
}

impl Difference {
    fn of([before, after]: [String; 2]) -> Self {
        Self { before, after, region: None, excuse: None }
    }

    fn when(self, event: &str) -> Self {
        Self { before: format!("{} when it {event}", self.before), after: format!("{} then", self.after), ..self }
    }
}

struct Comparer<'a> {
    runs: [Ran<'a>; 2],
    /// The stack slots and heap blocks that have turned up in the same place in both runs.
    locals: Vec<[Provenance; 2]>,
}

impl Comparer<'_> {
    fn is_same_call(&mut self, before: &Event, after: &Event) -> bool {
        // A slot may be split or merged between one call and the next, so the pairs last for one event.
        self.locals.clear();
        before.name == after.name
            && before.arguments.len() == after.arguments.len()
            && before
                .arguments
                .iter()
                .zip(&after.arguments)
                .all(|((ty, before), (_, after))| self.refines(*ty, before, after))
    }

    /// Why the second run may have been free not to make the first's event at `index`.
    fn excuse(&mut self, index: usize) -> Option<&'static str> {
        let [before, after] = self.runs.map(|run| &run.outcome.events);
        let event = &before[index];
        let is_repeated = |earlier: &Event| earlier.name == event.name && earlier.arguments == event.arguments;
        if event.is_write_only && before[..index].iter().any(is_repeated) {
            return Some("the original repeats a call that only writes, which may change nothing");
        }
        let other =
            after.get(index).filter(|it| it.name == event.name && it.arguments.len() == event.arguments.len())?;
        let mut pairs = event.arguments.iter().zip(&other.arguments);
        pairs
            .all(|((ty, before), (_, after))| self.may_stand_in(before, after) || self.refines(*ty, before, after))
            .then_some("the original passes a stack slot, for which a pass may use the source or target of a copy")
    }

    /// Whether `before` points into a stack slot and `after` into some other object.
    fn may_stand_in(&self, before: &Datum, after: &Datum) -> bool {
        let (&Datum::Pointer(before), &Datum::Pointer(after)) = (before, after) else { return false };
        let [old, new] = [(0, before), (1, after)].map(|(side, pointer)| {
            let outcome = self.runs[side].outcome;
            (outcome.locate(pointer).0, outcome.size_of(pointer.provenance))
        });
        *old.0 == Region::Stack && *new.0 != Region::Nowhere && old != new
    }

    fn is_same_ending(&mut self, return_type: Type) -> bool {
        self.locals.clear();
        match self.runs.map(|run| &run.outcome.ending) {
            [Ending::Returned(before), Ending::Returned(after)] => self.refines(return_type, before, after),
            [Ending::Endless { .. }, Ending::Endless { .. }] => true,
            [before, after] => before == after,
        }
    }

    fn refines(&mut self, ty: Type, before: &Datum, after: &Datum) -> bool {
        let context = self.runs[0].program.context;
        match (before, after) {
            (Datum::Poison | Datum::Opaque(_), _) | (_, Datum::Opaque(_)) => true,
            (Datum::Elements(elements), _) | (_, Datum::Elements(elements)) => {
                let is_mismatched = matches!(after, Datum::Elements(others) if others.len() != elements.len());
                let element_type = |index: usize| context.element_type(ty, index as u64).unwrap_or(ty);
                !is_mismatched
                    && (0..elements.len())
                        .all(|index| self.refines(element_type(index), before.element(index), after.element(index)))
            }
            (Datum::Undef, _) => *after != Datum::Poison,
            (&Datum::Pointer(before), &Datum::Pointer(after)) => self.is_same_pointer([before, after]),
            (Datum::Bits(before), Datum::Bits(after)) => {
                let is_nan =
                    |bits| context.float_kind(ty).is_some_and(|kind| float_to_f64(kind, bits).is_ok_and(f64::is_nan));
                before == after || is_nan(before) && is_nan(after)
            }
            _ => false,
        }
    }

    fn is_same_pointer(&mut self, pointers: [Pointer; 2]) -> bool {
        let [before, after] = [0, 1].map(|side| self.runs[side].outcome.locate(pointers[side]));
        if !(before.0.is_local() && after.0.is_local()) {
            // A block's address is an offset from its function that depends on how the blocks were numbered.
            let is_label = |side: usize| self.runs[side].program.is_block_address(pointers[side]);
            return before == after
                || pointers[0].address == pointers[1].address && !before.0.is_local()
                || is_label(0) && is_label(1);
        }
        let objects = pointers.map(|pointer| pointer.provenance);
        if !self.locals.iter().any(|pair| pair[0] == objects[0]) {
            self.locals.push(objects);
        }
        before.1 == after.1 && self.locals.contains(&objects)
    }

    fn output(&self, lengths: [usize; 2]) -> Option<Difference> {
        let texts = [0, 1].map(|side| &self.runs[side].outcome.output[..lengths[side]]);
        (texts[0] != texts[1]).then(|| {
            let same = texts[0].iter().zip(texts[1]).take_while(|(before, after)| before == after).count();
            let line = texts[0][..same]
                .iter()
                .rposition(|&byte| byte == b'\n')
                .map_or(0, |end| end + 1)
                .max(same.saturating_sub(40));
            Difference::of(
                texts.map(|text| format!("prints \"{}\"", text[line..text.len().min(same + 20)].escape_ascii())),
            )
        })
    }

    fn memory(&mut self, memory: [&[Contents]; 2]) -> Option<Difference> {
        let runs = self.runs;
        let region = |side: usize, contents: &Contents| {
            runs[side].outcome.locate(runs[side].outcome.start_of(contents.object)).0
        };
        for side in [0, 1] {
            for contents in memory[side] {
                let (Some(initial), own) = (&contents.initial, region(side, contents)) else { continue };
                let written = (side, &*contents.bytes);
                let pair = match (side, memory[1 - side].iter().find(|other| region(1 - side, other) == own)) {
                    (0, Some(other)) => [written, (1, &*other.bytes)],
                    (_, Some(_)) => continue,
                    _ if !runs[1 - side].outcome.is_writable(own) => continue,
                    // The other run has left it as it was.
                    (0, None) => [written, (side, &**initial)],
                    (_, None) => [(side, &**initial), written],
                };
                if let Some(difference) = self.bytes(pair, side, contents.object) {
                    return Some(difference);
                }
            }
        }
        // Comparing two blocks may pair up more.
        let mut next = 0;
        while let Some(&objects) = self.locals.get(next) {
            next += 1;
            if let [Some(before), Some(after)] =
                [0, 1].map(|side| memory[side].iter().find(|contents| contents.object == objects[side]))
                && let Some(difference) = self.bytes([(0, &before.bytes), (1, &after.bytes)], 0, objects[0])
            {
                return Some(difference);
            }
        }
        None
    }

    /// Each string of bytes comes with the side whose objects it names. `object` is of `side`.
    fn bytes(
        &mut self,
        [(first, before), (second, after)]: [(usize, &[Byte]); 2],
        side: usize,
        object: Provenance,
    ) -> Option<Difference> {
        let mut at = 0;
        while let (Some(&old), Some(&new)) = (before.get(at), after.get(at)) {
            if old == new && old.provenance().is_none() {
                at += 1;
                continue;
            }
            let pointers = self.runs[first].pointer_in(&before[at..]).zip(self.runs[second].pointer_in(&after[at..]));
            let (is_same, size) = match pointers {
                Some(((old, size), (new, _))) => {
                    (if first == second { old == new } else { self.is_same_pointer([old, new]) }, size)
                }
                None if old == Byte::POISON => (true, 1),
                None if old == Byte::UNDEF => (new != Byte::POISON, 1),
                // Fragments of pointers cannot be told apart by address.
                None if old.provenance().is_some() && new.provenance().is_some() => (true, 1),
                None => (new != Byte::POISON && new != Byte::UNDEF && old.value() == new.value(), 1),
            };
            if !is_same {
                let start = if size == 1 { at & !3 } else { at };
                let (outcome, place) =
                    (self.runs[side].outcome, self.runs[side].outcome.start_of(object).plus(start as u64));
                let text = |(side, bytes): (usize, &[Byte])| {
                    format!("leaves {} at {}", self.runs[side].bytes_text(&bytes[start..]), outcome.pointer_text(place))
                };
                return Some(Difference {
                    region: Some(outcome.locate(place).0.clone()),
                    ..Difference::of([(first, before), (second, after)].map(text))
                });
            }
            at += size;
        }
        None
    }
}
