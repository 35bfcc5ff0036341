//! Reading a pipeline of passes, and running it.

mod audit;
mod module;
mod nearest;
mod parse;
mod pipeline;
mod presets;
mod run;
mod syntax;

pub use audit::audit;
pub use backedge_passes::{
    HISTORIC_BUGS, InOpt, MOVES, Move, OPTIONS, PASSES, Parameter, Pass, Place, Setting, Settings, Trait, Transform,
    pass_named,
};
pub use module::Observers;
pub use nearest::nearest;
pub use pipeline::{Invocation, Pipeline, Stage};
pub use presets::{Preset, preset_named, presets};
pub use syntax::PipelineError;
