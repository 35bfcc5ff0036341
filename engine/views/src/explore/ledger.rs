//! What each step did to each block and instruction.

use backedge_ir::{Block, Body, Inst, Printer, Value};
use backedge_protocol::{Effect, Mention};
use backedge_timeline::{Mark, Timeline, Touched};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How many steps of a history are listed around the current one, besides its first and last.
const NEAREST: usize = 12;

/// It is written in one replay of the whole timeline.
#[derive(Default)]
pub(crate) struct Ledger {
    deeds: FxHashMap<Value, Vec<(usize, Deed)>>,
    /// The steps that added or removed a block or an edge, in order.
    reshaping: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Deed {
    Made,
    MadeIn(Block),
    MadeFrom(Block),
    MadeOnEdge(Block, Block),
    Moved(Block, Block),
    Changed,
    Rewired,
    Deleted,
    MergedInto(Block),
}

/// The function as it was before the step, as far as the ledger compares it.
#[derive(Default)]
struct Shadow {
    homes: SecondaryMap<Inst, Option<Block>>,
    successors: SecondaryMap<Block, Option<SmallVec<[Block; 2]>>>,
}

impl Ledger {
    pub fn new(timeline: Timeline<'_>) -> Self {
        let (mut ledger, mut shadow, mut body) = (Self::default(), Shadow::default(), timeline.state(0));
        for block in body.blocks() {
            shadow.successors[block] = Some(body.successors(block).collect());
            body.insts(block).for_each(|inst| shadow.homes[inst] = Some(block));
        }
        for step in 1..=timeline.step_count() {
            let (touched, marks) = timeline.replay(&mut body, step);
            ledger.note_insts(step, &body, &touched, &mut shadow);
            ledger.note_blocks(step, &body, &touched, marks, &mut shadow);
        }
        ledger
    }

    fn note_insts(&mut self, step: usize, body: &Body, touched: &Touched, shadow: &mut Shadow) {
        for &inst in &touched.insts {
            let home = body.has_inst(inst).then(|| body.block_of(inst));
            let deed = match (std::mem::replace(&mut shadow.homes[inst], home), home) {
                (None, None) => continue,
                (None, Some(block)) => Deed::MadeIn(block),
                (Some(_), None) => Deed::Deleted,
                (Some(from), Some(to)) if from != to => Deed::Moved(from, to),
                (Some(_), Some(_)) => Deed::Changed,
            };
            self.deeds.entry(inst.into()).or_default().push((step, deed));
        }
    }

    fn note_blocks(&mut self, step: usize, body: &Body, touched: &Touched, marks: &[Mark], shadow: &mut Shadow) {
        let (mut births, mut ends) = (FxHashMap::default(), FxHashMap::default());
        for &mark in marks {
            match mark {
                Mark::Split { edge, to, between } => _ = births.insert(between, Deed::MadeOnEdge(edge.from, to)),
                Mark::Origin { block, origin } => _ = births.entry(block).or_insert(Deed::MadeFrom(origin)),
                Mark::Merged { gone, into } => _ = ends.insert(gone, Deed::MergedInto(into)),
                _ => {}
            }
        }
        for &block in &touched.blocks {
            let successors = body.has_block(block).then(|| body.successors(block).collect());
            let deed = match (&shadow.successors[block], &successors) {
                (None, None) => continue,
                (None, Some(_)) => births.remove(&block).unwrap_or(Deed::Made),
                (Some(_), None) => ends.remove(&block).unwrap_or(Deed::Deleted),
                (Some(old), Some(new)) if sorted(old) != sorted(new) => Deed::Rewired,
                (Some(_), Some(_)) => Deed::Changed,
            };
            shadow.successors[block] = successors;
            if !matches!(deed, Deed::Changed) && self.reshaping.last() != Some(&step) {
                self.reshaping.push(step);
            }
            self.deeds.entry(block.into()).or_default().push((step, deed));
        }
    }

    pub fn changes_cfg(&self, step: usize) -> bool {
        self.reshaping.binary_search(&step).is_ok()
    }

    /// The history of `value` as seen from step `here`, and how many steps that leaves out.
    pub fn history(&self, timeline: Timeline<'_>, value: Value, here: usize) -> (Vec<Mention>, u32) {
        let deeds = self.deeds.get(&value).map_or(&[][..], Vec::as_slice);
        let start = deeds.partition_point(|&(step, _)| step < here).saturating_sub(NEAREST / 2);
        let start = start.min(deeds.len().saturating_sub(NEAREST));
        let is_listed =
            |index: usize| index == 0 || index + 1 == deeds.len() || (start..start + NEAREST).contains(&index);
        let listed: Vec<_> =
            (0..deeds.len()).filter(|&it| is_listed(it)).map(|it| mention(timeline, deeds[it])).collect();
        let omitted = (deeds.len() - listed.len()) as u32;
        let is_made = deeds.first().is_some_and(|(_, deed)| deed.effect() == Effect::Restored);
        let input = (!is_made).then(|| Mention { step: 0, effect: Effect::Noted, text: "in the input".into() });
        (input.into_iter().chain(listed).collect(), omitted)
    }
}

/// Swapping the two sides of a branch leaves the graph as it is.
fn sorted(blocks: &SmallVec<[Block; 2]>) -> SmallVec<[Block; 2]> {
    let mut blocks = blocks.clone();
    blocks.sort_unstable();
    blocks
}

impl Deed {
    fn effect(self) -> Effect {
        match self {
            Self::Made | Self::MadeIn(_) | Self::MadeFrom(_) | Self::MadeOnEdge(..) => Effect::Restored,
            Self::Deleted | Self::MergedInto(_) => Effect::Broke,
            Self::Moved(..) | Self::Changed | Self::Rewired => Effect::Noted,
        }
    }
}

fn mention(timeline: Timeline<'_>, (step, deed): (usize, Deed)) -> Mention {
    let name = |block: Block| Printer::new(timeline.context, timeline.output()).value(block);
    let what = match deed {
        Deed::Made => "made".into(),
        Deed::MadeIn(block) => format!("made in {}", name(block)),
        Deed::MadeFrom(origin) => format!("made from {}", name(origin)),
        Deed::MadeOnEdge(from, to) => format!("put on {} → {}", name(from), name(to)),
        Deed::Moved(from, to) => format!("moved from {} to {}", name(from), name(to)),
        Deed::Changed => "changed".into(),
        Deed::Rewired => "given other successors".into(),
        Deed::Deleted => "deleted".into(),
        Deed::MergedInto(into) => format!("merged into {}", name(into)),
    };
    let pass = timeline.runs()[timeline.entry_of_step(step).run].pass;
    Mention { step: step as u32, effect: deed.effect(), text: format!("{what} by {pass}") }
}
