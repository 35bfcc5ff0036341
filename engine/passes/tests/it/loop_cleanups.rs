use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn a_constant_branch_is_folded_and_its_dead_exit_kept_alive() {
    let ir = "
        define i32 @f(i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          br i1 true, label %latch, label %never
        never:
          br i1 true, label %abort, label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp slt i32 %next, %n
          br i1 %more, label %loop, label %exit
        abort:
          ret i32 %i
        exit:
          ret i32 0
        }";
    check_output(
        "loop-simplifycfg",
        ir,
        expect![[r#"
        Close %i at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Fold the constant branches of %loop: The outcome is known for 1, starting with that of %loop. Blocks of the loop that go with them: 1.
        Merge %latch into %loop: %loop always goes on to %latch, and nothing else does.
        define i32 @f(i32 %n) {
        entry:
          switch i32 0, label %entry.split [
            i32 1, label %abort
          ]

        entry.split:                                      ; preds = %entry
          br label %loop

        loop:                                             ; preds = %entry.split, %loop
          %i = phi i32 [ 0, %entry.split ], [ %next, %loop ]
          %next = add i32 %i, 1
          %more = icmp slt i32 %next, %n
          br i1 %more, label %loop, label %exit

        abort:                                            ; preds = %entry
          ret i32 poison

        exit:                                             ; preds = %loop
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn a_fold_that_would_end_the_loop_is_declined() {
    let ir = "
        define void @f() {
        entry:
          br label %loop
        loop:
          br i1 false, label %loop, label %exit
        exit:
          ret void
        }";
    check(
        "loop-simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the constant branch in %loop: Folding it would take blocks that stay out of the loop at %loop, or end that loop, which is work for simplifycfg.
    "#]],
    );
}

#[test]
fn loop_instsimplify_keeps_the_phi_that_closes_an_inner_loop() {
    let ir = "
        define void @f(i1 %c) {
        entry:
          br label %outer
        outer:
          br label %inner
        inner:
          %x = call i32 @g(i32 0)
          br i1 %c, label %inner, label %latch
        latch:
          %closed = phi i32 [ %x, %inner ]
          %same = add i32 %closed, 0
          call i32 @g(i32 %same)
          br label %outer
        }
        declare i32 @g(i32)";
    check(
        "loop-instsimplify",
        ir,
        expect![[r#"
        Replace %same with %closed: They are the same: adding zero changes nothing.
    "#]],
    );
}
