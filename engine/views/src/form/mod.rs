//! The form of each loop at each step, and what each step broke or restored.
//!
//! `tracker` follows the loops from state to state. It has the journal say where to look (`suspects`), but takes no
//! pass's word for what is there: `standing` examines a loop, and `findings` compares that with what it was. The
//! result is a `life` for each loop, which `chronicle` keeps for a recording and `lanes` lays out for the page.

mod chronicle;
mod epilogue;
mod findings;
mod harm;
mod hints;
mod identity;
mod lanes;
mod life;
mod properties;
mod standing;
mod state;
mod suspects;
mod tracker;

use backedge_protocol::Finding;
use backedge_timeline::Frame;
pub use chronicle::Chronicle;
pub(crate) use epilogue::{Epilogue, Verdict};
pub(crate) use hints::BACK_ON_THE_LATCH;
pub(crate) use life::Topic;
pub(crate) use properties::lack_of;
pub use properties::name_of;
pub use state::{CycleFacts, LoopFacts, LoopState, StrandedHint, cycles};
use tracker::Tracker;

/// What one step did to the loops, bad news first, from its two states alone. It examines every loop of both.
pub fn findings(frame: &Frame<'_>) -> Vec<Finding> {
    let mut tracker = Tracker::new(frame.context, &frame.before);
    let mut fuel = usize::MAX;
    tracker.work(frame.context, &frame.before, &mut fuel);
    tracker.begin_step(frame.context, &frame.after, None, frame.marks);
    tracker.work(frame.context, &frame.after, &mut fuel).unwrap_or_default()
}
