//! Answers the questions that code asks of the optimizer, once waiting longer would show no more.

use backedge_ir::{Const, ConstKind, Inst, Int, Intrinsic, Value};
use backedge_rewrite::{PassCx, Reason, reasons};

use crate::Settings;

reasons! {
    constant(call: Inst) = "Answer {call} with true", "Its operand has become a number.";
    not_constant(call: Inst) = "Answer {call} with false", "Its operand has not become a number by now.";
    unknown_size(call: Inst) = "Answer {call} with the value for an unknown size", "That answer is always allowed.";
}

pub(crate) fn run(cx: &mut PassCx<'_>, _: &Settings) {
    let body = cx.body();
    let calls = body.blocks().flat_map(|block| body.insts(block));
    for call in calls.filter(|&call| body.intrinsic(cx.context(), call).is_some()).collect::<Vec<_>>() {
        if let Some((value, reason)) = answer(cx, call) {
            cx.apply(call, reason, |edit| edit.replace(call, value));
        }
    }
}

fn answer(cx: &mut PassCx<'_>, call: Inst) -> Option<(Const, Reason)> {
    let (context, body) = (cx.context(), cx.body());
    match (body.intrinsic(context, call)?, body.call_arguments(context, call)) {
        (Intrinsic::IsConstant, &[Value::Const(operand)])
            if matches!(context[operand].kind, ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::Zero) =>
        {
            Some((Const::TRUE, constant(call)))
        }
        (Intrinsic::IsConstant, _) => Some((Const::FALSE, not_constant(call))),
        (Intrinsic::ObjectSize, &[_, wants_least, ..]) => {
            let size =
                Int::signed(context.int_width(body[call].ty)?, if wants_least == Const::TRUE.into() { 0 } else { -1 });
            Some((cx.context_mut().int(size), unknown_size(call)))
        }
        _ => None,
    }
}
