//! The instructions of a block as rows, with what the step did to each.

use backedge_analysis::describe_hints;
use backedge_ir::{Block, Body, Context, Inst, Meta, Opcode, Printer, Value, sym};
use backedge_protocol::{Lens, Spelling, Spot};
use cranelift_entity::EntityRef;

use super::{
    fit::{LINE_WIDTH, abbreviate, fit},
    links::link,
    scene::{Change, Estimate, Row},
};
use crate::spelling::respell;
use crate::token::{Token, emphasize_differences, tokenize};

/// The most rows of changes in one block.
const MOST_CHANGES: usize = 40;
/// The most characters in a tooltip.
const LONGEST_TITLE: usize = 600;

/// One of the two states of a step, seen against the other.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub context: &'a Context,
    pub body: &'a Body,
    pub other: &'a Body,
    /// What to call something that only this side has.
    pub only_here: Change,
    pub lens: &'a Lens,
}

impl Side<'_> {
    pub fn change_of(&self, inst: Inst) -> Option<Change> {
        let Side { body, other, .. } = self;
        if !other.has_inst(inst) || body[inst] != other[inst] || body.operands(inst) != other.operands(inst) {
            return Some(self.only_here);
        }
        (body.block_of(inst) != other.block_of(inst)).then_some(Change::Moved)
    }

    /// Whether either side has a change in `block`.
    pub fn touches(&self, block: Block) -> bool {
        !self.other.has_block(block)
            || !self.body.insts(block).eq(self.other.insts(block))
            || self.body.insts(block).any(|inst| self.change_of(inst).is_some())
    }

    /// Whether a block that the step does not touch reads the same on both sides, as it does unless a name changed.
    pub fn reads_alike(&self, block: Block) -> bool {
        let keeps_name = |value: Value| self.body.name(value) == self.other.name(value);
        (self.body.insts(block))
            .all(|inst| keeps_name(inst.into()) && self.body.operands(inst).iter().copied().all(keeps_name))
    }
}

pub(super) struct RowWriter<'a> {
    side: Side<'a>,
    compact: Printer<'a>,
    compact_other: Printer<'a>,
    full: Printer<'a>,
}

impl<'a> RowWriter<'a> {
    pub fn new(side: Side<'a>) -> Self {
        let Spelling { debug, attributes, .. } = side.lens.spelling;
        RowWriter {
            side,
            compact: Printer::new(side.context, side.body).compact().showing(debug, attributes),
            compact_other: Printer::new(side.context, side.other).compact().showing(debug, attributes),
            full: Printer::new(side.context, side.body),
        }
    }

    /// The room for the unwrapped rows of a block without changes, found without printing them.
    pub fn estimate(&self, block: Block, room: usize) -> Estimate {
        let body = self.side.body;
        let lines = body.insts(block).take(room + 1).count();
        let columns = match body.unique_successor(block) {
            Some(next) if lines == 1 && body.opcode(body.terminator(block)) == Opcode::Br => {
                "br label ".len() + self.compact.value(next).len()
            }
            _ => LINE_WIDTH,
        };
        Estimate { columns: columns.min(LINE_WIDTH), lines }
    }

    pub fn has_hint(&self, block: Block) -> bool {
        self.hint(self.side.body.terminator(block)).is_some()
    }

    /// The rows of `block`. If it has more than `room` instructions, those far from its changes are left out.
    pub fn rows(&self, block: Block, room: usize, wraps: bool) -> Vec<Row> {
        let insts: Vec<_> = self.side.body.insts(block).map(|inst| (inst, self.side.change_of(inst))).collect();
        let shown = self.choose(block, &insts, room);
        let mut rows = Vec::new();
        let mut start = 0;
        for run in shown.chunk_by(|a, b| a == b) {
            let insts = &insts[start..start + run.len()];
            start += run.len();
            if run[0] || run.len() == 1 {
                rows.extend(insts.iter().map(|&(inst, change)| self.row(inst, change, wraps)));
            } else {
                rows.push(left_out(insts));
            }
        }
        rows
    }

