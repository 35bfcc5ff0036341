//! Decides which nodes and regions of the two graphs share a place.

use rustc_hash::FxHashMap;

use super::pane::Pane;
use super::tree::{ROOT, Tree};

/// Pairs of elements, one from each pane, that are drawn at the same place.
pub(super) struct Twins {
    /// For each pane and each of its elements, the twin in the other pane.
    of: [Vec<Option<usize>>; 2],
}

/// Both panes' elements in one tree, where twins are one member.
pub(super) struct Merged {
    pub tree: Tree,
    /// For each pane, the member that each of its elements became.
    pub member: [Vec<usize>; 2],
}

impl Twins {
    /// No pairs but the roots.
    pub fn none(panes: &[Pane<'_>; 2]) -> Twins {
        let mut twins = Twins { of: panes.each_ref().map(|pane| vec![None; pane.tree.len()]) };
        twins.pair(ROOT, ROOT);
        twins
    }

    /// Pairs nodes by key, and regions by the surviving nodes that they hold.
    pub fn by_identity(panes: &[Pane<'_>; 2]) -> Twins {
        let [before, after] = panes;
        let mut twins = Twins::none(panes);
        let by_key: FxHashMap<u32, usize> = after.graph.nodes.iter().map(|node| node.key).zip(0..).collect();
        let mut survivors: Vec<(usize, usize)> =
            (before.graph.nodes.iter().enumerate()).filter_map(|(i, n)| Some((i, *by_key.get(&n.key)?))).collect();
        tiny_sort::stable::sort_by_key(&mut survivors, |&(node, _)| before.place[node]);
        let survivors: Vec<_> = survivors.into_iter().map(|(b, a)| (before.node(b), after.node(a))).collect();
        for &(b, a) in &survivors {
            twins.pair(b, a);
        }
        twins.pair_equal_regions(panes, &survivors);
        for &(b, a) in &survivors {
            twins.pair(before.tree.parent[b], after.tree.parent[a]);
        }
        twins
    }

    /// Pairs regions with the same survivors, which are recognised by a checksum. A collision only moves nodes.
    fn pair_equal_regions(&mut self, panes: &[Pane<'_>; 2], survivors: &[(usize, usize)]) {
        let mut sums = panes.each_ref().map(|pane| vec![0u64; pane.tree.len()]);
        for (number, &(b, a)) in (1u64..).zip(survivors) {
            let spread = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            sums[0][b] = (spread ^ (spread >> 29)).wrapping_mul(spread | 1);
            sums[1][a] = sums[0][b];
        }
        for (pane, sums) in panes.iter().zip(&mut sums) {
            pane.tree.accumulate(sums, u64::wrapping_add);
        }
        let regions = |side: usize| (0..panes[side].graph.regions.len()).map(Pane::region);
        let mut waiting: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for region in regions(1).rev().filter(|&region| sums[1][region] != 0) {
            waiting.entry(sums[1][region]).or_default().push(region);
        }
        for region in regions(0) {
            if let Some(twin) = waiting.get_mut(&sums[0][region]).and_then(Vec::pop) {
                self.pair(region, twin);
            }
        }
    }

    /// Pairs two elements, unless one already has a twin.
    fn pair(&mut self, before: usize, after: usize) {
        if self.of[0][before].is_none() && self.of[1][after].is_none() {
            self.of[0][before] = Some(after);
            self.of[1][after] = Some(before);
        }
    }

    /// Gives an element of the first pane a place of its own.
    pub fn separate(&mut self, before: usize) {
        if let Some(after) = self.of[0][before].take() {
            self.of[1][after] = None;
        }
    }

    pub fn is_shared(&self, before: usize) -> bool {
        self.of[0].get(before).is_some_and(Option::is_some)
    }

    /// Merges the panes' trees; the first pane's elements keep their numbers.
    ///
    /// Twins need a parent that is right in both panes: a shared region, or a region of one pane that lies directly
    /// in their shared region of the other. Twins without one are separated, and the caller has to try again.
    pub fn merge(&mut self, panes: &[Pane<'_>; 2]) -> Option<Merged> {
        let trees = panes.each_ref().map(|pane| &pane.tree);
        let mut fresh = trees[0].len()..;
        let of_after: Vec<usize> = self.of[1].iter().filter_map(|twin| twin.or_else(|| fresh.next())).collect();
        let anchors = [0, 1].map(|side| self.nearest_shared(side, trees[side]));

        let mut parent = trees[0].parent.clone();
        parent.resize(fresh.start, ROOT);
        let mut consistent = true;
        for after in 1..trees[1].len() {
            let outer_after = trees[1].parent[after];
            let Some(before) = self.of[1][after] else {
                parent[of_after[after]] = of_after[outer_after];
                continue;
            };
            let outer_before = trees[0].parent[before];
            let same_anchor = self.of[0][anchors[0][outer_before]] == Some(anchors[1][outer_after]);
            if same_anchor && self.of[0][outer_before].is_some() {
                parent[before] = of_after[outer_after];
            } else if !same_anchor || self.of[1][outer_after].is_none() {
                self.separate(before);
                consistent = false;
            }
        }
        consistent.then(|| Merged { tree: Tree::new(parent), member: [(0..trees[0].len()).collect(), of_after] })
    }

    /// For each element of a pane, itself if it has a twin, or else its nearest ancestor that has.
    fn nearest_shared(&self, side: usize, tree: &Tree) -> Vec<usize> {
        let mut nearest = vec![ROOT; tree.len()];
        for &element in &tree.top_down {
            nearest[element] = if self.of[side][element].is_some() { element } else { nearest[tree.parent[element]] };
        }
        nearest
    }
}
