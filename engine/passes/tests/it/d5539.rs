//! Review D5539: splitting a critical edge loses `!llvm.loop`.

use backedge_pipeline::{Pipeline, presets};
use expect_test::expect;

use crate::outcome::{assert_matches_saved, loops_of, optimised};

const LOAD_PRE: &str = include_str!("../cases/d5539/load-pre.ll");
const HISTOGRAM: &str = include_str!("../cases/d5539/histogram.ll");
const EXIT_EDGE: &str = include_str!("../cases/d5539/exit-edge.ll");
const BOTH_EDGES: &str = include_str!("../cases/d5539/both-edges.ll");
const SHARED_LATCH: &str = include_str!("../cases/d5539/shared-latch.ll");
const ROTATE: &str = include_str!("../cases/d5539/rotate.ll");
const ROTATE_NEST: &str = include_str!("../cases/d5539/rotate-nest.ll");

/// What `passes`, or else the preset's own, make of `ir` under each preset.
fn under_each_preset(passes: Option<&str>, ir: &str) -> String {
    let describe = |name: &str| {
        let preset = Pipeline::of_preset(name).unwrap();
        let pipeline = passes.map_or(preset.clone(), |passes| Pipeline::parse_over(passes, &preset).unwrap());
        format!("{name}: {}", loops_of(&optimised(&pipeline.to_string(), ir)).replace('\n', "\n  ").trim_end()) + "\n"
    };
    presets().map(|preset| preset.name).filter(|name| name.starts_with("d5539/")).map(describe).collect()
}

