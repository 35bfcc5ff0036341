//! The blocks in which two versions of a function differ.

use backedge_analysis::reverse_postorder;
use backedge_ir::{Block, Body, Context, Printer};
use rustc_hash::FxHashSet;

use crate::Side;

/// Where inputs have to get to if they are to test anything. Unreachable blocks are left out.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// Before and after, each in the order of ids.
    pub(crate) blocks: [Vec<Block>; 2],
}

impl Change {
    /// For two states of one body, whose ids correspond.
    pub fn between_states(context: &Context, before: &Body, after: &Body) -> Self {
        let is_same_signature = before.signature(context) == after.signature(context);
        let is_kept = |block: Block| {
            let exists = |body: &Body| (block.as_u32() as usize) < body.block_id_limit() && body.has_block(block);
            (is_same_signature || block != before.entry())
                && exists(before)
                && exists(after)
                && before.insts(block).eq(after.insts(block))
                && before
                    .insts(block)
                    .all(|inst| before[inst] == after[inst] && before.operands(inst) == after.operands(inst))
        };
        Self { blocks: [before, after].map(|body| reachable_except(body, is_kept)) }
    }

    /// For two functions that were read apart: a block has changed unless the other has one with the same text.
    pub fn between_texts(sides: [Side<'_>; 2]) -> Self {
        let texts = sides.map(|side| {
            let (body, printer) = (side.body(), Printer::new(side.program.context, side.body()).compact());
            let mut texts = vec![String::new(); body.block_id_limit()];
            for block in body.blocks() {
                texts[block.as_u32() as usize] =
                    body.insts(block).fold(printer.label(block), |text, inst| text + "\n" + &printer.inst(inst));
            }
            texts
        });
        let blocks = [0, 1].map(|side| {
            let others: FxHashSet<&String> = texts[1 - side].iter().collect();
            reachable_except(sides[side].body(), |block| others.contains(&texts[side][block.as_u32() as usize]))
        });
        Self { blocks }
    }

    pub(crate) fn everywhere_in(body: &Body) -> Self {
        Self { blocks: [reachable_except(body, |_| false), Vec::new()] }
    }

    /// How many blocks there are, on both sides together.
    pub(crate) fn size(&self) -> usize {
        self.blocks.iter().map(Vec::len).sum()
    }
}

fn reachable_except(body: &Body, is_kept: impl Fn(Block) -> bool) -> Vec<Block> {
    let mut blocks: Vec<Block> = reverse_postorder(body).into_iter().filter(|&block| !is_kept(block)).collect();
    blocks.sort_unstable();
    blocks
}
