//! The part of `simplifycfg` that can run inside a loop adaptor: it never changes which blocks that stay are in the loop.
//!
//! An exit that only a folded branch led to is kept alive by a switch on 0 before the loop, so that the loops further
//! out keep their blocks. A later `simplifycfg` removes it.

use backedge_analysis::Loop;
use backedge_ir::{Block, Edge, Int, Opcode, Value};
use backedge_rewrite::{Derived, Editor, PassCx, Reason, View, reasons};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lcssa;
use crate::{
    Parameter, Settings,
    cfg::simplify::{can_merge_into_predecessor, known_edge, merge},
};

reasons! {
    constant_branches(of: Loop, first: Block, count: usize, dead: usize) = "Fold the constant branches of {of}",
        "The outcome is known for {count}, starting with that of {first}. Blocks of the loop that go with them: {dead}.";
    breaks_loop(of: Loop, first: Block) = "Keep the constant branch in {first}",
        "Folding it would take blocks that stay out of the loop at {of}, or end that loop, which is work for simplifycfg.";
    lacks_form(of: Loop, first: Block, what: &'static str) = "Keep the constant branch in {first}", "The loop at {of} has {what}.";
}

const FOLD_TERMINATORS: Parameter =
    Parameter::flag("fold-terminators", true, "Fold constant branches, as LLVM has since version 9").own();

pub(crate) const PARAMETERS: &[Parameter] = &[FOLD_TERMINATORS];

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, settings: &Settings) -> Loop {
    if settings.flag(&FOLD_TERMINATORS) {
        match judge(cx, of) {
            Some(Ok((folding, reason))) => cx.apply(of, reason, |edit| folding.apply(edit, of)),
            Some(Err(reason)) => cx.decline(of, reason),
            None => {}
        }
    }
    for block in cx.loops().own_blocks(of).skip(1).collect::<Vec<_>>() {
        if can_merge_into_predecessor(cx.body(), block) {
            merge::into_predecessor(cx, block);
        }
    }
    of
}

struct Folding {
    kept_edges: Vec<Edge>,
    dead_blocks: Vec<Block>,
    dead_exits: Vec<Block>,
}

fn judge(view: &View<'_>, of: Loop) -> Option<Result<(Folding, Reason), Reason>> {
    let (body, loops) = (view.body(), view.loops());
    let mut kept_edges: Vec<_> = loops.own_blocks(of).filter_map(|block| Some(known_edge(view, block)?.0)).collect();
    let first = kept_edges.iter().map(|edge| edge.from).min()?;
    let (Some(latch), Some(_)) = (loops.single_latch(body, of), loops.preheader(body, of)) else {
        return Some(Err(lacks_form(of, first, "no preheader or no single latch")));
    };
    let only_target: FxHashMap<_, _> = kept_edges.iter().map(|&edge| (edge.from, body.target(edge))).collect();
    let is_taken = |from: Block, to: Block| only_target.get(&from).is_none_or(|&only| only == to);
    let live = flood(of.header, |from| {
        body.successors(from).filter(move |&to| loops.contains(of, from) && is_taken(from, to))
    });
    let live = &live;
    let goes_round = flood(latch, |to| {
        body.predecessors(to).filter(move |&from| to != of.header && live.contains(&from) && is_taken(from, to))
    });
    if !is_taken(latch, of.header)
        || !live.contains(&latch)
        || loops.blocks(of).any(|block| live.contains(&block) && !goes_round.contains(&block))
    {
        return Some(Err(breaks_loop(of, first)));
    }
    let dead_blocks: Vec<_> = loops.blocks(of).filter(|block| !live.contains(block)).collect();
    let mut dead_exits = loops.exits(body, of);
    dead_exits.retain(|&exit| !live.contains(&exit) && loops.is_dedicated_exit(body, of, exit));
    if dead_exits.iter().filter_map(|&exit| body.pad(exit)).any(|pad| body.opcode(pad) != Opcode::LandingPad) {
        return Some(Err(lacks_form(of, first, "an exit into a funclet that would become unreachable")));
    }
    let is_cut_off = |&block: &Block| body.predecessors(block).all(|from| loops.contains(of, from));
    if !dead_blocks.iter().all(is_cut_off) {
        return Some(Err(lacks_form(of, first, "a side entry from unreachable code")));
    }
    kept_edges.retain(|edge| live.contains(&edge.from));
    let reason = constant_branches(of, first, kept_edges.len(), dead_blocks.len());
    Some(Ok((Folding { kept_edges, dead_blocks, dead_exits }, reason)))
}

fn flood<Next: Iterator<Item = Block>>(start: Block, next: impl Fn(Block) -> Next) -> FxHashSet<Block> {
    let (mut seen, mut worklist) = (FxHashSet::from_iter([start]), vec![start]);
    while let Some(block) = worklist.pop() {
        worklist.extend(next(block).filter(|&block| seen.insert(block)));
    }
    seen
}

impl Folding {
    fn apply(self, edit: &mut Editor<'_, '_>, of: Loop) {
        let surroundings = lcssa::surroundings(edit, of);
        if !self.dead_exits.is_empty() {
            keep_alive(edit, of, &self.dead_exits);
        }
        self.kept_edges.into_iter().for_each(|edge| edit.keep_only_edge(edge));
        edit.erase_unreachable(&self.dead_blocks);
        // Without its way back into a loop further out, the loop is no longer part of that one.
        lcssa::restore(edit, &surroundings);
    }
}

fn keep_alive(edit: &mut Editor<'_, '_>, of: Loop, exits: &[Block]) {
    let old = edit.loops().preheader(edit.body(), of).expect("the loop has a preheader");
    let new = edit.split_edge(Edge { from: old, index: 0 }, Derived::from(old, ".split"));
    let mut operands: Vec<Value> = vec![edit.context_mut().int(Int::new(32, 0)).into(), new.into()];
    for (case, &exit) in (1..).zip(exits) {
        for inst in edit.phis(exit).into_iter().chain(edit.body().pad(exit)) {
            edit.erase(inst);
        }
        operands.extend([Value::from(edit.context_mut().int(Int::new(32, case))), exit.into()]);
    }
    edit.set_terminator(old, Opcode::Switch, &operands, |_, _| unreachable!("the exits have no phis left"));
}
