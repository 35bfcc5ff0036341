//! The passes, and the table that lists them.

mod cfg;
mod loops;
mod scalar;
mod settings;
mod table;

pub use settings::{Parameter, Setting, Settings};
pub use table::{LOOP_FORM, PASSES, Pass, Transform, pass_named};
