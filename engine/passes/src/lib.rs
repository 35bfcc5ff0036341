//! The passes, and the table that lists them.

mod cfg;
mod copying;
mod loops;
mod memory;
mod options;
mod scalar;
mod settings;
mod table;

pub use options::{HISTORIC_BUGS, OPTIONS, options_from};
pub use settings::{Parameter, Setting, Settings};
pub use table::{LOOP_FORM, PASSES, Pass, Transform, pass_named};
