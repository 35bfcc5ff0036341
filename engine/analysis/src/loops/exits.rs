//! The edges that leave a loop. Those of inner loops are remembered, so that asking about each loop of a deep nest
//! takes linear time.

use std::{cell::RefCell, iter::successors};

use backedge_ir::{Block, Body, Edge};
use cranelift_entity::SecondaryMap;

use super::{Loop, LoopForest};

/// A longer list is not kept, since each loop around might repeat it.
const MOST_KEPT: usize = 16;

#[derive(Clone)]
enum Known {
    Few(Vec<(Edge, Block)>),
    /// It has too many, or a loop inside it has.
    Many,
}

/// By header. Where nothing is known of a loop, nothing is known of those around it.
#[derive(Clone, Default)]
pub(super) struct KnownExits(RefCell<SecondaryMap<Block, Option<Known>>>);

impl LoopForest {
    /// The edges that leave the loop, with their targets, in the order of its [blocks](Self::blocks).
    pub fn exit_edges(&self, body: &Body, of: Loop) -> impl Iterator<Item = (Edge, Block)> + use<> {
        let mut known = self.known_exits.0.borrow_mut();
        for inner in self.inside_out(of, |inner| known[inner.header].is_some()) {
            let is_plain = self.children(inner).all(|child| matches!(known[child.header], Some(Known::Few(_))));
            let edges = is_plain.then(|| self.exits_given(body, inner, &known)).filter(|it| it.len() <= MOST_KEPT);
            known[inner.header] = Some(edges.map_or(Known::Many, Known::Few));
        }
        match &known[of.header] {
            Some(Known::Few(edges)) => edges.clone().into_iter(),
            _ => self.exits_by_search(body, of).into_iter(),
        }
    }

    /// The same without what is remembered.
    pub fn exits_by_search(&self, body: &Body, of: Loop) -> Vec<(Edge, Block)> {
        self.blocks(of).flat_map(|block| body.edges_from(block)).filter(|&(_, to)| !self.contains(of, to)).collect()
    }

    fn exits_given(&self, body: &Body, of: Loop, known: &SecondaryMap<Block, Option<Known>>) -> Vec<(Edge, Block)> {
        let leaves = |&(_, to): &(Edge, Block)| !self.contains(of, to);
        let mut edges: Vec<_> = body.edges_from(of.header).filter(leaves).collect();
        for block in self.tree.children(of.header) {
            match self.headed_by(block).and(known[block].as_ref()) {
                Some(Known::Few(inner)) => edges.extend(inner.iter().copied().filter(leaves)),
                _ => edges.extend(body.edges_from(block).filter(leaves)),
            }
        }
        edges
    }

    /// To be called whenever the edges out of `block` change, or what hangs from it.
    pub fn forget_exits(&mut self, block: Block) {
        let known = self.known_exits.0.get_mut();
        let mut forget = |block| known.get(block).is_some() && known[block].take().is_some();
        forget(block);
        successors(self.tree.parent(block), |&above| self.tree.parent(above)).find(|&above| !forget(above));
    }
}
