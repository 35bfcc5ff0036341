//! What the tests of several crates share.

mod oracle;

pub use oracle::*;
