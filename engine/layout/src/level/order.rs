//! Orders the items of a region from left to right, with few crossings.
//!
//! A depth-first order is already free of crossings for most structured code. If it is not, and the region is not
//! huge, barycentre sweeps and sifting improve on it. Lanes never cross each other, so one order serves all ranks.

use super::layers::{Kind, LOWER, Layers, UPPER};
use super::memory::Recollection;
use super::sift;

/// The most pairs of strands that one count of crossings may compare, beyond `WORK_PER_ITEM` for each item.
const BASE_WORK: u64 = 200_000;
const WORK_PER_ITEM: u64 = 50;
/// Sifting is quadratic: small regions get it after every sweep, middling ones once, and large ones never.
const SIFT_OFTEN: usize = 64;
const SIFT_ONCE: usize = 1500;
/// How many depth-first orders a small region starts from, and how many sweeps follow each.
const STARTS: u32 = 6;
const SWEEPS: usize = 4;
/// The crossings, of both panes together, that are accepted to keep the last layout's order: these and an eighth more.
const PRICE_OF_STABILITY: i32 = 2;

/// Sets the order, and returns its crossings if they were counted.
pub(super) fn arrange(layers: &mut Layers, last: Option<&Recollection>) -> i32 {
    let Some(rows) = rows_within_budget(layers) else {
        layers.set_order(depth_first(layers, Start::first(last)));
        return 0;
    };
    let Some(last) = last else { return search(layers, &rows) };
    let mut kept = restore(layers, &rows, last);
    if kept <= last.crossings {
        return kept;
    }
    if layers.items.len() <= SIFT_ONCE {
        sift::sift(layers);
        kept = crossings(layers, &rows);
    }
    if kept <= last.crossings {
        return kept;
    }
    let order = layers.order.clone();
    let fresh = search(layers, &rows);
    if kept > fresh + fresh / 8 + PRICE_OF_STABILITY {
        return fresh;
    }
    layers.set_order(order);
    kept
}

/// Puts items where they were, and new ones beside their parents. If ranks have shifted so that this crosses, only the
/// order among siblings is kept.
fn restore(layers: &mut Layers, rows: &[Vec<usize>], last: &Recollection) -> i32 {
    let by_parents = depth_first(layers, Start::Like(last));
    let mut centre = 0;
    let mut by_centres: Vec<_> = (by_parents.iter())
        .map(|&item| {
            centre = last.centres[item].unwrap_or(centre);
            ((layers.items[item].kind == Kind::Gutter, centre), item)
        })
        .collect();
    tiny_sort::stable::sort_by_key(&mut by_centres, |&(place, _)| place);
    let orders = [by_centres.into_iter().map(|(_, item)| item).collect(), by_parents].map(|order| {
        layers.set_order(order);
        (crossings(layers, rows), std::mem::take(&mut layers.order))
    });
    let (count, order) = orders.into_iter().min_by_key(|(count, _)| *count).expect("there are two");
    layers.set_order(order);
    count
}

fn search(layers: &mut Layers, rows: &[Vec<usize>]) -> i32 {
    layers.set_order(depth_first(layers, Start::Numbered(0)));
    let mut best = (crossings(layers, rows), layers.order.clone());
    let small = layers.items.len() <= SIFT_OFTEN;
    let starts = if small { STARTS } else { 2 };
    for (start, round) in (0..starts).flat_map(|start| (0..=SWEEPS).map(move |round| (start, round))) {
        if best.0 == 0 {
            break;
        }
        layers.set_order(match round {
            0 => depth_first(layers, Start::Numbered(start)),
            _ => sweep(layers, rows, if round % 2 == 1 { LOWER } else { UPPER }),
        });
        if small {
            sift::sift(layers);
        }
        let count = crossings(layers, rows);
        if count < best.0 {
            best = (count, layers.order.clone());
        }
    }
    layers.set_order(best.1);
    if best.0 > 0 && !small && layers.items.len() <= SIFT_ONCE {
        sift::sift(layers);
        return crossings(layers, rows);
    }
    best.0
}

/// How a depth-first order chooses among an item's successors.
#[derive(Clone, Copy)]
enum Start<'a> {
    Numbered(u32),
    Like(&'a Recollection),
}

impl<'a> Start<'a> {
    fn first(last: Option<&'a Recollection>) -> Self {
        last.map_or(Start::Numbered(0), Start::Like)
    }
}

/// Whether a start visits the successors of an item in reverse: the first never, the second always, others at random.
fn is_mirrored(start: u32, item: usize) -> bool {
    let scrambled = (item as u32 + 1).wrapping_mul(0x9e37_79b9);
    start == 1 || (start > 1 && (scrambled ^ (scrambled >> 15)).wrapping_mul(0x85eb_ca6b) >> (32 - start) & 1 == 1)
}

