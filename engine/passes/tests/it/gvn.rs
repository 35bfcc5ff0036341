//! `gvn` on values: numbering, equalities and scalar PRE.

use expect_test::expect;

use crate::harness::{check, check_output};

const PRODUCT_ON_ONE_PATH: &str = "
        define i32 @f(i1 %c, i32 %a) {
        entry:
          br i1 %c, label %left, label %join
        left:
          %x = mul i32 %a, 3
          br label %join
        join:
          %y = mul i32 %a, 3
          ret i32 %y
        }";

#[test]
fn the_survivor_keeps_only_the_flags_that_both_had() {
    let ir = "
        define i32 @f(i32 %a, i32 %b) {
        entry:
          %x = add nuw nsw i32 %a, %b
          %y = add nsw i32 %b, %a
          %r = mul i32 %x, %y
          ret i32 %r
        }";
    check_output(
        "gvn",
        ir,
        expect![[r#"
        Replace %y with %x: %x is the same operation on equal operands, and every path here has computed it.
        define i32 @f(i32 %a, i32 %b) {
        entry:
          %x = add nsw i32 %a, %b
          %r = mul i32 %x, %x
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn addresses_are_compared_in_bytes() {
    let ir = "
        define ptr @f(ptr %p) {
        entry:
          %x = getelementptr i32, ptr %p, i64 2
          %y = getelementptr i8, ptr %p, i64 8
          ret ptr %y
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        Replace %y with %x: %x is the same operation on equal operands, and every path here has computed it.
    "#]],
    );
}

#[test]
fn a_branch_settles_its_comparison_its_inverse_and_its_operands() {
    let ir = "
        define i32 @f(i32 %a) {
        entry:
          %is = icmp eq i32 %a, 5
          br i1 %is, label %five, label %other
        five:
          ret i32 %a
        other:
          call void @g()
          br i1 %is, label %five2, label %last
        five2:
          ret i32 1
        last:
          %not = icmp ne i32 %a, 5
          %r = zext i1 %not to i32
          ret i32 %r
        }
        declare void @g()";
    check(
        "gvn",
        ir,
        expect![[r#"
        Use 5 for %a after %entry → %five: The branch takes this edge only when they are equal.
        Use false for %is after %entry → %other: The branch takes this edge only when they are equal.
        Replace %not with true: A branch or an assumption on the way here has settled the same expression.
        Replace %r with 1: They are the same: its operands are all constants.
    "#]],
    );
}

#[test]
fn an_assumption_holds_only_after_it() {
    let ir = "
        define i32 @f(i32 %a) {
        entry:
          %is = icmp eq i32 %a, 5
          call void @use(i32 %a)
          call void @llvm.assume(i1 %is)
          ret i32 %a
        }
        declare void @use(i32)
        declare void @llvm.assume(i1)";
    check_output(
        "gvn",
        ir,
        expect![[r#"
        Use 5 for %a: An llvm.assume before these uses says that they are equal.
        define i32 @f(i32 %a) {
        entry:
          %is = icmp eq i32 %a, 5
          call void @use(i32 %a)
          call void @llvm.assume(i1 %is)
          ret i32 5
        }
    "#]],
    );
}

#[test]
fn equal_pointers_and_equal_zeros_are_not_interchangeable() {
    let ir = "
        define void @f(ptr %p, ptr %q, float %x) {
        entry:
          %same = icmp eq ptr %p, %q
          %zero = fcmp oeq float %x, 0.0
          %both = and i1 %same, %zero
          br i1 %both, label %then, label %else
        then:
          store float %x, ptr %q
          ret void
        else:
          ret void
        }";
    check("gvn", ir, expect![[""]]);
}

#[test]
fn twin_phis_become_one() {
    let ir = "
        define i32 @f(i1 %c, i32 %a) {
        entry:
          br i1 %c, label %left, label %join
        left:
          call void @g()
          br label %join
        join:
          %x = phi i32 [ %a, %entry ], [ 1, %left ]
          %y = phi i32 [ 1, %left ], [ %a, %entry ]
          ret i32 %y
        }
        declare void @g()";
    check(
        "gvn",
        ir,
        expect![[r#"
        Replace %y with %x: The two phis take the same value from every predecessor.
    "#]],
    );
}

#[test]
fn a_dead_edge_has_no_say_in_a_phi() {
    let ir = "
        define i32 @f() {
        entry:
          br i1 true, label %left, label %join
        left:
          br label %join
        join:
          %x = phi i32 [ 2, %entry ], [ 1, %left ]
          ret i32 %x
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        Split the dead edge %entry → %join: The edge is never taken, but %join has other predecessors. A block of its own can be set aside as dead.
        Ignore dead inputs in %join: Some of its predecessors lie behind a branch on a constant and never run, so its phis take poison from them.
        Replace %x with 1: They are the same: every input that is defined is the same value.
    "#]],
    );
}

#[test]
fn a_reading_call_is_reused_until_something_writes() {
    let ir = "
        define i32 @f(ptr %p) {
        entry:
          %a = call i32 @peek(ptr %p)
          %b = call i32 @peek(ptr %p)
          store i32 %b, ptr %p
          %c = call i32 @peek(ptr %p)
          ret i32 %c
        }
        declare i32 @peek(ptr) memory(read)";
    check(
        "gvn",
        ir,
        expect![[r#"
        Replace %b with %a: The call only reads memory, and nothing that it reads is written after %a.
    "#]],
    );
}

#[test]
fn a_computation_moves_onto_the_split_edge_that_lacks_it() {
    let ir = PRODUCT_ON_ONE_PATH;
    check_output(
        "gvn",
        ir,
        expect![[r#"
        Split the critical edge %entry → %join: The other predecessors of %join have already computed %y. A copy must run on this edge alone, and so needs a block.
        Move %y up into %entry.join_crit_edge: The other predecessors of %join have already computed it. With a copy in %entry.join_crit_edge all have, and a phi replaces it.
        define i32 @f(i1 %c, i32 %a) {
        entry:
          br i1 %c, label %left, label %entry.join_crit_edge

        entry.join_crit_edge:                             ; preds = %entry
          %y.pre = mul i32 %a, 3
          br label %join

        left:                                             ; preds = %entry
          %x = mul i32 %a, 3
          br label %join

        join:                                             ; preds = %entry.join_crit_edge, %left
          %y.pre-phi = phi i32 [ %y.pre, %entry.join_crit_edge ], [ %x, %left ]
          ret i32 %y.pre-phi
        }
    "#]],
    );
}

#[test]
fn no_pre_leaves_it() {
    let ir = PRODUCT_ON_ONE_PATH;
    check("gvn<no-pre>", ir, expect![[""]]);
}

#[test]
fn a_computation_is_found_through_a_phi() {
    let ir = "
        define i32 @f(i1 %c, i32 %a, i32 %b) {
        entry:
          %w = mul i32 %b, 3
          br i1 %c, label %left, label %join
        left:
          %x = mul i32 %a, 3
          br label %join
        join:
          %in = phi i32 [ %a, %left ], [ %b, %entry ]
          %y = mul i32 %in, 3
          ret i32 %y
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        Replace %y with a phi: Every predecessor of %join has already computed it.
    "#]],
    );
}

#[test]
fn two_copies_are_too_many() {
    let ir = "
        define i32 @f(i32 %k, i32 %a) {
        entry:
          switch i32 %k, label %left [ i32 0, label %one i32 1, label %two ]
        left:
          %x = mul i32 %a, 3
          br label %join
        one:
          br label %join
        two:
          br label %join
        join:
          %y = mul i32 %a, 3
          ret i32 %y
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %y: Some predecessors of %join have computed it, but more than one has not. More than one copy would grow the code.
    "#]],
    );
}

#[test]
fn an_indirectbr_has_no_room_for_a_copy() {
    let ir = "
        define i32 @f(ptr %to, i32 %a) {
        entry:
          indirectbr ptr %to, [label %left, label %join]
        left:
          %x = mul i32 %a, 3
          br label %join
        join:
          %y = mul i32 %a, 3
          ret i32 %y
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %y: Only the edge %entry → %join lacks it, and cannot take a copy.
    "#]],
    );
}

#[test]
fn a_division_stays_behind_a_call_that_may_exit() {
    let ir = "
        define i32 @f(i1 %c, i32 %a) {
        entry:
          br i1 %c, label %left, label %join
        left:
          %x = udiv i32 3, %a
          br label %join
        join:
          call void @g()
          %y = udiv i32 3, %a
          ret i32 %y
        }
        declare void @g()";
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %y: Only one predecessor lacks it, but it may trap, and something before it may never return.
    "#]],
    );
}

#[test]
fn a_copy_needs_its_operands() {
    let ir = "
        define i32 @f(i1 %c, i32 %a) {
        entry:
          br i1 %c, label %left, label %join
        left:
          %t = icmp eq i32 %a, 3
          %x = zext i1 %t to i32
          br label %join
        join:
          %u = icmp eq i32 %a, 3
          %y = zext i1 %u to i32
          ret i32 %y
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %y: Only %entry lacks it, but that block lacks one of its operands too.
    "#]],
    );
}
