//! Tidying what the printer wrote. It gives each global, type and node one line.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// A name in a line of IR, with its sigil: `%x`, `@"a b"`, `!3`, `!dbg`, `#0` or `$comdat`.
pub struct Mention<'a> {
    pub text: &'a str,
    /// Where it stands in the line.
    pub span: Range<usize>,
}

/// The names in `line`. What a string holds is none.
pub fn mentions(line: &str) -> impl Iterator<Item = Mention<'_>> {
    let after_string = |quote: usize| line[quote + 1..].find('"').map_or(line.len(), |length| quote + length + 2);
    let mut position = 0;
    std::iter::from_fn(move || {
        loop {
            let start = position + line[position..].find(['%', '@', '!', '#', '$', '"'])?;
            let rest = &line[start + 1..];
            position = match line.as_bytes()[start] {
                b'"' => after_string(start),
                _ if rest.starts_with('"') => after_string(start + 1),
                _ => line.len() - rest.trim_start_matches(is_in_name).len(),
            };
            let text = &line[start..position];
            if text.len() > 1 && !text.starts_with('"') && !text.starts_with("!\"") {
                return Some(Mention { text, span: start..position });
            }
        }
    })
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-$._\\".contains(character)
}

/// A printed module without its lines of comment, and without the globals, types and metadata that nothing leads to.
pub fn without_unused(printed: &str) -> String {
    let lines: Vec<_> = printed.lines().filter(|line| !line.starts_with(';')).collect();
    let (mut unused, mut worklist) = (FxHashMap::default(), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        match defined_name(line) {
            Some(name) => _ = unused.insert(name.split_at(1), index),
            None => worklist.push(index),
        }
    }
    let mut is_kept = vec![false; lines.len()];
    while let Some(index) = worklist.pop() {
        is_kept[index] = true;
        for (sigil, name) in mentions(lines[index]).map(|mention| mention.text.split_at(1)) {
            // A bare `comdat` stands for the one that is named like its global.
            let comdat = (sigil == "@" && lines[index].contains(" comdat")).then_some(("$", name));
            worklist.extend([(sigil, name)].iter().chain(&comdat).filter_map(|key| unused.remove(key)));
        }
    }
    joined(lines.into_iter().zip(is_kept).filter_map(|(line, keep)| keep.then_some(line)))
}

/// What `line` defines, if it may be dropped. Named metadata may not: nothing refers to it.
fn defined_name(line: &str) -> Option<&str> {
    let mut names = mentions(line).map(|mention| mention.text);
    match line.as_bytes() {
        [b'@' | b'%' | b'$', ..] | [b'!', b'0'..=b'9', ..] => names.next(),
        _ if line.starts_with("declare ") => names.find(|name| name.starts_with('@')),
        _ if line.starts_with("attributes #") => names.next(),
        _ => None,
    }
}

/// A printed module without the comments that list attributes and predecessors.
pub fn without_remarks(printed: &str) -> String {
    joined(printed.lines().filter(|line| !line.starts_with(';')).map(|line| {
        let label = match line.strip_prefix('"') {
            Some(rest) => rest.find('"').map_or(0, |length| length + 2),
            None => line.len() - line.trim_start_matches(is_in_name).len(),
        };
        if line[label..].starts_with(':') { &line[..=label] } else { line }
    }))
}

/// With no empty line at either end, and never two in a row.
fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut lines: Vec<_> = lines.collect();
    lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    lines.join("\n").trim_matches('\n').to_owned() + "\n"
}
