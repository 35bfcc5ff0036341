//! The loops of one state of a function, as plain data that outlives the state.

use backedge_analysis::{Dominators, Loop, LoopForest, LoopForm, LoopHint, irreducible_cycles};
use backedge_evolution::{Store, TripCount};
use backedge_ir::{Block, Body, Context, Printer};
use cranelift_entity::SecondaryMap;
use serde::{Serialize, Serializer};
use strum::VariantArray;

use crate::survey::{Survey, effective_hints, hint_words};

/// What canonical form asks of a loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum Property {
    /// One block enters the loop, and leads nowhere else.
    Preheader,
    /// There is one back edge.
    SingleLatch,
    /// Only the loop branches to its exits.
    DedicatedExits,
    /// The loop's values leave it only through phis in its exits.
    Lcssa,
    /// The latch exits.
    Rotated,
}

impl Property {
    /// All of them, in the order in which passes establish them.
    pub const ALL: &[Property] = Self::VARIANTS;

    /// The name in the checklist.
    pub fn name(self) -> &'static str {
        match self {
            Property::Preheader => "Preheader",
            Property::SingleLatch => "Single latch",
            Property::DedicatedExits => "Dedicated exits",
            Property::Lcssa => "LCSSA",
            Property::Rotated => "Rotated",
        }
    }

    fn holds(self, form: &LoopForm) -> bool {
        match self {
            Property::Preheader => form.preheader.is_some(),
            Property::SingleLatch => form.has_single_latch,
            Property::DedicatedExits => form.shared_exits.is_empty(),
            Property::Lcssa => form.escaping_value.is_none(),
            Property::Rotated => form.is_rotated,
        }
    }

    pub(super) fn meaning(self) -> &'static str {
        match self {
            Property::Preheader => "One block enters the loop and leads nowhere else, so code can be hoisted into it.",
            Property::SingleLatch => "Exactly one edge leads back to the header.",
            Property::DedicatedExits => "Only the loop branches to its exit blocks, so code can be sunk into them.",
            Property::Lcssa => "The loop's values are used outside it only through phis in its exit blocks.",
            Property::Rotated => "The single latch also exits the loop, as in a do-while.",
        }
    }
}

/// One loop. Blocks and values are named as in the text, with their `%`.
#[derive(Clone, Debug, Serialize)]
pub struct LoopFacts {
    /// The only way into the loop.
    pub header: String,
    /// How deeply the loop is nested, counting from 1.
    pub depth: u32,
    /// The loop around this one, as an index into [`LoopState::loops`].
    pub parent: Option<usize>,
    /// The number of blocks, with those of inner loops.
    pub blocks: usize,
    /// The block that enters the loop, if it is a preheader.
    pub preheader: Option<String>,
    /// The blocks that branch back to the header.
    pub latches: Vec<String>,
    /// The blocks with an edge out of the loop.
    pub exiting: Vec<String>,
    /// The blocks that those edges lead to.
    pub exits: Vec<String>,
    /// The exits that are not dedicated.
    pub shared_exits: Vec<String>,
    /// A value that breaks LCSSA.
    pub escaping_value: Option<String>,
    /// How often the header runs.
    #[serde(serialize_with = "trips")]
    pub trips: TripCount,
    /// The hints that all latches carry, such as `unroll.count=4`.
    pub hints: Vec<String>,
    /// The hints that only some latches carry, which passes therefore ignore.
    pub partial_hints: Vec<String>,
    #[serde(serialize_with = "verdicts")]
    pub(super) form: LoopForm,
}

impl LoopFacts {
    /// Whether the loop has a property.
    pub fn has(&self, property: Property) -> bool {
        property.holds(&self.form)
    }
}

fn verdicts<S: Serializer>(form: &LoopForm, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(Property::ALL.iter().map(|property| (property, property.holds(form))))
}

fn trips<S: Serializer>(count: &TripCount, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Trips<'a> {
        /// Numbers are written as text, since JSON's are too short.
        exact: Option<String>,
        max: Option<String>,
        why_not_countable: Option<&'a str>,
    }
    let (exact, why_not_countable) = match count {
        TripCount::Constant(trips) => (Some(trips.to_string()), None),
        TripCount::Symbolic { formula, .. } => (Some(formula.clone()), None),
        TripCount::Unknown { why, .. } => (None, Some(why.as_str())),
    };
    Trips { exact, max: count.max().map(|max| max.to_string()), why_not_countable }.serialize(serializer)
}

