use expect_test::expect;

use crate::{
    harness::{check, check_output},
    outcome::on_target,
};

/// A loop that runs `work` on the trips on which `%c` holds.
fn guarded(attributes: &str, work: &str) -> String {
    format!(
        "define void @f(i1 %c, i32 %n) {attributes} {{
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          br i1 %c, label %then, label %latch
        then:
          call void @g(i32 %i)
          br label %latch
        latch:
          {work}
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
          ret void
        }}
        declare void @g(i32)"
    )
}

#[test]
fn each_refusal_to_copy_has_its_reason() {
    let copying = "simple-loop-unswitch<nontrivial>";
    check(
        "loop-unswitch",
        &guarded("", ""),
        expect![[r#"
        ⊘ Do not unswitch %loop on %c: That takes a copy of the loop, and the parameter nontrivial is off.
    "#]],
    );
    check(
        copying,
        &guarded("optsize", ""),
        expect![[r#"
        ⊘ Do not unswitch %loop on %c: That takes a copy of the loop, and the function is optimised for size.
    "#]],
    );
    check(
        copying,
        &on_target("AMDGPU gfx900", &guarded("", "")),
        expect![[r#"
        ⊘ Do not unswitch %loop on %c: That takes a copy of the loop, and threads in lockstep would run both copies on this target.
    "#]],
    );
    check(
        copying,
        &guarded("", "call void @g(i32 0) convergent"),
        expect![[r#"
        ⊘ Cannot unswitch %loop on %c: That takes a copy of the loop, but a call is convergent.
    "#]],
    );
    check(
        copying,
        &guarded("", &"call void @g(i32 0)\n".repeat(30)),
        expect![[r#"
        ⊘ Do not unswitch %loop on %c: That would add 64 to the code, times 1 for the copies that may follow, which is not under the budget of 50.
    "#]],
    );
}

#[test]
fn an_invariant_exit_test_is_hoisted() {
    let ir = "
        define i32 @f(i1 %c, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          br i1 %c, label %early, label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0
        exit:
          ret i32 %next
        early:
          ret i32 -1
        }
        declare void @g(i32)
        !0 = distinct !{!0}";
    check_output(
        "simple-loop-unswitch",
        ir,
        expect![[r#"
        Close %next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Hoist the exit test of %loop out of %loop: %c is the same on every trip and nothing has an effect before it, so the loop leaves here on its first trip or never.
        define i32 @f(i1 %c, i32 %n) {
        entry:
          br i1 %c, label %early, label %entry.split

        entry.split:                                      ; preds = %entry
          br label %loop

        loop:                                             ; preds = %entry.split, %latch
          %i = phi i32 [ 0, %entry.split ], [ %next, %latch ]
          br label %latch

        latch:                                            ; preds = %loop
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0

        exit:                                             ; preds = %latch
          %next.lcssa = phi i32 [ %next, %latch ]
          ret i32 %next.lcssa

        early:                                            ; preds = %entry
          ret i32 -1
        }
    "#]],
    );
}

#[test]
fn an_invariant_term_is_hoisted_and_frozen() {
    let ir = "
        define i32 @f(i1 %c, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %seven = icmp eq i32 %i, 7
          %stop = select i1 %seven, i1 true, i1 %c
          br i1 %stop, label %early, label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0
        exit:
          ret i32 %next
        early:
          ret i32 -1
        }
        declare void @g(i32)
        !0 = distinct !{!0}";
    check_output(
        "simple-loop-unswitch",
        ir,
        expect![[r#"
        Close %next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Hoist part of the exit test of %loop out of %loop: %c is the same on every trip, and is enough to make the loop leave before it has any effect.
        define i32 @f(i1 %c, i32 %n) {
        entry:
          %c.fr = freeze i1 %c
          br i1 %c.fr, label %early.split, label %entry.split

        entry.split:                                      ; preds = %entry
          br label %loop

        loop:                                             ; preds = %entry.split, %latch
          %i = phi i32 [ 0, %entry.split ], [ %next, %latch ]
          %seven = icmp eq i32 %i, 7
          %stop = select i1 %seven, i1 true, i1 false
          br i1 %stop, label %early, label %latch

        latch:                                            ; preds = %loop
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0

        exit:                                             ; preds = %latch
          %next.lcssa = phi i32 [ %next, %latch ]
          ret i32 %next.lcssa

        early:                                            ; preds = %loop
          br label %early.split

        early.split:                                      ; preds = %entry, %early
          ret i32 -1
        }
    "#]],
    );
}

#[test]
fn the_cases_that_leave_are_hoisted() {
    let ir = "
        define i32 @f(i32 %k, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          switch i32 %k, label %early [ i32 0, label %latch i32 1, label %work i32 2, label %early ]
        work:
          call void @g(i32 %i)
          br label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0
        exit:
          ret i32 %next
        early:
          ret i32 -1
        }
        declare void @g(i32)
        !0 = distinct !{!0}";
    check(
        "simple-loop-unswitch",
        ir,
        expect![[r#"
        Close %next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Hoist the exit test of %loop out of %loop: %k is the same on every trip and nothing has an effect before it, so the loop leaves here on its first trip or never.
        ⊘ Do not unswitch %loop on %k: That takes a copy of the loop, and the parameter nontrivial is off.
    "#]],
    );
}

#[test]
fn each_outcome_gets_a_loop_with_the_hint_behind_a_frozen_test() {
    let ir = "
        define i32 @f(i1 %c, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          call void @g(i32 0)
          br i1 %c, label %work, label %latch
        work:
          call void @g(i32 %i)
          br label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0
        exit:
          ret i32 %next
        }
        declare void @g(i32)
        !0 = distinct !{!0}";
    check_output(
        "simple-loop-unswitch<nontrivial>",
        ir,
        expect![[r#"
        Close %next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Unswitch %loop on %c: It is the same on every trip, so each outcome gets a loop of its own. That adds 6 to the code, times 1 for the copies that may follow, which is under the budget of 50.
        define i32 @f(i1 %c, i32 %n) {
        entry:
          %c.fr = freeze i1 %c
          br i1 %c.fr, label %entry.split.us, label %entry.split

        entry.split.us:                                   ; preds = %entry
          br label %loop.us

        loop.us:                                          ; preds = %latch.us, %entry.split.us
          %i.us = phi i32 [ 0, %entry.split.us ], [ %next.us, %latch.us ]
          call void @g(i32 0)
          br label %work.us

        latch.us:                                         ; preds = %work.us
          %next.us = add i32 %i.us, 1
          %more.us = icmp ult i32 %next.us, %n
          br i1 %more.us, label %loop.us, label %exit.us, !llvm.loop !0

        work.us:                                          ; preds = %loop.us
          call void @g(i32 %i.us)
          br label %latch.us

        exit.us:                                          ; preds = %latch.us
          %next.lcssa.us = phi i32 [ %next.us, %latch.us ]
          br label %exit.split

        entry.split:                                      ; preds = %entry
          br label %loop

        loop:                                             ; preds = %entry.split, %latch
          %i = phi i32 [ 0, %entry.split ], [ %next, %latch ]
          call void @g(i32 0)
          br label %latch

        latch:                                            ; preds = %loop
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0

        exit:                                             ; preds = %latch
          %next.lcssa = phi i32 [ %next, %latch ]
          br label %exit.split

        exit.split:                                       ; preds = %exit.us, %exit
          %next.lcssa1 = phi i32 [ %next.lcssa, %exit ], [ %next.lcssa.us, %exit.us ]
          ret i32 %next.lcssa1
        }
    "#]],
    );
}

#[test]
fn a_switch_gets_a_loop_for_each_destination() {
    let ir = "
        define i32 @f(i32 %k, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          switch i32 %k, label %latch [ i32 0, label %one i32 1, label %two i32 2, label %two ]
        one:
          call void @g(i32 1)
          br label %latch
        two:
          call void @g(i32 2)
          br label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0
        exit:
          ret i32 %next
        }
        declare void @g(i32)
        !0 = distinct !{!0}";
    check(
        "simple-loop-unswitch<nontrivial>",
        ir,
        expect![[r#"
        Close %next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Unswitch %loop on %k: It is the same on every trip, so each outcome gets a loop of its own. That adds 8 to the code, times 1 for the copies that may follow, which is under the budget of 50.
    "#]],
    );
}

#[test]
fn a_select_becomes_a_branch_first() {
    let ir = "
        define i32 @f(i1 %c, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %s = select i1 %c, i32 %i, i32 5
          call void @g(i32 %s)
          br label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0
        exit:
          ret i32 %next
        }
        declare void @g(i32)
        !0 = distinct !{!0}";
    check_output(
        "simple-loop-unswitch<nontrivial>",
        ir,
        expect![[r#"
            Close %next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
            Turn %s into a branch: Its condition can be decided before the loop, and only a branch can be unswitched.
            Unswitch %loop on %c: It is the same on every trip, so each outcome gets a loop of its own. That adds 7 to the code, times 1 for the copies that may follow, which is under the budget of 50.
            define i32 @f(i1 %c, i32 %n) {
            entry:
              %c.fr1 = freeze i1 %c
              br i1 %c.fr1, label %entry.split.us, label %entry.split

            entry.split.us:                                   ; preds = %entry
              br label %loop.us

            loop.us:                                          ; preds = %latch.us, %entry.split.us
              %i.us = phi i32 [ 0, %entry.split.us ], [ %next.us, %latch.us ]
              br label %select.unfold.us

            latch.us:                                         ; preds = %loop.tail.us
              %next.us = add i32 %i.us, 1
              %more.us = icmp ult i32 %next.us, %n
              br i1 %more.us, label %loop.us, label %exit.us, !llvm.loop !0

            loop.tail.us:                                     ; preds = %select.unfold.us
              %s.us = phi i32 [ %i.us, %select.unfold.us ]
              call void @g(i32 %s.us)
              br label %latch.us

            select.unfold.us:                                 ; preds = %loop.us
              br label %loop.tail.us

            exit.us:                                          ; preds = %latch.us
              %next.lcssa.us = phi i32 [ %next.us, %latch.us ]
              br label %exit.split

            entry.split:                                      ; preds = %entry
              br label %loop

            loop:                                             ; preds = %entry.split, %latch
              %i = phi i32 [ 0, %entry.split ], [ %next, %latch ]
              br label %loop.tail

            loop.tail:                                        ; preds = %loop
              %s = phi i32 [ 5, %loop ]
              call void @g(i32 %s)
              br label %latch

            latch:                                            ; preds = %loop.tail
              %next = add i32 %i, 1
              %more = icmp ult i32 %next, %n
              br i1 %more, label %loop, label %exit, !llvm.loop !0

            exit:                                             ; preds = %latch
              %next.lcssa = phi i32 [ %next, %latch ]
              br label %exit.split

            exit.split:                                       ; preds = %exit.us, %exit
              %next.lcssa2 = phi i32 [ %next.lcssa, %exit ], [ %next.lcssa.us, %exit.us ]
              ret i32 %next.lcssa2
            }
        "#]],
    );
}

#[test]
fn a_term_that_settles_the_test_gets_a_loop() {
    let ir = "
        define i32 @f(i1 %c, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %odd = trunc i32 %i to i1
          %both = and i1 %odd, %c
          br i1 %both, label %work, label %latch
        work:
          call void @g(i32 %i)
          br label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0
        exit:
          ret i32 %next
        }
        declare void @g(i32)
        !0 = distinct !{!0}";
    check(
        "simple-loop-unswitch<nontrivial>",
        ir,
        expect![[r#"
        Close %next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Unswitch %loop on %c: It is the same on every trip and can settle a test, so that case gets a loop of its own. That adds 6 to the code, times 1 for the copies that may follow, which is under the budget of 50.
    "#]],
    );
}

#[test]
fn a_side_that_never_writes_the_tested_memory_gets_a_loop() {
    let ir = "
        define i32 @f(ptr %p, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %flag = load i32, ptr %p
          %set = icmp ne i32 %flag, 0
          br i1 %set, label %work, label %latch
        work:
          store i32 %i, ptr %p
          br label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0
        exit:
          ret i32 %next
        }
        declare void @g(i32)
        !0 = distinct !{!0}";
    check(
        "simple-loop-unswitch<nontrivial>",
        ir,
        expect![[r#"
        Close %next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Unswitch %loop on %set: One of its sides never writes what it reads, so a loop that starts on that side stays there. That adds 6 to the code, times 1 for the copies that may follow, which is under the budget of 50.
    "#]],
    );
}
