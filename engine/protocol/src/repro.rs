//! Turning a finding into a bug report: reducing the input, and exporting the case.

use serde::{Deserialize, Serialize};

use crate::{Cursor, Finding};

/// Something on the page that a reduction can keep.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aim {
    /// Bad news about a loop, from this step or the last one before it that has such news.
    Finding(Cursor, Finding),
    /// A step or a decline.
    Entry(Cursor),
    /// A step that changes behaviour.
    FailedCheck(Cursor),
    /// The point at which A and B part.
    Parting,
    /// A row of the comparison's table.
    Row { section: String, name: String },
}
