//! The layout, without drawing.

use backedge_layout::{Edge, Graph, Node, Region};
use wasm_bindgen::prelude::wasm_bindgen;

const LABEL_WIDTH: i32 = 14;

/// Lays out a graph afresh, and returns its height. A negative index stands for none.
///
/// `nodes` has the width, height and region of each, `edges` the two ends and whether there is a label, and `regions`
/// the parent and header.
#[wasm_bindgen]
pub fn lay_out(nodes: &[i32], edges: &[i32], regions: &[i32]) -> i32 {
    let index = |number: i32| usize::try_from(number).ok();
    let node = |(key, &[width, height, region]): (u32, &[i32; 3])| Node { key, width, height, region: index(region) };
    let edge = |&[from, to, is_labelled]: &[i32; 3]| Edge {
        from: from as usize,
        to: to as usize,
        label_width: is_labelled * LABEL_WIDTH,
    };
    let region =
        |&[parent, header]: &[i32; 2]| Region { parent: index(parent), header: index(header), caption_width: 150 };
    let graph = Graph {
        nodes: (0..).zip(nodes.as_chunks().0).map(node).collect(),
        edges: edges.as_chunks().0.iter().map(edge).collect(),
        regions: regions.as_chunks().0.iter().map(region).collect(),
    };
    backedge_layout::lay_out(&graph, &graph).height
}
