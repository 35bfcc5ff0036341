//! One function under two pipelines or targets.

use serde::{Deserialize, Serialize};

use crate::{Cursor, Effect, Finding, Picture, Side};

/// Two runs, side by side. In every pair, A comes first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    /// Such as "A and B part at step 3".
    pub title: String,
    pub sentence: String,
    /// What each side was run with: its preset or pipeline, and its target if the targets differ.
    pub labels: [String; 2],
    /// What each side does where they part; `None` if they never do, or that side has finished.
    pub partings: [Option<Parting>; 2],
    /// The final graph of A as `before`, and that of B as `after`.
    pub picture: Picture,
    pub sections: Vec<Section>,
}

/// The first step or decline of one side that the other does not share.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parting {
    pub cursor: Cursor,
    pub pass: String,
    pub title: String,
    pub sentence: String,
    pub findings: Vec<Finding>,
}

/// Some rows of the table: one loop's form, the size, or the executed cost.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub heading: String,
    /// How the figures were had, or why there are none. May be empty.
    pub note: String,
    pub rows: Vec<Measure>,
}

/// One row of the table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Measure {
    pub name: String,
    pub readings: [Reading; 2],
}

impl Measure {
    /// The side that is worse off, or else the one on which a step did away with the loop. `None` if both are alike.
    pub fn odd_side(&self) -> Option<Side> {
        let only = |test: fn(&Reading) -> bool| match self.readings.each_ref().map(test) {
            [true, false] => Some(Side::A),
            [false, true] => Some(Side::B),
            _ => None,
        };
        only(|it| it.effect == Effect::Broke).or(only(|it| it.effect == Effect::Noted && it.step.is_some()))
    }
}

/// One cell of the table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub text: String,
    /// `Broke` for the worse of two that differ, and `Restored` for the better.
    pub effect: Effect,
    /// The step that the text names.
    pub step: Option<u32>,
}
