//! One call of the function, before and after a step.

use serde::{Deserialize, Serialize};

use crate::{Measure, Picture};

/// What to call the function with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trial {
    pub source: InputSource,
    /// What the user typed, by position. One that is blank or missing is left as generated.
    pub arguments: Vec<String>,
}

/// Where generated arguments come from, with the contents of memory and the results of unknown functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InputSource {
    /// One of a series that is the same at every step. It starts with small numbers.
    Sample(u32),
    /// What the check of this step found: a difference, or else an input that reaches the change.
    Check(u32),
}

impl Default for InputSource {
    fn default() -> Self {
        Self::Sample(0)
    }
}

/// The Run view of a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Execution {
    pub parameters: Vec<Parameter>,
    /// With counts, if the function ran.
    pub picture: Picture,
    /// The error says why nothing ran.
    pub runs: Result<Runs, String>,
}

/// A parameter of the function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// Such as `i32 %n`.
    pub name: String,
    /// What it gets unless the user types something.
    pub generated: String,
    /// Whether what the user typed cannot be read.
    pub is_invalid: bool,
}

/// What both versions did. In every pair, the one before the step comes first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Runs {
    pub results: [RunResult; 2],
    /// The first things that the original read from its surroundings.
    pub given: Vec<String>,
    /// Executed instructions, branches, loads, stores and estimated cycles.
    pub work: Vec<Measure>,
    pub walk: WalkWindow,
}

/// What can be seen of one run from outside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunResult {
    /// A clause such as "returns 3".
    pub ending: String,
    /// Whether it returned or exited.
    pub has_finished: bool,
    /// The first calls of unknown functions, as clauses.
    pub events: Vec<String>,
    /// The start of what it printed.
    pub output: String,
}

/// A stretch of the two runs, lined up block by block. A moment is one column of that.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WalkWindow {
    /// The current one, from 0.
    pub moment: u32,
    pub moments: u32,
    /// Whether the runs go on after the last moment.
    pub is_cut_short: bool,
    /// The moment of the first column.
    pub start: u32,
    /// The block that each side enters; `None` where only the other enters one.
    pub columns: Vec<[Option<String>; 2]>,
    /// What happens at the current moment.
    pub visits: [Option<Visit>; 2],
}

/// One pass through a block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visit {
    /// Such as "%loop, visit 2, from %latch".
    pub heading: String,
    /// The phis, the other values, and how the block is left.
    pub lines: Vec<VisitLine>,
}

/// One instruction of a visit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct VisitLine {
    /// The instruction's text. Of a phi, the part before the input that is taken.
    pub code: String,
    /// That input, and what follows it. Both are empty for other instructions.
    pub taken: String,
    pub rest: String,
    /// Its value, or where a branch leads. May be empty.
    pub result: String,
}
