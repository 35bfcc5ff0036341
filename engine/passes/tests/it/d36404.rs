//! Each variant of D36404, on the review's inputs and on others.

use backedge_ir::Printer;
use backedge_testing::Tool;
use expect_test::{Expect, expect};

use crate::harness::run;
use crate::outcome::{assert_matches_saved, loops_of, on_target, optimised, shapes};

const CONTINUE: &str = include_str!("../cases/d36404/continue.ll");
const UPDATE: &str = include_str!("../cases/d36404/continue-update.ll");
const PROFILE: &str = include_str!("../cases/d36404/continue-profile.ll");
const OUTSIDE: &str = include_str!("../cases/d36404/outside-edge.ll");
const ACROSS: &str = include_str!("../cases/d36404/across-header.ll");
const DRAIN: &str = include_str!("../cases/d36404/drain.ll");
const DISPATCH: &str = include_str!("../cases/d36404/dispatch.ll");
const ALTERNATE: &str = include_str!("../cases/d36404/alternate.ll");

fn under(variant: &str, ir: &str) -> String {
    optimised(&format!("d36404/{variant}"), ir)
}

fn check_loops(variant: &str, inputs: &[&str], expected: Expect) {
    expected.assert_eq(&inputs.iter().map(|ir| loops_of(&under(variant, ir))).collect::<String>());
}

fn check_saved(variant: &str, ir: &str, saved: &str) {
    assert_matches_saved(&under(variant, ir), &format!("thread-into-header/{saved}.out.ll"));
}

/// Requires that LLVM can count the trips of `expected` loops of `ir`.
fn assert_countable(ir: &str, expected: usize) {
    let Some(opt) = Tool::find("opt-22") else { return };
    let report = opt.run(&["-passes=print<scalar-evolution>", "-disable-output"], ir).stderr;
    assert_eq!(String::from_utf8_lossy(&report).matches(": backedge-taken count is").count(), expected, "{ir}");
}

