//! Names that a demangler has spelled out in place, as in `call void @io::step(int)(i32 %n)`, get quotes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{
    lines::{Line, code, lines},
    notes::Notes,
    source::{Rewriting, Source},
};

/// One mention of a demangled name.
struct Mention<'a> {
    /// What follows the `@`, with its quotes if it has any.
    span: Range<usize>,
    name: &'a str,
    is_definition: bool,
}

pub(crate) fn unwrap<'a>(source: Source<'a>, notes: &mut Notes) -> Source<'a> {
    let text = source.text();
    let mentions: Vec<_> = lines(text).flat_map(mentions_in).collect();
    let mut definitions = FxHashMap::<&str, (usize, usize)>::default();
    mentions.iter().filter(|mention| mention.is_definition).for_each(|mention| {
        definitions.entry(mention.name).or_default().0 += 1;
    });
    let (mut rewriting, mut kept) = (Rewriting::of(text), 0);
    let (mut first_unquoted, mut first_shared) = (None, None);
    for Mention { span, name, is_definition } in mentions {
        // The variants of a constructor or destructor demangle alike. Which of them a call means is lost, so
        // the name stays undefined.
        let shared = definitions.get_mut(name).filter(|(count, _)| is_definition && *count > 1);
        let suffix = shared.map_or(String::new(), |(_, seen)| {
            *seen += 1;
            first_shared.get_or_insert(span.start);
            format!(" #{seen}")
        });
        let is_quoted = span.len() > name.len();
        if is_quoted && suffix.is_empty() {
            continue;
        }
        let start = span.start + usize::from(is_quoted);
        first_unquoted = first_unquoted.or((!is_quoted).then_some(start));
        rewriting.keep(kept..span.start);
        rewriting.insert("\"", span.start);
        rewriting.insert(&name.replace('"', "\\22"), start);
        rewriting.insert(&format!("{suffix}\""), span.end - 1);
        kept = span.end;
    }
    if kept == 0 {
        return source;
    }
    rewriting.keep(kept..text.len());
    if let Some(at) = first_unquoted {
        notes.add(&source, at, "Put quotes around demangled names.");
    }
    if let Some(at) = first_shared {
        notes.add(&source, at, "Numbered the definitions that demangle to one name; a use of it may mean any of them.");
    }
    let mut quoted = source.then(rewriting);
    quoted.is_excerpt = true;
    quoted
}

fn mentions_in(line: Line<'_>) -> Vec<Mention<'_>> {
    let (text, start) = (code(line.text), line.start + line.text.len() - line.text.trim_start().len());
    let (mut mentions, mut at, mut is_first) = (Vec::new(), 0, true);
    while let Some(distance) = text[at..].find(['@', '"']) {
        at += distance;
        let (before, rest) = (&text[..at], &text[at + 1..]);
        let closing_quote = |inside: &str| inside.find('"').unwrap_or(inside.len());
        if text[at..].starts_with('"') {
            at = text.len().min(at + closing_quote(rest) + 2);
            continue;
        }
        let is_first = std::mem::take(&mut is_first);
        let has_word = |words: &[&str]| is_first && before.split_whitespace().any(|word| words.contains(&word));
        let is_function = has_word(&["define", "declare"]);
        let is_callee = has_word(&["call", "invoke"]) && before.matches('(').count() == before.matches(')').count();
        let (name, length) = match rest.strip_prefix('"') {
            Some(inside) => (&inside[..closing_quote(inside)], rest.len().min(closing_quote(inside) + 2)),
            None => {
                let length = if is_function || is_callee { before_arguments(rest) } else { Some(operand_length(rest)) };
                length.map_or(("", 0), |length| (&rest[..length], length))
            }
        };
        if ["::", "(", "<", " for ", "[abi:"].iter().any(|mark| name.contains(mark)) {
            let span = start + at + 1..start + at + 1 + length;
            mentions.push(Mention { span, name, is_definition: is_function || before.is_empty() });
        }
        at += 1 + length;
    }
    mentions
}

/// The length of the function's name with which `rest` starts: up to the parentheses that nothing of a name follows.
fn before_arguments(rest: &str) -> Option<usize> {
    const QUALIFIERS: [&str; 5] = [" const", " volatile", " &", " (", " [clone"];
    let (mut depth, mut opening) = (0usize, 0);
    for (at, byte) in rest.bytes().enumerate() {
        match byte {
            b'(' if depth == 0 => (depth, opening) = (1, at),
            b'(' => depth += 1,
            b')' if depth == 1 => {
                depth = 0;
                let after = &rest[at + 1..];
                let is_qualified = QUALIFIERS.iter().any(|word| after.starts_with(word));
                let ends =
                    after.is_empty() || after.starts_with(", !") || after.starts_with([' ', '{']) && !is_qualified;
                if ends && !rest[..opening].ends_with(' ') {
                    return Some(opening);
                }
            }
            b')' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

/// The length of the name with which `rest` starts, where no arguments follow it.
fn operand_length(rest: &str) -> usize {
    const FOLLOWERS: [&str; 12] = [
        " = ",
        " !",
        " #",
        " to ",
        " }",
        " ]",
        " syncscope(",
        " unordered,",
        " monotonic",
        " acquire,",
        " acq_rel",
        " seq_cst",
    ];
    let is_follower = |after: &[u8]| after == b" {" || FOLLOWERS.iter().any(|word| after.starts_with(word.as_bytes()));
    let (bytes, mut depth, mut at) = (rest.as_bytes(), 0usize, 0);
    while at < bytes.len() {
        let (name, after) = bytes.split_at(at);
        match bytes[at] {
            _ if name.ends_with(b"operator") && b"<>,-".contains(&bytes[at]) => {
                at += after.iter().take(3).take_while(|byte| b"<>,-=*".contains(byte)).count();
                continue;
            }
            b' ' if depth == 0 && !name.ends_with(b"thunk") && is_follower(after) => break,
            b',' | b')' | b']' | b'}' | b'>' if depth == 0 => break,
            b'(' | b'[' | b'{' | b'<' => depth += 1,
            b')' | b']' | b'}' | b'>' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    rest[..at].trim_end().len()
}
