//! Decides when a conditional branch is folded into the one before it.

use backedge_analysis::branch_weights;
use backedge_ir::{Block, Body, Edge, Inst, Opcode, Traits, Use, Value};
use backedge_rewrite::{PassCx, View, reasons};
use smallvec::SmallVec;

use super::{
    Verdict, conclude,
    fork::may_run_early,
    rules::Rules,
    shortcut::{is_self_loop, spares_loops},
};
use crate::cfg::common_destination::TwoTests;

reasons! {
    shared_target(first: Block, second: Block, shared: Block, count: u32, budget: u32) = "Join the tests of {first} and {second}",
        "Both can go to {shared}. What runs early besides the second test counts {count}, within the budget of {budget}.";
    bare_test(first: Block, second: Block, shared: Block) = "Join the tests of {first} and {second}", "Both can go to {shared}, and {second} does nothing but branch.";
    much_work(second: Block, count: u32, budget: u32) = "Keep the test in {second} apart",
        "What would run early besides the test counts at least {count}, over the budget of {budget}.";
    guarded_work(second: Block, inst: Inst) = "Keep the test in {second} apart", "{inst} may trap or have an effect if it runs before the first test has passed.";
    needed_later(second: Block, inst: Inst) = "Keep the test in {second} apart", "{inst} is needed beyond the phis of the next blocks.";
    rarely_reached(second: Block, first: Block) = "Keep the test in {second} apart", "The weights in {first} say that it is skipped at least 99% of the time.";
    many_selects(second: Block, shared: Block, limit: usize) = "Keep the test in {second} apart", "{shared} has more than {limit} phis, and each might need a select.";
    mirrored(head: Block, one: Block, other: Block) = "Join the three tests at {head}", "{one} and {other} make the same test with their targets swapped, which is an xor.";
}

const MOST_SELECTS: usize = 3;

/// For a block that computes its own condition.
pub(super) fn with_work(cx: &mut PassCx<'_>, second: Block, rules: &Rules) -> bool {
    let body = cx.body();
    let is_own_test = |&test: &Inst| {
        let opcode = body.opcode(test);
        (opcode.is(Traits::BINARY) || matches!(opcode, Opcode::ICmp | Opcode::FCmp | Opcode::Select | Opcode::Trunc))
            && body.block_of(test) == second
            && body.uses(test).len() == 1
    };
    let Some(test) = body.operand(body.terminator(second), 0).as_inst().filter(is_own_test) else { return false };
    if body.phis(second).next().is_some() {
        return false;
    }
    let all = shapes(body, second).filter(|tests| tests.differing_phis(body).next().is_none()).collect();
    let Some((tests, count)) = first_unpredictable(cx, all, rules) else { return false };
    conclude(cx, second, judge_work(cx, tests, test, count, rules), |edit| tests.join(edit))
}

fn shapes(body: &Body, second: Block) -> impl Iterator<Item = TwoTests> {
    body.edges_into(second).filter_map(|edge| TwoTests::along(body, edge))
}

/// One of `all` that the weights do not speak against, and how many such there are.
fn first_unpredictable(cx: &mut PassCx<'_>, all: SmallVec<[TwoTests; 4]>, rules: &Rules) -> Option<(TwoTests, u32)> {
    let mut open = all.iter().filter(|tests| !rules.is_predictable(cx, tests.leaving()));
    let found = open.next_back().map(|&tests| (tests, 1 + open.count() as u32));
    if let Some(tests) = all.first().filter(|_| found.is_none()) {
        cx.decline(tests.apart.from, rarely_reached(tests.apart.from, tests.onward.from));
    }
    found
}

fn judge_work(view: &View<'_>, tests: TwoTests, test: Inst, copies: u32, rules: &Rules) -> Verdict {
    let (context, body, first, second) = (view.context(), view.body(), tests.onward.from, tests.apart.from);
    let work = body.insts_before(body.terminator(second));
    let is_vector = |value: &Value| context.is_vector(view.type_of(*value));
    // Vector code gains more from losing a branch.
    let has_vectors =
        work.clone().take(8).any(|inst| is_vector(&inst.into()) || body.operands(inst).iter().any(is_vector));
    let budget = rules.bonus_insts.saturating_mul(1 + u32::from(has_vectors));
    let mut count = 0;
    for inst in work {
        if !may_run_early(view, inst, first) {
            return Err(guarded_work(second, inst));
        }
        if inst != test && view.target().size_and_latency(context, body, inst) > 0 {
            count += copies;
        }
        if count > budget {
            return Err(much_work(second, count, budget));
        }
        if body.uses(inst).any(|operand| body.block_of_use(operand) != second) {
            return Err(needed_later(second, inst));
        }
    }
    spares_loops(view, second)?;
    Ok(shared_target(first, second, body.target(tests.leaving()), count, budget))
}

/// For a block that only branches. The phis of the shared destination may differ, and then get selects.
pub(super) fn bare(cx: &mut PassCx<'_>, second: Block, rules: &Rules) -> bool {
    if !is_bare(cx.body(), second) {
        return false;
    }
    let Some((tests, _)) = first_unpredictable(cx, shapes(cx.body(), second).collect(), rules) else { return false };
    let shared = cx.body().target(tests.leaving());
    let verdict = if cx.body().phis(shared).count() > MOST_SELECTS {
        Err(many_selects(second, shared, MOST_SELECTS))
    } else {
        spares_loops(cx, second).map(|()| bare_test(tests.onward.from, second, shared))
    };
    conclude(cx, second, verdict, |edit| tests.join(edit))
}

fn is_bare(body: &Body, block: Block) -> bool {
    body.insts(block).next().is_some_and(|inst| body.opcode(inst) == Opcode::CondBr)
}

/// `a ? (b ? x : y) : (b ? y : x)` becomes `a xor b ? y : x`.
pub(super) fn crossed(cx: &mut PassCx<'_>, head: Block) -> bool {
    let body = cx.body();
    let branch = body.terminator(head);
    let &[outer, Value::Block(one), Value::Block(other)] = body.operands(branch) else { return false };
    if ![one, other].iter().all(|&block| is_bare(body, block) && !is_self_loop(body, block)) || one == other {
        return false;
    }
    let &[inner, Value::Block(same), Value::Block(different)] = body.operands(body.terminator(one)) else {
        return false;
    };
    let is_plain = |to: Block| ![head, one, other].contains(&to) && body.phis(to).next().is_none();
    if body.operands(body.terminator(other)) != [inner, different.into(), same.into()]
        || !is_plain(same)
        || !is_plain(different)
    {
        return false;
    }
    let odds = [head, one, other].map(|block| branch_weights(cx.context(), body, block));
    let verdict = spares_loops(cx, one).and(spares_loops(cx, other)).map(|()| mirrored(head, one, other));
    conclude(cx, head, verdict, |edit| {
        let either = edit.binary(Opcode::Xor, [outer, inner], "", branch);
        edit.set_operand(Use { user: branch, index: 0 }, either);
        for (index, target) in [(0, different), (1, same)] {
            edit.redirect(Edge { from: head, index }, target, |_, _| unreachable!("the targets have no phis"));
        }
        if odds.iter().any(Option::is_some) {
            let [a, b, c] =
                odds.map(|weights| weights.map_or([1, 1], |weights| [0, 1].map(|index| u64::from(weights[index]))));
            edit.set_weights(
                head,
                &[(a[0] * b[1]).saturating_add(a[1] * c[0]), (a[0] * b[0]).saturating_add(a[1] * c[1])],
            );
        }
    })
}
