//! Says what an excerpt leaves out: a stub for a crowd of neighbours, and a dotted arrow for a path through the rest.

use std::collections::BTreeMap;

use backedge_ir::Block;
use cranelift_entity::{EntitySet, SecondaryMap};

use super::{
    scene::{Arrow, ArrowKind, BlockBox, BoxKind, Scene},
    study::Study,
};

/// How many of its blocks a click on a stub opens.
const OPENED_AT_ONCE: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Crowd {
    Predecessors,
    Latches,
    Successors,
}

pub(super) struct Rim<'a> {
    pub study: &'a Study<'a>,
    /// The reachable blocks in reverse postorder.
    pub order: &'a [Block],
    /// The box of each block that has one.
    pub place: &'a SecondaryMap<Block, Option<usize>>,
    pub full: &'a EntitySet<Block>,
}

impl Rim<'_> {
    pub fn add_to(&self, scene: &mut Scene) {
        let approach = self.approaches();
        let mut stubs = BTreeMap::new();
        let crowds = self.crowds();
        for (&(at, crowd), blocks) in &crowds {
            let stub = scene.blocks.len();
            stubs.insert((at, crowd), stub);
            scene.blocks.push(stub_box(scene, at, crowd, blocks));
            scene.arrows.push(match crowd {
                Crowd::Predecessors => Arrow::plain(stub, at, ArrowKind::Forward),
                Crowd::Latches => Arrow::plain(stub, at, ArrowKind::Back),
                Crowd::Successors => Arrow::plain(at, stub, ArrowKind::Forward),
            });
        }

        let is_rim = |&&block: &&Block| !self.full.contains(block) && self.study.folds.stand_in(block) == block;
        let ghosts = self.order.iter().filter(is_rim).filter_map(|&block| Some((self.place[block]?, block)));
        let entered = crowds.iter().filter(|((_, crowd), _)| *crowd != Crowd::Successors);
        for (to, block) in ghosts.chain(entered.map(|(key, blocks)| (stubs[key], blocks[0]))) {
            let Some((last, is_direct)) = approach[block] else { continue };
            let Some(from) = self.place[last].filter(|_| !is_direct || self.place[block].is_none()) else { continue };
            let from = stubs.get(&(from, Crowd::Successors)).copied().unwrap_or(from);
            if from != to {
                scene.arrows.push(Arrow::plain(from, to, ArrowKind::Distant));
            }
        }
    }

    /// For each block, the latest shown block from which a forward path leads to it through hidden ones only, and
    /// whether that is just an edge.
    fn approaches(&self) -> SecondaryMap<Block, Option<(Block, bool)>> {
        let mut position: SecondaryMap<Block, usize> = SecondaryMap::with_default(usize::MAX);
        let mut approach: SecondaryMap<Block, Option<(Block, bool)>> = SecondaryMap::new();
        for (index, &block) in self.order.iter().enumerate() {
            let earlier = self.study.side.body.predecessors(block).filter(|&from| position[from] < index);
            let ways = earlier.filter_map(|from| match self.place[from] {
                Some(_) => Some((from, true)),
                None => approach[from].map(|(last, _)| (last, false)),
            });
            approach[block] = ways.max_by_key(|&(last, is_direct)| (position[last], is_direct));
            position[block] = index;
        }
        approach
    }

    /// By box, the hidden neighbours of the blocks that are shown in full.
    fn crowds(&self) -> BTreeMap<(usize, Crowd), Vec<Block>> {
        let (body, dominators) = (self.study.side.body, &self.study.survey.dominators);
        let mut crowds: BTreeMap<_, Vec<Block>> = BTreeMap::new();
        for block in self.full.iter().filter(|&block| body.has_block(block)) {
            let Some(at) = self.place[block] else { continue };
            let is_hidden = |&other: &Block| self.place[other].is_none();
            for from in body.predecessors(block).filter(is_hidden) {
                let is_latch = dominators.is_reachable(from) && dominators.is_back_edge(from, block);
                crowds.entry((at, if is_latch { Crowd::Latches } else { Crowd::Predecessors })).or_default().push(from);
            }
            for to in body.successors(block).filter(is_hidden) {
                crowds.entry((at, Crowd::Successors)).or_default().push(to);
            }
        }
        for blocks in crowds.values_mut() {
            tiny_sort::stable::sort(blocks);
            blocks.dedup();
        }
        crowds
    }
}

fn stub_box(scene: &Scene, at: usize, crowd: Crowd, blocks: &[Block]) -> BlockBox {
    let BlockBox { key, region, .. } = scene.blocks[at];
    let words = match crowd {
        Crowd::Predecessors => ["predecessor", "predecessors"],
        Crowd::Latches => ["latch", "latches"],
        Crowd::Successors => ["successor", "successors"],
    };
    let headed = region.map(|region| &scene.regions[region]).filter(|region| region.header == Some(at));
    BlockBox {
        // No block has a key this high.
        key: u32::MAX - 1 - (3 * key + crowd as u32),
        name: format!("{} more {}", blocks.len(), words[usize::from(blocks.len() > 1)]),
        roles: Vec::new(),
        change: None,
        kind: BoxKind::Stub(blocks.iter().copied().take(OPENED_AT_ONCE).collect()),
        rows: Default::default(),
        estimate: None,
        kin: None,
        region: headed.filter(|_| crowd == Crowd::Predecessors).map_or(region, |headed| headed.parent),
        heat: None,
    }
}
