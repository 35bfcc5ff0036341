//! One of the two graphs, with the top-to-bottom order in which it has to read.

use super::tree::{ROOT, Tree};
use crate::Graph;

/// A graph as a tree of elements: the root, then its regions, then its nodes.
pub(super) struct Pane<'a> {
    pub graph: &'a Graph,
    pub tree: Tree,
    /// For each node, its place in reverse postorder.
    pub place: Vec<usize>,
    /// For each edge, whether it has to point downwards. The others close cycles.
    pub downward: Vec<bool>,
}

impl<'a> Pane<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        for (index, region) in graph.regions.iter().enumerate() {
            assert!(region.parent.is_none_or(|parent| parent < index), "a region comes after its parent");
        }
        let parents = graph.regions.iter().map(|region| region.parent).chain(graph.nodes.iter().map(|n| n.region));
        let parents = parents.map(|parent| parent.map_or(ROOT, Self::region));
        let tree = Tree::new(std::iter::once(ROOT).chain(parents).collect());
        let mut pane = Pane { graph, tree, place: reverse_postorder(graph), downward: Vec::new() };

        let mut first = vec![usize::MAX; pane.node(0)];
        first.extend(&pane.place);
        pane.tree.accumulate(&mut first, usize::min);
        pane.downward = (graph.edges.iter())
            .map(|edge| pane.tree.siblings(pane.node(edge.from), pane.node(edge.to)))
            .map(|(from, to)| first[from] < first[to])
            .collect();
        pane
    }

    pub fn region(index: usize) -> usize {
        1 + index
    }

    pub fn node(&self, index: usize) -> usize {
        1 + self.graph.regions.len() + index
    }
}

/// Numbers the nodes. Unreachable ones come first, so that their edges into the rest point downwards.
fn reverse_postorder(graph: &Graph) -> Vec<usize> {
    let count = graph.nodes.len();
    let mut successors = vec![Vec::new(); count];
    for edge in graph.edges.iter().rev() {
        successors[edge.from].push(edge.to);
    }
    let mut place = vec![0; count];
    let mut seen = vec![false; count];
    let mut unnumbered = count;
    let mut stack = Vec::new();
    for root in 0..count {
        if !std::mem::replace(&mut seen[root], true) {
            stack.push(root);
        }
        while let Some(&node) = stack.last() {
            match successors[node].pop() {
                Some(next) if !std::mem::replace(&mut seen[next], true) => stack.push(next),
                Some(_) => {}
                None => {
                    unnumbered -= 1;
                    place[node] = unnumbered;
                    stack.pop();
                }
            }
        }
    }
    place
}
