//! The tables of passes and targets, as plain data.

use backedge_pipeline::{PASSES, Parameter, Pass};
use backedge_protocol::{Catalog, ParameterEntry, PassEntry, Setting, TargetChoice, TargetEntry};
use backedge_targets::{NamedTarget, TARGETS};

/// Everything that the page's pickers list.
pub fn catalog() -> Catalog {
    Catalog { passes: PASSES.iter().map(pass).collect(), targets: TARGETS.iter().map(target).collect() }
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
