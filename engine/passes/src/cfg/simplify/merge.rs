//! Joins a block to its predecessor when nothing else leaves the one or enters the other.

use backedge_ir::{Block, Body, Opcode, Type};
use backedge_rewrite::{PassCx, reasons};

reasons! {
    straight_line(block: Block, into: Block) = "Merge {block} into {into}", "{into} always goes on to {block}, and nothing else does.";
    opens_convergence(block: Block) = "Cannot merge {block}", "It starts with a call that makes a token, and a convergence token has to come first in its block.";
    address_taken(block: Block) = "Cannot merge {block}", "A blockaddress names it, so it has to stay a block.";
}

pub(crate) fn into_predecessor(cx: &mut PassCx<'_>, block: Block) -> bool {
    let Some(into) = straight_predecessor(cx.body(), block) else { return false };
    if cx.body().is_address_taken(block) {
        cx.decline(block, address_taken(block));
        return false;
    }
    if starts_with_token(cx.body(), block) {
        cx.decline(block, opens_convergence(block));
        return false;
    }
    cx.apply(block, straight_line(block, into), |edit| edit.merge_into_predecessor(block));
    true
}

pub(crate) fn can_merge_into_predecessor(body: &Body, block: Block) -> bool {
    straight_predecessor(body, block).is_some() && !body.is_address_taken(block) && !starts_with_token(body, block)
}

fn starts_with_token(body: &Body, block: Block) -> bool {
    let first = body[body.first_non_phi(block)];
    first.opcode == Opcode::Call && first.ty == Type::TOKEN
}

fn straight_predecessor(body: &Body, block: Block) -> Option<Block> {
    body.unique_predecessor(block).filter(|&from| from != block && body.opcode(body.terminator(from)) == Opcode::Br)
}
