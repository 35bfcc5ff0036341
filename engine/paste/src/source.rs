//! A text made from the user's, and the way back to places in that.

use std::{borrow::Cow, ops::Range, rc::Rc};

use backedge_ir::Diagnostic;

/// Where each stretch of a rewritten text starts, and where it started before.
type Marks = Vec<(usize, usize)>;

#[derive(Clone)]
pub(crate) struct Source<'a> {
    pasted: &'a str,
    text: Cow<'a, str>,
    /// One for each rewriting, oldest first.
    layers: Vec<Rc<Marks>>,
    /// Whether definitions are known to have been left out of it.
    pub is_excerpt: bool,
}

impl<'a> Source<'a> {
    pub fn new(pasted: &'a str) -> Self {
        Self { pasted, text: pasted.into(), layers: Vec::new(), is_excerpt: false }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_as_pasted(&self) -> bool {
        self.layers.is_empty()
    }

    /// What `rewriting` made of this text.
    pub fn then(&self, rewriting: Rewriting<'_>) -> Self {
        let layers = self.layers.iter().cloned().chain([rewriting.marks.into()]).collect();
        Self { pasted: self.pasted, text: rewriting.new.into(), layers, is_excerpt: self.is_excerpt }
    }

    /// Only these bytes.
    pub fn part(&self, range: Range<usize>) -> Self {
        let mut rewriting = Rewriting::of(self.text());
        rewriting.keep(range);
        self.then(rewriting)
    }

    fn origin(&self, offset: usize) -> usize {
        let origin = self.layers.iter().rev().fold(offset, |offset, marks| {
            let mark = marks[..marks.partition_point(|&(new, _)| new <= offset)].last();
            mark.map_or(0, |&(new, old)| old + offset - new)
        });
        self.pasted.floor_char_boundary(origin)
    }

    /// The user's line, from 1, of a byte of this text.
    pub fn line(&self, offset: usize) -> usize {
        memchr::memchr_iter(b'\n', &self.pasted.as_bytes()[..self.origin(offset)]).count() + 1
    }

    /// An error about these bytes of this text.
    pub fn error(&self, span: Range<usize>, message: String) -> Diagnostic {
        let start = self.origin(span.start);
        let end = if span.is_empty() { start } else { self.origin(span.end - 1) + 1 };
        Diagnostic::new(self.pasted, start..self.pasted.ceil_char_boundary(end), message)
    }

    /// Moves an error in this text to the user's.
    pub fn place(&self, error: Diagnostic) -> Diagnostic {
        if self.is_as_pasted() {
            return error;
        }
        let line: usize = self.text.split_inclusive('\n').take(error.line - 1).map(str::len).sum();
        let offset = |characters| line + error.source_line.chars().take(characters).map(char::len_utf8).sum::<usize>();
        self.error(offset(error.column - 1)..offset(error.column - 1 + error.length), error.message.clone())
    }
}

/// A new text, put together from left to right.
pub(crate) struct Rewriting<'a> {
    old: &'a str,
    pub new: String,
    marks: Marks,
}

impl<'a> Rewriting<'a> {
    pub fn of(old: &'a str) -> Self {
        Self { old, new: String::new(), marks: Vec::new() }
    }

    pub fn keep(&mut self, range: Range<usize>) {
        self.insert(&self.old[range.clone()], range.start);
    }

    /// Adds `text`, which stands for what was at `origin`.
    pub fn insert(&mut self, text: &str, origin: usize) {
        let continues = self.marks.last().is_some_and(|&(new, old)| old + self.new.len() - new == origin);
        if !continues && !text.is_empty() {
            self.marks.push((self.new.len(), origin));
        }
        self.new.push_str(text);
    }
}
