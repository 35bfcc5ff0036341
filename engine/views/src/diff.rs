//! The text diff of a step.

use backedge_ir::Printer;
use backedge_protocol::{Diff, DiffLine, DiffLineKind, DiffSpan};
use backedge_timeline::Frame;

use crate::token::{Class, Token, common, emphasize_differences, tokenize};

/// The unchanged lines shown on either side of a change.
const CONTEXT: usize = 3;
/// A function of up to this many lines is shown whole.
const SHORT_FUNCTION: usize = 60;

/// The unified diff of the function's text. If nothing changed, it is the whole text.
pub fn diff(frame: &Frame<'_>) -> Diff {
    let texts = [&frame.before, &frame.after].map(|body| Printer::new(frame.context, body).function());
    let [old, new] = texts.each_ref().map(|text| text.lines().collect::<Vec<_>>());
    let kept = common(&old, &new);
    let whole = old == new || old.len().max(new.len()) <= SHORT_FUNCTION;

    let mut lines = Vec::new();
    let mut next = (0, 0);
    for run in kept.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b) {
        push_changes(&mut lines, (next.0, &old[next.0..run[0].0]), (next.1, &new[next.1..run[0].1]));
        next = (run[0].0 + run.len(), run[0].1 + run.len());
        let same = |&(before, after): &(usize, usize)| DiffLine {
            kind: DiffLineKind::Same,
            before: Some(number(before)),
            after: Some(number(after)),
            spans: plain(old[before]),
        };
        let head = if run[0] == (0, 0) { 1 } else { CONTEXT };
        let tail = run.len().saturating_sub(if next == (old.len(), new.len()) { 0 } else { CONTEXT });
        // The lines before a change make no sense without the label of their block.
        let label = run[..tail].iter().rposition(|&(line, _)| is_label(old[line])).filter(|_| tail < run.len());
        let label = label.filter(|_| !run[tail..].iter().any(|&(line, _)| is_label(old[line])));
        let shown = |index: usize| whole || index < head || index >= tail || Some(index) == label;
        for stretch in (0..run.len()).collect::<Vec<_>>().chunk_by(|&a, &b| shown(a) == shown(b)) {
            if shown(stretch[0]) || stretch.len() == 1 {
                lines.extend(stretch.iter().map(|&index| same(&run[index])));
            } else {
                let spans = plain(&format!("{} unchanged lines", stretch.len()));
                lines.push(DiffLine { kind: DiffLineKind::Gap, before: None, after: None, spans });
            }
        }
    }
    push_changes(&mut lines, (next.0, &old[next.0..]), (next.1, &new[next.1..]));
    Diff { lines }
}

fn is_label(line: &str) -> bool {
    line.starts_with(|first: char| !first.is_whitespace() && first != '}')
}

fn number(index: usize) -> u32 {
    index as u32 + 1
}

fn plain(text: &str) -> Vec<DiffSpan> {
    vec![DiffSpan { text: text.to_owned(), emphasized: false }]
}

/// Adds some lines that gave way to others, each with the index of its first. Lines that start alike, with the same
/// result, label or opcode, are versions of each other.
fn push_changes(lines: &mut Vec<DiffLine>, old: (usize, &[&str]), new: (usize, &[&str])) {
    let [mut removed, mut added] =
        [old.1, new.1].map(|texts| texts.iter().map(|text| tokenize(text)).collect::<Vec<_>>());
    let starts = |lines: &[Vec<Token<'_>>]| -> Vec<Option<String>> {
        let start =
            |tokens: &[Token<'_>]| Some(tokens.iter().find(|token| token.class != Class::Space)?.text.to_string());
        lines.iter().map(|tokens| start(tokens)).collect()
    };
    for (old, new) in common(&starts(&removed), &starts(&added)) {
        emphasize_differences(&mut removed[old], &mut added[new]);
    }
    for (index, tokens) in (old.0..).zip(&removed) {
        lines.push(DiffLine {
            kind: DiffLineKind::Removed,
            before: Some(number(index)),
            after: None,
            spans: spans(tokens),
        });
    }
    for (index, tokens) in (new.0..).zip(&added) {
        lines.push(DiffLine {
            kind: DiffLineKind::Added,
            before: None,
            after: Some(number(index)),
            spans: spans(tokens),
        });
    }
}

fn spans(tokens: &[Token<'_>]) -> Vec<DiffSpan> {
    (tokens.chunk_by(|a, b| a.emphasized == b.emphasized))
        .map(|run| DiffSpan { text: run.iter().map(|token| &*token.text).collect(), emphasized: run[0].emphasized })
        .collect()
}
