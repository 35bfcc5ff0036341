//! The list of steps, and its filters.

use serde::{Deserialize, Serialize};

use crate::Cursor;

/// Which steps and declines are listed and stepped through.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sieve {
    pub pass: Option<String>,
    /// One of [`Sifted::loops`]; the loops inside it count as part of it.
    pub in_loop: Option<u32>,
    /// Only steps that add or remove a block or an edge.
    pub changes_cfg: bool,
    /// Only steps that did something to the form of a loop.
    pub has_finding: bool,
    pub hides_declines: bool,
    /// Each run of a pass is shown as one step.
    pub whole_passes: bool,
}

impl Sieve {
    /// Whether it can leave out a step.
    pub fn is_narrow(&self) -> bool {
        self.pass.is_some() || self.in_loop.is_some() || self.changes_cfg || self.has_finding
    }
}

/// What a [`Sieve`] let through, and what else it could ask for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sifted {
    /// The one that was asked for, without any pass or loop that this run does not have.
    pub sieve: Sieve,
    /// The steps to stop at, in order; `None` for all.
    pub stops: Option<Vec<u32>>,
    /// The passes that took or declined a step, by name, with how many steps they took.
    pub passes: Vec<(String, u32)>,
    /// The loops, each with its header's name.
    pub loops: Vec<(u32, String)>,
}

/// Where a scene stands in the list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Listing {
    /// Its row, or the nearest one above if it is not listed.
    pub row: u32,
    /// How many rows there are.
    pub length: u32,
    /// Goes up whenever the rows change: a long list opens only the groups around the scene.
    pub edition: u32,
}

/// A stretch of the list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowWindow {
    /// The position of the first row in the whole list.
    pub start: u32,
    /// Each with the number of groups that it is in.
    pub rows: Vec<(u8, Row)>,
}

/// A line of the list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Row {
    Input,
    Heading(Heading),
    /// Stands for the headings of several groups in a row that did nothing.
    Silent(Vec<String>),
    /// A step, with how many loop properties it broke and restored.
    Step {
        cursor: Cursor,
        title: String,
        broke: u32,
        restored: u32,
    },
    Decline {
        cursor: Cursor,
        title: String,
    },
    /// Why the decline in the row above was made.
    Reason {
        cursor: Cursor,
        sentence: String,
    },
}

/// Heads a group of steps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heading {
    pub kind: GroupKind,
    /// Such as `loop(licm,indvars)`, `%for.body` or `licm`.
    pub name: String,
    /// How many of its steps are listed.
    pub steps: u32,
    /// The first place in it to stop at.
    pub first: Option<Cursor>,
    /// Whether it has rows that are not shown at present.
    pub is_closed: bool,
    /// Whether it is itself that place, as it is when passes are shown whole.
    pub is_stop: bool,
}

/// What the steps of a group have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GroupKind {
    /// One `loop(...)` of the pipeline.
    Manager,
    /// One visit of a manager to a loop.
    Loop,
    /// One run of a pass.
    Pass,
    /// The same, of a pass that ran unasked to give loop passes the form they need.
    ImpliedPass,
}
