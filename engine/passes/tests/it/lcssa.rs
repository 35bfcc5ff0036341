use expect_test::expect;

use crate::harness::check_output;

#[test]
fn two_exits_get_a_phi_each_and_one_where_they_meet() {
    let ir = "
        define i32 @f(i1 %c, i1 %d) {
        entry:
          br label %loop
        loop:
          %x = call i32 @g()
          br i1 %c, label %left, label %latch
        latch:
          br i1 %d, label %right, label %loop
        left:
          br label %join
        right:
          br label %join
        join:
          ret i32 %x
        }
        declare i32 @g()";
    check_output(
        "lcssa",
        ir,
        expect![[r#"
        Close %x at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        define i32 @f(i1 %c, i1 %d) {
        entry:
          br label %loop

        loop:                                             ; preds = %latch, %entry
          %x = call i32 @g()
          br i1 %c, label %left, label %latch

        latch:                                            ; preds = %loop
          br i1 %d, label %right, label %loop

        left:                                             ; preds = %loop
          %x.lcssa = phi i32 [ %x, %loop ]
          br label %join

        right:                                            ; preds = %latch
          %x.lcssa1 = phi i32 [ %x, %latch ]
          br label %join

        join:                                             ; preds = %right, %left
          %x.lcssa2 = phi i32 [ %x.lcssa, %left ], [ %x.lcssa1, %right ]
          ret i32 %x.lcssa2
        }
    "#]],
    );
}

#[test]
fn a_value_is_closed_once_for_each_loop_that_it_leaves() {
    let ir = "
        define i32 @f(i1 %c) {
        entry:
          br label %outer
        outer:
          br label %inner
        inner:
          %x = call i32 @g()
          br i1 %c, label %inner, label %latch
        latch:
          br i1 %c, label %outer, label %exit
        exit:
          ret i32 %x
        }
        declare i32 @g()";
    check_output(
        "lcssa",
        ir,
        expect![[r#"
        Close %x at the loop's exits: It is defined in the loop at %inner and used after it, so those uses now go through a phi where the loop is left.
        Close %x.lcssa at the loop's exits: It is defined in the loop at %outer and used after it, so those uses now go through a phi where the loop is left.
        define i32 @f(i1 %c) {
        entry:
          br label %outer

        outer:                                            ; preds = %latch, %entry
          br label %inner

        inner:                                            ; preds = %inner, %outer
          %x = call i32 @g()
          br i1 %c, label %inner, label %latch

        latch:                                            ; preds = %inner
          %x.lcssa = phi i32 [ %x, %inner ]
          br i1 %c, label %outer, label %exit

        exit:                                             ; preds = %latch
          %x.lcssa.lcssa = phi i32 [ %x.lcssa, %latch ]
          ret i32 %x.lcssa.lcssa
        }
    "#]],
    );
}
