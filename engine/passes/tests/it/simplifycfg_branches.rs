//! `simplifycfg`: joining, folding and threading conditional branches.

use expect_test::expect;

use crate::harness::check_output;

#[test]
fn tests_with_a_shared_destination_are_joined() {
    let ir = r#"
        define void @f(i32 %x, i32 %y) {
        first:
          %c = icmp slt i32 %x, 0
          br i1 %c, label %out, label %second, !prof !1
        second:
          %z = add i32 %y, 1
          %d = icmp slt i32 %z, 0
          br i1 %d, label %work, label %out
        work:
          call void @use(i32 1)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)
        !1 = !{!"branch_weights", i32 3, i32 5}"#;
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
            Join the tests of %first and %second: Both can go to %out. What runs early besides the second test counts 1, within the budget of 1.
            define void @f(i32 %x, i32 %y) {
            first:
              %c = icmp sge i32 %x, 0
              %z = add i32 %y, 1
              %d = icmp slt i32 %z, 0
              %or.cond = select i1 %c, i1 %d, i1 false
              br i1 %or.cond, label %work, label %out, !prof !9

            work:                                             ; preds = %first
              call void @use(i32 1)
              br label %out

            out:                                              ; preds = %first, %work
              ret void
            }
        "#]],
    );
}

#[test]
fn a_second_test_with_too_much_work_stays() {
    let ir = "
        define void @f(i1 %c, i32 %y) {
        first:
          br i1 %c, label %second, label %out
        second:
          %z = add i32 %y, 1
          %w = mul i32 %z, %y
          %d = icmp slt i32 %w, 0
          br i1 %d, label %work, label %out
        work:
          call void @use(i32 1)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
            ⊘ Keep the test in %second apart: What would run early besides the test counts at least 2, over the budget of 1.
            define void @f(i1 %c, i32 %y) {
            first:
              br i1 %c, label %second, label %out

            second:                                           ; preds = %first
              %z = add i32 %y, 1
              %w = mul i32 %z, %y
              %d = icmp slt i32 %w, 0
              br i1 %d, label %work, label %out

            work:                                             ; preds = %second
              call void @use(i32 1)
              br label %out

            out:                                              ; preds = %work, %second, %first
              ret void
            }
        "#]],
    );
}

#[test]
fn a_second_test_that_loads_stays() {
    let ir = "
        define void @f(i1 %c, ptr %p) {
        first:
          br i1 %c, label %second, label %out
        second:
          %w = load i32, ptr %p
          %d = icmp slt i32 %w, 0
          br i1 %d, label %work, label %out
        work:
          call void @use(i32 1)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the test in %second apart: %w may trap or have an effect if it runs before the first test has passed.
        define void @f(i1 %c, ptr %p) {
        first:
          br i1 %c, label %second, label %out

        second:                                           ; preds = %first
          %w = load i32, ptr %p, align 4
          %d = icmp slt i32 %w, 0
          br i1 %d, label %work, label %out

        work:                                             ; preds = %second
          call void @use(i32 1)
          br label %out

        out:                                              ; preds = %work, %second, %first
          ret void
        }
    "#]],
    );
}

#[test]
fn a_bare_test_is_joined_with_a_select_for_the_phi() {
    let ir = "
        define i32 @f(i1 %c, i1 %d) {
        first:
          br i1 %c, label %second, label %out
        second:
          br i1 %d, label %work, label %out
        work:
          call void @use(i32 1)
          br label %out
        out:
          %r = phi i32 [ 1, %first ], [ 2, %second ], [ 3, %work ]
          ret i32 %r
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the branch in %second: a call may trap or have an effect on the other path.
        Join the tests of %first and %second: Both can go to %out, and %second does nothing but branch.
        ⊘ Keep the branch in %first: a call may trap or have an effect on the other path.
        define i32 @f(i1 %c, i1 %d) {
        first:
          %mux = select i1 %c, i32 2, i32 1
          %or.cond = select i1 %c, i1 %d, i1 false
          br i1 %or.cond, label %work, label %out

        work:                                             ; preds = %first
          call void @use(i32 1)
          br label %out

        out:                                              ; preds = %work, %first
          %r = phi i32 [ %mux, %first ], [ 3, %work ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn a_joined_latch_keeps_its_hint() {
    let ir = r#"
        define void @f(i1 %c, i32 %x) {
        entry:
          br label %loop
        loop:
          call void @use(i32 1)
          br i1 %c, label %latch, label %out
        latch:
          %d = icmp slt i32 %x, 0
          br i1 %d, label %loop, label %out, !llvm.loop !2
        out:
          ret void
        }
        declare void @use(i32)
        !2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}"#;
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
            Join the tests of %loop and %latch: Both can go to %out. What runs early besides the second test counts 0, within the budget of 1.
            define void @f(i1 %c, i32 %x) {
            entry:
              br label %loop

            loop:                                             ; preds = %loop, %entry
              call void @use(i32 1)
              %d = icmp slt i32 %x, 0
              %or.cond = select i1 %c, i1 %d, i1 false
              br i1 %or.cond, label %loop, label %out, !llvm.loop !2

            out:                                              ; preds = %loop
              ret void
            }
        "#]],
    );
}

#[test]
fn a_loop_header_is_not_skipped() {
    let ir = r#"
        define void @f(i1 %c, i1 %d) {
        entry:
          br i1 %c, label %loop, label %out
        loop:
          br i1 %d, label %work, label %out
        work:
          call void @use(i32 1)
          br label %loop, !llvm.loop !2
        out:
          ret void
        }
        declare void @use(i32)
        !2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}"#;
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the edges into %loop: It is a loop header, and an edge that skips it would give the loop a second way in or round.
        define void @f(i1 %c, i1 %d) {
        entry:
          br i1 %c, label %loop, label %out

        loop:                                             ; preds = %work, %entry
          br i1 %d, label %work, label %out

        work:                                             ; preds = %loop
          call void @use(i32 1)
          br label %loop, !llvm.loop !2

        out:                                              ; preds = %loop, %entry
          ret void
        }
    "#]],
    );
}

