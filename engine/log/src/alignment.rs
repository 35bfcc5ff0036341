//! The engine's one use of Myers' algorithm. It works on numbers, since each type of item would cost 40 KB of code.

use similar::{Algorithm, DiffOp, capture_diff_slices};

/// How to get from `old` to `new`.
#[inline(never)]
pub fn differences(old: &[u64], new: &[u64]) -> Vec<DiffOp> {
    capture_diff_slices(Algorithm::Myers, old, new)
}

/// The positions that a longest common subsequence pairs.
pub fn common_positions(old: &[u64], new: &[u64]) -> impl Iterator<Item = (usize, usize)> + use<> {
    let equal = differences(old, new).into_iter().filter(|operation| matches!(operation, DiffOp::Equal { .. }));
    equal.flat_map(|equal| equal.old_range().zip(equal.new_range()))
}
