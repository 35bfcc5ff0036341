//! Reading a pipeline of passes, and running it.

mod audit;
mod parse;
mod pipeline;
mod run;
mod syntax;

pub use audit::audit;
pub use backedge_passes::{PASSES, Parameter, Pass, Setting, Settings, Transform, pass_named};
pub use pipeline::{Invocation, Pipeline, Stage};
pub use run::Watcher;
pub use syntax::PipelineError;
