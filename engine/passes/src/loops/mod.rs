//! Passes on loops.

pub(crate) mod deletion;
pub(crate) mod hardware;
pub(crate) mod idiom;
pub(crate) mod induction;
pub(crate) mod indvars;
pub(crate) mod instsimplify;
pub(crate) mod interchange;
pub(crate) mod lcssa;
pub(crate) mod reduce;
pub(crate) mod rotate;
pub(crate) mod simplify;
pub(crate) mod simplifycfg;
pub(crate) mod unify_exits;
pub(crate) mod unroll;
pub(crate) mod unswitch;
