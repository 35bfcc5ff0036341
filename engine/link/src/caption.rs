//! The author's own words about a case.

use serde::{Deserialize, Serialize};

/// A title and a note. Both are plain text, and may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Caption {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub title: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
}

impl Caption {
    /// The most characters in a title.
    pub const LONGEST_TITLE: usize = 200;
    /// The most characters in a note.
    pub const LONGEST_NOTE: usize = 2000;

    /// Without what is past the limits, which only a link made by other means can have.
    pub(crate) fn within_limits(self) -> Self {
        let cut = |text: String, longest| text.chars().take(longest).collect();
        Self { title: cut(self.title, Self::LONGEST_TITLE), note: cut(self.note, Self::LONGEST_NOTE) }
    }
}
