//! `early-cse`.

use expect_test::expect;

use crate::harness::check;

#[test]
fn only_a_dominating_computation_is_reused() {
    let ir = "
        define i32 @f(i1 %c, i32 %a) {
        entry:
          %w = add i32 %a, 1
          br i1 %c, label %left, label %join
        left:
          %x = add i32 1, %a
          %y = mul i32 %a, %a
          call void (...) @use(i32 %x, i32 %y)
          br label %join
        join:
          %z = mul i32 %a, %a
          %r = add i32 %z, %w
          ret i32 %r
        }
        declare void @use(...) memory(inaccessiblemem: readwrite) nounwind willreturn";
    check(
        "early-cse",
        ir,
        expect![[r#"
        Replace %x with %w: The same operation on the same operands is known on every path here.
    "#]],
    );
}

#[test]
fn a_branch_settles_its_condition() {
    let ir = "
        define i1 @f(i32 %a, i32 %b) {
        entry:
          %less = icmp slt i32 %a, %b
          br i1 %less, label %then, label %else
        then:
          br label %later
        later:
          %again = icmp sgt i32 %b, %a
          ret i1 %again
        else:
          ret i1 %less
        }";
    check(
        "early-cse",
        ir,
        expect![[r#"
        Replace %again with true: The same operation on the same operands is known on every path here.
        Use false for %less after %entry → %else: The branch takes this edge only when they are equal.
    "#]],
    );
}

#[test]
fn stores_are_forwarded_and_thinned_out() {
    let ir = "
        define i32 @f(ptr %p) {
        entry:
          store i32 0, ptr %p
          store i32 1, ptr %p
          store i32 1, ptr %p
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check(
        "early-cse",
        ir,
        expect![[r#"
        Delete a store to %p: The next store overwrites it before anything can read it.
        Delete a store to %p: The memory already holds 1.
        Replace %v with 1: The memory that it reads has not changed since that value was read or stored.
    "#]],
    );
}

#[test]
fn any_write_ends_what_is_known() {
    let ir = "
        define i32 @f(ptr noalias %p, ptr %q) {
        entry:
          %first = load i32, ptr %p
          store i32 %first, ptr %q
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check("early-cse", ir, expect![[""]]);
}

#[test]
fn memssa_looks_past_an_unrelated_write() {
    let ir = "
        define i32 @f(ptr noalias %p, ptr %q) {
        entry:
          %first = load i32, ptr %p
          store i32 %first, ptr %q
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check(
        "early-cse<memssa>",
        ir,
        expect![[r#"
        Replace %v with %first: The memory that it reads has not changed since that value was read or stored.
    "#]],
    );
}

#[test]
fn a_join_ends_what_is_known() {
    let ir = "
        define i32 @f(i1 %c, ptr %p) {
        entry:
          store i32 1, ptr %p
          br i1 %c, label %left, label %join
        left:
          store i32 2, ptr %p
          br label %join
        join:
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check("early-cse<memssa>", ir, expect![[""]]);
}
