//! Replaces a phi that has only one value, or that takes the same values from the same blocks as an earlier one.

use backedge_ir::{Block, Inst, Value, all_the_same};
use backedge_rewrite::{PassCx, reasons};
use rustc_hash::FxHashMap;

reasons! {
    one_value(phi: Inst, value: Value) = "Replace {phi} with {value}", "It takes that on every edge.";
    same_phi(phi: Inst, twin: Inst) = "Replace {phi} with {twin}", "The two phis take the same value on every edge.";
}

pub(crate) fn remove(cx: &mut PassCx<'_>, block: Block) {
    if cx.body().phis(block).next().is_none() {
        return;
    }
    for phi in cx.phis(block) {
        let body = cx.body();
        let is_earlier = |value: &Value| value.as_inst().is_none_or(|inst| body.block_of(inst) != block);
        if let Some(value) = all_the_same(body.incoming(phi).map(|input| input.0)).filter(is_earlier) {
            cx.apply(phi, one_value(phi, value), |edit| edit.replace(phi, value));
        }
    }
    let body = cx.body();
    if body.phis(block).nth(1).is_none() {
        return;
    }
    let mut firsts = FxHashMap::default();
    let twins = body
        .phis(block)
        .map(|phi| (phi, *firsts.entry((body.operands(phi), body[phi].flags, body[phi].ty)).or_insert(phi)));
    for (phi, twin) in twins.filter(|(phi, twin)| phi != twin).collect::<Vec<_>>() {
        cx.apply(phi, same_phi(phi, twin), |edit| edit.replace(phi, twin));
    }
}
