//! Lines up two runs, so that a block which only one of them goes through stands out as a gap in the other.

use backedge_interpreter::Walk;
use backedge_ir::{Block, Global};
use cranelift_entity::SecondaryMap;

/// A position among each side's visits, or `None` where that side waits.
pub(super) type Moment = [Option<usize>; 2];

/// A side goes on alone through a block that it has more visits left to than the other. A longest common subsequence
/// would not do: the trips of a loop look alike, so it might pair a trip with a later one.
pub(super) fn align(walks: &[Walk; 2], function: Global) -> Vec<Moment> {
    let mut left: [SecondaryMap<Block, u64>; 2] = Default::default();
    for (left, walk) in left.iter_mut().zip(walks) {
        for &(block, count) in walk.outcome.profile(function).iter().flat_map(|profile| &profile.blocks) {
            left[block] = count;
        }
    }
    let (mut moments, mut next) = (Vec::new(), [0, 0]);
    loop {
        let blocks = [0, 1].map(|side| walks[side].visits.get(next[side]).map(|visit| visit.block));
        if blocks == [None, None] || (0..2).any(|side| blocks[side].is_none() && walks[side].is_cut_short) {
            return moments;
        }
        let is_extra = [0, 1].map(|side| blocks[side].is_some_and(|block| left[side][block] > left[1 - side][block]));
        let waits = |side: usize| blocks[0] != blocks[1] && is_extra[1 - side] && !is_extra[side];
        let entered = [0, 1].map(|side| blocks[side].filter(|_| !waits(side)));
        moments.push([0, 1].map(|side| {
            left[side][entered[side]?] -= 1;
            next[side] += 1;
            Some(next[side] - 1)
        }));
    }
}
