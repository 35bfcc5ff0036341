use backedge_analysis::branch_weights;
use backedge_ir::sym;
use expect_test::expect;

use crate::harness::{check, check_output, run};

/// A loop with its test in the header, and no hint.
fn while_loop(attributes: &str, before_test: &str, limit: &str) -> String {
    format!(
        "
        define i32 @f(i32 %n){attributes} {{
        entry:
          br label %test
        test:
          %i = phi i32 [ 0, %entry ], [ %next, %work ]
          {before_test}
          %more = icmp slt i32 %i, {limit}
          br i1 %more, label %work, label %done
        work:
          call void @g(i32 %i)
          %next = add i32 %i, 1
          br label %test
        done:
          ret i32 %i
        }}
        declare void @g(i32)"
    )
}

#[test]
fn a_while_loop_becomes_a_guarded_do_while_and_keeps_its_hint() {
    let ir = "
        define i32 @f(i32 %n) {
        entry:
          br label %test
        test:
          %i = phi i32 [ 0, %entry ], [ %next, %work ]
          %more = icmp slt i32 %i, %n
          br i1 %more, label %work, label %done
        work:
          call void @g(i32 %i)
          %next = add i32 %i, 1
          br label %test, !llvm.loop !0
        done:
          ret i32 %i
        }
        declare void @g(i32)
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}";
    check_output(
        "loop-rotate",
        ir,
        expect![[r#"
            Close %i at the loop's exits: It is defined in the loop at %test and used after it, so those uses now go through a phi where the loop is left.
            Rotate the loop at %test: The header has size 2, within the budget of 16. A copy of it in %entry guards the loop, which now starts at %work and tests at its end.
            Split the edge %entry → %work: The guard can skip the loop, so it is no preheader. A block on its edge into the loop is.
            Split the edge %test → %done: The guard also branches to %done, so a block on this edge gives the loop a dedicated exit again.
            Merge %test into %work: Only the old latch reaches the old header now, so the two are one block.
            define i32 @f(i32 %n) {
            entry:
              %more1 = icmp slt i32 0, %n
              br i1 %more1, label %work.lr.ph, label %done

            work.lr.ph:                                       ; preds = %entry
              br label %work

            work:                                             ; preds = %work.lr.ph, %work
              %i2 = phi i32 [ 0, %work.lr.ph ], [ %next, %work ]
              call void @g(i32 %i2)
              %next = add i32 %i2, 1
              %more = icmp slt i32 %next, %n
              br i1 %more, label %work, label %test.done_crit_edge, !llvm.loop !0

            test.done_crit_edge:                              ; preds = %work
              %i.lcssa.split = phi i32 [ %next, %work ]
              br label %done

            done:                                             ; preds = %test.done_crit_edge, %entry
              %i.lcssa = phi i32 [ %i.lcssa.split, %test.done_crit_edge ], [ 0, %entry ]
              ret i32 %i.lcssa
            }
        "#]],
    );
}

#[test]
fn a_guard_that_always_enters_is_folded() {
    let ir = &while_loop("", "", "10");
    check_output(
        "loop-rotate",
        ir,
        expect![[r#"
        Close %i at the loop's exits: It is defined in the loop at %test and used after it, so those uses now go through a phi where the loop is left.
        Rotate the loop at %test: The header has size 2, within the budget of 16. A copy of it in %entry guards the loop, which now starts at %work and tests at its end.
        Fold the guard in %entry: On the first trip the test is constant: the loop at %work is always entered.
        Merge %test into %work: Only the old latch reaches the old header now, so the two are one block.
        define i32 @f(i32 %n) {
        entry:
          br label %work

        work:                                             ; preds = %entry, %work
          %i1 = phi i32 [ 0, %entry ], [ %next, %work ]
          call void @g(i32 %i1)
          %next = add i32 %i1, 1
          %more = icmp slt i32 %next, 10
          br i1 %more, label %work, label %done

        done:                                             ; preds = %work
          %i.lcssa = phi i32 [ %next, %work ]
          ret i32 %i.lcssa
        }
    "#]],
    );
}

#[test]
fn a_header_over_budget_is_not_copied() {
    let ir = &while_loop("", "", "%n");
    check(
        "loop-rotate<max-header-size=1>",
        ir,
        expect![[r#"
        Close %i at the loop's exits: It is defined in the loop at %test and used after it, so those uses now go through a phi where the loop is left.
        ⊘ Cannot rotate %test: The header has size 2, over the budget of 1.
    "#]],
    );
}

#[test]
fn minsize_forbids_the_copy() {
    let ir = &while_loop(" minsize optsize", "", "%n");
    check(
        "loop-rotate",
        ir,
        expect![[r#"
        Close %i at the loop's exits: It is defined in the loop at %test and used after it, so those uses now go through a phi where the loop is left.
        ⊘ Cannot rotate %test: Rotation copies the header, which the function's minsize attribute forbids.
    "#]],
    );
}

#[test]
fn no_header_duplication_forbids_the_copy() {
    let ir = &while_loop("", "", "%n");
    check(
        "loop-rotate<no-header-duplication>",
        ir,
        expect![[r#"
        Close %i at the loop's exits: It is defined in the loop at %test and used after it, so those uses now go through a phi where the loop is left.
        ⊘ Cannot rotate %test: Rotation copies the header, which no-header-duplication forbids.
    "#]],
    );
}

#[test]
fn vectorize_enable_overrides_the_ban() {
    let ir = "
        define i32 @f(i32 %n) {
        entry:
          br label %test
        test:
          %i = phi i32 [ 0, %entry ], [ %next, %work ]
          %more = icmp slt i32 %i, 10
          br i1 %more, label %work, label %done
        work:
          call void @g(i32 %i)
          %next = add i32 %i, 1
          br label %test, !llvm.loop !0
        done:
          ret i32 %i
        }
        declare void @g(i32)
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.vectorize.enable\", i1 true}";
    check(
        "loop-rotate<no-header-duplication>",
        ir,
        expect![[r#"
        Close %i at the loop's exits: It is defined in the loop at %test and used after it, so those uses now go through a phi where the loop is left.
        Rotate the loop at %test: The header has size 2, within the budget of 16. A copy of it in %entry guards the loop, which now starts at %work and tests at its end.
        Fold the guard in %entry: On the first trip the test is constant: the loop at %work is always entered.
        Merge %test into %work: Only the old latch reaches the old header now, so the two are one block.
    "#]],
    );
}

#[test]
fn a_convergent_call_is_not_copied() {
    let ir = &while_loop("", "call void @g(i32 0) convergent", "%n");
    check(
        "loop-rotate",
        ir,
        expect![[r#"
        Close %i at the loop's exits: It is defined in the loop at %test and used after it, so those uses now go through a phi where the loop is left.
        ⊘ Cannot rotate %test: Rotation copies the header, but a call is convergent.
    "#]],
    );
}

#[test]
fn a_cheap_latch_is_folded_even_under_minsize_and_a_second_run_does_nothing() {
    let ir = "
        define void @f(i32 %n) minsize {
        entry:
          br label %test
        test:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %more = icmp slt i32 %i, %n
          br i1 %more, label %latch, label %done
        latch:
          %next = add i32 %i, 1
          br label %test, !llvm.loop !0
        done:
          ret void
        }
        !0 = distinct !{!0, !1}
        !1 = !{!\"llvm.loop.unroll.disable\"}";
    check_output(
        "loop(loop-rotate,loop-rotate)",
        ir,
        expect![[r#"
        Fold the latch %latch into %test: It holds at most one cheap step, which can as well run before the exit test. That makes %test an exiting latch.
        ⊘ %test is already rotated: Its latch %test is an exiting block.
        ⊘ %test is already rotated: Its latch %test is an exiting block.
        define void @f(i32 %n) minsize {
        entry:
          br label %test

        test:                                             ; preds = %test, %entry
          %i = phi i32 [ 0, %entry ], [ %next, %test ]
          %more = icmp slt i32 %i, %n
          %next = add i32 %i, 1
          br i1 %more, label %test, label %done, !llvm.loop !0

        done:                                             ; preds = %test
          ret void
        }
    "#]],
    );
}

#[test]
fn a_loop_without_a_preheader_or_an_exit_test_stays() {
    let ir = "
        define void @indirect(ptr %to, i1 %c) {
        entry:
          indirectbr ptr %to, [label %test, label %end]
        test:
          br i1 %c, label %work, label %done
        work:
          call void @g()
          br label %test
        done:
          br label %end
        end:
          ret void
        }
        define void @endless() {
        entry:
          br label %loop
        loop:
          br label %loop
        }
        declare void @g()";
    check(
        "loop-rotate",
        ir,
        expect![[r#"
        ⊘ No preheader for %test: The edge from %entry cannot be moved: its indirectbr jumps to an address, which a new block would not have.
        ⊘ Cannot rotate %test: The loop has no preheader.
        ⊘ Cannot rotate %loop: The header does not end in a two-way branch that leaves the loop, so it has no exit test to move.
    "#]],
    );
}

#[test]
fn optnone_blocks_it() {
    let ir = &while_loop(" noinline optnone", "", "%n");
    check(
        "loop-rotate",
        ir,
        expect![[r#"
        ⊘ Skipped: the function is optnone: The optnone attribute tells every pass to leave the function alone. Clang adds it at -O0.
    "#]],
    );
}

#[test]
fn the_weights_are_shared_between_guard_and_latch_as_llvm_shares_them() {
    let weights_after = |stays: u32, leaves: u32, bound: &str| {
        let ir = format!(
            "
            define void @f(i32 %n) {{
            entry:
              br label %test
            test:
              %i = phi i32 [ 0, %entry ], [ %next, %work ]
              %more = icmp slt i32 %i, {bound}
              br i1 %more, label %work, label %done, !prof !{{!\"branch_weights\", i32 {stays}, i32 {leaves}}}
            work:
              %next = mul i32 %i, %n
              br label %test
            done:
              ret void
            }}"
        );
        let recording = run("loop-rotate", &ir);
        let body = recording.timelines().next().unwrap().output();
        body.blocks().filter_map(|block| branch_weights(recording.context(), body, block)).flatten().collect::<Vec<_>>()
    };
    assert_eq!(weights_after(1000, 1, "%n"), [127, 1, 127_873, 127]);
    assert_eq!(weights_after(1000, 1, "10"), [999, 1]);
    assert_eq!(weights_after(20, 100, "%n"), [20, 80, 0, 20]);
    assert_eq!(weights_after(5, 0, "%n"), [1, 0, 5, 0]);
    assert_eq!(weights_after(0, 5, "%n"), [0, 1, 0, 1]);
}

#[test]
fn a_scope_whose_declaration_is_copied_is_given_up() {
    let ir = "
        define void @f(ptr %p, ptr %q) {
        entry:
          br label %test
        test:
          call void @llvm.experimental.noalias.scope.decl(metadata !0)
          %seen = load i32, ptr %p, !alias.scope !0
          %more = icmp slt i32 %seen, 7
          br i1 %more, label %work, label %done
        work:
          store i32 %seen, ptr %q, !noalias !0
          store i32 0, ptr %q, !noalias !{!1, !3}
          br label %test
        done:
          ret void
        }
        !0 = !{!1}
        !1 = distinct !{!1, !2}
        !2 = distinct !{!2}
        !3 = distinct !{!3, !2}";
    let recording = run("loop-rotate", ir);
    let (context, body) = (recording.context(), recording.timelines().next().unwrap().output());
    let claims = body
        .blocks()
        .flat_map(|block| body.insts(block))
        .filter_map(|inst| context.attached(body[inst].attachments, sym::NOALIAS));
    assert_eq!(claims.map(|list| context.node_text(list)).collect::<Vec<_>>(), ["!{!3}"]);
}
