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
    pub traits: &'static [Trait],
}

/// What other code has to know of a few passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trait {
    /// It asks whether a function [is named once](backedge_ir::GlobalData::is_named_once) in the whole input.
    CountsCallers,
    /// In LLVM it is a module pass.
    OnModuleInOpt,
    /// In LLVM it is a function pass, and so stands outside `loop(...)`.
    OnFunctionInOpt,
    /// In LLVM it needs `loop-mssa(...)`.
    NeedsMemorySsa,
    /// In LLVM it cannot stand in `loop-mssa(...)`.
    LosesMemorySsa,
    /// `opt` crashes on it unless the profile summary has been computed.
    NeedsProfileSummary,
    /// LLVM has not had it since this version.
    RemovedIn(u32),
}

impl Pass {
    /// A row starts from this, and states what differs.
    pub(crate) const PLAIN: Self =
        Self { name: "", summary: "", parameters: &[], transform: Transform::Missing, traits: &[] };

    /// Whether its row lists `wanted`.
    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }
}

/// No two passes share a name.
impl PartialEq for Pass {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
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
    transform: Transform::Function(loops::simplify::run),
    ..Pass::PLAIN
};

const LCSSA: Pass = Pass {
    name: "lcssa",
    summary: "Passes each value that leaves a loop through a phi in an exit block",
    transform: Transform::Function(loops::lcssa::run),
    ..Pass::PLAIN
};

/// The passes that establish the form that loop passes are given.
pub static LOOP_FORM: [Pass; 2] = [LOOP_SIMPLIFY, LCSSA];

