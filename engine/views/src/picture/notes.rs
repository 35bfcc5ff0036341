//! Where the tag that names a split stands on its edge.

use backedge_layout::{Drawing, Point, Rect, Route};

/// How far apart the places are that are tried along a line, and how far from an end of the tag the line may cross it.
const STRIDE: i32 = 8;
/// How many are tried, from the edge's source on.
const MOST_PLACES: usize = 96;

/// A place for a tag as large as `size`, if the line has one. `room` is where the other pane has the new block.
///
/// The room is empty in this pane, but the line only runs through it if the new block leads where the edge did.
pub(super) fn place(size: Rect, route: &Route, room: Rect, drawing: &Drawing, canvas: Rect) -> Option<Rect> {
    let mut downward = route.points.array_windows().filter(|[from, to]| (from.y..to.y).contains(&room.y));
    match downward.find(|[from, _]| (room.x..room.right()).contains(&from.x)) {
        Some([from, _]) => {
            let x = (from.x - size.width / 2).min(room.right() - size.width).max(room.x);
            Some(Rect { x, y: room.y, ..size })
        }
        None => on_line(size, route, drawing, canvas),
    }
}

/// The place that covers no box and no words, and the fewest other lines.
fn on_line(size: Rect, route: &Route, drawing: &Drawing, canvas: Rect) -> Option<Rect> {
    let across = |Point { x, y }: Point| {
        [size.width / 2, STRIDE, size.width - STRIDE].map(|left| Rect { x: x - left, y: y - size.height / 2, ..size })
    };
    let points = route.points.array_windows().flat_map(|&[from, to]| stops(from, to)).take(MOST_PLACES);
    let places: Vec<Rect> = points.flat_map(across).filter(|place| canvas.union(*place) == canvas).collect();
    let reach = places.iter().copied().reduce(Rect::union)?;

    let captions = drawing.regions.iter().map(|region| region.caption);
    let labels = drawing.edges.iter().map(|other| other.label).filter(|label| label.width > 0);
    let solids: Vec<Rect> =
        drawing.nodes.iter().copied().chain(captions).chain(labels).filter(|it| it.overlaps(reach)).collect();
    let others = drawing.edges.iter().filter(|&other| other != route);
    let lines: Vec<Rect> = others.flat_map(Route::segments).filter(|it| it.overlaps(reach)).collect();
    let covered = |rects: &[Rect], place: Rect| rects.iter().filter(|it| it.overlaps(place)).count();
    places.into_iter().filter(|&place| covered(&solids, place) == 0).min_by_key(|&place| covered(&lines, place))
}

/// Points along a segment, which keep clear of its ends.
fn stops(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let (right, down) = (to.x - from.x, to.y - from.y);
    (2..(right.abs() + down.abs()) / STRIDE - 1).map(move |stop| Point {
        x: from.x + right.signum() * stop * STRIDE,
        y: from.y + down.signum() * stop * STRIDE,
    })
}
