//! What the passes did to one function, and what they declined to do.

use backedge_ir::{Block, Edge, Meta};

use crate::{Journal, Reason, Site};

/// How many steps one recording may hold.
pub const STEP_LIMIT: usize = 1_000_000;

/// The record of a pipeline's run over one function.
#[derive(Clone, Debug, Default)]
pub struct Log {
    pub runs: Vec<PassRun>,
    pub events: Vec<Event>,
    pub journal: Journal,
    /// How many more steps may be recorded.
    pub steps_left: usize,
    /// Whether a step found no room. The log then ends with the last step that did.
    pub is_cut_short: bool,
    /// Whether the steps are real LLVM's, inferred from its log.
    pub is_imported: bool,
}

/// One run of one pass over a function or a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassRun {
    pub pass: &'static str,
    /// Which pass of the pipeline this is, counting from 0 in the order of the text. Those that a loop adaptor runs of
    /// its own accord have the position of its first pass.
    pub position: usize,
    /// Whether the loop adaptor ran it, unasked, to establish loop form.
    pub is_implied: bool,
    /// The header of the loop, for a loop pass.
    pub header: Option<Block>,
}

impl PassRun {
    pub(crate) fn is_on_loops(&self) -> bool {
        self.header.is_some() || matches!(self.pass, "loop-simplify" | "lcssa")
    }
}

/// A step or a decline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// A position in [`Log::runs`].
    pub run: usize,
    pub site: Site,
    pub reason: Reason,
    pub outcome: Outcome,
}

/// Whether the transform was made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// `end` is the journal's position after the step.
    Applied {
        end: usize,
        marks: Box<[Mark]>,
    },
    Declined,
}

/// What a step did that cannot be read off the function before and after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// `edge` led to `to`, and now passes through the new block `between`.
    Split { edge: Edge, to: Block, between: Block },
    /// The new `block` grew out of `origin`.
    Origin { block: Block, origin: Block },
    /// `gone` was dissolved into `into`.
    Merged { gone: Block, into: Block },
    /// The loop that `from` headed is now headed by `to`.
    HeaderMoved { from: Block, to: Block },
    /// The hint of the loop that `header` headed, or a stranded one, is no longer on any branch that counts.
    HintDropped { hint: Meta, header: Option<Block> },
    /// The pass acted on the loop that `header` heads, and brought its hint up to date.
    HintUsed { header: Block, old: Option<Meta>, new: Option<Meta> },
    /// Of the function after the step, only the loop that `header` heads is known; the rest is as it was last seen.
    OnlyLoopSeen { header: Block },
}
