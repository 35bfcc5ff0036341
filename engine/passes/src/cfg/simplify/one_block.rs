//! Runs a conditional block of at most one instruction on both paths, whatever else leads to the block after it.
//!
//! `head → {then → join, join}` becomes `head+then → join`.

use backedge_ir::{Block, Body, Detail, Inst, Intrinsic, Opcode, Use, Value};
use backedge_rewrite::{Editor, PassCx, View, reasons};
use smallvec::SmallVec;

use super::{
    Verdict, conclude,
    fork::{Fork, may_run_early, select_as_branch},
    rules::Rules,
    two_entry_phi::{self, arm_is_named, predictable, unsafe_early},
    undefined_input::is_fatal_input,
};

reasons! {
    cheap_block(arm: Block, cost: u32, selects: u32, budget: u32) = "Run {arm} on both paths",
        "Its work costs {cost} and its selects cost {selects}, each within the budget of {budget}.";
    harmless_store(arm: Block, address: Value) = "Run {arm} on both paths",
        "What {address} holds is known and may be written, so the other path can store that again.";
    costly_block(head: Block, inst: Inst, cost: u32, budget: u32) = "Keep the branch in {head}", "{inst} costs {cost}, over the budget of {budget}.";
    costly_selects(head: Block, cost: u32, budget: u32) = "Keep the branch in {head}", "Its selects would cost {cost}, over the budget of {budget}.";
    could_sink(head: Block, inst: Inst) = "Keep the branch in {head}", "{inst} is only needed behind the branch, and can still be moved there.";
    float_test(head: Block) = "Keep the branch in {head}", "It compares floats, and a select on that is slow on some targets.";
}

/// How far back an access to the address of a conditional store is looked for.
const STORE_LOOKBACK: usize = 9;

struct Speculation {
    fork: Fork,
    arm: Block,
    work: Option<Inst>,
    /// If the work is a store, what its address held before.
    overwritten: Option<Value>,
}

pub(super) fn speculate(cx: &mut PassCx<'_>, head: Block, rules: &Rules) -> bool {
    let Some(speculation) = Speculation::at(cx, head) else { return false };
    let verdict = speculation.judge(cx, rules);
    // One explanation for each branch is enough.
    let is_explained = verdict.is_err() && two_entry_phi::closed_by(cx.body(), speculation.fork.join).is_some();
    !is_explained && conclude(cx, head, verdict, |edit| speculation.flatten(edit))
}

impl Speculation {
    fn at(view: &View<'_>, head: Block) -> Option<Self> {
        let body = view.body();
        let fork = Fork::opened_by(body, head).filter(|fork| fork.arms.contains(&None) && fork.join != head)?;
        let arm = fork.arms().next()?;
        let mut real = real_work(view, arm);
        let work = real.next();
        if real.next().is_some() {
            return None;
        }
        let store = work.filter(|&inst| body.opcode(inst) == Opcode::Store);
        let overwritten = store.and_then(|store| known_contents(view, store, head));
        (overwritten.is_some() || differing_phis(body, fork).next().is_some()).then_some(Self {
            fork,
            arm,
            work,
            overwritten,
        })
    }

    fn judge(&self, view: &View<'_>, rules: &Rules) -> Verdict {
        let Self { fork, arm, work, overwritten } = *self;
        let (context, body, target, head) = (view.context(), view.body(), view.target(), fork.head);
        let budget = rules.block_budget;
        let mut cost = 0;
        if let Some(inst) = work.filter(|_| overwritten.is_none()) {
            cost = target.size_and_latency(context, body, inst);
            if !may_run_early(view, inst, head) {
                return Err(unsafe_early(head, inst));
            } else if cost > budget {
                return Err(costly_block(head, inst, cost, budget));
            }
        }
        if body.defined_by(body.operand(body.terminator(head), 0), Opcode::FCmp).is_some() {
            return Err(float_test(head));
        }
        if fork.skipping_edges().any(|edge| rules.is_predictable(view, edge)) {
            return Err(predictable(head));
        }
        if body.is_address_taken(arm) {
            return Err(arm_is_named(head, arm));
        }
        let is_sinkable = |&inst: &Inst| {
            body.block_of(inst) == head
                && !body.has_side_effects(context, inst)
                && body.uses(inst).all(|operand| Some(operand.user) == work)
        };
        if let Some(inst) =
            work.iter().flat_map(|&work| body.operands(work)).filter_map(|operand| operand.as_inst()).find(is_sinkable)
        {
            return Err(could_sink(head, inst));
        }
        let selects = differing_phis(body, fork).map(|phi| target.select_cost(context, body[phi].ty)).sum();
        if selects > budget {
            return Err(costly_selects(head, selects, budget));
        }
        Ok(match work.filter(|_| overwritten.is_some()) {
            Some(store) => harmless_store(arm, body.operand(store, 1)),
            None => cheap_block(arm, cost, selects, budget),
        })
        .and_then(|reason| {
            let is_doomed =
                |&phi: &Inst| fork.inputs(body, phi).iter().any(|&input| is_fatal_input(view, phi, input).is_some());
            differing_phis(body, fork).find(is_doomed).map_or(Ok(reason), |phi| Err(unsafe_early(head, phi)))
        })
    }

