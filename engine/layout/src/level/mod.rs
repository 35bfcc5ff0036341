//! Lays out the members of one region in ranks, with channels between the ranks for edges to turn in.
//!
//! The stages: `layers` (ranks, lanes and links), `order` (left to right), `place` and `relax` (columns), `ports` (where links
//! meet boxes), `channel` (a track for each turn) and `pixels`.
//!
//! Horizontal measures are in columns of a grid, so two vertical lines either coincide or are clearly apart.

mod channel;
mod layers;
mod memory;
mod order;
mod pixels;
mod place;
mod ports;
mod relax;
mod sift;

use rustc_hash::FxHashMap;

use crate::hops::Hops;
use crate::union::{ROOT, Shape, Union};
use crate::{Point, Rect};
use layers::Layers;
pub(crate) use memory::Orders;
pub(crate) use pixels::side_inset;

/// The width of a column, in pixels.
const COLUMN: i32 = 8;

fn columns(pixels: i32) -> i32 {
    (pixels.max(0) + COLUMN - 1) / COLUMN
}

/// The layout of every region, each in its own coordinates.
pub(crate) struct Levels {
    /// For each member, its box within its region.
    pub boxes: Vec<Rect>,
    /// For each member that is a region, its caption within it in each pane.
    pub captions: Vec<[Rect; 2]>,
    /// For each hop, its corners within its region, and its ends where those are on nodes or labels.
    pub lines: Vec<Vec<Point>>,
    pub orders: Orders,
    /// By region and goal, the column at which wires pass the region's border.
    pins: FxHashMap<(usize, usize), i32>,
}

impl Levels {
    pub fn of(union: &Union, hops: &Hops, last: &Orders) -> Levels {
        let boxes = vec![Rect::default(); union.members.len()];
        let lines = vec![Vec::new(); hops.all.len()];
        let captions = vec![Default::default(); boxes.len()];
        let mut levels = Levels { captions, boxes, lines, orders: Orders::default(), pins: FxHashMap::default() };
        for &region in union.tree.top_down.iter().rev() {
            if let Shape::Region = union.members[region].shape {
                let mut layers = Layers::new(union, hops, &levels, region);
                let recollection = last.recall(union, &layers, region);
                let crossings = order::arrange(&mut layers, recollection.as_ref());
                layers.use_sides();
                place::place(&mut layers);
                let caption = (region != ROOT).then_some(union.members[region].width);
                ports::clear_caption(&mut layers, columns(caption.unwrap_or(0)));
                ports::assign(&mut layers);
                let tracks = channel::assign_tracks(&mut layers);
                levels.orders.note(union, &layers, region, crossings);
                pixels::emit(&layers, &tracks, caption, region, &mut levels);
            }
        }
        levels
    }
}

/// The vertices `0..count` in an order in which all arcs point forwards, without those on or behind a cycle.
pub(crate) fn topological_order(count: usize, arcs: &[(usize, usize)]) -> Vec<usize> {
    let leaving = Groups::new(count, arcs.iter().map(|&(from, _)| from));
    let mut waiting = vec![0; count];
    for &(_, to) in arcs {
        waiting[to] += 1;
    }
    let mut order: Vec<usize> = (0..count).filter(|&vertex| waiting[vertex] == 0).collect();
    let mut done = 0;
    while let Some(&vertex) = order.get(done) {
        done += 1;
        for &arc in leaving.get(vertex) {
            let to = arcs[arc].1;
            waiting[to] -= 1;
            if waiting[to] == 0 {
                order.push(to);
            }
        }
    }
    order
}

/// The indices of a sequence of keys, grouped by key, in two allocations.
#[derive(Default)]
struct Groups {
    starts: Vec<usize>,
    indices: Vec<usize>,
}

impl Groups {
    fn new(count: usize, keys: impl Iterator<Item = usize> + Clone) -> Groups {
        let mut starts = vec![0; count + 2];
        for key in keys.clone() {
            starts[key + 2] += 1;
        }
        for key in 2..starts.len() {
            starts[key] += starts[key - 1];
        }
        let mut indices = vec![0; starts[count + 1]];
        for (index, key) in keys.enumerate() {
            indices[starts[key + 1]] = index;
            starts[key + 1] += 1;
        }
        Groups { starts, indices }
    }

    fn get(&self, key: usize) -> &[usize] {
        &self.indices[self.starts[key]..self.starts[key + 1]]
    }
}
