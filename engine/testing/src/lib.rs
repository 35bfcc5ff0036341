//! What the tests of several crates share.

mod corpus;
mod oracle;
mod random_cfg;

pub use corpus::*;
pub use oracle::*;
pub use random_cfg::random_cfg;
