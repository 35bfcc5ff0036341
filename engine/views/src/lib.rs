//! What the page and the command line show of a step: its picture, its diff, and what it did to the form of loops.

mod compare;
mod cost;
mod demangle;
mod diff;
mod execution;
mod explore;
mod form;
mod inquiry;
pub mod logs;
mod moves;
mod picture;
mod referee;
pub mod repro;
mod runs;
pub mod session;
mod spelling;
mod survey;
mod token;

pub use compare::{Contender, compare};
pub use diff::TextDiff;
pub use explore::id::{edge_id, id_of};
pub use form::*;
pub use moves::moves_at;
pub use picture::{Detail, Diagram, Easel, Sheet, graphs, outline, picture};
pub use referee::Referee;
pub use runs::{check_step, only_timeline, set_target};
