use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn a_critical_edge_is_split_in_a_step_of_its_own() {
    let ir = r#"
        target triple = "x86_64"
        define i32 @f(i1 %c, i32 %x, ptr %m) {
        entry:
          br i1 %c, label %left, label %join
        left:
          br label %join
        join:
          %p = phi i32 [ 25, %left ], [ 4, %entry ]
          %y = shl i32 %x, 1
          %sum = add i32 %y, %p
          ret i32 %sum
        }"#;
    check_output(
        "spec-phis",
        ir,
        expect![[r#"
        Split the critical edge %entry → %join: %sum needs a place that runs only on this edge, but %entry has other successors and %join has other predecessors.
        Copy %sum into 2 predecessors: There each constant of %p is an immediate. The extra copies cost 2, within the saving of 2.
        define i32 @f(i1 %c, i32 %x, ptr %m) {
        entry:
          br i1 %c, label %left, label %entry.join_crit_edge

        entry.join_crit_edge:                             ; preds = %entry
          %y.1 = shl i32 %x, 1
          %sum.1 = add i32 %y.1, 4
          br label %join

        left:                                             ; preds = %entry
          %y.0 = shl i32 %x, 1
          %sum.0 = add i32 %y.0, 25
          br label %join

        join:                                             ; preds = %entry.join_crit_edge, %left
          %sum.phi = phi i32 [ %sum.0, %left ], [ %sum.1, %entry.join_crit_edge ]
          ret i32 %sum.phi
        }
    "#]],
    );
}

#[test]
fn each_refusal_has_its_reason() {
    let ir = r#"
        target triple = "x86_64"
        define i32 @f(i1 %c, i32 %x, ptr %m) {
        entry:
          br i1 %c, label %left, label %join
        left:
          br label %join
        join:
          %none = phi i32 [ %x, %left ], [ undef, %entry ]
          %free = phi i32 [ 0, %left ], [ %x, %entry ]
          %far = phi i32 [ 1, %left ], [ 2, %entry ]
          %divisor = phi i32 [ 1, %left ], [ 2, %entry ]
          %popular = phi i32 [ 1, %left ], [ %x, %entry ]
          %shifted = phi i32 [ 1, %left ], [ 2, %entry ]
          %a = add i32 %none, %free
          %b = udiv i32 %x, %divisor
          %d = add i32 %popular, 1
          %e = add i32 %popular, 2
          %g = shl i32 %shifted, %x
          %h = lshr i32 %shifted, %x
          br label %exit
        exit:
          ret i32 %far
        }"#;
    check(
        "spec-phis",
        ir,
        expect![[r#"
        ⊘ Keep %none: No integer constant comes in.
        ⊘ Keep %free: Its constants cost nothing to put in a register.
        ⊘ Keep %far: a ret uses it outside its block or on an edge.
        ⊘ Keep %divisor: %b would have to move up with it, but may trap, touch memory or have an effect.
        ⊘ Keep %popular: The extra copies of its users would cost 2, over the saving of 1.
        ⊘ Keep %shifted: 1 costs 2 as an operand of its users, and only 1 in a register.
    "#]],
    );
}

#[test]
fn an_indirectbr_leaves_no_place_for_a_copy() {
    let ir = "
        define i32 @f(ptr %to, i32 %x) {
        entry:
          indirectbr ptr %to, [label %left, label %join]
        left:
          br label %join
        join:
          %p = phi i32 [ 25, %left ], [ 4, %entry ]
          %sum = add i32 %x, %p
          ret i32 %sum
        }";
    check(
        "spec-phis",
        ir,
        expect![[r#"
        ⊘ Keep %p: The indirectbr that ends %entry leaves no place for a copy.
    "#]],
    );
}

#[test]
fn a_critical_back_edge_is_refused_by_policy() {
    let ir = crate::outcome::on_target("Hexagon", include_str!("../cases/d95789/countdown.ll"));
    check(
        "spec-phis,spec-phis<back-edges=by-target>",
        &ir,
        expect![[r#"
        ⊘ Keep %left: The back edge from %loop would have to be split, and the new latch would not exit: the loop would no longer be rotated.
        ⊘ Keep %acc: No integer constant comes in.
        ⊘ Keep %left: The back edge from %loop would have to be split, and a target with hardware loops needs the latch to exit.
        ⊘ Keep %acc: No integer constant comes in.
    "#]],
    );
}
