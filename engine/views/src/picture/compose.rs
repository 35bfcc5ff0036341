//! Builds the scenes before and after a step.

use std::rc::Rc;

use backedge_analysis::reverse_postorder;
use backedge_evolution::Store;
use backedge_ir::{Block, Edge};
use backedge_protocol::{Coverage, Lens, Scope};
use backedge_timeline::{Frame, Mark};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    arrows::ArrowWriter,
    excerpt::Excerpt,
    fit::{LINE_WIDTH, abbreviate},
    focus::Subject,
    folds::Folded,
    measure::words_width,
    rim::Rim,
    rows::{RowWriter, Side},
    scene::{Arrow, ArrowKind, BlockBox, BoxKind, Change, Region, Role, Row, Scene},
    study::Study,
};

/// A function of more blocks than this opens as an excerpt, and a picture of more is drawn a window at a time.
const LARGE: usize = 40;
/// The rows of a block in a small function and in a large one, besides its changes.
const ROOM: [usize; 2] = [20, 10];
/// The rows of a block that the reader has opened.
const OPEN_ROOM: usize = 400;
/// The width that is kept for a trip count which is not known yet.
const TRIPS_ROOM: i32 = 170;
/// Nobody needs an excerpt of this many blocks.
const TINY: usize = 6;

pub(super) struct Composer<'a> {
    pub frame: &'a Frame<'a>,
    pub lens: &'a Lens,
    pub subject: Subject,
    /// Whether there are too many boxes to write the rows of all.
    pub is_large: bool,
    studies: [Study<'a>; 2],
    /// The blocks of both states together.
    block_count: usize,
    touched: EntitySet<Block>,
    excerpt: Option<Excerpt>,
    /// The edges of the state before that the step splits, each with its new block.
    splits: FxHashMap<Edge, Block>,
    split_blocks: FxHashSet<Block>,
    kin: FxHashMap<Block, Block>,
}

impl<'a> Composer<'a> {
    /// `walk` has the blocks that a run is in, and `kept` is the memory of [`Excerpt::new`].
    pub fn new(frame: &'a Frame<'a>, lens: &'a Lens, walk: &[Block], kept: &mut Vec<Block>) -> Self {
        let Frame { context, before, after, .. } = frame;
        let sides = [(before, after, Change::Removed), (after, before, Change::Added)]
            .map(|(body, other, only_here)| Side { context, body, other, only_here, lens });
        let added = || after.blocks().filter(|&block| !before.has_block(block));
        let mut touched = EntitySet::new();
        touched.extend(before.blocks().filter(|&block| sides[0].touches(block)).chain(added()));
        let block_count = before.blocks().count() + added().count();

        let subject = Subject::new(frame, lens, walk, touched.is_empty());
        let studies = sides.map(|side| Study::new(side, subject.in_sight()));
        let change: Vec<Block> =
            if subject.blocks.is_empty() { touched.iter().collect() } else { subject.blocks.clone() };
        let is_narrowed = lens.scope == Scope::Change || (lens.scope == Scope::Automatic && block_count > LARGE);
        let opened = lens.opened.iter().filter(|&&key| (key as usize) < after.block_id_limit());
        let opened: Vec<Block> = opened.map(|&key| Block::from_u32(key)).collect();
        let excerpt = (is_narrowed && !change.is_empty()).then(|| Excerpt::new(&studies, &change, &opened, kept));
        let is_large = excerpt.as_ref().map_or(block_count, |excerpt| excerpt.full.iter().count()) > LARGE;

        let (mut splits, mut split_blocks, mut kin) = <(FxHashMap<_, _>, FxHashSet<_>, FxHashMap<_, _>)>::default();
        for &mark in frame.marks {
            match mark {
                Mark::Split { edge, to, between } => {
                    split_blocks.insert(between);
                    // A step can split an edge that it made itself, which the state before does not have.
                    if before.has_block(edge.from) && before.successors(edge.from).nth(edge.index as usize) == Some(to)
                    {
                        splits.insert(edge, between);
                    }
                }
                Mark::Origin { block, origin: other } | Mark::Merged { gone: block, into: other } => {
                    kin.insert(block, other);
                }
                _ => {}
            }
        }
        Composer { frame, lens, subject, is_large, studies, block_count, touched, excerpt, splits, split_blocks, kin }
    }

    pub fn coverage(&self) -> Coverage {
        match &self.excerpt {
            Some(excerpt) => {
                Coverage::Excerpt { shown: excerpt.shown.iter().count() as u32, of: self.block_count as u32 }
            }
            None if self.block_count <= TINY => Coverage::Unchanged,
            None if self.touched.is_empty() && self.subject.blocks.is_empty() => Coverage::Unchanged,
            None => Coverage::Whole,
        }
    }

    /// Rows that are not needed to size their boxes are left to [`Composer::write_rows`].
    pub fn scenes(&self) -> [Scene; 2] {
        let mut scenes = [0, 1].map(|side| self.scene(side));
        self.fill(&mut scenes, true, |side, _, block| !self.is_large || self.is_special(side, block));
        scenes
    }

