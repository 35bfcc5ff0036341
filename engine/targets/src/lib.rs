//! The targets that can be picked, and what instructions cost on them.

mod size;
mod table;
mod target;

pub use table::{NamedTarget, TARGETS};
pub use target::{Architecture, Target, TargetChoice};
