//! What one pane shows, before it has a place or a file format.

use backedge_ir::Edge;
use strum::IntoStaticStr;

use crate::token::Token;

pub(super) struct Scene {
    /// The function, such as `@main`.
    pub function: String,
    /// The entry first.
    pub blocks: Vec<BlockBox>,
    pub arrows: Vec<Arrow>,
    /// Each after its parent.
    pub regions: Vec<Region>,
}

pub(super) struct BlockBox {
    /// The block's identity across the step.
    pub key: u32,
    /// Without the `%`.
    pub name: String,
    pub roles: Vec<Role>,
    pub change: Option<Change>,
    pub rows: Vec<Row>,
    pub region: Option<usize>,
    pub heat: Option<Heat>,
}

/// How often a run went through a block or along an arrow.
#[derive(Clone, Copy)]
pub(super) struct Heat {
    pub count: u64,
    /// From 0, for never, to 4.
    pub level: u64,
    /// Whether the walk is in the block, or came along the arrow.
    pub is_current: bool,
}

/// What a pill on a block says. Pills are drawn in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Role {
    Split,
    New,
    Removed,
    Header,
    CycleEntry,
    Preheader,
    Latch,
    Exiting,
    Exit,
    StrandedHint,
    Unreachable,
}

impl Role {
    pub fn word(self) -> &'static str {
        match self {
            Role::CycleEntry => "cycle entry",
            Role::StrandedHint => "stranded hint",
            _ => self.into(),
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Role::Split => "This step put the block on an edge",
            Role::New => "This step made the block",
            Role::Removed => "This step removes the block",
            Role::Header => "The only way into its loop",
            Role::CycleEntry => "One of several ways into an irreducible cycle",
            Role::Preheader => "The only block that enters the loop, and it leads nowhere else",
            Role::Latch => "Branches back to the header",
            Role::Exiting => "In a loop, with an edge out of it",
            Role::Exit => "Outside a loop, with an edge from it",
            Role::StrandedHint => "Carries !llvm.loop but is no latch, so no pass reads the hint",
            Role::Unreachable => "No path leads here from the entry",
        }
    }
}

/// What the step did to a block, an instruction or an edge, as seen from one pane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Change {
    /// Gone, or the old version of a rewritten instruction.
    Removed,
    /// New, or the new version of a rewritten instruction.
    Added,
    /// An instruction that is the same, but in another block.
    Moved,
    /// A block whose instructions changed.
    Edited,
    /// An edge that gets a block put on it, or the edge into that block.
    Split,
}

/// An instruction, or a note that stands for some that are left out.
pub(super) struct Row {
    pub change: Option<Change>,
    /// More than one where a long instruction is wrapped.
    pub lines: Vec<Vec<Token<'static>>>,
    /// The whole instruction, where the lines leave something out.
    pub full_text: Option<String>,
    pub is_note: bool,
}

/// An edge, or all the cases of a switch that lead to one block.
pub(super) struct Arrow {
    pub from: usize,
    pub to: usize,
    pub kind: ArrowKind,
    pub label: String,
    /// The whole label, if it is cut short.
    pub full_label: Option<String>,
    pub change: Option<Change>,
    /// Set on an edge that the step is about to split.
    pub split: Option<SplitNote>,
    pub edges: Vec<Edge>,
    pub heat: Option<Heat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum ArrowKind {
    Forward,
    Back,
    Unwind,
    /// Leads to an entry of an irreducible cycle.
    Irreducible,
}

#[derive(Clone, Copy)]
pub(super) struct SplitNote {
    /// The key of the block that goes on the edge.
    pub block: u32,
    pub words: &'static str,
}

/// A loop, or an irreducible cycle.
pub(super) struct Region {
    pub parent: Option<usize>,
    pub header: Option<usize>,
    pub caption: String,
}
