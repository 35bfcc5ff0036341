//! The loops and irreducible cycles of a function as one tree.

use backedge_analysis::{IrreducibleCycle, Loop};
use backedge_ir::Block;
use backedge_protocol::Fold;
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::survey::Survey;

pub(super) struct Nesting {
    /// Each after its parent.
    pub nests: Vec<Nest>,
    /// The innermost nest around each block.
    pub of: SecondaryMap<Block, Option<usize>>,
}

pub(super) struct Nest {
    pub parent: Option<usize>,
    /// The header, or the first entry.
    pub head: Block,
    pub kind: NestKind,
}

#[derive(Clone, Copy)]
pub(super) enum NestKind {
    /// With its position in the survey.
    Loop(usize),
    Cycle {
        entries: usize,
    },
}

impl Nest {
    pub fn header(&self) -> Option<Block> {
        matches!(self.kind, NestKind::Loop(_)).then_some(self.head)
    }

    pub fn fold(&self) -> Fold {
        if self.header().is_some() { Fold::Loop(self.head.as_u32()) } else { Fold::Cycle(self.head.as_u32()) }
    }
}

impl Nesting {
    pub fn new(survey: &Survey, cycles: &[IrreducibleCycle]) -> Nesting {
        let forest = &survey.forest;
        // The loop in which a block, or the whole loop that it heads, lies directly.
        let level = |block: Block| forest.headed_by(block).map_or(forest.innermost(block), |own| forest.parent(own));
        let mut cycles_in: FxHashMap<Option<Loop>, Vec<&IrreducibleCycle>> = FxHashMap::default();
        for cycle in cycles {
            cycles_in.entry(level(cycle.entries[0])).or_default().push(cycle);
        }

        let mut nests = Vec::new();
        let mut of: SecondaryMap<Block, Option<usize>> = SecondaryMap::new();
        for form in std::iter::once(None).chain(survey.loops.iter().enumerate().map(Some)) {
            let this = form.map(|(_, form)| Loop { header: form.header });
            if let (Some((position, form)), Some(this)) = (form, this) {
                let parent = of[form.header].or_else(|| of[form.parent?.header]);
                forest.own_blocks(this).for_each(|block| of[block] = Some(nests.len()));
                nests.push(Nest { parent, head: form.header, kind: NestKind::Loop(position) });
            }
            for cycle in cycles_in.get(&this).into_iter().flatten() {
                for &block in cycle.blocks.iter().filter(|&&block| level(block) == this) {
                    of[block] = Some(nests.len());
                }
                let kind = NestKind::Cycle { entries: cycle.entries.len() };
                nests.push(Nest { parent: this.and_then(|this| of[this.header]), head: cycle.entries[0], kind });
            }
        }
        Nesting { nests, of }
    }

    /// The nests around a block, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = usize> {
        std::iter::successors(self.of[block], |&nest| self.nests[nest].parent)
    }
}
