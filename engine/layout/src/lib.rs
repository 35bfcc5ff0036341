//! Layered, loop-aware layout of a graph before and after a change.
//!
//! 1. `union` merges the two graphs. A node is shared, and so stays where it is, unless that would put it in the
//!    wrong region or turn an edge upwards.
//! 2. `hops` cuts each edge at the borders of regions.
//! 3. `level` lays out each region on its own, innermost first; to its parent a region is one big box with fixed
//!    pins. That is why a region holds exactly its nodes and why its exits lie below it.
//! 4. `assemble` joins the pieces into one drawing for each pane.
//!
//! A [`Planner`] does this for one step after another, and keeps what it can of its last layout.
//!
//! A long edge is one straight lane, which all long edges to the same node share, and not a chain of dummy nodes.
//! Time and memory are therefore near linear in the size of the graphs and of the routes returned.

mod assemble;
pub mod audit;
mod drawing;
mod graph;
mod hops;
mod level;
mod planner;
mod union;

pub use drawing::{Drawing, Layout, Outline, Point, Rect, Route};
pub use graph::{Edge, Graph, Node, Region};
pub use planner::Planner;

/// Lays out both graphs on one canvas, afresh. For a single graph, pass it twice.
///
/// # Panics
///
/// If an index is out of range or a region comes before its parent.
pub fn lay_out(before: &Graph, after: &Graph) -> Layout {
    Planner::default().lay_out(before, after)
}
