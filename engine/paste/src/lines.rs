//! What a line looks like, without reading it.

use std::ops::Range;

use backedge_ir::Opcode;

/// One line, with its end.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl Line<'_> {
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

pub(crate) fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    text.split_inclusive('\n').scan(0, |next, text| {
        let start = std::mem::replace(next, *next + text.len());
        Some(Line { start, text })
    })
}

/// The line without its comment and its outer spaces.
pub(crate) fn code(line: &str) -> &str {
    let mut is_quoted = false;
    let comment = line.bytes().position(|byte| {
        is_quoted ^= byte == b'"';
        byte == b';' && !is_quoted
    });
    line[..comment.unwrap_or(line.len())].trim()
}

pub(crate) fn starts_function(line: &str) -> bool {
    let code = code(line);
    code.starts_with("define ") && code.contains('@')
}

pub(crate) fn is_label(line: &str) -> bool {
    code(line).strip_suffix(':').is_some_and(|name| name.starts_with('"') || !name.contains(' '))
}

/// Whether it starts a declaration, a global, a type, attributes, metadata or the like.
pub(crate) fn is_top_level(line: &str) -> bool {
    let code = code(line);
    let Some((name, value)) = code.split_once('=').filter(|_| !code.starts_with("declare ")) else {
        return code.starts_with("declare ") && code.contains('@') || code.starts_with("module asm \"");
    };
    match name.trim_end() {
        "target triple" | "target datalayout" | "source_filename" => true,
        name if name.starts_with('%') => value.trim_start().starts_with("type "),
        name if name.starts_with('!') => !name.contains(' ') && value.contains('!'),
        // A shell's prompt, and an option with a value.
        name if name.starts_with("$ ") => false,
        name => name.starts_with(['$', '^', '@']) && !name.starts_with("@@") || name.starts_with("attributes #"),
    }
}

pub(crate) fn is_instruction(line: &str) -> bool {
    let code = code(line);
    let operation = code.strip_prefix('%').and_then(|rest| rest.split_once('=')).map_or(code, |(_, rest)| rest);
    let word = operation.split_whitespace().next().unwrap_or_default();
    let has_operands = code.contains(['%', '@']) && !is_sentence(code);
    (Opcode::from_name(word).is_some() || word.ends_with("tail"))
        && (has_operands || code == "unreachable" || word == "ret" && code.split_whitespace().count() <= 3)
}

/// Whether it is IR beyond doubt.
pub(crate) fn is_ir(line: &str) -> bool {
    starts_function(line) || is_top_level(line) || is_instruction(line)
}

pub(crate) fn is_sentence(code: &str) -> bool {
    code.ends_with(['.', ':', '?', '!']) || code.contains('`')
}

/// The line as it stands in one side of a diff, or as it is.
pub(crate) fn without_sign(line: &str) -> &str {
    line.strip_prefix(['+', '-']).unwrap_or(line)
}