#[test]
fn mirrored_tests_become_an_xor() {
    let ir = "
        define void @f(i1 %c, i1 %d) {
        head:
          br i1 %c, label %one, label %other
        one:
          br i1 %d, label %x, label %y
        other:
          br i1 %d, label %y, label %x
        x:
          call void @use(i32 1)
          br label %out
        y:
          call void @use(i32 2)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Join the three tests at %head: %one and %other make the same test with their targets swapped, which is an xor.
        Delete the unreachable block %one: No path from the entry leads to it.
        Delete the unreachable block %other: No path from the entry leads to it.
        define void @f(i1 %c, i1 %d) {
        head:
          %0 = xor i1 %c, %d
          br i1 %0, label %y, label %x

        x:                                                ; preds = %head
          call void @use(i32 1)
          br label %out

        y:                                                ; preds = %head
          call void @use(i32 2)
          br label %out

        out:                                              ; preds = %y, %x
          ret void
        }
    "#]],
    );
}

#[test]
fn an_implied_test_is_folded() {
    let ir = "
        define void @f(i32 %x) {
        head:
          %c = icmp ult i32 %x, 5
          br i1 %c, label %next, label %out
        next:
          call void @use(i32 1)
          %d = icmp ult i32 %x, 9
          br i1 %d, label %work, label %out
        work:
          call void @use(i32 2)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Fold the branch in %next: The test in %head has already decided it, so it always goes to %work.
        Merge %work into %next: %next always goes on to %work, and nothing else does.
        define void @f(i32 %x) {
        head:
          %c = icmp ult i32 %x, 5
          br i1 %c, label %next, label %out

        next:                                             ; preds = %head
          call void @use(i32 1)
          call void @use(i32 2)
          br label %out

        out:                                              ; preds = %next, %head
          ret void
        }
    "#]],
    );
}

#[test]
fn an_edge_that_decides_a_small_block_is_threaded() {
    let ir = "
        define void @f(i1 %c, i1 %d) {
        head:
          br i1 %c, label %a, label %b
        a:
          call void @use(i32 1)
          br label %test
        b:
          call void @use(i32 2)
          br label %test
        test:
          %p = phi i1 [ true, %a ], [ %d, %b ]
          call void @use(i32 3)
          br i1 %p, label %work, label %out
        work:
          call void @use(i32 4)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
            ⊘ Keep the branch in %head: a call may trap or have an effect on the other path.
            Thread %a past %test: Coming from there, %p is true, so the branch goes to %work.
            Merge %test into %b: %b always goes on to %test, and nothing else does.
            define void @f(i1 %c, i1 %d) {
            head:
              br i1 %c, label %a, label %b

            a:                                                ; preds = %head
              call void @use(i32 1)
              call void @use(i32 3)
              br label %work

            b:                                                ; preds = %head
              call void @use(i32 2)
              call void @use(i32 3)
              br i1 %d, label %work, label %out

            work:                                             ; preds = %a, %b
              call void @use(i32 4)
              br label %out

            out:                                              ; preds = %work, %b
              ret void
            }
        "#]],
    );
}

#[test]
fn a_value_that_lives_on_stops_threading() {
    let ir = "
        define void @f(i1 %c, i1 %d, i32 %x) {
        head:
          br i1 %c, label %a, label %test
        a:
          call void @use(i32 1)
          br label %test
        test:
          %p = phi i1 [ true, %a ], [ %d, %head ]
          %y = add i32 %x, 1
          br i1 %p, label %work, label %out
        work:
          call void @use(i32 %y)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the branch in %head: a call may trap or have an effect on the other path.
        ⊘ Do not thread past %test: Some edges decide its branch, but %y may be needed further on, which is a job for jump-threading.
        define void @f(i1 %c, i1 %d, i32 %x) {
        head:
          br i1 %c, label %a, label %test

        a:                                                ; preds = %head
          call void @use(i32 1)
          br label %test

        test:                                             ; preds = %a, %head
          %p = phi i1 [ true, %a ], [ %d, %head ]
          %y = add i32 %x, 1
          br i1 %p, label %work, label %out

        work:                                             ; preds = %test
          call void @use(i32 %y)
          br label %out

        out:                                              ; preds = %work, %test
          ret void
        }
    "#]],
    );
}