/// Preorder from the top. Ways out of the region go left, away from the gutter.
fn depth_first(layers: &Layers, start: Start<'_>) -> Vec<usize> {
    let items = &layers.items;
    let mut roots: Vec<usize> = (0..items.len()).filter(|&item| items[item].kind != Kind::Gutter).collect();
    tiny_sort::stable::sort_by_key(&mut roots, |&item| (items[item].kind == Kind::Riser, items[item].span[0]));
    let mut seen = vec![false; items.len()];
    let mut order = Vec::with_capacity(items.len());
    let mut stack: Vec<usize> = roots.into_iter().rev().collect();
    while let Some(item) = stack.pop() {
        if std::mem::replace(&mut seen[item], true) {
            continue;
        }
        order.push(item);
        let links = |end: usize| layers.links_at[end].get(item).iter().map(|&link| &layers.links[link]);
        stack.extend(links(LOWER).map(|link| link.ends[UPPER]).filter(|&lane| items[lane].kind == Kind::Riser));
        let mut below: Vec<_> = links(UPPER).filter(|link| layers.is_at_tip(link, LOWER)).collect();
        tiny_sort::stable::sort_by_key(&mut below, |link| {
            (link.pins[UPPER], items[link.ends[LOWER]].span[1] + 1 < layers.ranks)
        });
        match start {
            _ if items[item].kind == Kind::Region => {}
            Start::Numbered(start) if is_mirrored(start, item) => below.reverse(),
            Start::Like(last) if below.iter().all(|link| last.centres[link.ends[LOWER]].is_some()) => {
                tiny_sort::stable::sort_by_key(&mut below, |link| last.centres[link.ends[LOWER]]);
            }
            _ => {}
        }
        stack.extend(below.iter().rev().map(|link| link.ends[LOWER]));
    }
    order.extend((0..items.len()).filter(|&item| items[item].kind == Kind::Gutter));
    order
}

/// The items in each rank, unless comparing them would take too long.
fn rows_within_budget(layers: &Layers) -> Option<Vec<Vec<usize>>> {
    let links_before: Vec<u64> = (0..=layers.ranks)
        .scan(0, |total, rank| {
            let links = if rank < layers.ranks { layers.links_in.get(rank).len() as u64 } else { 0 };
            Some(std::mem::replace(total, *total + links + 1))
        })
        .collect();
    let work: u64 = layers.items.iter().map(|item| links_before[item.span[1] + 1] - links_before[item.span[0]]).sum();
    if work > BASE_WORK + WORK_PER_ITEM * layers.items.len() as u64 {
        return None;
    }
    let mut rows = vec![Vec::new(); layers.ranks];
    for (index, item) in layers.items.iter().enumerate() {
        for row in &mut rows[item.span[0]..=item.span[1]] {
            row.push(index);
        }
    }
    Some(rows)
}

/// The crossings that are seen, in both panes together.
fn crossings(layers: &Layers, rows: &[Vec<usize>]) -> i32 {
    let mut count = 0;
    let mut strands = Vec::new();
    for (channel, row) in rows.iter().enumerate() {
        strands.clear();
        let passing = row.iter().filter(|&&item| layers.items[item].passes(channel));
        strands.extend(passing.map(|&lane| ([(layers.position[lane], 0); 2], layers.items[lane].panes)));
        for &link in layers.links_in.get(channel) {
            let link = &layers.links[link];
            let [upper, lower] = [UPPER, LOWER].map(|end| layers.place_of(link, end));
            let crosses = |other: &[_; 2]| upper.cmp(&other[UPPER]) as i8 * lower.cmp(&other[LOWER]) as i8 == -1;
            count += strands
                .iter()
                .filter(|(ends, _)| crosses(ends))
                .map(|&(_, panes)| link.panes.shared_with(panes))
                .sum::<i32>();
            strands.push(([upper, lower], link.panes));
        }
    }
    count
}

/// Rebuilds the order rank by rank. Each item goes to the barycentre of the `fixed` ends of its links.
fn sweep(layers: &Layers, rows: &[Vec<usize>], fixed: usize) -> Vec<usize> {
    /// The distance between neighbours in a row, which leaves room for pins and for items between them.
    const STEP: i64 = 1 << 16;
    let items = &layers.items;
    // The new order as a linked list, headed by an extra entry.
    let head = items.len();
    let mut next = vec![None; items.len() + 1];
    let mut slot: Vec<Option<i64>> = vec![None; items.len()];
    let mut previous_row: Vec<usize> = Vec::new();
    for step in 0..layers.ranks {
        let rank = if fixed == UPPER { step } else { layers.ranks - 1 - step };
        tiny_sort::stable::sort_by_key(&mut previous_row, |&item| layers.position[item]);
        let key = |item: usize| {
            if items[item].kind == Kind::Gutter {
                return i64::MAX;
            }
            if let Some(slot) = slot[item] {
                return slot;
            }
            let links = layers.links_at[1 - fixed].get(item).iter().map(|&link| &layers.links[link]);
            let (sum, count) = (links.filter(|link| layers.is_at_tip(link, 1 - fixed)))
                .filter_map(|link| Some(slot[link.ends[fixed]]? + i64::from(link.pins[fixed].unwrap_or(0))))
                .fold((0, 0), |(sum, count), slot| (sum + slot, count + 1));
            let to_the_left = previous_row.partition_point(|&other| layers.position[other] < layers.position[item]);
            if count > 0 { sum / count } else { to_the_left as i64 * STEP - STEP / 2 }
        };
        let mut row: Vec<_> = rows[rank].iter().map(|&item| (key(item), layers.position[item], item)).collect();
        row.sort_unstable();
        let mut left = head;
        for (index, &(_, _, item)) in (0..).zip(&row) {
            if slot[item].replace(index * STEP).is_none() && items[item].kind != Kind::Gutter {
                next[item] = next[left].replace(item);
            }
            left = item;
        }
        previous_row = row.into_iter().map(|(_, _, item)| item).collect();
    }
    let gutters = layers.order.iter().copied().filter(|&item| items[item].kind == Kind::Gutter);
    std::iter::successors(next[head], |&item| next[item]).chain(gutters).collect()
}
