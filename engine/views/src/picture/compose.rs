//! Builds the scenes before and after a step.

use backedge_analysis::{IrreducibleCycle, Loop, irreducible_cycles};
use backedge_evolution::{Store, TripCount};
use backedge_ir::{Block, Body, Edge, Printer};
use backedge_timeline::{Frame, Mark};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    arrows::ArrowWriter,
    fit::abbreviate,
    rows::{RowWriter, Side},
    scene::{BlockBox, Change, Region, Role, Scene},
};
use crate::survey::{Survey, effective_hints};

/// The rows that a block may have, from a small function to a huge one. Blocks near the change always get the first.
const ROOM: [usize; 5] = [20, 10, 5, 2, 0];
/// The rows that a pane should stay under, since a browser's time to paint grows with them.
const ROW_BUDGET: usize = 1500;
const LONGEST_CAPTION: usize = 48;

pub(super) fn scenes(frame: &Frame<'_>) -> [Scene; 2] {
    let split = |mark: &Mark| if let Mark::Split { edge, between, .. } = *mark { Some((edge, between)) } else { None };
    let split_blocks: FxHashSet<Block> = frame.marks.iter().filter_map(split).map(|(_, between)| between).collect();
    // A step can split an edge that it made itself, which the state before does not have.
    let before = &frame.before;
    let exists = |edge: Edge| before.has_block(edge.from) && (edge.index as usize) < before.successors(edge.from).len();
    let was_there =
        |mark: &&Mark| matches!(**mark, Mark::Split { edge, to, .. } if exists(edge) && before.target(edge) == to);
    let splits: FxHashMap<Edge, Block> = frame.marks.iter().filter(was_there).filter_map(split).collect();
    let sides = [(&frame.before, &frame.after, Change::Removed), (&frame.after, &frame.before, Change::Added)]
        .map(|(body, other, only_here)| Side { context: frame.context, body, other, only_here });
    let room = Room::new(&sides);
    sides.map(|side| scene(side, &room, &splits, &split_blocks))
}

/// How many rows each block gets, which is the same in both panes.
struct Room {
    touched: EntitySet<Block>,
    near: EntitySet<Block>,
    elsewhere: usize,
}