    /// Writes the missing rows of the boxes that are `wanted`, by pane and index.
    pub fn write_rows(&self, scenes: &mut [Scene; 2], wanted: impl Fn(usize, usize) -> bool) {
        self.fill(scenes, false, |side, index, _| wanted(side, index));
    }

    /// Adds the missing trip counts to the regions that are `wanted`, by pane and index.
    pub fn write_captions(&self, scenes: &mut [Scene; 2], wanted: impl Fn(usize, usize) -> bool) {
        for (side, (scene, study)) in scenes.iter_mut().zip(&self.studies).enumerate() {
            let mut store = Store::default();
            for (index, region) in scene.regions.iter_mut().enumerate() {
                let Some(room) = region.caption_room.filter(|_| wanted(side, index)) else { continue };
                let caption = study.caption(region.nest, Some(&mut store));
                if words_width(&caption) <= room {
                    region.caption = caption;
                }
            }
        }
    }

    fn fill(&self, scenes: &mut [Scene; 2], wraps: bool, wanted: impl Fn(usize, usize, Block) -> bool) {
        let mut written: FxHashMap<Block, Rc<[Row]>> = FxHashMap::default();
        for (side, (scene, study)) in scenes.iter_mut().zip(&self.studies).enumerate() {
            let writer = RowWriter::new(study.side);
            for (index, drawn) in scene.blocks.iter_mut().enumerate() {
                let block = drawn.block().filter(|_| drawn.kind == BoxKind::Full && drawn.rows.is_empty());
                let Some(block) = block.filter(|&block| wanted(side, index, block)) else { continue };
                let write = || writer.rows(block, self.room(block), wraps).into();
                let is_shared = !self.touched.contains(block) && study.side.reads_alike(block);
                drawn.rows = if is_shared { written.entry(block).or_insert_with(write).clone() } else { write() };
            }
        }
    }

    /// Whether the block's rows may take more room than their estimate, or are where the focus goes.
    fn is_special(&self, side: usize, block: Block) -> bool {
        self.touched.contains(block)
            || self.subject.blocks.contains(&block)
            || RowWriter::new(self.studies[side].side).has_hint(block)
    }

    fn room(&self, block: Block) -> usize {
        if self.lens.opened.contains(&block.as_u32()) { OPEN_ROOM } else { ROOM[usize::from(self.block_count > LARGE)] }
    }

    fn scene(&self, side: usize) -> Scene {
        let study = &self.studies[side];
        let Side { context, body, .. } = study.side;
        let mut store = Store::default();
        let order = if self.excerpt.is_some() { reverse_postorder(body) } else { Vec::new() };
        let heads = self.heads(study, &order);
        let mut place: SecondaryMap<Block, Option<usize>> = SecondaryMap::new();
        for (index, &head) in heads.iter().enumerate() {
            let blocks = study.folds.around(head).map_or(std::slice::from_ref(&head), |folded| &folded.blocks);
            blocks.iter().for_each(|&block| place[block] = Some(index));
        }

        let (regions, region_of) = self.regions(side, &heads, &place, &mut store);
        let blocks = heads.iter().map(|&head| {
            let plain = self.block_box(study, head, home(study, head).and_then(|nest| region_of[nest]));
            match study.folds.around(head) {
                Some(folded) => self.folded_box(study, plain, folded, &mut store),
                None => plain,
            }
        });
        let (blocks, arrows) = (blocks.collect(), self.arrows(study, &heads, &place));
        let mut scene = Scene { function: context.global_text(body.function()), blocks, arrows, regions };
        if let Some(excerpt) = &self.excerpt {
            Rim { study, order: &order, place: &place, full: &excerpt.full }.add_to(&mut scene);
        }
        scene
    }

    /// The blocks that have boxes.
    fn heads(&self, study: &Study<'_>, order: &[Block]) -> Vec<Block> {
        let (body, folds) = (study.side.body, &study.folds);
        let Some(excerpt) = &self.excerpt else {
            return body.blocks().filter(|&block| folds.stand_in(block) == block).collect();
        };
        let mut heads = EntitySet::new();
        heads.extend(excerpt.shown.iter().filter(|&block| body.has_block(block)).map(|block| folds.stand_in(block)));
        let unreachable = heads.iter().filter(|&block| !study.survey.dominators.is_reachable(block));
        order.iter().copied().filter(|&block| heads.contains(block)).chain(unreachable).collect()
    }

