//! The only way in which a pass changes a function.
//!
//! A pass reads through a [`View`], and either [applies](PassCx::apply) a step with an [`Editor`] or
//! [declines](PassCx::decline). The IR verifies after every step. The editor's operations keep phis, dominators, the
//! loop forest, branch weights and loop hints right, and write what they do to the [`Journal`].

mod editor;
mod journal;
mod log;
mod names;
mod options;
mod pass_context;
mod reason;
mod scribe;
mod shelf;
mod touched;
mod view;

pub use editor::{Cloned, Definitions, Editor, HintClash, HintPolicy, Rotation, Variable};
pub use journal::Journal;
pub use log::{Event, Log, Mark, Outcome, PassRun, STEP_LIMIT};
pub use names::Derived;
pub use options::Options;
pub use pass_context::{Inspector, PassCx};
pub use reason::{Reason, ReasonKind, Site, Word};
pub use scribe::Scribe;
pub use shelf::BorrowedStore;
pub use touched::Touched;
pub use view::View;
