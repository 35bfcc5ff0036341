//! How the user likes the page. This stays in the browser, and is never part of a link.

use backedge_link::Mode;
use backedge_protocol::Spelling;
use serde::{Deserialize, Serialize};

use crate::address;
use crate::storage::LOCAL;

const KEY: &str = "backedge.preferences";

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub spelling: Spelling,
    /// In pixels, for each [`Panel`]. `None` leaves it to the styles.
    sizes: [Option<u32>; 4],
    hidden: [bool; 4],
    /// A mode has its own hidden panels, and leaves the ones above for when it ends.
    #[serde(skip)]
    mode: Option<(Mode, [bool; 4])>,
}

/// A part of the page around the stage.
#[derive(Clone, Copy, PartialEq)]
pub enum Panel {
    Input,
    Steps,
    Foot,
    /// The lower part of `Input`.
    Passes,
}

impl Panel {
    /// Those that can be put away.
    pub const AROUND: [Self; 3] = [Self::Input, Self::Steps, Self::Foot];

    /// Its class, and the start of its variable in the styles.
    pub fn word(self) -> &'static str {
        ["input", "steps", "foot", "passes"][self as usize]
    }

    pub fn label(self) -> &'static str {
        ["Editor and passes", "Step list", "Loop timeline", "Pass list"][self as usize]
    }
}

/// A change to the [`Preferences`].
#[derive(Clone, Copy, PartialEq)]
pub enum Prefer {
    Spell(Spelling),
    Resize(Panel, Option<u32>),
    Toggle(Panel),
}

impl Preferences {
    pub fn load() -> Self {
        let mut preferences: Self = LOCAL.get(KEY).unwrap_or_default();
        preferences.set_mode(address::mode());
        preferences
    }

    pub fn mode(&self) -> Option<Mode> {
        self.mode.map(|(mode, _)| mode)
    }

    /// A mode starts with all panels put away.
    pub fn set_mode(&mut self, mode: Option<Mode>) {
        self.mode = mode.map(|mode| (mode, [true; 4]));
    }

    pub fn apply(&mut self, wish: Prefer) {
        match wish {
            Prefer::Spell(spelling) => self.spelling = spelling,
            Prefer::Resize(panel, size) => self.sizes[panel as usize] = size,
            Prefer::Toggle(panel) => self.show(panel, !self.shows(panel)),
        }
        // Without room for them, they still hold until the page is closed.
        LOCAL.set(KEY, self);
    }

    pub fn shows(&self, panel: Panel) -> bool {
        !self.mode.map_or(self.hidden, |(_, hidden)| hidden)[panel as usize]
    }

    /// Unlike a wish, this is not stored.
    pub fn show(&mut self, panel: Panel, is_shown: bool) {
        match &mut self.mode {
            None => self.hidden[panel as usize] = !is_shown,
            Some((Mode::Present, hidden)) => hidden[panel as usize] = !is_shown,
            Some((Mode::Embed, _)) => {}
        }
    }

    pub fn size(&self, panel: Panel) -> Option<u32> {
        self.sizes[panel as usize]
    }

    /// The sizes, as CSS variables.
    pub fn style(&self) -> String {
        let variable = |panel: Panel| Some(format!("--{}-size: {}px;", panel.word(), self.size(panel)?));
        Panel::AROUND.into_iter().chain([Panel::Passes]).filter_map(variable).collect()
    }
}
