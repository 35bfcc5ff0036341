//! Shrinks a module for as long as it shows something, without adding undefined behaviour.
//!
//! A [`Reducer`] goes through the kinds of `cuts`, coarse to fine, until a whole round changes nothing. Each kind is
//! tried on all its places at once, then on halves, and so on down to single ones. A candidate is put to the caller's
//! oracle only if it is new, verifies, has no new `hazards`, and does no worse in the interpreter's `trials`.

mod cuts;
mod hazards;
mod naming;
mod text;
mod trials;

use std::{hash::Hasher, ops::Range};

use backedge_ir::{Body, Inst, Module};
use rustc_hash::FxHashSet;

use self::{
    cuts::{CUTS, Cut, Cutting},
    hazards::Hazards,
    trials::Trials,
};
pub use self::{
    cuts::{declare, declare_unrelated},
    naming::{Renaming, name_all},
    text::{Mention, mentions, without_remarks, without_unused},
};

/// Where the thing to be shown is, as far as that is known. It only steers the search.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// Without its `@`.
    pub function: Option<String>,
    /// A block or value of that function as it is printed, such as `%loop`.
    pub place: Option<String>,
}

/// A module that verifies, and the text from which it was read.
#[derive(Clone)]
pub struct Specimen {
    pub text: String,
    pub module: Module,
}

impl Specimen {
    /// `module` as it reads back once it is printed. `None` if it does not verify.
    pub fn of(module: &Module) -> Option<Self> {
        Self::read(without_remarks(&backedge_ir::print(module)))
    }

    /// Likewise, without what nothing refers to.
    pub fn pruned(module: &Module) -> Option<Self> {
        // Printing once more closes the gaps in the numbers of metadata and attribute groups.
        Self::of(&Self::read(without_unused(&backedge_ir::print(module)))?.module)
    }

    fn read(text: String) -> Option<Self> {
        Some(Self { module: backedge_verify::read_verified(&text).ok()?, text })
    }

    /// The instructions in all its functions.
    pub fn instructions(&self) -> usize {
        self.module.bodies.iter().map(|body| insts(body).count()).sum()
    }
}

/// A reduction under way. It is deterministic, and may be left off after any call.
pub struct Reducer {
    best: Specimen,
    focus: Focus,
    /// Those of `best`, once they have been needed.
    standards: Option<(Hazards, Trials)>,
    /// `None` until it is known whether the oracle can do without what nothing refers to.
    prunes: Option<bool>,
    sweep: Sweep,
    /// How many kinds of cut in a row have changed nothing.
    idle: usize,
    /// The hashes of the texts that have been judged.
    seen: FxHashSet<u64>,
    calls: usize,
}

/// One kind of cut on its way from the last place to the first, so that what it removes renumbers nothing to come.
#[derive(Default)]
struct Sweep {
    /// A position in [`CUTS`].
    cut: usize,
    /// How many places are cut at once; 0 before they have been counted.
    width: usize,
    /// The places before this one are yet to be tried at that width.
    end: usize,
}

impl Reducer {
    /// The oracle must hold of `input`. Names are what a focus and an oracle can go by, so see [`name_all`].
    pub fn new(input: Specimen, focus: Focus) -> Self {
        let seen = FxHashSet::from_iter([hash(&input.text)]);
        Self { best: input, focus, standards: None, prunes: None, sweep: Sweep::default(), idle: 0, seen, calls: 0 }
    }

    /// The smallest module so far of which the oracle holds.
    pub fn best(&self) -> &Specimen {
        &self.best
    }

    /// How often the oracle has been asked.
    pub fn calls(&self) -> usize {
        self.calls
    }

    /// What is being tried, such as "folding branches".
    pub fn activity(&self) -> &'static str {
        CUTS[self.sweep.cut].activity
    }

    /// Whether no single cut is left that the oracle and the guards allow.
    pub fn is_done(&self) -> bool {
        self.idle > CUTS.len()
    }

    /// Makes at most one candidate, and keeps it if `oracle` holds of it.
    pub fn advance(&mut self, oracle: &mut dyn FnMut(&Specimen) -> bool) {
        if self.prunes.is_none() {
            let pruned = Specimen::pruned(&self.best.module);
            self.prunes = Some(pruned.is_some_and(|it| it.text == self.best.text || self.offer(it, false, oracle)));
        } else if let Some(places) = self.next_places() {
            let cut = &CUTS[self.sweep.cut];
            if self.candidate(cut, places).is_some_and(|candidate| self.offer(candidate, cut.is_guarded, oracle)) {
                self.idle = 0;
            }
        }
    }

    /// `None` if the kind of cut has finished.
    fn next_places(&mut self) -> Option<Range<usize>> {
        let Sweep { cut, width, end } = self.sweep;
        if end == 0 {
            let count = if width == 1 { 0 } else { self.apply(&CUTS[cut], 0..0).1 };
            if count == 0 {
                self.idle += 1;
                self.sweep = Sweep { cut: (cut + 1) % CUTS.len(), ..Sweep::default() };
                return None;
            }
            let width = match width {
                0 => count,
                // Of a few places that could not all go, most are needed.
                _ if count <= 8 => 1,
                _ => width.min(count).div_ceil(2),
            };
            self.sweep = Sweep { cut, width, end: count };
        }
        let places = self.sweep.end.saturating_sub(self.sweep.width)..self.sweep.end;
        self.sweep.end = places.start;
        Some(places)
    }

    /// The best module with `cut` made at `places`, and how many places there are.
    fn apply(&self, cut: &Cut, places: Range<usize>) -> (Module, usize) {
        let mut module = self.best.module.clone();
        let mut cutting = Cutting::new(&self.focus, places);
        (cut.make)(&mut module, &mut cutting);
        (module, cutting.count())
    }

    fn candidate(&mut self, cut: &Cut, places: Range<usize>) -> Option<Specimen> {
        let (module, count) = self.apply(cut, places.clone());
        if count <= places.start || cut.is_guarded && !Hazards::of(&module).are_among(&self.standards().0) {
            return None;
        }
        let candidate = if self.prunes == Some(true) { Specimen::pruned(&module) } else { Specimen::of(&module) };
        candidate.filter(|candidate| candidate.instructions() <= self.best.instructions())
    }

    fn offer(&mut self, candidate: Specimen, is_guarded: bool, oracle: &mut dyn FnMut(&Specimen) -> bool) -> bool {
        if !self.seen.insert(hash(&candidate.text)) {
            return false;
        }
        let trials = is_guarded.then(|| self.standards().1.matched_by(&candidate.module));
        if matches!(trials, Some(None))
            || is_guarded && trials::is_worse_behind_tests(&self.best.module, &candidate.module)
        {
            return false;
        }
        self.calls += 1;
        let holds = oracle(&candidate);
        if holds {
            self.standards = trials.flatten().map(|trials| (Hazards::of(&candidate.module), trials));
            self.best = candidate;
        }
        holds
    }

    fn standards(&mut self) -> &(Hazards, Trials) {
        let module = &self.best.module;
        self.standards.get_or_insert_with(|| (Hazards::of(module), Trials::of(module)))
    }
}

fn insts(body: &Body) -> impl Iterator<Item = Inst> {
    body.blocks().flat_map(|block| body.insts(block))
}

/// The same on every platform.
fn hash(text: &str) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}
