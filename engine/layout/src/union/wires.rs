//! Merges the edges of the two graphs.

use rustc_hash::FxHashMap;

use super::pane::Pane;
use super::twins::Merged;
use super::{Member, Shape};

/// The most new nodes in a row that an edge of the other pane is led through.
const LONGEST_DETOUR: usize = 4;

/// An edge of the union. An edge of a pane runs along one or more wires.
#[derive(Clone)]
pub(crate) struct Wire {
    pub from: usize,
    pub to: usize,
    /// Whether the target has to lie below the source.
    pub downward: bool,
    pub label_width: i32,
}

/// The wires, and for each pane the wires along which each of its edges runs.
pub(super) struct Wiring {
    pub wires: Vec<Wire>,
    pub paths: [Vec<Vec<usize>>; 2],
}

impl Wiring {
    pub fn new(panes: &[Pane<'_>; 2], merged: &Merged, members: &[Member]) -> Wiring {
        let edges = [0, 1].map(|side| edges_of(&panes[side], &merged.member[side]));
        let twins = pair_edges(&edges, members.len());
        let mut wiring = Wiring { wires: Vec::new(), paths: edges.each_ref().map(|e| vec![Vec::new(); e.len()]) };
        let detours = [0, 1].map(|side| detours(side, &edges, &twins, members));
        for side in 0..2 {
            for (index, edge) in edges[side].iter().enumerate() {
                if let (1, Some(twin)) = (side, twins[side][index]) {
                    wiring.follow(side, index, edge, &[twin]);
                } else if detours[side][index].is_empty() {
                    wiring.paths[side][index].push(wiring.wires.len());
                    wiring.wires.push(edge.clone());
                }
            }
        }
        for side in 0..2 {
            for (index, detour) in detours[side].iter().enumerate().filter(|(_, detour)| !detour.is_empty()) {
                wiring.follow(side, index, &edges[side][index], detour);
            }
        }
        wiring
    }

    /// Runs an edge along the wires of some edges of the other pane.
    fn follow(&mut self, side: usize, index: usize, edge: &Wire, others: &[usize]) {
        let path: Vec<usize> = others.iter().map(|&other| self.paths[1 - side][other][0]).collect();
        let first = &mut self.wires[path[0]];
        first.label_width = first.label_width.max(edge.label_width);
        first.downward |= edge.downward;
        self.paths[side][index] = path;
    }

    /// Leads each wire out of a node that fans out through a member of its own, which holds its label.
    pub fn add_labels(&mut self, members: &mut Vec<Member>, parent: &mut Vec<usize>) {
        let mut lead_in = vec![None; self.wires.len()];
        for (index, lead_in) in lead_in.iter_mut().enumerate() {
            let Wire { from, to, label_width, .. } = self.wires[index];
            if matches!(members[from].shape, Shape::Node { fans_out: true, .. }) {
                let label = members.len();
                members.push(Member::label(label_width, [&members[from], &members[to]]));
                parent.push(parent[from]);
                *lead_in = Some(self.wires.len());
                self.wires.push(Wire { from, to: label, downward: true, label_width: 0 });
                self.wires[index] = Wire { from: label, label_width: 0, ..self.wires[index] };
            }
        }
        for path in self.paths.iter_mut().flatten() {
            if let Some(wire) = lead_in[path[0]] {
                path.insert(0, wire);
            }
        }
    }
}

fn edges_of(pane: &Pane<'_>, member: &[usize]) -> Vec<Wire> {
    (pane.graph.edges.iter().zip(&pane.downward))
        .map(|(edge, &downward)| Wire {
            from: member[pane.node(edge.from)],
            to: member[pane.node(edge.to)],
            downward,
            label_width: edge.label_width,
        })
        .collect()
}

/// Pairs edges with the same ends, first those that are also the same successor of their source.
fn pair_edges(edges: &[Vec<Wire>; 2], members: usize) -> [Vec<Option<usize>>; 2] {
    let mut twins = edges.each_ref().map(|edges| vec![None; edges.len()]);
    for stride in [1, 0] {
        let mut waiting: FxHashMap<(usize, usize, usize), Vec<usize>> = FxHashMap::default();
        for side in 0..2 {
            let mut successor = vec![0; members];
            for (index, edge) in edges[side].iter().enumerate() {
                successor[edge.from] += stride;
                let key = (edge.from, edge.to, successor[edge.from]);
                if twins[side][index].is_some() {
                    continue;
                } else if side == 0 {
                    waiting.entry(key).or_default().push(index);
                } else if let Some(twin) = waiting.get_mut(&key).and_then(Vec::pop) {
                    twins[0][twin] = Some(index);
                    twins[1][index] = Some(twin);
                }
            }
        }
    }
    twins
}

/// For each edge of one pane that the other pane has split, the edges that it became there; otherwise nothing.
///
/// Drawn along those, the edge passes through the very spot where the new node appears.
fn detours(
    side: usize,
    edges: &[Vec<Wire>; 2],
    twins: &[Vec<Option<usize>>; 2],
    members: &[Member],
) -> Vec<Vec<usize>> {
    let others = &edges[1 - side];
    let mut leaving = vec![Vec::new(); members.len()];
    for (index, edge) in others.iter().enumerate() {
        leaving[edge.from].push(index);
    }
    let absent = |member: usize| members[member].height(side).is_none();
    let mut chains: FxHashMap<(usize, usize, usize), Vec<Vec<usize>>> = FxHashMap::default();
    for (index, edge) in others.iter().enumerate().rev().filter(|(_, edge)| !absent(edge.from) && absent(edge.to)) {
        let onward = |&edge: &usize| match leaving[others[edge].to][..] {
            [next] if absent(others[edge].to) => Some(next),
            _ => None,
        };
        let chain: Vec<usize> = std::iter::successors(Some(index), onward).take(LONGEST_DETOUR + 1).collect();
        let climbs = chain.iter().filter(|&&edge| !others[edge].downward).count();
        chains.entry((edge.from, others[chain[chain.len() - 1]].to, climbs)).or_default().push(chain);
    }
    (edges[side].iter().zip(&twins[side]))
        .map(|(edge, twin)| {
            let key = (edge.from, edge.to, usize::from(!edge.downward));
            twin.is_none().then(|| chains.get_mut(&key)?.pop()).flatten().unwrap_or_default()
        })
        .collect()
}
