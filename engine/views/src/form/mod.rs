//! The form of each loop at each step, and what each step broke or restored.
//!
//! Every state is examined afresh, so nothing here takes a pass's word for what it did.

mod findings;
mod state;
mod table;

use std::ops::RangeInclusive;

use backedge_protocol::{Finding, FormColumn, LoopForm};
use backedge_timeline::{Frame, Timeline};
use findings::findings_between;
pub use state::{CycleFacts, LoopFacts, LoopState, Property, StrandedHint, cycles};
use table::Column;

/// The most states in the checklist.
const COLUMNS: usize = 9;

/// What one step did to the loops, bad news first.
pub fn findings(frame: &Frame<'_>) -> Vec<Finding> {
    findings_between(&LoopState::new(frame.context, &frame.before), &LoopState::new(frame.context, &frame.after))
}

/// The findings of each of some consecutive steps, which count from 1. Each state is examined once, and none is copied.
pub fn findings_of_steps(timeline: Timeline<'_>, steps: RangeInclusive<usize>) -> impl Iterator<Item = Vec<Finding>> {
    let mut states = states(timeline, steps.start().saturating_sub(1)..=*steps.end());
    let mut previous = None;
    std::iter::from_fn(move || {
        let before = previous.take().or_else(|| states.next())?;
        Some(findings_between(&before, previous.insert(states.next()?)))
    })
}

/// The checklists of the loops, over the steps around `step`.
pub fn loop_form(timeline: Timeline<'_>, step: usize) -> LoopForm {
    let last = (step.saturating_sub(COLUMNS / 2) + COLUMNS - 1).min(timeline.step_count());
    let first = last.saturating_sub(COLUMNS - 1);
    let columns: Vec<Column> = (states(timeline, first..=last).zip(first..))
        .map(|(state, step)| {
            let remark = (step > 0).then(|| timeline.remark(timeline.entry_of_step(step)));
            let (pass, title) = remark.map_or(("", "input".to_owned()), |remark| (remark.pass, remark.title));
            Column { heading: FormColumn { step: step as u32, title }, pass, state }
        })
        .collect();
    table::table(&columns, step - first)
}

fn states(timeline: Timeline<'_>, steps: RangeInclusive<usize>) -> impl Iterator<Item = LoopState> {
    let mut cursor = timeline.cursor(*steps.start());
    steps.map(move |step| {
        if cursor.step() < step {
            cursor.advance();
        }
        LoopState::new(timeline.context, cursor.body())
    })
}
