//! The moves that can be made by hand on what is selected.

use serde::{Deserialize, Serialize};

/// The moves on a block, on its edges and on its loop.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moves {
    /// Where in the pipeline a move would go, in a sentence or two.
    pub note: String,
    pub offers: Vec<MoveOffer>,
}

/// One move, whether or not it can be made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MoveOffer {
    /// Such as "Rotate the loop at %head".
    pub title: String,
    /// The error says why the move would be declined.
    pub result: Result<MoveResult, String>,
}

/// What comes of making a move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MoveResult {
    /// The whole pipeline, with the move in it.
    pub pipeline: String,
    /// The last of the move's steps in the run of that pipeline.
    pub step: u32,
}
