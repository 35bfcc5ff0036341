use expect_test::expect;

use crate::{
    harness::{check, check_output},
    outcome::{loops_of, on_target, optimised},
};

/// `%test` is known on the way from `%left`, and holds `work`.
fn diamond(work: &str) -> String {
    format!(
        "define i32 @f(i1 %c, i32 %x) {{
        entry:
          br i1 %c, label %left, label %test
        left:
          call void @g()
          br label %test
        test:
          %p = phi i32 [ 0, %left ], [ %x, %entry ]
          %sum = add i32 %p, %x
          {work}
          %zero = icmp eq i32 %p, 0
          br i1 %zero, label %yes, label %no
        yes:
          ret i32 %sum
        no:
          ret i32 7
        }}
        declare void @g()"
    )
}

#[test]
fn a_constant_phi_input_is_threaded_and_ssa_is_repaired() {
    check_output(
        "jump-threading",
        &diamond(""),
        expect![[r#"
        Thread %left through %test to %yes: Coming from %left, %test always goes on to %yes, so this path gets a copy of it without the test. The copy costs 2, within the budget of 6.
        Merge %left and %test.thread: %left always goes on to %test.thread, and nothing else does.
        define i32 @f(i1 %c, i32 %x) {
        entry:
          br i1 %c, label %test.thread, label %test

        test.thread:                                      ; preds = %entry
          call void @g()
          br label %yes

        test:                                             ; preds = %entry
          %p = phi i32 [ %x, %entry ]
          %sum = add i32 %p, %x
          %zero = icmp eq i32 %p, 0
          br i1 %zero, label %yes, label %no

        yes:                                              ; preds = %test.thread, %test
          %sum1 = phi i32 [ %sum, %test ], [ %x, %test.thread ]
          ret i32 %sum1

        no:                                               ; preds = %test
          ret i32 7
        }
    "#]],
    );
}

#[test]
fn the_budget_has_room_for_one_call_and_no_more() {
    check(
        "jump-threading",
        &diamond("call void @g()"),
        expect![[r#"
        Thread %left through %test to %yes: Coming from %left, %test always goes on to %yes, so this path gets a copy of it without the test. The copy costs 6, within the budget of 6.
        Merge %left and %test.thread: %left always goes on to %test.thread, and nothing else does.
    "#]],
    );
    check(
        "jump-threading",
        &diamond("call void @g()\n%more = mul i32 %x, %x"),
        expect![[r#"
        ⊘ Do not copy %test: A copy could skip a test, but it would cost 7, over the budget of 6.
    "#]],
    );
    check(
        "jump-threading<threshold=1>",
        &diamond(""),
        expect![[r#"
        ⊘ Do not copy %test: A copy could skip a test, but it would cost 2, over the budget of 1.
    "#]],
    );
}

#[test]
fn what_may_not_be_copied_is_not() {
    check(
        "jump-threading",
        &diamond("call void @g() convergent"),
        expect![[r#"
        ⊘ Cannot copy %test: A copy could skip a test, but a call is convergent.
    "#]],
    );
    check(
        "jump-threading",
        &diamond(&"freeze i32 %x\n".repeat(90)),
        expect![[r#"
        ⊘ Do not copy %test: A copy could skip a test, but the block has over 86 phis and instructions.
    "#]],
    );
}

#[test]
fn a_divergent_target_is_left_alone() {
    check(
        "jump-threading",
        &on_target("AMDGPU gfx900", &diamond("")),
        expect![[r#"
        ⊘ Skipped: branches diverge on this target: Threads in lockstep run both sides of a branch, so copying a block to skip a test only adds work.
    "#]],
    );
}

#[test]
fn a_range_on_one_edge_settles_a_later_test() {
    let ir = "
        define void @f(i32 %x) {
        entry:
          %small = icmp ult i32 %x, 4
          br i1 %small, label %test, label %other
        other:
          call void @g(i32 0)
          br label %test
        test:
          %shifted = add i32 %x, 10
          %fits = icmp ult i32 %shifted, 20
          br i1 %fits, label %yes, label %no
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)";
    check(
        "jump-threading",
        ir,
        expect![[r#"
        Thread %entry through %test to %yes: Coming from %entry, %test always goes on to %yes, so this path gets a copy of it without the test. The copy costs 2, within the budget of 6.
        Merge %other and %test: %other always goes on to %test, and nothing else does.
        Remove the empty block %test.thread: It only jumps to %yes, so its predecessors can go there themselves.
    "#]],
    );
}

#[test]
fn a_switch_is_threaded_for_the_most_paths_first() {
    let ir = "
        define void @f(i32 %x) {
        entry:
          switch i32 %x, label %test [ i32 1, label %one i32 2, label %two i32 3, label %three ]
        one:
          call void @g(i32 3)
          br label %test
        two:
          call void @g(i32 4)
          br label %test
        three:
          call void @g(i32 5)
          br label %test
        test:
          switch i32 %x, label %no [ i32 2, label %yes i32 3, label %yes i32 9, label %yes ]
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)";
    check(
        "jump-threading",
        ir,
        expect![[r#"
        Thread 2 paths through %test to %yes: Coming from %two and the others, %test always goes on to %yes, so they share a copy of it without the test. The copy costs 0, within the budget of 6.
        Thread %one through %test to %no: Coming from %one, %test always goes on to %no, so this path gets a copy of it without the test. The copy costs 0, within the budget of 6.
        Merge %one and %test.thread1: %one always goes on to %test.thread1, and nothing else does.
        Remove the empty block %test.thread: It only jumps to %yes, so its predecessors can go there themselves.
    "#]],
    );
}

#[test]
fn an_earlier_branch_implies_a_later_one() {
    let ir = "
        define void @f(i32 %x, i32 %y) {
        entry:
          %less = icmp slt i32 %x, %y
          br i1 %less, label %test, label %no
        test:
          %at.most = icmp sle i32 %x, %y
          br i1 %at.most, label %yes, label %no
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)";
    check(
        "jump-threading",
        ir,
        expect![[r#"
            Fold the branch in %test: The branch in %entry has already settled %at.most, so it always goes to %yes.
            Merge %test and %yes: %test always goes on to %yes, and nothing else does.
        "#]],
    );
}

#[test]
fn an_assumption_and_a_load_settle_tests() {
    let ir = "
        define void @f(i32 %x, ptr %p) {
        entry:
          %big = icmp sgt i32 %x, 9
          call void @llvm.assume(i1 %big)
          %v = load i32, ptr %p
          %positive = icmp sgt i32 %x, 0
          br i1 %positive, label %test, label %no
        test:
          %null = icmp eq ptr %p, null
          br i1 %null, label %no, label %yes
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)
        declare void @llvm.assume(i1)";
    check(
        "jump-threading",
        ir,
        expect![[r#"
        Fold the branch in %entry: What is known of %x here settles %positive, so it always goes to %test.
        Merge %entry and %test: %entry always goes on to %test, and nothing else does.
        Fold the branch in %entry: What is known of %p here settles %null, so it always goes to %yes.
        Merge %entry and %yes: %entry always goes on to %yes, and nothing else does.
        Delete the unreachable block %no: No edge leads to it any more.
    "#]],
    );
}

#[test]
fn a_frozen_value_with_other_uses_is_not_known_from_a_range() {
    let ir = "
        define void @f(i1 %c, i32 %x) {
        entry:
          %bit = lshr exact i32 %x, 31
          %big = lshr i32 %bit, 1
          br i1 %c, label %left, label %test
        left:
          call void @g(i32 0)
          br label %test
        test:
          %p = phi i32 [ %big, %left ], [ %x, %entry ]
          %frozen = freeze i32 %p
          call void @g(i32 %frozen)
          switch i32 %frozen, label %no [ i32 0, label %yes ]
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)";
    check("jump-threading", ir, expect![[""]]);
}

#[test]
fn a_branch_on_a_phi_is_copied_into_a_predecessor() {
    let ir = "
        define void @f(i1 %c, i1 %a, i1 %b) {
        entry:
          br i1 %c, label %left, label %test
        left:
          call void @g(i32 0)
          br label %test
        test:
          %p = phi i1 [ %a, %left ], [ %b, %entry ]
          br i1 %p, label %yes, label %no
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)";
    check(
        "jump-threading",
        ir,
        expect![[r#"
        Copy %test into %left: It branches on the phi %p, so the copy can test the value from %left directly. The copy costs 0, within the budget of 6.
    "#]],
    );
}

#[test]
fn a_branch_on_an_xor_is_copied_where_one_side_is_known() {
    let ir = "
        define void @f(i1 %c, i1 %a, i1 %b) {
        entry:
          br i1 %c, label %left, label %test
        left:
          call void @g(i32 0)
          br label %test
        test:
          %p = phi i1 [ false, %left ], [ %b, %entry ]
          %differ = xor i1 %p, %a
          br i1 %differ, label %yes, label %no
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)";
    check(
        "jump-threading",
        ir,
        expect![[r#"
        Copy %test for %left: It branches on an xor, of which %p is known on this path, so the copy tests only the other side. The copy costs 1, within the budget of 6.
    "#]],
    );
}

#[test]
fn a_path_is_threaded_through_two_blocks() {
    let ir = "
        define void @f(i1 %c, i1 %d, i32 %x) {
        entry:
          br i1 %c, label %left, label %middle
        left:
          call void @g(i32 0)
          br label %middle
        middle:
          %p = phi i32 [ 0, %left ], [ %x, %entry ]
          br i1 %d, label %test, label %no
        test:
          %zero = icmp eq i32 %p, 0
          br i1 %zero, label %yes, label %no
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)";
    check(
        "jump-threading",
        ir,
        expect![[r#"
        Copy %middle for %left: Coming from %left through %middle, the branch in %test is known, and this path has to be apart before it can be threaded. Both copies cost 1, within the budget of 6.
        Thread %left through %test to %yes: Coming from %left, %test always goes on to %yes, so this path gets a copy of it without the test. The copy costs 1, within the budget of 6.
        Remove the empty block %test.thread: It only jumps to %yes, so its predecessors can go there themselves.
    "#]],
    );
}

#[test]
fn a_select_that_feeds_the_test_becomes_a_branch_on_its_frozen_condition() {
    let ir = "
        define void @f(i1 %c, i1 %d, i32 %x) {
        entry:
          br i1 %c, label %left, label %test
        left:
          %s = select i1 %d, i32 0, i32 %x
          br label %test
        test:
          %p = phi i32 [ %s, %left ], [ %x, %entry ]
          %zero = icmp eq i32 %p, 0
          br i1 %zero, label %yes, label %no
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)";
    check_output(
        "jump-threading",
        ir,
        expect![[r#"
        Turn %s into a branch: It feeds the test in %test, which may be known for one of its arms, and only an edge can be threaded.
        Thread %select.unfold through %test to %yes: Coming from %select.unfold, %test always goes on to %yes, so this path gets a copy of it without the test. The copy costs 1, within the budget of 6.
        Remove the empty block %select.unfold: It only jumps to %test.thread, so its predecessors can go there themselves.
        Remove the empty block %test.thread: It only jumps to %yes, so its predecessors can go there themselves.
        define void @f(i1 %c, i1 %d, i32 %x) {
        entry:
          br i1 %c, label %left, label %test

        left:                                             ; preds = %entry
          %d.fr = freeze i1 %d
          br i1 %d.fr, label %yes, label %test

        test:                                             ; preds = %left, %entry
          %p = phi i32 [ %x, %left ], [ %x, %entry ]
          %zero = icmp eq i32 %p, 0
          br i1 %zero, label %yes, label %no

        yes:                                              ; preds = %left, %test
          call void @g(i32 1)
          ret void

        no:                                               ; preds = %test
          call void @g(i32 2)
          ret void
        }
    "#]],
    );
}

#[test]
fn a_select_on_a_phi_becomes_a_branch() {
    let ir = "
        define i32 @f(i1 %c, i1 %d, i32 %x) {
        entry:
          br i1 %c, label %left, label %join
        left:
          call void @g()
          br label %join
        join:
          %p = phi i1 [ true, %left ], [ %d, %entry ]
          %s = select i1 %p, i32 1, i32 %x
          ret i32 %s
        }
        declare void @g()";
    check(
        "jump-threading",
        ir,
        expect![[r#"
        Turn %s into a branch: Its condition is known on the paths that bring %p a constant, and only a branch can be threaded.
        Thread %left through %join to %select.unfold: Coming from %left, %join always goes on to %select.unfold, so this path gets a copy of it without the test. The copy costs 0, within the budget of 6.
        ⊘ Keep the empty block %select.unfold: %s takes one value from %join and another through this block, so the two edges have to stay apart.
        Merge %left and %join.thread: %left always goes on to %join.thread, and nothing else does.
    "#]],
    );
}

#[test]
fn a_stored_value_reaches_the_test_of_its_load() {
    let ir = "
        define void @f(i1 %c, ptr %p) {
        entry:
          br i1 %c, label %left, label %test
        left:
          store i32 0, ptr %p
          br label %test
        test:
          %v = load i32, ptr %p
          %zero = icmp eq i32 %v, 0
          br i1 %zero, label %yes, label %no
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)";
    check_output(
        "jump-threading",
        ir,
        expect![[r#"
            Replace %v with a phi: 1 of the 2 edges into its block have just loaded or stored that value, so the test of it may be known there.
            Thread %left through %test to %yes: Coming from %left, %test always goes on to %yes, so this path gets a copy of it without the test. The copy costs 1, within the budget of 6.
            Merge %test.reload and %test: %test.reload always goes on to %test, and nothing else does.
            Merge %left and %test.thread: %left always goes on to %test.thread, and nothing else does.
            define void @f(i1 %c, ptr %p) {
            entry:
              br i1 %c, label %test.thread, label %test

            test.thread:                                      ; preds = %entry
              store i32 0, ptr %p, align 4
              br label %yes

            test:                                             ; preds = %entry
              %v.pr = load i32, ptr %p, align 4
              %zero = icmp eq i32 %v.pr, 0
              br i1 %zero, label %yes, label %no

            yes:                                              ; preds = %test.thread, %test
              call void @g(i32 1)
              ret void

            no:                                               ; preds = %test
              call void @g(i32 2)
              ret void
            }
        "#]],
    );
}

#[test]
fn an_edge_of_an_indirectbr_is_not_threaded() {
    let ir = "
        define void @f(ptr %to, i32 %x) {
        entry:
          indirectbr ptr %to, [label %test, label %other]
        other:
          call void @g(i32 0)
          br label %test
        test:
          %p = phi i32 [ 0, %entry ], [ %x, %other ]
          %zero = icmp eq i32 %p, 0
          br i1 %zero, label %yes, label %no
        yes:
          call void @g(i32 1)
          ret void
        no:
          call void @g(i32 2)
          ret void
        }
        declare void @g(i32)";
    check(
        "jump-threading",
        ir,
        expect![[r#"
        ⊘ Cannot thread %entry through %test: The indirectbr in %entry jumps to the address of %test, which a copy would not have.
    "#]],
    );
}

#[test]
fn each_header_policy_gives_its_reason() {
    let ir = include_str!("../cases/d36404/drain.ll");
    check(
        "jump-threading",
        ir,
        expect![[r#"
            ⊘ Do not thread %top through %bottom: Coming from %top, %bottom always goes on to %top. But that is a loop header, and one more edge to it would be a second latch or a second way in.
        "#]],
    );
    check(
        "jump-threading<into-loop-headers=from-outside>",
        ir,
        expect![[r#"
            ⊘ Do not thread %top through %bottom: Coming from %top, %bottom always goes on to %top. But %top is inside that loop, so the copy would be a second latch.
        "#]],
    );
    check(
        "jump-threading<into-loop-headers=by-target>",
        &on_target("Hexagon", ir),
        expect![[r#"
            ⊘ Do not thread %top through %bottom: Coming from %top, %bottom always goes on to %top. But that is a loop header, and a target with hardware loops needs its loops countable.
        "#]],
    );
    check(
        "jump-threading",
        include_str!("../cases/d36404/alternate.ll"),
        expect![[r#"
        ⊘ Do not thread across %pick: Its branch is known on a way in, but it is a loop header: a path round it could enter the loop at a second block.
    "#]],
    );
}

fn loops_of_report(name: &str) -> Option<String> {
    Some(loops_of(&crate::reports::after_report(name)?))
}

#[test]
fn the_reported_faults_do_not_happen() {
    let Some(alternate) = loops_of_report("irreducible-after-header-threading") else { return };
    expect![[r#"
        1 blocks
        5 blocks
        loop %pick: latch %left and %right, not rotated, no hint
    "#]]
    .assert_eq(&alternate);
    expect![[r#"
        4 blocks
        loop %test: latch %work, not rotated, unroll.count=4
    "#]]
    .assert_eq(&loops_of_report("loop-hint-lost-on-threaded-latch").unwrap());
    expect![[r#"
        3 blocks
        loop %work: latch %work, rotated, no hint
        4 blocks
        loop %test: latch %work, not rotated, no hint
    "#]]
    .assert_eq(&loops_of_report("loop-left-unrotated").unwrap());
}

#[test]
fn a_select_that_feeds_a_header_stays_so_that_the_loop_keeps_one_latch() {
    let ir = "
        define void @f(i1 %d) {
        entry:
          br label %test
        test:
          %going = phi i32 [ 1, %entry ], [ %next, %work ]
          %stop = icmp eq i32 %going, 0
          br i1 %stop, label %done, label %work
        work:
          %next = select i1 %d, i32 %going, i32 0
          br label %test
        done:
          ret void
        }";
    check(
        "jump-threading",
        ir,
        expect![[r#"
        ⊘ Keep the select %next: It feeds the test in %test, but as a branch it would add an edge to that loop header, which is not threaded across.
        ⊘ Do not thread across %test: Its branch is known on a way in, but it is a loop header: a path round it could enter the loop at a second block.
    "#]],
    );
}

#[test]
fn a_header_that_appears_when_a_second_entry_goes_is_not_threaded_across() {
    let ir = "
        define void @f(i32 %x, i1 %c) {
        entry:
          br i1 false, label %again, label %test
        again:
          call void @g(i32 0)
          br label %test
        test:
          %p = phi i32 [ 1, %entry ], [ %x, %again ]
          %one = icmp eq i32 %p, 1
          br i1 %one, label %work, label %latch
        work:
          call void @g(i32 1)
          br label %latch
        latch:
          br i1 %c, label %again, label %exit
        exit:
          ret void
        }
        declare void @g(i32)";
    assert!(loops_of(ir).contains("irreducible"));
    let loops = loops_of(&optimised("jump-threading", ir));
    assert!(loops.contains("loop %test:") && !loops.contains("irreducible"), "{loops}");
}
