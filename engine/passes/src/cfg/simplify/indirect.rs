//! Drops the destinations that an `indirectbr` lists twice, and those whose address nobody has.

use backedge_ir::{Block, Opcode, Value};
use backedge_rewrite::{PassCx, reasons};
use rustc_hash::FxHashSet;

use crate::scalar::dce::erase_if_dead;

reasons! {
    idle_destinations(block: Block) = "Drop destinations in {block}", "Each is listed twice, or no blockaddress names it.";
}

pub(super) fn prune(cx: &mut PassCx<'_>, block: Block) -> bool {
    let (body, mut seen) = (cx.body(), FxHashSet::default());
    let address = body.operand(body.terminator(block), 0);
    let kept = body.successors(block).filter(|&to| body.is_address_taken(to) && seen.insert(to));
    let operands: Vec<_> = [address].into_iter().chain(kept.map(Value::from)).collect();
    if operands.len() > body.successors(block).len().max(1) {
        return false;
    }
    cx.apply(block, idle_destinations(block), |edit| {
        if operands.len() == 1 {
            edit.cut_off(block);
            erase_if_dead(edit, address);
        } else {
            edit.narrow_terminator(block, Opcode::IndirectBr, &operands);
        }
    });
    true
}
