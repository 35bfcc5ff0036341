//! Gives the horizontal part of each link a track in its channel.
//!
//! Links that fan out of one pin or merge into one pin form a net, and share a track.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::Groups;
use super::layers::{Kind, LOWER, Layers, Link, UPPER};

/// Returns the number of tracks in each channel.
pub(super) fn assign_tracks(layers: &mut Layers) -> Vec<usize> {
    (0..layers.ranks).map(|channel| route(layers, channel)).collect()
}

fn route(layers: &mut Layers, channel: usize) -> usize {
    let Layers { items, links, links_in, .. } = layers;
    let mut members = links_in.get(channel).to_vec();
    if members.iter().all(|&link| links[link].x[UPPER] == links[link].x[LOWER]) {
        return 0;
    }
    let shared_pin = |link: &Link| {
        let end = if items[link.ends[UPPER]].kind == Kind::Fan { UPPER } else { LOWER };
        (end, link.x[end])
    };
    tiny_sort::stable::sort_by_key(&mut members, |&link| shared_pin(&links[link]));
    let mut nets: Vec<&[usize]> = members.chunk_by(|&a, &b| shared_pin(&links[a]) == shared_pin(&links[b])).collect();
    tiny_sort::stable::sort_by_key(&mut nets, |net| precedence(links, net));

    // Where one net comes down in the column that another goes on in, the first has to turn off above the second.
    let net_below: BTreeMap<i32, usize> = nets
        .iter()
        .enumerate()
        .flat_map(|(index, net)| net.iter().map(move |&l| (l, index)))
        .map(|(link, index)| (links[link].x[LOWER], index))
        .collect();
    let mut clashes = Vec::new();
    for (above, net) in nets.iter().enumerate() {
        for &link in *net {
            let below = net_below.get(&links[link].x[UPPER]).filter(|&&below| below != above);
            clashes.extend(below.map(|&below| Clash { link, above, below }));
        }
    }

    let mut skyline = Skyline::default();
    let mut tracks = vec![0; nets.len()];
    let mut count = 0;
    for net in top_to_bottom(nets.len(), &clashes) {
        let (left, right) = extent(links, nets[net]);
        if left < right {
            tracks[net] = skyline.stack(left, right);
            count = count.max(tracks[net] + 1);
        }
    }
    for clash in &clashes {
        links[clash.link].sidesteps = tracks[clash.above] >= tracks[clash.below];
    }
    // Sidesteps take a track of their own, above the rest.
    let reserved = usize::from(members.iter().any(|&link| links[link].sidesteps));
    for (net, track) in nets.iter().zip(tracks) {
        for &link in *net {
            links[link].track = track + reserved;
        }
    }
    count + reserved
}

/// The upper end of `link`, in the net `above`, is in the same column as a lower end of the net `below`.
struct Clash {
    link: usize,
    above: usize,
    below: usize,
}

fn extent(links: &[Link], net: &[usize]) -> (i32, i32) {
    net.iter()
        .flat_map(|&link| links[link].x)
        .fold((i32::MAX, i32::MIN), |(left, right), x| (left.min(x), right.max(x)))
}

/// Of nets that run the same way, the one that starts further ahead turns first, so that they do not cross.
fn precedence(links: &[Link], net: &[usize]) -> (u8, i32) {
    let (left, right) = extent(links, net);
    let runs = |way| net.iter().any(|&link| links[link].x[LOWER].cmp(&links[link].x[UPPER]) == way);
    match (runs(std::cmp::Ordering::Less), runs(std::cmp::Ordering::Greater)) {
        (true, false) => (0, right),
        (false, true) => (1, -left),
        _ => (2, left),
    }
}

/// The nets in their given order, as far as the clashes allow. A cycle of clashes is broken at its first net.
fn top_to_bottom(count: usize, clashes: &[Clash]) -> Vec<usize> {
    let leaving = Groups::new(count, clashes.iter().map(|clash| clash.above));
    let mut waiting = vec![0; count];
    for clash in clashes {
        waiting[clash.below] += 1;
    }
    let mut queue: BinaryHeap<_> = (0..count).map(|net| Reverse((waiting[net] > 0, net))).collect();
    let mut done = vec![false; count];
    let mut order = Vec::with_capacity(count);
    while let Some(Reverse((_, net))) = queue.pop() {
        if std::mem::replace(&mut done[net], true) {
            continue;
        }
        order.push(net);
        for below in leaving.get(net).iter().map(|&clash| clashes[clash].below) {
            waiting[below] -= 1;
            if waiting[below] == 0 {
                queue.push(Reverse((false, below)));
            }
        }
    }
    order
}

/// From each key up to the next, the first track that is free.
#[derive(Default)]
struct Skyline(BTreeMap<i32, usize>);

impl Skyline {
    /// Takes the first track that is free from `left` to `right`, below all that were taken there before.
    fn stack(&mut self, left: i32, right: i32) -> usize {
        let free_at = |x: i32| self.0.range(..=x).next_back().map_or(0, |(_, &track)| track);
        let (mut track, beyond) = (free_at(left), free_at(right + 1));
        for (_, free) in self.0.extract_if(left..=right, |_, _| true) {
            track = track.max(free);
        }
        self.0.extend([(left, track + 1), (right + 1, beyond)]);
        track
    }
}
