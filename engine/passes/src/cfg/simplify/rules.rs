//! The parameters of `simplifycfg`. Those that LLVM has keep its names and defaults.

use backedge_analysis::branch_weights;
use backedge_ir::{Block, Edge};
use backedge_rewrite::View;
use strum::{EnumString, VariantNames};

use crate::{Parameter, Settings};

/// Whether a branch inside a loop is turned into selects as readily as any other.
#[derive(Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum InLoops {
    Speculate,
    /// Less readily if a short walk up from the branch meets a loop header, as D89479 proposed.
    HeaderWalk,
    /// Less readily if the loop forest says that it is in a loop.
    LoopInfo,
}

macro_rules! rules {
    ($($field:ident: $ty:ty = $kind:ident $(::<$among:ty>)? ($($argument:expr),*) $(.$in_opt:ident($($option:expr)?))?;)*) => {
        pub(super) struct Rules { $(pub $field: $ty),* }

        pub(crate) const PARAMETERS: &[Parameter] =
            &[$(Parameter::$kind $(::<$among>)? ($($argument),*) $(.$in_opt($($option)?))?),*];

        impl Rules {
            pub fn new(settings: &Settings) -> Self {
                let [$($field),*] = PARAMETERS else { unreachable!("each field is a parameter") };
                Self { $($field: settings.$kind($field)),* }
            }
        }
    };
}

rules! {
    bonus_insts: u32 = number("bonus-inst-threshold", 1, "How many instructions besides its test a block may copy up when two tests are joined");
    forward_switch_value: bool = flag("forward-switch-cond", false, "Give phis the value that a switch tests in place of equal constants");
    switch_to_range: bool = flag("switch-range-to-icmp", false, "Turn a switch on one run of values into a range check");
    switch_to_arithmetic: bool = flag("switch-to-arithmetic", false, "Turn a switch that picks constants into a formula or a bit mask");
    switch_to_lookup: bool = flag("switch-to-lookup", false, "Turn a switch that picks constants into a load from a table");
    keep_loops: bool = flag("keep-loops", true, "Keep empty blocks that join several edges at a loop header");
    hoist_common: bool = flag("hoist-common-insts", false, "Hoist what all successors start with, even if they go on differently");
    _masked_accesses: bool = flag("hoist-loads-stores-with-cond-faulting", false, "No effect: none of the targets has conditional loads and stores");
    sink_common: bool = flag("sink-common-insts", false, "Sink what all predecessors end with");
    speculate_blocks: bool = flag("speculate-blocks", true, "Run cheap conditional blocks on both paths, so that branches become selects");
    simplify_branches: bool = flag("simplify-cond-branch", true, "Join, thread and fold conditional branches");
    speculate_unpredictables: bool = flag("speculate-unpredictables", false, "Spend more to remove a branch marked !unpredictable");
    fork_budget: u32 = number("two-entry-phi-node-folding-threshold", 4, "What the arms of an if may cost when its phis become selects").by_option("two-entry-phi-node-folding-threshold");
    block_budget: u32 = number("phi-node-folding-threshold", 2, "What one speculated instruction may cost, and what its selects may").by_option("phi-node-folding-threshold");
    one_expensive_inst: bool = flag("speculate-one-expensive-inst", true, "Let an instruction that is alone in the arms exceed the budget").by_option("speculate-one-expensive-inst");
    use_weights: bool = flag("use-branch-weights", true, "Keep a branch whose weights say that it skips the work 99% of the time").own();
    in_loops: InLoops = choice::<InLoops>("in-loops", "How to tell that an if is in a loop, where it then has to cost under half the budget").own();
}

impl Rules {
    /// Whether the weights say that `edge` is taken at least 99% of the time.
    pub fn is_predictable(&self, view: &View<'_>, edge: Edge) -> bool {
        let Some(weights) = branch_weights(view.context(), view.body(), edge.from) else { return false };
        let total: u64 = weights.iter().copied().map(u64::from).sum();
        let is_lopsided = total > 0 && u64::from(weights[edge.index as usize]) * 100 >= total * 99;
        self.use_weights && is_lopsided && !is_unpredictable(view, edge.from)
    }
}

pub(super) fn is_unpredictable(view: &View<'_>, block: Block) -> bool {
    let branch = view.body().terminator(block);
    view.context().attached(view.body()[branch].attachments, backedge_ir::sym::UNPREDICTABLE).is_some()
}
