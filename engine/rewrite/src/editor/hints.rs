//! The one place that writes `!llvm.loop`, together with `historic_hints`.
//!
//! A hint that was on a loop's latches before an operation is on all of that loop's latches after it, and on nothing
//! else. If that cannot be, the step is marked. A hint that is on no latch stays on its branch for as long as that lives.

use backedge_analysis::{Region, headers_of_latch, hint_on};
use backedge_ir::{Block, Meta, sym};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Editor;
use crate::{Mark, View};

/// Some blocks as they were just before their edges changed. It is empty if none of them has a hint.
pub(super) struct WatchedHints(pub(super) Vec<Watched>);

pub(super) struct Watched {
    pub block: Block,
    pub hint: Option<Meta>,
    /// The loops that it was a latch of.
    pub headers: SmallVec<[Block; 2]>,
}

impl WatchedHints {
    pub fn forgotten(self) -> Self {
        Self(Vec::new())
    }

    pub fn with_header_moved(mut self, from: Block, to: Block) -> Self {
        self.0
            .iter_mut()
            .flat_map(|watched| &mut watched.headers)
            .filter(|header| **header == from)
            .for_each(|header| *header = to);
        self
    }
}

/// Two loops that would come to share a header or a latch, and with it `hint`, which only one of them has.
#[derive(Clone, Copy, Debug)]
pub struct HintClash {
    pub hint: Meta,
    pub owner: Block,
    pub other: Block,
}

impl View<'_> {
    /// This is looked up once, and set when a pass gives a loop a hint.
    fn has_hints(&self) -> bool {
        *self
            .has_hints
            .get_or_init(|| self.body.blocks().any(|block| hint_on(self.context, self.body, block).is_some()))
    }

    /// The harm that [bypassing](Editor::bypass) `block` would do to hints, if any.
    pub fn hint_clash_on_bypass(&self, block: Block, successor: Block) -> Option<HintClash> {
        if !self.has_hints() {
            return None;
        }
        let hint = |latch: Block| hint_on(self.context, self.body, latch);
        let clash = |(one, one_latch): (Block, Block), (other, other_latch): (Block, Block)| match (
            hint(one_latch),
            hint(other_latch),
        ) {
            (first, second) if first == second || one == other => None,
            (Some(hint), _) => Some(HintClash { hint, owner: one, other }),
            (None, second) => second.map(|hint| HintClash { hint, owner: other, other: one }),
        };
        let dominators = self.dominators();
        let latches =
            |header: Block| self.body.predecessors(header).filter(move |&from| dominators.is_back_edge(from, header));
        if dominators.is_back_edge(block, successor) {
            let mut inner = self
                .body
                .predecessors(block)
                .flat_map(|from| headers_of_latch(self.body, dominators, from).map(move |header| (header, from)));
            return inner.find_map(|inner| clash((successor, block), inner));
        }
        let outer_latch = latches(block).next()?;
        latches(successor).find_map(|latch| clash((successor, latch), (block, outer_latch)))
    }
}

impl Editor<'_, '_> {
    pub(super) fn watch_hints(&self, blocks: impl IntoIterator<Item = Block>) -> WatchedHints {
        let mut blocks: SmallVec<[_; 8]> = blocks.into_iter().collect();
        let hint = |block: Block| hint_on(self.context, self.body, block);
        if blocks.iter().all(|&block| hint(block).is_none()) {
            blocks.clear();
        }
        blocks.sort_unstable();
        blocks.dedup();
        WatchedHints(
            blocks
                .into_iter()
                .map(|block| Watched { block, hint: hint(block), headers: self.headers_of(block) })
                .collect(),
        )
    }

    /// For an operation that gives `block` the successors `new`. It may become one more latch of any of them, so a latch
    /// that each has already is watched too.
    pub(super) fn watch_hints_around(&self, block: Block, new: &[Block]) -> WatchedHints {
        if !self.has_hints() {
            return WatchedHints(Vec::new());
        }
        let headers = new.iter().copied().filter(|&target| self.dominators().is_back_edge(block, target));
        let latches = headers.filter_map(|header| self.first_latch(header));
        self.watch_hints(latches.chain([block]).chain(self.may_become_latches(block, new)))
    }

    /// For [bypassing](Self::bypass) `block`. In an irreducible cycle, its predecessors can become latches of `successor`.
    pub(super) fn watch_hints_for_bypass(&self, block: Block, successor: Block) -> WatchedHints {
        let is_at_risk = self.has_hints() && self.dominators().maybe_irreducible();
        let latch = is_at_risk.then(|| self.first_latch(successor)).flatten();
        self.watch_hints(self.body.predecessors(block).chain([block]).chain(latch)).with_header_moved(block, successor)
    }

    /// For a new way from `from` to what follows `block`. If that is a header, its latches may cease to be latches.
    pub(super) fn watch_hints_for_going_round(&self, block: Block, from: Block) -> WatchedHints {
        if !self.has_hints() || self.forgets_threaded_latches() || self.dominators().dominates(block, from) {
            return WatchedHints(Vec::new());
        }
        self.watch_hints(self.body.predecessors(block).filter(|&latch| self.dominators().is_back_edge(latch, block)))
    }

    fn first_latch(&self, header: Block) -> Option<Block> {
        self.body.predecessors(header).find(|&from| self.dominators().is_back_edge(from, header))
    }

