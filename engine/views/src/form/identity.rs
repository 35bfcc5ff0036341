//! Which loop after a step is which loop before it.
//!
//! A loop that keeps its header is the same loop. One that does not goes on as the new loop that its header moved to or
//! that has some of its blocks, or else as an irreducible cycle that has.

use std::collections::BTreeSet;

use backedge_analysis::{IrreducibleCycle, Loop, Property, irreducible_cycles};
use backedge_ir::Block;
use backedge_protocol::Effect;
use backedge_timeline::Mark;
use rustc_hash::FxHashMap;

use super::life::{Life, LifeId, Topic};
use super::standing::{Function, Standing};
use super::tracker::Book;

/// What a step did to the membership of loops.
#[derive(Default)]
pub(super) struct Moves {
    /// The loops that are new or have another header.
    pub renewed: Vec<LifeId>,
    /// The loops that a block or an inner loop left or joined; those around them may be affected too.
    pub resized: Vec<LifeId>,
    /// The blocks that are no longer reachable, or are again.
    pub flipped: Vec<Block>,
    /// Every irreducible cycle.
    pub cycles: Vec<(LifeId, Standing)>,
}

impl Book {
    /// The loop that `block` heads, as far as the book knows.
    pub fn headed_by(&self, block: Block) -> Option<LifeId> {
        self.homes[block].filter(|id| self.lives[*id].header == block && self.living.contains_key(id))
    }

    /// Brings the lives up to date, where only `blocks` can be in other loops than they were.
    pub fn identify(&mut self, function: Function<'_>, blocks: &[Block], marks: &[Mark]) -> Moves {
        let loops = function.loops;
        let mut orphans: BTreeSet<LifeId> = blocks
            .iter()
            .filter(|&&block| loops.headed_by(block).is_none())
            .filter_map(|&it| self.headed_by(it))
            .collect();
        let mut old_cycles = FxHashMap::default();
        for (id, blocks) in std::mem::take(&mut self.cycles) {
            orphans.insert(id);
            old_cycles.extend(blocks.into_iter().map(|block| (block, id)));
        }

        // A cycle that goes on comes first, or a loop inside it that has a new header would be taken for its heir.
        let cycles = irreducible_cycles(function.body, function.dominators, loops).into_iter().map(|cycle| {
            let id =
                cycle.blocks.iter().filter_map(|block| old_cycles.get(block).copied()).find(|id| orphans.remove(id));
            (cycle, id)
        });
        let cycles: Vec<_> = cycles.collect();

        let mut moves = Moves::default();
        let mut newcomers = FxHashMap::default();
        for of in blocks.iter().filter_map(|&block| loops.headed_by(block)) {
            if !newcomers.contains_key(&of.header) && self.headed_by(of.header).is_none() {
                let moved_here = marks.iter().filter_map(|mark| match *mark {
                    Mark::HeaderMoved { from, to } if to == of.header => Some(from),
                    _ => None,
                });
                let heir = self.claim(&mut orphans, &old_cycles, moved_here.chain(loops.own_blocks(of)));
                let id = heir.unwrap_or_else(|| self.beget(function, of, marks));
                newcomers.insert(of.header, id);
                self.set_header(id, of.header, false);
                self.living.entry(id).or_default();
                self.new_headers.push((of.header, id));
                moves.renewed.push(id);
            }
        }
        for (cycle, id) in cycles {
            let id = id.or_else(|| self.claim(&mut orphans, &old_cycles, cycle.blocks.iter().copied()));
            moves.cycles.push(self.note_cycle(function, id, cycle));
        }
        self.rehome(function, blocks, &newcomers, &mut moves);
        for id in orphans {
            self.bury(function, id, marks);
        }
        moves
    }

    /// Takes the first of `orphans` that had one of `blocks`.
    fn claim(
        &self,
        orphans: &mut BTreeSet<LifeId>,
        old_cycles: &FxHashMap<Block, LifeId>,
        blocks: impl Iterator<Item = Block>,
    ) -> Option<LifeId> {
        blocks
            .flat_map(|block| [old_cycles.get(&block).copied(), self.homes[block]])
            .flatten()
            .find(|id| orphans.remove(id))
    }

