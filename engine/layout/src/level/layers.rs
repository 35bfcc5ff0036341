//! A region as a layered graph: items in ranks, and links between neighbouring ranks.
//!
//! Rank 0 is the region's top border and the last rank its bottom border; only lanes reach them.

use rustc_hash::FxHashMap;

use super::{Groups, Levels, columns, ports, topological_order};
use crate::hops::{Hop, Hops, Panes};
use crate::union::{LABEL_HEIGHT, Shape, Union};

/// Indexes the upper end of a link.
pub(super) const UPPER: usize = 0;
/// Indexes the lower end of a link.
pub(super) const LOWER: usize = 1;

pub(super) struct Layers {
    /// The members, then the lanes.
    pub items: Vec<Item>,
    pub links: Vec<Link>,
    pub legs: Vec<Leg>,
    pub ranks: usize,
    /// All items from left to right. Only the order of items that share a rank has a meaning.
    pub order: Vec<usize>,
    /// Each item's index in `order`.
    pub position: Vec<usize>,
    /// For each end, by item, the links that have that end on the item.
    pub links_at: [Groups; 2],
    /// By channel, its links.
    pub links_in: Groups,
}

/// A box, or a vertical lane that takes up room in several ranks.
pub(super) struct Item {
    pub kind: Kind,
    /// The member of a box; the goal of a lane.
    pub member: usize,
    /// The first and last rank.
    pub span: [usize; 2],
    pub width: i32,
    /// The height in the pane where it is lower, and the height that is kept for it.
    pub heights: [i32; 2],
    /// For a lane, the panes in which some edge runs along it.
    pub panes: Panes,
    /// The left column, once placed.
    pub x: i32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Node,
    /// A node whose links all start at one pin.
    Fan,
    Label,
    Region,
    /// A lane for wires that run down.
    Lane,
    /// A lane for wires that run up, other than back edges.
    Riser,
    /// A lane for back edges, to the right of everything else.
    Gutter,
}

/// A connection across one channel.
pub(super) struct Link {
    /// The upper and the lower item.
    pub ends: [usize; 2],
    /// The rank of the upper end.
    pub channel: usize,
    /// At each end, the offset from the item's left side; `None` where it is free to choose.
    pub pins: [Option<i32>; 2],
    pub label_width: i32,
    pub panes: Panes,
    /// The columns of the ends, once placed.
    pub x: [i32; 2],
    /// The track on which it runs across, counting from the top of the channel.
    pub track: usize,
    /// Whether its upper end has to step half a column aside, to keep off another link's lower end.
    pub sidesteps: bool,
}

/// The way of one hop: out of its source, along a lane, and into its target. Any of these may be missing.
pub(super) struct Leg {
    pub hop: usize,
    pub start: Option<Joint>,
    pub lane: Option<usize>,
    pub end: Option<Joint>,
}

#[derive(Clone, Copy)]
pub(super) enum Joint {
    Link(usize),
    /// Straight between the gutter and the right side of this item.
    Side(usize),
}

impl Item {
    pub fn is_lane(&self) -> bool {
        matches!(self.kind, Kind::Lane | Kind::Riser | Kind::Gutter)
    }

    /// Whether it goes all the way through a channel.
    pub fn passes(&self, channel: usize) -> bool {
        self.span[0] <= channel && channel < self.span[1]
    }
}

impl Layers {
    pub fn new(union: &Union, hops: &Hops, levels: &Levels, region: usize) -> Layers {
        let members = &union.tree.children[region];
        let item_of = |member: usize| members.binary_search(&member).expect("a hop stays within its region");
        let inside = || hops.in_region[region].iter().map(|&index| (index, &hops.all[index]));
        let arcs: Vec<_> = (inside().filter(|(_, hop)| hop.downward))
            .filter_map(|(_, hop)| Some((item_of(hop.from?), item_of(hop.to?))))
            .collect();
        let is_entry = |item: usize| matches!(union.members[members[item]].shape, Shape::Node { is_entry: true, .. });
        let mut anchored: Vec<bool> = (0..members.len()).map(is_entry).collect();
        for to in inside().filter(|(_, hop)| hop.from.is_none()).filter_map(|(_, hop)| hop.to) {
            anchored[item_of(to)] = true;
        }
        let rank = ranks(&arcs, anchored);

        let mut layers = Layers {
            items: members.iter().zip(&rank).map(|(&member, &rank)| member_item(union, levels, member, rank)).collect(),
            links: Vec::new(),
            legs: Vec::new(),
            ranks: rank.iter().max().map_or(2, |last| last + 2),
            order: Vec::new(),
            position: Vec::new(),
            links_at: Default::default(),
            links_in: Groups::default(),
        };
        let mut builder = Builder { layers: &mut layers, union, levels, lanes: FxHashMap::default() };
        for (index, hop) in inside() {
            builder.add_leg(index, hop, hop.from.map(item_of), hop.to.map(item_of));
        }
        layers.index_links();
        ports::make_room(&mut layers);
        layers
    }

