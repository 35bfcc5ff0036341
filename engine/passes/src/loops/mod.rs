//! Passes on loops.

pub(crate) mod lcssa;
pub(crate) mod rotate;
pub(crate) mod simplify;
