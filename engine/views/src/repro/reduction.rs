//! Shrinking a module for as long as a witness sees one symptom.

use backedge_ir::Module;
use backedge_reduce::{Focus, Reducer, Renaming, Specimen, name_all};
use rustc_hash::FxHashSet;

use super::{Kind, Sighting, Symptom, schedule};
use crate::session::function_name;

/// Runs passes, and tells what they did.
pub trait Witness {
    /// What the passes do to `specimen`. It may hold more than `wanted` admits.
    fn watch(&mut self, specimen: &Specimen, wanted: &Symptom) -> Result<Vec<Sighting>, String>;

    /// Learns the names that the numbered blocks and values of the function in question have from now on.
    fn rename(&mut self, _: &Renaming) {}

    /// The pipeline with every pass written out, if another could be run in its place.
    fn passes(&mut self) -> Option<String>;

    /// Runs this pipeline from now on.
    fn set_passes(&mut self, pipeline: &str);

    /// What `wanted` admits, the gravest first. Each spelling comes once.
    fn list(&mut self, specimen: &Specimen, wanted: &Symptom) -> Result<Vec<Sighting>, String> {
        let (mut sightings, mut spellings) = (self.watch(specimen, wanted)?, FxHashSet::default());
        sightings.retain(|it| wanted.admits(&it.symptom) && spellings.insert(it.symptom.to_string()));
        tiny_sort::stable::sort_by_key(&mut sightings, |it| it.symptom.kind);
        Ok(sightings)
    }
}

/// A reduction under way. It may be left off after any call of [`advance`](Self::advance).
pub struct Reduction<W> {
    witness: W,
    reducer: Reducer,
    symptom: Symptom,
    sighting: Sighting,
    input_size: usize,
    /// Those that the reducer did not ask for.
    other_runs: usize,
}

impl<W: Witness> Reduction<W> {
    /// `symptom` is one that `witness` has seen in `module`.
    pub fn start(mut witness: W, mut module: Module, mut symptom: Symptom) -> Result<Self, String> {
        if module.bodies.iter().any(|body| body.is_fragment()) {
            return Err("only part of a function is known, and passes need all of it".into());
        }
        for (renaming, body) in name_all(&mut module).iter().zip(&module.bodies) {
            if function_name(&module.context, body) == symptom.function {
                symptom.place = renaming.apply(&symptom.place);
                witness.rename(renaming);
            }
        }
        let input = Specimen::of(&module).ok_or("the module does not verify once it is printed")?;
        let sighting = (witness.watch(&input, &symptom)?.into_iter().find(|it| symptom.admits(&it.symptom)))
            .ok_or("the finding does not come again once the module has been printed with a name for every value")?;
        let stated = |text: &String| (!text.is_empty()).then(|| text.clone());
        let focus = Focus { function: stated(&symptom.function), place: stated(&symptom.place) };
        Ok(Self {
            witness,
            input_size: input.instructions(),
            reducer: Reducer::new(input, focus),
            symptom,
            sighting,
            other_runs: 1,
        })
    }

    /// Tries at most one candidate.
    pub fn advance(&mut self) {
        let Self { witness, reducer, symptom, sighting, .. } = self;
        reducer.advance(&mut |candidate| {
            let seen = witness.watch(candidate, symptom).unwrap_or_default();
            seen.into_iter().find(|it| symptom.admits(&it.symptom)).map(|seen| *sighting = seen).is_some()
        });
    }

    /// A shorter pipeline under which the best module shows the symptom too, if there is one.
    pub fn fewest_passes(&mut self) -> Option<String> {
        let Self { witness, reducer, symptom, other_runs, .. } = self;
        // These would hold all the more of a pipeline that does nothing.
        let is_vacuous =
            symptom.kind == Some(Kind::Differs) || symptom.kind == Some(Kind::Lacks) && symptom.pass.is_empty();
        let whole = witness.passes().filter(|_| !is_vacuous)?;
        let shortest = schedule::shortest(&whole, |pipeline| {
            *other_runs += 1;
            witness.set_passes(pipeline);
            witness.watch(reducer.best(), symptom).is_ok_and(|seen| seen.iter().any(|it| symptom.admits(&it.symptom)))
        });
        witness.set_passes(&whole);
        shortest
    }

    /// The best module so far, and how far the search has got.
    pub fn reducer(&self) -> &Reducer {
        &self.reducer
    }

    /// How the symptom shows in the best module so far.
    pub fn sighting(&self) -> &Sighting {
        &self.sighting
    }

    /// What runs the passes.
    pub fn witness(&self) -> &W {
        &self.witness
    }

    /// How many instructions the input had.
    pub fn input_size(&self) -> usize {
        self.input_size
    }

    /// How often passes have been run, the first time included.
    pub fn runs(&self) -> usize {
        self.reducer.calls() + self.other_runs
    }
}
