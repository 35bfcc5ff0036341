//! The passes, and the table that lists them.

mod calls;
mod cfg;
mod combine;
mod copying;
mod instructions;
mod library;
mod loops;
mod memory;
mod missing;
mod moves;
mod options;
mod scalar;
mod settings;
mod table;

pub use calls::Callees;
pub use combine::combining_rules;
pub use missing::missing_pass_named;
pub use moves::{MOVES, Move, Place};
pub use options::{HISTORIC_BUGS, OPTIONS, options_from};
pub use settings::{InOpt, Parameter, Setting, Settings};
pub use table::{LOOP_FORM, PASSES, Pass, Trait, Transform, pass_named};