/// A cycle with more than one way in.
#[derive(Clone, Debug, Serialize)]
pub struct CycleFacts {
    /// The number of blocks.
    pub blocks: usize,
    /// The blocks at which it can be entered.
    pub entries: Vec<String>,
}

/// The irreducible cycles of a function.
pub fn cycles(context: &Context, body: &Body) -> Vec<CycleFacts> {
    let dominators = Dominators::new(body);
    let printer = Printer::new(context, body);
    (irreducible_cycles(body, &dominators, &LoopForest::new(body, &dominators)).into_iter())
        .map(|cycle| CycleFacts {
            blocks: cycle.blocks.len(),
            entries: cycle.entries.iter().map(|&entry| printer.value(entry)).collect(),
        })
        .collect()
}

/// A hint on a branch that is no latch.
#[derive(Clone, Debug, Serialize)]
pub struct StrandedHint {
    /// The block that the branch ends.
    pub block: String,
    /// The hint, such as `unroll.disable`.
    pub hint: String,
    /// The innermost loop around the block, as an index into [`LoopState::loops`].
    pub within: Option<usize>,
}

/// All that the checklist needs of one state of a function.
#[derive(Clone, Debug, Serialize)]
pub struct LoopState {
    /// Each loop before those inside it.
    pub loops: Vec<LoopFacts>,
    /// The hints that no pass will read.
    pub stranded: Vec<StrandedHint>,
    /// For each block, its innermost loop.
    #[serde(skip)]
    pub(super) innermost: SecondaryMap<Block, Option<usize>>,
}

impl LoopState {
    /// Examines a function, in time proportional to the sizes of its loops.
    pub fn new(context: &Context, body: &Body) -> LoopState {
        let survey = Survey::new(context, body);
        let printer = Printer::new(context, body);
        let names = |blocks: &[Block]| blocks.iter().map(|&block| printer.value(block)).collect();
        let mut innermost: SecondaryMap<Block, Option<usize>> = SecondaryMap::new();
        let mut loops: Vec<LoopFacts> = Vec::new();
        let mut store = Store::default();
        let mut evolution = store.on(context, body, &survey.dominators, &survey.forest);
        for form in survey.loops {
            let this = Loop { header: form.header };
            survey.forest.own_blocks(this).for_each(|block| innermost[block] = Some(loops.len()));
            let parent = form.parent.and_then(|parent| innermost[parent.header]);
            loops.push(LoopFacts {
                header: printer.value(form.header),
                depth: parent.map_or(1, |parent| loops[parent].depth + 1),
                parent,
                blocks: survey.forest.blocks(this).count(),
                preheader: form.preheader.map(|block| printer.value(block)),
                latches: names(&form.latches),
                exiting: names(&form.exiting),
                exits: names(&form.exits),
                shared_exits: names(&form.shared_exits),
                escaping_value: form.escaping_value.map(|inst| printer.value(inst)),
                trips: evolution.trip_count(this),
                hints: effective_hints(context, &form),
                partial_hints: if let LoopHint::Partial(node) = form.hint {
                    hint_words(context, node)
                } else {
                    Vec::new()
                },
                form,
            });
        }
        let mut stranded = Vec::new();
        for (block, node) in survey.stranded {
            let strand = |hint| StrandedHint { block: printer.value(block), hint, within: innermost[block] };
            stranded.extend(hint_words(context, node).into_iter().map(strand));
        }
        LoopState { loops, stranded, innermost }
    }

    /// For each loop, the loop that it is in the next state.
    ///
    /// That is the one with the same header. Failing that, as after rotation, it is the first unclaimed loop that
    /// directly holds one of its own blocks.
    pub(super) fn successors_in(&self, next: &LoopState) -> Vec<Option<usize>> {
        let same_header = |facts: &LoopFacts| {
            next.innermost[facts.form.header].filter(|&other| next.loops[other].form.header == facts.form.header)
        };
        let mut successors: Vec<Option<usize>> = self.loops.iter().map(same_header).collect();
        let mut claimed = vec![false; next.loops.len()];
        successors.iter().flatten().for_each(|&other| claimed[other] = true);
        for (block, &own) in self.innermost.iter() {
            if let (Some(own), Some(other)) = (own, next.innermost[block])
                && successors[own].is_none()
                && !std::mem::replace(&mut claimed[other], true)
            {
                successors[own] = Some(other);
            }
        }
        successors
    }
}
