//! What every user of a run needs: setting its target, and finding its timeline and a step.

use backedge_ir::Context;
use backedge_protocol::TargetChoice;
use backedge_timeline::{Recording, Timeline};

/// Writes the user's choice of target into the module.
pub fn set_target(context: &mut Context, TargetChoice { triple, cpu, features }: TargetChoice) {
    backedge_targets::TargetChoice { triple, cpu, features }.apply(context);
}

/// The timeline of a recording of one function.
pub fn only_timeline(recording: &Recording) -> Timeline<'_> {
    recording.timelines().next().expect("the recording is of one function")
}

/// Refuses a `step` past the `last` of the function that is printed as `function`.
pub fn check_step(step: usize, last: usize, function: &str) -> Result<(), String> {
    if step <= last { Ok(()) } else { Err(format!("there is no step {step}: the last step of {function} is {last}")) }
}
