//! The edges of a function as arrows, with their kinds and labels.

use backedge_analysis::{Dominators, LoopForest, branch_weights};
use backedge_ir::{Block, Edge, Opcode, Printer};
use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    rows::Side,
    scene::{Arrow, ArrowKind, Change, SplitNote},
};

/// The most characters of a switch's cases in one label.
const LONGEST_LABEL: usize = 18;

pub(super) struct ArrowWriter<'a> {
    pub side: Side<'a>,
    pub printer: &'a Printer<'a>,
    pub dominators: &'a Dominators,
    pub forest: &'a LoopForest,
    pub cycle_entries: &'a FxHashSet<Block>,
    /// The edges of the state before that the step splits, each with its new block.
    pub splits: &'a FxHashMap<Edge, Block>,
    /// The blocks that the step put on edges.
    pub split_blocks: &'a FxHashSet<Block>,
}

impl ArrowWriter<'_> {
    /// The arrows out of a block, to those that `place` has a box for. The cases of a switch that go the same way share
    /// one.
    pub fn arrows(&self, from: Block, place: impl Fn(Block) -> Option<usize>) -> Vec<Arrow> {
        let Side { context, body, other, .. } = self.side;
        let mut bundles: Vec<Vec<Edge>> = Vec::new();
        let mut bundle_of = FxHashMap::default();
        let is_branch = matches!(body.opcode(body.terminator(from)), Opcode::Br | Opcode::CondBr);
        for (edge, to) in body.edges_from(from) {
            let next = bundles.len();
            let bundle = if is_branch { next } else { *bundle_of.entry((to, self.split_by(edge))).or_insert(next) };
            bundles.resize(bundles.len().max(bundle + 1), Vec::new());
            bundles[bundle].push(edge);
        }
        let is_unchanged = other.has_block(from) && other.successors(from).eq(body.successors(from));
        let also_there: FxHashSet<Block> = if other.has_block(from) && !is_unchanged {
            other.successors(from).collect()
        } else {
            FxHashSet::default()
        };
        let weights = branch_weights(context, body, from).filter(|_| bundles.len() > 1);
        (bundles.into_iter())
            .filter_map(|edges| {
                let to = body.target(edges[0]);
                let ends = (place(from)?, place(to)?);
                let names: Vec<String> = edges.iter().filter_map(|&edge| self.name(edge)).collect();
                let (mut label, full_label) = label(&names);
                if let Some(share) = weights.as_ref().and_then(|weights| share(weights, &edges)) {
                    label = format!("{label} {share}").trim_start().to_owned();
                }
                let split = self.split_by(edges[0]).map(|block| self.note(edges[0], block));
                let change = match is_unchanged || also_there.contains(&to) {
                    _ if split.is_some() || self.split_blocks.contains(&to) => Some(Change::Split),
                    false if !self.split_blocks.contains(&from) => Some(self.side.only_here),
                    _ => None,
                };
                Some(Arrow {
                    from: ends.0,
                    to: ends.1,
                    kind: self.kind(from, to),
                    label,
                    full_label,
                    change,
                    split,
                    edges,
                    heat: None,
                })
            })
            .collect()
    }

    fn split_by(&self, edge: Edge) -> Option<Block> {
        self.splits.get(&edge).copied().filter(|_| self.side.only_here == Change::Removed)
    }

    fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.forest.headed_by(to).is_some()
            && self.dominators.is_reachable(from)
            && self.dominators.is_back_edge(from, to)
    }

    fn kind(&self, from: Block, to: Block) -> ArrowKind {
        if self.is_back_edge(from, to) {
            ArrowKind::Back
        } else if self.side.body.pad(to).is_some() {
            ArrowKind::Unwind
        } else if self.cycle_entries.contains(&to) {
            ArrowKind::Irreducible
        } else {
            ArrowKind::Forward
        }
    }

    fn note(&self, edge: Edge, block: Block) -> SplitNote {
        let body = self.side.body;
        let words = match (body.is_critical(edge), self.is_back_edge(edge.from, body.target(edge))) {
            (true, true) => "critical back edge",
            (true, false) => "critical edge",
            (false, _) => "split here",
        };
        SplitNote { block: block.index() as u32, words }
    }

    /// What makes control take the edge.
    fn name(&self, edge: Edge) -> Option<String> {
        let body = self.side.body;
        let terminator = body.terminator(edge.from);
        let word = match (body.opcode(terminator), edge.index) {
            (Opcode::CondBr, 0) => "T",
            (Opcode::CondBr, _) => "F",
            (Opcode::Switch, 0) => "default",
            (Opcode::Switch, index) => return Some(self.printer.value(body.operand(terminator, 2 * index as usize))),
            (Opcode::CallBr, 1..) => "indirect",
            _ => match body.opcode(body.pad(body.target(edge))?) {
                Opcode::CatchPad => "catch",
                _ => "unwind",
            },
        };
        Some(word.to_owned())
    }
}

/// As many names as fit, and all of them if that is not all.
fn label(names: &[String]) -> (String, Option<String>) {
    let full = names.join(", ");
    if full.len() <= LONGEST_LABEL {
        return (full, None);
    }
    let cut = full[..LONGEST_LABEL].rfind(", ").map_or(LONGEST_LABEL, |comma| comma + ", ".len());
    (format!("{}…", &full[..cut]), Some(full))
}

/// How often some edges of a block are taken. Only never and always are 0% and 100%.
fn share(weights: &[u32], edges: &[Edge]) -> Option<String> {
    let total: u64 = weights.iter().copied().map(u64::from).sum();
    let taken: u64 = edges.iter().map(|edge| u64::from(weights[edge.index as usize])).sum();
    Some(match (taken * 100 + total / 2).checked_div(total)? {
        0 if taken > 0 => "<1%".to_owned(),
        100 if taken < total => ">99%".to_owned(),
        percent => format!("{percent}%"),
    })
}
