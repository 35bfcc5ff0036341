//! The meaning of pure instructions and intrinsics, and the constant folder that stands on it.
//!
//! [`Operation::eval`] is the only place that says what an instruction computes. The folder and the interpreter differ
//! only in their [`Environment`]: what `undef` turns out to be, and what is known of memory.

mod address;
mod aggregate;
mod cast;
mod datum;
mod eval;
mod float;
mod fold;
mod integer;
mod intrinsic;
mod load;
mod operation;

pub use address::{Step, steps};
pub use datum::{Datum, MAX_ELEMENTS, Pointer, Provenance};
pub use eval::{Environment, Fault};
pub use float::{float_from_f64, float_to_f64};
pub use fold::{Folder, constant_offset, fold, fold_operation, split_address};
pub use load::fold_load;
pub use operation::{Operation, Scalar};