#[test]
fn into_headers_adds_a_latch_without_the_hint_or_a_second_way_in() {
    check_loops(
        "into-headers",
        &[CONTINUE, DRAIN, OUTSIDE, DISPATCH],
        expect![[r#"
        5 blocks
        loop %header: latch %latch.thread and %latch, not rotated, unroll.disable on some latches only
        5 blocks
        loop %top: latch %bottom.thread and %bottom, not rotated, unroll.count=2 on some latches only
        5 blocks
        loop %loop: latch %loop, rotated, no hint
        5 blocks
        loop %bottom: latch %bottom, rotated, no hint
    "#]],
    );
    check_saved("into-headers", CONTINUE, "continue.into-headers.llvm5");
    check_saved("into-headers", UPDATE, "continue-update.into-headers.llvm5");
    check_saved("into-headers", OUTSIDE, "outside-edge.into-headers.llvm5");
    for ir in [CONTINUE, DRAIN] {
        assert_countable(ir, 1);
        assert_countable(&under("into-headers", ir), 0);
    }
    assert_countable(&under("into-headers", OUTSIDE), 0);
    assert_countable(&under("into-headers-then-loop-simplify", OUTSIDE), 1);
}

#[test]
fn loop_simplify_then_makes_a_nest_or_a_latch_that_does_not_exit() {
    let variant = "into-headers-then-loop-simplify";
    check_loops(
        variant,
        &[CONTINUE, DRAIN, UPDATE],
        expect![[r#"
        6 blocks
        loop %header.outer: latch %latch, rotated, unroll.disable
        loop %header: latch %latch.thread, not rotated, no hint
        6 blocks
        loop %top.outer: latch %bottom, rotated, unroll.count=2
        loop %top: latch %bottom.thread, not rotated, no hint
        6 blocks
        loop %header: latch %header.backedge, not rotated, unroll.disable
    "#]],
    );
    check_saved(variant, CONTINUE, "continue.into-headers-then-loop-simplify.llvm5");
    check_saved(variant, UPDATE, "continue-update.into-headers-then-loop-simplify.llvm5");
    assert_countable(&under(variant, CONTINUE), 0);
    assert_countable(&under(variant, UPDATE), 0);
}

#[test]
fn never_into_headers_keeps_the_loop_and_is_the_default() {
    check_loops(
        "never-into-headers",
        &[CONTINUE, DRAIN, OUTSIDE, DISPATCH],
        expect![[r#"
        5 blocks
        loop %header: latch %latch, rotated, unroll.disable
        5 blocks
        loop %top: latch %bottom, rotated, unroll.count=2
        5 blocks
        loop %loop: latch %loop, rotated, no hint
        5 blocks
        loop %bottom: latch %bottom, rotated, no hint
    "#]],
    );
    check_saved("never-into-headers", CONTINUE, "continue.never-into-headers.llvm6");
    check_saved("never-into-headers", CONTINUE, "continue.never-into-headers.llvm22");
    check_saved("never-into-headers", OUTSIDE, "outside-edge.never-into-headers.llvm22");
    for ir in [CONTINUE, DRAIN] {
        assert_eq!(shapes(&under("never-into-headers", ir)), shapes(ir));
        assert_eq!(optimised("jump-threading", ir), under("never-into-headers", ir));
    }
}

#[test]
fn target_opt_out_spares_only_targets_with_hardware_loops() {
    for ir in [CONTINUE, DRAIN, OUTSIDE] {
        for (target, like) in [("Hexagon", "never-into-headers"), ("AArch64 Falkor", "into-headers")] {
            assert_eq!(shapes(&under("target-opt-out", &on_target(target, ir))), shapes(&under(like, ir)), "{target}");
        }
    }
}

#[test]
fn outside_only_threads_entries_but_no_latches() {
    for (ir, like) in [
        (CONTINUE, "never-into-headers"),
        (DRAIN, "never-into-headers"),
        (OUTSIDE, "into-headers"),
        (DISPATCH, "into-headers"),
    ] {
        assert_ne!(shapes(&under("into-headers", ir)), shapes(&under("never-into-headers", ir)));
        assert_eq!(shapes(&under("outside-only", ir)), shapes(&under(like, ir)));
    }
}

#[test]
fn across_headers_leaves_no_natural_loop() {
    check_loops(
        "across-headers",
        &[ACROSS, ALTERNATE],
        expect![[r#"
        7 blocks, irreducible
        4 blocks, irreducible
    "#]],
    );
    check_loops(
        "into-headers",
        &[ACROSS, ALTERNATE],
        expect![[r#"
        8 blocks
        loop %header: latch %latch, rotated, no hint
        5 blocks
        loop %pick: latch %left and %right, not rotated, no hint
    "#]],
    );
    check_saved("across-headers", ACROSS, "across-header.across-headers.llvm22");
    assert_eq!(shapes(&under("across-headers", CONTINUE)), shapes(&under("into-headers", CONTINUE)));
}

#[test]
fn the_threaded_trips_leave_the_weights_of_the_latch() {
    check_saved("across-headers", PROFILE, "continue-profile.across-headers.llvm22");
    let output = under("across-headers", PROFILE);
    assert!(output.contains("i32 1789569706, i32 357913942") && output.contains("i32 200, i32 600"), "{output}");
}

#[test]
fn without_the_historic_hint_policy_both_latches_have_the_hint() {
    let output = optimised("jump-threading<into-loop-headers=always>", CONTINUE);
    expect![[r#"
        5 blocks
        loop %header: latch %latch.thread and %latch, not rotated, unroll.disable
    "#]]
    .assert_eq(&loops_of(&output));
}

/// The passes in the order in which they see a loop, each with the loop's header.
fn loop_visits(variant: &str, ir: &str) -> String {
    let recording = run(&format!("d36404/{variant}"), ir);
    let timeline = recording.timelines().next().unwrap();
    let printer = Printer::new(timeline.context, timeline.output());
    timeline.runs().iter().filter_map(|run| Some(format!("{} on {}\n", run.pass, printer.value(run.header?)))).collect()
}

#[test]
fn late_before_lsr_hands_loop_reduce_a_nest() {
    expect![[r#"
        loop-rotate on %header
        loop-reduce on %header
        loop-reduce on %header.outer
        loop-rotate on %top
        loop-reduce on %top
        loop-reduce on %top.outer
    "#]]
    .assert_eq(&[CONTINUE, DRAIN].map(|ir| loop_visits("late-before-lsr", ir)).concat());
    check_loops(
        "late-before-lsr",
        &[CONTINUE, DRAIN],
        expect![[r#"
        6 blocks
        loop %header.outer: latch %latch, rotated, unroll.disable
        loop %header: latch %latch.thread, not rotated, no hint
        6 blocks
        loop %top.outer: latch %bottom, rotated, unroll.count=2
        loop %top: latch %bottom.thread, not rotated, no hint
    "#]],
    );
}

#[test]
fn late_before_cgp_hands_loop_reduce_one_loop_and_threads_afterwards() {
    expect![[r#"
        loop-rotate on %header
        loop-reduce on %header
        loop-rotate on %top
        loop-reduce on %top
    "#]]
    .assert_eq(&[CONTINUE, DRAIN].map(|ir| loop_visits("late-before-cgp", ir)).concat());
    check_loops(
        "late-before-cgp",
        &[CONTINUE, DRAIN],
        expect![[r#"
        5 blocks
        loop %header: latch %latch.thread and %latch, not rotated, unroll.disable on some latches only
        5 blocks
        loop %top: latch %bottom.thread and %bottom, not rotated, unroll.count=2 on some latches only
    "#]],
    );
}

#[test]
fn the_nest_is_no_hardware_loop() {
    for target in ["Thumb v8.1-M with LOB", "PowerPC64 LE"] {
        let is_formed = |variant: &str| {
            optimised(&format!("d36404/{variant},hardware-loops"), &on_target(target, CONTINUE))
                .contains("loop.decrement")
        };
        assert!(is_formed("never-into-headers") && !is_formed("into-headers-then-loop-simplify"), "{target}");
    }
}

#[test]
fn o2_leaves_one_countable_loop() {
    for ir in [CONTINUE, UPDATE] {
        let result = crate::harness::output(&crate::harness::run("O2", ir));
        let loops = loops_of(&result);
        assert!(loops.matches("\nloop ").count() == 1 && !loops.contains(" and "), "{loops}");
        let module = backedge_verify::read_verified(&result).unwrap();
        let (body, mut store) = (&module.bodies[0], backedge_evolution::Store::default());
        let dominators = backedge_analysis::Dominators::new(body);
        let forest = backedge_analysis::LoopForest::new(body, &dominators);
        let mut evolution = store.on(&module.context, body, &dominators, &forest);
        assert!(forest.loops().all(|of| evolution.trip_count(of).is_countable()), "{result}");
    }
}
