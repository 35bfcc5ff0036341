//! The control-flow graphs before and after a step.

use serde::{Deserialize, Serialize};

/// Two SVG documents on one canvas: a block that survives the step is at the same place in both.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    /// The graph before the step, as a self-contained `<svg>` element.
    pub before: String,
    /// The graph after the step.
    pub after: String,
    /// The width of the canvas, in CSS pixels.
    pub width: u32,
    /// The height of the canvas.
    pub height: u32,
    /// What to bring into view: the change, or the first loop if nothing changed.
    pub focus: Area,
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
