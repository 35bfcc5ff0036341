//! The control-flow graphs before and after a step.

use serde::{Deserialize, Serialize};

/// Two SVG documents on one canvas: a block that survives the step is at the same place in both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    /// The graph before the step, as a self-contained `<svg>` element. Its first line opens it, its last line closes
    /// it, and each line between is one element with a `data-id`.
    pub before: String,
    /// The graph after the step.
    pub after: String,
    /// For each pane, the bare geometry of all of it, as JSON for `web/ts/graph/chart.ts`.
    pub charts: [String; 2],
    /// The width of the canvas, in CSS pixels.
    pub width: u32,
    /// The height of the canvas.
    pub height: u32,
    /// What to bring into view: the change, or the first loop if nothing changed.
    pub focus: Area,
    /// The block that the focus is on.
    pub anchor: u32,
    /// The lens's, if it had one.
    pub spot: Option<Spot>,
    /// The part of the canvas that the SVG documents cover, unless they cover all.
    pub window: Option<Area>,
    pub coverage: Coverage,
    /// The best matches of [`Lens::search`].
    pub matches: Vec<Match>,
}

/// How much of the function a picture shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coverage {
    /// All, since there is no change to narrow it down to.
    #[default]
    Unchanged,
    Whole,
    /// The change and its neighbours.
    Excerpt {
        shown: u32,
        of: u32,
    },
}

/// How the reader wants to see a step. Blocks and instructions go by their ids, which last from step to step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lens {
    pub scope: Scope,
    pub folds: Vec<Fold>,
    /// Blocks to show with all their instructions, however far from the change.
    pub opened: Vec<u32>,
    /// What to look at in place of the change.
    pub spot: Option<Spot>,
    /// The part of a large canvas to draw; by default, that around the focus.
    pub window: Option<Area>,
    /// Part of the name of a block or value.
    pub search: String,
    pub spelling: crate::Spelling,
}

/// How much of the function is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    /// A small function whole, and of a large one the change.
    #[default]
    Automatic,
    Whole,
    /// Just the change and its neighbours.
    Change,
}

/// Blocks that are drawn as one box.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fold {
    /// The innermost loop around this block.
    Loop(u32),
    /// The innermost irreducible cycle around this block.
    Cycle(u32),
    /// This block with the arms of its branch: what only its successors lead to, within its loop.
    Arms(u32),
}

/// A place in a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spot {
    Block(u32),
    Inst(u32),
}

/// A block or value that was searched for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Match {
    /// With its `%`.
    pub name: String,
    /// What and where it is, such as `phi in %loop`.
    pub detail: String,
    pub spot: Spot,
}

/// A file to make of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Export {
    pub format: Format,
    /// Whether to draw the state before as well as the state after.
    pub paired: bool,
}

/// The format of an exported picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Svg,
    /// The engine gives SVG, which the browser paints.
    Png,
    Dot,
}

impl Format {
    /// The ending of a file's name, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Svg => "svg",
            Self::Png => "png",
            Self::Dot => "dot",
        }
    }
}

/// A rectangle on the canvas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    /// The left side.
    pub x: u32,
    /// The top side.
    pub y: u32,
    /// The horizontal extent.
    pub width: u32,
    /// The vertical extent.
    pub height: u32,
}
