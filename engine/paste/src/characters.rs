//! The characters that terminals, editors and web pages put into a text.

use std::borrow::Cow;

use crate::{
    notes::Notes,
    source::{Rewriting, Source},
};

const ESCAPE: u8 = 0x1b;
/// Ends a file that DOS's `copy` wrote.
const END_OF_FILE: u8 = 0x1a;

#[derive(Clone, Copy, PartialEq)]
enum Stray {
    LineEnd,
    Colour,
    Space,
    Quote,
}

/// `text` without colour codes, byte-order marks and carriage returns, and with plain spaces and quotes. Its lines stay.
pub fn clean(text: &str) -> Cow<'_, str> {
    let text = with_line_feeds(text);
    let rewritten = rewrite(&text, |_, _| {}).map(|rewriting| rewriting.new);
    rewritten.map_or(text, Cow::Owned)
}

/// `text` with a line feed for each carriage return that alone ends a line. Every byte keeps its place.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    let is_alone = |at: usize| !matches!(text.as_bytes().get(at + 1), Some(b'\n' | b'\r'));
    let mut text_with_feeds = Cow::from(text);
    for at in memchr::memchr_iter(b'\r', text.as_bytes()).filter(|&at| is_alone(at)) {
        let first = text[..at].trim_end_matches('\r').len();
        text_with_feeds.to_mut().replace_range(first..=at, &"\n".repeat(at + 1 - first));
    }
    text_with_feeds
}

pub(crate) fn unwrap<'a>(source: Source<'a>, notes: &mut Notes) -> Source<'a> {
    let mut seen = Vec::new();
    let rewriting = rewrite(source.text(), |stray, at| {
        let text = match stray {
            _ if seen.contains(&stray) => return,
            Stray::LineEnd => return,
            Stray::Colour => "Removed a terminal's colour codes.",
            Stray::Space => "Read non-breaking and other unusual spaces as plain ones.",
            Stray::Quote => "Read curly quotes as straight ones.",
        };
        seen.push(stray);
        notes.add(&source, at, text);
    });
    match rewriting {
        Some(rewriting) => source.then(rewriting),
        None => source,
    }
}

/// `text` is [`with_line_feeds`]. `None` if nothing is to be changed.
fn rewrite(text: &str, mut found: impl FnMut(Stray, usize)) -> Option<Rewriting<'_>> {
    let (mut rewriting, mut kept, mut at) = (Rewriting::of(text), 0, 0);
    let is_suspect = |&byte: &u8| !byte.is_ascii() || matches!(byte, b'\r' | ESCAPE | END_OF_FILE);
    while let Some(distance) = text.as_bytes()[at..].iter().position(is_suspect) {
        at += distance;
        let Some((stray, length, replacement)) = stray_at(&text[at..]) else {
            at = text.ceil_char_boundary(at + 1);
            continue;
        };
        found(stray, at);
        rewriting.keep(kept..at);
        rewriting.insert(replacement, at);
        at += length;
        kept = at;
    }
    (kept > 0).then(|| {
        rewriting.keep(kept..text.len());
        rewriting
    })
}

/// What `rest` starts with, its length, and what it becomes.
fn stray_at(rest: &str) -> Option<(Stray, usize, &'static str)> {
    let first = rest.chars().next()?;
    let (stray, replacement) = match first {
        '\x1b' => return Some((Stray::Colour, control_sequence_length(rest)?, "")),
        '\r' | '\u{feff}' | '\x1a' => (Stray::LineEnd, ""),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{ad}' => (Stray::Space, ""),
        '“' | '”' => (Stray::Quote, "\""),
        _ if first.is_whitespace() => (Stray::Space, " "),
        _ => return None,
    };
    Some((stray, first.len_utf8(), replacement))
}

/// Of `ESC [ parameters letter`, or of the `ESC ( B` with which `tput` resets.
fn control_sequence_length(rest: &str) -> Option<usize> {
    match rest.as_bytes() {
        [_, b'(', b'B', ..] => Some(3),
        [_, b'[', tail @ ..] => {
            let parameters = tail.iter().take_while(|byte| (b'0'..=b'?').contains(byte)).count();
            tail.get(parameters)?.is_ascii_alphabetic().then_some(parameters + 3)
        }
        _ => None,
    }
}
