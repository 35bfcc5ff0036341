//! The blocks that play a role for a loop, in the words of LLVM's Loop Terminology.

use backedge_ir::{Block, Body, Edge, Inst, Opcode, Type, Use, all_the_same};
use rustc_hash::FxHashSet;

use super::{Loop, LoopForest};
use crate::Dominators;

impl LoopForest {
    /// The edges to the header from inside the loop.
    pub fn back_edges(&self, body: &Body, of: Loop) -> impl Iterator<Item = Edge> + Clone {
        body.edges_into(of.header).filter(move |edge| self.contains(of, edge.from))
    }

    /// The edges to the header from outside the loop.
    pub fn entering_edges(&self, body: &Body, of: Loop) -> impl Iterator<Item = Edge> + Clone {
        body.edges_into(of.header).filter(move |edge| !self.contains(of, edge.from))
    }

    /// The source of the back edge, if there is only one.
    pub fn single_latch(&self, body: &Body, of: Loop) -> Option<Block> {
        let mut edges = self.back_edges(body, of);
        edges.next().filter(|_| edges.next().is_none()).map(|edge| edge.from)
    }

    /// The one block that enters the loop, if it leads nowhere else and code can be put at its end.
    pub fn preheader(&self, body: &Body, of: Loop) -> Option<Block> {
        let block = all_the_same(self.entering_edges(body, of).map(|edge| edge.from))?;
        let is_plain = matches!(body.opcode(body.terminator(block)), Opcode::Br | Opcode::Switch | Opcode::IndirectBr);
        (is_plain && body.successors(block).len() == 1).then_some(block)
    }

    /// Whether `block`, which is in the loop, has an edge out of it.
    pub fn is_exiting(&self, body: &Body, of: Loop, block: Block) -> bool {
        body.successors(block).any(|to| !self.contains(of, to))
    }

    /// The blocks outside the loop that it branches to, each once.
    pub fn exits(&self, body: &Body, of: Loop) -> Vec<Block> {
        distinct(self.exit_edges(body, of).map(|(_, to)| to))
    }

    /// Whether only the loop branches to `exit`.
    pub fn is_dedicated_exit(&self, body: &Body, of: Loop, exit: Block) -> bool {
        body.predecessors(exit).all(|from| self.contains(of, from))
    }

    /// The uses of `inst` outside the loop that holds it, which LCSSA forbids. A token can have no phi, and is excused.
    pub fn escaping_uses(&self, body: &Body, of: Loop, inst: Inst) -> impl Iterator<Item = Use> {
        let home = body.block_of(inst);
        body.uses(inst).filter(move |&operand| {
            let block = body.block_of_use(operand);
            block != home && body[inst].ty != Type::TOKEN && !self.contains(of, block)
        })
    }

    /// A value of the loop that reachable code outside it uses directly. There is none if the loop is in LCSSA form.
    pub fn escaping_value(&self, body: &Body, dominators: &Dominators, of: Loop) -> Option<Inst> {
        let escapes = |&inst: &Inst| {
            self.escaping_uses(body, of, inst).any(|operand| dominators.is_reachable(body.block_of_use(operand)))
        };
        self.blocks(of).flat_map(|block| body.insts(block)).find(escapes)
    }
}

/// `blocks` in their order, without repeats.
pub(super) fn distinct(blocks: impl Iterator<Item = Block>) -> Vec<Block> {
    let mut blocks: Vec<_> = blocks.collect();
    if blocks.len() > 1 {
        let mut seen = FxHashSet::with_capacity_and_hasher(blocks.len(), Default::default());
        blocks.retain(|&block| seen.insert(block));
    }
    blocks
}
