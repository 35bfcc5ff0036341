//! The shape of a pipeline's text: `name<parameter;...>(inner,...),...`, whatever the names.

use std::ops::Range;

const DEEPEST: usize = 32;

/// What is wrong with a pipeline, and where.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PipelineError {
    pub message: String,
    /// In bytes of the pipeline's text.
    pub span: Range<usize>,
}

/// A piece of the text that knows its place.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    pub text: &'a str,
    start: usize,
}

impl Piece<'_> {
    pub fn error(self, message: impl Into<String>) -> PipelineError {
        PipelineError { message: message.into(), span: self.start..self.start + self.text.len() }
    }
}

pub(crate) struct Element<'a> {
    pub name: Piece<'a>,
    pub parameters: Vec<Piece<'a>>,
    pub inner: Option<Vec<Element<'a>>>,
}

/// People paste the whole option from a command line, and separate names by spaces or lines as well as by commas.
pub(crate) fn elements(text: &str) -> Result<Vec<Element<'_>>, PipelineError> {
    let mut scanner = Scanner { text: text.trim_end().trim_end_matches(['\'', '"']), position: 0 };
    scanner.take_while(char::is_whitespace);
    let _ = scanner.eat("--passes=") || scanner.eat("-passes=");
    scanner.take_while(|next| matches!(next, '\'' | '"'));
    let list = scanner.list(0)?;
    if scanner.rest().is_empty() { Ok(list) } else { Err(scanner.next_character().error("this `)` closes nothing")) }
}

struct Scanner<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Scanner<'a> {
    fn list(&mut self, depth: usize) -> Result<Vec<Element<'a>>, PipelineError> {
        let mut list = Vec::new();
        loop {
            self.take_while(|next| next == ',' || next.is_whitespace());
            if self.rest().is_empty() || self.rest().starts_with(')') {
                return Ok(list);
            }
            list.push(self.element(depth)?);
        }
    }

    fn element(&mut self, depth: usize) -> Result<Element<'a>, PipelineError> {
        let name = self.take_while(|next| next.is_alphanumeric() || matches!(next, '-' | '_' | '.' | '/'));
        if name.text.is_empty() {
            return Err(self.next_character().error("expected the name of a pass"));
        }
        let mut element = Element { name, parameters: Vec::new(), inner: None };
        self.take_while(char::is_whitespace);
        if self.eat("<") {
            while !self.eat(">") {
                if self.rest().is_empty() {
                    return Err(name.error(format!("expected `>` after the parameters of `{}`", name.text)));
                }
                let is_separator = |next: char| matches!(next, ';' | ',') || next.is_whitespace();
                element.parameters.extend(
                    Some(self.take_while(|next| next != '>' && !is_separator(next)))
                        .filter(|word| !word.text.is_empty()),
                );
                self.take_while(is_separator);
            }
        }
        if self.eat("(") {
            if depth == DEEPEST {
                return Err(name.error(format!("the pipeline is nested more than {DEEPEST} deep")));
            }
            element.inner = Some(self.list(depth + 1)?);
            if !self.eat(")") {
                return Err(name.error(format!("expected `)` to close `{}(`", name.text)));
            }
        }
        Ok(element)
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn next_character(&self) -> Piece<'a> {
        Piece { text: &self.rest()[..self.rest().chars().next().map_or(0, char::len_utf8)], start: self.position }
    }

    fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected);
        self.position += if found { expected.len() } else { 0 };
        found
    }

    fn take_while(&mut self, accept: impl Fn(char) -> bool) -> Piece<'a> {
        let (rest, start) = (self.rest(), self.position);
        let length = rest.find(|next| !accept(next)).unwrap_or(rest.len());
        self.position += length;
        Piece { text: &rest[..length], start }
    }
}
