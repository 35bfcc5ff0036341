//! The plain data that the page and the engine exchange.
//!
//! Everything here is ready to draw, so the page needs no part of the optimizer.
//! It travels as [bytes](wire) that do not describe themselves, so no field may be skipped, flattened or untagged.

mod banners;
mod case;
mod catalog;
mod check;
mod comparison;
mod course;
mod diff;
mod execution;
mod exercise;
mod explore;
mod glossary;
mod log;
mod loop_form;
mod message;
mod moves;
mod paste;
mod picture;
pub mod pipeline_text;
mod repro;
mod step_list;
pub mod wire;

pub use banners::*;
pub use case::*;
pub use catalog::*;
pub use check::*;
pub use comparison::*;
pub use course::*;
pub use diff::*;
pub use execution::*;
pub use exercise::*;
pub use explore::*;
pub use glossary::*;
pub use log::*;
pub use loop_form::*;
pub use message::*;
pub use moves::*;
pub use paste::*;
pub use picture::*;
pub use repro::*;
pub use step_list::*;