    fn beget(&mut self, function: Function<'_>, of: Loop, marks: &[Mark]) -> LifeId {
        let origin = marks.iter().find_map(|mark| match *mark {
            Mark::Origin { block, origin } if block == of.header => self.headed_by(origin),
            _ => None,
        });
        let is_inside = |id: LifeId| function.loops.contains(of, self.lives[id].header);
        let taken_from = || function.loops.own_blocks(of).find_map(|block| self.homes[block]);
        let (source, text, verb) = match origin.filter(|&id| !is_inside(id)) {
            Some(original) => (Some(original), "a copy of the loop", "copied from"),
            None => (taken_from().or(origin), "separated from the loop", "separated from"),
        };
        let Some(source) = source.map(|id| &self.lives[id]) else {
            self.report(function, Effect::Noted, of.header, "a new loop".into());
            return self.lives.push(Life::new(of.header, self.step, "made".into()));
        };
        let name = function.name(source.header);
        let (lanes, standing) = (source.lanes.clone(), source.standing.clone());
        self.report(function, Effect::Noted, of.header, format!("{text} {name}"));
        self.lives.push(Life { lanes, standing, ..Life::new(of.header, self.step, format!("{verb} {name}")) })
    }

    fn note_cycle(
        &mut self,
        function: Function<'_>,
        id: Option<LifeId>,
        cycle: IrreducibleCycle,
    ) -> (LifeId, Standing) {
        let first = cycle.entries[0];
        let id = id.unwrap_or_else(|| {
            self.report(function, Effect::Broke, first, "a new irreducible cycle".into());
            self.note_harm(first, Topic::Property(Property::Reducible));
            self.lives.push(Life::new(first, self.step, "made".into()))
        });
        let old_header = self.lives[id].header;
        self.set_header(id, if cycle.entries.contains(&old_header) { old_header } else { first }, true);
        self.retire(id);
        self.cycles.push((id, cycle.blocks));
        (id, Standing::Irreducible { entries: cycle.entries })
    }

    fn set_header(&mut self, id: LifeId, header: Block, is_irreducible: bool) {
        let life = &mut self.lives[id];
        life.is_irreducible = is_irreducible;
        if std::mem::replace(&mut life.header, header) != header {
            life.headers.push((self.step, header));
        }
    }

    fn retire(&mut self, id: LifeId) {
        self.total_work -= self.living.remove(&id).unwrap_or_default();
    }

    fn rehome(
        &mut self,
        function: Function<'_>,
        blocks: &[Block],
        newcomers: &FxHashMap<Block, LifeId>,
        moves: &mut Moves,
    ) {
        let Function { body, dominators, loops, .. } = function;
        for &block in blocks.iter().filter(|&&block| body.has_block(block)) {
            let life_of = |of: Loop| newcomers.get(&of.header).copied().or(self.homes[of.header]);
            let home = loops.innermost(block).and_then(life_of);
            if let (Some(of), Some(id)) = (loops.headed_by(block), home) {
                let parent = loops.parent(of).and_then(life_of);
                let old = std::mem::replace(&mut self.lives[id].parent, parent);
                moves.resized.extend([old, parent].into_iter().flatten().filter(|_| old != parent));
            }
            let old = std::mem::replace(&mut self.homes[block], home);
            let was_reachable = std::mem::replace(&mut self.is_reachable[block], dominators.is_reachable(block));
            if was_reachable != self.is_reachable[block] {
                moves.flipped.push(block);
            }
            if was_reachable && old != home {
                moves.resized.extend([old, home].into_iter().flatten());
            }
        }
    }

    fn bury(&mut self, function: Function<'_>, id: LifeId, marks: &[Mark]) {
        self.retire(id);
        let Life { header, is_irreducible, .. } = self.lives[id];
        let merged_into = marks.iter().find_map(|mark| match *mark {
            Mark::HeaderMoved { from, to } | Mark::Merged { gone: from, into: to } if from == header => {
                function.loops.headed_by(to)
            }
            _ => None,
        });
        let (text, verb) = match merged_into.map(|into| function.name(into.header)) {
            Some(name) => (format!("merged into the loop {name}"), format!("merged into {name}")),
            None if is_irreducible => ("no longer an irreducible cycle".into(), "removed".into()),
            None => ("no longer a loop".into(), "removed".into()),
        };
        self.report(function, Effect::Noted, header, text);
        self.lives[id].end = Some((self.step, verb));
    }
}
