//! What the user can find out about a run besides its steps: facts, histories, trees, and lines of their own text.

mod cards;
pub(crate) mod id;
mod ledger;
mod source;
mod trees;

pub(crate) use cards::{Inspector, name_of};
pub(crate) use ledger::Ledger;
pub(crate) use source::source_lines;
pub(crate) use trees::{dominator_trees, loop_trees};
