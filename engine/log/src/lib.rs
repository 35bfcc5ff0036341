//! Real LLVM's pass logs, as timelines.
//!
//! A [`Log`] is the text and an index of where each function is printed; making it reads no IR. An [`Importer`] then
//! reads the dumps of one function, matches each against the one before, and journals the difference, so that every
//! view treats the result like a recording of our own passes.

mod alignment;
mod banner;
mod excerpt;
mod import;
mod index;
mod passes;
mod text;

pub use alignment::{common_positions, differences};
pub use excerpt::{DIFF_PASS, of_sides};
pub use import::{Import, Importer, Sight, Source, Unread};
pub use index::{Census, Log};
pub use passes::our_name_for;
