//! An independent check of a drawing, by geometry alone. It compares all pairs, so it is for tests.

use std::collections::BTreeSet;

use crate::{Drawing, Graph, Layout, Point, Rect};

/// Checks what every layout promises, and describes the first promise that a pane breaks.
///
/// Boxes, labels and captions do not overlap and lie on the canvas. A region holds exactly its own nodes and regions.
/// An edge runs from its source to its target in horizontal and vertical segments, through no box and no caption,
/// and on no line with an edge that has another source and another target.
pub fn check(graphs: [&Graph; 2], layout: &Layout) -> Result<(), String> {
    let canvas = Rect { x: 0, y: 0, width: layout.width, height: layout.height };
    for (pane, (graph, drawing)) in graphs.into_iter().zip(&layout.panes).enumerate() {
        check_boxes(graph, drawing, canvas)
            .and_then(|()| check_regions(graph, drawing))
            .and_then(|()| check_edges(graph, drawing, canvas))
            .map_err(|fault| format!("pane {pane}: {fault}"))?;
    }
    Ok(())
}

/// The number of points at which a horizontal and a vertical segment of unrelated edges cross.
pub fn crossings(graph: &Graph, drawing: &Drawing) -> usize {
    meetings(graph, drawing).into_iter().map(|(_, point)| (point.x, point.y)).collect::<BTreeSet<_>>().len()
}

/// The number of pairs of edges that cross. An edge across a lane that ten others share counts ten times.
pub fn crossing_pairs(graph: &Graph, drawing: &Drawing) -> usize {
    meetings(graph, drawing).into_iter().map(|([a, b], _)| (a.min(b), a.max(b))).collect::<BTreeSet<_>>().len()
}

fn meetings(graph: &Graph, drawing: &Drawing) -> Vec<([usize; 2], Point)> {
    let segments = segments(drawing);
    let mut meetings = Vec::new();
    for &(a, across) in segments.iter().filter(|(_, segment)| segment.height == 0) {
        for &(b, down) in segments.iter().filter(|(_, segment)| segment.width == 0) {
            let point = Point { x: down.x, y: across.y };
            if across.overlaps(down) && !merge_at(graph, drawing, [a, b], point) {
                meetings.push(([a, b], point));
            }
        }
    }
    meetings
}

/// Whether two edges with an end in common meet at a junction of their bundle.
fn merge_at(graph: &Graph, drawing: &Drawing, pair: [usize; 2], point: Point) -> bool {
    let [a, b] = pair.map(|edge| &graph.edges[edge]);
    let bundled = graph.edges.iter().zip(&drawing.edges).filter(|(edge, _)| edge.from == a.from || edge.to == a.to);
    (a.from == b.from || a.to == b.to) && bundled.into_iter().any(|(_, route)| route.points.contains(&point))
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

fn contains(outer: Rect, inner: Rect) -> bool {
    outer.union(inner) == outer
}

fn dot(point: Point) -> Rect {
    Rect { x: point.x, y: point.y, width: 0, height: 0 }
}

fn segments(drawing: &Drawing) -> Vec<(usize, Rect)> {
    (drawing.edges.iter().enumerate())
        .flat_map(|(edge, route)| route.segments().map(move |segment| (edge, segment)))
        .collect()
}

/// The nodes and captions.
fn solids(drawing: &Drawing) -> Vec<Rect> {
    drawing.nodes.iter().copied().chain(drawing.regions.iter().map(|region| region.caption)).collect()
}

fn check_boxes(graph: &Graph, drawing: &Drawing, canvas: Rect) -> Result<(), String> {
    for (node, rect) in graph.nodes.iter().zip(&drawing.nodes) {
        require(rect.width >= node.width && rect.height >= node.height, || format!("{rect:?} is too small"))?;
    }
    let mut boxes = solids(drawing);
    boxes.extend(drawing.edges.iter().map(|route| route.label).filter(|label| label.width > 0));
    for (index, &a) in boxes.iter().enumerate() {
        require(contains(canvas, a), || format!("{a:?} is off the canvas"))?;
        for &b in &boxes[..index] {
            require(!a.overlaps(b), || format!("{a:?} overlaps {b:?}"))?;
        }
    }
    Ok(())
}

fn check_regions(graph: &Graph, drawing: &Drawing) -> Result<(), String> {
    let around = |inner: Option<usize>| std::iter::successors(inner, |&region| graph.regions[region].parent);
    for (region, outline) in drawing.regions.iter().enumerate() {
        let fits = |rect: Rect, innermost: Option<usize>| match around(innermost).any(|outer| outer == region) {
            true => contains(outline.bounds, rect),
            false => !outline.bounds.overlaps(rect),
        };
        for (index, (node, &rect)) in graph.nodes.iter().zip(&drawing.nodes).enumerate() {
            require(fits(rect, node.region), || format!("region {region} is wrong about node {index}"))?;
        }
        for (later, other) in drawing.regions.iter().enumerate().skip(region) {
            require(fits(other.bounds, Some(later)), || format!("region {region} is wrong about region {later}"))?;
        }
    }
    Ok(())
}

fn check_edges(graph: &Graph, drawing: &Drawing, canvas: Rect) -> Result<(), String> {
    for (index, (edge, route)) in graph.edges.iter().zip(&drawing.edges).enumerate() {
        for (node, point) in [(edge.from, route.points.first()), (edge.to, route.points.last())] {
            let touches = point.is_some_and(|&point| contains(drawing.nodes[node], dot(point)));
            require(touches, || format!("edge {index} misses node {node}"))?;
        }
    }
    let (segments, solids) = (segments(drawing), solids(drawing));
    for (index, &(edge, a)) in segments.iter().enumerate() {
        require((a.width == 0) != (a.height == 0), || format!("edge {edge} is not orthogonal at {a:?}"))?;
        require(contains(canvas, a), || format!("edge {edge} is off the canvas"))?;
        require(!solids.iter().any(|&solid| solid.overlaps(a)), || format!("edge {edge} cuts a box at {a:?}"))?;
        for &(other, b) in &segments[..index] {
            let both = a.union(b);
            let share_a_line = (both.width == 0 || both.height == 0)
                && both.width + both.height <= a.width + a.height + b.width + b.height;
            let (e, o) = (&graph.edges[edge], &graph.edges[other]);
            let related = e.from == o.from || e.to == o.to;
            require(related || !share_a_line, || format!("edges {other} and {edge} share a line at {a:?}"))?;
        }
    }
    Ok(())
}
