//! How near a loop is to canonical form.

use backedge_ir::{Block, Body, Context, Inst};

use super::{Loop, LoopForest, roles::distinct};
use crate::{Dominators, LoopHint, loop_hint};

/// The roles and the form of one loop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoopForm {
    pub header: Block,
    pub parent: Option<Loop>,
    pub preheader: Option<Block>,
    pub latches: Vec<Block>,
    pub exiting: Vec<Block>,
    pub exits: Vec<Block>,
    /// Whether there is one back edge. Two from the same latch are two.
    pub has_single_latch: bool,
    /// The exits that something outside the loop also branches to.
    pub shared_exits: Vec<Block>,
    /// A value that breaks LCSSA.
    pub escaping_value: Option<Inst>,
    /// Whether there is a single latch, and it is exiting.
    pub is_rotated: bool,
    pub hint: LoopHint,
}

impl LoopForm {
    /// Examines `of`, in time proportional to its size.
    pub fn new(context: &Context, body: &Body, dominators: &Dominators, forest: &LoopForest, of: Loop) -> Self {
        let exits = forest.exits(body, of);
        let latch = forest.single_latch(body, of);
        Self {
            header: of.header,
            parent: forest.parent(of),
            preheader: forest.preheader(body, of),
            latches: distinct(forest.back_edges(body, of).map(|edge| edge.from)),
            exiting: distinct(forest.exit_edges(body, of).map(|(edge, _)| edge.from)),
            has_single_latch: latch.is_some(),
            shared_exits: exits.iter().copied().filter(|&exit| !forest.is_dedicated_exit(body, of, exit)).collect(),
            exits,
            escaping_value: forest.escaping_value(body, dominators, of),
            is_rotated: latch.is_some_and(|latch| forest.is_exiting(body, of, latch)),
            hint: loop_hint(context, body, forest, of),
        }
    }
}
