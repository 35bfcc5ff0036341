//! Removes a block that only passes control on.
//!
//! `{a, b} → empty → next` becomes `{a, b} → next`.

use backedge_ir::{Block, Body, Inst, Meta, Opcode};
use backedge_rewrite::{HintClash, PassCx, Reason, View, reasons};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

reasons! {
    empty(block: Block, next: Block) = "Remove the empty block {block}", "It only jumps to {next}, so its predecessors can go there themselves.";
    keeps_loop(block: Block, header: Block) = "Keep the empty block {block}",
        "It joins several edges at the loop header {header}, and keep-loops asks for that form to stay.";
    address_taken(block: Block) = "Keep the empty block {block}", "A blockaddress names it, so it has to stay a block.";
    tells_paths_apart(block: Block, phi: Inst, from: Block) = "Keep the empty block {block}",
        "{phi} takes one value from {from} and another through this block, so the two edges have to stay apart.";
    phi_needed(block: Block, phi: Inst) = "Keep the empty block {block}", "Its phi {phi} is needed beyond the phis of the next block.";
    mixes_hints(block: Block, hint: Meta, owner: Block, other: Block) = "Keep the empty block {block}",
        "Without it the loops at {owner} and {other} could not have different hints, and only the first has {hint}.";
}

pub(crate) fn remove(cx: &mut PassCx<'_>, block: Block, kept_headers: &mut EntitySet<Block>) -> bool {
    let body = cx.body();
    if body.predecessors(block).len() == 0 || body.opcode(body.first_non_phi(block)) != Opcode::Br {
        return false;
    }
    let Some(next) = body.unique_successor(block).filter(|&next| next != block) else { return false };
    let is_removed = super::conclude(cx, block, judge(cx, block, next, kept_headers), |edit| edit.bypass(block));
    if is_removed && kept_headers.contains(block) {
        kept_headers.insert(next);
    }
    is_removed
}

/// Whether `block`, which holds only phis and a jump to `next`, can be bypassed.
pub(crate) fn judge(
    view: &View<'_>,
    block: Block,
    next: Block,
    kept_headers: &EntitySet<Block>,
) -> Result<Reason, Reason> {
    let body = view.body();
    let header = [block, next].into_iter().find(|&block| kept_headers.contains(block));
    if let Some(header) = header.filter(|_| body.predecessors(block).len() > 1) {
        return Err(keeps_loop(block, header));
    }
    if body.is_address_taken(block) {
        return Err(address_taken(block));
    }
    if body.predecessors(next).len() > 1 {
        let feeds_only_next = |phi: Inst| {
            body.uses(phi).all(|operand| body.block_of(operand.user) == next && body.block_of_use(operand) == block)
        };
        if let Some(phi) = body.phis(block).find(|&phi| !feeds_only_next(phi)) {
            return Err(phi_needed(block, phi));
        }
        if let Some((phi, from)) = conflicting_input(body, block, next) {
            return Err(tells_paths_apart(block, phi, from));
        }
    }
    if let Some(HintClash { hint, owner, other }) = view.hint_clash_on_bypass(block, next) {
        return Err(mixes_hints(block, hint, owner, other));
    }
    Ok(empty(block, next))
}

/// A phi of `next` and a predecessor of both blocks that brings it a different value each way.
fn conflicting_input(body: &Body, block: Block, next: Block) -> Option<(Inst, Block)> {
    body.phis(next).find_map(|phi| {
        let passed = body.incoming_from(phi, block)?;
        let through: FxHashMap<_, _> = match passed.as_inst().filter(|&own| body.block_of(own) == block) {
            Some(own) => body.incoming(own).map(|(value, from)| (from, value)).collect(),
            None => body.predecessors(block).map(|from| (from, passed)).collect(),
        };
        let (_, from) =
            body.incoming(phi).find(|(direct, from)| through.get(from).is_some_and(|value| value != direct))?;
        Some((phi, from))
    })
}
