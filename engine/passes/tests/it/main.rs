//! IR in, the story out.

mod break_critical_edges;
mod codegen_prepare;
mod d5539;
mod d89479;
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
mod simplifycfg_branches;
mod simplifycfg_selects;
mod simplifycfg_switches;
mod simplifycfg_unreachable;
mod soak;
mod workloads;
