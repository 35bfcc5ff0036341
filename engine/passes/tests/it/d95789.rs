//! Each variant of D95789, on the review's inputs and on another.

use backedge_testing::Tool;
use expect_test::{Expect, expect};

use crate::{
    harness::{check, output, run},
    outcome::{assert_matches_saved, loops_of, on_target, optimised, shapes},
};

const COUNTDOWN: &str = include_str!("../cases/d95789/countdown.ll");
const DIAMOND: &str = include_str!("../cases/d95789/diamond.ll");
const NEST: &str = include_str!("../cases/d95789/nest.ll");
const ROWS: &str = include_str!("../cases/d95789/rows.ll");

fn under(variant: &str, ir: &str) -> String {
    optimised(&format!("d95789/{variant}"), &on_target("x86-64", ir))
}

fn check_loops(variant: &str, inputs: &[&str], expected: Expect) {
    expected.assert_eq(&inputs.iter().map(|ir| loops_of(&under(variant, ir))).collect::<String>());
}

fn check_saved(variant: &str, ir: &str, saved: &str) {
    assert_matches_saved(&under(variant, ir), &format!("spec-phis-backedge/{saved}.out.ll"));
}

/// Requires that our unroller and LLVM's remove the loops with these headers, and no others.
fn assert_unrolls(ir: &str, headers: &[&str]) {
    let by_llvm = |opt: Tool| String::from_utf8(opt.run(&["-passes=loop-unroll", "-S"], ir).stdout).unwrap();
    for output in [output(&run("loop-unroll", ir))].into_iter().chain(Tool::find("opt-22").map(by_llvm)) {
        let (before, after) = (loops_of(ir), loops_of(&output));
        let loops = before.lines().filter_map(|line| Some(line.strip_prefix("loop ")?.split_once(':')?.0));
        let gone: Vec<_> = loops.filter(|header| !after.contains(&format!("loop {header}:"))).collect();
        assert_eq!(gone, headers, "{output}");
    }
}

