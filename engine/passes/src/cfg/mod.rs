//! Passes on the control-flow graph.

pub(crate) mod break_critical_edges;
pub(crate) mod codegen_prepare;
pub(crate) mod common_destination;
pub(crate) mod fix_irreducible;
pub(crate) mod simplify;
pub(crate) mod thread;
pub(crate) mod unfold;
