//! Natural loops.

mod forest;
mod form;
mod roles;

pub use forest::{Loop, LoopForest};
pub use form::LoopForm;
