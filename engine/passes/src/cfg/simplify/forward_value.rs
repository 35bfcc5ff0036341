//! Gives a phi the value that a switch tests, in place of the constant that it equals on that edge. Empty blocks that
//! only told those constants apart can then go.

use backedge_ir::{Block, Inst, Opcode, Value};
use backedge_rewrite::{PassCx, reasons};

reasons! {
    forwarded(phi: Inst, value: Value, block: Block) = "Give {phi} the value {value}", "It takes constants on the edges of the switch in {block} on which {value} equals them.";
}

pub(super) fn to_phis(cx: &mut PassCx<'_>, block: Block) -> bool {
    let (body, switch) = (cx.body(), cx.body().terminator(block));
    let value = body.operand(switch, 0);
    let mut inputs = Vec::new();
    for (case, target) in body.cases(switch) {
        let is_empty = body.insts(target).next().is_some_and(|first| body.opcode(first) == Opcode::Br);
        let (from, to) = match body.unique_successor(target) {
            Some(next) if is_empty && body.predecessors(target).len() == 1 => (target, next),
            _ => (block, target),
        };
        let takes_only_case =
            |&phi: &Inst| body.incoming(phi).filter(|input| input.1 == from).map(|input| input.0).eq([case.into()]);
        inputs.extend(body.phis(to).filter(takes_only_case).map(|phi| (phi, from)));
    }
    tiny_sort::unstable::sort(&mut inputs);
    let start = cx.step_count();
    for group in inputs.chunk_by(|one, other| one.0 == other.0) {
        let phi = group[0].0;
        // Through a lone empty block it would only make the value live longer.
        let helps = group.len() > 1 || group[0].1 == block || cx.body().incoming(phi).any(|input| input.0 == value);
        if helps && value.as_const().is_none() {
            cx.apply(phi, forwarded(phi, value, block), |edit| {
                group.iter().for_each(|&(_, from)| edit.set_incoming(phi, from, value))
            });
        }
    }
    cx.step_count() > start
}
