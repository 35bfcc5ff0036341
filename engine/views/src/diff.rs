//! The text diff of a step. Lines are compared once, and coloured only when somebody looks at them.

use std::ops::Range;

use backedge_ir::{Body, Context, Inst, Opcode, Printer, Value};
use backedge_protocol::{Diff, DiffLine, DiffLineKind, DiffSpan, Ink, Spelling};
use backedge_timeline::Frame;
use rustc_hash::FxHashMap;

use crate::explore::id::id_of;
use crate::spelling::{printer, respell};
use crate::token::{Class, Token, common, emphasize_differences, tokenize};

/// The unchanged lines shown on either side of a change.
const CONTEXT: usize = 3;
/// A function of up to this many lines is shown whole.
const SHORT_FUNCTION: usize = 60;
/// How many rows on either side of the first change come with the scene.
const OPENING_ROWS: u32 = 60;

/// The unified diff of a function's text. If nothing changed, it is the whole text.
pub struct TextDiff {
    bodies: [Body; 2],
    texts: [Vec<Line>; 2],
    rows: Vec<Row>,
    spelling: Spelling,
}

struct Line {
    text: String,
    /// The instruction that it is part of, or the block that it opens.
    owner: Option<Value>,
}

#[derive(Clone, Copy)]
enum Row {
    Same([usize; 2]),
    /// A line that one side has, with the other side's version of it.
    Only {
        side: usize,
        line: usize,
        version: Option<usize>,
    },
    Gap(usize),
}

impl TextDiff {
    /// With `is_whole`, no line is left out for being far from the changes.
    pub fn new(frame: &Frame<'_>, spelling: Spelling, is_whole: bool) -> Self {
        let (before, after) = (&frame.before, &frame.after);
        let texts = [(before, after), (after, before)].map(|(body, other)| lines(frame.context, body, other, spelling));
        let rows = plan(&texts, is_whole);
        Self { bodies: [before.clone(), after.clone()], texts, rows, spelling }
    }

    /// The rows around the first change.
    pub fn opening(&self, context: &Context) -> Diff {
        self.window(context, self.focus().saturating_sub(OPENING_ROWS)..self.focus() + OPENING_ROWS)
    }

    /// Those of the `wanted` rows that exist.
    pub fn window(&self, context: &Context, wanted: Range<u32>) -> Diff {
        let length = self.rows.len() as u32;
        let (start, end) = (wanted.start.min(wanted.end).min(length), wanted.end.min(length));
        let lines = self.rows[start as usize..end as usize].iter().map(|&row| self.line(context, row)).collect();
        Diff { length, focus: self.focus(), start, lines }
    }

    /// The first row of an instruction or block.
    pub fn row_of(&self, value: Value) -> Option<u32> {
        let owner = |row: &Row| match *row {
            Row::Same([_, line]) => self.texts[1][line].owner,
            Row::Only { side, line, .. } => self.texts[side][line].owner,
            Row::Gap(_) => None,
        };
        self.rows.iter().position(|row| owner(row) == Some(value)).map(|row| row as u32)
    }

    fn focus(&self) -> u32 {
        self.rows.iter().position(|row| matches!(row, Row::Only { .. })).unwrap_or(0) as u32
    }

    fn line(&self, context: &Context, row: Row) -> DiffLine {
        let number = |index: usize| Some(index as u32 + 1);
        let (kind, before, after, side, line, version) = match row {
            Row::Same([old, new]) => (DiffLineKind::Same, number(old), number(new), 1, new, None),
            Row::Only { side: 0, line, version } => (DiffLineKind::Removed, number(line), None, 0, line, version),
            Row::Only { line, version, .. } => (DiffLineKind::Added, None, number(line), 1, line, version),
            Row::Gap(length) => {
                let text = format!("{length} unchanged lines");
                let spans = vec![DiffSpan { text, emphasized: false, ink: Ink::Plain, value: None }];
                return DiffLine { kind: DiffLineKind::Gap, before: None, after: None, id: None, spans };
            }
        };
        let Line { text, owner } = &self.texts[side][line];
        let mut tokens = tokenize(text);
        if let Some(version) = version {
            let mut other = tokenize(&self.texts[1 - side][version].text);
            // Always old against new, so that both rows agree on what differs.
            let (old, new) = if side == 0 { (&mut tokens, &mut other) } else { (&mut other, &mut tokens) };
            emphasize_differences(old, new);
        }
        let spans = spans(&respell(tokens, self.spelling), *owner, &mentioned(context, &self.bodies[side], *owner));
        DiffLine { kind, before, after, id: owner.and_then(id_of), spans }
    }
}

