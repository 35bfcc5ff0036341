//! The steps of unrolling and peeling.

use backedge_analysis::Loop;
use backedge_ir::{Block, Edge};
use backedge_rewrite::{Cloned, Derived, PassCx, Reason, reasons};

use super::{
    facts::{Exit, Facts},
    tidy,
};
use crate::{
    cfg::simplify::constant_branch::always_take,
    loops::{deletion::cut_back_edge, induction::SimpleLoop, lcssa, simplify::dedicate_exits},
};

reasons! {
    never_leaves(of: Loop, count: usize) = "Remove exit tests from the copies of {of}", "By the trip count, the loop cannot end at {count} of them.";
    last_trip(of: Loop, latch: Block) = "Cut the back edge {latch} → {of}", "Every trip has a copy of its own now, so control never comes round.";
    next_trip(of: Loop, number: u32, count: u32) = "Peel another trip off {of}", "This is trip {number} of the {count} to be peeled.";
}

/// The blocks of a loop, and then those of each copy.
pub(super) struct Copies<'a> {
    facts: &'a Facts,
    /// The first stands for the original, if that is one of the trips.
    trips: Vec<Cloned>,
}

/// Gives the loops that were inside, and their copies, innermost first.
pub(super) fn unroll_fully(cx: &mut PassCx<'_>, facts: &Facts, trips: u32, reason: Reason) -> Vec<Loop> {
    let (of, around) = (facts.of, cx.loops().parent(facts.of));
    let copies = if trips == 1 { Copies::only_original(facts) } else { Copies::make(cx, facts, trips, reason, false) };
    copies.drop_tests(cx, |exit, trip| trip < trips && !u64::from(trip).is_multiple_of(exit.multiple));
    let latch = copies.trips.last().map_or(facts.latch, |last| last.block(facts.latch));
    let exposed = lcssa::surroundings_of_back_edge(cx, of);
    cx.apply(of, last_trip(of, latch), |edit| {
        edit.use_up_loop_hint(of.header, facts.request.node, None);
        cut_back_edge(edit, of, &exposed);
    });
    copies.finish(cx, around);
    copies.inner_loops(cx)
}

/// Keeps each test in those copies in which it may be the one that leaves.
pub(super) fn unroll_partly(cx: &mut PassCx<'_>, facts: &Facts, count: u32, reason: Reason) {
    let copies = Copies::make(cx, facts, count, reason, facts.request.is_explicit());
    let count = u64::from(count);
    copies.drop_tests(cx, |exit, trip| match u64::from(trip) {
        trip if exit.is_exact => trip % count != exit.multiple % count,
        // The multiple is a power of two.
        trip => trip.trailing_zeros() < exit.multiple.trailing_zeros().min(count.trailing_zeros()),
    });
    copies.finish(cx, cx.loops().parent(facts.of));
}

pub(super) fn peel(cx: &mut PassCx<'_>, facts: &Facts, count: u32, reason: Reason) {
    let of = facts.of;
    let reasons = [reason].into_iter().chain((2..=count).map(|number| next_trip(of, number, count)));
    let peel_one = |(number, reason)| {
        cx.apply(of, reason, |edit| {
            let entry = |edit: &backedge_rewrite::View<'_>| {
                edit.loops().entering_edges(edit.body(), of).next().expect("a loop is entered")
            };
            // The empty blocks around the copies are LLVM's, so that the two outputs can be compared.
            if number == 1 {
                edit.split_edge(entry(edit), Derived::from(of.header, ".peel.begin"));
            }
            let copy = edit.peel_trip(of);
            if number == count {
                edit.split_edge(entry(edit), Derived::from(of.header, ".peel.next"));
                edit.split_edge(entry(edit), Derived::from(of.header, ".peel.newph"));
                let hint = facts.request.once_peeled(edit.context_mut(), count);
                edit.use_up_loop_hint(of.header, facts.request.node, Some(hint));
            }
            copy
        })
    };
    let copies = Copies { facts, trips: (1..).zip(reasons).map(peel_one).collect() };
    dedicate_exits(cx, of);
    cx.loops().parent(of).into_iter().for_each(|around| dedicate_exits(cx, around));
    tidy::fold(cx, of, &copies.blocks().chain(facts.blocks.iter().copied()).collect::<Vec<_>>());
    if let Some(mut simple) = SimpleLoop::new(cx, of, super::lacks_form) {
        simple.simplify_counters(false);
    }
}

impl<'a> Copies<'a> {
    fn only_original(facts: &'a Facts) -> Self {
        Self { facts, trips: vec![Cloned::default()] }
    }

    /// If the hint `is_spent`, it is rewritten so that the loop is not unrolled again.
    pub fn make(cx: &mut PassCx<'_>, facts: &'a Facts, count: u32, reason: Reason, is_spent: bool) -> Self {
        let mut copies = Self::only_original(facts);
        cx.apply(facts.of, reason, |edit| {
            copies.trips.extend(edit.repeat_trips(facts.of, count - 1));
            if is_spent {
                let hint = facts.request.once_unrolled(edit.context_mut(), "unroll.followup_unrolled");
                edit.use_up_loop_hint(facts.of.header, facts.request.node, Some(hint));
            }
        });
        copies
    }

    /// Removes each test of which `stays` says that it cannot leave in a copy. They are numbered from 1.
    pub fn drop_tests(&self, cx: &mut PassCx<'_>, stays: impl Fn(Exit, u32) -> bool) {
        let (of, body, loops) = (self.facts.of, cx.body(), cx.loops());
        let tests = (1..).zip(&self.trips).flat_map(|(trip, copy)| {
            let stays = &stays;
            self.facts.exits.iter().filter(move |&&exit| stays(exit, trip)).map(|exit| copy.block(exit.block))
        });
        let kept: Vec<Edge> =
            tests.filter_map(|block| Some(body.edges_from(block).find(|&(_, to)| loops.contains(of, to))?.0)).collect();
        if !kept.is_empty() {
            cx.apply(of, never_leaves(of, kept.len()), |edit| {
                kept.into_iter().rev().for_each(|edge| always_take(edit, edge));
            });
        }
    }

    /// Joins and simplifies the copies, and gives the loops in and `around` them their form back.
    pub fn finish(&self, cx: &mut PassCx<'_>, around: Option<Loop>) {
        let mut blocks: Vec<_> = self.blocks().collect();
        tidy::join(cx, self.facts.of, self.trips.iter().map(|copy| copy.block(self.facts.latch)).collect());
        blocks.retain(|&block| cx.body().has_block(block));
        tidy::fold(cx, self.facts.of, &blocks);
        let around = around.and_then(|around| cx.loops().headed_by(around.header));
        self.inner_loops(cx).into_iter().chain(around).for_each(|of| dedicate_exits(cx, of));
    }

    fn blocks(&self) -> impl Iterator<Item = Block> {
        self.trips.iter().flat_map(|copy| self.facts.blocks.iter().map(|&block| copy.block(block)))
    }

    fn inner_loops(&self, cx: &PassCx<'_>) -> Vec<Loop> {
        let headers = self.trips.iter().flat_map(|copy| self.facts.inner.iter().rev().map(|it| copy.block(it.header)));
        headers.filter_map(|header| cx.loops().headed_by(header)).collect()
    }
}
