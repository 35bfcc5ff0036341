//! `simplifycfg`: speculation, hoisting and sinking.

use expect_test::expect;

use crate::harness::check_output;

#[test]
fn a_diamond_becomes_a_select_with_its_weights_and_without_guarded_promises() {
    let ir = r#"
        define i32 @f(i1 %c, i32 %x, ptr dereferenceable(4) align 4 %p) {
        head:
          br i1 %c, label %a, label %b, !prof !1
        a:
          %y = load i32, ptr %p, !noundef !{}
          br label %join
        b:
          %z = add nsw i32 %x, 1
          br label %join
        join:
          %r = phi i32 [ %y, %a ], [ %z, %b ]
          ret i32 %r
        }
        !1 = !{!"branch_weights", i32 3, i32 5}"#;
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Turn the branch in %head into selects: Running its arms on both paths costs 2, within the budget of 4.
        Merge %join into %head: %head always goes on to %join, and nothing else does.
        define i32 @f(i1 %c, i32 %x, ptr align 4 dereferenceable(4) %p) {
        head:
          %y = load i32, ptr %p, align 4
          %z = add nsw i32 %x, 1
          %r = select i1 %c, i32 %y, i32 %z, !prof !1
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn a_division_stays_behind_its_guard() {
    let ir = "
        define i32 @f(i1 %c, i32 %x) {
        head:
          br i1 %c, label %a, label %join
        a:
          %y = udiv i32 7, %x
          br label %join
        join:
          %r = phi i32 [ %y, %a ], [ 0, %head ]
          ret i32 %r
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the branch in %head: %y may trap or have an effect on the other path.
        define i32 @f(i1 %c, i32 %x) {
        head:
          br i1 %c, label %a, label %join

        a:                                                ; preds = %head
          %y = udiv i32 7, %x
          br label %join

        join:                                             ; preds = %a, %head
          %r = phi i32 [ %y, %a ], [ 0, %head ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn weights_keep_a_branch_that_nearly_always_skips_the_work() {
    let ir = r#"
        define i32 @f(i1 %c, i32 %x) {
        head:
          br i1 %c, label %a, label %join, !prof !0
        a:
          %y = add i32 %x, 1
          br label %join
        join:
          %r = phi i32 [ %y, %a ], [ 0, %head ]
          ret i32 %r
        }
        !0 = !{!"branch_weights", i32 1, i32 200}"#;
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the branch in %head: Its weights say that it skips the work at least 99% of the time.
        define i32 @f(i1 %c, i32 %x) {
        head:
          br i1 %c, label %a, label %join, !prof !0

        a:                                                ; preds = %head
          %y = add i32 %x, 1
          br label %join

        join:                                             ; preds = %a, %head
          %r = phi i32 [ %y, %a ], [ 0, %head ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn four_phis_are_too_many() {
    let ir = "
        define void @f(i1 %c) {
        head:
          br i1 %c, label %a, label %join
        a:
          br label %join
        join:
          %p = phi i32 [ 1, %a ], [ 0, %head ]
          %q = phi i32 [ 2, %a ], [ 0, %head ]
          %r = phi i32 [ 3, %a ], [ 0, %head ]
          %s = phi i32 [ 4, %a ], [ 0, %head ]
          %twin = phi i32 [ 4, %a ], [ 0, %head ]
          ret void
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the empty block %a: %p takes one value from %head and another through this block, so the two edges have to stay apart.
        Replace %twin with %s: The two phis take the same value on every edge.
        ⊘ Keep the branch in %head: It would take 4 selects, and the limit is 3.
        define void @f(i1 %c) {
        head:
          br i1 %c, label %a, label %join

        a:                                                ; preds = %head
          br label %join

        join:                                             ; preds = %a, %head
          %p = phi i32 [ 1, %a ], [ 0, %head ]
          %q = phi i32 [ 2, %a ], [ 0, %head ]
          %r = phi i32 [ 3, %a ], [ 0, %head ]
          %s = phi i32 [ 4, %a ], [ 0, %head ]
          ret void
        }
    "#]],
    );
}

#[test]
fn a_boolean_chain_is_left_to_the_cheaper_route() {
    let ir = "
        define i1 @f(i1 %c, i1 %d, i1 %e) {
        head:
          br i1 %c, label %a, label %join
        a:
          %x = and i1 %d, %e
          %y = or i1 %x, %c
          br label %join
        join:
          %r = phi i1 [ %y, %a ], [ false, %head ]
          ret i1 %r
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the branch in %head: %r continues a chain of boolean operations, which does better as branches that may become a switch.
        define i1 @f(i1 %c, i1 %d, i1 %e) {
        head:
          br i1 %c, label %a, label %join

        a:                                                ; preds = %head
          %x = and i1 %d, %e
          %y = or i1 %x, %c
          br label %join

        join:                                             ; preds = %a, %head
          %r = phi i1 [ %y, %a ], [ false, %head ]
          ret i1 %r
        }
    "#]],
    );
}

#[test]
fn one_instruction_is_speculated_though_the_join_has_other_edges() {
    let ir = "
        define i32 @f(i1 %c, i1 %d, i32 %x) {
        entry:
          br i1 %d, label %head, label %join
        head:
          call void @use(i32 0)
          br i1 %c, label %a, label %join
        a:
          %y = add i32 %x, 1
          br label %join
        join:
          %r = phi i32 [ %y, %a ], [ 0, %head ], [ 1, %entry ]
          ret i32 %r
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Run %a on both paths: Its work costs 1 and its selects cost 1, each within the budget of 2.
        ⊘ Keep the branch in %entry: a call may trap or have an effect on the other path.
        define i32 @f(i1 %c, i1 %d, i32 %x) {
        entry:
          br i1 %d, label %head, label %join

        head:                                             ; preds = %entry
          call void @use(i32 0)
          %y = add i32 %x, 1
          %spec.select = select i1 %c, i32 %y, i32 0
          br label %join

        join:                                             ; preds = %head, %entry
          %r = phi i32 [ 1, %entry ], [ %spec.select, %head ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn one_costly_instruction_is_not() {
    let ir = "
        define i32 @f(i1 %c, i1 %d, i32 %x) {
        entry:
          br i1 %d, label %head, label %join
        head:
          call void @use(i32 0)
          br i1 %c, label %a, label %join
        a:
          %y = udiv i32 %x, 7
          br label %join
        join:
          %r = phi i32 [ %y, %a ], [ 0, %head ], [ 1, %entry ]
          ret i32 %r
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the branch in %head: %y costs 4, over the budget of 2.
        define i32 @f(i1 %c, i1 %d, i32 %x) {
        entry:
          br i1 %d, label %head, label %join

        head:                                             ; preds = %entry
          call void @use(i32 0)
          br i1 %c, label %a, label %join

        a:                                                ; preds = %head
          %y = udiv i32 %x, 7
          br label %join

        join:                                             ; preds = %a, %head, %entry
          %r = phi i32 [ %y, %a ], [ 0, %head ], [ 1, %entry ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn a_store_over_a_store_is_speculated() {
    let ir = "
        define void @f(i1 %c, ptr %p) {
        head:
          store i32 1, ptr %p
          br i1 %c, label %a, label %join
        a:
          store i32 2, ptr %p
          br label %join
        join:
          ret void
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Run %a on both paths: What %p holds is known and may be written, so the other path can store that again.
        Merge %join into %head: %head always goes on to %join, and nothing else does.
        define void @f(i1 %c, ptr %p) {
        head:
          store i32 1, ptr %p, align 4
          %spec.store.select = select i1 %c, i32 2, i32 1
          store i32 %spec.store.select, ptr %p, align 4
          ret void
        }
    "#]],
    );
}

#[test]
fn two_returns_become_one_select() {
    let ir = "
        define i32 @f(i1 %c) {
        head:
          br i1 %c, label %a, label %b
        a:
          ret i32 1
        b:
          ret i32 2
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
            Join 2 blocks that end in ret: With one way out, the branches before it can become selects.
            Remove the branch in %head: All that is left of its successors is the same terminator; selects choose what the phis after it take.
            Merge %common.ret into %head: %head always goes on to %common.ret, and nothing else does.
            define i32 @f(i1 %c) {
            head:
              %hoisted = select i1 %c, i32 1, i32 2
              ret i32 %hoisted
            }
        "#]],
    );
}

#[test]
fn arms_that_are_wholly_alike_are_hoisted_by_default() {
    let ir = "
        define void @f(i1 %c) {
        head:
          br i1 %c, label %a, label %b
        a:
          call void @use(i32 1)
          br label %join
        b:
          call void @use(i32 1)
          br label %join
        join:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Hoist a call into %head: Every way out of %head starts by doing the same.
        Remove the branch in %head: All that is left of its successors is the same terminator; selects choose what the phis after it take.
        Merge %join into %head: %head always goes on to %join, and nothing else does.
        define void @f(i1 %c) {
        head:
          call void @use(i32 1)
          ret void
        }
    "#]],
    );
}

#[test]
fn common_code_is_hoisted_past_what_does_not_get_in_its_way() {
    let ir = "
        define void @f(i1 %c, i32 %x, ptr %p) {
        head:
          br i1 %c, label %a, label %b
        a:
          call void @use(i32 1)
          %y = add nsw i32 %x, 1
          %v = load i32, ptr %p
          call void @use(i32 %y)
          br label %join
        b:
          call void @use(i32 2)
          %z = add i32 1, %x
          %w = load i32, ptr %p
          call void @use(i32 %w)
          br label %join
        join:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg<hoist-common-insts>",
        ir,
        expect![[r#"
        Hoist %y into %head: Every way out of %head starts by doing the same.
        define void @f(i1 %c, i32 %x, ptr %p) {
        head:
          %y = add i32 %x, 1
          br i1 %c, label %a, label %b

        a:                                                ; preds = %head
          call void @use(i32 1)
          %v = load i32, ptr %p, align 4
          call void @use(i32 %y)
          br label %join

        b:                                                ; preds = %head
          call void @use(i32 2)
          %w = load i32, ptr %p, align 4
          call void @use(i32 %w)
          br label %join

        join:                                             ; preds = %b, %a
          ret void
        }
    "#]],
    );
}

#[test]
fn common_code_is_sunk_with_one_phi() {
    let ir = "
        define void @f(i1 %c, i1 %d, i32 %x) {
        entry:
          br i1 %d, label %head, label %join
        head:
          br i1 %c, label %a, label %b
        a:
          %y = mul i32 %x, 3
          call void @use(i32 %y)
          br label %join
        b:
          %z = mul i32 %x, 5
          call void @use(i32 %z)
          br label %join
        join:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg<sink-common-insts>",
        ir,
        expect![[r#"
            Gather 2 jumps to %join: Their blocks end alike, but another edge leads there too, so the common code needs a block of its own.
            Sink a call into %join.sink.split: Every block that jumps there ends by doing the same, and at most one operand needs a phi.
            Sink %y into %join.sink.split: Every block that jumps there ends by doing the same, and at most one operand needs a phi.
            Remove the branch in %head: All that is left of its successors is the same terminator; selects choose what the phis after it take.
            Merge %join.sink.split into %head: %head always goes on to %join.sink.split, and nothing else does.
            define void @f(i1 %c, i1 %d, i32 %x) {
            entry:
              br i1 %d, label %head, label %join

            head:                                             ; preds = %entry
              %hoisted = select i1 %c, i32 3, i32 5
              %y = mul i32 %x, %hoisted
              call void @use(i32 %y)
              br label %join

            join:                                             ; preds = %head, %entry
              ret void
            }
        "#]],
    );
}

#[test]
fn sinking_does_not_pay_for_two_phis() {
    let ir = "
        define void @f(i1 %c, ptr %p, ptr %q) {
        head:
          br i1 %c, label %a, label %b
        a:
          store i32 1, ptr %p
          br label %join
        b:
          store i32 2, ptr %q
          br label %join
        join:
          ret void
        }";
    check_output(
        "simplifycfg<sink-common-insts>",
        ir,
        expect![[r#"
        ⊘ Do not sink a store: Every block that jumps to %join ends alike, but 2 operands would need a phi, and the limit is 1.
        define void @f(i1 %c, ptr %p, ptr %q) {
        head:
          br i1 %c, label %a, label %b

        a:                                                ; preds = %head
          store i32 1, ptr %p, align 4
          br label %join

        b:                                                ; preds = %head
          store i32 2, ptr %q, align 4
          br label %join

        join:                                             ; preds = %b, %a
          ret void
        }
    "#]],
    );
}

#[test]
fn a_load_is_not_speculated_on_a_promise_from_behind_the_branch() {
    let ir = "
        define i64 @f(i1 %c, ptr align 8 dereferenceable(8) %p) {
        head:
          br i1 %c, label %a, label %join
        a:
          %q = load ptr, ptr %p, !dereferenceable !{i64 8}, !align !{i64 8}
          %v = load i64, ptr %q
          br label %join
        join:
          %r = phi i64 [ %v, %a ], [ 0, %head ]
          ret i64 %r
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Keep the branch in %head: %v may trap or have an effect on the other path.
        define i64 @f(i1 %c, ptr align 8 dereferenceable(8) %p) {
        head:
          br i1 %c, label %a, label %join

        a:                                                ; preds = %head
          %q = load ptr, ptr %p, align 8, !dereferenceable !{i64 8}, !align !{i64 8}
          %v = load i64, ptr %q, align 4
          br label %join

        join:                                             ; preds = %a, %head
          %r = phi i64 [ %v, %a ], [ 0, %head ]
          ret i64 %r
        }
    "#]],
    );
}

#[test]
fn a_swifterror_argument_gets_no_phi() {
    let ir = "
        define void @f(i1 %c, ptr swifterror %p, ptr %q) {
        head:
          br i1 %c, label %a, label %b
        a:
          store ptr null, ptr %p
          br label %join
        b:
          store ptr null, ptr %q
          br label %join
        join:
          ret void
        }";
    check_output(
        "simplifycfg<sink-common-insts>",
        ir,
        expect![[r#"
        define void @f(i1 %c, ptr swifterror %p, ptr %q) {
        head:
          br i1 %c, label %a, label %b

        a:                                                ; preds = %head
          store ptr null, ptr %p, align 8
          br label %join

        b:                                                ; preds = %head
          store ptr null, ptr %q, align 8
          br label %join

        join:                                             ; preds = %b, %a
          ret void
        }
    "#]],
    );
}

#[test]
fn a_convergence_token_stays_first_in_its_block() {
    let ir = "
        declare token @llvm.experimental.convergence.anchor()
        define void @f() convergent {
        head:
          call void @use(i32 1)
          br label %next
        next:
          %t = call token @llvm.experimental.convergence.anchor()
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        ⊘ Cannot merge %next: It starts with a call that makes a token, and a convergence token has to come first in its block.
        define void @f() convergent {
        head:
          call void @use(i32 1)
          br label %next

        next:                                             ; preds = %head
          %t = call token @llvm.experimental.convergence.anchor()
          ret void
        }
    "#]],
    );
}
