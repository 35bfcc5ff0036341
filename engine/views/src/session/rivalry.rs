//! The side of a comparison that is not being stepped through.

use backedge_pipeline::{Pipeline, presets};
use backedge_protocol::{Case, Comparison, Rival, Side, TargetChoice};
use backedge_targets::TARGETS;

use super::{program::Program, run::Run};
use crate::compare;

pub(super) struct Rivalry {
    rival: Rival,
    pipeline: Result<Pipeline, String>,
    own_label: String,
    /// The function's position in the module.
    function: usize,
    /// Made when it is first asked for.
    comparison: Option<Comparison>,
}

impl Rivalry {
    /// `own` is the pipeline of `case`. `None` if that has no rival.
    pub fn of(case: &Case, own: &Pipeline, function: usize) -> Option<Self> {
        let rival = case.rival.clone()?;
        let pipeline = Pipeline::parse(&rival.pipeline)
            .map_err(|error| format!("In the pipeline of {}: {error}", rival.side.letter()));
        let own_label = label(&case.pipeline, own, Some(&case.target).filter(|&target| *target != rival.target));
        Some(Self { rival, pipeline, own_label, function, comparison: None })
    }

    pub fn expanded_pipeline(&self) -> Option<String> {
        self.pipeline.as_ref().ok().map(|pipeline| format!("{pipeline:#}"))
    }

    pub fn comparison(&mut self, program: &Program, own: &mut Run) -> Result<Comparison, String> {
        if let Some(comparison) = &self.comparison {
            return Ok(comparison.clone());
        }
        let (Rival { side, pipeline: text, target }, pipeline) = (&self.rival, self.pipeline.as_ref()?);
        let label = label(text, pipeline, Some(target).filter(|&target| *target != own.target));
        let mut other = Run::new(program, self.function, target.clone(), pipeline);
        let mut sides = [own.contender(self.own_label.clone()), other.contender(label)];
        if *side == Side::A {
            sides.reverse();
        }
        Ok(self.comparison.insert(compare(sides, &program.module.bodies)).clone())
    }
}

/// The name of the preset that `pipeline` is, or else its text; then the target, if that tells the sides apart.
fn label(text: &str, pipeline: &Pipeline, target: Option<&TargetChoice>) -> String {
    let printed = pipeline.to_string();
    let by_name = presets().find(|preset| preset.name == text.trim());
    let preset =
        by_name.or_else(|| presets().find(|it| Pipeline::parse(it.pipeline).is_ok_and(|it| it.to_string() == printed)));
    let passes = preset.map_or(if printed.is_empty() { "no passes" } else { &printed }, |preset| preset.name);
    let Some(TargetChoice { triple, cpu, features }) = target else { return passes.into() };
    let words = [triple, cpu, features].map(String::as_str);
    let target = match TARGETS.iter().find(|it| [it.triple, it.cpu, it.features] == words) {
        Some(known) => known.label.into(),
        None if words == [""; 3] => "the module's own target".into(),
        None => words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "),
    };
    format!("{passes} on {target}")
}
