//! What LLVM's edge splitter has done with loop hints, and what review D5539 proposed that it do.

use backedge_ir::Block;
use strum::{EnumString, VariantNames};

use super::{
    Editor,
    hints::{Watched, WatchedHints},
};

/// Where a hint goes when the edge that it was written for is split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum HintPolicy {
    /// On the loop's latches and nowhere else.
    #[default]
    Keep,
    /// It stays on the old branch.
    LeaveBehind,
    /// A pass with loop info, which `gvn` then is, copies it to the new latch. Any other leaves it behind.
    RequireLoopinfo,
    /// A pass with loop info moves it. Any other deletes it.
    LoopinfoOrDrop,
    /// Failing loop info, it moves if the dominator tree shows exactly one back edge, and is deleted otherwise.
    DomtreeFallback,
    /// It moves if some earlier pass has computed loop info, and is left behind otherwise.
    PreserveIfAvailable,
    /// Every block split off its branch gets a copy, and none is removed.
    CopyAlways,
}

enum Fate {
    Move,
    Stay,
    CopyToLatch,
    Copy,
    Delete,
}

impl Editor<'_, '_> {
    /// As `settle_hints`, for a block put on existing edges.
    pub(super) fn settle_split_hints(&mut self, watched: WatchedHints, between: Block) {
        let Some(first) = watched.0.iter().find(|old| old.hint.is_some()) else { return };
        let is_latch = !self.headers_of(between).is_empty();
        match self.fate(first) {
            Fate::Move => self.settle_hints(watched, Some(between)),
            Fate::Copy => self.set_hint(between, first.hint),
            Fate::CopyToLatch if is_latch => self.set_hint(between, first.hint),
            Fate::Delete => {
                for (old, hint) in watched.0.iter().filter_map(|old| Some((old, old.hint?))) {
                    self.set_hint(old.block, None);
                    self.report_dropped(hint, old.headers.first().copied());
                }
            }
            Fate::CopyToLatch | Fate::Stay => {}
        }
    }

    /// Every LLVM so far has left the hint off a latch that jump threading makes.
    pub(super) fn forgets_threaded_latches(&self) -> bool {
        self.options.hints != HintPolicy::Keep
    }

    /// And has copied whatever hangs on a header's branch onto the guard that rotation makes of it.
    pub(super) fn copies_hints_blindly(&self) -> bool {
        self.options.hints != HintPolicy::Keep
    }

    fn fate(&self, source: &Watched) -> Fate {
        let run = self.cx.run;
        let has_dominators = run.pass != "break-crit-edges";
        match self.options.hints {
            HintPolicy::Keep => Fate::Move,
            HintPolicy::LeaveBehind => Fate::Stay,
            HintPolicy::CopyAlways => Fate::Copy,
            HintPolicy::RequireLoopinfo if run.is_on_loops() || run.pass == "gvn" => Fate::CopyToLatch,
            _ if run.is_on_loops() => Fate::Move,
            HintPolicy::DomtreeFallback if has_dominators && source.headers.len() == 1 => Fate::Move,
            HintPolicy::PreserveIfAvailable if self.cx.follows_loop_pass => Fate::Move,
            HintPolicy::LoopinfoOrDrop | HintPolicy::DomtreeFallback => Fate::Delete,
            HintPolicy::RequireLoopinfo | HintPolicy::PreserveIfAvailable => Fate::Stay,
        }
    }
}
