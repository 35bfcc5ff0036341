//! `loop-interchange`.

use expect_test::expect;

use crate::harness::{check, check_output, run};

/// `for i in 1..7 { for j in 1..7 { body } }` over an 8 by 8 array, with `%at` as `a[j][i]`.
fn nest(body: &str) -> String {
    format!(
        "@a = global [8 x [8 x i32]] zeroinitializer
        define void @f(ptr %p, ptr noalias %own) {{
        entry:
          br label %outer
        outer:
          %i = phi i64 [ 1, %entry ], [ %i.next, %latch ]
          br label %inner
        inner:
          %j = phi i64 [ 1, %outer ], [ %j.next, %inner ]
          %at = getelementptr inbounds [8 x [8 x i32]], ptr @a, i64 0, i64 %j, i64 %i
          {body}
          %j.next = add nuw nsw i64 %j, 1
          %again = icmp ult i64 %j.next, 7
          br i1 %again, label %inner, label %latch
        latch:
          %i.next = add nuw nsw i64 %i, 1
          %done = icmp eq i64 %i.next, 7
          br i1 %done, label %exit, label %outer
        exit:
          ret void
        }}
        declare void @use()"
    )
}

const FILL: &str = "store i32 1, ptr %at";

/// `a[j][i] = a[j + down][i + right] + 1`
fn stencil(down: i64, right: i64) -> String {
    nest(&format!(
        "%from = getelementptr inbounds i32, ptr %at, i64 {}
        %old = load i32, ptr %from
        %new = add i32 %old, 1
        store i32 %new, ptr %at",
        8 * down + right
    ))
}

fn is_swapped(pipeline: &str, ir: &str) -> bool {
    let recording = run(pipeline, ir);
    let timeline = recording.timelines().next().unwrap();
    timeline.entries().any(|entry| timeline.remark(entry).title.starts_with("Interchange"))
}

