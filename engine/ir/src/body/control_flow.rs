//! Edges, phis and switches, read from the operands.

use super::{Body, Use};
use crate::{Block, Const, Edge, Inst, Opcode, Traits, Value};

const WIDE_PHI: usize = 16;

fn expect_block(value: Value) -> Block {
    value.as_block().expect("the operand is a block")
}

impl Body {
    /// The position of a terminator's first successor among its operands, and the distance to the next.
    #[inline]
    fn successor_slots(&self, terminator: Inst) -> (usize, usize) {
        match self.opcode(terminator) {
            Opcode::Br => (0, 1),
            Opcode::CondBr | Opcode::IndirectBr => (1, 1),
            Opcode::Switch => (1, 2),
            _ => (self.first_trailing_block(terminator), 1),
        }
    }

    #[inline(never)]
    fn first_trailing_block(&self, inst: Inst) -> usize {
        let operands = self.operands(inst);
        let is_successor = |operand: &Value| operand.as_block().is_some() && self.opcode(inst).is(Traits::TERMINATOR);
        operands.iter().rposition(|operand| !is_successor(operand)).map_or(0, |last| last + 1)
    }

    /// The target of each edge out of `block`. A block can come more than once.
    #[inline]
    pub fn successors(&self, block: Block) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + Clone {
        let terminator = self.terminator(block);
        let (first, stride) = self.successor_slots(terminator);
        let slots = &self.operands(terminator)[first..];
        // The stride is 1 or 2, and dividing by a variable is slow.
        (0..if stride == 1 { slots.len() } else { slots.len().div_ceil(2) })
            .map(move |index| expect_block(slots[index * stride]))
    }

    /// The source of each edge into `block`. A block can come more than once.
    #[inline]
    pub fn predecessors(&self, block: Block) -> impl ExactSizeIterator<Item = Block> + Clone {
        self.uses(block).map(|edge| self.block_of(edge.user))
    }

    /// The edges out of `block`, with their targets.
    pub fn edges_from(&self, block: Block) -> impl ExactSizeIterator<Item = (Edge, Block)> + Clone {
        self.successors(block).enumerate().map(move |(index, to)| (Edge { from: block, index: index as u32 }, to))
    }

    /// The edges into `block`.
    pub fn edges_into(&self, block: Block) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.uses(block).map(|Use { user, index }| {
            let (first, stride) = self.successor_slots(user);
            Edge { from: self.block_of(user), index: ((index - first) / stride) as u32 }
        })
    }

    /// The operand that holds the target of `edge`.
    #[inline]
    pub fn edge_operand(&self, edge: Edge) -> Use {
        let user = self.terminator(edge.from);
        let (first, stride) = self.successor_slots(user);
        Use { user, index: first + stride * edge.index as usize }
    }

    /// Where `edge` leads.
    #[inline]
    pub fn target(&self, edge: Edge) -> Block {
        let Use { user, index } = self.edge_operand(edge);
        expect_block(self.operand(user, index))
    }

    /// The one block that all edges into `block` come from.
    pub fn unique_predecessor(&self, block: Block) -> Option<Block> {
        all_the_same(self.predecessors(block))
    }

    /// The one block that all edges out of `block` lead to.
    pub fn unique_successor(&self, block: Block) -> Option<Block> {
        all_the_same(self.successors(block))
    }

    /// Whether `edge` leaves a block that has other ways out for one that has other ways in.
    pub fn is_critical(&self, edge: Edge) -> bool {
        self.successors(edge.from).len() > 1 && self.predecessors(self.target(edge)).len() > 1
    }

    /// The inputs of a phi, one for each incoming edge.
    #[inline]
    pub fn incoming(&self, phi: Inst) -> impl ExactSizeIterator<Item = (Value, Block)> + DoubleEndedIterator + Clone {
        self.operands(phi).chunks_exact(2).map(|pair| (pair[0], expect_block(pair[1])))
    }

    /// The value that `phi` takes when control comes from `predecessor`.
    pub fn incoming_from(&self, phi: Inst, predecessor: Block) -> Option<Value> {
        let (inputs, wanted) = (self.operands(phi).as_chunks().0, Value::Block(predecessor));
        // The inputs of a wide phi are mostly in the order of their blocks.
        let guess = (inputs.len() > WIDE_PHI).then(|| inputs.binary_search_by_key(&wanted, |&[_, from]| from).ok());
        let position = guess.flatten().or_else(|| inputs.iter().position(|&[_, from]| from == wanted))?;
        Some(inputs[position][0])
    }

    /// The block in which an operand is read: for a phi, the predecessor.
    #[inline]
    pub fn block_of_use(&self, Use { user, index }: Use) -> Block {
        if self.opcode(user) == Opcode::Phi { expect_block(self.operand(user, index + 1)) } else { self.block_of(user) }
    }

    /// The cases of a switch, which are its successors from 1 on.
    pub fn cases(&self, switch: Inst) -> impl ExactSizeIterator<Item = (Const, Block)> + Clone {
        let pairs = self.operands(switch)[2..].chunks_exact(2);
        pairs.map(|pair| (pair[0].as_const().expect("a case is a constant"), expect_block(pair[1])))
    }
}

/// The one item that `items` repeats, if it is not empty.
pub fn all_the_same<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}
