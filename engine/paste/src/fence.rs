//! IR in a Markdown code fence.

use std::ops::Range;

use crate::{
    lines::{is_ir, lines, starts_function, without_sign},
    notes::Notes,
    source::Source,
};

/// The first fence that defines a function, or else the first that holds any IR.
pub(crate) fn unwrap<'a>(source: Source<'a>, notes: &mut Notes) -> Source<'a> {
    let fences = fences(source.text());
    let holding = |wanted: fn(&str) -> bool| {
        let holds = |fence: &Range<usize>| source.text()[fence.clone()].lines().map(without_sign).any(wanted);
        fences.iter().filter(|fence| holds(fence)).cloned().collect::<Vec<_>>()
    };
    let with_ir = holding(is_ir);
    let Some(chosen) = holding(starts_function).first().or(with_ir.first()).cloned() else { return source };
    let last = source.line(chosen.end - 1);
    notes.add(&source, chosen.start, format!("Took the code fence from here to line {last}, and left out the rest."));
    if let Some(other) = with_ir.iter().find(|&fence| *fence != chosen) {
        notes.add(&source, other.start, "This fence holds IR too; to see that, paste it alone.");
    }
    source.part(chosen)
}

/// What each fence holds. The last need not be closed.
fn fences(text: &str) -> Vec<Range<usize>> {
    let (mut fences, mut open) = (Vec::new(), None);
    for line in lines(text) {
        let trimmed = line.text.trim();
        let Some(mark) = ["```", "~~~"].into_iter().find(|mark| trimmed.starts_with(mark)) else { continue };
        let info = trimmed.trim_start_matches(&mark[..1]);
        match open {
            None if !info.contains('`') => open = Some((mark, line.range().end)),
            Some((opening, start)) if opening == mark && info.is_empty() => {
                fences.push(start..line.start);
                open = None;
            }
            _ => {}
        }
    }
    fences.extend(open.map(|(_, start)| start..text.len()));
    fences
}
