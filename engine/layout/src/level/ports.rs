//! Chooses where links meet nodes, so that as many as possible are straight.

use super::layers::{Item, Kind, LOWER, Layers, Link, UPPER};

/// The columns kept free at each corner of a node, and between two ports.
const SPACING: i32 = 2;
/// More links than this enter a node through one shared port.
const MOST_ENTRIES: usize = 5;

/// The columns that a port takes, with its label on the right.
fn room(link: &Link, end: usize) -> i32 {
    if end == UPPER { SPACING.max(link.label_width + 1) } else { SPACING }
}

/// Widens nodes that are too narrow for their ports.
pub(super) fn make_room(layers: &mut Layers) {
    for (index, item) in layers.items.iter_mut().enumerate().filter(|(_, item)| item.kind == Kind::Node) {
        let ports: i32 = layers.links_at[UPPER].get(index).iter().map(|&link| room(&layers.links[link], UPPER)).sum();
        item.width = item.width.max((SPACING + ports.max(SPACING) + 1) & !1);
    }
}

/// The links with a free end on an item, in the order of their other ends.
fn free_links(layers: &Layers, item: usize, end: usize) -> Vec<usize> {
    let mut links = layers.links_at[end].get(item).to_vec();
    links.retain(|&link| layers.links[link].pins[end].is_none());
    tiny_sort::stable::sort_by_key(&mut links, |&link| layers.place_of(&layers.links[link], 1 - end));
    links
}

/// For each end of each link, the least and greatest offset from its item that leave room for the other ports.
pub(super) fn reach(layers: &Layers) -> Vec<[(i32, i32); 2]> {
    let fixed = |link: &Link| link.pins.map(|pin| (pin.unwrap_or(0), pin.unwrap_or(0)));
    let mut reach: Vec<_> = layers.links.iter().map(fixed).collect();
    for (index, item) in layers.items.iter().enumerate() {
        for end in [UPPER, LOWER] {
            let links = free_links(layers, index, end);
            let slack = item.width - SPACING - links.iter().map(|&link| room(&layers.links[link], end)).sum::<i32>();
            let shared = end == LOWER && share_a_port(links.len(), item);
            let mut first = SPACING;
            for link in links {
                reach[link][end] = if shared { (item.width / 2, item.width / 2) } else { (first, first + slack) };
                first += room(&layers.links[link], end);
            }
        }
    }
    reach
}

fn share_a_port(entries: usize, node: &Item) -> bool {
    entries > MOST_ENTRIES || (entries as i32 + 1) * SPACING > node.width
}

/// For each link, the offsets at which its ends would best meet their items: in the middle, with two exceptions that
/// keep the picture narrow. A node lines up with a region as far as the region's pin allows, and the outermost of
/// several links meet lanes near a corner.
pub(super) fn preferred_offsets(layers: &Layers) -> Vec<[i32; 2]> {
    let offset = |link: &Link, reach: (i32, i32), end: usize| {
        let [own, other] = [end, 1 - end].map(|end| &layers.items[link.ends[end]]);
        let off_centre = link.pins[1 - end].map_or(0, |pin| pin - other.width / 2);
        match (reach.0 == SPACING, reach.1 + room(link, end) == own.width) {
            (true, false) if other.is_lane() => reach.0,
            (false, true) if other.is_lane() => reach.1,
            _ => (own.width / 2 + off_centre).clamp(reach.0, reach.1),
        }
    };
    let both = |(link, reach): (&Link, [(i32, i32); 2])| [UPPER, LOWER].map(|end| offset(link, reach[end], end));
    layers.links.iter().zip(reach(layers)).map(both).collect()
}

/// Moves the only way into a region to the right of a caption that is `width` columns wide, if it can stay straight.
pub(super) fn clear_caption(layers: &mut Layers, width: i32) {
    if let &[link] = layers.links_in.get(0) {
        let link = &layers.links[link];
        let alone = layers.items.iter().filter(|item| item.span[0] == 0 && item.kind != Kind::Gutter).count() == 1;
        if alone && width < range(&layers.items, link, LOWER).1 {
            let lane = &mut layers.items[link.ends[UPPER]];
            lane.x = lane.x.max(width + 1);
        }
    }
}

/// The first and last column at which an end of a link may lie.
fn range(items: &[Item], link: &Link, end: usize) -> (i32, i32) {
    let item = &items[link.ends[end]];
    link.pins[end].map_or((item.x + SPACING, item.x + item.width - SPACING), |pin| (item.x + pin, item.x + pin))
}

pub(super) fn assign(layers: &mut Layers) {
    for link in &mut layers.links {
        let [upper, lower] = [UPPER, LOWER].map(|end| range(&layers.items, link, end));
        let overlap = (upper.0.max(lower.0) + upper.1.min(lower.1)).div_euclid(2);
        link.x = [overlap.clamp(upper.0, upper.1), lower.0];
    }
    for item in 0..layers.items.len() {
        let links = free_links(layers, item, UPPER);
        spread(layers, item, &links, UPPER);
    }
    for item in 0..layers.items.len() {
        let mut links = free_links(layers, item, LOWER);
        tiny_sort::stable::sort_by_key(&mut links, |&link| layers.links[link].x[UPPER]);
        let Item { x, width, .. } = layers.items[item];
        let shared = share_a_port(links.len(), &layers.items[item]);
        for &link in &links {
            let (first, last) = range(&layers.items, &layers.links[link], LOWER);
            let columns = &mut layers.links[link].x;
            let nearest = columns[UPPER].clamp(first, last);
            let centred = shared || (links.len() == 1 && nearest != columns[UPPER]);
            columns[LOWER] = if centred { x + width / 2 } else { nearest };
        }
        if !shared {
            spread(layers, item, &links, LOWER);
        }
    }
}

/// Pushes the ports of one side of a node apart, in order.
fn spread(layers: &mut Layers, item: usize, links: &[usize], end: usize) {
    let Item { x, width, .. } = layers.items[item];
    let mut free = x + SPACING;
    for &link in links {
        let link = &mut layers.links[link];
        link.x[end] = link.x[end].max(free);
        free = link.x[end] + room(link, end);
    }
    let mut taken = x + width;
    for &link in links.iter().rev() {
        let link = &mut layers.links[link];
        link.x[end] = link.x[end].min(taken - room(link, end));
        taken = link.x[end];
    }
}