#[test]
fn columns_become_rows() {
    check_output(
        "loop-interchange",
        &nest(FILL),
        expect![[r#"
        Interchange %outer and %inner: From one inner trip to the next, the accesses move on by 32 bytes of cache lines, and afterwards by 4. No dependence is reversed.
        define void @f(ptr %p, ptr noalias %own) {
        entry:
          br label %outer

        outer:                                            ; preds = %latch, %entry
          %j = phi i64 [ 1, %entry ], [ %j.next.outer, %latch ]
          br label %inner

        inner:                                            ; preds = %inner, %outer
          %i = phi i64 [ 1, %outer ], [ %i.next, %inner ]
          %at = getelementptr inbounds [8 x [8 x i32]], ptr @a, i64 0, i64 %j, i64 %i
          store i32 1, ptr %at, align 4
          %i.next = add nuw nsw i64 %i, 1
          %done = icmp eq i64 %i.next, 7
          br i1 %done, label %latch, label %inner

        latch:                                            ; preds = %inner
          %j.next.outer = add nuw nsw i64 %j, 1
          %again.outer = icmp ult i64 %j.next.outer, 7
          br i1 %again.outer, label %outer, label %exit

        exit:                                             ; preds = %latch
          ret void
        }
    "#]],
    );
}

#[test]
fn rows_stay_unless_forced() {
    let ir = nest(FILL).replace("i64 %j, i64 %i", "i64 %i, i64 %j");
    check(
        "loop-interchange",
        &ir,
        expect![[r#"
        ⊘ Keep %inner inside %outer: From one inner trip to the next, the accesses move on by 4 bytes of cache lines, and swapped they would by 32.
    "#]],
    );
    check(
        "loop-interchange<force>",
        &ir,
        expect![[r#"
        Interchange %outer and %inner: The parameter force asks for it, and no dependence is reversed.
    "#]],
    );
}

#[test]
fn only_a_dependence_across_the_diagonal_forbids_it() {
    for (down, right) in (-1..=1).flat_map(|down| (-1..=1).map(move |right| (down, right))) {
        assert_eq!(is_swapped("loop-interchange", &stencil(down, right)), down * right >= 0, "{down} {right}");
    }
    check(
        "loop-interchange",
        &stencil(-1, 1),
        expect![[r#"
        ⊘ Cannot interchange %outer and %inner: It holds a store whose bytes %old may touch on a later outer trip but an earlier inner one, or the other way round. Their order would change.
    "#]],
    );
}

#[test]
fn another_pointer_has_to_be_known_apart() {
    let copy = |source: &str| nest(&format!("%v = load i32, ptr {source}\n store i32 %v, ptr %at"));
    assert!(is_swapped("loop-interchange", &copy("%own")));
    assert!(!is_swapped("loop-interchange", &copy("%p")));
}

#[test]
fn a_sum_may_change_its_order_but_loses_nsw() {
    let sum = |operation: &str| {
        nest(&format!("%v = load i32, ptr %at\n %sum = {operation} i32 %v, %running"))
            .replace("void @f", "i32 @f")
            .replace("ret void", "ret i32 %sum")
            .replace("%i = phi", "%total = phi i32 [ 0, %entry ], [ %sum, %latch ]\n %i = phi")
            .replace("%j = phi", "%running = phi i32 [ %total, %outer ], [ %sum, %inner ]\n %j = phi")
    };
    check_output(
        "loop-interchange",
        &sum("add nsw"),
        expect![[r#"
        Close %sum at the loop's exits: It is defined in the loop at %inner and used after it, so those uses now go through a phi where the loop is left.
        Close %sum.lcssa at the loop's exits: It is defined in the loop at %outer and used after it, so those uses now go through a phi where the loop is left.
        Interchange %outer and %inner: From one inner trip to the next, the accesses move on by 32 bytes of cache lines, and afterwards by 4. No dependence is reversed.
        define i32 @f(ptr %p, ptr noalias %own) {
        entry:
          br label %outer

        outer:                                            ; preds = %latch, %entry
          %total = phi i32 [ 0, %entry ], [ %sum.lcssa, %latch ]
          %j = phi i64 [ 1, %entry ], [ %j.next.outer, %latch ]
          br label %inner

        inner:                                            ; preds = %inner, %outer
          %running = phi i32 [ %total, %outer ], [ %sum, %inner ]
          %i = phi i64 [ 1, %outer ], [ %i.next, %inner ]
          %at = getelementptr inbounds [8 x [8 x i32]], ptr @a, i64 0, i64 %j, i64 %i
          %v = load i32, ptr %at, align 4
          %sum = add i32 %v, %running
          %i.next = add nuw nsw i64 %i, 1
          %done = icmp eq i64 %i.next, 7
          br i1 %done, label %latch, label %inner

        latch:                                            ; preds = %inner
          %sum.lcssa = phi i32 [ %sum, %inner ]
          %j.next.outer = add nuw nsw i64 %j, 1
          %again.outer = icmp ult i64 %j.next.outer, 7
          br i1 %again.outer, label %outer, label %exit

        exit:                                             ; preds = %latch
          %sum.lcssa.lcssa = phi i32 [ %sum.lcssa, %latch ]
          ret i32 %sum.lcssa.lcssa
        }
    "#]],
    );
    check(
        "loop-interchange",
        &sum("sub"),
        expect![[r#"
        Close %sum at the loop's exits: It is defined in the loop at %inner and used after it, so those uses now go through a phi where the loop is left.
        Close %sum.lcssa at the loop's exits: It is defined in the loop at %outer and used after it, so those uses now go through a phi where the loop is left.
        ⊘ Cannot interchange %outer: %total is neither a counter that is independent of the other loop, nor a sum or the like whose order is free.
    "#]],
    );
}

#[test]
fn the_nest_has_to_be_perfect_rectangular_and_silent() {
    check(
        "loop-interchange",
        &nest(FILL).replace("%i.next = add", "store i32 0, ptr %own\n %i.next = add"),
        expect![[r#"
        ⊘ Cannot interchange %outer: The nest is not perfect: a store stands outside the inner loop, and cannot be repeated on each of its trips.
    "#]],
    );
    check(
        "loop-interchange",
        &nest(FILL).replace("%j.next, 7", "%j.next, %i"),
        expect![[r#"
        ⊘ Cannot interchange %outer: The loop at %inner has a limit that changes within the nest.
    "#]],
    );
    check(
        "loop-interchange",
        &nest("call void @use()"),
        expect![[r#"
        ⊘ Cannot interchange %outer: It holds a call, whose effect has to stay in order.
    "#]],
    );
    check(
        "loop-interchange",
        &nest("store volatile i32 1, ptr %at"),
        expect![[r#"
        ⊘ Cannot interchange %outer: It holds a store, whose effect has to stay in order.
    "#]],
    );
    let hinted = nest(FILL).replace("label %latch", "label %latch, !llvm.loop !0")
        + "\n!0 = distinct !{!0, !{!\"llvm.loop.unroll.disable\"}}";
    check(
        "loop-interchange",
        &hinted,
        expect![[r#"
        ⊘ Keep %inner inside %outer: Their hints differ, and were written for the loops as they stand.
    "#]],
    );
}

#[test]
fn a_counter_sinks_through_a_deeper_nest() {
    let ir = "
        @a = global [4 x [4 x [4 x i32]]] zeroinitializer
        define void @f() {
        entry:
          br label %x
        x:
          %i = phi i64 [ 0, %entry ], [ %i.next, %x.latch ]
          br label %y
        y:
          %j = phi i64 [ 0, %x ], [ %j.next, %y.latch ]
          br label %z
        z:
          %k = phi i64 [ 0, %y ], [ %k.next, %z ]
          %at = getelementptr inbounds [4 x [4 x [4 x i32]]], ptr @a, i64 0, i64 %k, i64 %j, i64 %i
          store i32 1, ptr %at
          %k.next = add nuw nsw i64 %k, 1
          %k.more = icmp ne i64 %k.next, 4
          br i1 %k.more, label %z, label %y.latch
        y.latch:
          %j.next = add nuw nsw i64 %j, 1
          %j.more = icmp ne i64 %j.next, 4
          br i1 %j.more, label %y, label %x.latch
        x.latch:
          %i.next = add nuw nsw i64 %i, 1
          %i.more = icmp ne i64 %i.next, 4
          br i1 %i.more, label %x, label %exit
        exit:
          ret void
        }";
    check(
        "loop-interchange",
        ir,
        expect![[r#"
        Interchange %y and %z: From one inner trip to the next, the accesses move on by 64 bytes of cache lines, and afterwards by 16. No dependence is reversed.
        Interchange %x and %y: From one inner trip to the next, the accesses move on by 64 bytes of cache lines, and afterwards by 4. No dependence is reversed.
        Interchange %y and %z: From one inner trip to the next, the accesses move on by 16 bytes of cache lines, and afterwards by 4. No dependence is reversed.
    "#]],
    );
}
