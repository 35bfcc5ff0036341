//! Depth-first walks over the blocks.

use backedge_ir::{Block, Body};
use cranelift_entity::EntityRef;

use crate::{Loop, LoopForest};

/// How deep most searches go.
const USUAL_DEPTH: usize = 32;

/// What a depth-first search meets.
pub(crate) enum Visit<Node = Block> {
    Enter {
        block: Node,
        parent: Node,
    },
    Leave(Node),
    /// An edge to a node whose search is still open.
    Retreat {
        from: Node,
        to: Node,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Open,
    Closed,
}

/// Searches from `root`, which is entered as its own parent.
pub(crate) fn depth_first<Node: EntityRef, Next: Iterator<Item = Node>>(
    root: Node,
    id_limit: usize,
    successors: impl Fn(Node) -> Next,
    mut visit: impl FnMut(Visit<Node>),
) {
    let mut states = vec![State::Unseen; id_limit];
    states[root.index()] = State::Open;
    visit(Visit::Enter { block: root, parent: root });
    let mut stack = Vec::with_capacity(id_limit.min(USUAL_DEPTH));
    stack.push((root, successors(root)));
    while let Some((from, rest)) = stack.last_mut() {
        let from = *from;
        match rest.next().map(|to| (to, states[to.index()])) {
            Some((block, State::Unseen)) => {
                states[block.index()] = State::Open;
                visit(Visit::Enter { block, parent: from });
                stack.push((block, successors(block)));
            }
            Some((to, State::Open)) => visit(Visit::Retreat { from, to }),
            Some((_, State::Closed)) => {}
            None => {
                states[from.index()] = State::Closed;
                visit(Visit::Leave(from));
                stack.pop();
            }
        }
    }
}

fn search_from_entry(body: &Body, visit: impl FnMut(Visit)) {
    depth_first(body.entry(), body.block_id_limit(), |block| body.successors(block), visit);
}

/// The reachable blocks, each before its successors except along edges that close a cycle.
pub fn reverse_postorder(body: &Body) -> Vec<Block> {
    let mut order = Vec::with_capacity(body.block_id_limit());
    search_from_entry(body, |visit| {
        if let Visit::Leave(block) = visit {
            order.push(block);
        }
    });
    order.reverse();
    order
}

/// As [`reverse_postorder`], for the blocks of one loop.
pub fn loop_in_reverse_postorder(body: &Body, loops: &LoopForest, of: Loop) -> Vec<Block> {
    let mut order = Vec::new();
    let inside = |block| body.successors(block).filter(|&to| loops.contains(of, to));
    depth_first(of.header, body.block_id_limit(), inside, |visit| {
        if let Visit::Leave(block) = visit {
            order.push(block);
        }
    });
    order.reverse();
    order
}

/// The edges that close a cycle in a search from the entry: every back edge, and one or more in each irreducible cycle.
pub fn retreating_edges(body: &Body) -> Vec<(Block, Block)> {
    let mut edges = Vec::new();
    search_from_entry(body, |visit| {
        if let Visit::Retreat { from, to } = visit {
            edges.push((from, to));
        }
    });
    edges
}
