//! Global sifting (Bachmaier, Brandenburg, Brunner and Hübner, 2010): moves each item, a whole lane at a time, to
//! the place in the order where it causes the fewest crossings.

use super::layers::{Kind, LOWER, Layers, UPPER};

const ROUNDS: usize = 3;

pub(super) fn sift(layers: &mut Layers) {
    let movable = layers.items.iter().filter(|item| item.kind != Kind::Gutter).count();
    for _ in 0..ROUNDS {
        let mut improved = false;
        for item in layers.order.clone().into_iter().take(movable) {
            improved |= move_to_best_place(layers, item, movable);
        }
        if !improved {
            break;
        }
    }
}

fn move_to_best_place(layers: &mut Layers, item: usize, movable: usize) -> bool {
    let [top, bottom] = layers.items[item].span;
    let here = layers.position[item];
    let shares_a_rank = |&(_, other): &(usize, usize)| {
        let span = layers.items[other].span;
        span[0] <= bottom && top <= span[1]
    };
    let neighbour = |position: usize| (position, layers.order[position]);
    let mut best = (0, here);
    let mut change = 0;
    for (position, other) in (here + 1..movable).map(neighbour).filter(shares_a_rank) {
        change += change_on_passing(layers, item, other);
        best = if change < best.0 { (change, position) } else { best };
    }
    change = 0;
    for (position, other) in (0..here).rev().map(neighbour).filter(shares_a_rank) {
        change -= change_on_passing(layers, item, other);
        best = if change < best.0 { (change, position) } else { best };
    }
    if best.1 != here {
        let mut order = std::mem::take(&mut layers.order);
        order.remove(here);
        order.insert(best.1, item);
        layers.set_order(order);
    }
    best.1 != here
}

/// How many crossings are gained when `item` goes from just left of `other` to just right of it.
fn change_on_passing(layers: &Layers, item: usize, other: usize) -> i32 {
    let spot = layers.position[other];
    let mut change = 0;
    for near in [UPPER, LOWER] {
        let links = |of: usize| layers.links_at[near].get(of).iter().map(|&link| &layers.links[link]);
        for own in links(item) {
            let far = layers.place_of(own, 1 - near);
            if layers.items[other].passes(own.channel) {
                change += spot.cmp(&far.0) as i32 * own.panes.shared_with(layers.items[other].panes);
            }
            for theirs in links(other).filter(|theirs| theirs.channel == own.channel) {
                change += layers.place_of(theirs, 1 - near).cmp(&far) as i32 * own.panes.shared_with(theirs.panes);
            }
        }
        for theirs in links(other).filter(|link| layers.items[item].passes(link.channel)) {
            if theirs.ends[1 - near] != item {
                let seen = theirs.panes.shared_with(layers.items[item].panes);
                change += layers.place_of(theirs, 1 - near).0.cmp(&spot) as i32 * seen;
            }
        }
    }
    change
}
