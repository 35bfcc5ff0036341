//! Passes on loops.

pub(crate) mod instsimplify;
pub(crate) mod lcssa;
pub(crate) mod rotate;
pub(crate) mod simplify;
pub(crate) mod simplifycfg;
pub(crate) mod unify_exits;
pub(crate) mod unswitch;