fn lines(context: &Context, body: &Body, other: &Body, spelling: Spelling) -> Vec<Line> {
    let printer = printer(context, body, spelling);
    // What a step changes is never hidden.
    let has_other_attributes = |inst: Inst| {
        other.has_inst(inst)
            && (body[inst].attachments, body[inst].detail) != (other[inst].attachments, other[inst].detail)
    };
    let shows_attributes = spelling.attributes || body.signature(context) != other.signature(context);
    let mut lines = vec![Line { text: printer.showing(spelling.debug, shows_attributes).header() + " {", owner: None }];
    for block in body.blocks() {
        lines.extend((block != body.entry()).then(|| Line { text: String::new(), owner: None }));
        lines.push(Line { text: printer.heading(block), owner: Some(block.into()) });
        for inst in body.insts_and_debug_records(block) {
            let text = match body.opcode(inst) {
                Opcode::Debug if !spelling.debug => continue,
                Opcode::Debug => format!("    {}", printer.inst(inst)),
                _ if has_other_attributes(inst) => format!("  {}", printer.showing(spelling.debug, true).inst(inst)),
                _ => format!("  {}", printer.inst(inst)),
            };
            lines.extend(text.lines().map(|text| Line { text: text.into(), owner: Some(inst.into()) }));
        }
    }
    lines.push(Line { text: "}".into(), owner: None });
    lines
}

fn plan(texts: &[Vec<Line>; 2], is_whole: bool) -> Vec<Row> {
    let [old, new] = texts.each_ref().map(|lines| lines.iter().map(|line| &*line.text).collect::<Vec<_>>());
    let is_whole = is_whole || old == new || old.len().max(new.len()) <= SHORT_FUNCTION;
    let is_label = |&(line, _): &(usize, usize)| matches!(texts[0][line].owner, Some(Value::Block(_)));
    let (mut rows, mut next) = (Vec::new(), (0, 0));
    for run in common(&old, &new).chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b) {
        push_changes(&mut rows, [&old, &new], [next.0..run[0].0, next.1..run[0].1]);
        next = (run[0].0 + run.len(), run[0].1 + run.len());
        let head = if run[0] == (0, 0) { 1 } else { CONTEXT };
        let tail = run.len().saturating_sub(if next == (old.len(), new.len()) { 0 } else { CONTEXT });
        // The lines before a change make no sense without the label of their block.
        let label = run.iter().rposition(is_label).filter(|_| tail < run.len());
        let shown = |index: usize| is_whole || index < head || index >= tail || Some(index) == label;
        for stretch in (0..run.len()).collect::<Vec<_>>().chunk_by(|&a, &b| shown(a) == shown(b)) {
            if shown(stretch[0]) || stretch.len() == 1 {
                rows.extend(stretch.iter().map(|&index| Row::Same(run[index].into())));
            } else {
                rows.push(Row::Gap(stretch.len()));
            }
        }
    }
    push_changes(&mut rows, [&old, &new], [next.0..old.len(), next.1..new.len()]);
    rows
}

/// Adds some lines that gave way to others. Lines that start alike, with the same result, label or opcode, are versions
/// of each other.
fn push_changes(rows: &mut Vec<Row>, texts: [&[&str]; 2], ranges: [Range<usize>; 2]) {
    let starts = [0, 1].map(|side| {
        texts[side][ranges[side].clone()].iter().map(|text| text.split_whitespace().next()).collect::<Vec<_>>()
    });
    let mut versions = starts.each_ref().map(|starts| vec![None; starts.len()]);
    for (old, new) in common(&starts[0], &starts[1]) {
        (versions[0][old], versions[1][new]) = (Some(ranges[1].start + new), Some(ranges[0].start + old));
    }
    for (side, (range, versions)) in ranges.into_iter().zip(versions).enumerate() {
        rows.extend(range.zip(versions).map(|(line, version)| Row::Only { side, line, version }));
    }
}

/// The values that a line can name, by their names.
fn mentioned(context: &Context, body: &Body, owner: Option<Value>) -> FxHashMap<String, Value> {
    let values: Vec<Value> = match owner {
        Some(Value::Inst(inst)) => body.operands(inst).iter().copied().chain(owner).collect(),
        Some(Value::Block(block)) => body.predecessors(block).map(Into::into).collect(),
        _ => body.args().map(Into::into).collect(),
    };
    let locals = values.into_iter().filter(|value| !matches!(value, Value::Const(_) | Value::Meta(_)));
    locals.map(|value| (Printer::new(context, body).value(value), value)).collect()
}

fn spans(tokens: &[Token<'_>], owner: Option<Value>, names: &FxHashMap<String, Value>) -> Vec<DiffSpan> {
    let opens_block = matches!(owner, Some(Value::Block(_)));
    let mut spans = Vec::<DiffSpan>::new();
    for (index, token) in tokens.iter().enumerate() {
        let (ink, value) = match token.class {
            _ if opens_block && index == 0 => (Ink::Label, owner),
            _ if opens_block && index > 1 => (Ink::Comment, names.get(&*token.text).copied()),
            Class::Local => (Ink::Plain, names.get(&*token.text).copied()),
            Class::Global => (Ink::Global, None),
            Class::Metadata => (Ink::Metadata, None),
            Class::Opcode => (Ink::Keyword, None),
            Class::Type => (Ink::Type, None),
            Class::Literal => (Ink::Constant, None),
            Class::Word | Class::Space | Class::Punctuation => (Ink::Plain, None),
        };
        let (value, emphasized) = (value.and_then(id_of), token.emphasized);
        match spans.last_mut() {
            Some(last) if (last.ink, last.emphasized, &last.value) == (ink, emphasized, &value) => {
                last.text += &token.text
            }
            _ => spans.push(DiffSpan { text: token.text.to_string(), emphasized, ink, value }),
        }
    }
    spans
}