    fn index_links(&mut self) {
        self.links_at = [UPPER, LOWER].map(|end| Groups::new(self.items.len(), self.links.iter().map(|l| l.ends[end])));
        self.links_in = Groups::new(self.ranks, self.links.iter().map(|link| link.channel));
    }

    pub fn set_order(&mut self, order: Vec<usize>) {
        self.position.resize(order.len(), 0);
        for (position, &item) in order.iter().enumerate() {
            self.position[item] = position;
        }
        self.order = order;
    }

    /// Where an end of a link is in the left-to-right order.
    pub fn place_of(&self, link: &Link, end: usize) -> (usize, i32) {
        (self.position[link.ends[end]], link.pins[end].unwrap_or(0))
    }

    /// Whether an end of a link is on a box or on the tip of a lane, and not somewhere along a lane.
    pub fn is_at_tip(&self, link: &Link, end: usize) -> bool {
        !self.items[link.ends[end]].passes(link.channel)
    }

    /// Connects nodes to the gutter through their right sides, where no box is in the way.
    pub fn use_sides(&mut self) {
        let mut rightmost = vec![None; self.ranks];
        for &item in self.order.iter().filter(|&&item| !self.items[item].is_lane()) {
            rightmost[self.items[item].span[0]] = Some(item);
        }
        let mut kept = Vec::new();
        let mut joints = Vec::new();
        for link in std::mem::take(&mut self.links) {
            let side = [UPPER, LOWER].into_iter().find(|&end| {
                let node = link.ends[end];
                self.items[link.ends[1 - end]].kind == Kind::Gutter
                    && matches!(self.items[node].kind, Kind::Node | Kind::Fan)
                    && rightmost[self.items[node].span[0]] == Some(node)
                    && (end == LOWER || (self.links_at[UPPER].get(node).len() == 1 && link.label_width == 0))
            });
            joints.push(side.map_or(Joint::Link(kept.len()), |end| Joint::Side(link.ends[end])));
            if side.is_none() {
                kept.push(link);
            }
        }
        for joint in self.legs.iter_mut().flat_map(|leg| [&mut leg.start, &mut leg.end]).flatten() {
            if let Joint::Link(link) = *joint {
                *joint = joints[link];
            }
        }
        self.links = kept;
        self.index_links();
    }
}

/// Ranks from 1 by longest path. What no anchored item leads to then sinks to just above its successors.
fn ranks(arcs: &[(usize, usize)], mut anchored: Vec<bool>) -> Vec<usize> {
    let count = anchored.len();
    let order = topological_order(count, arcs);
    assert_eq!(order.len(), count, "the downward edges of the union have no cycle");
    let leaving = Groups::new(count, arcs.iter().map(|&(from, _)| from));
    let successors = |item: usize| leaving.get(item).iter().map(|&arc| arcs[arc].1);
    let mut rank = vec![1; count];
    for &item in &order {
        for next in successors(item) {
            rank[next] = rank[next].max(rank[item] + 1);
            anchored[next] |= anchored[item];
        }
    }
    for &item in order.iter().rev().filter(|&&item| !anchored[item]) {
        rank[item] = successors(item).map(|next| rank[next] - 1).min().unwrap_or(rank[item]);
    }
    rank
}

