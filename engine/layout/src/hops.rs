//! Cuts wires at the borders of regions.
//!
//! A wire leaves regions through their bottoms until it is in one that also holds its target, crosses that one, and
//! enters regions through their tops. Wires to the same target share the pin at which they pass a border.

use rustc_hash::FxHashMap;

use crate::union::Union;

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
                    hops.all.push(Hop { from, to, goal: wire.to, downward: false, label_width });
                    hops.in_region[region].push(hop);
                }
                hops.all[hop].downward |= wire.downward;
                path.push((region, hop));
            }
            hops.of_wire.push(path);
        }
        hops
    }
}