#[test]
fn split_backedge_unrotates_the_loop_and_strands_its_hint() {
    check(
        "d95789/split-backedge",
        &on_target("x86-64", COUNTDOWN),
        expect![[r#"
        Split the back edge %loop → %loop: %left.next needs a place that runs only on this edge, but %loop has other successors and %loop has other predecessors.
        Copy %left.next into 2 predecessors: There each constant of %left is an immediate. The extra copies cost 1, within the saving of 1.
        ⊘ Keep %acc: No integer constant comes in.
    "#]],
    );
    check_loops(
        "split-backedge",
        &[COUNTDOWN, NEST, ROWS],
        expect![[r#"
        4 blocks
        loop %loop: latch %loop.loop_crit_edge, not rotated, no hint
        stranded on %loop: unroll.disable
        7 blocks
        loop %outer: latch %outer.latch, not rotated, no hint
        loop %inner: latch %inner.inner_crit_edge, not rotated, no hint
        stranded on %inner: unroll.disable
        9 blocks
        loop %row: latch %row.end, not rotated, no hint
        loop %cell: latch %step.cell_crit_edge, not rotated, no hint
        stranded on %step: unroll.disable
    "#]],
    );
    check_saved("split-backedge", COUNTDOWN, "countdown.split-backedge.llvm12");
    check_saved("split-backedge", NEST, "nest.split-backedge.llvm12");
    check_saved("split-backedge", DIAMOND, "diamond.split-backedge.llvm12");
    assert_unrolls(COUNTDOWN, &[]);
    assert_unrolls(&under("split-backedge", COUNTDOWN), &["%loop"]);
    assert_unrolls(&under("split-backedge", ROWS), &["%cell"]);
}

#[test]
fn simplifycfg_then_hands_the_hint_to_the_outer_loop() {
    check_loops(
        "split-then-simplifycfg",
        &[NEST, ROWS],
        expect![[r#"
        6 blocks
        loop %outer: latch %inner, not rotated, unroll.disable
        loop %inner: latch %inner.inner_crit_edge, not rotated, no hint
        8 blocks
        loop %row: latch %step, not rotated, unroll.disable
        loop %cell: latch %step.cell_crit_edge, not rotated, no hint
    "#]],
    );
    check_saved("split-then-simplifycfg", NEST, "nest.split-backedge-then-simplifycfg.llvm12");
    assert_unrolls(NEST, &["%outer"]);
    assert_unrolls(&under("split-then-simplifycfg", NEST), &["%inner"]);
}

#[test]
fn skip_backedges_leaves_loops_alone_but_not_a_diamond_and_is_the_default() {
    for ir in [COUNTDOWN, NEST, ROWS] {
        assert_eq!(shapes(&under("skip-backedges", ir)), shapes(ir));
        assert!(!optimised("spec-phis", &on_target("x86-64", ir)).contains(".phi"));
    }
    let diamond = under("skip-backedges", DIAMOND);
    assert!(["%total.0 =", "%total.1 =", "%total.phi ="].iter().all(|name| diamond.contains(name)), "{diamond}");
}

#[test]
fn move_metadata_keeps_the_hint_but_not_the_rotation() {
    check_loops(
        "move-metadata",
        &[COUNTDOWN, NEST, ROWS],
        expect![[r#"
        4 blocks
        loop %loop: latch %loop.loop_crit_edge, not rotated, unroll.disable
        7 blocks
        loop %outer: latch %outer.latch, not rotated, no hint
        loop %inner: latch %inner.inner_crit_edge, not rotated, unroll.disable
        9 blocks
        loop %row: latch %row.end, not rotated, no hint
        loop %cell: latch %step.cell_crit_edge, not rotated, unroll.disable
    "#]],
    );
    assert_unrolls(&under("move-metadata", COUNTDOWN), &[]);
}

#[test]
fn rotate_after_wins_both_back() {
    check_loops(
        "rotate-after",
        &[COUNTDOWN, ROWS],
        expect![[r#"
        3 blocks
        loop %loop: latch %loop, rotated, unroll.disable
        9 blocks
        loop %row.cell_crit_edge: latch %row.end, rotated, no hint
        loop %cell: latch %step, rotated, unroll.disable
    "#]],
    );
    check_saved("rotate-after", COUNTDOWN, "countdown.rotate-after.llvm12");
}

#[test]
fn target_hook_spares_only_targets_with_hardware_loops() {
    for ir in [COUNTDOWN, ROWS] {
        assert_eq!(shapes(&optimised("d95789/target-hook", &on_target("Hexagon", ir))), shapes(ir));
        assert_ne!(shapes(&optimised("d95789/split-backedge", &on_target("Hexagon", ir))), shapes(ir));
        assert_eq!(under("target-hook", ir), under("split-backedge", ir));
    }
}

#[test]
fn run_late_shows_the_loop_passes_a_rotated_loop_and_still_strands_the_hint() {
    check(
        "d95789/run-late",
        &on_target("x86-64", COUNTDOWN),
        expect![[r#"
        Close %acc.next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        ⊘ %loop is already rotated: Its latch %loop is an exiting block.
        Split the back edge %loop → %loop: %left.next needs a place that runs only on this edge, but %loop has other successors and %loop has other predecessors.
        Copy %left.next into 2 predecessors: There each constant of %left is an immediate. The extra copies cost 1, within the saving of 1.
        ⊘ Keep %acc: No integer constant comes in.
    "#]],
    );
    check_saved("run-late", COUNTDOWN, "countdown.split-backedge.llvm12");
    check_loops(
        "run-late",
        &[COUNTDOWN, ROWS],
        expect![[r#"
        4 blocks
        loop %loop: latch %loop.loop_crit_edge, not rotated, no hint
        stranded on %loop: unroll.disable
        10 blocks
        loop %cell.preheader: latch %row.end, rotated, no hint
        loop %cell: latch %step.cell_crit_edge, not rotated, no hint
        stranded on %step: unroll.disable
    "#]],
    );
}

#[test]
fn pass_removed_keeps_the_loop_whole() {
    check_loops(
        "pass-removed",
        &[COUNTDOWN, ROWS],
        expect![[r#"
        3 blocks
        loop %loop: latch %loop, rotated, unroll.disable
        7 blocks
        loop %cell.preheader: latch %row.end, rotated, no hint
        loop %cell: latch %step, rotated, unroll.disable
    "#]],
    );
    let Some(opt) = Tool::find("opt-22") else { return };
    let output = String::from_utf8(opt.run(&["-O2", "-S"], &under("pass-removed", COUNTDOWN)).stdout).unwrap();
    assert_matches_saved(&output, "spec-phis-backedge/countdown.pass-removed-O2.llvm22.out.ll");
}

#[test]
fn the_cost_rule_has_the_boundaries_of_llvm_12() {
    let fires = |ir: &str| optimised("spec-phis<back-edges=split>", ir).contains("%left.next.phi");
    let from = |start: &str| COUNTDOWN.replace("[ 12, %entry ]", &format!("[ {start}, %entry ]"));
    for target in ["x86-64", "AArch64", "PowerPC64 LE", "Hexagon", "RISC-V 64 M", "WebAssembly", "AMDGPU gfx900"] {
        assert!(fires(&on_target(target, COUNTDOWN)), "{target}");
    }
    assert!(fires(&on_target("x86-64", &from("1"))) && fires(&from("0")));
    assert!(!fires(&on_target("x86-64", &from("0"))));
    assert!(!fires(&on_target("x86-64", &COUNTDOWN.replace("mul i32 %acc, 3", "mul i32 %acc, %left"))));
    assert!(!fires(&on_target("Thumb v8.1-M with LOB", COUNTDOWN)));
}

#[test]
fn the_hardware_loop_is_lost_on_hexagon_and_thumb_kept_on_powerpc_and_won_back_by_rotation() {
    let mut table = String::new();
    for target in ["Hexagon", "Thumb v8.1-M with LOB", "PowerPC64 LE"] {
        let verdict = |pipeline: &str| {
            let recording = run("hardware-loops", &on_target(target, &output(&run(pipeline, COUNTDOWN))));
            let timeline = recording.timelines().next().unwrap();
            timeline.remark(timeline.entries().last().unwrap()).title
        };
        let verdicts = ["verify", "d95789/split-backedge", "d95789/rotate-after"].map(verdict);
        table += &format!("{target}: {}\n", verdicts.join("; "));
    }
    expect![[r#"
        Hexagon: %loop can be a hardware loop; No hardware loop at %loop; %loop can be a hardware loop
        Thumb v8.1-M with LOB: Make %loop a hardware loop; No hardware loop at %loop; Make %loop a hardware loop
        PowerPC64 LE: Make %loop a hardware loop; Make %loop a hardware loop; Make %loop a hardware loop
    "#]]
    .assert_eq(&table);
}

/// LLVM 22 ends with the inner loop's hint on both latches.
#[test]
fn o2_leaks_no_hint_and_keeps_the_loop_whole() {
    let after_o2 = |ir| loops_of(&output(&run("O2", &on_target("x86-64", ir))));
    expect![[r#"
        3 blocks
        loop %loop: latch %loop, rotated, unroll.disable
        5 blocks
        loop %inner: latch %inner, rotated, unroll.disable
        loop %inner.1: latch %inner.1, rotated, unroll.disable
        loop %inner.2: latch %inner.2, rotated, unroll.disable
    "#]]
    .assert_eq(&[COUNTDOWN, NEST].map(after_o2).concat());
}
