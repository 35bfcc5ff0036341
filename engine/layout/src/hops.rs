//! Cuts wires at the borders of regions.
//!
//! A wire leaves regions through their bottoms until it is in one that also holds its target, crosses that one, and
//! enters regions through their tops. Wires to the same target share the pin at which they pass a border.

use rustc_hash::FxHashMap;

use crate::union::Union;

/// A set of the two panes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Panes([bool; 2]);

impl Panes {
    pub fn contains(self, side: usize) -> bool {
        self.0[side]
    }

    pub fn extend(&mut self, other: Panes) {
        self.0 = [0, 1].map(|side| self.0[side] || other.0[side]);
    }

    /// How many panes are in both sets: how often a crossing of two lines is seen.
    pub fn shared_with(self, other: Panes) -> i32 {
        i32::from(self.0[0] && other.0[0]) + i32::from(self.0[1] && other.0[1])
    }
}

/// The part of one or more wires that lies directly in one region.
pub(crate) struct Hop {
    /// The member that it leaves, or `None` for the top of the region.
    pub from: Option<usize>,
    /// The member that it reaches, or `None` for the bottom of the region.
    pub to: Option<usize>,
    /// The node at which its wires end.
    pub goal: usize,
    /// Whether `to` has to lie below `from`.
    pub downward: bool,
    pub label_width: i32,
    /// The panes in which some edge takes it.
    pub panes: Panes,
}

pub(crate) struct Hops {
    pub all: Vec<Hop>,
    /// For each member that is a region, the hops in it.
    pub in_region: Vec<Vec<usize>>,
    /// For each wire, its regions and its hop in each, from source to target.
    pub of_wire: Vec<Vec<(usize, usize)>>,
}

impl Hops {
    pub fn of(union: &Union) -> Hops {
        let parent = &union.tree.parent;
        let mut hops = Hops { all: Vec::new(), in_region: vec![Vec::new(); parent.len()], of_wire: Vec::new() };
        let mut shared = FxHashMap::default();
        for wire in &union.wires {
            let (upper, lower) = union.tree.siblings(wire.from, wire.to);
            let climb =
                |leaf, end| std::iter::successors(Some(leaf), |&m| Some(parent[m])).take_while(move |&m| m != end);
            let mut legs: Vec<_> = climb(wire.to, lower).map(|member| (parent[member], None, Some(member))).collect();
            legs.push((parent[upper], Some(upper), Some(lower)));
            let exits = climb(wire.from, upper).map(|member| (parent[member], Some(member), None));

            let mut path = Vec::new();
            for (region, from, to) in exits.chain(legs.into_iter().rev()) {
                let next = hops.all.len();
                let is_first = path.is_empty();
                let hop = if is_first { next } else { *shared.entry((region, from, wire.to)).or_insert(next) };
                if hop == next {
                    let label_width = if is_first { wire.label_width } else { 0 };
                    hops.all.push(Hop {
                        from,
                        to,
                        goal: wire.to,
                        downward: false,
                        label_width,
                        panes: Panes::default(),
                    });
                    hops.in_region[region].push(hop);
                }
                hops.all[hop].downward |= wire.downward;
                path.push((region, hop));
            }
            hops.of_wire.push(path);
        }
        for (side, parts) in union.panes.iter().enumerate() {
            for &(_, hop) in parts.paths.iter().flatten().flat_map(|&wire| &hops.of_wire[wire]) {
                hops.all[hop].panes.0[side] = true;
            }
        }
        hops
    }
}
