//! What all transforms share that lead an edge past a block, straight to one of its successors.

use backedge_ir::{Block, Body, Inst, Meta, Value};
use backedge_rewrite::{HintClash, Reason, View, reasons};

reasons! {
    skips_header(block: Block) = "Keep the edges into {block}", "It is a loop header, and an edge that skips it would give the loop a second way in or round.";
    shortcut_mixes_hints(block: Block, hint: Meta, owner: Block, other: Block) = "Keep the edges into {block}",
        "Skipping it would leave the loops at {owner} and {other} with one latch, and only the first has {hint}.";
}

/// Refuses if edges that skip `block` would harm a loop or its hint.
pub(super) fn spares_loops(view: &View<'_>, block: Block) -> Result<(), Reason> {
    let body = view.body();
    if body.predecessors(block).len() > 1
        && body.predecessors(block).any(|from| view.dominators().is_back_edge(from, block))
    {
        return Err(skips_header(block));
    }
    match body.successors(block).find_map(|next| view.hint_clash_on_bypass(block, next)) {
        Some(HintClash { hint, owner, other }) => Err(shortcut_mixes_hints(block, hint, owner, other)),
        None => Ok(()),
    }
}

/// Whether `block` has a way out that leads straight back in.
pub(super) fn is_self_loop(body: &Body, block: Block) -> bool {
    body.successors(block).any(|to| to == block)
}

/// What `phi` takes on the edge from `block`, which is one of its predecessors.
pub(crate) fn input_from(body: &Body, phi: Inst, block: Block) -> Value {
    body.incoming_from(phi, block).expect("a phi has an input for each edge")
}

/// Whether the phis of `to` take the same values from `one` as from `other`.
pub(super) fn phis_agree(body: &Body, to: Block, one: Block, other: Block) -> bool {
    body.phis(to).all(|phi| body.incoming_from(phi, one) == body.incoming_from(phi, other))
}
