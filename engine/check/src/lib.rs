//! Tests that a transform kept a function's meaning, by running both versions on generated inputs.
//!
//! The test is refinement: wherever the original is defined, the new version must give the same result, make the same
//! calls, leave the same memory visible and end just as the original does. A check is deterministic, and a
//! [`Verdict`] claims no more than the runs show.

mod change;
mod coverage;
mod generate;
mod modules;
mod refinement;
mod scout;
mod search;
mod verdict;

use backedge_interpreter::Program;
use backedge_ir::{Body, Context, Global};
pub use change::Change;
pub use generate::{plain_input, sample_inputs};
pub use modules::{FunctionVerdict, check_modules};
pub use scout::Scout;
pub use search::{Check, Effort};
pub use verdict::{Cause, Counterexample, Verdict};

/// One version of a function, among the functions that it may call.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub program: &'a Program<'a>,
    pub function: Global,
}

impl<'a> Side<'a> {
    /// The function's definition.
    pub fn body(self) -> &'a Body {
        self.program.body(self.function).expect("a side has the body of its function")
    }
}

/// Two states of one body, such as those around a step.
pub struct Step<'a> {
    programs: [Program<'a>; 2],
    function: Global,
}

impl<'a> Step<'a> {
    /// Calls run the bodies in `others`, which may be in any state and may include this function's own. A function
    /// that has none there is taken as unknown.
    pub fn new(context: &'a Context, before: &'a Body, after: &'a Body, others: &'a [Body]) -> Self {
        Self {
            programs: [before, after].map(|body| Program::new(context, others.iter().chain([body]))),
            function: before.function(),
        }
    }

    /// Before and after.
    pub fn sides(&self) -> [Side<'_>; 2] {
        self.programs.each_ref().map(|program| Side { program, function: self.function })
    }

    /// A check that has yet to run. It borrows nothing, so each slice may be given a new `Step` of the same states.
    pub fn start(&self, effort: Effort) -> Check {
        let [before, after] = self.sides();
        Check::new(self.sides(), Change::between_states(before.program.context, before.body(), after.body()), effort)
    }

    /// Checks it in one go.
    pub fn check(&self, effort: Effort) -> Verdict {
        self.start(effort).finish(self.sides())
    }
}
