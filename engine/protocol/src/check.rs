//! Whether the steps kept the function's behaviour.

use serde::{Deserialize, Serialize};

/// What running a function before and after one step showed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepVerdict {
    pub behaviour: Behaviour,
    /// Such as "same behaviour on 48 inputs (tested, not proved)".
    pub text: String,
    /// Always there if the behaviour changed. If the check is inconclusive, a difference that may be allowed.
    pub difference: Option<Difference>,
}

/// The three conclusions of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Behaviour {
    Same,
    Changed,
    Inconclusive,
}

/// An input, and what each version does with it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    /// Such as `@f(i32 3, ptr buffer0)`.
    pub call: String,
    /// What memory held and unknown functions returned.
    pub given: Vec<String>,
    /// A clause such as "returns 3".
    pub before: String,
    pub after: String,
}

impl Difference {
    /// Its parts, each after its name.
    pub fn lines(&self) -> impl Iterator<Item = (&'static str, String)> {
        let Self { call, given, before, after } = self.clone();
        let lines = [("call", call), ("given", given.join("; ")), ("before", before), ("after", after)];
        lines.into_iter().filter(|(_, text)| !text.is_empty())
    }
}

/// How the checks of many steps came out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub same: u32,
    pub inconclusive: u32,
    /// The steps that changed behaviour, in order.
    pub changed: Vec<u32>,
}

impl Tally {
    /// Counts the verdict on `step`.
    pub fn add(&mut self, step: u32, behaviour: Behaviour) {
        match behaviour {
            Behaviour::Same => self.same += 1,
            Behaviour::Inconclusive => self.inconclusive += 1,
            Behaviour::Changed => self.changed.insert(self.changed.partition_point(|&other| other < step), step),
        }
    }

    /// How many steps have a verdict.
    pub fn total(&self) -> u32 {
        self.same + self.inconclusive + self.changed.len() as u32
    }
}

/// The checks so far, as seen from one step.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckReport {
    /// `None` from the input or a decline, which change nothing.
    pub step: Option<u32>,
    /// `None` until that step has been checked.
    pub verdict: Option<StepVerdict>,
    pub tally: Tally,
    pub steps_left: u32,
}
