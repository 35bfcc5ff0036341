//! The canonical form of loops, and what steps do to it.

use serde::{Deserialize, Serialize, Serializer, ser::SerializeStruct};

/// Something that a step did to a loop.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Finding {
    /// Whether it is bad news, good news or only news.
    pub effect: Effect,
    /// The loop's header, such as `%for.cond`.
    pub header: String,
    /// A few words, such as "no longer rotated: the new latch does not exit".
    pub text: String,
    /// What became of a hint that the loop should still have.
    pub mishap: Option<Mishap>,
}

/// The command line's JSON has no `mishap` where there is none, but the wire needs every field.
impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let has_mishap = self.mishap.is_some() || !serializer.is_human_readable();
        let mut fields = serializer.serialize_struct("Finding", 3 + usize::from(has_mishap))?;
        fields.serialize_field("effect", &self.effect)?;
        fields.serialize_field("header", &self.header)?;
        fields.serialize_field("text", &self.text)?;
        if has_mishap {
            fields.serialize_field("mishap", &self.mishap)?;
        }
        fields.end()
    }
}

/// A way for a loop to be left without its hint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mishap {
    Lost,
    /// It is only on branches that are no latches.
    Stranded,
    /// It is on only some latches.
    Partial,
    /// It is on another loop.
    Moved,
}

/// The tone of a [`Finding`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// A property held before the step and does not after it.
    Broke,
    /// A property holds after the step and did not before it.
    Restored,
    /// A loop appeared or went away.
    Noted,
}

/// Some words that name a step, and lead there.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mention {
    /// 0 is the input.
    pub step: u32,
    pub effect: Effect,
    /// Such as "broken by spec-phis, step 1".
    pub text: String,
}

/// All that is known about the loops, as seen from one step or decline.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopReport {
    /// What this step did, bad news first.
    pub findings: Vec<Finding>,
    /// For a decline, the step that took away what the transform wanted.
    pub cause: Option<Mention>,
    /// Those that this step affected come first.
    pub timelines: Vec<LoopTimeline>,
    /// How many more loops there are than timelines.
    pub omitted: u32,
    /// How many of the function's states have yet to be examined. The report says nothing of those.
    pub states_left: u32,
}

/// One loop over all steps. It is followed from step to step even when its header changes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LoopTimeline {
    /// The loop's header at the current step, or when the loop was last or first seen.
    pub header: String,
    /// How it came to be and how it ended, unless it is there from the input to the output.
    pub fate: Vec<Mention>,
    /// They cover all steps, in order.
    pub columns: Vec<Column>,
    /// One for each property and each hint.
    pub lanes: Vec<Lane>,
}

/// The states of the function after some consecutive steps. Step 0 is the input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub first: u32,
    pub last: u32,
    /// The title of its one step, or what its steps have in common.
    pub title: String,
}

/// One property of a loop over time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lane {
    /// The property, such as "Preheader" or "Hint: unroll.disable".
    pub name: String,
    /// What the property means, in a sentence.
    pub meaning: String,
    /// One for each column.
    pub cells: Vec<Cell>,
    /// The steps that changed it; of many, those nearest to the current step.
    pub mentions: Vec<Mention>,
    /// What a reduction can keep, if the loop ends without the property.
    pub lack: Option<crate::Aim>,
}

/// Whether a property holds in a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cell {
    Holds,
    Fails,
    /// It changes among the column's steps.
    Varies,
    /// There is no such loop or hint.
    Absent,
}
