//! Joins the layouts of the regions into one drawing for each pane.

use crate::hops::Hops;
use crate::level::{Levels, side_inset};
use crate::union::{LABEL_HEIGHT, ROOT, Shape, Union};
use crate::{Drawing, Layout, Outline, Point, Rect, Route};

/// From a port to the label beside it.
const LABEL_OFFSET: Point = Point { x: 4, y: 2 };

pub(crate) fn assemble(union: &Union, hops: &Hops, levels: &Levels) -> Layout {
    let mut boxes = levels.boxes.clone();
    for &member in &union.tree.top_down[1..] {
        boxes[member] = boxes[member].within(boxes[union.tree.parent[member]]);
    }
    let canvas = Canvas { union, hops, levels, boxes };
    let Rect { width, height, .. } = canvas.boxes[ROOT];
    Layout { width, height, panes: [0, 1].map(|side| canvas.drawing(side)) }
}

struct Canvas<'a> {
    union: &'a Union,
    hops: &'a Hops,
    levels: &'a Levels,
    /// For each member, its box on the canvas.
    boxes: Vec<Rect>,
}

impl Canvas<'_> {
    fn drawing(&self, side: usize) -> Drawing {
        let parts = &self.union.panes[side];
        let outline = |&region: &usize| {
            let bounds = self.boxes[region];
            Outline { bounds, caption: self.levels.captions[region][side].within(bounds) }
        };
        Drawing {
            nodes: parts.nodes.iter().map(|&node| self.node_box(node, side)).collect(),
            edges: parts.paths.iter().map(|path| self.route(path, side)).collect(),
            regions: parts.regions.iter().map(outline).collect(),
        }
    }

    fn node_box(&self, node: usize, side: usize) -> Rect {
        let rect = self.boxes[node];
        Rect { height: self.union.members[node].height(side).unwrap_or(rect.height), ..rect }
    }

    fn route(&self, path: &[usize], side: usize) -> Route {
        let mut points = Vec::new();
        for &wire in path {
            let mut line = self.line(wire).peekable();
            if let (Some(&entry), Some(&exit)) = (points.last(), line.peek()) {
                for corner in way_through(self.boxes[self.union.wires[wire].from], entry, exit) {
                    extend(&mut points, corner);
                }
            }
            line.for_each(|point| extend(&mut points, point));
        }
        let first = &self.union.wires[path[0]];
        // The node may be lower than its room.
        let source = self.node_box(first.from, side);
        if points[0].x == points[1].x {
            points[0].y = source.bottom();
        } else if points[0].y > source.bottom() - side_inset(source.height) {
            points[..2].iter_mut().for_each(|point| point.y = source.bottom() - side_inset(source.height));
        }
        let through_label = matches!(self.union.members[first.to].shape, Shape::Label);
        let Point { x, y } = points[0];
        let beside =
            Rect { x: x + LABEL_OFFSET.x, y: y + LABEL_OFFSET.y, width: first.label_width, height: LABEL_HEIGHT };
        Route { points, label: if through_label { self.boxes[first.to] } else { beside }, through_label }
    }

    fn line(&self, wire: usize) -> impl Iterator<Item = Point> {
        self.hops.of_wire[wire].iter().flat_map(|&(region, hop)| {
            let origin = self.boxes[region];
            self.levels.lines[hop].iter().map(move |point| Point { x: origin.x + point.x, y: origin.y + point.y })
        })
    }
}

/// The corners of a line across the room of a label, or of a node that only the other pane has.
fn way_through(room: Rect, entry: Point, exit: Point) -> [Point; 2] {
    let y = match (entry.x == room.right(), exit.x == room.right()) {
        (true, _) => entry.y,
        (_, true) => exit.y,
        _ => room.y + room.height / 2,
    };
    [Point { x: entry.x, y }, Point { x: exit.x, y }]
}

/// Adds a point to a line, which keeps only its ends and corners.
fn extend(points: &mut Vec<Point>, next: Point) {
    match points[..] {
        [.., last] if last == next => {}
        [.., a, ref mut b] if (a.x == b.x && b.x == next.x) || (a.y == b.y && b.y == next.y) => *b = next,
        _ => points.push(next),
    }
}
