//! Turning a finding into a bug report.
//!
//! A [`Symptom`] is a finding in terms that outlast cuts to the input. A [`Witness`] runs passes on a module and says
//! which symptoms it saw, and a [`Reduction`] shrinks the module for as long as the witness still sees one.
//!
//! `command` says a case in `opt`'s words, on which `lit` and `markdown` build.

mod checks;
mod command;
mod differences;
mod lit;
mod markdown;
mod passes;
mod places;
mod reduction;
mod schedule;
mod shell;
mod sightings;
mod symptom;

pub(crate) use self::{command::Command, lit::lit_test, markdown::Report, passes::record};
pub use passes::OwnPasses;
pub use reduction::{Reduction, Witness};
pub use shell::shell_word;
pub use sightings::{Sighting, in_log};
pub use symptom::{Kind, Symptom};
