//! Making the index. That looks at the start of each line, and reads no IR.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Census, Dump, Form, Function, Log, Sighting, Unit};
use crate::banner::{Banner, Kind, Subject};
use crate::passes;
use crate::text::{defined_function, fingerprint, label, lines_in, side_of_diff};

pub(super) fn index(text: String) -> Log {
    let mut indexer = Indexer { text: &text, units: vec![Unit::default()], ..Indexer::default() };
    for (number, (start, line)) in lines_in(&text, 0..text.len()).enumerate() {
        indexer.line(number + 1, start, line);
    }
    indexer.close(text.len());
    let Indexer { dumps, functions, units, census, .. } = indexer;
    Log { text, dumps, functions, units, census }
}

#[derive(Default)]
struct Indexer<'a> {
    text: &'a str,
    dumps: Vec<Dump>,
    functions: Vec<Function>,
    units: Vec<Unit>,
    census: Census,
    /// The functions of the current module, and how many of each name there have been in all.
    by_name: FxHashMap<&'a str, usize>,
    namesakes: FxHashMap<&'a str, usize>,
    module_id: Option<&'a str>,
    /// The function that passes were last seen to run on.
    current: Option<&'a str>,
    open: Option<Open<'a>>,
    /// The functions by the fingerprint of their last dump, and those that have been printed since it was taken.
    by_fingerprint: FxHashMap<u64, Vec<usize>>,
    unfingerprinted: Vec<usize>,
}

