use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn tests_and_selects_are_settled() {
    let ir = "
        define i32 @f(i32 %x, i32 %y) {
        entry:
          %small = icmp ult i32 %x, 100
          br i1 %small, label %then, label %else
        then:
          %a = icmp slt i32 %x, 200
          %b = icmp sgt i32 %x, 50
          %both = and i1 %a, %b
          %wide = zext i1 %both to i32
          %s = select i1 %small, i32 %wide, i32 %y
          ret i32 %s
        else:
          ret i32 0
        }";
    check(
        "correlated-propagation",
        ir,
        expect![[r#"
        Replace %a with true: What is known of its operands here allows no other outcome.
        Compare without sign in %b: Its operands have the same sign here, so signed and unsigned order agree.
        Replace %s with %wide: Its condition is known here.
    "#]],
    );
}

#[test]
fn signed_operations_on_what_is_not_negative_become_unsigned() {
    let ir = "
        define i32 @f(i32 %x, i32 %y) {
        entry:
          %small = icmp ult i32 %x, 100
          br i1 %small, label %then, label %else
        then:
          %q = sdiv i32 %x, 7
          %h = ashr i32 %q, %y
          %w = sext i32 %x to i64
          %z = zext i32 %x to i64
          %sum = add i64 %w, %z
          %t = trunc i64 %sum to i32
          %m = and i32 %t, 255
          %r = xor i32 %m, %h
          ret i32 %r
        else:
          ret i32 0
        }";
    check_output(
        "correlated-propagation",
        ir,
        expect![[r#"
        Use udiv for %q: No operand is negative here, so the sign does not matter.
        Divide in 8 bits for %q: Both operands fit in that many here, and a narrow division is quicker.
        Use lshr for %h: No operand is negative here, so the sign does not matter.
        Use zext for %w: No operand is negative here, so the sign does not matter.
        Mark %z nneg: Its operand is not negative here.
        Mark %sum nuw nsw: For the operands that it gets here, it cannot wrap.
        Mark %t nuw nsw: For the operands that it gets here, it cannot wrap.
        Replace %m with %t: For the operands that it gets here, it gives just that.
        define i32 @f(i32 %x, i32 %y) {
        entry:
          %small = icmp ult i32 %x, 100
          br i1 %small, label %then, label %else

        then:                                             ; preds = %entry
          %1 = trunc i32 %x to i8
          %q.narrow = udiv i8 %1, 7
          %q = zext i8 %q.narrow to i32
          %h = lshr i32 %q, %y
          %w = zext nneg i32 %x to i64
          %z = zext nneg i32 %x to i64
          %sum = add nuw nsw i64 %w, %z
          %t = trunc nuw nsw i64 %sum to i32
          %r = xor i32 %t, %h
          ret i32 %r

        else:                                             ; preds = %entry
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn a_division_of_a_small_dividend_goes() {
    let ir = "
        define i32 @f(i32 %x, i32 %y) {
        entry:
          %small = icmp ult i32 %x, 100
          br i1 %small, label %then, label %else
        then:
          %a = urem i32 %x, 100
          %b = urem i32 %x, 60
          %c = udiv i32 %x, 60
          %ab = xor i32 %a, %b
          %r = xor i32 %ab, %c
          ret i32 %r
        else:
          ret i32 0
        }";
    check_output(
        "correlated-propagation",
        ir,
        expect![[r#"
        Replace %a with %x: For the operands that it gets here, it gives just that.
        Replace the division in %b with a test: Here the dividend is less than twice the divisor.
        Replace the division in %c with a test: Here the dividend is less than twice the divisor.
        define i32 @f(i32 %x, i32 %y) {
        entry:
          %small = icmp ult i32 %x, 100
          br i1 %small, label %then, label %else

        then:                                             ; preds = %entry
          %x.fr = freeze i32 %x
          %0 = sub i32 %x.fr, 60
          %1 = icmp ult i32 %x.fr, 60
          %b = select i1 %1, i32 %x.fr, i32 %0
          %3 = icmp uge i32 %x, 60
          %c = zext i1 %3 to i32
          %ab = xor i32 %x, %b
          %r = xor i32 %ab, %c
          ret i32 %r

        else:                                             ; preds = %entry
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn intrinsics_lose_their_checks() {
    let ir = "
        define i32 @f(i32 %x, i32 %y) {
        entry:
          %small = icmp ult i32 %x, 100
          br i1 %small, label %then, label %else
        then:
          %a = call i32 @llvm.abs.i32(i32 %x, i1 false)
          %m = call i32 @llvm.umin.i32(i32 %a, i32 100)
          %p = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %m, i32 1)
          %r = extractvalue { i32, i1 } %p, 0
          ret i32 %r
        else:
          ret i32 0
        }
        declare i32 @llvm.abs.i32(i32, i1)
        declare i32 @llvm.umin.i32(i32, i32)
        declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)";
    check(
        "correlated-propagation",
        ir,
        expect![[r#"
        Replace %a with %x: For the operands that it gets here, it gives just that.
        Replace %m with %x: For the operands that it gets here, it gives just that.
        Use a plain add for %p: For the operands that it gets here, it cannot overflow.
    "#]],
    );
}

#[test]
fn a_switch_loses_impossible_cases_and_its_default() {
    let ir = "
        define i32 @f(i32 %x) {
        entry:
          %bit = and i32 %x, 1
          switch i32 %bit, label %other [ i32 0, label %zero i32 5, label %other i32 1, label %one ]
        zero:
          switch i32 %bit, label %other [ i32 0, label %done ]
        one:
          ret i32 %bit
        done:
          ret i32 3
        other:
          ret i32 4
        }";
    check(
        "correlated-propagation",
        ir,
        expect![[r#"
        Drop 1 of the cases in %entry: What it tests cannot have those values here.
        Make the default in %entry unreachable: The cases cover every value that it can test here.
        Return 1: %bit is known to be just that here.
        Fold the switch in %zero: What it tests is known here, so it always goes to %done.
    "#]],
    );
}

#[test]
fn a_phi_takes_what_its_edges_show() {
    let ir = "
        define i32 @f(i32 noundef %x, i32 %y) {
        entry:
          %zero = icmp eq i32 %x, 0
          br i1 %zero, label %join, label %other
        other:
          br label %join
        join:
          %p = phi i32 [ 0, %entry ], [ %x, %other ]
          %q = phi i32 [ %x, %entry ], [ %y, %other ]
          %r = xor i32 %p, %q
          ret i32 %r
        }";
    check(
        "correlated-propagation",
        ir,
        expect![[r#"
        Replace %p with %x: Each constant comes in on an edge where %x is that constant.
        Give %q 0 from %entry: On that edge, its input is known to be just that.
    "#]],
    );
}

#[test]
fn a_value_that_may_be_undef_promises_nothing() {
    let ir = "
        define i32 @f(i1 %c) {
        entry:
          br i1 %c, label %join, label %other
        other:
          br label %join
        join:
          %p = phi i32 [ undef, %entry ], [ 3, %other ]
          %r = add i32 %p, 1
          ret i32 %r
        }";
    check_output(
        "correlated-propagation",
        ir,
        expect![[r#"
        define i32 @f(i1 %c) {
        entry:
          br i1 %c, label %join, label %other

        other:                                            ; preds = %entry
          br label %join

        join:                                             ; preds = %other, %entry
          %p = phi i32 [ undef, %entry ], [ 3, %other ]
          %r = add i32 %p, 1
          ret i32 %r
        }
    "#]],
    );
}
