//! IR in, the story out.

mod break_critical_edges;
mod d5539;
mod gvn;
mod gvn_loads;
mod harness;
mod hint_rules;
mod hubs;
mod lcssa;
mod loop_cleanups;
mod loop_rotate;
mod loop_simplify;
mod mem2reg;
mod outcome;
mod properties;
mod scalar;
mod simplifycfg;
mod soak;
mod workloads;
