//! Facts about a function's control flow: dominators, loops, and the form that each loop is in.
//!
//! [`Dominators`] and [`LoopForest`] have methods that bring them up to date after one edit, for the editor to call.

mod cycles;
mod dominators;
mod follower;
mod frequency;
mod hints;
mod loops;
mod post_dominators;
mod probability;
mod references;
mod region;
mod speculation;
mod traversal;
mod tree;
mod weights;

pub use cycles::*;
pub use dominators::Dominators;
pub use follower::{Follower, Reshaping};
pub use frequency::BlockFrequencies;
pub use hints::*;
pub use loops::*;
pub use post_dominators::PostDominators;
pub use probability::*;
pub use references::References;
pub use region::Region;
pub use speculation::*;
pub use traversal::*;
pub use weights::*;
