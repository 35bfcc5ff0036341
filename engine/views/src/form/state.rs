//! The loops of one state of a function, as plain data that outlives the state.

use backedge_analysis::{Dominators, Loop, LoopForest, LoopHint, Property, irreducible_cycles};
use backedge_evolution::TripCount;
use backedge_ir::{Block, Body, Context, Printer};
use cranelift_entity::SecondaryMap;
use serde::{Serialize, Serializer};

use super::standing::{Function, LoopStanding};
use crate::survey::{Survey, effective_hints, hint_words};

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
    /// Why it cannot be a hardware loop, on a target that has them.
    pub no_hardware_loop: Option<String>,
    /// Whether it has each property that applies on the target.
    #[serde(serialize_with = "verdicts")]
    pub form: Vec<(Property, bool)>,
}

fn verdicts<S: Serializer>(form: &[(Property, bool)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(form.iter().map(|&(property, holds)| (<&str>::from(property), holds)))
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

/// The loops and the stranded hints of one state of a function.
#[derive(Clone, Debug, Serialize)]
pub struct LoopState {
    /// Each loop before those inside it.
    pub loops: Vec<LoopFacts>,
    /// The hints that no pass will read.
    pub stranded: Vec<StrandedHint>,
}

impl LoopState {
    /// Examines a function, in time proportional to the sizes of its loops.
    pub fn new(context: &Context, body: &Body) -> LoopState {
        let survey = Survey::new(context, body);
        let printer = Printer::new(context, body);
        let names = |blocks: &[Block]| blocks.iter().map(|&block| printer.value(block)).collect();
        let mut innermost: SecondaryMap<Block, Option<usize>> = SecondaryMap::new();
        let mut loops: Vec<LoopFacts> = Vec::new();
        let function = Function { context, body, dominators: &survey.dominators, loops: &survey.forest };
        for this in survey.loops.iter().map(|form| Loop { header: form.header }) {
            let standing = LoopStanding::new(function, this);
            let form = &standing.form;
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
                hints: effective_hints(context, form.hint),
                partial_hints: if let LoopHint::Partial(node) = form.hint {
                    hint_words(context, node)
                } else {
                    Vec::new()
                },
                trips: standing.trips.clone(),
                no_hardware_loop: standing.hardware.clone().and_then(Result::err),
                form: Property::ALL.iter().filter_map(|&property| Some((property, standing.has(property)?))).collect(),
            });
        }
        let mut stranded = Vec::new();
        for (block, node) in survey.stranded {
            let strand = |hint| StrandedHint { block: printer.value(block), hint, within: innermost[block] };
            stranded.extend(hint_words(context, node).into_iter().map(strand));
        }
        LoopState { loops, stranded }
    }
}
