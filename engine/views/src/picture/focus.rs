//! Chooses the part of the canvas to bring into view.

use backedge_layout::{Layout, Rect};
use backedge_protocol::Area;

use super::{
    measure::row_bands,
    scene::{Change, Scene},
};

/// The largest area that is still readable when it fills a pane. Changes that do not fit are left to scrolling.
const READABLE: (i32, i32) = (560, 720);
const MARGIN: i32 = 24;

pub(super) fn focus(scenes: &[Scene; 2], layout: &Layout) -> Area {
    // Lower numbers matter more: new and removed blocks, changed rows, their blocks, and the ends of changed edges.
    let mut places: Vec<(u8, Rect)> = Vec::new();
    for (scene, drawing) in scenes.iter().zip(&layout.panes) {
        for (block, &rect) in scene.blocks.iter().zip(&drawing.nodes) {
            places.extend(block.change.map(|change| (if change == Change::Edited { 2 } else { 0 }, rect)));
            let changed = row_bands(block).filter(|(row, _)| row.change.is_some());
            places.extend(
                changed.map(|(_, band)| (1, Rect { y: rect.y + band.start, height: band.end - band.start, ..rect })),
            );
        }
        for arrow in scene.arrows.iter().filter(|arrow| arrow.change.is_some()) {
            places.extend([arrow.from, arrow.to].map(|block| (3, drawing.nodes[block])));
        }
    }
    if places.is_empty() {
        let (scene, drawing) = (&scenes[1], &layout.panes[1]);
        let header =
            scene.regions.iter().zip(&drawing.regions).find_map(|(region, outline)| Some((region.header?, outline)));
        places = match header {
            Some((header, outline)) => vec![(0, drawing.nodes[header]), (1, outline.bounds)],
            None => drawing.nodes.iter().map(|&rect| (0, rect)).collect(),
        };
    }
    places.sort_by_key(|&(importance, rect)| (importance, rect.y, rect.x));
    let area = places.into_iter().map(|(_, rect)| rect).reduce(grow).unwrap_or_default();
    with_margin(area, layout)
}

/// The blocks that the walk is in, if it is in any.
pub(super) fn on_walk(scenes: &[Scene; 2], layout: &Layout) -> Option<Area> {
    let blocks = scenes.iter().zip(&layout.panes).flat_map(|(scene, drawing)| scene.blocks.iter().zip(&drawing.nodes));
    let current = blocks.filter(|(block, _)| block.heat.is_some_and(|heat| heat.is_current));
    Some(with_margin(current.map(|(_, &rect)| rect).reduce(grow)?, layout))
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
