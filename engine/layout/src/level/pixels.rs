//! Turns ranks, columns and tracks into pixels.

use super::layers::{Item, Joint, Kind, LOWER, Layers, Leg, UPPER};
use super::{COLUMN, Levels, columns};
use crate::union::LABEL_HEIGHT;
use crate::{Point, Rect};

/// The columns between a region's border and its contents.
const PADDING: i32 = 2;
const CAPTION_TOP: i32 = 5;
const TRACK_SPACING: i32 = 8;
/// The room above a channel's first track, without and with labels at the ports.
const ABOVE_TRACKS: [i32; 2] = [14, LABEL_HEIGHT + 8];
/// The room below a channel's last track, which has to hold a corner and an arrowhead.
const BELOW_TRACKS: i32 = 18;
/// The height of a channel between two ranks in which nothing turns.
const STRAIGHT_CHANNEL: i32 = 28;
/// The room between a region's contents and its bottom border.
const BOTTOM_PADDING: i32 = 14;

/// How far from a node's top a back edge enters its side, and how far from its bottom one leaves.
pub(crate) fn side_inset(height: i32) -> i32 {
    (height / 3).min(13)
}

struct Grid<'a> {
    layers: &'a Layers,
    rank_top: Vec<i32>,
    first_track: Vec<i32>,
}

/// Records a region's size, its members' boxes, its pins and its lines. The root has no caption.
pub(super) fn emit(layers: &Layers, tracks: &[usize], caption: Option<i32>, region: usize, levels: &mut Levels) {
    let grid = Grid::new(layers, tracks, caption.is_some());
    let mut entries = Vec::new();
    let mut width = 0;
    for item in &layers.items {
        width = width.max(item.x + item.width + 2 * PADDING);
        if !item.is_lane() {
            levels.boxes[item.member] = grid.rect(item);
        } else if item.kind == Kind::Lane && (item.span[0] == 0 || item.span[1] == layers.ranks - 1) {
            levels.pins.insert((region, item.member), item.x + PADDING);
            entries.extend((item.span[0] == 0).then_some((item.x + PADDING, item.panes)));
        }
    }
    if let Some(caption) = caption {
        tiny_sort::stable::sort_by_key(&mut entries, |&(x, _)| x);
        let clear_of =
            |left: i32, entry: i32| if entry <= left + columns(caption) { left.max(entry + 1) } else { left };
        for side in 0..2 {
            let left =
                entries.iter().filter(|(_, panes)| panes.contains(side)).map(|&(x, _)| x).fold(PADDING, clear_of);
            width = width.max(left + columns(caption) + 1);
            levels.captions[region][side] =
                Rect { x: left * COLUMN, y: CAPTION_TOP, width: caption, height: LABEL_HEIGHT };
        }
    }
    levels.boxes[region] = Rect { x: 0, y: 0, width: width * COLUMN, height: grid.rank_top[layers.ranks - 1] };
    for leg in &layers.legs {
        levels.lines[leg.hop] = grid.line(leg);
    }
}

fn pixel(column: i32) -> i32 {
    (column + PADDING) * COLUMN
}

impl<'a> Grid<'a> {
    fn new(layers: &'a Layers, tracks: &[usize], captioned: bool) -> Self {
        let mut heights = vec![0; layers.ranks];
        heights[0] = if captioned { CAPTION_TOP + LABEL_HEIGHT - 10 } else { 0 };
        for item in &layers.items {
            heights[item.span[0]] = heights[item.span[0]].max(item.heights[1]);
        }
        let mut grid = Grid { layers, rank_top: Vec::new(), first_track: Vec::new() };
        let mut y = 0;
        for (rank, height) in heights.into_iter().enumerate() {
            grid.rank_top.push(y);
            let labelled = layers.links_in.get(rank).iter().any(|&link| layers.links[link].label_width > 0);
            let above = ABOVE_TRACKS[usize::from(labelled)];
            grid.first_track.push(y + height + above);
            let at_bottom = rank + 2 >= layers.ranks;
            y += height;
            y += match tracks[rank] as i32 {
                0 if rank == 0 || at_bottom => above,
                0 => STRAIGHT_CHANNEL,
                count => above + (count - 1) * TRACK_SPACING + if at_bottom { BOTTOM_PADDING } else { BELOW_TRACKS },
            };
        }
        grid
    }

    fn rect(&self, item: &Item) -> Rect {
        Rect { x: pixel(item.x), y: self.rank_top[item.span[0]], width: item.width * COLUMN, height: item.heights[1] }
    }

    fn line(&self, leg: &Leg) -> Vec<Point> {
        let mut points = Vec::new();
        for (joint, end) in [(leg.start, UPPER), (leg.end, LOWER)] {
            match (joint, leg.lane) {
                (Some(Joint::Link(link)), _) => self.cross_channel(link, &mut points),
                (Some(Joint::Side(node)), Some(gutter)) => {
                    let node = &self.layers.items[node];
                    let (rect, inset) = (self.rect(node), side_inset(node.heights[0]));
                    let y = rect.y + if end == UPPER { node.heights[0] - inset } else { inset };
                    let xs = [rect.right(), pixel(self.layers.items[gutter].x)];
                    points.extend([xs[end], xs[1 - end]].map(|x| Point { x, y }));
                }
                _ => {}
            }
        }
        points
    }

    fn cross_channel(&self, link: usize, points: &mut Vec<Point>) {
        let link = &self.layers.links[link];
        let [upper, lower] = link.ends.map(|item| &self.layers.items[item]);
        let is_solid = |item: &Item| !item.is_lane() && item.kind != Kind::Region;
        let [mut x, target] = link.x.map(pixel);
        if is_solid(upper) {
            points.push(Point { x, y: self.rect(upper).bottom() });
        }
        let first_track = self.first_track[link.channel];
        if link.sidesteps {
            let aside = x + (target - x).signum() * COLUMN / 2;
            points.extend([x, aside].map(|x| Point { x, y: first_track }));
            x = aside;
        }
        if x != target {
            points.extend([x, target].map(|x| Point { x, y: first_track + link.track as i32 * TRACK_SPACING }));
        }
        if is_solid(lower) {
            points.push(Point { x: target, y: self.rect(lower).y });
        }
    }
}
