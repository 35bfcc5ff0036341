//! An error with its place in the text.

use std::{fmt, ops::Range};

/// Why a text is refused, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// In characters. It does not reach past the line.
    pub length: usize,
    pub source_line: String,
    pub message: String,
}

/// How many characters of a long line are shown on each side of the error's start.
const SHOWN: usize = 100;

impl Diagnostic {
    /// A diagnostic about the bytes `span` of `text`.
    pub fn new(text: &str, span: Range<usize>, message: String) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(span.start));
        let head = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
        let tail = after.split('\n').next().unwrap_or_default().trim_end_matches('\r');
        Self {
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: head.chars().count() + 1,
            length: tail[..tail.floor_char_boundary(span.len())].chars().count(),
            source_line: [head, tail].concat(),
            message,
        }
    }
}

/// `LINE:COLUMN: error: MESSAGE`, then the line with the place underlined. Put the file's name and a colon first.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let indent = self.column.saturating_sub(1).min(SHOWN);
        let skipped = self.column.saturating_sub(1) - indent;
        // A control character would move the caret, or command the terminal.
        let harmless = |c: char| if c.is_control() { ' ' } else { c };
        let shown: String = self.source_line.chars().skip(skipped).take(indent + SHOWN).map(harmless).collect();
        let message: String = self.message.chars().map(harmless).collect();
        let underline = "~".repeat(self.length.clamp(1, SHOWN) - 1);
        write!(f, "{}:{}: error: {message}\n{shown}\n{:indent$}^{underline}", self.line, self.column, "")
    }
}

impl std::error::Error for Diagnostic {}