    /// The regions, and for each nest the innermost of them that it lies in.
    fn regions(
        &self,
        side: usize,
        heads: &[Block],
        place: &SecondaryMap<Block, Option<usize>>,
        store: &mut Store,
    ) -> (Vec<Region>, Vec<Option<usize>>) {
        let study = &self.studies[side];
        let nests = &study.nesting.nests;
        let mut has_boxes = vec![false; nests.len()];
        heads.iter().filter_map(|&head| home(study, head)).for_each(|nest| has_boxes[nest] = true);
        for (index, nest) in nests.iter().enumerate().rev() {
            if let Some(parent) = nest.parent {
                has_boxes[parent] |= has_boxes[index];
            }
        }
        let mut regions = Vec::new();
        let mut region_of: Vec<Option<usize>> = Vec::with_capacity(nests.len());
        for (index, nest) in nests.iter().enumerate() {
            let parent = nest.parent.and_then(|parent| region_of[parent]);
            if has_boxes[index] && self.excerpt.as_ref().is_none_or(|excerpt| excerpt.nests[side][index]) {
                region_of.push(Some(regions.len()));
                let header = nest.header().and_then(|header| place[header]);
                let is_put_off = self.is_large && nests.len() > LARGE;
                let caption = study.caption(index, (!is_put_off).then_some(&mut *store));
                let caption_room = is_put_off.then(|| words_width(&caption) + TRIPS_ROOM);
                regions.push(Region { parent, header, caption, caption_room, nest: index, fold: nest.fold() });
            } else {
                region_of.push(parent);
            }
        }
        (regions, region_of)
    }

    fn block_box(&self, study: &Study<'_>, block: Block, region: Option<usize>) -> BlockBox {
        let Side { other, only_here, .. } = study.side;
        let is_alone = !other.has_block(block);
        let novelty = is_alone.then(|| match only_here {
            Change::Removed => Role::Removed,
            _ if self.split_blocks.contains(&block) => Role::Split,
            _ => Role::New,
        });
        let mut roles: Vec<Role> = study.roles(block).chain(novelty).collect();
        tiny_sort::stable::sort(&mut roles);
        roles.dedup();
        let is_full = self.excerpt.as_ref().is_none_or(|excerpt| excerpt.full.contains(block));
        let drawn = BlockBox {
            key: block.as_u32(),
            name: study.printer.label(block),
            roles,
            change: self.touched.contains(block).then_some(if is_alone { only_here } else { Change::Edited }),
            kind: if is_full { BoxKind::Full } else { BoxKind::Ghost },
            rows: Rc::default(),
            estimate: (is_full && self.is_large).then(|| RowWriter::new(study.side).estimate(block, self.room(block))),
            kin: is_alone.then(|| self.kin.get(&block)).flatten().map(|kin| kin.as_u32()),
            region,
            heat: None,
        };
        if !study.side.body.is_external(block) {
            return drawn;
        }
        let rows = [Row::note("outside the fragment".to_owned())].into();
        BlockBox { kind: BoxKind::External, rows, estimate: None, ..drawn }
    }

    /// `head` is the box that the fold's first block would have.
    fn folded_box(&self, study: &Study<'_>, head: BlockBox, folded: &Folded, store: &mut Store) -> BlockBox {
        let blocks = format!("{} block{}", folded.blocks.len(), if folded.blocks.len() == 1 { "" } else { "s" });
        let changed = folded.blocks.iter().filter(|&&block| self.touched.contains(block)).count();
        let size = if changed == 0 { blocks } else { format!("{blocks}, {changed} of them changed") };
        let caption = folded.nest.map(|nest| abbreviate(&study.caption(nest, Some(store)), LINE_WIDTH));
        let is_open_header = folded.nest.is_none() && head.roles.contains(&Role::Header);
        BlockBox {
            roles: is_open_header.then_some(Role::Header).into_iter().chain([Role::Folded]).collect(),
            change: (changed > 0).then_some(Change::Edited),
            kind: BoxKind::Folded(folded.fold),
            rows: caption.into_iter().chain([size]).map(Row::note).collect(),
            estimate: None,
            ..head
        }
    }

    fn arrows(&self, study: &Study<'_>, heads: &[Block], place: &SecondaryMap<Block, Option<usize>>) -> Vec<Arrow> {
        let writer = ArrowWriter {
            side: study.side,
            printer: &study.printer,
            dominators: &study.survey.dominators,
            forest: &study.survey.forest,
            cycle_entries: &study.cycle_entries,
            splits: &self.splits,
            split_blocks: &self.split_blocks,
        };
        let mut arrows: Vec<Arrow> = Vec::new();
        for &head in heads {
            let Some(folded) = study.folds.around(head) else {
                arrows.extend(writer.arrows(head, |block| place[block]));
                continue;
            };
            let mut to_target = FxHashMap::default();
            for arrow in folded.blocks.iter().flat_map(|&block| writer.arrows(block, |block| place[block])) {
                let repeats_head = || study.side.body.target(arrow.edges[0]) == head && arrow.kind == ArrowKind::Back;
                if arrow.from != arrow.to || (folded.nest.is_none() && repeats_head()) {
                    let index = *to_target.entry(arrow.to).or_insert(arrows.len());
                    if index == arrows.len() {
                        arrows.push(Arrow::plain(arrow.from, arrow.to, arrow.kind));
                    }
                    arrows[index].edges.extend(arrow.edges);
                }
            }
        }
        arrows
    }
}

/// The innermost nest around a box.
fn home(study: &Study<'_>, head: Block) -> Option<usize> {
    match study.folds.around(head).and_then(|folded| folded.nest) {
        Some(nest) => study.nesting.nests[nest].parent,
        None => study.nesting.of[head],
    }
}
