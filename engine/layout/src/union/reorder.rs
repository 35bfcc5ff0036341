//! Finds the members that have to move because the two panes disagree about what lies above what.

use std::collections::BTreeMap;

use super::pane::Pane;
use super::twins::{Merged, Twins};

/// Separates the fewest twins it can find that keep the panes from both reading downwards.
/// Returns whether they already did.
pub(super) fn settle(panes: &[Pane<'_>; 2], merged: &Merged, twins: &mut Twins) -> bool {
    let tree = &merged.tree;
    let tangled = on_cycles(panes, merged);
    if !tangled.contains(&true) {
        return true;
    }
    let mut weight = vec![0; tree.len()];
    let mut first = [vec![usize::MAX; tree.len()], vec![usize::MAX; tree.len()]];
    for (side, pane) in panes.iter().enumerate() {
        for (node, &place) in pane.place.iter().enumerate() {
            let member = merged.member[side][pane.node(node)];
            first[side][member] = place;
            weight[member] = usize::from(twins.is_shared(member));
        }
        tree.accumulate(&mut first[side], usize::min);
    }
    tree.accumulate(&mut weight, |a, b| a + b);

    let mut moves = vec![false; tree.len()];
    for children in &tree.children {
        let in_both = |member: usize| first.iter().all(|first| first[member] != usize::MAX);
        let mut rivals: Vec<usize> = children.iter().copied().filter(|&m| tangled[m] && in_both(m)).collect();
        tiny_sort::stable::sort_by_key(&mut rivals, |&member| first[0][member]);
        let stays = heaviest_rising(&rivals.iter().map(|&m| (first[1][m], weight[m])).collect::<Vec<_>>());
        let same_order = !stays.contains(&false);
        for (&member, stays) in rivals.iter().zip(stays) {
            // With the order agreed, the cycle comes from a region of one pane whose nodes the other interleaves.
            moves[member] = if same_order { !twins.is_shared(member) } else { !stays };
        }
    }
    for &member in &tree.top_down {
        moves[member] |= moves[tree.parent[member]];
        if moves[member] && twins.is_shared(member) {
            twins.separate(member);
        }
    }
    false
}

/// Marks the members on or between cycles of downward edges, by peeling off sources and then sinks.
fn on_cycles(panes: &[Pane<'_>; 2], merged: &Merged) -> Vec<bool> {
    let mut arcs = Vec::new();
    for (pane, member) in panes.iter().zip(&merged.member) {
        for (edge, _) in pane.graph.edges.iter().zip(&pane.downward).filter(|(_, down)| **down) {
            arcs.push(merged.tree.siblings(member[pane.node(edge.from)], member[pane.node(edge.to)]));
        }
    }
    let mut tangled = vec![true; merged.tree.len()];
    for _ in 0..2 {
        for member in crate::level::topological_order(tangled.len(), &arcs) {
            tangled[member] = false;
        }
        arcs = arcs.into_iter().filter(|&(from, _)| tangled[from]).map(|(from, to)| (to, from)).collect();
    }
    tangled
}

/// Of `(value, weight)` pairs, marks the heaviest subsequence whose values rise. Ties keep the later pairs, so that
/// a rotation moves the old header down and not the body up.
fn heaviest_rising(pairs: &[(usize, usize)]) -> Vec<bool> {
    // By last value: the best subsequence's weight and last index. Weights rise with values.
    let mut best: BTreeMap<usize, (usize, usize)> = BTreeMap::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, &(value, weight)) in pairs.iter().enumerate() {
        let below = best.range(..value).next_back().map(|(_, &entry)| entry);
        previous.push(below.map(|(_, index)| index));
        let total = below.map_or(0, |(total, _)| total) + weight;
        while let Some((&beaten, _)) = best.range(value..).next().filter(|(_, entry)| entry.0 <= total) {
            best.remove(&beaten);
        }
        best.insert(value, (total, index));
    }
    let mut stays = vec![false; pairs.len()];
    let last = best.values().next_back().map(|&(_, index)| index);
    for index in std::iter::successors(last, |&index| previous[index]) {
        stays[index] = true;
    }
    stays
}
