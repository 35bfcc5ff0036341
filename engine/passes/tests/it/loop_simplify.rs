use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn a_loop_gets_a_preheader_a_dedicated_exit_and_one_latch_with_the_hint() {
    let ir = "
        define i32 @f(i1 %c, i1 %d) {
        entry:
          br i1 %c, label %loop, label %exit
        loop:
          %i = phi i32 [ 0, %entry ], [ 1, %loop ], [ 2, %more ]
          br i1 %c, label %loop, label %more, !llvm.loop !0
        more:
          br i1 %d, label %loop, label %exit, !llvm.loop !0
        exit:
          %r = phi i32 [ -1, %entry ], [ %i, %more ]
          ret i32 %r
        }
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}";
    check_output(
        "loop-simplify",
        ir,
        expect![[r#"
            Insert a preheader for %loop: %entry enters the loop but can also go elsewhere, so code hoisted there would run even when the loop does not.
            Give %loop a dedicated exit before %exit: %exit is also reached from %entry, outside the loop, so code put there would run even when the loop did not.
            Merge the back edges of %loop: 2 edges go back to the header. Through one new latch, each header phi has a single value for the next trip.
            define i32 @f(i1 %c, i1 %d) {
            entry:
              br i1 %c, label %loop.preheader, label %exit

            loop.preheader:                                   ; preds = %entry
              br label %loop

            loop:                                             ; preds = %loop.backedge, %loop.preheader
              %i = phi i32 [ 0, %loop.preheader ], [ %i.be, %loop.backedge ]
              br i1 %c, label %loop.backedge, label %more

            loop.backedge:                                    ; preds = %more, %loop
              %i.be = phi i32 [ 1, %loop ], [ 2, %more ]
              br label %loop, !llvm.loop !0

            more:                                             ; preds = %loop
              br i1 %d, label %loop.backedge, label %exit.loopexit

            exit.loopexit:                                    ; preds = %more
              br label %exit

            exit:                                             ; preds = %exit.loopexit, %entry
              %r = phi i32 [ -1, %entry ], [ %i, %exit.loopexit ]
              ret i32 %r
            }
        "#]],
    );
}

#[test]
fn merging_latches_with_different_hints_says_which_is_dropped() {
    let ir = "
        define void @f(i1 %c) {
        entry:
          br label %loop
        loop:
          br i1 %c, label %loop, label %more, !llvm.loop !0
        more:
          br label %loop, !llvm.loop !2
        }
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}
        !2 = distinct !{!2, !3}
        !3 = !{!\"llvm.loop.unroll.count\", i32 4}";
    check(
        "loop-simplify",
        ir,
        expect![[r#"
        Merge the back edges of %loop: 2 edges go back to the header. Through one new latch, each header phi has a single value for the next trip. This drops the hint unroll.count=4 of the loop at %loop.
    "#]],
    );
}

#[test]
fn a_nest_that_shares_a_header_is_separated_and_each_loop_keeps_its_hint() {
    let ir = "
        define void @f(i1 %c) {
        entry:
          br label %loop
        loop:
          %row = phi i32 [ 0, %entry ], [ %row, %loop ], [ %next, %more ]
          br i1 %c, label %loop, label %more, !llvm.loop !0
        more:
          %next = add i32 %row, 1
          br label %loop, !llvm.loop !2
        }
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}
        !2 = distinct !{!2, !3}
        !3 = !{!\"llvm.loop.unroll.count\", i32 4}";
    check_output(
        "loop-simplify",
        ir,
        expect![[r#"
        Separate the nest at %loop: %row stays the same on some back edges and changes on others, so the first are an inner loop and the rest an outer one.
        Replace %row with %row.ph: They are the same: every input is the same value.
        define void @f(i1 %c) {
        entry:
          br label %loop.outer

        loop.outer:                                       ; preds = %more, %entry
          %row.ph = phi i32 [ 0, %entry ], [ %next, %more ]
          br label %loop

        loop:                                             ; preds = %loop.outer, %loop
          br i1 %c, label %loop, label %more, !llvm.loop !0

        more:                                             ; preds = %loop
          %next = add i32 %row.ph, 1
          br label %loop.outer, !llvm.loop !2
        }
    "#]],
    );
}

#[test]
fn a_shared_landing_pad_is_copied() {
    let ir = "
        define void @f() personality ptr @p {
        entry:
          invoke void @g() to label %loop unwind label %pad
        loop:
          invoke void @g() to label %loop unwind label %pad
        pad:
          %e = landingpad { ptr, i32 } cleanup
          resume { ptr, i32 } %e
        }
        declare void @g()
        declare i32 @p(...)";
    check_output(
        "loop-simplify",
        ir,
        expect![[r#"
        Insert a preheader for %loop: %entry enters the loop but can also go elsewhere, so code hoisted there would run even when the loop does not.
        Give %loop a dedicated exit before %pad: %pad is also reached from %entry, outside the loop, so code put there would run even when the loop did not.
        define void @f() personality ptr @p {
        entry:
          invoke void @g()
                  to label %loop.preheader unwind label %pad.loopexit.split-lp

        loop.preheader:                                   ; preds = %entry
          br label %loop

        loop:                                             ; preds = %loop.preheader, %loop
          invoke void @g()
                  to label %loop unwind label %pad.loopexit

        pad.loopexit:                                     ; preds = %loop
          %lpad.loopexit = landingpad { ptr, i32 }
                  cleanup
          br label %pad

        pad.loopexit.split-lp:                            ; preds = %entry
          %lpad.loopexit.split-lp = landingpad { ptr, i32 }
                  cleanup
          br label %pad

        pad:                                              ; preds = %pad.loopexit.split-lp, %pad.loopexit
          %lpad.phi = phi { ptr, i32 } [ %lpad.loopexit, %pad.loopexit ], [ %lpad.loopexit.split-lp, %pad.loopexit.split-lp ]
          resume { ptr, i32 } %lpad.phi
        }
    "#]],
    );
}

#[test]
fn indirectbr_callbr_and_funclet_pads_are_declined() {
    let ir = "
        define void @indirect(ptr %to) {
        entry:
          br label %loop
        loop:
          indirectbr ptr %to, [label %loop, label %latch]
        latch:
          br label %loop
        }
        define void @asm_goto() {
        entry:
          callbr void asm \"\", \"!i\"() to label %end [label %loop]
        loop:
          br label %loop
        end:
          ret void
        }
        define void @funclet() personality ptr @p {
        entry:
          invoke void @g() to label %loop unwind label %pad
        loop:
          invoke void @g() to label %loop unwind label %pad
        pad:
          %token = cleanuppad within none []
          cleanupret from %token unwind to caller
        }
        declare void @g()
        declare i32 @p(...)";
    check(
        "loop-simplify",
        ir,
        expect![[r#"
        ⊘ No single latch for %loop: The edge from %loop cannot be moved: its indirectbr jumps to an address, which a new block would not have.
        ⊘ No preheader for %loop: The edge from %entry cannot be moved: it is an indirect edge of a callbr, which only break-crit-edges splits.
        Insert a preheader for %loop: %entry enters the loop but can also go elsewhere, so code hoisted there would run even when the loop does not.
        ⊘ No dedicated exit for %loop at %pad: The edge from %loop cannot be moved: it unwinds to an exception pad, and a funclet's pad cannot be copied.
    "#]],
    );
}

#[test]
fn two_tests_for_the_only_exit_are_joined() {
    let ir = "
        define void @f(i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %big = icmp sgt i32 %i, 99
          br i1 %big, label %exit, label %second
        second:
          %last = add i32 %n, -1
          %more = icmp ne i32 %i, %last
          br i1 %more, label %latch, label %exit
        latch:
          %next = add i32 %i, 1
          br label %loop
        exit:
          ret void
        }";
    check_output(
        "loop-simplify",
        ir,
        expect![[r#"
            Join the exit tests of %loop and %second: The loop has only the exit %exit, and all that %second needs for its test can be computed before the loop.
            define void @f(i32 %n) {
            entry:
              %last = add i32 %n, -1
              br label %loop

            loop:                                             ; preds = %latch, %entry
              %i = phi i32 [ 0, %entry ], [ %next, %latch ]
              %big = icmp sle i32 %i, 99
              %more = icmp ne i32 %i, %last
              %or.cond = select i1 %big, i1 %more, i1 false
              br i1 %or.cond, label %latch, label %exit

            latch:                                            ; preds = %loop
              %next = add i32 %i, 1
              br label %loop

            exit:                                             ; preds = %loop
              ret void
            }
        "#]],
    );
}

#[test]
fn an_undefined_test_exits_and_a_side_entry_is_cut() {
    let ir = "
        define void @f() {
        entry:
          br label %loop
        loop:
          br i1 undef, label %latch, label %exit
        dead:
          br label %latch
        latch:
          br label %loop
        exit:
          ret void
        }";
    check_output(
        "loop-simplify",
        ir,
        expect![[r#"
        Cut off the unreachable block %dead: It branches into the middle of the loop at %loop, which only the header may be entered by.
        Let the undefined test in %loop exit: A branch on undef may go either way, and leaving the loop at %loop is the simpler one.
        define void @f() {
        entry:
          br label %loop

        loop:                                             ; preds = %latch, %entry
          br i1 false, label %latch, label %exit

        dead:                                             ; No predecessors!
          unreachable

        latch:                                            ; preds = %loop
          br label %loop

        exit:                                             ; preds = %loop
          ret void
        }
    "#]],
    );
}
