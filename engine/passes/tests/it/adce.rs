//! `adce`.

use expect_test::expect;

use crate::harness::check_output;

#[test]
fn a_dead_cycle_goes_but_its_loop_stays() {
    let ir = r#"
        define void @f(i1 %c) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          br i1 %c, label %loop, label %out, !llvm.loop !2
        out:
          ret void
        }
        !2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}"#;
    check_output(
        "adce",
        ir,
        expect![[r#"
        Delete %next and 1 more: They only feed each other, and nothing with an effect depends on them.
        define void @f(i1 %c) {
        entry:
          br label %loop

        loop:                                             ; preds = %loop, %entry
          br i1 %c, label %loop, label %out, !llvm.loop !2

        out:                                              ; preds = %loop
          ret void
        }
    "#]],
    );
}

#[test]
fn a_branch_goes_after_the_division_that_it_guards() {
    let ir = "
        define void @f(i32 %x) {
        entry:
          %zero = icmp eq i32 %x, 0
          br i1 %zero, label %out, label %divide
        divide:
          %q = udiv i32 9, %x
          br label %out
        out:
          ret void
        }";
    check_output(
        "adce",
        ir,
        expect![[r#"
        Delete %q: Nothing with an effect depends on it.
        Fold the branch in %entry: Nothing with an effect depends on which way it goes, so it may as well go to %out.
        Delete %zero: Nothing with an effect depends on it.
        Delete the unreachable block %divide: No path from the entry leads to it.
        define void @f(i32 %x) {
        entry:
          br label %out

        out:                                              ; preds = %entry
          ret void
        }
    "#]],
    );
}

#[test]
fn a_branch_that_a_needed_phi_depends_on_stays() {
    let ir = "
        define i32 @f(i1 %c) {
        entry:
          br i1 %c, label %a, label %out
        a:
          br label %out
        out:
          %r = phi i32 [ 1, %entry ], [ 2, %a ]
          ret i32 %r
        }";
    check_output(
        "adce",
        ir,
        expect![[r#"
        define i32 @f(i1 %c) {
        entry:
          br i1 %c, label %a, label %out

        a:                                                ; preds = %entry
          br label %out

        out:                                              ; preds = %a, %entry
          %r = phi i32 [ 1, %entry ], [ 2, %a ]
          ret i32 %r
        }
    "#]],
    );
}
