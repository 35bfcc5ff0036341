//! Which hint of a dump is which of the state before it.
//!
//! The number of a node changes from dump to dump, and only a dump of the module says what it holds. So a hint is
//! matched by its contents where both are known, and otherwise by the branch or the loop that carries it. Contents
//! that are printed late hold for the hint's whole past.

use backedge_analysis::{Hint, decode_hints, hint_on};
use backedge_ir::{Block, Body, Context, Meta, MetaData, NodeContents};
use backedge_rewrite::Mark;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{matching::Matching, side::Side};
use crate::passes;

/// From the nodes of a dump to those of the state.
pub(super) type Translation = FxHashMap<Meta, Meta>;

/// What is known of the state's hint nodes.
#[derive(Clone, Default)]
pub(super) struct Hints {
    numbers: FxHashSet<u32>,
    next_number: u32,
    /// Those whose contents the last dump printed, so that a change in them is the next pass's doing.
    current: FxHashSet<Meta>,
    unknown: usize,
    learned: usize,
}

/// The nodes on the branches of some blocks, in order, each with its blocks.
fn carriers(context: &Context, body: &Body, blocks: &[Block]) -> Vec<(Meta, Vec<Block>)> {
    let (mut nodes, mut positions) = (Vec::<(_, Vec<_>)>::new(), FxHashMap::default());
    for (block, node) in blocks.iter().filter_map(|&block| Some((block, hint_on(context, body, block)?))) {
        let position = *positions.entry(node).or_insert_with(|| {
            nodes.push((node, Vec::new()));
            nodes.len() - 1
        });
        nodes[position].1.push(block);
    }
    nodes
}

fn contents(context: &Context, node: Meta) -> Option<Vec<Hint<'_>>> {
    (!matches!(context[node], MetaData::Undefined(_))).then(|| decode_hints(context, node).collect())
}

impl Hints {
    /// Grows whenever contents are learned.
    pub fn knowledge(&self) -> usize {
        self.learned
    }

    pub fn has_unknown(&self) -> bool {
        self.unknown > self.learned
    }

    /// Takes the nodes of the first dump as they are.
    pub fn adopt(&mut self, context: &mut Context, first: &Body) -> Translation {
        for (node, _) in carriers(context, first, &first.blocks().collect::<Vec<_>>()) {
            self.admit(context, node);
        }
        Translation::default()
    }

