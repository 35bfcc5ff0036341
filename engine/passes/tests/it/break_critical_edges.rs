use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn the_hint_follows_a_split_back_edge() {
    let ir = "
        define void @f(i1 %c) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ 1, %loop ]
          br i1 %c, label %loop, label %exit, !llvm.loop !0
        exit:
          ret void
        }
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}";
    check_output(
        "break-crit-edges",
        ir,
        expect![[r#"
        Split the critical edge %loop → %loop: %loop has other successors and %loop has other predecessors, so code for this edge alone needs a block of its own.
        define void @f(i1 %c) {
        entry:
          br label %loop

        loop:                                             ; preds = %loop.loop_crit_edge, %entry
          %i = phi i32 [ 0, %entry ], [ 1, %loop.loop_crit_edge ]
          br i1 %c, label %loop.loop_crit_edge, label %exit

        loop.loop_crit_edge:                              ; preds = %loop
          br label %loop, !llvm.loop !0

        exit:                                             ; preds = %loop
          ret void
        }
    "#]],
    );
}

#[test]
fn each_of_two_edges_to_one_block_is_split() {
    let ir = "
        define i32 @f(i32 %n) {
        entry:
          switch i32 %n, label %join [ i32 1, label %join ]
        join:
          %r = phi i32 [ 7, %entry ], [ 7, %entry ]
          ret i32 %r
        }";
    check_output(
        "break-crit-edges",
        ir,
        expect![[r#"
        Split the critical edge %entry → %join: %entry has other successors and %join has other predecessors, so code for this edge alone needs a block of its own.
        Split the critical edge %entry → %join: %entry has other successors and %join has other predecessors, so code for this edge alone needs a block of its own.
        define i32 @f(i32 %n) {
        entry:
          switch i32 %n, label %entry.join_crit_edge [
            i32 1, label %entry.join_crit_edge1
          ]

        entry.join_crit_edge1:                            ; preds = %entry
          br label %join

        entry.join_crit_edge:                             ; preds = %entry
          br label %join

        join:                                             ; preds = %entry.join_crit_edge1, %entry.join_crit_edge
          %r = phi i32 [ 7, %entry.join_crit_edge ], [ 7, %entry.join_crit_edge1 ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn indirect_and_unwind_edges_stay() {
    let ir = "
        define void @f(ptr %to) personality ptr @p {
        entry:
          indirectbr ptr %to, [label %one, label %two]
        one:
          invoke void @g() to label %done unwind label %pad
        done:
          br label %two
        two:
          invoke void @g() to label %end unwind label %pad
        pad:
          %e = landingpad { ptr, i32 } cleanup
          unreachable
        end:
          ret void
        }
        declare void @g()
        declare i32 @p(...)";
    check(
        "break-crit-edges",
        ir,
        expect![[r#"
        ⊘ Cannot split %entry → %two: The indirectbr in %entry jumps to the address of %two, which a new block would not have.
        ⊘ Cannot split %one → %pad: %pad is an exception pad, which only unwind edges may reach.
        ⊘ Cannot split %two → %pad: %pad is an exception pad, which only unwind edges may reach.
    "#]],
    );
}