    /// Taking an edge away can turn an edge of an irreducible cycle into a new back edge of a loop that has a hint.
    fn may_become_latches(&self, block: Block, new: &[Block]) -> Vec<Block> {
        if !self.dominators().maybe_irreducible() || !self.dominators().is_reachable(block) {
            return Vec::new();
        }
        let kept: FxHashSet<_> = new.iter().copied().collect();
        let mut removed = self.body.successors(block).filter(|to| !kept.contains(to));
        let Some(first) = removed.next() else { return Vec::new() };
        if removed.all(|other| other == first) {
            Region::of_rerouting(self.body, self.dominators(), block, Some(first), new).blocks().collect()
        } else {
            self.body.blocks().collect()
        }
    }

    /// Puts the watched hints where they belong, now that the edges and the dominators are final.
    pub(super) fn settle_hints(&mut self, WatchedHints(mut watched): WatchedHints, new_block: Option<Block>) {
        if watched.is_empty() {
            return;
        }
        let mut hint_of_loop = FxHashMap::default();
        for (header, hint) in watched
            .iter()
            .flat_map(|old| old.hint.into_iter().flat_map(|hint| old.headers.iter().map(move |&header| (header, hint))))
        {
            hint_of_loop.entry(header).or_insert(hint);
        }
        watched.extend(new_block.map(|block| Watched { block, hint: None, headers: SmallVec::new() }));
        for old in &watched {
            if self.body.has_block(old.block) {
                self.settle_block(old, &hint_of_loop);
            }
        }
        watched.iter().for_each(|old| self.report_if_gone(old));
    }

    /// Gives the loop that `header` heads when this step ends another hint, or none.
    pub fn set_loop_hint(&mut self, header: Block, hint: Option<Meta>) {
        self.cx.pending_hints.push((header, hint));
    }

    /// As [`set_loop_hint`](Self::set_loop_hint), for a pass that has done what the `old` hint asked for, or notes in
    /// the `new` one what it did. That is no loss.
    pub fn use_up_loop_hint(&mut self, header: Block, old: Option<Meta>, new: Option<Meta>) {
        if old != new {
            self.mark(Mark::HintUsed { header, old, new });
            self.set_loop_hint(header, new);
        }
    }

    /// While a region and its copy are being wired up, their latches come and go. So the hints of the loops inside it
    /// are lifted off, to be put on the latches that each header and its copy have in the end.
    pub(super) fn lift_hints(&mut self, blocks: &[Block], copy_of: impl Fn(Block) -> Option<Block>) {
        let mut lifted: Vec<_> =
            self.cx.pending_hints.iter().filter_map(|&(header, hint)| Some((copy_of(header)?, hint))).collect();
        for Watched { block, hint, headers } in self.watch_hints(blocks.iter().copied()).0 {
            if hint.is_none() {
                continue;
            }
            copy_of(block).into_iter().for_each(|copy| self.set_hint(copy, None));
            lifted.extend(
                headers
                    .iter()
                    .flat_map(|&header| [Some(header), copy_of(header)])
                    .flatten()
                    .map(|header| (header, hint)),
            );
            if !headers.is_empty() {
                self.set_hint(block, None);
            }
        }
        // What a pass has asked for comes last, and wins.
        lifted.dedup();
        self.cx.pending_hints.splice(0..0, lifted);
    }

    pub(crate) fn place_pending_hints(&mut self) {
        for (header, hint) in std::mem::take(&mut self.cx.pending_hints) {
            let is_latch = |&from: &Block| self.dominators().is_back_edge(from, header);
            for latch in self.body.predecessors(header).filter(is_latch).collect::<Vec<_>>() {
                self.set_hint(latch, hint);
            }
            if hint.is_some() {
                self.has_hints = true.into();
            }
        }
    }

    fn settle_block(&mut self, old: &Watched, hint_of_loop: &FxHashMap<Block, Meta>) {
        let headers = self.headers_of(old.block);
        if headers.is_empty() && !old.headers.is_empty() {
            return self.set_hint(old.block, None);
        }
        // A branch has room for one hint, and a loop that it already served comes first.
        let mut is_spoken_for = headers.iter().any(|header| old.headers.contains(header));
        for header in headers.into_iter().filter(|header| !old.headers.contains(header)) {
            let Some(&hint) = hint_of_loop.get(&header) else { continue };
            if !std::mem::replace(&mut is_spoken_for, true) {
                self.set_hint(old.block, Some(hint));
            } else if hint_on(self.context, self.body, old.block) != Some(hint) {
                self.report_dropped(hint, Some(header));
            }
        }
    }

    fn report_if_gone(&mut self, old: &Watched) {
        let Some(hint) = old.hint else { return };
        let carries =
            |block: Block| self.body.has_block(block) && hint_on(self.context, self.body, block) == Some(hint);
        let is_on_latch = |&header: &Block| {
            self.body.predecessors(header).any(|from| carries(from) && self.dominators().is_back_edge(from, header))
        };
        if !carries(old.block) && !old.headers.iter().any(is_on_latch) {
            self.report_dropped(hint, old.headers.first().copied());
        }
    }

    pub(super) fn report_dropped(&mut self, hint: Meta, header: Option<Block>) {
        let mark = Mark::HintDropped { hint, header };
        let is_used_up = |other: &Mark| matches!(*other, Mark::HintUsed { old, .. } if old == Some(hint));
        if !self.cx.marks.iter().any(|other| *other == mark || is_used_up(other)) {
            self.mark(mark);
        }
    }

    pub(super) fn headers_of(&self, latch: Block) -> SmallVec<[Block; 2]> {
        headers_of_latch(self.body, self.dominators(), latch).collect()
    }

    pub(super) fn set_hint(&mut self, block: Block, hint: Option<Meta>) {
        let branch = self.body.terminator(block);
        let old = self.body[branch].attachments;
        let attachments = self.context.with_attached(old, sym::LLVM_LOOP, hint);
        self.amend(branch, |data| data.attachments = attachments);
    }
}
