//! Backedge's own passes as a witness.

use backedge_ir::Module;
use backedge_pipeline::Pipeline;
use backedge_protocol::{Case, Side, TargetChoice};
use backedge_reduce::{Renaming, Specimen};
use backedge_timeline::Recording;

use super::{
    differences,
    reduction::Witness,
    sightings::{Lookout, Sighting},
    symptom::{Kind, Symptom},
};

/// Runs the pipeline of a case, and its rival's.
pub struct OwnPasses {
    /// Without its IR.
    case: Case,
}

impl OwnPasses {
    /// The IR and the function of `case` play no part.
    pub fn new(case: Case) -> Self {
        Self { case: Case { ir: String::new(), ..case } }
    }

    /// The case, with the names that a reduction has given to numbered blocks.
    pub fn case(&self) -> &Case {
        &self.case
    }

    /// What the passes do to `module`. It may hold more than `wanted` admits.
    pub(crate) fn on(&self, module: &Module, wanted: &Symptom) -> Result<Vec<Sighting>, String> {
        let own = record(module, &self.case.pipeline, &self.case.target, wanted)?;
        let rival = self.case.rival.as_ref().filter(|_| wanted.may_be(&[Kind::Differs]));
        let other = rival.map(|rival| record(module, &rival.pipeline, &rival.target, wanted)).transpose()?;
        let mut others = other.iter().flat_map(Recording::timelines);
        let mut sightings = Vec::new();
        for timeline in own.timelines() {
            let lookout = Lookout::new(timeline);
            sightings.extend(lookout.at_all(&module.bodies, wanted));
            if let Some(other) = others.next().map(Lookout::new) {
                let sides = if self.case.side() == Some(Side::A) { [&lookout, &other] } else { [&other, &lookout] };
                sightings.extend(differences::between(sides, &module.bodies, wanted));
            }
        }
        Ok(sightings)
    }
}

impl Witness for OwnPasses {
    fn watch(&mut self, specimen: &Specimen, wanted: &Symptom) -> Result<Vec<Sighting>, String> {
        self.on(&specimen.module, wanted)
    }

    fn passes(&mut self) -> Option<String> {
        Pipeline::parse(&self.case.pipeline).ok().map(|pipeline| pipeline.to_string())
    }

    fn set_passes(&mut self, pipeline: &str) {
        self.case.pipeline = pipeline.into();
    }

    fn rename(&mut self, renaming: &Renaming) {
        let rival = self.case.rival.as_mut().map(|rival| &mut rival.pipeline);
        rival.into_iter().chain([&mut self.case.pipeline]).for_each(|text| *text = renaming.apply(text));
    }
}

pub(crate) fn record(
    module: &Module,
    pipeline: &str,
    target: &TargetChoice,
    wanted: &Symptom,
) -> Result<Recording, String> {
    let pipeline = Pipeline::parse(pipeline).map_err(|error| format!("in the pipeline: {error}"))?;
    let mut context = module.context.clone();
    crate::set_target(&mut context, target.clone());
    if wanted.function.is_empty() {
        return Ok(Recording::new(Module { context, bodies: module.bodies.clone() }, &pipeline));
    }
    let body = module.body_named(&wanted.function).ok_or(format!("the module defines no @{}", wanted.function))?;
    Ok(Recording::of_function(context, &module.bodies, body, &pipeline))
}
