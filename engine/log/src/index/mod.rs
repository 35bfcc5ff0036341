//! Where in a log each function is printed.

mod indexer;

use std::cell::OnceCell;
use std::ops::Range;

use backedge_ir::Context;
use rustc_hash::FxHashMap;

use crate::banner::Kind;
use crate::text::{lines_in, node_number};

/// A log, and its index.
pub struct Log {
    pub(crate) text: String,
    pub(crate) dumps: Vec<Dump>,
    pub(crate) functions: Vec<Function>,
    pub(crate) units: Vec<Unit>,
    census: Census,
}

/// How many dumps a log has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    /// Those of IR.
    pub dumps: usize,
    /// Those of machine IR, which are skipped.
    pub machine_dumps: usize,
    /// Those that print blocks, but of which the function cannot be told.
    pub homeless_dumps: usize,
}

/// A banner and what follows it.
pub(crate) struct Dump {
    /// Of the banner, from 1.
    pub line: usize,
    pub banner: Range<usize>,
    pub body: Range<usize>,
    pub kind: Kind,
    pub pass: Range<usize>,
    /// Whether the pass ran on several functions, and so may use what it knows of the others.
    pub is_interprocedural: bool,
    pub is_module: bool,
    /// From the first line that defines a numbered node.
    metadata: Option<usize>,
    nodes: OnceCell<FxHashMap<u32, usize>>,
}

/// One module. A log of a build can hold several.
#[derive(Default)]
pub(crate) struct Unit {
    /// The first dump of all of it.
    pub dump: Option<usize>,
    /// Its target and types.
    pub context: OnceCell<Context>,
}

pub(crate) struct Function {
    pub name: String,
    pub unit: usize,
    pub sightings: Vec<Sighting>,
    size: usize,
}

/// One function's part of one dump.
#[derive(Clone)]
pub(crate) struct Sighting {
    pub dump: usize,
    pub text: Range<usize>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// From `define` to `}`.
    Whole,
    /// A loop, with its preheader and exits.
    Fragment,
    /// All blocks, before and after, with no `define`.
    Diff,
    /// A loop was deleted, and nothing is printed.
    Nothing,
}

impl Log {
    /// Indexes `text`, whose lines end in `\n` alone.
    pub fn new(text: String) -> Self {
        indexer::index(text)
    }

    /// All of the log.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How many dumps there are.
    pub fn census(&self) -> Census {
        self.census
    }

    /// The names of the functions, without `@`, in the order in which they first come. Elsewhere a function is known
    /// by its position here.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = &str> {
        self.functions.iter().map(|function| &*function.name)
    }

    /// How many bytes of the log print `function`.
    pub fn size_of(&self, function: usize) -> usize {
        self.functions[function].size
    }

    /// The sum of that over all functions.
    pub fn size_of_functions(&self) -> usize {
        self.functions.iter().map(|function| function.size).sum()
    }

    /// Whether a loop pass printed a loop of `function`.
    pub fn has_loop_dumps(&self, function: usize) -> bool {
        self.functions[function].sightings.iter().any(|sighting| sighting.form == Form::Fragment)
    }

    /// Whether any dump of `function` has a `!llvm.loop`.
    pub fn has_hints(&self, function: usize) -> bool {
        self.functions[function]
            .sightings
            .iter()
            .any(|sighting| self.text[sighting.text.clone()].contains("!llvm.loop"))
    }

    /// All that `dump` prints.
    pub fn printed_at(&self, dump: usize) -> &str {
        let dump = &self.dumps[dump];
        let text = self.text[dump.body.clone()].trim_start();
        // The legacy pass manager names the function or loop first.
        let text = if text.starts_with('(') { text.split_once('\n').unwrap_or_default().1 } else { text };
        let is_noise = |line: &&str| line.starts_with("BISECT:") || line.starts_with(" Running pass ");
        let length: usize = text.split_inclusive('\n').take_while(|line| !is_noise(line)).map(str::len).sum();
        &text[..length]
    }

    /// The line of `dump` that defines the node `!number`.
    pub(crate) fn node(&self, dump: usize, number: u32) -> Option<&str> {
        let dump = &self.dumps[dump];
        let lines = |start| lines_in(&self.text, start..dump.body.end);
        let first = dump.metadata?;
        let defined = |(start, line): (usize, &str)| Some((node_number(line.strip_prefix('!')?)?, start));
        let start = *dump.nodes.get_or_init(|| lines(first).filter_map(defined).collect()).get(&number)?;
        lines(start).next().map(|(_, line)| line)
    }

    /// The lines that give the target and the types of a module.
    pub(crate) fn preamble(&self, unit: usize) -> impl Iterator<Item = &str> {
        let range = self.units[unit].dump.map_or(0..0, |dump| self.dumps[dump].body.clone());
        let head = lines_in(&self.text, range).map(|(_, line)| line).take_while(|line| !line.starts_with("define "));
        head.filter(|line| line.starts_with("target ") || line.starts_with('%'))
    }
}
