//! Behind a branch on a constant lies code that never runs. It stays, but no longer has a say in any phi.

use backedge_ir::{Block, Edge, Use, Value};
use backedge_rewrite::reasons;
use smallvec::SmallVec;

use super::Gvn;

reasons! {
    dead_edge(from: Block, to: Block) = "Split the dead edge {from} → {to}",
        "The edge is never taken, but {to} has other predecessors. A block of its own can be set aside as dead.";
    dead_inputs(block: Block) = "Ignore dead inputs in {block}",
        "Some of its predecessors lie behind a branch on a constant and never run, so its phis take poison from them.";
}

impl Gvn<'_, '_> {
    /// Sets aside what only `edge`, which is never taken, leads to.
    pub(super) fn abandon(&mut self, edge: Edge) {
        if self.dead.contains(self.cx.body().target(edge)) {
            return;
        }
        let root = self.own_block(edge);
        let (mut roots, mut frontier) = (vec![root], Vec::new());
        while let Some(root) = roots.pop() {
            let body = self.cx.body();
            let blocks: Vec<_> = self.cx.dominators().subtree(root).filter(|&block| self.dead.insert(block)).collect();
            for next in blocks.into_iter().flat_map(|block| body.successors(block)) {
                if !self.dead.contains(next) {
                    let is_cut_off = body.predecessors(next).all(|from| self.dead.contains(from));
                    if is_cut_off { &mut roots } else { &mut frontier }.push(next);
                }
            }
        }
        frontier.sort_unstable();
        frontier.dedup();
        for block in frontier {
            if !self.dead.contains(block) {
                self.ignore_dead_inputs(block);
            }
        }
    }

    /// The target of `edge` if it has no other way in, or else a new block on the edge.
    fn own_block(&mut self, edge: Edge) -> Block {
        let to = self.cx.body().target(edge);
        if self.cx.body().is_critical(edge) { self.split(edge, dead_edge(edge.from, to)) } else { to }
    }

    fn ignore_dead_inputs(&mut self, block: Block) {
        let edges = self.cx.body().edges_into(block).filter(|edge| self.dead.contains(edge.from));
        for edge in edges.collect::<SmallVec<[_; 4]>>() {
            if self.cx.body().is_critical(edge) && self.can_split(edge) {
                let between = self.own_block(edge);
                self.dead.insert(between);
            }
        }
        let (context, body) = (self.cx.context(), self.cx.body());
        let says_nothing =
            |value: Value| value.as_const().is_some_and(|it| context[it].kind == backedge_ir::ConstKind::Poison);
        let mut inputs = Vec::new();
        for user in body.phis(block) {
            let dead = body
                .incoming(user)
                .enumerate()
                .filter(|&(_, (value, from))| self.dead.contains(from) && !says_nothing(value));
            inputs.extend(dead.map(|(position, _)| Use { user, index: 2 * position }));
        }
        if !inputs.is_empty() {
            self.cx.apply(block, dead_inputs(block), |edit| {
                for input in inputs {
                    let poison = edit.poison_like(input.user);
                    edit.set_operand(input, poison);
                }
            });
        }
    }
}
