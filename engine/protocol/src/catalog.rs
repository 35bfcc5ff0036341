//! What the engine offers: its passes, presets and targets.

use serde::{Deserialize, Serialize};

use crate::TargetChoice;

/// Everything that the pickers list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Catalog {
    /// The last is `options`, which is written as a pass is.
    pub passes: Vec<PassEntry>,
    /// The moves that are made by hand. They name a place, so the search leaves them out.
    pub moves: Vec<PassEntry>,
    /// The options that bring back a bug, such as `hints=leave-behind`.
    pub historic_bugs: Vec<String>,
    pub presets: Vec<PresetEntry>,
    pub targets: Vec<TargetEntry>,
}

/// A pass, under its name in a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PassEntry {
    pub name: String,
    /// What it does, in a line.
    pub summary: String,
    pub parameters: Vec<ParameterEntry>,
}

/// A pipeline by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PresetEntry {
    /// `review/variant`, or a level such as `O2`.
    pub name: String,
    pub summary: String,
    pub pipeline: String,
}

/// An option of a pass.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ParameterEntry {
    pub name: String,
    /// What it changes, in a line.
    pub summary: String,
    pub default: Setting,
    /// The words of a [`Setting::Choice`].
    pub choices: Vec<String>,
}

/// The value of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Setting {
    /// Written `name` or `no-name`.
    Flag(bool),
    /// Written `name=3`.
    Number(u32),
    /// Written `name=word`. It is a position among the parameter's choices.
    Choice(usize),
}

/// A target, under the name people know it by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TargetEntry {
    pub label: String,
    pub choice: TargetChoice,
}

impl Catalog {
    /// The preset called `name`. A level, such as `O2`, is also called `default<O2>`.
    pub fn preset(&self, name: &str) -> Option<&PresetEntry> {
        let level = name.trim().strip_prefix("default<").and_then(|rest| rest.strip_suffix('>'));
        self.presets.iter().find(|preset| preset.name == level.unwrap_or(name.trim()))
    }

    /// Writes out each side of `case` that is no more than the name of a preset, so that it can be edited.
    pub fn expand_presets(&self, case: &mut crate::Case) {
        let rival = case.rival.as_mut().map(|rival| &mut rival.pipeline);
        for pipeline in rival.into_iter().chain([&mut case.pipeline]) {
            if let Some(preset) = self.preset(pipeline) {
                *pipeline = preset.pipeline.clone();
            }
        }
    }

    /// The passes whose name or summary has every word of `query`, matches by name first.
    pub fn search(&self, query: &str) -> Vec<&PassEntry> {
        let query = query.trim().to_ascii_lowercase();
        let matches = |pass: &&PassEntry| {
            let text = format!("{} {}", pass.name, pass.summary).to_ascii_lowercase();
            query.split_ascii_whitespace().all(|word| text.contains(word))
        };
        let mut found: Vec<_> = self.passes.iter().filter(matches).collect();
        tiny_sort::stable::sort_by_key(&mut found, |pass| (pass.name != query, !pass.name.contains(&query)));
        found
    }
}
