//! Runs the cheap arms of an if on both paths, so that its phis become selects. This is the transform of D89479.
//!
//! `head → {then → join, else → join}` becomes `head+then+else → join`.

use backedge_analysis::retreating_edges;
use backedge_ir::{Block, Body, Const, Inst, Opcode, Traits, Type, Value};
use backedge_rewrite::{Editor, PassCx, Reason, View, reasons};
use backedge_targets::Architecture;
use smallvec::SmallVec;

use super::{
    Verdict, conclude,
    fork::{Fork, may_run_early, select_as_branch},
    rules::{InLoops, Rules, is_unpredictable},
};
use crate::scalar::instsimplify;

reasons! {
    cheap_arms(head: Block, cost: u32, budget: u32) = "Turn the branch in {head} into selects",
        "Running its arms on both paths costs {cost}, within the budget of {budget}.";
    lone_inst(head: Block, inst: Inst, cost: u32, budget: u32) = "Turn the branch in {head} into selects",
        "{inst} costs {cost}, over the budget of {budget}, but an instruction that is alone in the arms may cost anything.";
    costly_arms(head: Block, cost: u32, budget: u32) = "Keep the branch in {head}",
        "Running its arms on both paths would cost {cost}, over the budget of {budget}.";
    pub(super) unsafe_early(head: Block, inst: Inst) = "Keep the branch in {head}", "{inst} may trap or have an effect on the other path.";
    pub(super) predictable(head: Block) = "Keep the branch in {head}", "Its weights say that it skips the work at least 99% of the time.";
    pub(super) arm_is_named(head: Block, arm: Block) = "Keep the branch in {head}", "A blockaddress names {arm}, so that has to stay a block.";
    idle_work(head: Block, inst: Inst) = "Keep the branch in {head}", "{inst} feeds no phi, so selects would not replace all that the arms do.";
    many_phis(head: Block, count: usize, limit: usize) = "Keep the branch in {head}", "It would take {count} selects, and the limit is {limit}.";
    boolean_chain(head: Block, phi: Inst) = "Keep the branch in {head}",
        "{phi} continues a chain of boolean operations, which does better as branches that may become a switch.";
    walk_met_header(head: Block, header: Block, cost: u32, budget: u32) = "Keep the branch in {head}",
        "A walk up from it meets the loop header {header}, and its arms cost {cost}, which is not under half the budget of {budget}.";
    costly_in_loop(head: Block, header: Block, cost: u32, budget: u32) = "Keep the branch in {head}",
        "It is in the loop at {header}, and its arms cost {cost}, which is not under half the budget of {budget}.";
}

const MOST_PHIS: usize = 3;
/// The patch gives up on functions with more loops than this.
const MOST_HEADERS: usize = 10;
/// What LLVM takes a mispredicted branch to cost on x86.
const MISPREDICTION: u32 = 14;

pub(super) fn fold(cx: &mut PassCx<'_>, join: Block, rules: &Rules) -> bool {
    let Some(fork) = closed_by(cx.body(), join) else { return false };
    for phi in cx.phis(join) {
        let [yes, no] = fork.inputs(cx.body(), phi);
        if (yes == no || [yes, no].iter().any(|&input| super::undefined_input::is_undefined(cx, input)))
            && let Some(simplified) = instsimplify::find(cx, phi)
        {
            instsimplify::replace(cx, phi, simplified);
        }
    }
    cx.body().phis(join).next().is_some() && conclude(cx, fork.head, judge(cx, fork, rules), |edit| flatten(edit, fork))
}

/// The fork whose two ways are all that lead to `join`, if that has phis.
pub(super) fn closed_by(body: &Body, join: Block) -> Option<Fork> {
    body.phis(join).next().filter(|_| body.predecessors(join).len() == 2)?;
    let arm = body.predecessors(join).find(|&from| body.opcode(body.terminator(from)) == Opcode::Br)?;
    let fork =
        Fork::opened_by(body, body.unique_predecessor(arm)?).filter(|fork| fork.join == join && fork.head != join)?;
    // Only in unreachable code can the join come before its fork.
    let is_from_join = |value: Value| value.as_inst().is_some_and(|inst| body.block_of(inst) == join);
    let condition = body.operand(body.terminator(fork.head), 0);
    let is_circular =
        is_from_join(condition) || body.phis(join).flat_map(|phi| fork.inputs(body, phi)).any(is_from_join);
    (condition != Const::TRUE.into() && condition != Const::FALSE.into() && !is_circular).then_some(fork)
}

