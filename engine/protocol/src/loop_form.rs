//! The canonical form of loops, and what steps do to it.

use serde::{Deserialize, Serialize};

/// Something that a step did to a loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// Whether it is bad news, good news or only news.
    pub effect: Effect,
    /// The loop's header, such as `%for.cond`.
    pub header: String,
    /// A few words, such as "no longer rotated: the new latch does not exit".
    pub text: String,
}

/// The tone of a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// A property held before the step and does not after it.
    Broke,
    /// A property holds after the step and did not before it.
    Restored,
    /// A loop appeared or went away.
    Noted,
}

/// The form of a function's loops over some consecutive steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopForm {
    /// The states of the function, in order.
    pub columns: Vec<FormColumn>,
    /// A checklist for each loop; those that the current step affected come first.
    pub loops: Vec<Checklist>,
    /// How many more loops there are than checklists.
    pub omitted: u32,
}

/// One state of the function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FormColumn {
    /// The number of the step that led to this state, counting from 1; 0 is the input.
    pub step: u32,
    /// The step's title, or "input".
    pub title: String,
}

/// The properties of one loop, which is followed from step to step even when its header changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checklist {
    /// The loop's header at the current step, or when the loop was last seen.
    pub header: String,
    /// How deeply the loop is nested, counting from 1.
    pub depth: u32,
    /// One row for each property and each hint.
    pub rows: Vec<ChecklistRow>,
}

/// One property of a loop over time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChecklistRow {
    /// The property, such as "Preheader" or "Hint: unroll.disable".
    pub name: String,
    /// What the property means, in a sentence.
    pub meaning: String,
    /// For each column, whether the property holds; `None` where the loop does not exist.
    pub cells: Vec<Option<bool>>,
    /// Who changed it, such as "broken by lcssa, step 1; restored by loop-rotate, step 3". May be empty.
    pub remark: String,
}
