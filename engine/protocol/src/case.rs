//! What the user asks for, and where they are in the answer.

use serde::{Deserialize, Serialize};

/// The most IR that is read, in bytes.
pub const MAX_IR_BYTES: usize = 64 << 20;

/// Everything that decides which steps are taken.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Case {
    /// The module, as the user wrote it.
    pub ir: String,
    /// The passes and their options, in `opt`'s `-passes=` grammar.
    pub pipeline: String,
    /// What overrides the module's own target.
    pub target: TargetChoice,
    /// The function to show, without its `@`. By default, one with a loop.
    pub function: Option<String>,
    /// What the pipeline and the target above are compared with.
    #[serde(default)]
    pub rival: Option<Rival>,
}

/// The side of a comparison that is not being edited and stepped through.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rival {
    pub side: Side,
    pub pipeline: String,
    pub target: TargetChoice,
}

/// One of two runs that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    A,
    B,
}

impl Side {
    /// In the order of every pair in a comparison.
    pub const BOTH: [Self; 2] = [Self::A, Self::B];

    /// `A` or `B`.
    pub fn letter(self) -> &'static str {
        ["A", "B"][self as usize]
    }

    /// B for A, and A for B.
    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

impl Case {
    /// The side that `pipeline` and `target` are, if there is a comparison.
    pub fn side(&self) -> Option<Side> {
        self.rival.as_ref().map(|rival| rival.side.other())
    }

    /// Changes places with the rival.
    pub fn switch_sides(&mut self) {
        if let Some(rival) = &mut self.rival {
            rival.side = rival.side.other();
            std::mem::swap(&mut rival.pipeline, &mut self.pipeline);
            std::mem::swap(&mut rival.target, &mut self.target);
        }
    }
}

/// `opt`'s `-mtriple`, `-mcpu` and `-mattr`. An empty field leaves the choice to the module.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TargetChoice {
    pub triple: String,
    pub cpu: String,
    pub features: String,
}

/// A place in one function's list of steps and declines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Cursor {
    /// How many steps have been taken; 0 is the input.
    pub step: u32,
    /// Which of the declines that follow that step, from 1; 0 is the step itself.
    pub decline: u32,
}

impl Cursor {
    /// The function before any pass.
    pub const INPUT: Self = Self::at_step(0);

    /// The step with this number.
    pub const fn at_step(step: u32) -> Self {
        Self { step, decline: 0 }
    }

    /// Whether this is a decline rather than a step or the input.
    pub fn is_decline(self) -> bool {
        self.decline > 0
    }
}

/// Names a step or decline so that it can be found again in a run that takes different steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bookmark {
    /// Where it was; the fallback when nothing matches `pass` and `site`.
    pub cursor: Cursor,
    /// The pass that acted; empty for the input.
    pub pass: String,
    /// The block, edge or value it acted on.
    pub site: String,
    /// How many earlier steps (for a decline, declines) have the same pass and site.
    pub occurrence: u32,
    /// A fingerprint of the function's text at this place.
    pub digest: String,
}

/// How a step is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    #[default]
    Graph,
    Diff,
    /// The dominator tree.
    Dominators,
    /// The loop tree.
    Loops,
    /// One call of the function, before and after.
    Run,
    /// Not the step, but the whole run beside its rival.
    Comparison,
}
