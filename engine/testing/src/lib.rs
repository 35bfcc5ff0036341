//! What the tests of several crates share.

mod oracle;
mod random_cfg;

pub use oracle::*;
pub use random_cfg::random_cfg;
