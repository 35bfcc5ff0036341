//! Threading proper: the ways into a block on which its branch is known go round it.

use backedge_ir::{Block, Const, Edge, Inst, Opcode, Value, all_the_same};
use backedge_rewrite::{Derived, Editor, Reason, Site, reasons};
use backedge_simplify::Query;
use rustc_hash::FxHashMap;

use super::{
    Threader,
    fold::{Way, way_for},
};
use crate::scalar::dce::erase_if_dead;

reasons! {
    same_on_every_edge(block: Block, target: Block) = "Fold the branch in {block}", "On every way in, it is known to go to {target}.";
    known_edge(from: Block, block: Block, to: Block, cost: u32, budget: u32) = "Thread {from} through {block} to {to}",
        "Coming from {from}, {block} always goes on to {to}, so this path gets a copy of it without the test. The copy costs {cost}, within the budget of {budget}.";
    known_edges(from: Block, count: usize, block: Block, to: Block, cost: u32, budget: u32) = "Thread {count} paths through {block} to {to}",
        "Coming from {from} and the others, {block} always goes on to {to}, so they share a copy of it without the test. The copy costs {cost}, within the budget of {budget}.";
    to_itself(from: Block, block: Block) = "Do not thread {from} through {block}",
        "Coming from {from}, it goes back to itself, so threading would peel one trip after another.";
    indirect(from: Block, block: Block) = "Cannot thread {from} through {block}",
        "The indirectbr in {from} jumps to the address of {block}, which a copy would not have.";
}

impl Threader<'_, '_> {
    pub(super) fn thread_known_edges(&mut self, block: Block) -> bool {
        let known = self.known_on_entry(self.tested_unfrozen(block), block);
        let way = |&(from, value): &(Block, Option<Const>)| Some((from, way_for(self.cx, block, value?)?));
        let mut ways: Vec<_> = known.iter().filter_map(way).collect();
        if ways.is_empty() {
            return self.thread_through_two(block);
        }
        let body = self.cx.body();
        let target = |&(_, way): &(Block, Way)| if let Way::Edge(edge) = way { Some(body.target(edge)) } else { None };
        if ways.len() == known.len() && all_the_same(ways.iter().map(target)).is_some() {
            let edge = ways[0].1.edge(self.cx, block);
            let value = all_the_same(known.iter().map(|&(_, value)| value)).flatten().filter(|_| ways[0].1 != Way::Any);
            self.fold_branch(edge, value, same_on_every_edge(block, body.target(edge)));
            return true;
        }
        for (from, _) in ways
            .extract_if(.., |&mut (from, _)| body.opcode(body.terminator(from)) == Opcode::IndirectBr)
            .collect::<Vec<_>>()
        {
            self.cx.decline(Site::Edge(from, block), indirect(from, block));
        }
        for (sources, edge) in self.by_popularity(block, &ways) {
            match self.judge_thread(&sources, edge) {
                Ok(reason) => {
                    self.copy_for(&sources, block, Some(edge), reason);
                    return true;
                }
                Err(reason) => self.cx.decline(block, reason),
            }
        }
        false
    }

    /// The sources for each destination, the most first. Those that may go anywhere come last.
    fn by_popularity(&self, block: Block, ways: &[(Block, Way)]) -> Vec<(Vec<Block>, Edge)> {
        let mut groups = FxHashMap::<_, (Vec<Block>, Edge)>::default();
        for &(from, way) in ways {
            let edge = way.edge(self.cx, block);
            groups.entry((way == Way::Any, self.cx.body().target(edge))).or_insert((Vec::new(), edge)).0.push(from);
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        tiny_sort::stable::sort_by_key(&mut groups, |&((is_free, _), (ref sources, edge))| {
            (is_free, usize::MAX - sources.len(), edge)
        });
        groups.into_iter().map(|(_, group)| group).collect()
    }

    pub(super) fn judge_thread(&self, sources: &[Block], edge: Edge) -> Result<Reason, Reason> {
        let (block, to) = (edge.from, self.cx.body().target(edge));
        self.headers.judge_crossing(self.cx, block)?;
        if to == block {
            return Err(to_itself(sources[0], block));
        }
        self.headers.judge_arrival(self.cx, sources, block, to)?;
        let cost = self.judge_copy(&[block])?;
        Ok(match sources {
            &[from] => known_edge(from, block, to, cost, self.budget),
            _ => known_edges(sources[0], sources.len(), block, to, cost, self.budget),
        })
    }

    /// Gives `sources`, which are sorted, a copy of `block`, which takes `only` that edge, or else keeps the branch.
    pub(super) fn copy_for(&mut self, sources: &[Block], block: Block, only: Option<Edge>, reason: Reason) -> Block {
        let body = self.cx.body();
        let edges: Vec<_> = body.edges_into(block).filter(|edge| sources.binary_search(&edge.from).is_ok()).collect();
        let frequency = self.profile.of_edges(&edges);
        let has_room = only.is_none() && edges.len() == 1 && body.opcode(body.terminator(sources[0])) == Opcode::Br;
        let (is_pad, next) = (body.pad(block).is_some(), body.next_block(sources[sources.len() - 1]));
        let profile = &mut self.profile;
        let copy = self.cx.apply(block, reason, |edit| {
            let copy = match (has_room, is_pad) {
                (true, _) => sources[0],
                (_, true) => edit.interpose_landing_pad(&edges, ".thread"),
                _ => edit.interpose(&edges, Derived::from(block, ".thread"), next, ".ph"),
            };
            let to = only.map(|edge| edit.body().target(edge));
            let copies =
                edit.duplicate_into(block, copy, to, |edit, inst, operands| simplified(edit, inst, operands, copy));
            copies.into_iter().rev().for_each(|inst| erase_if_dead(edit, inst.into()));
            profile.branches_anew(edit, copy, frequency);
            profile.diverted(edit, block, frequency, only);
            copy
        });
        self.copies += 1;
        self.ranges.forget_from(self.cx.body(), block);
        self.ranges.forget_block(copy);
        copy
    }
}

fn simplified(edit: &mut Editor<'_, '_>, inst: Inst, operands: &[Value], at_end_of: Block) -> Option<Value> {
    let (context, body, dominators) = edit.parts();
    Query { context, body, dominators }.simplify_at(inst, operands, body.terminator(at_end_of))
}
