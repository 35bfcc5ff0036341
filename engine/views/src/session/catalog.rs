//! The tables of passes, presets and targets, as plain data.

use backedge_pipeline::{HISTORIC_BUGS, MOVES, OPTIONS, PASSES, Parameter, Pass, Preset, presets};
use backedge_protocol::{Catalog, ParameterEntry, PassEntry, PresetEntry, Setting, TargetChoice, TargetEntry};
use backedge_targets::{NamedTarget, TARGETS};

/// Everything that the page's pickers list.
pub fn catalog() -> Catalog {
    let options = PassEntry {
        name: "options".into(),
        summary: "Historic behaviours that hold for every pass".into(),
        parameters: OPTIONS.iter().map(parameter).collect(),
    };
    Catalog {
        passes: PASSES.iter().map(pass).chain([options]).collect(),
        moves: MOVES.iter().map(pass).collect(),
        historic_bugs: HISTORIC_BUGS.iter().map(|&bug| bug.into()).collect(),
        presets: presets().map(preset).collect(),
        targets: TARGETS.iter().map(target).collect(),
    }
}

fn preset(preset: &Preset) -> PresetEntry {
    PresetEntry { name: preset.name.into(), summary: preset.summary.into(), pipeline: preset.pipeline.into() }
}

fn pass(pass: &Pass) -> PassEntry {
    let parameters = pass.parameters.iter().map(parameter).collect();
    PassEntry { name: pass.name.into(), summary: pass.summary.into(), parameters }
}

fn parameter(parameter: &Parameter) -> ParameterEntry {
    let (default, choices) = match parameter.default {
        backedge_pipeline::Setting::Flag(flag) => (Setting::Flag(flag), &[][..]),
        backedge_pipeline::Setting::Number(number) => (Setting::Number(number), &[][..]),
        backedge_pipeline::Setting::Choice { among, .. } => (Setting::Choice(0), among),
    };
    let choices = choices.iter().map(|&choice| choice.into()).collect();
    ParameterEntry { name: parameter.name.into(), summary: parameter.summary.into(), default, choices }
}

fn target(target: &NamedTarget) -> TargetEntry {
    let backedge_targets::TargetChoice { triple, cpu, features } = target.choice();
    TargetEntry { label: target.label.into(), choice: TargetChoice { triple, cpu, features } }
}
