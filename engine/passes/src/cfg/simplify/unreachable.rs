//! Deletes blocks that no path from the entry reaches.

use backedge_analysis::reverse_postorder;
use backedge_ir::Block;
use backedge_rewrite::{PassCx, reasons};
use cranelift_entity::EntitySet;

reasons! {
    orphan(block: Block) = "Delete the unreachable block {block}", "No path from the entry leads to it.";
    region(first: Block, count: usize) = "Delete {count} unreachable blocks", "No path from the entry leads to {first} or to the others.";
}

pub(crate) fn remove_all(cx: &mut PassCx<'_>) {
    let order = reverse_postorder(cx.body());
    if order.len() == cx.body().blocks().count() {
        return;
    }
    let mut reachable = EntitySet::new();
    reachable.extend(order);
    let dead: Vec<_> = cx.body().blocks().filter(|&block| !reachable.contains(block)).collect();
    let first = dead[0];
    let reason = if dead.len() == 1 { orphan(first) } else { region(first, dead.len()) };
    cx.apply(first, reason, |edit| edit.erase_unreachable(&dead));
}

/// Deletes `block` if it has no predecessor, which needs no search.
pub(super) fn remove_orphan(cx: &mut PassCx<'_>, block: Block) -> bool {
    let body = cx.body();
    // A funclet's token must not outlive its pad, so pads go together with their blocks in `remove_all`.
    let is_orphan = block != body.entry() && body.predecessors(block).len() == 0 && body.pad(block).is_none();
    if is_orphan {
        cx.apply(block, orphan(block), |edit| edit.erase_unreachable(&[block]));
    }
    is_orphan
}
