//! `sccp`.

use expect_test::expect;

use crate::harness::check_output;

#[test]
fn a_value_is_constant_because_the_edge_that_would_change_it_is_never_taken() {
    let ir = r#"
        define i32 @f(i1 %c) {
        entry:
          br label %loop
        loop:
          %x = phi i32 [ 1, %entry ], [ %y, %latch ]
          %odd = icmp ne i32 %x, 1
          br i1 %odd, label %change, label %latch
        change:
          br label %latch
        latch:
          %y = phi i32 [ %x, %loop ], [ 2, %change ]
          br i1 %c, label %loop, label %out, !llvm.loop !2
        out:
          ret i32 %y
        }
        !2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}"#;
    check_output(
        "sccp",
        ir,
        expect![[r#"
        Replace %x with 1: It has that value on every path that can be taken.
        Replace %odd with false: It has that value on every path that can be taken.
        Replace %y with 1: It has that value on every path that can be taken.
        Fold the branch in %loop: The values that reach it always lead to %latch.
        Delete the unreachable block %change: No path from the entry leads to it.
        define i32 @f(i1 %c) {
        entry:
          br label %loop

        loop:                                             ; preds = %latch, %entry
          br label %latch

        latch:                                            ; preds = %loop
          br i1 %c, label %loop, label %out, !llvm.loop !2

        out:                                              ; preds = %latch
          ret i32 1
        }
    "#]],
    );
}

#[test]
fn ranges_drop_signs_and_add_flags() {
    let ir = "
        define i64 @f(i32 %x) {
        entry:
          %low = and i32 %x, 255
          %more = add i32 %low, 1
          %third = sdiv i32 %more, 3
          %wide = sext i32 %third to i64
          ret i64 %wide
        }";
    check_output(
        "sccp",
        ir,
        expect![[r#"
        Make %wide a zext: Its operands are never negative, so the sign does not matter.
        Make %third a udiv: Its operands are never negative, so the sign does not matter.
        Mark %more nuw nsw: The ranges of its operands leave no room to wrap.
        define i64 @f(i32 %x) {
        entry:
          %low = and i32 %x, 255
          %more = add nuw nsw i32 %low, 1
          %third = udiv i32 %more, 3
          %wide = zext nneg i32 %third to i64
          ret i64 %wide
        }
    "#]],
    );
}

#[test]
fn a_range_rules_out_cases_and_the_default() {
    let ir = "
        define i32 @f(i1 %c) {
        entry:
          %x = zext i1 %c to i32
          switch i32 %x, label %rest [ i32 0, label %a i32 1, label %b i32 2, label %rest ]
        a:
          ret i32 5
        b:
          ret i32 6
        rest:
          ret i32 7
        }";
    check_output(
        "sccp",
        ir,
        expect![[r#"
        Drop impossible cases in %entry: The value that the switch tests never has them.
        Delete the unreachable block %rest: No path from the entry leads to it.
        define i32 @f(i1 %c) {
        entry:
          %x = zext i1 %c to i32
          switch i32 %x, label %default.unreachable [
            i32 0, label %a
            i32 1, label %b
          ]

        default.unreachable:                              ; preds = %entry
          unreachable

        a:                                                ; preds = %entry
          ret i32 5

        b:                                                ; preds = %entry
          ret i32 6
        }
    "#]],
    );
}

#[test]
fn a_counter_is_not_taken_for_bounded() {
    let ir = "
        define i1 @f(i1 %c) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          br i1 %c, label %loop, label %out
        out:
          %small = icmp ult i32 %i, 1000
          ret i1 %small
        }";
    check_output(
        "sccp",
        ir,
        expect![[r#"
        define i1 @f(i1 %c) {
        entry:
          br label %loop

        loop:                                             ; preds = %loop, %entry
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          br i1 %c, label %loop, label %out

        out:                                              ; preds = %loop
          %small = icmp ult i32 %i, 1000
          ret i1 %small
        }
    "#]],
    );
}

#[test]
fn a_branch_on_undef_leads_nowhere() {
    let ir = "
        define i32 @f() {
        entry:
          br i1 undef, label %a, label %b
        a:
          ret i32 1
        b:
          ret i32 2
        }";
    check_output(
        "sccp",
        ir,
        expect![[r#"
        End %entry in unreachable: No value that reaches its branch leads anywhere.
        Delete 2 unreachable blocks: No path from the entry leads to %a or to the others.
        define i32 @f() {
        entry:
          unreachable
        }
    "#]],
    );
}

#[test]
fn a_branch_narrows_a_value_behind_it() {
    let ir = "
        define i32 @f(i32 %x) {
        entry:
          %small = icmp ult i32 %x, 10
          br i1 %small, label %a, label %b
        a:
          %low = and i32 %x, 15
          %is = icmp eq i32 %x, 3
          br i1 %is, label %three, label %out
        three:
          ret i32 %x
        b:
          %again = icmp ult i32 %x, 5
          br i1 %again, label %three, label %out
        out:
          %r = phi i32 [ %low, %a ], [ %x, %b ]
          ret i32 %r
        }";
    check_output(
        "sccp",
        ir,
        expect![[r#"
        Replace %again with false: It has that value on every path that can be taken.
        Replace %low with %x: Its mask keeps every bit that the value can have.
        Fold the branch in %b: The values that reach it always lead to %out.
        define i32 @f(i32 %x) {
        entry:
          %small = icmp ult i32 %x, 10
          br i1 %small, label %a, label %b

        a:                                                ; preds = %entry
          %is = icmp eq i32 %x, 3
          br i1 %is, label %three, label %out

        three:                                            ; preds = %a
          ret i32 %x

        b:                                                ; preds = %entry
          br label %out

        out:                                              ; preds = %b, %a
          %r = phi i32 [ %x, %a ], [ %x, %b ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn a_load_from_a_constant_is_folded() {
    let ir = "
        @table = constant i32 7
        define i32 @f() {
        entry:
          %v = load i32, ptr @table
          ret i32 %v
        }";
    check_output(
        "sccp",
        ir,
        expect![[r#"
        Replace %v with 7: It has that value on every path that can be taken.
        define i32 @f() {
        entry:
          ret i32 7
        }
    "#]],
    );
}

#[test]
fn an_address_in_a_scalable_vector_is_no_constant() {
    let ir = "
        define ptr @f() {
          %p = getelementptr <vscale x 4 x i32>, ptr null, i64 1
          ret ptr %p
        }";
    crate::harness::check("sccp", ir, expect![""]);
}
