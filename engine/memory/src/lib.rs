//! What is known of memory: which accesses may overlap, what a call may touch, where a load's value comes from, and
//! which addresses can be read without trapping.
//!
//! Every query looks only a bounded distance, and answers "may" when it runs out. Two pointers are compared as they are
//! at one moment: an SSA value that both are computed from is taken to be the same in both.

mod address;
mod alias;
mod dependence;
mod dereferenceable;
mod effects;
mod escape;
mod globals;
mod location;
mod objects;
mod tags;

use backedge_analysis::Dominators;
use backedge_ir::{Body, Context};

pub use address::Address;
pub use alias::Alias;
pub use dependence::{Dependence, Reaching, SCAN_BUDGET};
pub use effects::Touch;
pub use escape::Escapes;
pub use globals::find_hidden_globals;
pub use location::{Extent, Location, Transfer};
pub use objects::Fresh;

/// A function to ask about.
#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub context: &'a Context,
    pub body: &'a Body,
    pub dominators: &'a Dominators,
    pub escapes: &'a Escapes,
}
