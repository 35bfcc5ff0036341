use expect_test::expect;

use crate::{
    counters::counted,
    harness::{check, check_output},
    outcome::on_target,
};

const THUMB: &str = "Thumb v8.1-M with LOB";
const POWERPC: &str = "PowerPC64 LE";

const COUNTDOWN: &str = r#"
    define i32 @f(i32 %start) {
    entry:
      br label %loop
    loop:
      %left = phi i32 [ 12, %entry ], [ %left.next, %loop ]
      %acc = phi i32 [ %start, %entry ], [ %acc.next, %loop ]
      %acc.next = mul i32 %acc, 3
      %left.next = add nsw i32 %left, -1
      %done = icmp eq i32 %left.next, 0
      br i1 %done, label %exit, label %loop, !llvm.loop !0
    exit:
      ret i32 %acc.next
    }
    !0 = distinct !{!0, !1}
    !1 = !{!"llvm.loop.unroll.disable"}"#;

#[test]
fn thumb_counts_in_a_phi() {
    check_output(
        "hardware-loops,hardware-loops",
        &on_target(THUMB, COUNTDOWN),
        expect![[r#"
        Make %loop a hardware loop: Its trip count is 12. %entry loads that into the processor's counter, and the branch in %loop counts it down.
        define i32 @f(i32 %start) "target-features"="+lob" {
        entry:
          %trips = call i32 @llvm.start.loop.iterations.i32(i32 12)
          br label %loop

        loop:                                             ; preds = %loop, %entry
          %acc = phi i32 [ %start, %entry ], [ %acc.next, %loop ]
          %trips.left = phi i32 [ %trips, %entry ], [ %trips.next, %loop ]
          %acc.next = mul i32 %acc, 3
          %trips.next = call i32 @llvm.loop.decrement.reg.i32(i32 %trips.left, i32 1)
          %goes.on = icmp ne i32 %trips.next, 0
          br i1 %goes.on, label %loop, label %exit, !llvm.loop !0

        exit:                                             ; preds = %loop
          ret i32 %acc.next
        }
    "#]],
    );
}

#[test]
fn powerpc_counts_in_a_register_of_its_own() {
    check_output(
        "hardware-loops",
        &on_target(POWERPC, &counted("call void @effect(i32 %i)", "ret i32 1")),
        expect![[r#"
        Make %loop a hardware loop: Its trip count is zext(%n). %before loads that into the processor's counter, and the branch in %loop counts it down.
        define i32 @f(ptr noalias %p, ptr noalias %q, i32 noundef %n, i32 noundef %k) {
        entry:
          %enter = icmp sgt i32 %n, 0
          br i1 %enter, label %before, label %skip

        before:                                           ; preds = %entry
          %0 = zext i32 %n to i64
          call void @llvm.set.loop.iterations.i64(i64 %0)
          br label %loop

        loop:                                             ; preds = %loop, %before
          %i = phi i32 [ 0, %before ], [ %next, %loop ]
          call void @effect(i32 %i)
          %next = add nuw nsw i32 %i, 1
          %goes.on = call i1 @llvm.loop.decrement.i64(i64 1)
          br i1 %goes.on, label %loop, label %exit

        exit:                                             ; preds = %loop
          ret i32 1

        skip:                                             ; preds = %entry
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn hexagon_only_reports() {
    check(
        "hardware-loops",
        &on_target("Hexagon", COUNTDOWN),
        expect![[r#"
        ⊘ %loop can be a hardware loop: Its trip count is 12, and its latch tests it. This target forms the loop on machine code, so the IR stays as it is.
    "#]],
    );
}

#[test]
fn other_targets_have_none() {
    check(
        "hardware-loops",
        &on_target("x86-64", COUNTDOWN),
        expect![[r#"
        ⊘ No hardware loop at %loop: The target has no hardware loops.
    "#]],
    );
}

#[test]
fn a_split_back_edge_loses_the_loop_except_on_powerpc() {
    let pipeline = "break-crit-edges,hardware-loops";
    check(
        pipeline,
        &on_target(THUMB, COUNTDOWN),
        expect![[r#"
        Split the critical edge %loop → %loop: %loop has other successors and %loop has other predecessors, so code for this edge alone needs a block of its own.
        ⊘ No hardware loop at %loop: %loop.loop_crit_edge is the latch, and does not test whether to leave.
    "#]],
    );
    check(
        pipeline,
        &on_target("Hexagon", COUNTDOWN),
        expect![[r#"
        Split the critical edge %loop → %loop: %loop has other successors and %loop has other predecessors, so code for this edge alone needs a block of its own.
        ⊘ No hardware loop at %loop: %loop.loop_crit_edge is the latch, and does not test whether to leave.
    "#]],
    );
    check(
        pipeline,
        &on_target(POWERPC, COUNTDOWN),
        expect![[r#"
        Split the critical edge %loop → %loop: %loop has other successors and %loop has other predecessors, so code for this edge alone needs a block of its own.
        Make %loop a hardware loop: Its trip count is 12. %entry loads that into the processor's counter, and the branch in %loop counts it down.
    "#]],
    );
}

#[test]
fn refusals() {
    check(
        "hardware-loops",
        &on_target(THUMB, &counted("call void @effect(i32 %i)", "ret i32 1")),
        expect![[r#"
        ⊘ No hardware loop at %loop: %loop makes a call, which the counter would not survive.
    "#]],
    );
    check(
        "hardware-loops",
        &on_target(THUMB, &COUNTDOWN.replace("i32", "i64")),
        expect![[r#"
        ⊘ No hardware loop at %loop: %loop counts in more bits than the counter has.
    "#]],
    );
    check(
        "hardware-loops",
        &on_target(POWERPC, &COUNTDOWN.replace("12", "3")),
        expect![[r#"
        ⊘ No hardware loop at %loop: %loop ends the loop after too few trips to repay setting the counter.
    "#]],
    );
    check(
        "hardware-loops",
        &on_target(POWERPC, &COUNTDOWN.replace("eq i32 %left.next", "eq i32 %acc")),
        expect![[r#"
        ⊘ No hardware loop at %loop: %done tests a value that does not change by a fixed step.
    "#]],
    );
}

#[test]
fn the_inner_loop_gets_the_counter() {
    let ir = "
        define void @f(ptr %p) {
        entry:
          br label %outer
        outer:
          %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
          br label %inner
        inner:
          %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
          store volatile i32 %j, ptr %p
          %j.next = add i32 %j, 1
          %again = icmp ult i32 %j.next, 6
          br i1 %again, label %inner, label %latch
        latch:
          %i.next = add i32 %i, 1
          %more = icmp ult i32 %i.next, 5
          br i1 %more, label %outer, label %exit
        exit:
          ret void
        }";
    check(
        "hardware-loops",
        &on_target(POWERPC, ir),
        expect![[r#"
        ⊘ No hardware loop at %outer: %outer holds a loop that needs the counter itself.
        Make %inner a hardware loop: Its trip count is 6. %outer loads that into the processor's counter, and the branch in %inner counts it down.
    "#]],
    );
    check(
        "hardware-loops",
        &on_target("Hexagon", ir),
        expect![[r#"
        ⊘ %outer can be a hardware loop: Its trip count is 5, and its latch tests it. This target forms the loop on machine code, so the IR stays as it is.
        ⊘ %inner can be a hardware loop: Its trip count is 6, and its latch tests it. This target forms the loop on machine code, so the IR stays as it is.
    "#]],
    );
}
