//! Code behind a branch on a constant. The edges stay, for `simplifycfg` to remove, but nothing flows along them.

use backedge_ir::{Block, Inst, Opcode, Traits, Type, Use};
use backedge_rewrite::{PassCx, reasons};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

use super::{plan::operands_of, worklist::Worklist};
use crate::cfg::simplify::known_edge;

reasons! {
    never_reached(block: Block) = "Empty what the branch in {block} never reaches",
        "Its condition is a constant, so the code on its other side never runs.";
    never_taken(phi: Inst) = "Forget inputs of {phi}", "They come along edges that a constant condition never takes.";
}

#[derive(Default)]
pub(super) struct DeadEdges {
    /// Blocks whose constant branch has been followed.
    followed: EntitySet<Block>,
    dead_blocks: EntitySet<Block>,
    dead_edges: FxHashSet<(Block, Block)>,
    /// For a block that has lost an edge: how many of those that lead down into it may still be taken.
    ways_in: SecondaryMap<Block, Option<usize>>,
}

impl DeadEdges {
    /// Acts on `inst` if it branches on a constant or takes a value from a dead edge. Says whether its visit is over.
    pub fn visit(
        &mut self,
        cx: &mut PassCx<'_>,
        inst: Inst,
        ranks: &SecondaryMap<Block, usize>,
        worklist: &mut Worklist,
    ) -> bool {
        let (body, block) = (cx.body(), cx.body().block_of(inst));
        match body.opcode(inst) {
            _ if self.dead_blocks.contains(block) => true,
            Opcode::Phi if self.ways_in[block].is_some() => self.forget_inputs(cx, inst, worklist),
            Opcode::CondBr | Opcode::Switch if body.operand(inst, 0).as_const().is_some() => {
                if let Some((edge, _)) = known_edge(cx, block).filter(|_| self.followed.insert(block)) {
                    let taken = body.target(edge);
                    self.follow(cx, block, taken, ranks, worklist);
                }
                true
            }
            _ => false,
        }
    }

    fn follow(
        &mut self,
        cx: &mut PassCx<'_>,
        block: Block,
        taken: Block,
        ranks: &SecondaryMap<Block, usize>,
        worklist: &mut Worklist,
    ) {
        let (body, dominators) = (cx.body(), cx.dominators());
        let mut edges: Vec<_> = body.successors(block).filter(|&to| to != taken).map(|to| (block, to)).collect();
        self.dead_edges.extend(&edges);
        let mut doomed = Vec::new();
        while let Some((from, to)) = edges.pop() {
            body.phis(to).for_each(|phi| worklist.push(body, phi));
            let is_way_in = |&from: &Block| ranks[from] != usize::MAX && !dominators.is_back_edge(from, to);
            let ways = self.ways_in[to].get_or_insert_with(|| body.predecessors(to).filter(is_way_in).count());
            *ways -= usize::from(is_way_in(&from));
            if *ways == 0 && self.dead_blocks.insert(to) {
                let stays =
                    |inst| body.opcode(inst).is(Traits::TERMINATOR | Traits::PAD) || body[inst].ty == Type::TOKEN;
                doomed.extend(body.insts(to).filter(|&inst| !stays(inst)));
                let known = edges.len();
                edges.extend(body.successors(to).map(|next| (to, next)).filter(|edge| !self.dead_edges.contains(edge)));
                self.dead_edges.extend(&edges[known..]);
            }
        }
        let released: Vec<_> = doomed.iter().flat_map(|&inst| operands_of(body, inst)).collect();
        if !doomed.is_empty() {
            cx.apply(block, never_reached(block), |edit| doomed.iter().rev().for_each(|&inst| edit.erase(inst)));
            released.into_iter().for_each(|inst| worklist.push_released(cx.body(), inst));
        }
    }

    fn forget_inputs(&self, cx: &mut PassCx<'_>, phi: Inst, worklist: &mut Worklist) -> bool {
        let (nothing, block) = (cx.poison_like(phi), cx.body().block_of(phi));
        let inputs = cx.body().incoming(phi).enumerate();
        let dead: Vec<_> =
            inputs.filter(|&(_, (value, from))| value != nothing && self.dead_edges.contains(&(from, block))).collect();
        if dead.is_empty() {
            return false;
        }
        cx.apply(phi, never_taken(phi), |edit| {
            dead.iter().for_each(|&(input, _)| edit.set_operand(Use { user: phi, index: 2 * input }, nothing));
        });
        let released = dead.iter().filter_map(|(_, (value, _))| value.as_inst());
        released.chain([phi]).for_each(|inst| worklist.push(cx.body(), inst));
        true
    }
}
