//! Which block or value of a dump is which of the state before it.
//!
//! Names decide where there are any. Numbers shift, so the rest goes by structure: instructions whose fingerprints
//! come equally often on both sides vote for their blocks, and matched blocks pass the match on to their neighbours.

use std::cmp::Reverse;

use backedge_ir::{Arg, Block, Body, Inst, Name, Opcode, Traits, Value};
use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::side::{DEEPEST, Side, hash};
use crate::common_positions;

/// Aligning two blocks can take the product of their lengths. Past this, only fingerprints match their instructions.
const LARGEST_ALIGNMENT: usize = 4_000_000;

/// From the new body's ids to the old one's. No two have the same counterpart.
#[derive(Default)]
pub(super) struct Matching {
    blocks: SecondaryMap<Block, Option<Block>>,
    insts: SecondaryMap<Inst, Option<Inst>>,
    /// What a fragment does not define can be an instruction of the function.
    args: SecondaryMap<Arg, Option<Value>>,
    taken_blocks: SecondaryMap<Block, bool>,
    taken_insts: SecondaryMap<Inst, bool>,
    taken_args: SecondaryMap<Arg, bool>,
}

/// Whether an old and a new block may be the same.
pub(super) type Admits<'a> = &'a dyn Fn(Block, Block) -> bool;

pub(super) fn values_of(body: &Body) -> impl Iterator<Item = Value> {
    let blocks = body.blocks().flat_map(|block| [block.into()].into_iter().chain(body.insts(block).map(Value::from)));
    body.args().map(Value::from).chain(blocks)
}

impl Matching {
    pub fn identity(body: &Body) -> Self {
        let mut matching = Self::default();
        values_of(body).for_each(|value| matching.pair(value, value));
        matching
    }

    pub fn by_name(old: &Body, new: &Body) -> Self {
        let named = |body: &Body, value| if let Name::Text(name) = body.name(value) { Some(name) } else { None };
        let names: FxHashMap<_, _> = values_of(old).filter_map(|value| Some((named(old, value)?, value))).collect();
        let mut matching = Self::default();
        for value in values_of(new) {
            if let Some(&counterpart) = named(new, value).and_then(|name| names.get(&name)) {
                matching.pair_if_alike(old, counterpart, new, value);
            }
        }
        matching
    }

    /// Pairs the entries, and the parameters that have no name, for a `new` that replaces all of `old`.
    pub fn match_parameters(&mut self, old: &Body, new: &Body) {
        // An instruction that `new` only names goes with the rest, so a parameter has to stand for it.
        for arg in new.args() {
            if let Some(Value::Inst(inst)) = self.args[arg] {
                (self.args[arg], self.taken_insts[inst]) = (None, false);
            }
        }
        for arg in new.args().filter(|&arg| !matches!(new.name(arg), Name::Text(_))) {
            let is_free = |&other: &Arg| !self.taken_args[other] && old[other].ty == new[arg].ty;
            let same_number = old.args().filter(is_free).find(|&other| old.name(other) == new.name(arg));
            if let Some(other) = same_number.or_else(|| old.args().find(is_free).filter(|_| !new.is_fragment())) {
                self.pair(other.into(), arg.into());
            }
        }
        if !matches!(new.name(new.entry()), Name::Text(_)) {
            self.pair(old.entry().into(), new.entry().into());
        }
    }

    pub fn block(&self, new: Block) -> Option<Block> {
        self.blocks[new]
    }

    pub fn inst(&self, new: Inst) -> Option<Inst> {
        self.insts[new]
    }

    pub fn value(&self, new: Value) -> Option<Value> {
        match new {
            Value::Block(block) => self.blocks[block].map(Value::from),
            Value::Inst(inst) => self.insts[inst].map(Value::from),
            Value::Arg(arg) => self.args[arg],
            Value::Const(_) | Value::Meta(_) => Some(new),
        }
    }

    pub fn is_taken(&self, old: Value) -> bool {
        match old {
            Value::Block(block) => self.taken_blocks[block],
            Value::Inst(inst) => self.taken_insts[inst],
            Value::Arg(arg) => self.taken_args[arg],
            Value::Const(_) | Value::Meta(_) => true,
        }
    }

    /// Does nothing if either has a counterpart, or they are of different kinds.
    pub fn pair(&mut self, old: Value, new: Value) {
        if self.is_taken(old) || self.value(new).is_some() {
            return;
        }
        match (old, new) {
            (Value::Block(old), Value::Block(new)) => (self.blocks[new], self.taken_blocks[old]) = (Some(old), true),
            (Value::Inst(old), Value::Inst(new)) => (self.insts[new], self.taken_insts[old]) = (Some(old), true),
            (Value::Inst(inst), Value::Arg(new)) => (self.args[new], self.taken_insts[inst]) = (Some(old), true),
            (Value::Arg(arg), Value::Arg(new)) => (self.args[new], self.taken_args[arg]) = (Some(old), true),
            _ => {}
        }
    }

