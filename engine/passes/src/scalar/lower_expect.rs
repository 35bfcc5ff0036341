//! Turns `llvm.expect` into weights on the branches that test it, so that it no longer hides its value.

use backedge_ir::{Block, Inst, Intrinsic, Opcode, Value};
use backedge_rewrite::{PassCx, View, reasons};

use crate::Settings;

reasons! {
    weighed(call: Inst, expected: Value) = "Turn {call} into branch weights", "It says that its value is likely to be {expected}. The branches that test it now say so themselves.";
    untested(call: Inst) = "Remove the expectation {call}", "No branch tests it, and it only passes its value on.";
}

/// How many times likelier the expected edge is than any other, as in LLVM.
const LIKELY: u64 = 2000;

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let (context, body) = (cx.context(), cx.body());
    let is_expectation = |&inst: &Inst| {
        body.opcode(inst) == Opcode::Call
            && matches!(body.intrinsic(context, inst), Some(Intrinsic::Expect | Intrinsic::ExpectWithProbability))
    };
    for call in body.blocks().flat_map(|block| body.insts(block)).filter(is_expectation).collect::<Vec<_>>() {
        let (value, expected) = (cx.body().operand(call, 1), cx.body().operand(call, 2));
        let likely = likely_edges(cx, call, expected);
        let reason = if likely.is_empty() { untested(call) } else { weighed(call, expected) };
        cx.apply(call, reason, |edit| {
            for (block, index) in likely {
                let mut weights = vec![1; edit.body().successors(block).len()];
                weights[index] = LIKELY;
                edit.set_weights(block, &weights);
            }
            edit.replace(call, value);
        });
    }
}

/// The edge that each branch on `call`, or on a comparison of it with a constant, takes if it is as expected.
fn likely_edges(view: &View<'_>, call: Inst, expected: Value) -> Vec<(Block, usize)> {
    let (context, body) = (view.context(), view.body());
    let int = |value: Value| context.as_int(value.as_const()?);
    let Some(likely) = int(expected).filter(|_| body.intrinsic(context, call) == Some(Intrinsic::Expect)) else {
        return Vec::new();
    };
    let mut edges = Vec::new();
    for user in body.uses(call).map(|operand| operand.user) {
        match (body.opcode(user), body[user].detail) {
            (Opcode::CondBr, _) => edges.push((body.block_of(user), usize::from(likely.is_zero()))),
            (Opcode::Switch, _) => {
                let case = body.cases(user).position(|(case, _)| Value::Const(case) == expected);
                edges.push((body.block_of(user), case.map_or(0, |case| case + 1)));
            }
            (_, backedge_ir::Detail::ICmp(predicate)) if let Some(other) = int(body.operand(user, 1)) => {
                let branches = body.uses(user).map(|it| it.user).filter(|&it| body.opcode(it) == Opcode::CondBr);
                edges.extend(branches.map(|it| (body.block_of(it), usize::from(!predicate.holds(likely, other)))));
            }
            _ => {}
        }
    }
    edges
}
