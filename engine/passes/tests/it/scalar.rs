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
