//! A recorded run, and its steps as frames.
//!
//! Steps count from 1 within each function. State `n` is the function after step `n`, and state 0 is the input.

mod frame;
mod history;
mod imported;
mod recording;
mod wording;

pub use backedge_rewrite::{Mark, PassRun, STEP_LIMIT, Touched};
pub use frame::{Frame, Remark};
pub use recording::{Cursor, Entry, Recording, Timeline};