/// Every pass.
pub static PASSES: &[Pass] = &[
    Pass {
        name: "mem2reg",
        summary: "Turns local variables in memory into SSA values and phis",
        transform: Transform::Function(scalar::mem2reg::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "sroa",
        summary: "Splits local structs and arrays into their parts, and turns those into SSA values",
        parameters: memory::sroa::PARAMETERS,
        transform: Transform::Function(memory::sroa::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "instsimplify",
        summary: "Replaces instructions that equal a constant or an existing value",
        transform: Transform::Function(scalar::instsimplify::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "instcombine",
        summary: "Rewrites instructions into fewer, cheaper or canonical ones, one named rule at a time",
        parameters: combine::PARAMETERS,
        transform: Transform::Function(combine::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "dce",
        summary: "Deletes instructions that have no use and no effect",
        transform: Transform::Function(scalar::dce::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "adce",
        summary: "Deletes all that no effect depends on, dead cycles and branches included",
        transform: Transform::Function(scalar::adce::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "sccp",
        summary: "Propagates constants and ranges along only the edges that can be taken",
        transform: Transform::Function(scalar::sccp::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "reassociate",
        summary: "Regroups sums and products so that constants and invariant operands come together",
        transform: Transform::Function(scalar::reassociate::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "tailcallelim",
        summary: "Marks tail calls, and turns tail recursion into a loop",
        transform: Transform::Function(scalar::tail_calls::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "inline",
        summary: "Replaces calls by copies of their callees, callees first",
        parameters: calls::inline::PARAMETERS,
        transform: Transform::BottomUp(calls::inline::run),
        traits: &[Trait::CountsCallers],
    },
    Pass {
        name: "always-inline",
        summary: "Inlines only the calls that alwaysinline demands",
        transform: Transform::BottomUp(calls::inline::run_mandatory),
        traits: &[Trait::OnModuleInOpt],
        ..Pass::PLAIN
    },
    Pass {
        name: "function-attrs",
        summary: "Notes what a function cannot do, such as write memory or unwind, for its callers to use",
        parameters: calls::attributes::PARAMETERS,
        transform: Transform::BottomUp(calls::attributes::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "lower-constant-intrinsics",
        summary: "Answers llvm.is.constant and llvm.objectsize with what is known by now",
        transform: Transform::Function(scalar::lower_constant_intrinsics::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "lower-expect",
        summary: "Turns llvm.expect into branch weights",
        transform: Transform::Function(scalar::lower_expect::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "simplifycfg",
        summary: "Removes needless blocks and branches, joins tests, and turns small ifs into selects",
        parameters: cfg::simplify::PARAMETERS,
        transform: Transform::Function(cfg::simplify::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "codegenprepare",
        summary: "Readies the IR for code generation: removes empty blocks, sinks compares, guards slow bit counts",
        transform: Transform::Function(cfg::codegen_prepare::run),
        traits: &[Trait::NeedsProfileSummary],
        ..Pass::PLAIN
    },
    Pass {
        name: "jump-threading",
        summary: "Leads a path on which a branch is known round that branch, through a copy of its block",
        parameters: cfg::thread::PARAMETERS,
        transform: Transform::Function(cfg::thread::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "correlated-propagation",
        summary: "Uses what earlier branches say of a value to settle tests and pick cheaper operations",
        transform: Transform::Function(scalar::correlated::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "simple-loop-unswitch",
        summary: "Moves a test that is the same on every trip out of the loop, copying the loop if need be",
        parameters: loops::unswitch::PARAMETERS,
        transform: Transform::Loop(loops::unswitch::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "spec-phis",
        summary: "Copies the users of a phi into its predecessors, where its constants become immediates",
        parameters: scalar::spec_phis::PARAMETERS,
        transform: Transform::Function(scalar::spec_phis::run),
        traits: &[Trait::RemovedIn(13)],
    },
    Pass {
        name: "break-crit-edges",
        summary: "Puts a new block on every critical edge",
        transform: Transform::Function(cfg::break_critical_edges::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "early-cse",
        summary: "Reuses equal computations and loads in one quick walk",
        parameters: memory::early_cse::PARAMETERS,
        transform: Transform::Function(memory::early_cse::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "dse",
        summary: "Deletes stores that nothing can read",
        transform: Transform::Function(memory::dse::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "memcpyopt",
        summary: "Shortens chains of copies, and makes memsets of runs of stores",
        transform: Transform::Function(memory::memcpyopt::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "mldst-motion",
        summary: "Sinks the stores of both arms of a diamond into one below them",
        parameters: memory::merge_stores::PARAMETERS,
        transform: Transform::Function(memory::merge_stores::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "gvn",
        summary: "Reuses values and loads that are already known, on every path or on all but one",
        parameters: memory::gvn::PARAMETERS,
        transform: Transform::Function(memory::gvn::run),
        ..Pass::PLAIN
    },
    LOOP_SIMPLIFY,
    LCSSA,
    Pass {
        name: "licm",
        summary: "Hoists invariant code out of a loop, sinks what is used only after it, and keeps memory in registers",
        parameters: memory::licm::PARAMETERS,
        transform: Transform::Loop(memory::licm::run),
        traits: &[Trait::NeedsMemorySsa],
    },
    Pass {
        name: "fix-irreducible",
        summary: "Turns each irreducible cycle into a natural loop",
        transform: Transform::Function(cfg::fix_irreducible::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "unify-loop-exits",
        summary: "Gives each loop a single exit block",
        transform: Transform::Function(loops::unify_exits::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "indvars",
        summary: "Widens counters, computes exit values, and folds and rewrites exit tests",
        parameters: loops::indvars::PARAMETERS,
        transform: Transform::Loop(loops::indvars::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "loop-idiom",
        summary: "Turns loops of stores into memset, memcpy or memmove, and bit counting into ctlz or cttz",
        transform: Transform::Loop(loops::idiom::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "loop-deletion",
        summary: "Deletes loops that leave no trace, and back edges that are never taken",
        transform: Transform::Loop(loops::deletion::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "loop-interchange",
        summary: "Swaps a loop with the one inside it, so that memory is walked in order",
        parameters: loops::interchange::PARAMETERS,
        transform: Transform::Loop(loops::interchange::run),
        traits: &[Trait::LosesMemorySsa],
    },
    Pass {
        name: "loop-unroll-full",
        summary: "Replaces a loop of few trips by a copy of each, or peels its first trips off",
        parameters: loops::unroll::FULL_PARAMETERS,
        transform: Transform::Loop(loops::unroll::run_full),
        traits: &[Trait::CountsCallers, Trait::LosesMemorySsa],
    },
    Pass {
        name: "loop-unroll",
        summary: "Unrolls fully or in part, with a remainder loop if need be, as the target or a hint asks",
        parameters: loops::unroll::PARAMETERS,
        transform: Transform::Loop(loops::unroll::run),
        traits: &[Trait::CountsCallers, Trait::OnFunctionInOpt],
    },
    Pass {
        name: "loop-reduce",
        summary: "Replaces multiples of a counter by counters that only add",
        parameters: loops::reduce::PARAMETERS,
        transform: Transform::Loop(loops::reduce::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "hardware-loops",
        summary: "Hands the counting of trips to the processor, on targets that can",
        parameters: loops::hardware::PARAMETERS,
        transform: Transform::Function(loops::hardware::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "loop-instsimplify",
        summary: "instsimplify on one loop, keeping LCSSA form",
        transform: Transform::Loop(loops::instsimplify::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "loop-simplifycfg",
        summary: "Merges blocks and folds constant branches inside one loop",
        parameters: loops::simplifycfg::PARAMETERS,
        transform: Transform::Loop(loops::simplifycfg::run),
        ..Pass::PLAIN
    },
    Pass {
        name: "loop-rotate",
        summary: "Moves a loop's exit test from the header to the latch, behind a guard",
        parameters: loops::rotate::PARAMETERS,
        transform: Transform::Loop(loops::rotate::run),
        ..Pass::PLAIN
    },
];

/// Older names, each with the current one.
const ALIASES: &[(&str, &str)] = &[("loop-unswitch", "simple-loop-unswitch")];

/// The pass or move that a pipeline calls `name`.
pub fn pass_named(name: &str) -> Option<&'static Pass> {
    let name = ALIASES.iter().find(|&&(alias, _)| alias == name).map_or(name, |&(_, current)| current);
    PASSES.iter().chain(&MOVES).find(|pass| pass.name == name)
}