    /// Lets `old` stand for `new` if that is a block without a counterpart, even if `old` stands for another too.
    pub fn leave_to(&mut self, old: Block, new: Value) {
        if let Value::Block(block) = new {
            self.blocks[block].get_or_insert(old);
        }
    }

    /// As [`pair`](Self::pair), if the one can stand for the other.
    pub fn pair_if_alike(&mut self, old_body: &Body, old: Value, new_body: &Body, new: Value) {
        let is_alike = match (old, new) {
            (Value::Inst(old), Value::Arg(new)) => new_body.is_fragment() && old_body[old].ty == new_body[new].ty,
            (Value::Arg(old), Value::Arg(new)) => old_body[old].ty == new_body[new].ty,
            (Value::Inst(old), Value::Inst(new)) => old_body[old].ty == new_body[new].ty,
            _ => true,
        };
        if is_alike {
            self.pair(old, new);
        }
    }

    /// Matches what has no name.
    pub fn complete(&mut self, old: &Side<'_>, new: &Side<'_>, admits: Admits<'_>) {
        let is_unnamed = |body: &Body, block| !matches!(body.name(block), Name::Text(_));
        let admits = |from, to| is_unnamed(old.body, from) && is_unnamed(new.body, to) && admits(from, to);
        let anchors = anchors(old, new);
        if new.blocks.iter().any(|&block| self.blocks[block].is_none() && is_unnamed(new.body, block)) {
            if shape(old) == shape(new) {
                let pairs = old.blocks.iter().zip(&new.blocks).filter(|&(&from, &to)| admits(from, to));
                pairs.for_each(|(&from, &to)| self.pair(from.into(), to.into()));
            }
            let votes = votes(old, new, &anchors);
            // A block that changes its depth is less likely to be the same than one whose contents change.
            let same_depth = |from, to| old.depth[from] == new.depth[to] && admits(from, to);
            let same_kind = |from, to| !old.is_header(from) && !new.is_header(to) && admits(from, to);
            let both_headers = |from, to| old.is_header(from) && new.is_header(to) && admits(from, to);
            for round in [&same_depth as Admits<'_>, &both_headers, &same_kind] {
                votes
                    .iter()
                    .filter(|&&(from, to)| round(from, to))
                    .for_each(|&(from, to)| self.pair(from.into(), to.into()));
            }
            self.spread(old, new, &same_depth);
        }
        self.match_insts(old, new, &anchors);
    }

    /// Pairs the neighbours of matched blocks, where they resemble each other.
    fn spread(&mut self, old: &Side<'_>, new: &Side<'_>, admits: Admits<'_>) {
        let (in_old, in_new): (FxHashSet<_>, FxHashSet<_>) = (old.blocks.iter().collect(), new.blocks.iter().collect());
        let mut worklist: Vec<_> = new.blocks.iter().rev().filter_map(|&to| Some((self.blocks[to]?, to))).collect();
        while let Some((from, to)) = worklist.pop() {
            let neighbours = |body: &Body, block| -> [Vec<Block>; 2] {
                [body.successors(block).collect(), body.predecessors(block).collect()]
            };
            for (mut olds, mut news) in neighbours(old.body, from).into_iter().zip(neighbours(new.body, to)) {
                olds.retain(|block| !self.taken_blocks[*block] && in_old.contains(block));
                news.retain(|block| self.blocks[*block].is_none() && in_new.contains(block));
                // The cases of a large switch are compared only with those at about their place.
                const NEAR: usize = 3;
                for (position, &to) in news.iter().enumerate() {
                    let near = olds.iter().skip(position.saturating_sub(NEAR)).take(2 * NEAR + 1).copied();
                    let free = near.filter(|&from| !self.taken_blocks[from] && admits(from, to));
                    let scored = free.map(|from| (likeness(old, from, new, to), from)).filter(|&(score, _)| score > 0);
                    let best = scored.min_by_key(|&(score, _)| Reverse(score));
                    if let (Some((_, from)), None) = (best, self.blocks[to]) {
                        self.pair(from.into(), to.into());
                        worklist.push((from, to));
                    }
                }
            }
        }
    }

    fn match_insts(&mut self, old: &Side<'_>, new: &Side<'_>, anchors: &[Anchor]) {
        let is_unnamed = |body: &Body, inst| !matches!(body.name(inst), Name::Text(_));
        let pair = |this: &mut Self, from: Inst, to: Inst| {
            if is_unnamed(old.body, from) && is_unnamed(new.body, to) {
                this.pair_if_alike(old.body, from.into(), new.body, to.into());
            }
        };
        let blocks: Vec<_> = new.blocks.iter().filter_map(|&to| Some((self.blocks[to]?, to))).collect();
        let align = |this: &mut Self, key: &dyn Fn(&Side<'_>, Inst) -> u64| {
            for &(from, to) in &blocks {
                let olds: Vec<_> =
                    old.insts[from].iter().filter(|&&it| !this.taken_insts[it] && is_unnamed(old.body, it)).collect();
                let news: Vec<_> =
                    new.insts[to].iter().filter(|&&it| this.insts[it].is_none() && is_unnamed(new.body, it)).collect();
                let keys = |side, insts: &[&Inst]| insts.iter().map(|&&inst| key(side, inst)).collect::<Vec<_>>();
                for (one, other) in aligned(&keys(old, &olds), &keys(new, &news)) {
                    pair(this, *olds[one], *news[other]);
                }
            }
        };
        align(self, &|side, inst| side.prints[inst][DEEPEST]);
        align(self, &|side, inst| side.prints[inst][0]);
        anchors.iter().for_each(|anchor| pair(self, anchor.old, anchor.new));
        align(self, &|side, inst| {
            let data = &side.body[inst];
            hash((data.ty, Some(data.opcode).filter(|opcode| !opcode.is(Traits::TERMINATOR))))
        });
    }
}