fn judge(view: &View<'_>, fork: Fork, rules: &Rules) -> Verdict {
    let (context, body, target, head) = (view.context(), view.body(), view.target(), fork.head);
    if let Some(inst) = fork.work(body).find(|&inst| !may_run_early(view, inst, head)) {
        return Err(unsafe_early(head, inst));
    }
    if let Some(inst) = fork.work(body).find(|&inst| !body.is_used(inst)) {
        return Err(idle_work(head, inst));
    }
    if let Some(arm) = fork.arms().find(|&arm| body.is_address_taken(arm)) {
        return Err(arm_is_named(head, arm));
    }
    if fork.skipping_edges().any(|edge| rules.is_predictable(view, edge)) {
        return Err(predictable(head));
    }
    let phis = view.phis(fork.join);
    if phis.len() > MOST_PHIS {
        return Err(many_phis(head, phis.len(), MOST_PHIS));
    }
    if continues_boolean_chain(body, fork, phis[0]) {
        return Err(boolean_chain(head, phis[0]));
    }
    let risks_misprediction =
        rules.speculate_unpredictables && target.architecture == Architecture::X86 && is_unpredictable(view, head);
    let budget = rules.fork_budget.saturating_add(if risks_misprediction { MISPREDICTION } else { 0 });
    let cost = fork.work(body).map(|inst| target.size_and_latency(context, body, inst)).sum();
    let reason = match fork.work(body).take(2).collect::<SmallVec<[_; 2]>>()[..] {
        _ if cost <= budget => cheap_arms(head, cost, budget),
        [inst] if rules.one_expensive_inst => lone_inst(head, inst, cost, budget),
        _ => return Err(costly_arms(head, cost, budget)),
    };
    loop_objection(view, head, rules.in_loops, cost, budget).map_or(Ok(reason), Err)
}

fn continues_boolean_chain(body: &Body, fork: Fork, phi: Inst) -> bool {
    if body[phi].ty != Type::I1 {
        return false;
    }
    let is_logic = |value: Value| {
        value.as_inst().is_some_and(|inst| match body.opcode(inst) {
            Opcode::Select => body.operands(inst)[1..].iter().any(|side| side.as_const().is_some()),
            opcode => opcode.is(Traits::BINARY),
        })
    };
    let is_not =
        |value| body.defined_by(value, Opcode::Xor).is_some_and(|xor| body.operand(xor, 1) == Const::TRUE.into());
    let inputs = fork.inputs(body, phi);
    // One `not` after the select can then stand for those before it.
    let negates_both =
        inputs.into_iter().any(is_not) && inputs.into_iter().all(|input| is_not(input) || input.as_const().is_some());
    (inputs.into_iter().any(is_logic) || is_logic(body.operand(body.terminator(fork.head), 0))) && !negates_both
}

fn loop_objection(view: &View<'_>, head: Block, policy: InLoops, cost: u32, budget: u32) -> Option<Reason> {
    match policy {
        _ if budget.saturating_sub(cost) > budget / 2 => None,
        InLoops::Speculate => None,
        InLoops::HeaderWalk => {
            header_above(view.body(), head).map(|header| walk_met_header(head, header, cost, budget))
        }
        InLoops::LoopInfo => view.loops().innermost(head).map(|of| costly_in_loop(head, of.header, cost, budget)),
    }
}

/// The walk steps to a single predecessor or over a diamond. So it misses a loop behind any other join, and it takes
/// the code after a loop that exits from its header for part of it.
fn header_above(body: &Body, start: Block) -> Option<Block> {
    let mut headers: Vec<_> = retreating_edges(body).into_iter().map(|(_, header)| header).collect();
    headers.sort_unstable();
    headers.dedup();
    let single = |block: Block| body.unique_predecessor(block).filter(|_| body.predecessors(block).len() == 1);
    let step = |&block: &Block| match body.predecessors(block).take(3).collect::<SmallVec<[_; 3]>>()[..] {
        [only] => Some(only),
        [one, other] => single(one).filter(|&top| single(other) == Some(top)),
        _ => None,
    };
    let mut walk = std::iter::successors(Some(start), step).take(body.block_id_limit());
    (headers.len() <= MOST_HEADERS).then(|| walk.find(|block| headers.contains(block))).flatten()
}

fn flatten(edit: &mut Editor<'_, '_>, fork: Fork) {
    fork.work(edit.body()).collect::<Vec<_>>().into_iter().for_each(|inst| fork.hoist(edit, inst));
    for phi in edit.phis(fork.join) {
        let select = select_as_branch(edit, fork.head, fork.inputs(edit.body(), phi), "", Some(phi));
        edit.supersede(phi, select);
    }
    fork.close(edit);
}
