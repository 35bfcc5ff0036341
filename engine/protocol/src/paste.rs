//! What it took to read the user's text, and what that text suggests.

use serde::{Deserialize, Serialize};

use crate::TargetChoice;

/// What there is to say about the text of a case. Empty for a whole, modern module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PasteReport {
    pub repairs: Vec<RepairNote>,
    /// What the text's `RUN` lines ask for, unless the case has that already.
    pub offers: Vec<RunOffer>,
    /// If the text is a diff, its side after the change. Without passes both sides are shown; passes run on the other.
    pub side_after: Option<String>,
    /// Whether the pipeline has costs that differ only on x86, and the target is another.
    pub wants_x86: bool,
}

/// One kind of repair that was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RepairNote {
    /// The first line that needed it, from 1.
    pub line: Option<u32>,
    pub text: String,
}

/// The pipeline and target of a `RUN` line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunOffer {
    /// From 1.
    pub line: u32,
    pub pipeline: String,
    pub target: TargetChoice,
    /// Its passes and flags that Backedge does not have.
    pub left_out: Vec<String>,
}
