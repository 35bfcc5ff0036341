//! What a picture has to know about one state of the function.

use backedge_analysis::{Loop, irreducible_cycles};
use backedge_evolution::{Store, TripCount};
use backedge_ir::{Block, Printer};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{
    fit::abbreviate,
    folds::Folds,
    nesting::{NestKind, Nesting},
    rows::Side,
    scene::Role,
};
use crate::survey::{Survey, effective_hints};

const LONGEST_CAPTION: usize = 48;

pub(super) struct Study<'a> {
    pub side: Side<'a>,
    pub printer: Printer<'a>,
    pub survey: Survey,
    pub nesting: Nesting,
    pub folds: Folds,
    pub cycle_entries: FxHashSet<Block>,
    loop_roles: SecondaryMap<Block, SmallVec<[Role; 8]>>,
}

impl<'a> Study<'a> {
    /// No fold hides the blocks `in_sight`.
    pub fn new(side: Side<'a>, in_sight: &[Block]) -> Self {
        let Side { context, body, lens, .. } = side;
        let survey = Survey::new(context, body);
        let cycles = irreducible_cycles(body, &survey.dominators, &survey.forest);
        let nesting = Nesting::new(&survey, &cycles);
        Study {
            side,
            printer: Printer::new(context, body),
            folds: Folds::new(body, &survey.dominators, &nesting, &lens.folds, in_sight),
            cycle_entries: cycles.iter().flat_map(|cycle| cycle.entries.iter().copied()).collect(),
            loop_roles: loop_roles(&survey),
            nesting,
            survey,
        }
    }

    /// What the block is to the loops and cycles.
    pub fn roles(&self, block: Block) -> impl Iterator<Item = Role> {
        (self.loop_roles[block].iter().copied())
            .chain(self.cycle_entries.contains(&block).then_some(Role::CycleEntry))
            .chain((!self.survey.dominators.is_reachable(block)).then_some(Role::Unreachable))
    }

    /// Says what a nest is, such as `loop %head · 12 trips · unroll.disable`. Trips are counted only with a `store`.
    pub fn caption(&self, nest: usize, store: Option<&mut Store>) -> String {
        let Side { context, body, .. } = self.side;
        let Survey { dominators, forest, loops, .. } = &self.survey;
        let form = match self.nesting.nests[nest].kind {
            NestKind::Loop(position) => &loops[position],
            NestKind::Cycle { entries } => return format!("irreducible cycle · {entries} entries"),
        };
        let name = format!("loop {}", abbreviate(&self.printer.value(form.header), LONGEST_CAPTION / 2));
        let trips = store.map(|it| it.on(context, body, dominators, forest).trip_count(Loop { header: form.header }));
        let trips = trips.filter(TripCount::is_countable).map(|trips| trips.to_string());
        let trips = trips.map(|text| if text.len() > LONGEST_CAPTION / 2 { "countable".into() } else { text });
        let parts = std::iter::once(name).chain(trips).chain(effective_hints(context, form.hint));
        abbreviate(&parts.collect::<Vec<_>>().join(" · "), 2 * LONGEST_CAPTION)
    }
}

fn loop_roles(survey: &Survey) -> SecondaryMap<Block, SmallVec<[Role; 8]>> {
    let mut roles: SecondaryMap<Block, SmallVec<[Role; 8]>> = SecondaryMap::new();
    for form in &survey.loops {
        let holders = [
            (Role::Header, std::slice::from_ref(&form.header)),
            (Role::Preheader, form.preheader.as_slice()),
            (Role::Latch, &form.latches),
            (Role::Exiting, &form.exiting),
            (Role::Exit, &form.exits),
        ];
        for (role, blocks) in holders {
            blocks.iter().for_each(|&block| roles[block].push(role));
        }
    }
    for &(block, _) in &survey.stranded {
        roles[block].push(Role::StrandedHint);
    }
    roles
}
