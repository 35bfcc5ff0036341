//! The targets that can be picked, and what instructions cost on them.

mod address;
mod choice;
mod cost;
mod cpus;
mod cycles;
mod immediates;
mod measured;
mod table;
mod target;

pub use choice::TargetChoice;
pub use cpus::Timing;
pub use table::{NamedTarget, TARGETS};
pub use target::{Architecture, CostModel, Target};
