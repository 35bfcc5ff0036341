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
    links.sort_by_key(|&link| layers.place_of(&layers.links[link], 1 - end));
    links
}

/// For each link, the offsets at which its ends would best meet their items: in the middle, except that the
/// outermost of several meet lanes near a corner, which keeps the picture narrow.
pub(super) fn preferred_offsets(layers: &Layers) -> Vec<[i32; 2]> {
    let middle = |link: &Link, end: usize| link.pins[end].unwrap_or(layers.items[link.ends[end]].width / 2);
    let mut offsets: Vec<_> = layers.links.iter().map(|link| [middle(link, UPPER), middle(link, LOWER)]).collect();
    for (index, item) in layers.items.iter().enumerate() {
        for end in [UPPER, LOWER] {
            if let [first, .., last] = free_links(layers, index, end)[..] {
                for (link, offset) in [(first, SPACING), (last, item.width - room(&layers.links[last], end))] {
                    if layers.items[layers.links[link].ends[1 - end]].is_lane() {
                        offsets[link][end] = offset;
                    }
                }
            }
        }
    }
    offsets
}

/// The first and last column at which an end of a link may lie.
fn range(items: &[Item], link: &Link, end: usize) -> (i32, i32) {
    let item = &items[link.ends[end]];
    let inset = SPACING.min(item.width / 2);
    link.pins[end].map_or((item.x + inset, item.x + item.width - inset), |pin| (item.x + pin, item.x + pin))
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
        links.sort_by_key(|&link| layers.links[link].x[UPPER]);
        let Item { x, width, .. } = layers.items[item];
        let shared = links.len() > MOST_ENTRIES || (links.len() as i32 + 1) * SPACING > width;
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
