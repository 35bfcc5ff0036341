//! How often a run went through each block and edge, and where it is now.

use backedge_interpreter::{Profile, Visit};
use backedge_ir::{Block, Edge};
use rustc_hash::FxHashMap;

use super::scene::{Heat, Scene};

/// The level of the block that ran most. Level 0 is for what never ran.
const HOTTEST: u64 = 4;

/// One side's run.
pub(crate) struct Trail<'a> {
    pub profile: Option<&'a Profile>,
    /// The block that it is in.
    pub visit: Option<&'a Visit>,
}

/// Gives every block and arrow its count. Both panes share one scale.
pub(super) fn apply(scenes: &mut [Scene; 2], trails: &[Trail<'_>; 2]) {
    let counts = trails.iter().flat_map(|trail| trail.profile).flat_map(|profile| &profile.blocks);
    let most = counts.map(|&(_, count)| count).max().unwrap_or(1).max(2);
    // The scale is logarithmic, so that an outer loop is still warm beside its inner one.
    let log = |count: u64| u64::from(u128::from(count).saturating_pow(4).ilog2());
    let level = |count| if count == 0 { 0 } else { 1 + ((HOTTEST - 1) * log(count) + log(most) / 2) / log(most) };
    let heat = |count, is_current| Some(Heat { count, level: level(count), is_current });
    for (scene, Trail { profile, visit }) in scenes.iter_mut().zip(trails) {
        let entered: FxHashMap<Block, u64> = profile.iter().flat_map(|it| it.blocks.iter().copied()).collect();
        let taken: FxHashMap<Edge, u64> = profile.iter().flat_map(|it| it.edges.iter().copied()).collect();
        for drawn in &mut scene.blocks {
            let Some(block) = drawn.block() else { continue };
            drawn.heat = heat(entered.get(&block).copied().unwrap_or(0), visit.is_some_and(|it| it.block == block));
        }
        for arrow in scene.arrows.iter_mut().filter(|arrow| !arrow.edges.is_empty()) {
            let count = arrow.edges.iter().filter_map(|edge| taken.get(edge)).sum();
            arrow.heat = heat(count, visit.and_then(|it| it.edge).is_some_and(|edge| arrow.edges.contains(&edge)));
            arrow.label = format!("{}{}{count}×", arrow.label, if arrow.label.is_empty() { "" } else { " · " });
        }
    }
}