#[test]
fn each_preset_puts_the_hint_where_its_variant_does() {
    expect![[r#"
        d5539/leave-behind: 4 blocks
          loop %loop: latch %loop.loop_crit_edge, not rotated, no hint
          stranded on %loop: vectorize.enable
        d5539/require-loopinfo: 4 blocks
          loop %loop: latch %loop.loop_crit_edge, not rotated, vectorize.enable
          stranded on %loop: vectorize.enable
        d5539/loopinfo-or-drop: 4 blocks
          loop %loop: latch %loop.loop_crit_edge, not rotated, no hint
        d5539/domtree-fallback: 4 blocks
          loop %loop: latch %loop.loop_crit_edge, not rotated, vectorize.enable
        d5539/preserve-if-available: 4 blocks
          loop %loop: latch %loop.loop_crit_edge, not rotated, no hint
          stranded on %loop: vectorize.enable
        d5539/copy-always: 4 blocks
          loop %loop: latch %loop.loop_crit_edge, not rotated, vectorize.enable
          stranded on %loop: vectorize.enable
        d5539/no-backedge-split: 3 blocks
          loop %loop: latch %loop, rotated, vectorize.enable
        d5539/keep: 4 blocks
          loop %loop: latch %loop.loop_crit_edge, not rotated, vectorize.enable
    "#]]
    .assert_eq(&under_each_preset(None, LOAD_PRE));
}

#[test]
fn the_same_holds_for_a_loop_of_two_blocks() {
    expect![[r#"
        d5539/leave-behind: 5 blocks
          loop %read: latch %bump.read_crit_edge, not rotated, no hint
          stranded on %bump: unroll.count=2
        d5539/require-loopinfo: 5 blocks
          loop %read: latch %bump.read_crit_edge, not rotated, unroll.count=2
          stranded on %bump: unroll.count=2
        d5539/loopinfo-or-drop: 5 blocks
          loop %read: latch %bump.read_crit_edge, not rotated, no hint
        d5539/domtree-fallback: 5 blocks
          loop %read: latch %bump.read_crit_edge, not rotated, unroll.count=2
        d5539/preserve-if-available: 5 blocks
          loop %read: latch %bump.read_crit_edge, not rotated, no hint
          stranded on %bump: unroll.count=2
        d5539/copy-always: 5 blocks
          loop %read: latch %bump.read_crit_edge, not rotated, unroll.count=2
          stranded on %bump: unroll.count=2
        d5539/no-backedge-split: 4 blocks
          loop %read: latch %bump, rotated, unroll.count=2
        d5539/keep: 5 blocks
          loop %read: latch %bump.read_crit_edge, not rotated, unroll.count=2
    "#]]
    .assert_eq(&under_each_preset(None, HISTOGRAM));
}

#[test]
fn a_pass_without_any_analyses_splits_a_shared_latch() {
    expect![[r#"
        d5539/leave-behind: 7 blocks
          loop %outer: latch %inner.outer_crit_edge, not rotated, no hint
          loop %inner: latch %inner.inner_crit_edge, not rotated, no hint
          stranded on %inner: vectorize.enable
        d5539/require-loopinfo: 7 blocks
          loop %outer: latch %inner.outer_crit_edge, not rotated, no hint
          loop %inner: latch %inner.inner_crit_edge, not rotated, no hint
          stranded on %inner: vectorize.enable
        d5539/loopinfo-or-drop: 7 blocks
          loop %outer: latch %inner.outer_crit_edge, not rotated, no hint
          loop %inner: latch %inner.inner_crit_edge, not rotated, no hint
        d5539/domtree-fallback: 7 blocks
          loop %outer: latch %inner.outer_crit_edge, not rotated, no hint
          loop %inner: latch %inner.inner_crit_edge, not rotated, no hint
        d5539/preserve-if-available: 7 blocks
          loop %outer: latch %inner.outer_crit_edge, not rotated, no hint
          loop %inner: latch %inner.inner_crit_edge, not rotated, no hint
          stranded on %inner: vectorize.enable
        d5539/copy-always: 7 blocks
          loop %outer: latch %inner.outer_crit_edge, not rotated, vectorize.enable
          loop %inner: latch %inner.inner_crit_edge, not rotated, vectorize.enable
          stranded on %inner: vectorize.enable
        d5539/no-backedge-split: 7 blocks
          loop %outer: latch %inner.outer_crit_edge, not rotated, vectorize.enable
          loop %inner: latch %inner.inner_crit_edge, not rotated, vectorize.enable
        d5539/keep: 7 blocks
          loop %outer: latch %inner.outer_crit_edge, not rotated, vectorize.enable
          loop %inner: latch %inner.inner_crit_edge, not rotated, vectorize.enable
    "#]]
    .assert_eq(&under_each_preset(Some("break-crit-edges"), SHARED_LATCH));
}

#[test]
fn dominators_cannot_tell_which_loop_of_a_shared_latch_the_hint_is_for() {
    let ir = LOAD_PRE.replace("br label %loop\n\nloop:", "br label %outer\n\nouter:\n  %again = load i32, ptr %gain, align 4\n  store i32 %again, ptr %gain, align 4\n  br label %loop\n\nloop:");
    let ir = ir.replace("%entry ]", "%outer ]").replace("label %loop, label %exit", "label %loop, label %outer");
    expect![[r#"
        5 blocks
        loop %outer: latch %loop.outer_crit_edge, not rotated, no hint
        loop %loop: latch %loop, rotated, no hint
    "#]]
    .assert_eq(&loops_of(&optimised("d5539/domtree-fallback", &ir)));
}

#[test]
fn loop_info_that_an_earlier_pass_left_saves_the_hint() {
    let result = optimised("loop-simplify,d5539/preserve-if-available", LOAD_PRE);
    expect![[r#"
        4 blocks
        loop %loop: latch %loop.loop_crit_edge, not rotated, vectorize.enable
    "#]]
    .assert_eq(&loops_of(&result));
}

#[test]
fn rotation_copies_no_hint_that_it_has_just_moved() {
    let ir = "
        define void @f(ptr %p) {
        entry:
          br label %head
        head:
          %go = load i1, ptr %p
          br i1 %go, label %body, label %exit
        body:
          call void @f(ptr %p)
          br label %head, !llvm.loop !0
        exit:
          ret void
        }
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.mustprogress\"}";
    assert_eq!(optimised("options<hints=copy-always>,loop-rotate", ir), optimised("loop-rotate", ir));
}

#[test]
fn rotation_multiplies_a_stranded_hint_only_under_a_historic_policy() {
    let stranded = optimised("d5539/leave-behind", LOAD_PRE);
    let copies = |pipeline| optimised(pipeline, &stranded).matches(", !llvm.loop").count();
    assert_eq!((copies("options<hints=copy-always>,loop-rotate"), copies("loop-rotate")), (4, 1));
}

#[test]
fn graphs_and_hints_match_real_llvm_under_its_policy() {
    for (pipeline, input, saved) in [
        ("d5539/leave-behind", LOAD_PRE, "load-pre.leave-behind.llvm14"),
        ("d5539/copy-always", LOAD_PRE, "load-pre.copy-always.llvm22"),
        ("d5539/no-backedge-split", LOAD_PRE, "load-pre.no-backedge-split.llvm22"),
        ("d5539/leave-behind", EXIT_EDGE, "exit-edge.leave-behind.llvm14"),
        ("d5539/copy-always", EXIT_EDGE, "exit-edge.copy-always.llvm22"),
        ("options<hints=leave-behind>,break-crit-edges", BOTH_EDGES, "both-edges.leave-behind.llvm14"),
        ("options<hints=copy-always>,break-crit-edges", BOTH_EDGES, "both-edges.copy-always.llvm22"),
        ("options<hints=leave-behind>,break-crit-edges", SHARED_LATCH, "shared-latch.leave-behind.llvm14"),
        ("options<hints=copy-always>,break-crit-edges", SHARED_LATCH, "shared-latch.copy-always.llvm22"),
        ("options<hints=leave-behind>,loop-rotate", ROTATE_NEST, "rotate-nest.leave-behind.llvm11"),
        ("loop-rotate", ROTATE_NEST, "rotate-nest.today.llvm22"),
        ("loop-rotate", ROTATE, "rotate.today.llvm22"),
    ] {
        assert_matches_saved(&optimised(pipeline, input), &format!("critical-edge-metadata/{saved}.out.ll"));
    }
}

#[test]
fn o2_ends_with_no_stray_hint() {
    for ir in [LOAD_PRE, HISTOGRAM, EXIT_EDGE, BOTH_EDGES, SHARED_LATCH, ROTATE, ROTATE_NEST] {
        let loops = loops_of(&crate::harness::output(&crate::harness::run("O2", ir)));
        assert!(!loops.contains("stranded") && !loops.contains("some latches"), "{loops}");
    }
}