fn member_item(union: &Union, levels: &Levels, member: usize, rank: usize) -> Item {
    let width = union.members[member].width;
    let (kind, width, heights) = match union.members[member].shape {
        Shape::Node { heights, fans_out, .. } => {
            let heights = [heights.into_iter().flatten().min().unwrap_or(0), union.members[member].room_height];
            (if fans_out { Kind::Fan } else { Kind::Node }, width, heights)
        }
        Shape::Label => (Kind::Label, width, [LABEL_HEIGHT; 2]),
        Shape::Region => (Kind::Region, levels.boxes[member].width, [levels.boxes[member].height; 2]),
    };
    // An even width puts the centre on the grid.
    let width = if kind == Kind::Region { columns(width) } else { (columns(width) + 1) & !1 };
    Item { kind, member, span: [rank; 2], width, heights, panes: Panes::default(), x: 0 }
}

struct Builder<'a> {
    layers: &'a mut Layers,
    union: &'a Union,
    levels: &'a Levels,
    /// By goal and by whether it climbs: the lane, and its link into the target.
    lanes: FxHashMap<(usize, bool), (usize, Option<Joint>)>,
}

impl Builder<'_> {
    fn add_leg(&mut self, index: usize, hop: &Hop, from: Option<usize>, to: Option<usize>) {
        let rank = |item: usize| self.layers.items[item].span[0];
        // The ranks in which a lane would take over from the source, and hand over to the target.
        let first = from.map_or(0, |from| rank(from) + 1);
        let last = to.map_or(self.layers.ranks - 1, |to| rank(to) - 1);
        let leg = match (from, to) {
            (Some(from), Some(to)) if first == last + 1 => {
                Leg { hop: index, start: Some(self.link([from, to], last, hop)), lane: None, end: None }
            }
            _ => {
                let (lane, end) = self.lane(hop, to, first > last, last);
                let span = &mut self.layers.items[lane].span;
                *span = [span[0].min(first), span[1].max(first)];
                let start = from.map(|from| self.link([from, lane], first - 1, hop));
                Leg { hop: index, start, lane: Some(lane), end }
            }
        };
        self.layers.legs.push(leg);
    }

    fn lane(&mut self, hop: &Hop, to: Option<usize>, climbs: bool, last: usize) -> (usize, Option<Joint>) {
        if let Some(&(lane, end)) = self.lanes.get(&(hop.goal, climbs)) {
            self.layers.items[lane].panes.extend(hop.panes);
            if let Some(Joint::Link(link)) = end {
                self.layers.links[link].panes.extend(hop.panes);
            }
            return (lane, end);
        }
        let kind = match self.union.members[hop.goal].shape {
            _ if !climbs => Kind::Lane,
            Shape::Node { is_header: true, .. } if to.is_some_and(|to| self.is_own_header(to)) => Kind::Gutter,
            _ => Kind::Riser,
        };
        let lane = self.layers.items.len();
        self.layers.items.push(Item {
            kind,
            member: hop.goal,
            span: [last; 2],
            width: 0,
            heights: [0; 2],
            panes: hop.panes,
            x: 0,
        });
        let end = to.map(|to| self.link([lane, to], last, hop));
        self.lanes.insert((hop.goal, climbs), (lane, end));
        (lane, end)
    }

    /// A climb to the header of an inner loop closes some other, irreducible cycle, unless that loop comes first.
    fn is_own_header(&self, target: usize) -> bool {
        let item = &self.layers.items[target];
        item.kind != Kind::Region || item.span[0] == 1
    }

    fn link(&mut self, ends: [usize; 2], channel: usize, hop: &Hop) -> Joint {
        let pins = [UPPER, LOWER].map(|end| {
            let item = &self.layers.items[ends[end]];
            match item.kind {
                Kind::Node => None,
                Kind::Fan if end == LOWER => None,
                Kind::Region => Some(self.levels.pins[&(item.member, hop.goal)]),
                Kind::Fan | Kind::Label | Kind::Lane | Kind::Riser | Kind::Gutter => Some(item.width / 2),
            }
        });
        let label_width = if pins[UPPER].is_none() { columns(hop.label_width) } else { 0 };
        self.layers.links.push(Link {
            ends,
            channel,
            pins,
            label_width,
            panes: hop.panes,
            x: [0; 2],
            track: 0,
            sidesteps: false,
        });
        Joint::Link(self.layers.links.len() - 1)
    }
}
