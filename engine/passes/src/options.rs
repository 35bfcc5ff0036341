//! The options that hold for a whole pipeline, written `options<name=value;...>`.

use backedge_rewrite::{HintPolicy, Options};
use backedge_targets::CostModel;

use crate::{Parameter, Settings};

const HINTS: Parameter = Parameter::choice::<HintPolicy>(
    "hints",
    "Where a loop hint goes when a pass splits its edge or adds a latch; all but keep are historic",
)
.own();

const COSTS: Parameter =
    Parameter::choice::<CostModel>("costs", "Which table prices the instructions; all but today are historic").own();

/// Every option.
pub const OPTIONS: &[Parameter] = &[HINTS, COSTS];

/// The options that bring back a fault of a released LLVM. The others were proposed or landed as fixes.
pub const HISTORIC_BUGS: &[&str] = &["hints=leave-behind", "hints=copy-always", "costs=cheap-bit-counts"];

/// The options that `settings` of [`OPTIONS`] stand for.
pub fn options_from(settings: &Settings) -> Options {
    Options { hints: settings.choice(&HINTS), costs: settings.choice(&COSTS) }
}
