//! Chooses the part of the canvas to bring into view.

use backedge_ir::{Block, Inst};
use backedge_layout::{Layout, Rect};
use backedge_protocol::{Area, Lens, Spot};
use backedge_timeline::Frame;

use super::{
    measure::row_bands,
    scene::{Change, Row, Scene},
    search,
};

/// The largest area that is still readable when it fills a pane. Changes that do not fit are left to scrolling.
const READABLE: (i32, i32) = (560, 720);
const MARGIN: i32 = 24;

/// What a picture is about, if not the change: a place that was asked for, where a run is, or the site of a decline.
#[derive(Default)]
pub(super) struct Subject {
    pub blocks: Vec<Block>,
    inst: Option<Inst>,
    is_asked_for: bool,
}

impl Subject {
    pub fn new(frame: &Frame<'_>, lens: &Lens, walk: &[Block], is_unchanged: bool) -> Subject {
        if let Some(subject) = lens.spot.and_then(|spot| Subject::at(frame, spot)) {
            return Subject { is_asked_for: true, ..subject };
        }
        if !walk.is_empty() {
            return Subject { blocks: walk.to_vec(), inst: None, is_asked_for: true };
        }
        let site = frame.remark.as_ref().filter(|_| is_unchanged).and_then(|remark| remark.site.split(" → ").next());
        site.and_then(|name| Subject::at(frame, search::exactly(frame, name)?)).unwrap_or_default()
    }

    fn at(frame: &Frame<'_>, spot: Spot) -> Option<Subject> {
        [&frame.after, &frame.before].into_iter().find_map(|body| {
            let (block, inst) = match spot {
                Spot::Block(key) if (key as usize) < body.block_id_limit() => (Block::from_u32(key), None),
                Spot::Inst(key) if (key as usize) < body.inst_id_limit() && body.has_inst(Inst::from_u32(key)) => {
                    (body.block_of(Inst::from_u32(key)), Some(Inst::from_u32(key)))
                }
                _ => return None,
            };
            body.has_block(block).then(|| Subject { blocks: vec![block], inst, is_asked_for: false })
        })
    }

    /// The blocks that no fold may hide.
    pub fn in_sight(&self) -> &[Block] {
        if self.is_asked_for { &self.blocks } else { &[] }
    }
}

/// A part of a box, with the box's key. Those with lower numbers matter more.
type Place = (u8, Rect, u32);

/// The area, and the key of the box that matters most in it.
pub(super) fn focus(scenes: &[Scene; 2], layout: &Layout, subject: &Subject) -> (Area, u32) {
    let mut places = of_subject(scenes, layout, subject);
    if places.is_empty() {
        places = of_change(scenes, layout);
    }
    if places.is_empty() {
        let (scene, drawing) = (&scenes[1], &layout.panes[1]);
        let place = |importance, index: usize| (importance, drawing.nodes[index], scene.blocks[index].key);
        let header = scene.regions.iter().zip(&drawing.regions).find_map(|(it, outline)| Some((it.header?, outline)));
        places = match header {
            Some((header, outline)) => vec![place(0, header), (1, outline.bounds, 0)],
            None => (0..scene.blocks.len()).map(|index| place(0, index)).collect(),
        };
    }
    tiny_sort::stable::sort_by_key(&mut places, |&(importance, rect, _)| (importance, rect.y, rect.x));
    let area = places.iter().map(|&(_, rect, _)| rect).reduce(grow).unwrap_or_default();
    (with_margin(area, layout), places.first().map_or(0, |&(_, _, key)| key))
}

fn of_subject(scenes: &[Scene; 2], layout: &Layout, subject: &Subject) -> Vec<Place> {
    let boxes = scenes.iter().zip(&layout.panes).flat_map(|(scene, drawing)| scene.blocks.iter().zip(&drawing.nodes));
    let mut places = Vec::new();
    for (drawn, &rect) in boxes.filter(|(drawn, _)| drawn.block().is_some_and(|it| subject.blocks.contains(&it))) {
        places.push((1, rect, drawn.key));
        let is_sought = |(row, _): &(&Row, _)| subject.inst.is_some() && row.inst == subject.inst;
        places.extend(row_bands(drawn).find(is_sought).map(|(_, band)| (0, part(rect, band), drawn.key)));
    }
    places
}

/// New and removed blocks, changed rows, their blocks, and the ends of changed edges.
fn of_change(scenes: &[Scene; 2], layout: &Layout) -> Vec<Place> {
    let mut places = Vec::new();
    for (scene, drawing) in scenes.iter().zip(&layout.panes) {
        for (block, &rect) in scene.blocks.iter().zip(&drawing.nodes) {
            places.extend(block.change.map(|change| (if change == Change::Edited { 2 } else { 0 }, rect, block.key)));
            let changed = row_bands(block).filter(|(row, _)| row.change.is_some());
            places.extend(changed.map(|(_, band)| (1, part(rect, band), block.key)));
        }
        for arrow in scene.arrows.iter().filter(|arrow| arrow.change.is_some()) {
            places.extend([arrow.from, arrow.to].map(|block| (3, drawing.nodes[block], scene.blocks[block].key)));
        }
    }
    places
}

fn part(rect: Rect, band: std::ops::Range<i32>) -> Rect {
    Rect { y: rect.y + band.start, height: band.end - band.start, ..rect }
}

/// Takes in `place` if the whole stays readable.
fn grow(area: Rect, place: Rect) -> Rect {
    Some(area.union(place)).filter(|both| both.width <= READABLE.0 && both.height <= READABLE.1).unwrap_or(area)
}

fn with_margin(area: Rect, layout: &Layout) -> Area {
    let (left, top) = ((area.x - MARGIN).max(0), (area.y - MARGIN).max(0));
    let (right, bottom) = ((area.right() + MARGIN).min(layout.width), (area.bottom() + MARGIN).min(layout.height));
    let [x, y, width, height] = [left, top, right - left, bottom - top].map(i32::unsigned_abs);
    Area { x, y, width, height }
}
