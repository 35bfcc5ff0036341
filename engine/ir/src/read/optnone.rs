//! Removing `optnone` from a text.

use std::borrow::Cow;

use super::scanner::Scanner;

/// `text` without its `optnone` attributes, nor the `noinline` that each has to come with. Comments, strings, names and
/// labels stay, and so does every line's number.
pub fn remove_optnone(text: &str) -> String {
    let holds_optnone = |line: &str| line.contains("optnone") && without(line, "optnone") != line;
    let lines = text.split_inclusive('\n').map(|line| match holds_optnone(line) {
        true => Cow::Owned(without(line, "noinline")),
        false => Cow::Borrowed(line),
    });
    without(&lines.collect::<String>(), "optnone")
}

fn without(text: &str, attribute: &str) -> String {
    let mut scan = Scanner::new(text);
    let (mut kept, mut copied) = (String::with_capacity(text.len()), 0);
    // The start of an attribute group that holds nothing so far, and whether its `{` has come.
    let mut group = None;
    while !scan.is_done() {
        let start = scan.at;
        if !scan.eat_word(attribute) {
            group = match scan.take_token() {
                "attributes" => Some((start, false)),
                "{" => group.map(|(start, _)| (start, true)),
                _ => group.filter(|&(_, is_open)| !is_open),
            };
            continue;
        }
        // LLVM refuses an empty group, and takes one that is not defined as empty.
        if let Some((line, _)) = group.filter(|&(line, _)| line >= copied && scan.eat(b'}')) {
            kept.push_str(&text[copied..line]);
            kept.extend(text[line..scan.previous_end].matches('\n'));
        } else {
            let before = &text[copied..start];
            let has_space_after = text[scan.previous_end..].starts_with(char::is_whitespace);
            kept.push_str(before.strip_suffix(' ').filter(|_| has_space_after).unwrap_or(before));
        }
        copied = scan.previous_end;
    }
    kept + &text[copied..]
}
