//! The union of the graphs before and after: one tree of members, and the wires between them.

mod pane;
mod reorder;
mod tree;
mod twins;
mod wires;

use pane::Pane;
pub(crate) use tree::{ROOT, Tree};
use twins::{Merged, Twins};
pub(crate) use wires::Wire;
use wires::Wiring;

use crate::Graph;

/// How often to separate some twins and try again, before drawing the graphs without any shared place.
const ATTEMPTS: usize = 16;
/// A node with more edges than this sends them through a bus, and not from ports of their own.
const MOST_PORTS: usize = 2;
const LEAST_NODE_WIDTH: i32 = 32;
const LEAST_NODE_HEIGHT: i32 = 24;
pub(crate) const LABEL_HEIGHT: i32 = 16;

pub(crate) struct Union {
    pub tree: Tree,
    pub members: Vec<Member>,
    pub wires: Vec<Wire>,
    pub panes: [Parts; 2],
}

/// What became of the parts of one graph.
pub(crate) struct Parts {
    /// The member for each node.
    pub nodes: Vec<usize>,
    /// The member for each region.
    pub regions: Vec<usize>,
    /// The wires for each edge.
    pub paths: Vec<Vec<usize>>,
}

/// A node, a region or a label, of one pane or both.
#[derive(Clone)]
pub(crate) struct Member {
    pub shape: Shape,
    /// The least width; for a region, that of its caption.
    pub width: i32,
    /// The height to keep for a node, which is at least that in either pane.
    pub room_height: i32,
    pub identity: Identity,
}

/// What a member is known by from one layout to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Node(u32),
    /// The keys of its edge's ends.
    Label(u32, u32),
    /// The least key directly in it, which outlasts a change of header. The root has none.
    Region(Option<u32>),
}

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Node { heights: [Option<i32>; 2], is_header: bool, is_entry: bool, fans_out: bool },
    Label,
    Region,
}

impl Member {
    fn label(width: i32, ends: [&Member; 2]) -> Member {
        let [from, to] = ends.map(|end| if let Identity::Node(key) = end.identity { key } else { 0 });
        Member { shape: Shape::Label, width, room_height: 0, identity: Identity::Label(from, to) }
    }

    /// Gives a node its height in one pane.
    pub fn set_height(&mut self, side: usize, height: i32) {
        if let Shape::Node { heights, .. } = &mut self.shape {
            heights[side] = Some(height.max(LEAST_NODE_HEIGHT));
            self.room_height = self.room_height.max(height).max(LEAST_NODE_HEIGHT);
        }
    }

    /// The height of a node in a pane that has it.
    pub fn height(&self, side: usize) -> Option<i32> {
        match self.shape {
            Shape::Node { heights, .. } => heights[side],
            Shape::Label | Shape::Region => None,
        }
    }
}

impl Union {
    pub fn of(before: &Graph, after: &Graph) -> Union {
        let panes = [Pane::new(before), Pane::new(after)];
        let merged = merge(&panes);
        let mut members = members(&panes, &merged);
        let mut wiring = Wiring::new(&panes, &merged, &members);
        let Merged { tree: Tree { mut parent, .. }, member } = merged;
        wiring.add_labels(&mut members, &mut parent);
        let parts = [0, 1].map(|side| {
            let (regions, nodes) = member[side][1..].split_at(panes[side].graph.regions.len());
            Parts { nodes: nodes.to_vec(), regions: regions.to_vec(), paths: std::mem::take(&mut wiring.paths[side]) }
        });
        Union { tree: Tree::new(parent), members, wires: wiring.wires, panes: parts }
    }
}

fn merge(panes: &[Pane<'_>; 2]) -> Merged {
    let mut twins = Twins::by_identity(panes);
    (0..ATTEMPTS)
        .find_map(|_| twins.merge(panes).filter(|merged| reorder::settle(panes, merged, &mut twins)))
        .or_else(|| Twins::none(panes).merge(panes))
        .expect("graphs that share nothing cannot conflict")
}

fn members(panes: &[Pane<'_>; 2], merged: &Merged) -> Vec<Member> {
    let blank = Member { shape: Shape::Region, width: 0, room_height: 0, identity: Identity::Region(None) };
    let mut members = vec![blank; merged.tree.len()];
    for (side, (pane, member_of)) in panes.iter().zip(&merged.member).enumerate() {
        let graph = pane.graph;
        let mut degree = vec![0; graph.nodes.len()];
        for edge in &graph.edges {
            degree[edge.from] += 1;
        }
        for (index, region) in graph.regions.iter().enumerate() {
            let member = &mut members[member_of[Pane::region(index)]];
            member.width = member.width.max(region.caption_width);
        }
        for (index, node) in graph.nodes.iter().enumerate() {
            let member = &mut members[member_of[pane.node(index)]];
            member.width = member.width.max(node.width).max(LEAST_NODE_WIDTH);
            if let Shape::Region = member.shape {
                member.shape = Shape::Node { heights: [None; 2], is_header: false, is_entry: false, fans_out: false };
            }
            member.identity = Identity::Node(node.key);
            member.set_height(side, node.height);
            if let Shape::Node { is_header, is_entry, fans_out, .. } = &mut member.shape {
                *is_header |= node.region.is_some_and(|region| graph.regions[region].header == Some(index));
                *is_entry |= index == 0;
                *fans_out |= degree[index] > MOST_PORTS;
            }
            if let Some(region) = node.region
                && let Identity::Region(least) = &mut members[member_of[Pane::region(region)]].identity
            {
                *least = Some(least.map_or(node.key, |least| least.min(node.key)));
            }
        }
    }
    members
}
