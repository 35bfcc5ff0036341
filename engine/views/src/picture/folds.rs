//! The blocks that the reader has folded into one box.

use backedge_analysis::Dominators;
use backedge_ir::{Block, Body};
use backedge_protocol::Fold;
use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use rustc_hash::FxHashMap;

use super::nesting::Nesting;

/// The folds of one state. Where they overlap, the outer one counts.
#[derive(Default)]
pub(super) struct Folds {
    head: SecondaryMap<Block, PackedOption<Block>>,
    boxes: FxHashMap<Block, Folded>,
}

pub(super) struct Folded {
    pub fold: Fold,
    /// The loop or cycle that it is.
    pub nest: Option<usize>,
    pub blocks: Vec<Block>,
}

impl Folds {
    /// A fold that would hide one of the blocks `in_sight` stays open.
    pub fn new(body: &Body, dominators: &Dominators, nesting: &Nesting, wanted: &[Fold], in_sight: &[Block]) -> Folds {
        let candidates = wanted.iter().filter_map(|&fold| find(body, dominators, nesting, fold));
        let mut candidates: Vec<_> =
            candidates.filter(|(_, folded)| !in_sight.iter().any(|block| folded.blocks.contains(block))).collect();
        tiny_sort::stable::sort_by_key(&mut candidates, |(_, folded)| {
            (std::cmp::Reverse(folded.blocks.len()), folded.nest.is_none())
        });
        let mut folds = Folds::default();
        for (head, folded) in candidates {
            if folded.blocks.iter().all(|&block| folds.head[block].is_none()) {
                folded.blocks.iter().for_each(|&block| folds.head[block] = head.into());
                folds.boxes.insert(head, folded);
            }
        }
        folds
    }

    /// The block whose box stands for `block`.
    pub fn stand_in(&self, block: Block) -> Block {
        self.head[block].expand().unwrap_or(block)
    }

    /// The fold that holds `block`.
    pub fn around(&self, block: Block) -> Option<&Folded> {
        self.boxes.get(&self.head[block].expand()?)
    }
}

/// The first block of a fold and what it holds, if this state has such a thing.
fn find(body: &Body, dominators: &Dominators, nesting: &Nesting, fold: Fold) -> Option<(Block, Folded)> {
    let (Fold::Loop(key) | Fold::Cycle(key) | Fold::Arms(key)) = fold;
    let block = Some(key).filter(|&key| (key as usize) < body.block_id_limit()).map(Block::from_u32);
    let block = block.filter(|&block| body.has_block(block) && dominators.is_reachable(block))?;
    if let Fold::Arms(_) = fold {
        let blocks = arms(body, dominators, nesting, block);
        return (blocks.len() > 1).then_some((block, Folded { fold, nest: None, blocks }));
    }
    let is_loop = matches!(fold, Fold::Loop(_));
    let nest = nesting.around(block).find(|&nest| nesting.nests[nest].header().is_some() == is_loop)?;
    let is_inside = inside(nesting, Some(nest));
    let blocks = body.blocks().filter(|&block| is_inside(block)).collect();
    Some((nesting.nests[nest].head, Folded { fold, nest: Some(nest), blocks }))
}

fn arms(body: &Body, dominators: &Dominators, nesting: &Nesting, fork: Block) -> Vec<Block> {
    let is_inside = inside(nesting, nesting.of[fork]);
    let is_arm = |&arm: &Block| body.predecessors(arm).all(|from| from == fork || dominators.dominates(arm, from));
    let arms = dominators.children(fork).filter(is_arm).flat_map(|arm| dominators.subtree(arm));
    std::iter::once(fork).chain(arms.filter(|&block| is_inside(block))).collect()
}

/// Tells whether a block lies in `outer`, where `None` is the function.
fn inside(nesting: &Nesting, outer: Option<usize>) -> impl Fn(Block) -> bool {
    let mut within = Vec::with_capacity(nesting.nests.len());
    for (index, nest) in nesting.nests.iter().enumerate() {
        within.push(outer == Some(index) || nest.parent.is_some_and(|parent| within[parent]));
    }
    move |block| outer.is_none() || nesting.of[block].is_some_and(|nest| within[nest])
}
