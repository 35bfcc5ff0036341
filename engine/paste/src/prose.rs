//! Sentences before and after the IR, with no fence between.
//!
//! A line that might be mistyped IR is never left out, and neither is any line between two of IR.

use crate::{
    lines::{Line, code, is_instruction, is_ir, is_label, is_sentence, lines},
    notes::Notes,
    source::Source,
};

pub(crate) fn unwrap<'a>(source: Source<'a>, notes: &mut Notes) -> Source<'a> {
    let all: Vec<Line<'_>> = lines(source.text()).collect();
    if !all.iter().any(|line| is_ir(line.text)) {
        return source;
    }
    let mut first = all.iter().position(|line| may_be_ir(line.text)).unwrap_or(0);
    let mut end = all.iter().rposition(|line| may_be_ir(line.text)).map_or(all.len(), |last| last + 1);
    if first > 0 && is_instruction(all[first].text) && is_label(all[first - 1].text) {
        first -= 1;
    }
    first -= all[..first].iter().rev().take_while(|line| code(line.text).is_empty()).count();
    let mut leaves_out = |lines: &[Line<'_>], text: &str| {
        let prose = lines.iter().find(|line| is_prose(line.text));
        prose.inspect(|line| notes.add(&source, line.start, text)).is_some()
    };
    if !leaves_out(&all[..first], "Left out the text before the IR.") {
        first = 0;
    }
    if !leaves_out(&all[end..], "Left out the text after the IR.") {
        end = all.len();
    }
    if end - first == all.len() { source } else { source.part(all[first].start..all[end - 1].range().end) }
}

fn may_be_ir(line: &str) -> bool {
    let code = code(line);
    let names_function = code.split_once('@').is_some_and(|(_, rest)| rest.contains('('));
    let has_its_marks = names_function || code.contains(" = ") || code.contains(" %") || code.starts_with('}');
    is_ir(line) || has_its_marks && !is_sentence(code) && !code.starts_with(['*', '$', '#'])
}

fn is_prose(line: &str) -> bool {
    let code = code(line);
    let words = code.split_whitespace().filter(|word| word.chars().all(char::is_alphabetic));
    words.count() >= 3 || code.contains(char::is_alphabetic) && is_sentence(code) || code.split(' ').next() == Some("$")
}
