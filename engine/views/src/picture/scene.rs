//! What one pane shows, before it has a place or a file format.

use std::rc::Rc;

use backedge_ir::{Block, Edge, Inst};
use backedge_protocol::Fold;
use strum::IntoStaticStr;

use crate::token::{Class, Token};

pub(super) struct Scene {
    /// The function, such as `@main`.
    pub function: String,
    /// In an order in which each loop is entered through its header.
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
    pub kind: BoxKind,
    /// Both panes share the rows of a block that the step leaves alone.
    pub rows: Rc<[Row]>,
    /// In a large graph, boxes are sized by estimate, and rows are written only for those that get drawn.
    pub estimate: Option<Estimate>,
    /// The key of the block that this one grew out of, or is dissolved into.
    pub kin: Option<u32>,
    pub region: Option<usize>,
    pub heat: Option<Heat>,
}

impl BlockBox {
    /// The block that it is or starts with.
    pub fn block(&self) -> Option<Block> {
        (!matches!(self.kind, BoxKind::Stub(_))).then(|| Block::from_u32(self.key))
    }
}

/// What a box stands for.
#[derive(PartialEq)]
pub(super) enum BoxKind {
    /// A block with its instructions.
    Full,
    /// A block at the rim of an excerpt, by name only.
    Ghost,
    /// A block that a pasted fragment only names.
    External,
    Folded(Fold),
    /// Neighbours that an excerpt leaves out. These are the first of them.
    Stub(Vec<Block>),
}

/// The least room for rows, in characters and lines.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub columns: usize,
    pub lines: usize,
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
    Folded,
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
            Role::Split => "This step put the block on an edge.",
            Role::New => "This step made the block.",
            Role::Removed => "This step removes the block.",
            Role::Folded => "Stands for several blocks; a click unfolds them.",
            _ => backedge_protocol::meaning_of(self.word()),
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
#[derive(Clone)]
pub(super) struct Row {
    pub change: Option<Change>,
    /// More than one where a long instruction is wrapped.
    pub lines: Vec<Vec<Token<'static>>>,
    /// The whole instruction, where the lines leave something out.
    pub full_text: Option<String>,
    /// `None` for a note.
    pub inst: Option<Inst>,
}

impl Row {
    pub fn note(text: String) -> Row {
        Row { change: None, lines: vec![vec![Token::new(text, Class::Word)]], full_text: None, inst: None }
    }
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

impl Arrow {
    /// An arrow that stands for no edge in particular.
    pub fn plain(from: usize, to: usize, kind: ArrowKind) -> Arrow {
        let (label, edges) = Default::default();
        Arrow { from, to, kind, label, full_label: None, change: None, split: None, edges, heat: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum ArrowKind {
    Forward,
    Back,
    Unwind,
    /// Leads to an entry of an irreducible cycle.
    Irreducible,
    /// A path through blocks that an excerpt leaves out.
    Distant,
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
    /// Among many loops, a caption gets this room, and its trip count only when it is drawn.
    pub caption_room: Option<i32>,
    /// Its position in the nesting.
    pub nest: usize,
    /// What folds it.
    pub fold: Fold,
}
