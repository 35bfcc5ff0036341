//! `reassociate`.

use expect_test::expect;

use crate::harness::check_output;

#[test]
fn invariant_operands_come_together_and_a_second_run_does_nothing() {
    let ir = "
        define void @f(i32 %a, i32 %b, i1 %c) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %sum, %loop ]
          %part = add nsw i32 %i, %a
          %sum = add nsw i32 %part, %b
          br i1 %c, label %loop, label %out
        out:
          ret void
        }";
    check_output(
        "reassociate,reassociate",
        ir,
        expect![[r#"
        Regroup the operands of %sum: Of its 3 operands, those that are known earliest are now combined first.
        define void @f(i32 %a, i32 %b, i1 %c) {
        entry:
          br label %loop

        loop:                                             ; preds = %loop, %entry
          %i = phi i32 [ 0, %entry ], [ %sum, %loop ]
          %reass = add i32 %a, %b
          %sum = add i32 %reass, %i
          br i1 %c, label %loop, label %out

        out:                                              ; preds = %loop
          ret void
        }
    "#]],
    );
}

#[test]
fn constants_are_gathered_and_opposites_cancel() {
    let ir = "
        define i32 @f(i32 %a, i32 %b) {
        entry:
          %x = add i32 %a, 3
          %y = sub i32 %b, %x
          %z = add i32 %y, %a
          %r = add i32 %z, 10
          ret i32 %r
        }";
    check_output(
        "reassociate",
        ir,
        expect![[r#"
        Shorten %r: Once constants are gathered and repeats cancel, its 5 operands come down to 2.
        define i32 @f(i32 %a, i32 %b) {
        entry:
          %r = add i32 %b, 7
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn a_repeated_xor_cancels() {
    let ir = "
        define i32 @f(i32 %a, i32 %b) {
        entry:
          %x = xor i32 %a, %b
          %r = xor i32 %x, %a
          ret i32 %r
        }";
    check_output(
        "reassociate",
        ir,
        expect![[r#"
        Shorten %r: Once constants are gathered and repeats cancel, its 3 operands come down to 1.
        define i32 @f(i32 %a, i32 %b) {
        entry:
          ret i32 %b
        }
    "#]],
    );
}

#[test]
fn a_part_with_another_use_stays_whole() {
    let ir = "
        define i32 @f(i32 %a) {
        entry:
          %x = mul i32 %a, 3
          call void @use(i32 %x)
          %r = mul i32 %x, 5
          ret i32 %r
        }
        declare void @use(i32)";
    check_output(
        "reassociate",
        ir,
        expect![[r#"
        define i32 @f(i32 %a) {
        entry:
          %x = mul i32 %a, 3
          call void @use(i32 %x)
          %r = mul i32 %x, 5
          ret i32 %r
        }
    "#]],
    );
}
