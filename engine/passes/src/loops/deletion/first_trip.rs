//! Following the first trip of a loop, with each phi of the header at its start value.

use backedge_analysis::Loop;
use backedge_ir::{Block, Const, Inst, Opcode, Value, all_the_same};
use backedge_rewrite::View;
use backedge_simplify::Query;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A loop of more blocks is not followed.
const MOST_BLOCKS: usize = 64;

/// How far behind a branch values are worked out.
const REACH: u32 = 6;

struct FirstTrip {
    /// For the phis that are settled, and for what has been worked out from them.
    values: FxHashMap<Inst, Value>,
    live_edges: FxHashSet<(Block, Block)>,
    blocks: Vec<Block>,
}

/// Whether the first trip of `of` may reach the back edge.
pub(super) fn may_go_round(view: &mut View<'_>, of: Loop, preheader: Block) -> bool {
    let blocks: Vec<_> = view.loops().blocks(of).take(MOST_BLOCKS + 1).collect();
    if blocks.len() > MOST_BLOCKS {
        return true;
    }
    let mut waiting = blocks.clone();
    let mut trip =
        FirstTrip { values: FxHashMap::default(), live_edges: [(preheader, of.header)].into_iter().collect(), blocks };
    let (context, body, dominators) = view.parts();
    let mut query = Query { context, body, dominators };
    let is_ready = |block: Block, waiting: &[Block]| {
        body.predecessors(block).all(|from| !waiting.contains(&from) || dominators.is_back_edge(from, block))
    };
    while let Some(position) = waiting.iter().position(|&block| is_ready(block, &waiting)) {
        let block = waiting.remove(position);
        if body.predecessors(block).any(|from| trip.live_edges.contains(&(from, block))) {
            let repeats =
                block != of.header && body.predecessors(block).any(|from| dominators.is_back_edge(from, block));
            trip.visit(&mut query, block, repeats);
        }
    }
    // What is still waiting lies on an irreducible cycle.
    !waiting.is_empty() || trip.live_edges.iter().any(|&(from, to)| to == of.header && from != preheader)
}

impl FirstTrip {
    fn visit(&mut self, query: &mut Query<'_>, block: Block, repeats: bool) {
        let body = query.body;
        for phi in body.phis(block).filter(|_| !repeats) {
            let inputs = body.incoming(phi).filter(|&(_, from)| self.live_edges.contains(&(from, block)));
            if let Some(only) = all_the_same(inputs.map(|(value, _)| value)) {
                let value = self.value(query, only, REACH);
                // A value of the loop may be an inner loop's, and have changed since the phi took it.
                if value.as_inst().is_none_or(|inst| !self.blocks.contains(&body.block_of(inst))) {
                    self.values.insert(phi, value);
                }
            }
        }
        let branch = body.terminator(block);
        let tested = matches!(body.opcode(branch), Opcode::CondBr | Opcode::Switch)
            .then(|| self.value(query, body.operand(branch, 0), REACH).as_const())
            .flatten();
        let only = tested.and_then(|tested| match body.opcode(branch) {
            // Branching on poison is undefined, so no way is taken.
            _ if query.context.is_undef_or_poison(tested) => Some(usize::MAX),
            Opcode::CondBr => query.context.as_int(tested).map(|_| usize::from(tested == Const::FALSE)),
            _ => query
                .context
                .as_int(tested)
                .map(|_| body.cases(branch).position(|it| it.0 == tested).map_or(0, |it| it + 1)),
        });
        let taken = body.successors(block).enumerate().filter(|&(index, _)| only.is_none_or(|only| only == index));
        self.live_edges.extend(taken.map(|(_, to)| (block, to)));
    }

    fn value(&mut self, query: &mut Query<'_>, value: Value, reach: u32) -> Value {
        let body = query.body;
        let Some(inst) = value.as_inst().filter(|&inst| self.blocks.contains(&body.block_of(inst))) else {
            return value;
        };
        if let Some(&known) = self.values.get(&inst) {
            return known;
        }
        let opcode = body.opcode(inst);
        if reach == 0 || !(opcode.is(backedge_ir::Traits::BINARY) || matches!(opcode, Opcode::ICmp | Opcode::Select)) {
            return value;
        }
        let operands: SmallVec<[_; 3]> =
            body.operands(inst).iter().map(|&it| self.value(query, it, reach - 1)).collect();
        let simplified = query.simplify_at(inst, &operands, inst).unwrap_or(value);
        self.values.insert(inst, simplified);
        simplified
    }
}
