//! The one table of passes, which feeds the pipeline parser, the help, the page and the manual.

use backedge_analysis::Loop;
use backedge_rewrite::PassCx;

use crate::{Callees, MOVES, Move, Parameter, Settings, calls, cfg, combine, loops, memory, scalar};

/// A pass, under LLVM's name.
#[derive(Debug)]
pub struct Pass {
    pub name: &'static str,
    pub summary: &'static str,
    pub parameters: &'static [Parameter],
    pub transform: Transform,
}

/// What a pass runs on.
#[derive(Clone, Copy, Debug)]
pub enum Transform {
    Function(fn(&mut PassCx<'_>, &Settings)),
    /// Is given LCSSA form, keeps it, and gives the loop back, since it may have a new header.
    Loop(fn(&mut PassCx<'_>, Loop, &Settings) -> Loop),
    /// Runs on a function after those that it calls.
    BottomUp(fn(&mut PassCx<'_>, Callees<'_>, &Settings)),
    /// Is made at one place, which the pipeline names. `opt` has no counterpart.
    Move(Move),
    /// A pass of LLVM that Backedge lacks, and skips.
    Missing,
}

const LOOP_SIMPLIFY: Pass = Pass {
    name: "loop-simplify",
    summary: "Gives each loop a preheader, a single latch and dedicated exits",
    parameters: &[],
    transform: Transform::Function(loops::simplify::run),
};

const LCSSA: Pass = Pass {
    name: "lcssa",
    summary: "Passes each value that leaves a loop through a phi in an exit block",
    parameters: &[],
    transform: Transform::Function(loops::lcssa::run),
};

/// The passes that establish the form that loop passes are given.
pub static LOOP_FORM: [Pass; 2] = [LOOP_SIMPLIFY, LCSSA];

/// Every pass.
pub static PASSES: &[Pass] = &[
    Pass {
        name: "mem2reg",
        summary: "Turns local variables in memory into SSA values and phis",
        parameters: &[],
        transform: Transform::Function(scalar::mem2reg::run),
    },
    Pass {
        name: "sroa",
        summary: "Splits local structs and arrays into their parts, and turns those into SSA values",
        parameters: memory::sroa::PARAMETERS,
        transform: Transform::Function(memory::sroa::run),
    },
    Pass {
        name: "instsimplify",
        summary: "Replaces instructions that equal a constant or an existing value",
        parameters: &[],
        transform: Transform::Function(scalar::instsimplify::run),
    },
    Pass {
        name: "instcombine",
        summary: "Rewrites instructions into fewer, cheaper or canonical ones, one named rule at a time",
        parameters: combine::PARAMETERS,
        transform: Transform::Function(combine::run),
    },
    Pass {
        name: "dce",
        summary: "Deletes instructions that have no use and no effect",
        parameters: &[],
        transform: Transform::Function(scalar::dce::run),
    },
    Pass {
        name: "adce",
        summary: "Deletes all that no effect depends on, dead cycles and branches included",
        parameters: &[],
        transform: Transform::Function(scalar::adce::run),
    },
    Pass {
        name: "sccp",
        summary: "Propagates constants and ranges along only the edges that can be taken",
        parameters: &[],
        transform: Transform::Function(scalar::sccp::run),
    },
    Pass {
        name: "reassociate",
        summary: "Regroups sums and products so that constants and invariant operands come together",
        parameters: &[],
        transform: Transform::Function(scalar::reassociate::run),
    },
    Pass {
        name: "tailcallelim",
        summary: "Marks tail calls, and turns tail recursion into a loop",
        parameters: &[],
        transform: Transform::Function(scalar::tail_calls::run),
    },
    Pass {
        name: "inline",
        summary: "Replaces calls by copies of their callees, callees first",
        parameters: calls::inline::PARAMETERS,
        transform: Transform::BottomUp(calls::inline::run),
    },
    Pass {
        name: "always-inline",
        summary: "Inlines only the calls that alwaysinline demands",
        parameters: &[],
        transform: Transform::BottomUp(calls::inline::run_mandatory),
    },
    Pass {
        name: "function-attrs",
        summary: "Notes what a function cannot do, such as write memory or unwind, for its callers to use",
        parameters: calls::attributes::PARAMETERS,
        transform: Transform::BottomUp(calls::attributes::run),
    },
    Pass {
        name: "lower-constant-intrinsics",
        summary: "Answers llvm.is.constant and llvm.objectsize with what is known by now",
        parameters: &[],
        transform: Transform::Function(scalar::lower_constant_intrinsics::run),
    },
    Pass {
        name: "lower-expect",
        summary: "Turns llvm.expect into branch weights",
        parameters: &[],
        transform: Transform::Function(scalar::lower_expect::run),
    },
    Pass {
        name: "simplifycfg",
        summary: "Removes needless blocks and branches, joins tests, and turns small ifs into selects",
        parameters: cfg::simplify::PARAMETERS,
        transform: Transform::Function(cfg::simplify::run),
    },
    Pass {
        name: "codegenprepare",
        summary: "Readies the IR for code generation: removes empty blocks, sinks compares, guards slow bit counts",
        parameters: &[],
        transform: Transform::Function(cfg::codegen_prepare::run),
    },
    Pass {
        name: "jump-threading",
        summary: "Leads a path on which a branch is known round that branch, through a copy of its block",
        parameters: cfg::thread::PARAMETERS,
        transform: Transform::Function(cfg::thread::run),
    },
    Pass {
        name: "correlated-propagation",
        summary: "Uses what earlier branches say of a value to settle tests and pick cheaper operations",
        parameters: &[],
        transform: Transform::Function(scalar::correlated::run),
    },
    Pass {
        name: "simple-loop-unswitch",
        summary: "Moves a test that is the same on every trip out of the loop, copying the loop if need be",
        parameters: loops::unswitch::PARAMETERS,
        transform: Transform::Loop(loops::unswitch::run),
    },
    Pass {
        name: "spec-phis",
        summary: "Copies the users of a phi into its predecessors, where its constants become immediates",
        parameters: scalar::spec_phis::PARAMETERS,
        transform: Transform::Function(scalar::spec_phis::run),
    },
    Pass {
        name: "break-crit-edges",
        summary: "Puts a new block on every critical edge",
        parameters: &[],
        transform: Transform::Function(cfg::break_critical_edges::run),
    },
    Pass {
        name: "early-cse",
        summary: "Reuses equal computations and loads in one quick walk",
        parameters: memory::early_cse::PARAMETERS,
        transform: Transform::Function(memory::early_cse::run),
    },
    Pass {
        name: "dse",
        summary: "Deletes stores that nothing can read",
        parameters: &[],
        transform: Transform::Function(memory::dse::run),
    },
    Pass {
        name: "memcpyopt",
        summary: "Shortens chains of copies, and makes memsets of runs of stores",
        parameters: &[],
        transform: Transform::Function(memory::memcpyopt::run),
    },
    Pass {
        name: "mldst-motion",
        summary: "Sinks the stores of both arms of a diamond into one below them",
        parameters: memory::merge_stores::PARAMETERS,
        transform: Transform::Function(memory::merge_stores::run),
    },
    Pass {
        name: "gvn",
        summary: "Reuses values and loads that are already known, on every path or on all but one",
        parameters: memory::gvn::PARAMETERS,
        transform: Transform::Function(memory::gvn::run),
    },
    LOOP_SIMPLIFY,
    LCSSA,
    Pass {
        name: "licm",
        summary: "Hoists invariant code out of a loop, sinks what is used only after it, and keeps memory in registers",
        parameters: memory::licm::PARAMETERS,
        transform: Transform::Loop(memory::licm::run),
    },
    Pass {
        name: "fix-irreducible",
        summary: "Turns each irreducible cycle into a natural loop",
        parameters: &[],
        transform: Transform::Function(cfg::fix_irreducible::run),
    },
    Pass {
        name: "unify-loop-exits",
        summary: "Gives each loop a single exit block",
        parameters: &[],
        transform: Transform::Function(loops::unify_exits::run),
    },
    Pass {
        name: "indvars",
        summary: "Widens counters, computes exit values, and folds and rewrites exit tests",
        parameters: loops::indvars::PARAMETERS,
        transform: Transform::Loop(loops::indvars::run),
    },
    Pass {
        name: "loop-idiom",
        summary: "Turns loops of stores into memset, memcpy or memmove, and bit counting into ctlz or cttz",
        parameters: &[],
        transform: Transform::Loop(loops::idiom::run),
    },
    Pass {
        name: "loop-deletion",
        summary: "Deletes loops that leave no trace, and back edges that are never taken",
        parameters: &[],
        transform: Transform::Loop(loops::deletion::run),
    },
    Pass {
        name: "loop-interchange",
        summary: "Swaps a loop with the one inside it, so that memory is walked in order",
        parameters: loops::interchange::PARAMETERS,
        transform: Transform::Loop(loops::interchange::run),
    },
    Pass {
        name: "loop-unroll-full",
        summary: "Replaces a loop of few trips by a copy of each, or peels its first trips off",
        parameters: loops::unroll::FULL_PARAMETERS,
        transform: Transform::Loop(loops::unroll::run_full),
    },
    Pass {
        name: "loop-unroll",
        summary: "Unrolls fully or in part, with a remainder loop if need be, as the target or a hint asks",
        parameters: loops::unroll::PARAMETERS,
        transform: Transform::Loop(loops::unroll::run),
    },
    Pass {
        name: "loop-reduce",
        summary: "Replaces multiples of a counter by counters that only add",
        parameters: loops::reduce::PARAMETERS,
        transform: Transform::Loop(loops::reduce::run),
    },
    Pass {
        name: "hardware-loops",
        summary: "Hands the counting of trips to the processor, on targets that can",
        parameters: loops::hardware::PARAMETERS,
        transform: Transform::Function(loops::hardware::run),
    },
    Pass {
        name: "loop-instsimplify",
        summary: "instsimplify on one loop, keeping LCSSA form",
        parameters: &[],
        transform: Transform::Loop(loops::instsimplify::run),
    },
    Pass {
        name: "loop-simplifycfg",
        summary: "Merges blocks and folds constant branches inside one loop",
        parameters: loops::simplifycfg::PARAMETERS,
        transform: Transform::Loop(loops::simplifycfg::run),
    },
    Pass {
        name: "loop-rotate",
        summary: "Moves a loop's exit test from the header to the latch, behind a guard",
        parameters: loops::rotate::PARAMETERS,
        transform: Transform::Loop(loops::rotate::run),
    },
];

/// Older names, each with the current one.
const ALIASES: &[(&str, &str)] = &[("loop-unswitch", "simple-loop-unswitch")];

/// The pass or move that a pipeline calls `name`.
pub fn pass_named(name: &str) -> Option<&'static Pass> {
    let name = ALIASES.iter().find(|&&(alias, _)| alias == name).map_or(name, |&(_, current)| current);
    PASSES.iter().chain(&MOVES).find(|pass| pass.name == name)
}
