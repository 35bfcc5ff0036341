//! The dominator tree.

mod region;
pub(crate) mod semi_nca;
mod update;

use backedge_ir::{Block, Body, Edge, Inst, Opcode, Use, Value};

use crate::tree::Tree;

/// Which blocks lie on every path from the entry to which. As in LLVM, every block dominates an unreachable one.
#[derive(Clone)]
pub struct Dominators {
    tree: Tree,
    /// Set if a cycle can be entered at two blocks. An edit that mends the last such cycle may leave it set.
    maybe_irreducible: bool,
    /// How many blocks have been in regions that were [worth mending](Self::is_worth_mending).
    mended: usize,
}

impl Dominators {
    /// Computes the dominators of `body`, whose blocks must all end in a terminator.
    pub fn new(body: &Body) -> Self {
        let (tree, retreating) = semi_nca::dominator_tree(
            body.entry(),
            body.block_id_limit(),
            |block| body.successors(block),
            |block| body.predecessors(block),
        );
        let maybe_irreducible = retreating.into_iter().any(|(from, to)| !tree.is_ancestor(to, from));
        Self { tree, maybe_irreducible, mended: 0 }
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.tree.contains(block)
    }

    /// False if every cycle is known to be a natural loop.
    pub fn maybe_irreducible(&self) -> bool {
        self.maybe_irreducible
    }

    /// The immediate dominator of a reachable block other than the entry.
    #[inline]
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.tree.parent(block)
    }

    /// The blocks whose immediate dominator is `block`.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> + Clone {
        self.tree.children(block)
    }

    /// The reachable blocks that `top` dominates, each before those that it dominates.
    pub fn subtree(&self, top: Block) -> impl Iterator<Item = Block> + Clone {
        self.tree.subtree(top)
    }

    /// The nearest block that dominates two reachable blocks.
    pub fn common(&self, one: Block, other: Block) -> Block {
        self.tree.common_ancestor(one, other)
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        !self.is_reachable(block) || self.is_reachable(dominator) && self.tree.is_ancestor(dominator, block)
    }

    /// Whether an edge from `from` to `to` closes a natural loop.
    #[inline]
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.is_reachable(from) && self.dominates(to, from)
    }

    /// Whether every path to `block` takes `edge`.
    pub fn edge_dominates(&self, body: &Body, edge: Edge, block: Block) -> bool {
        let target = body.target(edge);
        self.dominates(target, block)
            && body.edges_into(target).all(|other| other == edge || self.dominates(target, other.from))
    }

    /// Whether the result of `definition` exists on entering `block`. An `invoke` has one only on its normal edge.
    pub fn dominates_block(&self, body: &Body, definition: Inst, block: Block) -> bool {
        let home = body.block_of(definition);
        if !self.is_reachable(block) {
            true
        } else if body.opcode(definition) == Opcode::Invoke {
            self.is_reachable(home) && self.edge_dominates(body, Edge { from: home, index: 0 }, block)
        } else {
            home != block && self.dominates(home, block)
        }
    }

    /// Whether `value` exists just before `inst`; if that is a phi, on entering its block.
    pub fn dominates_inst(&self, body: &Body, value: Value, inst: Inst) -> bool {
        let Value::Inst(definition) = value else { return true };
        let block = body.block_of(inst);
        let is_local = body.block_of(definition) == block && body.opcode(inst) != Opcode::Phi;
        is_local && body.comes_before(definition, inst) || self.dominates_block(body, definition, block)
    }

    /// Whether `value` exists where `operand` is read; for a phi, on the incoming edge.
    pub fn dominates_use(&self, body: &Body, value: Value, operand: Use) -> bool {
        let Value::Inst(definition) = value else { return true };
        if body.opcode(operand.user) != Opcode::Phi {
            return self.dominates_inst(body, value, operand.user);
        }
        let from = body.block_of_use(operand);
        let on_own_edge = body.block_of(definition) == from
            && (body.opcode(definition) != Opcode::Invoke
                || body.target(Edge { from, index: 0 }) == body.block_of(operand.user));
        on_own_edge || self.dominates_block(body, definition, from)
    }
}
