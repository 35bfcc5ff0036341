//! Lays out one step after another, so that little moves between them.

use rustc_hash::FxHashMap;

use crate::assemble::assemble;
use crate::hops::Hops;
use crate::level::{Levels, Orders};
use crate::union::{Shape, Union};
use crate::{Graph, Layout};

/// How much wider and taller than it needs to be a node's room may stay, so that its neighbours need not move.
const SPARE_WIDTH: i32 = 128;
const SPARE_HEIGHT: i32 = 64;

/// Remembers its last layout. Graphs of the same shape whose nodes fit their old rooms get the same places again,
/// without any search; others start from the old sizes and the old left-to-right order.
#[derive(Default)]
pub struct Planner {
    last: Option<Plan>,
}

struct Plan {
    graphs: [Graph; 2],
    union: Union,
    hops: Hops,
    levels: Levels,
}

impl Planner {
    /// Lays out both graphs on one canvas. For a single graph, pass it twice.
    ///
    /// # Panics
    ///
    /// If an index is out of range or a region comes before its parent.
    pub fn lay_out(&mut self, before: &Graph, after: &Graph) -> Layout {
        let graphs = [before, after];
        let plan = match self.last.take() {
            Some(plan) if plan.holds(graphs) => plan.refilled(graphs),
            last => Plan::new(graphs, last),
        };
        let Plan { union, hops, levels, .. } = self.last.insert(plan);
        assemble(union, hops, levels)
    }
}

impl Plan {
    fn new(graphs: [&Graph; 2], last: Option<Plan>) -> Plan {
        let mut union = Union::of(graphs[0], graphs[1]);
        let orders = last.map_or_else(Orders::default, |last| {
            keep_rooms(&mut union, &last.union);
            last.levels.orders
        });
        let hops = Hops::of(&union);
        let levels = Levels::of(&union, &hops, &orders);
        Plan { graphs: graphs.map(Graph::clone), union, hops, levels }
    }

    fn holds(&self, graphs: [&Graph; 2]) -> bool {
        graphs.into_iter().zip(&self.graphs).zip(&self.union.panes).all(|((new, old), parts)| {
            let mut nodes = new.nodes.iter().zip(&old.nodes).zip(&parts.nodes);
            (new.nodes.len() == old.nodes.len() && new.edges == old.edges && new.regions == old.regions)
                && nodes.all(|((new, old), &member)| {
                    let room = &self.union.members[member];
                    (new.key, new.region) == (old.key, old.region)
                        && fits(new.width, room.width, SPARE_WIDTH)
                        && fits(new.height, room.room_height, SPARE_HEIGHT)
                })
        })
    }

    fn refilled(mut self, graphs: [&Graph; 2]) -> Plan {
        for (side, graph) in graphs.into_iter().enumerate() {
            for (node, &member) in graph.nodes.iter().zip(&self.union.panes[side].nodes) {
                self.union.members[member].set_height(side, node.height);
            }
        }
        self
    }
}

fn fits(need: i32, room: i32, spare: i32) -> bool {
    (room - spare..=room).contains(&need)
}

fn keep_rooms(union: &mut Union, last: &Union) {
    let nodes = last.members.iter().filter(|member| matches!(member.shape, Shape::Node { .. }));
    let rooms: FxHashMap<_, _> = nodes.map(|node| (node.identity, (node.width, node.room_height))).collect();
    for member in &mut union.members {
        let Some(&(width, height)) = rooms.get(&member.identity) else { continue };
        if fits(member.width, width, SPARE_WIDTH) {
            member.width = width;
        }
        if fits(member.room_height, height, SPARE_HEIGHT) {
            member.room_height = height;
        }
    }
}