impl Room {
    fn new(sides: &[Side<'_>; 2]) -> Room {
        let lengths: Vec<usize> = sides[1].body.blocks().map(|block| sides[1].body.insts(block).count()).collect();
        let fits = |&room: &usize| lengths.iter().map(|&length| length.min(room + 1)).sum::<usize>() <= ROW_BUDGET;
        let elsewhere = ROOM.into_iter().find(fits).unwrap_or(0);
        let (mut touched, mut near) = (EntitySet::new(), EntitySet::new());
        let mut spare = ROW_BUDGET / ROOM[0];
        for side in sides {
            touched.extend(side.body.blocks().filter(|&block| side.touches(block)));
        }
        let around = |body: &Body, block| body.predecessors(block).chain(body.successors(block)).collect::<Vec<_>>();
        let neighbours = sides.iter().flat_map(|side| {
            side.body.blocks().filter(|&block| touched.contains(block)).flat_map(|block| around(side.body, block))
        });
        for block in touched.iter().chain(neighbours) {
            if spare > 0 && near.insert(block) {
                spare -= 1;
            }
        }
        Room { touched, near, elsewhere }
    }

    fn of(&self, block: Block) -> usize {
        if self.near.contains(block) { ROOM[0] } else { self.elsewhere }
    }
}

fn scene(side: Side<'_>, room: &Room, splits: &FxHashMap<Edge, Block>, split_blocks: &FxHashSet<Block>) -> Scene {
    let Side { context, body, other, only_here } = side;
    let printer = Printer::new(context, body);
    let survey = Survey::new(context, body);
    let cycles = irreducible_cycles(body, &survey.dominators, &survey.forest);
    let cycle_entries: FxHashSet<Block> = cycles.iter().flat_map(|cycle| cycle.entries.iter().copied()).collect();
    let mut index = SecondaryMap::new();
    for (place, block) in body.blocks().enumerate() {
        index[block] = place;
    }
    let (regions, region_of) = regions(side, &printer, &survey, &cycles, &index);
    let mut roles = loop_roles(&survey);

    let rows = RowWriter::new(side);
    let blocks = (body.blocks())
        .map(|block| {
            let is_alone = !other.has_block(block);
            let mut roles = std::mem::take(&mut roles[block]);
            roles.extend(is_alone.then_some(match only_here {
                Change::Removed => Role::Removed,
                _ if split_blocks.contains(&block) => Role::Split,
                _ => Role::New,
            }));
            roles.extend(cycle_entries.contains(&block).then_some(Role::CycleEntry));
            roles.extend((!survey.dominators.is_reachable(block)).then_some(Role::Unreachable));
            roles.sort_unstable();
            roles.dedup();
            BlockBox {
                key: block.index() as u32,
                name: printer.label(block),
                roles,
                change: room.touched.contains(block).then_some(if is_alone { only_here } else { Change::Edited }),
                rows: rows.rows(block, room.of(block)),
                region: region_of[block],
                heat: None,
            }
        })
        .collect();

    let dominators = &survey.dominators;
    let writer = ArrowWriter {
        side,
        printer: &printer,
        dominators,
        index: &index,
        cycle_entries: &cycle_entries,
        splits,
        split_blocks,
    };
    let arrows = body.blocks().flat_map(|block| writer.arrows(block)).collect();
    Scene { function: context.global_text(body.function()), blocks, arrows, regions }
}

fn loop_roles(survey: &Survey) -> SecondaryMap<Block, Vec<Role>> {
    let mut roles: SecondaryMap<Block, Vec<Role>> = SecondaryMap::new();
    for form in &survey.loops {
        let holders = [
            (Role::Header, std::slice::from_ref(&form.header)),
            (Role::Preheader, form.preheader.as_slice()),
            (Role::Latch, &form.latches),
            (Role::Exiting, &form.exiting),
            (Role::Exit, &form.exits),
        ];
        for (role, blocks) in holders {
            blocks.iter().for_each(|&block| roles[block].push(role));
        }
    }
    for &(block, _) in &survey.stranded {
        roles[block].push(Role::StrandedHint);
    }
    roles
}

/// The loops and irreducible cycles as one tree, and the innermost of them for each block.
fn regions(
    side: Side<'_>,
    printer: &Printer<'_>,
    survey: &Survey,
    cycles: &[IrreducibleCycle],
    index: &SecondaryMap<Block, usize>,
) -> (Vec<Region>, SecondaryMap<Block, Option<usize>>) {
    let forest = &survey.forest;
    // The loop in which a block, or the whole loop that it heads, lies directly.
    let level = |block: Block| forest.headed_by(block).map_or(forest.innermost(block), |own| forest.parent(own));
    let mut cycles_in: FxHashMap<Option<Loop>, Vec<&IrreducibleCycle>> = FxHashMap::default();
    for cycle in cycles {
        cycles_in.entry(level(cycle.entries[0])).or_default().push(cycle);
    }

    let mut store = Store::default();
    let mut evolution = store.on(side.context, side.body, &survey.dominators, forest);
    let mut regions = Vec::new();
    let mut region_of: SecondaryMap<Block, Option<usize>> = SecondaryMap::new();
    for form in std::iter::once(None).chain(survey.loops.iter().map(Some)) {
        let this = form.map(|form| Loop { header: form.header });
        if let (Some(form), Some(this)) = (form, this) {
            let parent = region_of[form.header].or_else(|| region_of[form.parent?.header]);
            let name = format!("loop {}", abbreviate(&printer.value(form.header), LONGEST_CAPTION / 2));
            let trips = Some(evolution.trip_count(this)).filter(TripCount::is_countable);
            let trips = trips.map(|trips| trips.to_string());
            let trips = trips.map(|text| if text.len() > LONGEST_CAPTION / 2 { "countable".into() } else { text });
            let parts = std::iter::once(name).chain(trips).chain(effective_hints(side.context, form));
            let caption = parts.collect::<Vec<_>>().join(" · ");
            forest.own_blocks(this).for_each(|block| region_of[block] = Some(regions.len()));
            regions.push(Region {
                parent,
                header: Some(index[form.header]),
                caption: abbreviate(&caption, 2 * LONGEST_CAPTION),
            });
        }
        for cycle in cycles_in.get(&this).into_iter().flatten() {
            for &block in cycle.blocks.iter().filter(|&&block| level(block) == this) {
                region_of[block] = Some(regions.len());
            }
            let caption = format!("irreducible cycle · {} entries", cycle.entries.len());
            regions.push(Region { parent: this.and_then(|this| region_of[this.header]), header: None, caption });
        }
    }
    (regions, region_of)
}
