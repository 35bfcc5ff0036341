//! Runs LLVM IR as the Language Reference describes it, and reports undefined behaviour at its instruction.
//!
//! A [`Program`] decodes each function when it is first called. A run owns its memory and its stack of frames, touches
//! nothing of the host, and depends only on its [`Input`] and [`Limits`].

mod aliasing;
mod code;
mod encoding;
mod input;
mod library;
mod machine;
mod memory;
mod outcome;
mod program;
mod show;
mod walk;

pub use backedge_semantics::{Datum, Pointer, Scalar};
pub use input::{Extent, Input, Patch, SHARED_BUFFERS, Source, Style, Surroundings};
pub use machine::{Limits, Watch};
pub use memory::{Byte, Region};
pub use outcome::{Contents, Counts, Doubts, Ending, Event, Lapse, Outcome, Profile, Read};
pub use program::Program;
pub use walk::{PhiInput, Visit, Walk};
