//! Gives each item its column, after Brandes and Köpf (2001): align items with a median neighbour in four
//! directions, pack each alignment, and take the middle of the four results.

use std::collections::BTreeSet;

use super::layers::{Item, Kind, LOWER, Layers, UPPER};
use super::relax::relax;
use super::{Groups, ports, topological_order};

/// `right` lies at least `distance` columns to the right of `left`.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    pub left: usize,
    pub right: usize,
    pub distance: i32,
}

struct Placer<'a> {
    layers: &'a Layers,
    spacings: Vec<Spacing>,
    /// For each link, whether it can be made straight: it joins two tips and crosses no lane.
    alignable: Vec<bool>,
    /// For each link, the offsets at which its ends would best meet their items.
    offsets: Vec<[i32; 2]>,
    /// For each end of their spans, by rank, the positions of the items that end there, from the left.
    tips: [Groups; 2],
}

pub(super) fn place(layers: &mut Layers) {
    let placer = Placer::new(layers);
    let mut x = placer.balance();
    relax(layers, &placer.spacings, &placer.offsets, &mut x);
    let left = x.iter().copied().min().unwrap_or(0);
    for (item, x) in layers.items.iter_mut().zip(x) {
        item.x = x - left;
    }
}

fn gap(left: &Item, right: &Item) -> i32 {
    let is_thin = |item: &Item| item.is_lane() || item.kind == Kind::Label;
    match (is_thin(left), is_thin(right)) {
        (false, _) if right.kind == Kind::Gutter => 3,
        (false, false) => 3,
        _ => 2,
    }
}

impl<'a> Placer<'a> {
    fn new(layers: &'a Layers) -> Self {
        let Layers { items, order, .. } = layers;
        let tips = [UPPER, LOWER].map(|end| Groups::new(layers.ranks, order.iter().map(|&item| items[item].span[end])));
        let mut spacings = Vec::new();
        let mut alignable = vec![false; layers.links.len()];
        let mut row = BTreeSet::new();
        for rank in 0..layers.ranks {
            row.extend(tips[UPPER].get(rank));
            for &new in tips[UPPER].get(rank) {
                let before = row.range(..new).next_back().map(|&left| (left, new));
                let after = row.range(new + 1..).next().map(|&right| (new, right));
                for (left, right) in before.into_iter().chain(after).map(|(left, right)| (order[left], order[right])) {
                    spacings.push(Spacing {
                        left,
                        right,
                        distance: items[left].width + gap(&items[left], &items[right]),
                    });
                }
            }
            for ended in tips[LOWER].get(rank) {
                row.remove(ended);
            }
            for &link in layers.links_in.get(rank) {
                let [a, b] = layers.links[link].ends.map(|item| layers.position[item]);
                alignable[link] = row.range(a.min(b)..=a.max(b)).next().is_none();
            }
        }
        Placer { layers, spacings, alignable, offsets: ports::preferred_offsets(layers), tips }
    }

    fn balance(&self) -> Vec<i32> {
        let items = &self.layers.items;
        let trials = [(UPPER, 1), (UPPER, -1), (LOWER, 1), (LOWER, -1)].map(|(towards, direction)| {
            let x = self.pack(&self.align(towards, direction), direction);
            let left = x.iter().copied().min().unwrap_or(0);
            let right = x.iter().zip(items).map(|(x, item)| x + item.width).max().unwrap_or(0);
            (x, direction, left, right)
        });
        let narrowest = trials.iter().map(|&(_, _, left, right)| right - left).min().unwrap_or(0);
        (0..items.len())
            .map(|item| {
                let mut candidates = (trials.each_ref()).map(|(x, direction, left, right)| {
                    x[item] - if *direction > 0 { *left } else { right - narrowest }
                });
                candidates.sort_unstable();
                (candidates[1] + candidates[2]).div_euclid(2)
            })
            .collect()
    }

    /// Chains items to the `towards` ends of their links, working rightwards if `direction` is 1 and leftwards if -1.
    /// Returns for each item the first of its chain, and its offset from that.
    fn align(&self, towards: usize, direction: i32) -> Vec<(usize, i32)> {
        let layers = self.layers;
        let mut chain: Vec<(usize, i32)> = (0..layers.items.len()).map(|item| (item, 0)).collect();
        let along = |link: usize| layers.position[layers.links[link].ends[towards]] as i64 * i64::from(direction);
        let mut links = Vec::new();
        for step in 0..layers.ranks {
            let row = self.tips[towards].get(if towards == UPPER { step } else { layers.ranks - 1 - step });
            let mut reached = i64::MIN;
            for index in 0..row.len() {
                let item = layers.order[row[if direction > 0 { index } else { row.len() - 1 - index }]];
                links.clear();
                links.extend(layers.links_at[1 - towards].get(item).iter().filter(|&&link| self.alignable[link]));
                tiny_sort::stable::sort_by_key(&mut links, |&link| along(link));
                let mut medians = links.iter().take(links.len() / 2 + 1).skip(links.len().saturating_sub(1) / 2);
                if let Some(&link) = medians.find(|&&link| along(link) > reached) {
                    reached = along(link);
                    let (first, offset) = chain[layers.links[link].ends[towards]];
                    chain[item] = (first, offset + self.offsets[link][towards] - self.offsets[link][1 - towards]);
                }
            }
        }
        chain
    }

    /// Packs chains against the side that `direction` starts from, then lets each follow the chains that it is linked to.
    fn pack(&self, chain: &[(usize, i32)], direction: i32) -> Vec<i32> {
        let (arcs, distances): (Vec<(usize, usize)>, Vec<i32>) = (self.spacings.iter())
            .map(|spacing| {
                let ((left, left_offset), (right, right_offset)) = (chain[spacing.left], chain[spacing.right]);
                (
                    if direction > 0 { (left, right) } else { (right, left) },
                    spacing.distance + left_offset - right_offset,
                )
            })
            .unzip();
        let leaving = Groups::new(chain.len(), arcs.iter().map(|&(from, _)| from));
        let order = topological_order(chain.len(), &arcs);
        assert_eq!(order.len(), chain.len(), "chains do not cross");
        let mut x: Vec<Option<i32>> = vec![None; chain.len()];
        for &first in &order {
            let here = *x[first].get_or_insert(0);
            for &arc in leaving.get(first) {
                x[arcs[arc].1] = x[arcs[arc].1].max(Some(here + distances[arc]));
            }
        }
        let mut x: Vec<i32> = x.into_iter().flatten().collect();
        let links = &self.layers.links;
        let link_ends = Groups::new(chain.len(), links.iter().flat_map(|link| link.ends.map(|item| chain[item].0)));
        for &first in order.iter().rev() {
            let straight_at = |&index: &usize| {
                let (link, near) = (index / 2, index % 2);
                let [(_, own), (other, theirs)] = [near, 1 - near].map(|end| {
                    let (first, offset) = chain[links[link].ends[end]];
                    (first, offset + self.offsets[link][end])
                });
                let is_gutter = self.layers.items[other].kind == Kind::Gutter;
                (other != first && !is_gutter).then(|| x[other] + (theirs - own) * direction)
            };
            let wish = link_ends.get(first).iter().filter_map(straight_at).fold(x[first], i32::max);
            x[first] = leaving.get(first).iter().map(|&arc| x[arcs[arc].1] - distances[arc]).fold(wish, i32::min);
        }
        chain.iter().map(|&(first, offset)| x[first] * direction + offset).collect()
    }
}
