//! Natural loops.

mod exits;
mod forest;
mod form;
mod property;
mod roles;

pub use forest::{Loop, LoopForest};
pub use form::LoopForm;
pub use property::Property;
