use expect_test::expect;

use crate::harness::check_output;

#[test]
fn dce_deletes_a_chain_but_not_an_effect() {
    let ir = "
        define void @f(i32 %n, ptr %p) {
          %a = add i32 %n, 1
          %b = mul i32 %a, %a
          %seen = load volatile i32, ptr %p
          %called = call i32 @g()
          ret void
        }
        declare i32 @g()";
    check_output(
        "dce",
        ir,
        expect![[r#"
        Delete %b: Nothing uses it, and it has no effect.
        Delete %a: Nothing uses it, and it has no effect.
        define void @f(i32 %n, ptr %p) {
        0:
          %seen = load volatile i32, ptr %p, align 4
          %called = call i32 @g()
          ret void
        }
    "#]],
    );
}

#[test]
fn instsimplify_follows_one_fold_to_the_next() {
    let ir = "
        define i32 @f(i32 %n) {
          %zero = sub i32 %n, %n
          %same = add i32 %n, %zero
          ret i32 %same
        }";
    check_output(
        "instsimplify",
        ir,
        expect![[r#"
        Replace %zero with 0: They are the same: a value minus itself is zero.
        Replace %same with %n: They are the same: adding zero changes nothing.
        define i32 @f(i32 %n) {
        0:
          ret i32 %n
        }
    "#]],
    );
}

#[test]
fn a_denormal_is_not_folded_where_it_may_be_flushed() {
    let ir = "
        define i1 @flushed() \"denormal-fp-math\"=\"preserve-sign,preserve-sign\" {
          %tiny = fcmp oeq float 0x36A0000000000000, 0.0
          ret i1 %tiny
        }
        define i1 @exact() {
          %kept = fcmp oeq float 0x36A0000000000000, 0.0
          ret i1 %kept
        }";
    check_output(
        "instsimplify",
        ir,
        expect![[r#"
        define i1 @flushed() "denormal-fp-math"="preserve-sign,preserve-sign" {
        0:
          %tiny = fcmp oeq float 0x36A0000000000000, 0.000000e+00
          ret i1 %tiny
        }
        Replace %kept with false: They are the same: its operands are all constants.
        define i1 @exact() {
        0:
          ret i1 false
        }
    "#]],
    );
}

#[test]
fn questions_to_the_optimizer_are_answered() {
    let ir = "
        define i64 @f(i8 %x, ptr %p) {
          %known = call i1 @llvm.is.constant.i8(i8 %x)
          %literal = call i1 @llvm.is.constant.i8(i8 3)
          %size = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
          %r = select i1 %known, i64 0, i64 %size
          ret i64 %r
        }";
    check_output(
        "lower-constant-intrinsics",
        ir,
        expect![[r#"
        Answer %known with false: Its operand has not become a number by now.
        Answer %literal with true: Its operand has become a number.
        Answer %size with the value for an unknown size: That answer is always allowed.
        define i64 @f(i8 %x, ptr %p) {
        0:
          %r = select i1 false, i64 0, i64 -1
          ret i64 %r
        }
    "#]],
    );
}

#[test]
fn a_shift_by_a_constant_folds_at_any_width() {
    for (amount, result) in [(0, "%x"), (300, "poison")] {
        let ir = format!("define i256 @f(i256 %x) {{\n  %y = shl i256 %x, {amount}\n  ret i256 %y\n}}");
        let output = crate::harness::output(&crate::harness::run("instsimplify", &ir));
        assert!(output.contains(&format!("ret i256 {result}")), "{output}");
    }
}
