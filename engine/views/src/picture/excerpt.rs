//! Chooses the blocks of "just the change and its neighbours". Both panes show the same ones.

use backedge_ir::{Block, Body};
use cranelift_entity::EntitySet;

use super::study::Study;

/// A change of more blocks than this gets its neighbours by name only.
const SMALL_CHANGE: usize = 4;
/// The most neighbours on one side of a block that are shown in full, and by name. More than that become a stub.
const MOST_FULL: usize = 2;
const MOST_GHOSTS: usize = 3;
/// An excerpt grows to this many blocks while the steps stay inside it, so that the picture stays still.
const MOST_KEPT: usize = 14;
/// How many of the loops around a block are drawn.
const DEPTH: usize = 2;

pub(super) struct Excerpt {
    /// The blocks that are shown with their instructions.
    pub full: EntitySet<Block>,
    /// Those, and the ones that are shown by name.
    pub shown: EntitySet<Block>,
    /// For each pane and nest, whether it is drawn.
    pub nests: [Vec<bool>; 2],
}

impl Excerpt {
    /// `kept` has the full blocks of the last excerpt, and gets those of this one.
    pub fn new(studies: &[Study<'_>; 2], change: &[Block], opened: &[Block], kept: &mut Vec<Block>) -> Excerpt {
        let bodies = studies.each_ref().map(|study| study.side.body);
        *kept = choose(bodies, change, kept);
        let mut full: EntitySet<Block> = EntitySet::new();
        full.extend(kept.iter().chain(opened).copied());
        let chosen: Vec<Block> = full.iter().collect();
        for study in studies {
            let heads: Vec<Block> = chosen.iter().map(|&block| study.folds.stand_in(block)).collect();
            let mut seen = EntitySet::new();
            let folds = heads.into_iter().filter(|&head| seen.insert(head)).filter_map(|head| study.folds.around(head));
            full.extend(folds.flat_map(|folded| folded.blocks.iter().copied()));
        }

        let mut shown = full.clone();
        let nests = studies.each_ref().map(|Study { side, nesting, .. }| {
            let mut nests = vec![false; nesting.nests.len()];
            for block in full.iter().filter(|&block| side.body.has_block(block)) {
                shown.extend(few_neighbours(side.body, block, MOST_GHOSTS, |other| !full.contains(other)));
                for nest in nesting.around(block).take(DEPTH) {
                    nests[nest] = true;
                    shown.extend(nesting.nests[nest].header());
                }
            }
            nests
        });
        Excerpt { full, shown, nests }
    }
}

fn choose(bodies: [&Body; 2], change: &[Block], kept: &[Block]) -> Vec<Block> {
    let mut blocks = change.to_vec();
    if change.len() <= SMALL_CHANGE {
        for body in bodies {
            let present = change.iter().filter(|&&block| body.has_block(block));
            blocks.extend(present.flat_map(|&block| few_neighbours(body, block, MOST_FULL, |_| true)));
        }
    }
    let union = |mut blocks: Vec<Block>| {
        blocks.retain(|&block| bodies.iter().any(|body| body.has_block(block)));
        tiny_sort::stable::sort(&mut blocks);
        blocks.dedup();
        blocks
    };
    let blocks = union(blocks);
    let is_inside = kept.len() <= MOST_KEPT && change.iter().any(|block| kept.contains(block));
    let grown = is_inside.then(|| union([&blocks, kept].concat()));
    grown.filter(|grown| grown.len() <= MOST_KEPT).unwrap_or(blocks)
}

/// The predecessors that are `wanted` if there are at most `most` of them, and likewise the successors.
fn few_neighbours(body: &Body, block: Block, most: usize, wanted: impl Fn(Block) -> bool) -> Vec<Block> {
    let few = |neighbours: &mut dyn Iterator<Item = Block>| {
        let mut found = Vec::new();
        for neighbour in neighbours.filter(|&neighbour| wanted(neighbour)) {
            if !found.contains(&neighbour) {
                found.push(neighbour);
            }
            if found.len() > most {
                return Vec::new();
            }
        }
        found
    };
    [few(&mut body.predecessors(block)), few(&mut body.successors(block))].concat()
}
