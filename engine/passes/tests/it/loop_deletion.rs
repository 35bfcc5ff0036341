use expect_test::expect;

use crate::{
    counters::counted,
    harness::{check, check_output},
};

#[test]
fn a_loop_without_a_trace_goes() {
    check_output(
        "loop-deletion",
        &counted("%same = mul i32 %k, 3", "ret i32 %same"),
        expect![[r#"
        Close %same at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Delete the loop at %loop: It has no effect, nothing that it computes is used afterwards, and it ends.
        define i32 @f(ptr noalias %p, ptr noalias %q, i32 noundef %n, i32 noundef %k) {
        entry:
          %enter = icmp sgt i32 %n, 0
          br i1 %enter, label %before, label %skip

        before:                                           ; preds = %entry
          %same = mul i32 %k, 3
          br label %exit

        exit:                                             ; preds = %before
          %same.lcssa = phi i32 [ %same, %before ]
          ret i32 %same.lcssa

        skip:                                             ; preds = %entry
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn effects_and_results_keep_a_loop() {
    check(
        "loop-deletion",
        &counted("call void @effect(i32 %i)", "ret i32 0"),
        expect![[r#"
        ⊘ Keep the loop at %loop: It holds a call, which has an effect.
    "#]],
    );
    check(
        "loop-deletion",
        &counted("", "ret i32 %i"),
        expect![[r#"
        Close %i at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        ⊘ Keep the loop at %loop: %i.lcssa takes a value that depends on how the loop runs.
    "#]],
    );
}

#[test]
fn a_loop_that_is_never_entered_goes_with_its_effects() {
    let ir = counted("call void @effect(i32 %i)", "ret i32 %i").replace("br i1 %enter", "br i1 false");
    check(
        "loop-deletion",
        &ir,
        expect![[r#"
        Close %i at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Delete the loop at %loop: Constant branches keep control away from %before.
    "#]],
    );
}

#[test]
fn only_mustprogress_lets_a_loop_go_that_may_not_end() {
    let search = |hint: &str| {
        format!(
            r#"define void @f(ptr %p) {{
            entry:
              br label %loop
            loop:
              %wait = load i1, ptr %p
              br i1 %wait, label %loop, label %exit {hint}
            exit:
              ret void
            }}
            !0 = distinct !{{!0, !1}}
            !1 = !{{!"llvm.loop.mustprogress"}}"#
        )
    };
    check(
        "loop-deletion",
        &search(""),
        expect![[r#"
        ⊘ Keep the loop at %loop: The cycle at %loop may never end, which without mustprogress is behaviour that has to stay.
    "#]],
    );
    check(
        "loop-deletion",
        &search(", !llvm.loop !0"),
        expect![[r#"
        Delete the loop at %loop: It has no effect, nothing that it computes is used afterwards, and mustprogress says that it ends. This drops the hint mustprogress of the loop at %loop.
    "#]],
    );
}

#[test]
fn a_back_edge_that_is_never_taken_is_cut() {
    let ir = |first: &str| {
        format!(
            "define i32 @f(i32 %x, i1 %c) {{
            entry:
              br label %loop
            loop:
              %v = phi i32 [ {first}, %entry ], [ %x, %latch ]
              br i1 %c, label %test, label %other
            test:
              %done = icmp eq i32 %v, 0
              br i1 %done, label %exit, label %latch
            latch:
              br label %loop
            other:
              ret i32 1
            exit:
              ret i32 2
            }}"
        )
    };
    check(
        "loop-deletion",
        &ir("0"),
        expect![[r#"
        Cut the back edge %latch → %loop: The loop always leaves on its first trip, so it is no loop.
    "#]],
    );
    check(
        "loop-deletion",
        &ir("1"),
        expect![[r#"
        ⊘ Keep the loop at %loop: It decides which of 2 exits is taken.
    "#]],
    );
}
