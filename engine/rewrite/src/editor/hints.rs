//! The one place that writes `!llvm.loop`.
//!
//! A hint that was on a loop's latches before an operation is on all of that loop's latches after it, and on nothing
//! else. If that cannot be, the step is marked. A hint that is on no latch stays on its branch for as long as that lives.

use backedge_analysis::{headers_of_latch, hint_on};
use backedge_ir::{Block, Inst, Meta, sym};
use smallvec::SmallVec;

use super::Editor;
use crate::{Mark, View};

/// The hints on some blocks, taken just before their edges change.
pub(super) struct WatchedHints {
    blocks: SmallVec<[Block; 4]>,
    carriers: SmallVec<[Carrier; 2]>,
}

#[derive(Clone, Copy)]
struct Carrier {
    branch: Inst,
    hint: Meta,
    /// `None` if the hint is stranded. A latch of two loops is two carriers.
    header: Option<Block>,
}

impl WatchedHints {
    pub fn with_header_moved(mut self, from: Block, to: Block) -> Self {
        self.carriers
            .iter_mut()
            .filter(|carrier| carrier.header == Some(from))
            .for_each(|carrier| carrier.header = Some(to));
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
    /// The harm that [bypassing](Editor::bypass) `block` would do to hints, if any.
    pub fn hint_clash_on_bypass(&self, block: Block, successor: Block) -> Option<HintClash> {
        let hint = |latch: Block| hint_on(self.context, self.body, latch);
        let clash = |(one, one_latch): (Block, Block), (other, other_latch): (Block, Block)| match (
            hint(one_latch),
            hint(other_latch),
        ) {
            (first, second) if first == second || one == other => None,
            (Some(hint), _) => Some(HintClash { hint, owner: one, other }),
            (None, second) => second.map(|hint| HintClash { hint, owner: other, other: one }),
        };
        let near = self.body.predecessors(block).chain(self.body.predecessors(successor).take(NEAR_PREDECESSORS));
        if self.body.predecessors(successor).len() <= NEAR_PREDECESSORS
            && near.clone().all(|latch| hint(latch).is_none())
        {
            return None;
        }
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

/// Looking at this many blocks for a hint is cheaper than computing dominators to find that there is none.
const NEAR_PREDECESSORS: usize = 16;

impl Editor<'_, '_> {
    pub(super) fn watch_hints(&self, blocks: impl IntoIterator<Item = Block>) -> WatchedHints {
        let mut watched = WatchedHints { blocks: blocks.into_iter().collect(), carriers: SmallVec::new() };
        for &block in &watched.blocks {
            let Some(hint) = hint_on(self.context, self.body, block) else { continue };
            let carrier = Carrier { branch: self.body.terminator(block), hint, header: None };
            let count = watched.carriers.len();
            let headers = headers_of_latch(self.body, self.dominators(), block);
            watched.carriers.extend(headers.map(|header| Carrier { header: Some(header), ..carrier }));
            if watched.carriers.len() == count {
                watched.carriers.push(carrier);
            }
        }
        watched
    }

    /// Puts the watched hints where they belong, now that the edges and the dominators are final.
    pub(super) fn settle_hints(&mut self, watched: WatchedHints, new_blocks: impl IntoIterator<Item = Block>) {
        let WatchedHints { blocks, carriers } = watched;
        if carriers.is_empty() {
            return;
        }
        let mut by_loop = carriers.clone();
        by_loop.dedup_by_key(|carrier| (carrier.header, carrier.hint));
        let mut live_branches: Vec<_> =
            carriers.iter().filter(|carrier| carrier.header.is_some()).map(|carrier| carrier.branch).collect();
        live_branches.sort_unstable();
        for block in blocks.iter().copied().chain(new_blocks) {
            if !self.body.has_block(block) {
                continue;
            }
            let headers: SmallVec<[_; 2]> = headers_of_latch(self.body, self.dominators(), block).collect();
            let was_latch = live_branches.binary_search(&self.body.terminator(block)).is_ok();
            let inherited =
                by_loop.iter().find(|carrier| carrier.header.is_some_and(|header| headers.contains(&header)));
            match inherited {
                _ if was_latch && headers.is_empty() => self.set_hint(block, None),
                Some(carrier) if !was_latch => self.set_hint(block, Some(carrier.hint)),
                _ => {}
            }
        }
        for carrier in by_loop {
            if !self.has_survived(carrier, &carriers) {
                self.mark(Mark::HintDropped { hint: carrier.hint, header: carrier.header });
            }
        }
    }

    fn has_survived(&self, Carrier { hint, header, .. }: Carrier, carriers: &[Carrier]) -> bool {
        let carries = |block: Block| hint_on(self.context, self.body, block) == Some(hint);
        let is_on_latch = |header: Block| {
            self.body.predecessors(header).any(|from| carries(from) && self.dominators().is_back_edge(from, header))
        };
        let is_on_own_branch = |carrier: &Carrier| {
            carrier.hint == hint && self.body.has_inst(carrier.branch) && carries(self.body.block_of(carrier.branch))
        };
        self.cx.log.is_none() || header.is_some_and(is_on_latch) || carriers.iter().any(is_on_own_branch)
    }

    pub(super) fn set_hint(&mut self, block: Block, hint: Option<Meta>) {
        let branch = self.body.terminator(block);
        let old = self.body[branch].attachments;
        let attachments = self.context.with_attached(old, sym::LLVM_LOOP, hint);
        self.amend(branch, |data| data.attachments = attachments);
    }
}
