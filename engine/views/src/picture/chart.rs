//! The bare geometry of a pane, from which the page paints its far view and minimap, and knows what leads where.

use backedge_layout::{Drawing, Rect};
use serde::Serialize;

use super::{
    links::Id,
    scene::{BlockBox, BoxKind, Change, Role, Scene},
};

/// Tuples keep the text short. `web/ts/graph/chart.ts` names their parts.
#[derive(Serialize)]
struct Chart<'a> {
    blocks: Vec<Block<'a>>,
    edges: Vec<Edge<'a>>,
    regions: Vec<Region>,
}

#[derive(Serialize)]
struct Block<'a>(u32, &'a str, [i32; 4], &'static str, Vec<&'static str>, Option<usize>, Option<u32>);

#[derive(Serialize)]
struct Edge<'a>(usize, usize, &'static str, &'a str, Vec<i32>);

#[derive(Serialize)]
struct Region(String, [i32; 4], Option<usize>);

pub(super) fn json(scene: &Scene, drawing: &Drawing) -> String {
    let sides = |rect: Rect| [rect.x, rect.y, rect.width, rect.height];
    let blocks = scene.blocks.iter().zip(&drawing.nodes).map(|(block, &rect)| {
        let roles = block.roles.iter().map(|role| role.word()).collect();
        Block(block.key, &block.name, sides(rect), tone(block), roles, block.region, block.kin)
    });
    let edges = scene.arrows.iter().zip(&drawing.edges).map(|(arrow, route)| {
        let points = route.points.iter().flat_map(|point| [point.x, point.y]).collect();
        let label = arrow.full_label.as_ref().unwrap_or(&arrow.label);
        Edge(arrow.from, arrow.to, arrow.change.map_or(arrow.kind.into(), Into::into), label, points)
    });
    let regions = (scene.regions.iter().zip(&drawing.regions))
        .map(|(region, outline)| Region(Id::Region(region.fold).to_string(), sides(outline.bounds), region.header));
    let chart = Chart { blocks: blocks.collect(), edges: edges.collect(), regions: regions.collect() };
    serde_json::to_string(&chart).expect("a chart is strings and numbers")
}

/// The one thing that can be told of a box from afar.
fn tone(block: &BlockBox) -> &'static str {
    match (&block.kind, block.change) {
        (BoxKind::Stub(_), _) => "stub",
        (_, Some(Change::Added)) if block.roles.contains(&Role::Split) => "split",
        (_, Some(change)) => change.into(),
        _ if block.heat.is_some_and(|heat| heat.level > 2) => "hot",
        (BoxKind::Ghost, _) => "ghost",
        _ if block.roles.contains(&Role::Header) => "header",
        _ => "",
    }
}
