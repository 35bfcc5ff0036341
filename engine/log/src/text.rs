//! What can be told from the lines of a dump without reading its IR.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;

/// The lines of `text` in `range`, without their ends, and where each starts.
pub(crate) fn lines_in(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let mut at = range.start;
    std::iter::from_fn(move || {
        let rest = text.get(at..range.end).filter(|rest| !rest.is_empty())?;
        let length = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        let start = at;
        at += length + 1;
        Some((start, &rest[..length]))
    })
}

/// The name that `text` starts with, with its quotes if it has them.
pub(crate) fn name_at(text: &str) -> &str {
    let length = match text.strip_prefix('"') {
        Some(rest) => rest.find('"').map_or(0, |end| end + 2),
        None => text.find(|c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c)).unwrap_or(text.len()),
    };
    &text[..length]
}

/// The name of the function that `line` starts to define, without `@` or quotes.
pub(crate) fn defined_function(line: &str) -> Option<&str> {
    let header = line.strip_prefix("define ")?;
    // The name of a type that it returns can hold an `@`, but only between quotes.
    let at = header.match_indices('@').find(|&(at, _)| header[..at].matches('"').count() % 2 == 0)?.0;
    Some(name_at(&header[at + 1..]).trim_matches('"'))
}

/// The label that `line` is.
pub(crate) fn label(line: &str) -> Option<&str> {
    let name = name_at(line);
    let rest = line[name.len()..].strip_prefix(':')?.trim_start();
    (!name.is_empty() && (rest.is_empty() || rest.starts_with(';'))).then_some(name)
}

/// The number of the node that `text` starts with, after its `!`.
pub(crate) fn node_number(text: &str) -> Option<u32> {
    name_at(text).parse().ok()
}

/// One side of a `-print-changed=diff` body: the lines that do not start with `other`.
pub(crate) fn side_of_diff(diff: &str, other: char) -> String {
    let lines = diff.lines().filter(|line| !line.starts_with(other));
    lines.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]).collect()
}

/// Equal for two printings of the same instructions, whatever the order of the blocks and the numbers of metadata.
pub(crate) fn fingerprint(blocks: &str) -> u64 {
    let hash = |line: &str| {
        let mut hasher = FxHasher::default();
        hasher.write(line.split(['!', '#']).next().unwrap_or_default().trim_end().as_bytes());
        hasher.finish()
    };
    blocks.lines().filter(|line| line.starts_with("  ")).map(hash).fold(0, u64::wrapping_add)
}

/// The header of the loop that a loop pass printed, and whether its preheader is the function's entry.
pub(crate) fn loop_of_fragment(fragment: &str) -> Option<(&str, bool)> {
    let (preheader, rest) = fragment.split_once("; Loop:").unwrap_or(("", fragment));
    Some((rest.lines().find_map(label)?, !preheader.is_empty() && !preheader.contains("; preds")))
}