/// The last dump, while its lines come.
struct Open<'a> {
    subject: Subject<'a>,
    content: Content,
    /// The function whose `}` is yet to come.
    definition: Option<(&'a str, usize)>,
    definitions: Vec<(&'a str, Range<usize>)>,
}

#[derive(Clone, PartialEq)]
enum Content {
    Undecided,
    Machine,
    Definitions,
    /// Blocks with no `define`. They have ended once a line comes that is not theirs.
    Blocks {
        form: Form,
        text: Range<usize>,
        has_ended: bool,
    },
}

impl<'a> Indexer<'a> {
    fn line(&mut self, number: usize, start: usize, line: &'a str) {
        let banner = if matches!(line.as_bytes(), [b'*', ..] | [b';' | b'#', b' ', b'*', ..]) {
            Banner::parse(line)
        } else {
            None
        };
        let Some(banner) = banner else { return self.content(start, line) };
        self.close(start);
        self.open(number, start, banner);
        self.content(start + banner.length, &line[banner.length..]);
    }

    fn open(&mut self, line: usize, start: usize, Banner { kind, pass, subject, length }: Banner<'a>) {
        if let Subject::Function(name) | Subject::Loop(Some(name)) = subject {
            self.current = Some(name);
        }
        if kind == Kind::Silent || kind == Kind::Invalidated && !passes::deletes_loops(pass) {
            return;
        }
        let offset = if pass.is_empty() { start } else { pass.as_ptr().addr() - self.text.as_ptr().addr() };
        let mut dump = Dump {
            line,
            banner: start..start + length,
            body: start + length..start + length,
            kind,
            pass: offset..offset + pass.len(),
            is_interprocedural: subject == Subject::Functions || passes::is_inliner(pass),
            is_module: false,
            metadata: None,
            nodes: OnceCell::new(),
        };
        if let (Kind::Part, Some(whole)) = (kind, self.dumps.last()) {
            (dump.kind, dump.banner, dump.pass) = (Kind::After, whole.banner.clone(), whole.pass.clone());
            dump.is_interprocedural = true;
        }
        self.dumps.push(dump);
        if kind != Kind::Invalidated {
            self.open = Some(Open { subject, content: Content::Undecided, definition: None, definitions: Vec::new() });
        } else if let Some(&function) = self.current.and_then(|name| self.by_name.get(name)) {
            self.sight(function, start..start, Form::Nothing);
        }
    }

    fn content(&mut self, start: usize, line: &'a str) {
        let (Some(open), Some(dump)) = (&mut self.open, self.dumps.last_mut()) else { return };
        let end = start + line.len();
        if open.content == Content::Undecided {
            open.content = content_that_starts_with(line, start);
        }
        match &mut open.content {
            Content::Undecided | Content::Machine | Content::Blocks { has_ended: true, .. } => {}
            Content::Blocks { form, text, has_ended } => {
                let belongs = match form {
                    Form::Diff => line.starts_with([' ', '+', '-']) && !line.starts_with(" Running pass "),
                    _ => line.starts_with("  ") || line.starts_with(';') || label(line).is_some(),
                };
                if belongs {
                    text.end = end;
                }
                *has_ended = !belongs && !line.is_empty();
            }
            Content::Definitions => match line.as_bytes() {
                [b'd', ..] => open.definition = defined_function(line).map(|name| (name, start)).or(open.definition),
                [b'}', ..] => open.definitions.extend(open.definition.take().map(|(name, start)| (name, start..end))),
                [b'!', b'0'..=b'9', ..] => _ = dump.metadata.get_or_insert(start),
                [b';', ..] if line.starts_with("; ModuleID") => {
                    dump.is_module = true;
                    self.enter_module(line);
                }
                _ => {}
            },
        }
    }

    fn enter_module(&mut self, id: &'a str) {
        let is_restart = self.dumps.last().is_some_and(|dump| dump.kind == Kind::Start);
        if self.module_id.replace(id).is_some_and(|old| old != id || is_restart) {
            self.units.push(Unit::default());
            self.by_name.clear();
        }
        self.units.last_mut().expect("there is always a unit").dump.get_or_insert(self.dumps.len() - 1);
    }

    fn close(&mut self, end: usize) {
        let (Some(open), Some(dump)) = (self.open.take(), self.dumps.last_mut()) else { return };
        dump.body.end = end;
        let is_module = dump.is_module;
        match open.content {
            Content::Undecided => return,
            Content::Machine => return self.census.machine_dumps += 1,
            Content::Blocks { form, text, .. } => match self.owner_of(open.subject, form, &text) {
                Some(function) => self.sight(function, text, form),
                None => self.census.homeless_dumps += 1,
            },
            Content::Definitions => {
                // A function that the log cuts off is reported when it is read.
                let definitions: Vec<_> = open
                    .definitions
                    .into_iter()
                    .chain(open.definition.map(|(name, start)| (name, start..end)))
                    .collect();
                let only = match open.subject {
                    Subject::Function(name) | Subject::Loop(Some(name)) => Some(name),
                    _ => None,
                };
                let only = only.filter(|&only| definitions.iter().any(|&(name, _)| name == only));
                if let ([(name, _)], false) = (&definitions[..], is_module) {
                    self.current = Some(name);
                }
                for (name, text) in definitions {
                    if only.is_none_or(|only| only == name) || !self.by_name.contains_key(name) {
                        let function = self.function_called(name);
                        self.sight(function, text, Form::Whole);
                    }
                }
            }
        }
        self.census.dumps += 1;
    }

    fn owner_of(&mut self, subject: Subject<'a>, form: Form, text: &Range<usize>) -> Option<usize> {
        match subject {
            Subject::Function(name) | Subject::Loop(Some(name)) => Some(self.function_called(name)),
            _ if form == Form::Diff => self.last_printed_as(fingerprint(&side_of_diff(&self.text[text.clone()], '+'))),
            _ => Some(self.function_called(self.current.unwrap_or("fragment"))),
        }
    }

    /// The diff of a module pass does not name its functions, but its old side is what one of them last was.
    fn last_printed_as(&mut self, wanted: u64) -> Option<usize> {
        let mut stale = std::mem::take(&mut self.unfingerprinted);
        tiny_sort::unstable::sort(&mut stale);
        stale.dedup();
        let (text, functions) = (self.text, &self.functions);
        let fingerprint_of = |function: usize| {
            let last = functions[function].sightings.iter().rfind(|sighting| sighting.form != Form::Nothing)?;
            let text = &text[last.text.clone()];
            Some(if last.form == Form::Diff { fingerprint(&side_of_diff(text, '-')) } else { fingerprint(text) })
        };
        for function in stale {
            self.by_fingerprint.entry(fingerprint_of(function)?).or_default().push(function);
        }
        let candidates = self.by_fingerprint.get_mut(&wanted)?;
        let position = candidates.iter().position(|&function| fingerprint_of(function) == Some(wanted))?;
        candidates.drain(..=position).next_back()
    }

    fn function_called(&mut self, name: &'a str) -> usize {
        *self.by_name.entry(name).or_insert_with(|| {
            let count = *self.namesakes.entry(name).and_modify(|count| *count += 1).or_insert(1);
            let name = if count == 1 { name.to_owned() } else { format!("{name} ({count})") };
            self.functions.push(Function { name, unit: self.units.len() - 1, sightings: Vec::new(), size: 0 });
            self.functions.len() - 1
        })
    }

    fn sight(&mut self, function: usize, text: Range<usize>, form: Form) {
        self.functions[function].size += text.len();
        self.functions[function].sightings.push(Sighting { dump: self.dumps.len() - 1, text, form });
        if self.unfingerprinted.last() != Some(&function) {
            self.unfingerprinted.push(function);
        }
    }
}

fn content_that_starts_with(line: &str, start: usize) -> Content {
    let blocks = |form| Content::Blocks { form, text: start..start, has_ended: false };
    let is_aside = [" (loop: ", " (function: ", " (scc: ", " Running pass "].iter().any(|it| line.starts_with(it));
    if line.is_empty() || line == ":" || is_aside {
        Content::Undecided
    } else if line.starts_with("# Machine code") {
        Content::Machine
    } else if line.starts_with("; Preheader:") || label(line).is_some() {
        blocks(Form::Fragment)
    } else if line.starts_with([' ', '+', '-']) {
        if line[1..].starts_with("# Machine code") { Content::Machine } else { blocks(Form::Diff) }
    } else {
        Content::Definitions
    }
}
