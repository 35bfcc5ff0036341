//! Replaces a call by a copy of its callee, which has already been through the passes of the same `cgscc(...)`.
//!
//! `head: a; call f; b` becomes `head: a; f's entry → f's blocks → f.exit: b`.

mod cost;
mod merging;
mod obstacles;

use backedge_analysis::reverse_postorder;
use backedge_ir::{Body, Global, Inst, Opcode, Value, sym};
use backedge_rewrite::{PassCx, Reason, reasons};

use self::cost::Estimate;
use crate::{Callees, Parameter, Settings};

reasons! {
    cheap(callee: Value, cost: u32, budget: u32) = "Inline {callee}", "With what the arguments settle left out, its body costs {cost}, within the budget of {budget}.";
    only_call(callee: Value) = "Inline {callee}", "It is internal and this is its only call, so its body moves here and the program does not grow.";
    demanded(callee: Value) = "Inline {callee}", "It is marked alwaysinline.";
    too_costly(callee: Value, budget: u32) = "Keep the call of {callee}", "Even with what the arguments settle left out, its body costs more than the budget of {budget}.";
    goes_round(callee: Value) = "Keep the call of {callee}", "The call is part of an inlined copy of that same function, so inlining would never end.";
    grown(callee: Value, limit: usize) = "Keep the call of {callee}", "Inlining has used up its budget of {limit} new instructions for this function.";
    deep_stack(callee: Value, bytes: u32, most: u32) = "Keep the call of {callee}", "The caller is recursive, and every level would hold its {bytes} bytes of stack. The most allowed is {most}.";
    wide_stack(callee: Value, bytes: u32, left: u32) = "Keep the call of {callee}", "It needs {bytes} bytes of stack, and inlining may add only {left} more to this function.";
}

const THRESHOLD: Parameter =
    Parameter::number("threshold", 225, "What a callee may cost; an instruction is 5").by_option("inline-threshold");
const ONLY_MANDATORY: Parameter = Parameter::flag("only-mandatory", false, "Inline only what alwaysinline demands");
pub(crate) const PARAMETERS: &[Parameter] = &[THRESHOLD, ONLY_MANDATORY];

/// How many instructions one run may add to a function, for each of its calls and besides. Without it, a chain of
/// functions that each call the next twice doubles at every link.
const GROWTH_PER_CALL: usize = 256;
const SPARE_GROWTH: usize = 20_000;

/// A callee's stack slots are freed as it returns, but those of its copy last as long as the caller. These are the
/// bytes that one callee may add to a recursive function, and that one run may add to any.
const RECURSIVE_STACK: u32 = 1024;
const SPARE_STACK: u32 = 256 * 1024;

/// Splitting a block moves all that follows the call, so many calls in one block are taken from the last.
const MOST_CALLS_IN_ORDER: usize = 64;

/// A call to look at.
struct Site {
    call: Inst,
    /// The inlining that brought it here, as a position in the history.
    origin: Option<usize>,
}

pub(crate) fn run(cx: &mut PassCx<'_>, callees: Callees<'_>, settings: &Settings) {
    inline_calls(cx, callees, (!settings.flag(&ONLY_MANDATORY)).then(|| settings.number(&THRESHOLD)));
}

pub(crate) fn run_mandatory(cx: &mut PassCx<'_>, callees: Callees<'_>, _: &Settings) {
    inline_calls(cx, callees, None);
}

/// Without a `threshold`, only what is demanded.
fn inline_calls(cx: &mut PassCx<'_>, callees: Callees<'_>, threshold: Option<u32>) {
    let mut worklist: Vec<_> = calls(cx.body()).into_iter().rev().map(|call| Site { call, origin: None }).collect();
    let mut history: Vec<(Global, Option<usize>)> = Vec::new();
    let first_new = cx.body().inst_id_limit();
    let limit = SPARE_GROWTH + GROWTH_PER_CALL * worklist.len();
    let is_recursive = callees.recursive.contains(cx.body().function());
    let mut stack_left = SPARE_STACK;
    while let Some(Site { call, origin }) = worklist.pop() {
        let Some(function) = cx.body().callee(cx.context(), call) else { continue };
        let is_demanded = cx.body().call_has(cx.context(), call, sym::ALWAYSINLINE);
        if threshold.is_none() && !is_demanded || !cx.context().function(function).is_some_and(|it| it.is_defined) {
            continue;
        }
        let name = cx.body().operand(call, 0);
        let mut origins = std::iter::successors(origin.map(|it| history[it]), |&(_, earlier)| Some(history[earlier?]));
        let verdict = match callees.body(function) {
            None => Err(obstacles::recursive(name)),
            Some(_) if origins.any(|(inlined, _)| inlined == function) => Err(goes_round(name)),
            Some(_) if cx.body().inst_id_limit() - first_new > limit => Err(grown(name, limit)),
            Some(callee) => judge(cx, call, callee, threshold.filter(|_| !is_demanded)).map(|it| (callee, it)),
        };
        let verdict = verdict.and_then(|(callee, judged)| match cost::stack(cx.context(), callee) {
            bytes if !is_demanded && is_recursive && bytes > RECURSIVE_STACK => {
                Err(deep_stack(name, bytes, RECURSIVE_STACK))
            }
            bytes if !is_demanded && bytes > stack_left => Err(wide_stack(name, bytes, stack_left)),
            bytes => Ok((callee, bytes, judged)),
        });
        match verdict {
            Ok((callee, bytes, (reason, estimate))) => {
                stack_left = stack_left.saturating_sub(bytes);
                let copies = cx.apply(call, reason, |edit| {
                    merging::attributes(edit, callee);
                    edit.inline_call(call, callee)
                });
                history.push((function, origin));
                let origin = Some(history.len() - 1);
                let new_calls = estimate.calls.into_iter().rev().filter_map(|call| copies[call]);
                worklist.extend(new_calls.map(|call| Site { call, origin }));
            }
            Err(reason) => cx.decline(call, reason),
        }
    }
}

fn calls(body: &Body) -> Vec<Inst> {
    let mut calls = Vec::new();
    for block in reverse_postorder(body) {
        let first = calls.len();
        calls.extend(body.insts(block).filter(|&inst| matches!(body.opcode(inst), Opcode::Call | Opcode::Invoke)));
        if calls.len() - first > MOST_CALLS_IN_ORDER {
            calls[first..].reverse();
        }
    }
    calls
}

fn judge(cx: &mut PassCx<'_>, call: Inst, callee: &Body, threshold: Option<u32>) -> Result<(Reason, Estimate), Reason> {
    let name = cx.body().operand(call, 0);
    obstacles::at_call(cx, call, callee)?;
    let global = &cx.context()[callee.function()];
    let is_only_call = global.linkage.is_local() && global.is_named_once;
    let budget = threshold.map(|threshold| cost::budget(cx, call, threshold, is_only_call));
    let estimate = cost::estimate(cx, call, callee, budget);
    let Some(estimate) = estimate else { return Err(too_costly(name, budget.unwrap_or_default())) };
    obstacles::in_callee(cx, call, callee)?;
    let reason = match budget {
        None => demanded(name),
        Some(_) if is_only_call => only_call(name),
        Some(_) => cheap(name, estimate.cost, estimate.budget),
    };
    Ok((reason, estimate))
}
