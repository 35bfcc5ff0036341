//! The input: a directed graph with sized nodes and nested regions.

/// A graph to draw. The first node is the entry, and is drawn at the top.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// The boxes.
    pub nodes: Vec<Node>,
    /// The arrows. Those that leave one node are drawn left to right in this order, unless that costs crossings.
    pub edges: Vec<Edge>,
    /// The loops and other cycles, each after its parent.
    pub regions: Vec<Region>,
}

/// A box.
#[derive(Clone, Debug)]
pub struct Node {
    /// The node's identity: nodes with the same key in both graphs are the same node.
    pub key: u32,
    /// The least width. The layout may widen the box.
    pub width: i32,
    /// The least height.
    pub height: i32,
    /// The innermost region that holds the node.
    pub region: Option<usize>,
}

/// An arrow between two nodes, given by index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The source.
    pub from: usize,
    /// The target.
    pub to: usize,
    /// The room to keep for a label near the source; 0 for none.
    pub label_width: i32,
}

/// A set of nodes that is drawn together, inside one rectangle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region {
    /// The region around this one.
    pub parent: Option<usize>,
    /// The node that back edges return to, through the gutter. An irreducible cycle has none.
    pub header: Option<usize>,
    /// The room to keep for a caption at the top.
    pub caption_width: i32,
}
