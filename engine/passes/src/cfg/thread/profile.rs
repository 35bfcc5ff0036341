//! Keeping branch weights true when some of a block's paths no longer run through it.

use backedge_analysis::{BlockFrequencies, branch_weights};
use backedge_ir::{Block, Edge};
use backedge_rewrite::{Editor, View};

/// What LLVM's probabilities add up to.
const WHOLE: u64 = 1 << 31;

/// How often each edge is taken. A function without weights has none to keep true, and needs no estimate.
pub(super) struct Profile(Option<BlockFrequencies>);

impl Profile {
    pub fn new(view: &View<'_>) -> Self {
        let (context, body) = (view.context(), view.body());
        let has_weights = body.blocks().any(|block| branch_weights(context, body, block).is_some());
        Self(has_weights.then(|| BlockFrequencies::new(context, body, view.loops())))
    }

    pub fn of_edges(&self, edges: &[Edge]) -> f64 {
        self.0.as_ref().map_or(0.0, |known| edges.iter().map(|&edge| known.of_edge(edge)).sum())
    }

    pub fn of_block(&self, block: Block) -> f64 {
        self.0.as_ref().map_or(0.0, |known| known.of_block(block))
    }

    /// `block` has a new branch, and runs `frequency` times.
    pub fn branches_anew(&mut self, view: &View<'_>, block: Block, frequency: f64) {
        let Some(known) = &mut self.0 else { return };
        let weights = branch_weights(view.context(), view.body(), block);
        let weights = weights.unwrap_or_else(|| view.body().successors(block).map(|_| 1).collect());
        let total = weights.iter().map(|&weight| f64::from(weight)).sum::<f64>().max(1.0);
        known.set_edges(block, weights.into_iter().map(|weight| frequency * f64::from(weight) / total));
    }

    /// `frequency` of the runs of `block` now go round it: those that took `taken`, or else a share of all.
    pub fn diverted(&mut self, edit: &mut Editor<'_, '_>, block: Block, frequency: f64, taken: Option<Edge>) {
        let Some(known) = &mut self.0 else { return };
        let before = known.of_block(block).max(f64::MIN_POSITIVE);
        let rest = |edge: Edge| {
            let share = taken.map_or(known.of_edge(edge) / before, |taken| f64::from(taken == edge));
            (known.of_edge(edge) - frequency * share).max(0.0)
        };
        let left: Vec<_> = edit.body().edges_from(block).map(|(edge, _)| rest(edge)).collect();
        known.set_edges(block, left.iter().copied());
        let total = known.of_block(block);
        if taken.is_some() && total > 0.0 && branch_weights(edit.context(), edit.body(), block).is_some() {
            let mut weights: Vec<_> = left.iter().map(|part| (part / total * WHOLE as f64) as u64).collect();
            let last = weights.len() - 1;
            weights[last] = WHOLE.saturating_sub(weights[..last].iter().sum());
            edit.set_weights(block, &weights);
        }
    }
}
