//! Looking around in a run: which steps are listed, how IR is spelled, and what is known of one value or block.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Cursor, Diff, Mention, Sieve, Sifted};

/// An instruction (`i12`), argument (`a0`), block (`b3`) or edge (`b3-b5`). It is the same at every step.
pub type Id = String;

/// What the page asks about the last run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Question {
    /// List and draw in this way from now on.
    Adopt(Outlook),
    /// Give these rows of the diff that was shown last.
    DiffRows(Range<u32>),
    /// Say briefly what is under the pointer. `side` is 0 before the step and 1 after it.
    Glance { cursor: Cursor, side: u8, at: Pointee },
    /// Say all about a value, block or edge, its history included.
    Inspect { cursor: Cursor, side: u8, id: Id },
    /// List the moves that can be made by hand on a block, instruction or edge.
    Moves { cursor: Cursor, side: u8, id: Id },
    /// Name what this line of the user's text defines.
    AtLine(u32),
    /// Give the module with the function as it is here.
    Continue(Cursor),
}

/// The reply to the [`Question`] in the same position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    Adopted(Sifted),
    DiffRows(Diff),
    Glanced(Option<Card>),
    Inspected(Option<Card>),
    Moves(crate::Moves),
    AtLine(Option<Id>),
    Continued(String),
}

/// How the user wants a run to be shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Outlook {
    pub sieve: Sieve,
    pub spelling: Spelling,
    /// Whether the diff has the lines that are far from any change.
    pub whole_diff: bool,
}

/// Which parts of an instruction are written. A loop's hint always is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Spelling {
    /// `!dbg` and debug records.
    pub debug: bool,
    /// Attributes, alignment and other metadata.
    pub attributes: bool,
    /// The types of operands.
    pub types: bool,
    /// Whether callees have the names that their authors gave them.
    pub demangled: bool,
}

impl Default for Spelling {
    fn default() -> Self {
        Self { debug: false, attributes: false, types: true, demangled: true }
    }
}

/// Something that the pointer can rest on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pointee {
    /// An instruction, argument or block.
    Value(Id),
    /// The input that a phi takes from a block.
    Incoming { phi: Id, from: Id },
    /// A pill on a block, such as `latch`.
    Role(String),
}

/// What is known of something.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    /// Such as `%next`.
    pub name: String,
    /// Such as "instruction".
    pub kind: String,
    /// Its line of IR, if it has one.
    pub definition: String,
    pub sentence: String,
    pub facts: Vec<Fact>,
    /// What to light up, before and after the step.
    pub marks: [Marks; 2],
    /// The steps that made, moved, changed or deleted it; of many, the first, the last and those near this one.
    pub history: Vec<Mention>,
    /// How many steps `history` leaves out.
    pub history_omitted: u32,
    /// Its line in the user's text, from 1.
    pub source_line: Option<u32>,
    /// Its row in the diff that is shown.
    pub diff_row: Option<u32>,
    /// Whether to ask for [`Question::Moves`]. Each move has to be tried, so they are listed only when wanted.
    pub has_moves: bool,
}

/// One line of a [`Card`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fact {
    pub label: String,
    /// Names, each of which leads to its own card.
    pub links: Vec<(Id, String)>,
    /// What follows them.
    pub text: String,
}

/// What is lit up on one side of a step.
pub type Marks = Vec<(Layer, Vec<Id>)>;

/// The reason for which something is lit up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Layer {
    Definition,
    Use,
    Incoming,
    Dominator,
    Frontier,
}

/// A tree of blocks, as its rows from the top down.
pub type Tree = Vec<TreeRow>;

/// A block of the dominator tree, or a loop or block of the loop tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TreeRow {
    /// For a loop, its header.
    pub id: Id,
    pub name: String,
    pub is_loop: bool,
    pub depth: u32,
    /// How many rows above it its parent is; 0 for a root.
    pub rise: u32,
    pub note: String,
    pub change: Option<TreeChange>,
}

/// What a step did to a row of a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TreeChange {
    /// The other tree does not have it.
    OnlyHere,
    /// It has another parent there.
    Moved,
}
