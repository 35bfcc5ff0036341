//! IR in, the story out.

mod break_critical_edges;
mod harness;
mod hint_rules;
mod lcssa;
mod loop_rotate;
mod loop_simplify;
mod mem2reg;
mod properties;
mod scalar;
mod simplifycfg;
mod workloads;
