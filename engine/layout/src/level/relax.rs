//! Moves single items within the room that they have: first to shorten their links, then to straighten them and to
//! narrow the region.

use super::layers::{Kind, LOWER, Layers, UPPER};
use super::place::Spacing;
use super::{Groups, ports};

const STRAIGHTENING_ROUNDS: usize = 2;

/// `offsets` are those at which each link would best meet its items, and `x` is each item's left column.
pub(super) fn relax(layers: &Layers, spacings: &[Spacing], offsets: &[[i32; 2]], x: &mut [i32]) {
    let count = layers.items.len();
    let on_left = Groups::new(count, spacings.iter().map(|spacing| spacing.right));
    let on_right = Groups::new(count, spacings.iter().map(|spacing| spacing.left));
    let leftmost =
        |x: &[i32], item: usize| on_left.get(item).iter().map(|&s| x[spacings[s].left] + spacings[s].distance).max();
    let rightmost =
        |x: &[i32], item: usize| on_right.get(item).iter().map(|&s| x[spacings[s].right] - spacings[s].distance).min();

    let mut packed = vec![0; count];
    for &item in &layers.order {
        packed[item] = leftmost(&packed, item).unwrap_or(0);
    }
    let least_width = packed.iter().zip(&layers.items).map(|(x, item)| x + item.width).max().unwrap_or(0);
    squeeze(layers, least_width + least_width / 4, x, leftmost, rightmost);
    let reach = ports::reach(layers);
    let exact: Vec<_> = offsets.iter().map(|ends| ends.map(|offset| (offset, offset))).collect();

    let mut bounds = Vec::new();
    for round in 0..=STRAIGHTENING_ROUNDS {
        let ranges = if round == 0 { &exact } else { &reach };
        let window = centre(layers, x) - least_width / 2;
        for &item in layers.order.iter().rev().chain(&layers.order) {
            // Each link is straight while the item is between two bounds; their median is nearest to all of them.
            bounds.clear();
            for near in [UPPER, LOWER] {
                for &link in layers.links_at[near].get(item) {
                    let far = x[layers.links[link].ends[1 - near]];
                    let (own, other) = (ranges[link][near], ranges[link][1 - near]);
                    bounds.extend([far + other.0 - own.1, far + other.1 - own.0]);
                }
            }
            bounds.sort_unstable();
            let (least, most) = (leftmost(x, item), rightmost(x, item));
            let inside = x[item].clamp(window, window + least_width - layers.items[item].width);
            let wish = if round == 0 { x[item] } else { inside };
            let wish = match bounds.len() / 2 {
                _ if layers.items[item].kind == Kind::Gutter => least.unwrap_or(wish),
                0 => wish,
                middle => wish.clamp(bounds[middle - 1], bounds[middle]),
            };
            x[item] = wish.clamp(least.unwrap_or(i32::MIN), most.unwrap_or(i32::MAX));
        }
    }
}

/// Pushes in whatever sticks out of `width` columns around the centre. Aligned chains are rigid, and a few long
/// ones can hold a region open to several times the width that it needs.
fn squeeze(
    layers: &Layers,
    width: i32,
    x: &mut [i32],
    leftmost: impl Fn(&[i32], usize) -> Option<i32>,
    rightmost: impl Fn(&[i32], usize) -> Option<i32>,
) {
    let (first, last) = (layers.items.iter().zip(&*x))
        .fold((i32::MAX, i32::MIN), |(first, last), (item, &x)| (first.min(x), last.max(x + item.width)));
    if last.saturating_sub(first) <= width {
        return;
    }
    let left = (centre(layers, x) - width / 2).clamp(first, last - width);
    for &item in &layers.order {
        x[item] = x[item].max(leftmost(x, item).unwrap_or(left));
    }
    for &item in layers.order.iter().rev() {
        x[item] = x[item].min(rightmost(x, item).unwrap_or(left + width - layers.items[item].width));
    }
}

/// The middle of the items, each weighed by its width.
fn centre(layers: &Layers, x: &[i32]) -> i32 {
    let weighed = layers.items.iter().zip(x).map(|(item, x)| (i64::from(x + item.width / 2), i64::from(item.width)));
    let (sum, weight) = weighed.fold((0, 0), |(sum, total), (middle, weight)| (sum + middle * weight, total + weight));
    sum.checked_div(weight).unwrap_or(0) as i32
}
