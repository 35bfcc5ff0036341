//! The targets that can be picked, and what instructions cost on them.

mod address;
mod choice;
mod cost;
mod cpus;
mod cycles;
mod hardware_loops;
mod immediates;
mod measured;
mod table;
mod target;
mod unrolling;

pub use choice::TargetChoice;
pub use cpus::Timing;
pub use hardware_loops::{HardwareLoopRule, LoopCounter};
pub use table::{NamedTarget, TARGETS};
pub use target::{Architecture, CostModel, Target};
pub use unrolling::Unrolling;
