//! Unrolling a loop whose trip count is known only at run time.
//!
//! ```text
//! preheader ──────────────┐ too few trips
//!   loop ↺                │ the largest multiple of the count
//! exit.unr-lcssa ─→ loop.epil.preheader
//!   │                loop.epil ↺   the trips that are left, under the old test
//! exit ←──────────── exit.epilog-lcssa
//! ```

use backedge_analysis::Loop;
use backedge_evolution::Expr;
use backedge_ir::{Block, Edge, Inst, Int, IntPredicate, Opcode, Value};
use backedge_rewrite::{Derived, Editor, Reason, reasons};

use super::{copies::Copies, facts::Facts};
use crate::{
    loops::{
        deletion::cut_back_edge,
        induction::{ExitTest, SimpleLoop},
        lcssa,
    },
    scalar::freeze::frozen,
};

reasons! {
    split_off(of: Loop, trips: backedge_ir::Symbol, count: u32) = "Split a remainder loop off {of}",
        "The loop makes {trips} trips. It now stops at the last multiple of {count}, and a copy of it runs those that are left.";
    single_remainder(of: Loop, latch: Block) = "Cut the back edge {latch} → {of}", "At most one trip is left over, so the remainder is no loop.";
}

pub(super) fn unroll(mut simple: SimpleLoop<'_, '_>, facts: &Facts, count: u32, back_edges: Expr, reason: Reason) {
    let (of, entrance) = (facts.of, simple.entrance());
    let trips = simple.evolution().offset(back_edges, 1);
    let why = split_off(of, simple.formula(trips), count);
    let (rest, rest_latch) = simple.apply(of, why, |edit| {
        let back_edges = edit.expand(back_edges, entrance);
        // The old test was not reached if a call never came back, so it could be poison without harm.
        let back_edges = frozen(edit, back_edges, entrance);
        let shares = Shares::compute(edit, back_edges, count, entrance);
        split(edit, facts, &shares)
    });
    let cx = simple.cx;
    if count == 2 {
        let exposed = lcssa::surroundings_of_back_edge(cx, rest);
        cx.apply(rest, single_remainder(rest, rest_latch), |edit| {
            let hint = backedge_analysis::hint_on(edit.context(), edit.body(), rest_latch);
            edit.use_up_loop_hint(rest.header, hint, None);
            cut_back_edge(edit, rest, &exposed);
        });
    }
    let copies = Copies::make(cx, facts, count, reason, facts.request.is_explicit());
    copies.drop_tests(cx, |_, trip| trip < count);
    copies.finish(cx, cx.loops().parent(of));
}

/// How the trips are shared between the two loops.
struct Shares {
    /// It wraps to 0 where the trip count does.
    unrolled: Value,
    is_short: Value,
    has_rest: Value,
}

impl Shares {
    fn compute(edit: &mut Editor<'_, '_>, back_edges: Value, count: u32, place: Inst) -> Self {
        let [zero, one, most, whole] = [0, 1, count - 1, count].map(|value| number(edit, back_edges, value));
        let trips = edit.binary(Opcode::Add, [back_edges, one], "trips", place).into();
        let rest = if count.is_power_of_two() {
            edit.binary(Opcode::And, [trips, most], "xtraiter", place)
        } else {
            // The trip count itself may have wrapped.
            let below = edit.binary(Opcode::URem, [back_edges, whole], "", place).into();
            let up_to = edit.binary(Opcode::Add, [below, one], "", place).into();
            edit.binary(Opcode::URem, [up_to, whole], "xtraiter", place)
        };
        Self {
            unrolled: edit.binary(Opcode::Sub, [trips, rest.into()], "unroll_iter", place).into(),
            has_rest: edit.compare(IntPredicate::Ne, [rest.into(), zero], "lcmp.mod", place).into(),
            is_short: edit.compare(IntPredicate::Ult, [back_edges, most], "lcmp.short", place).into(),
        }
    }
}

fn number(edit: &mut Editor<'_, '_>, like: Value, value: u32) -> Value {
    let width = edit.context().int_width(edit.type_of(like)).expect("a count is an integer");
    edit.context_mut().int(Int::new(width, value.into())).into()
}

/// Gives the remainder loop and its latch.
fn split(edit: &mut Editor<'_, '_>, facts: &Facts, shares: &Shares) -> (Loop, Block) {
    let (of, latch, body) = (facts.of, facts.latch, edit.body());
    let guard = edit.loops().preheader(body, of).expect("the loop has a preheader");
    let (leaving, exit) = edit.loops().exit_edges(body, of).next().expect("the latch leaves the loop");
    let test = ExitTest::at(edit, of, latch);
    edit.forget_debug_values_after(of);
    let preheader = edit.split_edge(Edge { from: guard, index: 0 }, Derived::from(guard, ".new"));
    let between = edit.interpose(&[leaving], Derived::from(exit, ".unr-lcssa"), Some(exit), ".ph");

    let mut starts = Vec::new();
    for phi in edit.phis(of.header) {
        let input = |from| edit.body().incoming_from(phi, from).expect("a phi has an input for each edge");
        let (first, next) = (input(preheader), input(latch));
        let resumed = edit.add_phi(between, edit.type_of(phi), Derived::from(phi, ".unr"), |_| next);
        starts.push((phi, first, Value::from(resumed)));
    }
    // With the old exit in the region, its copy becomes the remainder's own.
    let region: Vec<_> = [preheader].into_iter().chain(facts.blocks.iter().copied()).chain([between]).collect();
    let copy = edit.clone_region(&region, ".epil", Some(exit));
    let entry = copy.block(preheader);
    let no_phis = |_: &backedge_rewrite::View<'_>, _| unreachable!("a new preheader has no phis");
    edit.set_terminator(guard, Opcode::CondBr, &[shares.is_short, entry.into(), preheader.into()], no_phis);
    edit.set_terminator(between, Opcode::CondBr, &[shares.has_rest, entry.into(), exit.into()], no_phis);
    for (phi, first, resumed) in starts {
        edit.erase(copy.value(resumed).as_inst().expect("it is a phi"));
        let input = |from| if from == guard { first } else { resumed };
        let start = edit.add_phi(entry, edit.type_of(phi), Derived::from(phi, ".epil.init"), input);
        edit.set_incoming(copy.inst(phi), entry, start);
    }

    let [zero, one] = [0, 1].map(|value| number(edit, shares.unrolled, value));
    let counter = edit.add_phi(of.header, edit.type_of(zero), Derived::Plain("niter"), |_| zero);
    let next = edit.binary(Opcode::Add, [counter.into(), one], "niter.next", edit.body().terminator(latch));
    edit.set_incoming(counter, latch, next);
    test.leave_when_equal(edit, [next.into(), shares.unrolled], "niter.ncmp");
    let hint = facts.request.once_unrolled(edit.context_mut(), "unroll.followup_remainder");
    edit.set_loop_hint(copy.block(of.header), Some(hint));
    (Loop { header: copy.block(of.header) }, copy.block(latch))
}
