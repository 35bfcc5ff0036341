//! Turning a select into a branch.

use backedge_ir::{Block, Edge, Inst, Opcode};
use backedge_rewrite::{Derived, Editor, View};

use crate::scalar::freeze::frozen;

/// Ends the block of `select` in a branch on its condition, with a phi in its place. Gives the empty block that the
/// true side passes through, and the block with the phi.
pub(crate) fn select_to_branch(edit: &mut Editor<'_, '_>, select: Inst) -> (Block, Block) {
    let (block, ty) = (edit.body().block_of(select), edit.body()[select].ty);
    let tail = edit.split_block(select, Derived::from(block, ".tail"));
    let through = branch_like(edit, select, block);
    let [yes, no] = [1, 2].map(|index| edit.body().operand(select, index));
    let phi = edit.add_phi(tail, ty, Derived::Plain(""), |from| if from == through { yes } else { no });
    edit.supersede(select, phi);
    (through, tail)
}

/// Makes the jump that ends `from` pass through a new block if the condition of `select` holds, and gives that block.
pub(crate) fn branch_like(edit: &mut Editor<'_, '_>, select: Inst, from: Block) -> Block {
    let (edge, jump) = (Edge { from, index: 0 }, edit.body().terminator(from));
    let (target, condition) = (edit.body().target(edge), edit.body().operand(select, 0));
    let condition = frozen(edit, condition, jump);
    let through = edit.split_edge(edge, Derived::Plain("select.unfold"));
    let input =
        |view: &View<'_>, phi| view.body().incoming_from(phi, through).expect("a phi has an input for each edge");
    edit.set_terminator(from, Opcode::CondBr, &[condition, through.into(), target.into()], input);
    edit.copy_weights(select, from);
    through
}
