//! The side of a comparison that is not being stepped through.

use backedge_pipeline::{Pipeline, Preset, presets};
use backedge_protocol::{Case, Comparison, Rival, Side, TargetChoice};
use backedge_targets::TARGETS;

use super::{program::Program, run::Run};
use crate::compare;

pub(super) struct Rivalry {
    rival: Rival,
    pipeline: Result<Pipeline, String>,
    /// Of the side that is stepped through, then of this one.
    passes: [String; 2],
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
        let passes = names([(&case.pipeline, own), (&rival.pipeline, pipeline.as_ref().unwrap_or(own))]);
        Some(Self { rival, pipeline, passes, function, comparison: None })
    }

    pub fn expanded_pipeline(&self) -> Option<String> {
        self.pipeline.as_ref().ok().map(|pipeline| format!("{pipeline:#}"))
    }

    pub fn comparison(&mut self, program: &Program, own: &mut Run) -> Result<Comparison, String> {
        if let Some(comparison) = &self.comparison {
            return Ok(comparison.clone());
        }
        let Rival { side, target, .. } = &self.rival;
        let mut other = Run::new(program, self.function, target.clone(), self.pipeline.as_ref()?);
        let [own_label, other_label] = if *target == own.target {
            self.passes.clone()
        } else {
            [on_target(&self.passes[0], &own.target), on_target(&self.passes[1], target)]
        };
        let mut sides = [own.contender(own_label), other.contender(other_label)];
        if *side == Side::A {
            sides.reverse();
        }
        Ok(self.comparison.insert(compare(sides, &program.module.bodies)).clone())
    }
}

/// For each side, the name of the preset that it is, or else its pipeline.
fn names(sides: [(&str, &Pipeline); 2]) -> [String; 2] {
    let printed = sides.map(|(_, pipeline)| pipeline.to_string());
    let named = sides.map(|(text, _)| presets().find(|preset| preset.name == text.trim()));
    let found = [0, 1].map(|side| {
        let is_same = |it: &&Preset| Pipeline::parse(it.pipeline).is_ok_and(|it| it.to_string() == printed[side]);
        named[side].or_else(|| presets().find(is_same))
    });
    let [first, second] = found.map(|preset| Some(preset?.name.split_once('/')?.0));
    let is_one_review = first == second && printed[0] != printed[1];
    [0, 1].map(|side| match found[side] {
        // A plain `gvn` is a review's preset only beside another of that review.
        Some(preset) if named[side].is_some() || printed[side].contains('<') || is_one_review => preset.name.into(),
        _ if printed[side].is_empty() => "no passes".into(),
        _ => printed[side].clone(),
    })
}

fn on_target(passes: &str, TargetChoice { triple, cpu, features }: &TargetChoice) -> String {
    let words = [triple, cpu, features].map(String::as_str);
    let target = match TARGETS.iter().find(|it| [it.triple, it.cpu, it.features] == words) {
        Some(known) => known.label.into(),
        None if words == [""; 3] => "the module's own target".into(),
        None => words.into_iter().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "),
    };
    format!("{passes} on {target}")
}