/// The positions that a longest common subsequence pairs.
fn aligned(old: &[u64], new: &[u64]) -> Vec<(usize, usize)> {
    let start = old.iter().zip(new).take_while(|(one, other)| one == other).count();
    let mut pairs: Vec<_> = (0..start).map(|index| (index, index)).collect();
    let (old, new) = (&old[start..], &new[start..]);
    if (1..=LARGEST_ALIGNMENT).contains(&old.len().saturating_mul(new.len())) {
        pairs.extend(common_positions(old, new).map(|(old, new)| (start + old, start + new)));
    }
    pairs
}

/// For each block, the positions of its successors in any order. Most passes leave that as it is.
fn shape(side: &Side<'_>) -> Vec<u64> {
    let positions: SecondaryMap<Block, usize> = side.blocks.iter().copied().zip(1..).collect();
    let successors =
        |&block: &Block| side.body.successors(block).map(|to| hash(positions[to] + 1)).fold(0, u64::wrapping_add);
    side.blocks.iter().map(successors).collect()
}

/// How many kinds of instruction two blocks share.
fn likeness(old: &Side<'_>, from: Block, new: &Side<'_>, to: Block) -> usize {
    if old.is_header(from) != new.is_header(to) {
        return 0;
    }
    let prints: FxHashSet<_> = old.work(from).map(|inst| old.prints[inst][0]).collect();
    let shared = new.work(to).filter(|&inst| prints.contains(&new.prints[inst][0])).count();
    let ends_alike = old.body.opcode(old.body.terminator(from)) == new.body.opcode(new.body.terminator(to));
    2 * shared + usize::from(ends_alike && prints.is_empty() == new.work(to).next().is_none())
}

/// Two instructions that are probably the same.
struct Anchor {
    old: Inst,
    new: Inst,
    weight: u32,
}

/// Pairs, in order, the instructions whose fingerprint comes equally often on both sides. The surest come first.
fn anchors(old: &Side<'_>, new: &Side<'_>) -> Vec<Anchor> {
    let is_telling = |side: &Side<'_>, inst: Inst| side.body.opcode(inst) != Opcode::Br;
    let (mut anchors, mut anchored) = (Vec::new(), [SecondaryMap::<Inst, bool>::new(), SecondaryMap::new()]);
    for level in (0..=DEEPEST).rev() {
        let [olds, news] = [(old, 0), (new, 1)].map(|(side, which)| {
            let open = side.all_insts().filter(|&inst| !anchored[which][inst] && is_telling(side, inst));
            open.map(|inst| (side.prints[inst][level], inst)).collect::<Vec<_>>()
        });
        let mut groups = FxHashMap::<u64, (Vec<Inst>, usize, usize)>::default();
        olds.iter().for_each(|&(print, inst)| groups.entry(print).or_default().0.push(inst));
        news.iter().for_each(|(print, _)| groups.get_mut(print).into_iter().for_each(|group| group.1 += 1));
        for (print, inst) in news {
            let Some((olds, count, used)) = groups.get_mut(&print).filter(|group| group.0.len() == group.1) else {
                continue;
            };
            if level > 0 || *count == 1 {
                anchors.push(Anchor {
                    old: olds[*used],
                    new: inst,
                    weight: level as u32 + if *count == 1 { 2 } else { 0 },
                });
                (anchored[0][olds[*used]], anchored[1][inst]) = (true, true);
                *used += 1;
            }
        }
    }
    anchors
}

/// The pairs of blocks that hold the two ends of anchors, those with the most first.
fn votes(old: &Side<'_>, new: &Side<'_>, anchors: &[Anchor]) -> Vec<(Block, Block)> {
    let mut votes = FxHashMap::<_, u32>::default();
    for anchor in anchors {
        *votes.entry((old.body.block_of(anchor.old), new.body.block_of(anchor.new))).or_default() += anchor.weight;
    }
    let mut votes: Vec<_> = votes.into_iter().map(|(pair, count)| (Reverse(count), pair)).collect();
    tiny_sort::unstable::sort(&mut votes);
    votes.into_iter().map(|(_, pair)| pair).collect()
}
