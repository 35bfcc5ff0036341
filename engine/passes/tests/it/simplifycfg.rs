use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn a_constant_branch_takes_its_dead_side_with_it() {
    let ir = "
        define i32 @f() {
        entry:
          br i1 true, label %then, label %else
        then:
          br label %join
        else:
          br label %join
        join:
          %r = phi i32 [ 1, %then ], [ 2, %else ]
          ret i32 %r
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
            Fold the branch in %entry: It tests the constant true, so it always goes to %then.
            Delete the unreachable block %else: No path from the entry leads to it.
            Merge %then into %entry: %entry always goes on to %then, and nothing else does.
            Merge %join into %entry: %entry always goes on to %join, and nothing else does.
            define i32 @f() {
            entry:
              ret i32 1
            }
        "#]],
    );
}

#[test]
fn folding_a_back_edge_away_says_that_the_hint_goes() {
    let ir = "
        define void @f() {
        entry:
          br label %loop
        loop:
          br i1 false, label %loop, label %exit, !llvm.loop !0
        exit:
          ret void
        }
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}";
    check(
        "simplifycfg",
        ir,
        expect![[r#"
        Fold the branch in %loop: It tests the constant false, so it always goes to %exit. This drops the hint unroll.disable of the loop at %loop.
        Merge %loop into %entry: %entry always goes on to %loop, and nothing else does.
        Merge %exit into %entry: %entry always goes on to %exit, and nothing else does.
    "#]],
    );
}

#[test]
fn keep_loops_keeps_a_latch_that_joins_edges_and_no_keep_loops_moves_its_hint() {
    let ir = "
        define void @f(i1 %c, i1 %d) {
        entry:
          br label %loop
        loop:
          call void @g()
          br i1 %c, label %latch, label %more
        more:
          call void @g()
          br i1 %d, label %latch, label %exit
        latch:
          br label %loop, !llvm.loop !0
        exit:
          ret void
        }
        declare void @g()
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}";
    check_output(
        "simplifycfg,simplifycfg<no-keep-loops>",
        ir,
        expect![[r#"
        ⊘ Keep the empty block %latch: It joins several edges at the loop header %loop, and keep-loops asks for that form to stay.
        Remove the empty block %latch: It only jumps to %loop, so its predecessors can go there themselves.
        define void @f(i1 %c, i1 %d) {
        entry:
          br label %loop

        loop:                                             ; preds = %more, %loop, %entry
          call void @g()
          br i1 %c, label %loop, label %more, !llvm.loop !0

        more:                                             ; preds = %loop
          call void @g()
          br i1 %d, label %loop, label %exit, !llvm.loop !0

        exit:                                             ; preds = %more
          ret void
        }
    "#]],
    );
}

#[test]
fn two_loops_with_different_hints_keep_their_headers() {
    let ir = "
        define void @f(i1 %c, i1 %d) {
        entry:
          br label %outer
        outer:
          br label %inner
        inner:
          call void @g()
          br i1 %c, label %inner, label %latch, !llvm.loop !0
        latch:
          call void @g()
          br i1 %d, label %outer, label %exit, !llvm.loop !2
        exit:
          ret void
        }
        declare void @g()
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}
        !2 = distinct !{!2, !3}
        !3 = !{!\"llvm.loop.unroll.count\", i32 4}";
    check(
        "simplifycfg<no-keep-loops>",
        ir,
        expect![[r#"
        ⊘ Keep the empty block %outer: Without it the loops at %inner and %outer could not have different hints, and only the first has unroll.disable.
    "#]],
    );
}

#[test]
fn an_outer_hint_is_not_put_on_an_inner_latch() {
    let ir = "
        define void @f(i1 %c) {
        entry:
          br label %outer
        outer:
          call void @g()
          br label %inner
        inner:
          call void @g()
          br i1 %c, label %inner, label %latch
        latch:
          br label %outer, !llvm.loop !0
        }
        declare void @g()
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}";
    check(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the empty block %latch: Without it the loops at %outer and %inner could not have different hints, and only the first has unroll.disable.
    "#]],
    );
}