    /// Shows the changes and the branch with a hint, and then what is nearest to those or to the block's ends.
    fn choose(&self, block: Block, insts: &[(Inst, Option<Change>)], room: usize) -> Vec<bool> {
        let last = insts.len() - 1;
        let mut distance: Vec<usize> = (0..insts.len()).map(|index| 2 * index.min(last - index) + 2).collect();
        distance[last] = 1;
        let changes = || (0..insts.len()).filter(|&index| insts[index].1.is_some_and(|change| change != Change::Moved));
        let mut essential: Vec<usize> = changes().take(MOST_CHANGES).collect();
        essential.extend(self.hint(insts[last].0).map(|_| last));
        essential
            .extend(insts.iter().position(|(inst, _)| self.side.lens.spot == Some(Spot::Inst(inst.index() as u32))));
        for &index in &essential {
            distance[index] = 0;
        }
        for index in self.beside_changes_of_other_side(block, insts) {
            distance[index] = distance[index].min(1);
        }
        for index in 1..=last {
            distance[index] = distance[index].min(distance[index - 1] + 2);
        }
        for index in (0..last).rev() {
            distance[index] = distance[index].min(distance[index + 1] + 2);
        }
        let mut nearest: Vec<usize> = (0..insts.len()).collect();
        tiny_sort::stable::sort_by_key(&mut nearest, |&index| distance[index]);
        let mut shown = vec![false; insts.len()];
        for index in nearest.into_iter().take(room.max(essential.len())) {
            shown[index] = true;
        }
        shown
    }

    /// The indices of the instructions that follow one which only the other side has in this block.
    fn beside_changes_of_other_side(&self, block: Block, insts: &[(Inst, Option<Change>)]) -> Vec<usize> {
        let Side { body, other, .. } = self.side;
        let follows_a_stranger = |inst: Inst| {
            let previous =
                other.has_block(block).then(|| other.has_inst(inst).then(|| other.insts_before(inst).next()));
            previous
                .flatten()
                .flatten()
                .is_some_and(|previous| !body.has_inst(previous) || body.block_of(previous) != block)
        };
        (0..insts.len()).filter(|&index| insts[index].1.is_none() && follows_a_stranger(insts[index].0)).collect()
    }

    fn hint(&self, inst: Inst) -> Option<Meta> {
        self.side.context.attached(self.side.body[inst].attachments, sym::LLVM_LOOP)
    }

    fn row(&self, inst: Inst, change: Option<Change>, wraps: bool) -> Row {
        let text = self.compact.inst(inst);
        let mut tokens = tokenize(&text);
        link(&mut tokens, self.side.body, &self.compact, inst);
        let is_rewritten = change == Some(self.side.only_here) && self.side.other.has_inst(inst);
        if is_rewritten {
            let other_text = self.compact_other.inst(inst);
            let mut other_tokens = tokenize(&other_text);
            // Always old against new, so that both panes agree on what differs.
            match self.side.only_here {
                Change::Removed => emphasize_differences(&mut tokens, &mut other_tokens),
                _ => emphasize_differences(&mut other_tokens, &mut tokens),
            }
        }
        let hint = match tokens.iter().position(|token| token.text == "!llvm.loop") {
            Some(at) => tokens.drain(at - ", ".len()..at + 3).skip(", ".len()).collect(),
            None => Vec::new(),
        };
        let spelling = self.side.lens.spelling;
        let most_lines = match self.side.body.opcode(inst) {
            _ if change == Some(self.side.only_here) => 4,
            _ if wraps && (spelling.debug || spelling.attributes) => 4,
            Opcode::Phi | Opcode::CondBr if wraps => 2,
            _ => 1,
        };
        let lines = fit(respell(tokens, spelling), hint, most_lines);
        Row { change, full_text: self.full_text(inst, &lines), lines, inst: Some(inst) }
    }

    fn full_text(&self, inst: Inst, lines: &[Vec<Token<'_>>]) -> Option<String> {
        let full = abbreviate(self.full.inst(inst).trim(), LONGEST_TITLE);
        match self.hint(inst) {
            Some(node) => Some(format!("{full}\n{}", describe_hints(self.side.context, node))),
            None => (lines.iter().flatten().map(|token| &*token.text).collect::<String>() != full).then_some(full),
        }
    }
}

fn left_out(insts: &[(Inst, Option<Change>)]) -> Row {
    Row::note(match insts.iter().filter(|(_, change)| change.is_some()).count() {
        0 => format!("… {} more", insts.len()),
        changed => format!("… {} more, {changed} of them changed or moved", insts.len()),
    })
}
