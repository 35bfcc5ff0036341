//! What the tests of several crates share.

mod corpus;
mod oracle;
mod random_cfg;
mod random_counters;

pub use corpus::*;
pub use oracle::*;
pub use random_cfg::random_cfg;
pub use random_counters::random_counters;
