//! Routing some of a block's incoming edges through a new block.

use std::iter::successors;

use backedge_ir::{Block, Body, Edge, Inst, Opcode, Type};
use backedge_rewrite::{Derived, Editor, View};
use rustc_hash::FxHashSet;

/// The source of an edge that cannot be given a new target, and why. The edges all lead to one block.
pub(crate) fn obstacle(body: &Body, edges: &[Edge]) -> Option<(Block, &'static str)> {
    let pad = body.pad(body.target(edges[0])).map(|pad| body.opcode(pad));
    edges.iter().find_map(|edge| {
        let why = match body.opcode(body.terminator(edge.from)) {
            Opcode::IndirectBr => "its indirectbr jumps to an address, which a new block would not have",
            Opcode::CallBr if edge.index > 0 => {
                "it is an indirect edge of a callbr, which only break-crit-edges splits"
            }
            _ if pad.is_some_and(|pad| pad != Opcode::LandingPad) => {
                "it unwinds to an exception pad, and a funclet's pad cannot be copied"
            }
            _ => return None,
        };
        Some((edge.from, why))
    })
}

/// As [`obstacle`], for edges to several blocks that are to pass through one. That cannot be a pad for them all.
pub(crate) fn hub_obstacle(view: &View<'_>, edges: &[Edge]) -> Option<(Block, &'static str)> {
    let body = view.body();
    let unwinds = |edge: &Edge| body.pad(body.target(*edge)).map(|_| (edge.from, "it unwinds to an exception pad"));
    edges.iter().find_map(|edge| unwinds(edge).or_else(|| obstacle(body, &[*edge]))).or_else(|| {
        source_behind_token(view, edges)
            .map(|from| (from, "a token is live on the way to it, and no phi can carry a token"))
    })
}

/// A source that is dominated by a token in use elsewhere, when others are not.
fn source_behind_token(view: &View<'_>, edges: &[Edge]) -> Option<Block> {
    let (body, dominators) = (view.body(), view.dominators());
    let sources = || edges.iter().map(|edge| edge.from);
    let top = sources().reduce(|one, other| dominators.common(one, other))?;
    let escapes = |block: Block, inst: Inst| {
        body[inst].ty == Type::TOKEN && body.uses(inst).any(|operand| body.block_of(operand.user) != block)
    };
    let mut seen = FxHashSet::from_iter([top]);
    sources().find(|&from| {
        let mut above =
            successors(Some(from), |&block| dominators.parent(block)).take_while(|&block| seen.insert(block));
        escapes(top, body.terminator(top)) || above.any(|block| body.insts(block).any(|inst| escapes(block, inst)))
    })
}

/// The new block is named after the target, and stands just before it.
pub(crate) fn interpose(edit: &mut Editor<'_, '_>, edges: &[Edge], suffix: &str) -> Block {
    let target = edit.body().target(edges[0]);
    if edit.body().pad(target).is_some() {
        edit.interpose_landing_pad(edges, suffix)
    } else {
        edit.interpose(edges, Derived::from(target, suffix), Some(target), ".ph")
    }
}
