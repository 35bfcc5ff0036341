//! Which instructions are sure to run once the loop is entered.

use std::cell::RefCell;

use backedge_analysis::Loop;
use backedge_ir::{Block, Const, Detail, Edge, Inst, Opcode, Value, sym};
use backedge_rewrite::View;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Licm;
use crate::memory::may_stop;

/// How many blocks may lie between the header and a block that is sure to run.
const BUDGET: usize = 500;

#[derive(Default)]
pub(super) struct Certainty {
    is_reached: RefCell<FxHashMap<Block, bool>>,
    first_stop: RefCell<FxHashMap<Block, Option<Inst>>>,
}

impl Certainty {
    /// For when an instruction that may not return has left the loop.
    pub fn forget(&mut self) {
        *self = Self::default();
    }
}

impl Licm<'_, '_> {
    /// Whether `inst` runs on the first trip, whichever way that goes.
    pub(super) fn is_sure_to_run(&self, inst: Inst, preheader: Block) -> bool {
        let (body, block) = (self.cx.body(), self.cx.body().block_of(inst));
        self.first_stop(block).is_none_or(|stop| stop == inst || body.comes_before(inst, stop))
            && *self.certainty.is_reached.borrow_mut().entry(block).or_insert_with(|| self.is_reached(block, preheader))
    }

    fn first_stop(&self, block: Block) -> Option<Inst> {
        let find = || self.cx.body().insts(block).find(|&inst| may_stop(self.cx, inst));
        *self.certainty.first_stop.borrow_mut().entry(block).or_insert_with(find)
    }

    fn is_reached(&self, block: Block, preheader: Block) -> bool {
        let (body, loops, header) = (self.cx.body(), self.cx.loops(), self.of.header);
        let (mut before, mut pending) = (FxHashSet::default(), vec![block]);
        while let Some(next) = pending.pop().filter(|_| before.len() <= BUDGET) {
            if next != header {
                pending.extend(
                    body.predecessors(next).filter(|&from| from != block && self.contains(from) && before.insert(from)),
                );
            }
        }
        let all_ends = || self.cx.function_has(sym::MUSTPROGRESS) || self.cx.function_has(sym::WILLRETURN);
        let is_finite = |inner| all_ends() || self.cx.has_hint(inner, "mustprogress");
        let cannot_go_round_without = |inner: Loop| {
            loops.contains(inner, block)
                && loops.back_edges(body, inner).all(|edge| self.cx.dominators().dominates(block, edge.from))
        };
        let leads_on = |from: Block| {
            let stays = |(edge, to): (Edge, Block)| {
                to == block
                    || to != header && before.contains(&to)
                    || !self.contains(to) && is_skipped_at_first(self.cx, edge, header, preheader)
            };
            self.first_stop(from).is_none()
                && body.edges_from(from).all(stays)
                && loops
                    .headed_by(from)
                    .is_none_or(|inner| inner == self.of || is_finite(inner) || cannot_go_round_without(inner))
        };
        before.len() <= BUDGET
            && before.iter().all(|&from| self.cx.dominators().dominates(block, from) || leads_on(from))
            && (!holds_irreducible_cycle(self.cx, &before) || all_ends())
    }
}

/// Whether `blocks` cannot be put in an order in which only the back edges of loops lead backwards.
fn holds_irreducible_cycle(view: &View<'_>, blocks: &FxHashSet<Block>) -> bool {
    let (body, dominators) = (view.body(), view.dominators());
    if !dominators.maybe_irreducible() {
        return false;
    }
    let is_forward = |from, to| blocks.contains(&from) && blocks.contains(&to) && !dominators.is_back_edge(from, to);
    let ways_in = |to| body.predecessors(to).filter(|&from| is_forward(from, to)).count();
    let mut waiting: FxHashMap<_, _> = blocks.iter().map(|&to| (to, ways_in(to))).collect();
    let mut ready: Vec<_> = blocks.iter().copied().filter(|block| waiting[block] == 0).collect();
    while let Some(from) = ready.pop() {
        for to in body.successors(from).filter(|&to| is_forward(from, to)) {
            let left = waiting.get_mut(&to).expect("every block is listed");
            *left -= 1;
            ready.extend((*left == 0).then_some(to));
        }
    }
    waiting.values().any(|&left| left > 0)
}

/// Whether the first trip cannot take `edge`, going by the values with which the header's phis start.
fn is_skipped_at_first(view: &View<'_>, edge: Edge, header: Block, preheader: Block) -> bool {
    let (context, body) = (view.context(), view.body());
    let branch = body.terminator(edge.from);
    if body.opcode(branch) != Opcode::CondBr {
        return false;
    }
    let at_first = |value: Value| {
        let phi = body.defined_by(value, Opcode::Phi).filter(|&phi| body.block_of(phi) == header);
        context.as_int(phi.and_then(|phi| body.incoming_from(phi, preheader)).unwrap_or(value).as_const()?)
    };
    let outcome = || match body.operand(branch, 0) {
        Value::Inst(test) => {
            let Detail::ICmp(predicate) = body[test].detail else { return None };
            Some(predicate.holds(at_first(body.operand(test, 0))?, at_first(body.operand(test, 1))?))
        }
        constant => [Const::FALSE, Const::TRUE].iter().position(|&it| constant == it.into()).map(|truth| truth == 1),
    };
    outcome() == Some(edge.index == 1)
}