    /// Matches the nodes of `new`, and marks the old ones that the step may rightly have replaced.
    pub fn follow(
        &mut self,
        context: &mut Context,
        old: &Side<'_>,
        new: &Side<'_>,
        matching: &Matching,
        pass: &str,
    ) -> (Translation, Vec<Mark>) {
        let (olds, news) = (carriers(context, old.body, &old.blocks), carriers(context, new.body, &new.blocks));
        let was_current = std::mem::take(&mut self.current);
        let uses_hints = passes::uses_hints(pass);
        let mut spent: FxHashSet<_> = olds.iter().map(|&(node, _)| node).filter(|_| uses_hints).collect();
        let (mut translation, mut taken, mut replaced) =
            (Translation::default(), FxHashSet::default(), FxHashSet::default());

        // Each way of finding a candidate is tried for all nodes before the next.
        let on = |block| hint_on(context, old.body, block);
        let latches = |header| old.body.predecessors(header).filter(move |&from| old.is_back_edge(from, header));
        let same_branch =
            |block| matching.inst(new.body.terminator(block)).and_then(|inst| on(old.body.block_of(inst)));
        let same_header = |block| {
            new.headers_after(block).filter_map(|to| matching.block(to)).find_map(|header| latches(header).find_map(on))
        };
        let same_block = |block| matching.block(block).and_then(on);
        let same_loop = |block| {
            let mut blocks = new.loops.own_blocks(new.loops.innermost(block)?).filter_map(|it| matching.block(it));
            latches(old.loops.innermost(blocks.next()?)?.header).find_map(on)
        };
        let may_be = |old: Meta, new: Meta| {
            contents(context, old).zip(contents(context, new)).is_none_or(|(old, new)| old == new)
        };
        let ways: [&dyn Fn(Block) -> Option<Meta>; 4] = [&same_header, &same_branch, &same_block, &same_loop];
        for way in &ways[..if passes::is_inliner(pass) { 3 } else { 4 }] {
            for (node, blocks) in &news {
                if translation.contains_key(node) || replaced.contains(node) {
                    continue;
                }
                let Some(candidate) = blocks.iter().filter_map(|&block| way(block)).find(|it| !taken.contains(it))
                else {
                    continue;
                };
                if uses_hints
                    && contents(context, *node).is_none()
                    && blocks.iter().any(|&block| is_reworked(old, new, matching, block))
                {
                    replaced.insert(*node);
                } else if may_be(candidate, *node) {
                    translation.insert(*node, candidate);
                    taken.insert(candidate);
                } else if !was_current.contains(&candidate) {
                    // Some pass since the contents were last printed has changed them.
                    spent.insert(candidate);
                }
            }
        }

        // Other passes make no hints, so what is left over on both sides is the same.
        let is_open = |node: &Meta| !translation.contains_key(node) && !replaced.contains(node);
        let mut left: Vec<_> = olds.iter().map(|&(node, _)| node).filter(|node| !taken.contains(node)).collect();
        let open: Vec<_> = news.iter().map(|&(node, _)| node).filter(is_open).collect();
        let pairs_off = !uses_hints && !passes::is_inliner(pass) && open.len() == left.len();
        for node in open {
            let is_alike = |&old: &Meta| contents(context, old).is_some_and(|old| contents(context, node) == Some(old));
            let position = left.iter().position(|old| {
                if pairs_off { may_be(*old, node) } else { is_alike(old) && !passes::is_inliner(pass) }
            });
            translation.extend(position.map(|position| (node, left.remove(position))));
        }

        for (node, _) in news {
            match translation.get(&node) {
                Some(&ours) => self.learn(context, ours, node),
                None => self.admit(context, node),
            }
        }
        let used = olds.iter().filter(|(node, _)| spent.contains(node)).filter_map(|(node, blocks)| {
            let header = blocks.iter().find_map(|&block| old.loops.innermost(block))?.header;
            Some(Mark::HintUsed { header, old: Some(*node), new: None })
        });
        (translation, used.collect())
    }

    /// Makes `node` one of the state's, with a number that no other has.
    fn admit(&mut self, context: &mut Context, node: Meta) {
        let number = match &mut context.metadata[node] {
            MetaData::Undefined(number) => {
                self.unknown += 1;
                Some(number)
            }
            MetaData::Node(defined) => {
                self.current.insert(node);
                defined.number.as_mut()
            }
            _ => None,
        };
        if let Some(number) = number {
            *number = if self.numbers.contains(number) { self.next_number } else { *number };
            self.numbers.insert(*number);
            self.next_number = self.next_number.max(number.saturating_add(1));
        }
    }

    fn learn(&mut self, context: &mut Context, ours: Meta, printed: Meta) {
        let MetaData::Node(mut node) = context[printed].clone() else { return };
        self.current.insert(ours);
        if let (&MetaData::Undefined(number), NodeContents::Tuple(elements)) = (&context[ours], &mut node.contents) {
            elements.iter_mut().filter(|element| **element == Some(printed)).for_each(|element| *element = Some(ours));
            node.number = Some(number);
            context.metadata[ours] = MetaData::Node(node);
            self.learned += 1;
        }
    }
}

/// Whether the latch `block`, or its header, holds other instructions than it did.
fn is_reworked(old: &Side<'_>, new: &Side<'_>, matching: &Matching, block: Block) -> bool {
    let differs = |to: Block| {
        let Some(from) = matching.block(to) else { return true };
        let inputs = |side: &Side<'_>, block: Block| {
            side.insts[block].iter().map(|&inst| side.prints[inst][1]).collect::<Vec<_>>()
        };
        inputs(old, from) != inputs(new, to)
    };
    differs(block) || new.headers_after(block).any(differs)
}
