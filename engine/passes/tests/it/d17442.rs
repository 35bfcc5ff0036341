//! Each schedule of D17442, on the review's inputs.

use expect_test::{Expect, expect};

use crate::{
    harness::{output, run},
    outcome::{assert_matches_saved, loops_of, optimised},
    reports::{assert_prints_alike, block},
};

const HOIST: &str = include_str!("../cases/d17442/hoist-after-unroll.ll");
const REROTATE: &str = include_str!("../cases/d17442/rerotate-outer.ll");
const WEAK_CLEANUP: &str = include_str!("../cases/d17442/weak-cleanup.ll");
const MEMSET: &str = include_str!("../cases/d17442/unswitch-memset.ll");
const NO_DEDICATED_EXIT: &str = include_str!("../cases/d17442/no-dedicated-exit.ll");

const VARIANTS: [&str; 5] = ["split", "unified", "unified-strong-cleanup", "unified-cleanup-first", "today"];

/// What `pipeline` makes of `ir`, without `@main`.
fn subject(pipeline: &str, ir: &str) -> String {
    let result = output(&run(pipeline, ir));
    assert_prints_alike(ir, &result);
    let main = result.find(" @main(").unwrap();
    let (start, end) = (result[..main].rfind("define").unwrap(), main + result[main..].find("\n}").unwrap() + 2);
    result[..start].to_owned() + &result[end..]
}

/// A row of the review's table.
fn check_row(ir: &str, remark: impl Fn(&str) -> String, expected: Expect) {
    let cell = |variant| {
        let function = subject(&format!("d17442/{variant}"), ir);
        format!("{variant}: {} loops{}\n", loops_of(&function).matches("loop %").count(), remark(&function))
    };
    expected.assert_eq(&VARIANTS.map(cell).concat());
}

fn loads_in_entry(function: &str) -> usize {
    block(function, "entry").matches("= load").count()
}

#[test]
fn only_one_adaptor_hoists_what_unrolling_exposes() {
    let loads = |function: &str| {
        format!(", {} of {} loads hoisted", loads_in_entry(function), function.matches("= load").count())
    };
    check_row(
        HOIST,
        loads,
        expect![[r#"
        split: 1 loops, 0 of 3 loads hoisted
        unified: 1 loops, 3 of 3 loads hoisted
        unified-strong-cleanup: 1 loops, 3 of 3 loads hoisted
        unified-cleanup-first: 1 loops, 3 of 3 loads hoisted
        today: 1 loops, 3 of 3 loads hoisted
    "#]],
    );
    assert_eq!(loads_in_entry(&subject("d17442/split,licm", HOIST)), 3);
}

#[test]
fn the_outer_loop_is_rotated_only_if_its_blocks_are_merged_first() {
    let rotated =
        |function: &str| if loops_of(function).contains("not rotated") { ", not rotated" } else { "" }.to_owned();
    check_row(
        REROTATE,
        rotated,
        expect![[r#"
        split: 1 loops, not rotated
        unified: 1 loops, not rotated
        unified-strong-cleanup: 1 loops, not rotated
        unified-cleanup-first: 0 loops
        today: 0 loops
    "#]],
    );
    let split = backedge_pipeline::preset_named("d17442/split").unwrap().pipeline;
    let cleaned_first = split.replacen("loop(", "loop(loop-simplifycfg,", 1);
    assert!(loops_of(&subject(&cleaned_first, REROTATE)).contains("not rotated"));
}

#[test]
fn the_cleanups_of_one_loop_do_not_make_it_countable() {
    check_row(
        WEAK_CLEANUP,
        |_| String::new(),
        expect![[r#"
        split: 0 loops
        unified: 1 loops
        unified-strong-cleanup: 1 loops
        unified-cleanup-first: 1 loops
        today: 0 loops
    "#]],
    );
    assert!(!loops_of(&subject("d17442/unified,loop-unroll", WEAK_CLEANUP)).contains("loop %"));
}

#[test]
fn a_memset_needs_the_constant_branch_folded() {
    check_row(
        MEMSET,
        |function| if function.contains("@llvm.memset") { ", memset" } else { "" }.to_owned(),
        expect![[r#"
        split: 1 loops, memset
        unified: 2 loops
        unified-strong-cleanup: 1 loops, memset
        unified-cleanup-first: 2 loops
        today: 1 loops, memset
    "#]],
    );
}

#[test]
fn the_graphs_are_those_of_llvm_5() {
    for (name, ir) in [("hoist-after-unroll", HOIST), ("rerotate-outer", REROTATE), ("weak-cleanup", WEAK_CLEANUP)] {
        let saved = format!("loop-pipeline/{name}.unified.llvm5.out.ll");
        assert_matches_saved(&optimised("d17442/unified", ir), &saved);
    }
}

#[test]
fn o2_has_the_best_result_of_each_row() {
    let [hoist, rerotate, weak_cleanup, memset] = [HOIST, REROTATE, WEAK_CLEANUP, MEMSET].map(|ir| subject("O2", ir));
    let loops = [&hoist, &rerotate, &weak_cleanup, &memset].map(|result| loops_of(result).matches("loop %").count());
    assert_eq!(loops, [1, 0, 0, 1]);
    assert_eq!([loads_in_entry(&hoist), hoist.matches("= load").count()], [3, 3]);
    assert!(memset.contains("@llvm.memset"), "{memset}");
}

/// The first crash of the review.
#[test]
fn no_pass_assumes_a_dedicated_exit() {
    for variant in VARIANTS {
        subject(&format!("d17442/{variant}"), NO_DEDICATED_EXIT);
    }
    let recording = run("d17442/unified", NO_DEDICATED_EXIT);
    let timeline = recording.timelines().next().unwrap();
    let remarks = timeline.entries().map(|entry| timeline.remark(entry));
    let refusals =
        remarks.filter(|remark| remark.sentence.contains("no dedicated exit")).map(|remark| remark.title + "\n");
    expect![[r#"
        Cannot simplify the counters of %spin
        No idiom in %spin
        Keep the loop at %spin
        Cannot unroll %spin
    "#]]
    .assert_eq(&refusals.collect::<String>());
}

/// The second crash. Between licm's visits to the two loops, loop-idiom and loop-deletion turn the inner loop's store
/// into a memset in the outer one. It still writes what the outer loop loads.
#[test]
fn licm_knows_what_other_passes_made_of_the_inner_loop() {
    let ir = |cleared: &str| {
        format!(
            "define i32 @f(ptr noalias %row, ptr noalias %other, i32 %n) {{
            entry:
              br label %outer
            outer:
              %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
              %sum = phi i32 [ 0, %entry ], [ %sum.next, %latch ]
              %first = load i32, ptr %row
              br label %inner
            inner:
              %k = phi i64 [ 0, %outer ], [ %k.next, %inner ]
              %slot = getelementptr inbounds i32, ptr {cleared}, i64 %k
              store i32 0, ptr %slot
              %k.next = add nuw nsw i64 %k, 1
              %again = icmp ult i64 %k.next, 4
              br i1 %again, label %inner, label %latch
            latch:
              %sum.next = xor i32 %sum, %first
              %i.next = add nsw i32 %i, 1
              %more = icmp slt i32 %i.next, %n
              br i1 %more, label %outer, label %exit
            exit:
              ret i32 %sum.next
            }}"
        )
    };
    for (cleared, hoisted) in [("%row", 0), ("%other", 1)] {
        let result = output(&run("d17442/unified", &ir(cleared)));
        assert!(result.contains("@llvm.memset") && loads_in_entry(&result) == hoisted, "{result}");
    }
}