    fn flatten(&self, edit: &mut Editor<'_, '_>) {
        let Self { fork, arm, work, overwritten } = *self;
        if let Some((store, old)) = work.zip(overwritten) {
            let sides = fork.arms.map(|arm| if arm.is_some() { edit.body().operand(store, 0) } else { old });
            let select = select_as_branch(edit, fork.head, sides, "spec.store.select", None);
            edit.set_operand(Use { user: store, index: 0 }, select);
        }
        work.into_iter().for_each(|inst| fork.hoist(edit, inst));
        for phi in differing_phis(edit.body(), fork).collect::<SmallVec<[_; 4]>>() {
            let select = select_as_branch(edit, fork.head, fork.inputs(edit.body(), phi), "spec.select", None);
            edit.set_incoming(phi, fork.head, select);
            edit.set_incoming(phi, arm, select);
        }
        fork.close(edit);
    }
}

fn differing_phis(body: &Body, fork: Fork) -> impl Iterator<Item = Inst> {
    body.phis(fork.join).filter(move |&phi| matches!(fork.inputs(body, phi), [yes, no] if yes != no))
}

/// The instructions of `block`, last first, but for its terminator, its assumptions and what only feeds those.
pub(super) fn real_work<'a>(view: &'a View<'_>, block: Block) -> impl Iterator<Item = Inst> + 'a {
    let (context, body) = (view.context(), view.body());
    let mut assumed = SmallVec::<[Inst; 4]>::new();
    body.insts_before(body.terminator(block)).filter(move |&inst| {
        let feeds_assumptions = || body.uses(inst).all(|operand| assumed.contains(&operand.user));
        let is_assumed = body.intrinsic(context, inst) == Some(Intrinsic::Assume)
            || assumed.len() < 64 && feeds_assumptions() && !body.has_side_effects(context, inst);
        assumed.extend(is_assumed.then_some(inst));
        !is_assumed
    })
}

/// What the address of `store` holds at the end of `head`, if storing that again can neither trap nor race.
fn known_contents(view: &View<'_>, store: Inst, head: Block) -> Option<Value> {
    let (context, body) = (view.context(), view.body());
    let (Detail::Access(access), &[value, address]) = (body[store].detail, body.operands(store)) else { return None };
    let covers = |inst: Inst| {
        let memory = view.memory();
        matches!(body[inst].detail, Detail::Access(earlier) if earlier.align >= access.align)
            && memory.is_plain(inst)
            && memory.is_plain(store)
            && memory.access(inst) == Some((address, view.type_of(value)))
    };
    let is_private = || {
        let object = view.memory().object(address);
        object.is_some_and(|object| body.defined_by(object, Opcode::Alloca).is_some() && !view.memory().escapes(object))
    };
    for inst in body.insts_before(body.terminator(head)).take(STORE_LOOKBACK) {
        match (body.opcode(inst), body.operands(inst)) {
            (Opcode::Store, &[old, same]) => return (same == address && covers(inst)).then_some(old),
            (Opcode::Load, &[same]) if same == address && covers(inst) && is_private() => return Some(inst.into()),
            _ if body.may_write(context, inst) => return None,
            _ => {}
        }
    }
    None
}
