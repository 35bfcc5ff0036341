//! `loop-unroll-full` and `loop-unroll`.

use backedge_check::{Effort, Verdict, check_modules};
use backedge_verify::read_verified;
use expect_test::expect;

use crate::{
    harness::{check, check_output, output, run},
    outcome::{loops_of, on_target},
};

/// A rotated loop in which `%i` counts from 0 up to `limit`. `body` has one block and may start with phis.
fn counting(limit: &str, body: &str, hint: &str) -> String {
    let (attachment, nodes) = match hint {
        "" => ("", String::new()),
        _ => (", !llvm.loop !0", format!("!0 = distinct !{{!0, {hint}}}")),
    };
    format!(
        "define void @f(ptr %p, i32 %n) {{
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          {body}
          %next = add nuw nsw i32 %i, 1
          %more = icmp ult i32 %next, {limit}
          br i1 %more, label %loop, label %done{attachment}
        done:
          ret void
        }}
        declare void @use(i32)
        declare void @once() noduplicate
        declare void @barrier() convergent
        {nodes}"
    )
}

const STORE: &str = "store volatile i32 %i, ptr %p";

fn count(copies: u32) -> String {
    format!(r#"!{{!"llvm.loop.unroll.count", i32 {copies}}}"#)
}

#[test]
fn a_short_loop_becomes_straight_code() {
    check_output(
        "loop-unroll-full",
        &counting("3", STORE, r#"!{!"llvm.loop.mustprogress"}"#),
        expect![[r#"
        Copy the body of %loop for 3 trips: The loop makes exactly 3. All of them together have size 8, below the threshold of 150.
        Remove exit tests from the copies of %loop: By the trip count, the loop cannot end at 2 of them.
        Cut the back edge %loop.2 → %loop: Every trip has a copy of its own now, so control never comes round.
        Join the copies of %loop: Where one trip always runs into the next, they need no branch between them.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %i.
        define void @f(ptr %p, i32 %n) {
        entry:
          br label %loop

        loop:                                             ; preds = %entry
          store volatile i32 0, ptr %p, align 4
          store volatile i32 1, ptr %p, align 4
          store volatile i32 2, ptr %p, align 4
          ret void
        }
    "#]],
    );
}

#[test]
fn the_threshold_goes_by_level_and_size_attributes() {
    let ir = counting("100", STORE, "");
    check(
        "loop-unroll-full<O2>",
        &ir,
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its 100 trips together would have size 202, which is not below the threshold of 150.
    "#]],
    );
    assert_eq!(output(&run("loop-unroll-full<O3>", &ir)).matches("store").count(), 100);
    check(
        "loop-unroll-full<O3;full-unroll-max=50>",
        &ir,
        expect![[r#"
        ⊘ Do not unroll %loop fully: It makes 100 trips, and full-unroll-max is 50.
    "#]],
    );
    check(
        "loop-unroll<partial>",
        &counting("3", STORE, "").replace("%n) {", "%n) optsize {"),
        expect![[r#"
        Copy the body of %loop for 3 trips: With each trip's constants folded they cost 3 instead of 12, and for that saving the threshold is 5.
        Remove exit tests from the copies of %loop: By the trip count, the loop cannot end at 2 of them.
        Cut the back edge %loop.2 → %loop: Every trip has a copy of its own now, so control never comes round.
        Join the copies of %loop: Where one trip always runs into the next, they need no branch between them.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %i.
    "#]],
    );
}

#[test]
fn what_would_fold_raises_the_threshold() {
    let chain: String = (0..20).map(|link| format!("%v{} = mul i32 %v{link}, 3\n", link + 1)).collect();
    let body = |source: &str| {
        format!(
            "%at = getelementptr [8 x i32], ptr {source}, i32 0, i32 %i
            %v0 = load i32, ptr %at
            {chain} store volatile i32 %v20, ptr %p"
        )
    };
    let table = "@table = constant [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6]";
    check(
        "loop-unroll-full",
        &(counting("8", &body("@table"), "") + table),
        expect![[r#"
        Copy the body of %loop for 8 trips: With each trip's constants folded they cost 8 instead of 208, and for that saving the threshold is 600.
        Remove exit tests from the copies of %loop: By the trip count, the loop cannot end at 7 of them.
        Cut the back edge %loop.7 → %loop: Every trip has a copy of its own now, so control never comes round.
        Join the copies of %loop: Where one trip always runs into the next, they need no branch between them.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %i.
    "#]],
    );
    check(
        "loop-unroll-full",
        &counting("8", &body("%p"), ""),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its 8 trips together would have size 194, which is not below the threshold of 150.
    "#]],
    );
}

#[test]
fn a_side_exit_stays_in_every_copy() {
    let ir = "
        define i32 @f(i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %square = mul i32 %i, %i
          %found = icmp eq i32 %square, %n
          br i1 %found, label %done, label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ne i32 %next, 3
          br i1 %more, label %loop, label %done
        done:
          %root = phi i32 [ %i, %loop ], [ -1, %latch ]
          ret i32 %root
        }";
    check_output(
        "loop-unroll-full",
        ir,
        expect![[r#"
        Copy the body of %loop for 3 trips: The loop makes at most 3. All of them together have size 14, below the threshold of 150.
        Remove exit tests from the copies of %loop: By the trip count, the loop cannot end at 2 of them.
        Cut the back edge %latch.2 → %loop: Every trip has a copy of its own now, so control never comes round.
        Join the copies of %loop: Where one trip always runs into the next, they need no branch between them.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %i.
        define i32 @f(i32 %n) {
        entry:
          br label %loop

        loop:                                             ; preds = %entry
          %found = icmp eq i32 0, %n
          br i1 %found, label %done, label %latch

        latch:                                            ; preds = %loop
          %found.1 = icmp eq i32 1, %n
          br i1 %found.1, label %done, label %latch.1

        latch.1:                                          ; preds = %latch
          %found.2 = icmp eq i32 4, %n
          br i1 %found.2, label %done, label %latch.2

        latch.2:                                          ; preds = %latch.1
          br label %done

        done:                                             ; preds = %latch.2, %latch.1, %latch, %loop
          %root = phi i32 [ 0, %loop ], [ 2, %latch.1 ], [ 1, %latch ], [ -1, %latch.2 ]
          ret i32 %root
        }
    "#]],
    );
}

#[test]
fn a_small_maximum_serves_where_that_is_allowed() {
    let ir = counting("%few", STORE, "").replacen("br label", "%few = and i32 %n, 3\n br label", 1);
    check(
        "loop-unroll-full",
        &ir,
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its trip count is not a known constant.
    "#]],
    );
    check(
        "loop-unroll<upperbound>",
        &ir,
        expect![[r#"
        Copy the body of %loop for 3 trips: The loop makes at most 3. All of them together have size 8, below the threshold of 150.
        Cut the back edge %loop.2 → %loop: Every trip has a copy of its own now, so control never comes round.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %i.
    "#]],
    );
}

#[test]
fn the_copies_of_an_inner_loop_are_visited_again() {
    let ir = r#"
        define void @f(ptr %p) {
        entry:
          br label %outer
        outer:
          %i = phi i32 [ 1, %entry ], [ %i.next, %latch ]
          br label %inner
        inner:
          %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
          store volatile i32 %j, ptr %p
          %j.next = add i32 %j, 1
          %again = icmp ne i32 %j.next, %i
          br i1 %again, label %inner, label %latch, !llvm.loop !0
        latch:
          %i.next = add i32 %i, 1
          %more = icmp ne i32 %i.next, 4
          br i1 %more, label %outer, label %done
        done:
          ret void
        }
        !0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}"#;
    let result = output(&run("loop-unroll-full", ir));
    assert!(result.matches("store").count() == 6 && !loops_of(&result).contains("loop"), "{result}");
}

#[test]
fn a_phi_that_settles_is_peeled_away() {
    let body = "%previous = phi i32 [ 0, %entry ], [ %n, %loop ]\n store volatile i32 %previous, ptr %p";
    check_output(
        "loop-unroll-full",
        &counting("%n", body, ""),
        expect![[r#"
        Peel the first trip off %loop: %previous no longer changes after trip 1. The loop's hint becomes peeled.count=1.
        Give %loop a dedicated exit before %done: %done is also reached from %loop.peel, outside the loop, so code put there would run even when the loop did not.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %next.peel.
        define void @f(ptr %p, i32 %n) {
        entry:
          br label %loop.peel.begin

        loop.peel.begin:                                  ; preds = %entry
          br label %loop.peel

        loop.peel:                                        ; preds = %loop.peel.begin
          store volatile i32 0, ptr %p, align 4
          %more.peel = icmp ult i32 1, %n
          br i1 %more.peel, label %loop.peel.next, label %done

        loop.peel.next:                                   ; preds = %loop.peel
          br label %loop.peel.next1

        loop.peel.next1:                                  ; preds = %loop.peel.next
          br label %loop.peel.newph

        loop.peel.newph:                                  ; preds = %loop.peel.next1
          br label %loop

        loop:                                             ; preds = %loop.peel.newph, %loop
          %i = phi i32 [ 1, %loop.peel.newph ], [ %next, %loop ]
          store volatile i32 %n, ptr %p, align 4
          %next = add nuw nsw i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %done.loopexit, !llvm.loop !3

        done.loopexit:                                    ; preds = %loop
          br label %done

        done:                                             ; preds = %done.loopexit, %loop.peel
          ret void
        }
    "#]],
    );
    check(
        "loop-unroll-full<no-peeling>",
        &counting("%n", body, ""),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its trip count is not a known constant.
    "#]],
    );
    check(
        "loop-unroll-full",
        &counting("%n", body, r#"!{!"llvm.loop.peeled.count", i32 7}"#),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its trip count is not a known constant.
    "#]],
    );
}

#[test]
fn a_test_of_the_first_trips_is_peeled_away() {
    let body = "%early = icmp slt i32 %i, 2\n %v = select i1 %early, i32 7, i32 %n\n store volatile i32 %v, ptr %p";
    check(
        "loop-unroll-full",
        &counting("%n", body, ""),
        expect![[r#"
        Peel the first trip off %loop: %early always comes out the same way after trip 2.
        Peel another trip off %loop: This is trip 2 of the 2 to be peeled. The loop's hint becomes peeled.count=2.
        Give %loop a dedicated exit before %done: %done is also reached from %loop.peel, outside the loop, so code put there would run even when the loop did not.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %early.peel.
        Fold %early to false: %i is {2,+,1}<nuw><nsw><%loop>, so the comparison comes out the same on every trip that reaches it.
    "#]],
    );
    assert!(!output(&run("loop-unroll-full,instsimplify", &counting("%n", body, ""))).contains("select"));
}

#[test]
fn a_load_behind_a_check_is_peeled_once() {
    let ir = "
        define void @f(ptr %p, i1 %ok, i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          br i1 %ok, label %latch, label %fail
        latch:
          %length = load i32, ptr %p
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %length
          br i1 %more, label %loop, label %done
        fail:
          unreachable
        done:
          ret void
        }";
    check(
        "loop-unroll-full",
        ir,
        expect![[r#"
        Peel the first trip off %loop: Once %length has run, its address is known to be valid, so it can be hoisted along with the exit test that needs it. The loop's hint becomes peeled.count=1.
        Give %loop a dedicated exit before %fail: %fail is also reached from %loop.peel, outside the loop, so code put there would run even when the loop did not.
        Give %loop a dedicated exit before %done: %done is also reached from %latch.peel, outside the loop, so code put there would run even when the loop did not.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %next.peel.
        Mark %next as nuw: Within the counter's range it never wraps that way.
    "#]],
    );
}

#[test]
fn a_profile_of_few_trips_is_peeled() {
    let ir =
        counting("%n", STORE, "").replace("%n) {", "%n) !prof !1 {").replace("label %done", "label %done, !prof !2")
            + r#"!1 = !{!"function_entry_count", i64 10}
             !2 = !{!"branch_weights", i32 10, i32 10}"#;
    check(
        "loop-unroll",
        &ir,
        expect![[r#"
        Peel the first trip off %loop: By its branch weights, the loop usually ends with trip 2.
        Peel another trip off %loop: This is trip 2 of the 2 to be peeled. The loop's hint becomes peeled.count=2.
        Give %loop a dedicated exit before %done: %done is also reached from %loop.peel, outside the loop, so code put there would run even when the loop did not.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %next.peel.
    "#]],
    );
    check(
        "loop-unroll<no-profile-peeling;runtime>",
        &ir,
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its trip count is not a known constant.
        ⊘ Do not unroll %loop in part: With no more than about 2 trips, most would run in the remainder loop.
    "#]],
    );
}

#[test]
fn a_constant_count_is_divided_evenly() {
    check_output(
        "loop-unroll<partial>",
        &counting("1006", STORE, &count(2)),
        expect![[r#"
        Copy the body of %loop for 2 trips: The loop's hint asks for that. Each copy keeps its exit tests for now. The loop's hint becomes unroll.disable.
        Remove exit tests from the copies of %loop: By the trip count, the loop cannot end at 1 of them.
        Join the copies of %loop: Where one trip always runs into the next, they need no branch between them.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %next.1.
        define void @f(ptr %p, i32 %n) {
        entry:
          br label %loop

        loop:                                             ; preds = %loop, %entry
          %i = phi i32 [ 0, %entry ], [ %next.1, %loop ]
          store volatile i32 %i, ptr %p, align 4
          %next = add nuw nsw i32 %i, 1
          store volatile i32 %next, ptr %p, align 4
          %next.1 = add nuw nsw i32 %i, 2
          %more.1 = icmp ult i32 %next.1, 1006
          br i1 %more.1, label %loop, label %done, !llvm.loop !3

        done:                                             ; preds = %loop
          ret void
        }
    "#]],
    );
    check(
        "loop-unroll",
        &on_target("x86-64", &counting("1000", STORE, "")),
        expect![[r#"
        Copy the body of %loop for 10 trips: The loop makes 1000 trips, and need not be tested on each. It grows to size 22, within the budget of 28.
        Remove exit tests from the copies of %loop: By the trip count, the loop cannot end at 9 of them.
        Join the copies of %loop: Where one trip always runs into the next, they need no branch between them.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %next.1.
    "#]],
    );
}

#[test]
fn a_variable_count_gets_a_remainder_loop() {
    check_output(
        "loop-unroll",
        &counting("%n", STORE, &count(4)),
        expect![[r#"
        Split a remainder loop off %loop: The loop makes umax(1, %n) trips. It now stops at the last multiple of 4, and a copy of it runs those that are left.
        Copy the body of %loop for 4 trips: The loop's hint asks for that. Each copy keeps its exit tests for now. The loop's hint becomes unroll.disable.
        Remove exit tests from the copies of %loop: By the trip count, the loop cannot end at 3 of them.
        Join the copies of %loop: Where one trip always runs into the next, they need no branch between them.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %next.1.
        define void @f(ptr %p, i32 %n) {
        entry:
          %umax = call i32 @llvm.umax.i32(i32 %n, i32 1)
          %0 = add i32 %umax, -1
          %.fr = freeze i32 %0
          %trips = add i32 %.fr, 1
          %xtraiter = and i32 %trips, 3
          %unroll_iter = sub i32 %trips, %xtraiter
          %lcmp.mod = icmp ne i32 %xtraiter, 0
          %lcmp.short = icmp ult i32 %.fr, 3
          br i1 %lcmp.short, label %entry.new.epil, label %entry.new

        entry.new:                                        ; preds = %entry
          br label %loop

        loop:                                             ; preds = %loop, %entry.new
          %i = phi i32 [ 0, %entry.new ], [ %next.3, %loop ]
          %niter = phi i32 [ %niter.next.3, %loop ], [ 0, %entry.new ]
          store volatile i32 %i, ptr %p, align 4
          %next = add nuw nsw i32 %i, 1
          store volatile i32 %next, ptr %p, align 4
          %next.1 = add nuw nsw i32 %i, 2
          store volatile i32 %next.1, ptr %p, align 4
          %next.2 = add nuw nsw i32 %i, 3
          store volatile i32 %next.2, ptr %p, align 4
          %next.3 = add nuw nsw i32 %i, 4
          %niter.next.3 = add i32 %niter, 4
          %niter.ncmp.3 = icmp ne i32 %niter.next.3, %unroll_iter
          br i1 %niter.ncmp.3, label %loop, label %done.unr-lcssa, !llvm.loop !6

        done.unr-lcssa:                                   ; preds = %loop
          %i.unr = phi i32 [ %next.3, %loop ]
          br i1 %lcmp.mod, label %entry.new.epil, label %done

        entry.new.epil:                                   ; preds = %done.unr-lcssa, %entry
          %i.epil.init = phi i32 [ 0, %entry ], [ %i.unr, %done.unr-lcssa ]
          br label %loop.epil

        loop.epil:                                        ; preds = %loop.epil, %entry.new.epil
          %i.epil = phi i32 [ %i.epil.init, %entry.new.epil ], [ %next.epil, %loop.epil ]
          store volatile i32 %i.epil, ptr %p, align 4
          %next.epil = add nuw nsw i32 %i.epil, 1
          %more.epil = icmp ult i32 %next.epil, %n
          br i1 %more.epil, label %loop.epil, label %done.unr-lcssa.epil, !llvm.loop !3

        done.unr-lcssa.epil:                              ; preds = %loop.epil
          br label %done

        done:                                             ; preds = %done.unr-lcssa, %done.unr-lcssa.epil
          ret void
        }
    "#]],
    );
    check(
        "loop-unroll",
        &counting("%n", STORE, &count(2)),
        expect![[r#"
        Split a remainder loop off %loop: The loop makes umax(1, %n) trips. It now stops at the last multiple of 2, and a copy of it runs those that are left.
        Cut the back edge %loop.epil → %loop.epil: At most one trip is left over, so the remainder is no loop.
        Copy the body of %loop for 2 trips: The loop's hint asks for that. Each copy keeps its exit tests for now. The loop's hint becomes unroll.disable.
        Remove exit tests from the copies of %loop: By the trip count, the loop cannot end at 1 of them.
        Join the copies of %loop: Where one trip always runs into the next, they need no branch between them.
        Simplify the copies of %loop: Each copy knows which trip it is, so instructions fold or lose their use, starting with %next.1.
    "#]],
    );
}

/// The step check tries few inputs, so this runs every count that `i4` has, with those at which the trips wrap.
#[test]
fn every_trip_count_is_shared_out_rightly() {
    for (copies, start) in (2..=9).flat_map(|copies| ["%n", "3", "%even"].map(|start| (copies, start))) {
        let calls: String = (-8..8).map(|n| format!("call void @f(i4 {n})\n")).collect();
        let ir = format!(
            "@sum = global i32 0
            define void @f(i4 %n) {{
            entry:
              %even = shl i4 %n, 1
              br label %loop
            loop:
              %i = phi i4 [ {start}, %entry ], [ %next, %loop ]
              %old = load i32, ptr @sum
              %mixed = mul i32 %old, 31
              %wide = zext i4 %i to i32
              %new = add i32 %mixed, %wide
              store i32 %new, ptr @sum
              %next = add i4 %i, 1
              %more = icmp ne i4 %next, 0
              br i1 %more, label %loop, label %done, !llvm.loop !0
            done:
              ret void
            }}
            define i32 @all() {{
              {calls} %sum = load i32, ptr @sum
              ret i32 %sum
            }}
            !0 = distinct !{{!0, {}}}",
            count(copies)
        );
        let result = output(&run("loop-unroll", &ir));
        assert!(result.matches("store").count() >= copies as usize, "{result}");
        let [before, after] = [&ir, &result].map(|text| read_verified(text).unwrap());
        let verdicts = check_modules(&before, &after, Effort::THOROUGH, |it| before.context.global_text(it) == "@all");
        assert!(matches!(verdicts[0].verdict, Verdict::Agreed { .. }), "{}\n{result}", verdicts[0].verdict);
    }
}

#[test]
fn the_target_decides_how_far_to_go() {
    let copies =
        |target| output(&run("loop-unroll", &on_target(target, &counting("%n", STORE, "")))).matches("store").count();
    assert_eq!(["x86-64", "AArch64"].map(copies), [9, 1]);
    let on_x86 = |body: &str| on_target("x86-64", &counting("%n", body, ""));
    check(
        "loop-unroll<no-runtime>",
        &on_x86(STORE),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its trip count is not a known constant.
        ⊘ Do not unroll %loop in part: Neither the target, a parameter nor a hint asks for run-time unrolling.
    "#]],
    );
    check(
        "loop-unroll",
        &on_x86("call void @use(i32 %i)"),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its trip count is not a known constant.
        ⊘ Do not unroll %loop in part: It holds a call, which costs far more than the exit tests that would be saved.
    "#]],
    );
    check(
        "loop-unroll",
        &on_x86(&format!("{STORE}\n").repeat(14)),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its trip count is not a known constant.
        ⊘ Do not unroll %loop in part: Two copies would have size 32, over the budget of 28.
    "#]],
    );
    check(
        "loop-unroll<growth=10>",
        &on_x86(STORE),
        expect![[r#"
        ⊘ Do not unroll %loop in part: It would add 16 to the function, and only 10 of the growth budget of 10 is left.
    "#]],
    );
}

#[test]
fn some_loops_can_have_no_remainder() {
    check(
        "loop-unroll<runtime>",
        &counting("%n", "call void @barrier()", ""),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its trip count is not a known constant.
        ⊘ Do not unroll %loop in part: It holds a call that is convergent, and a remainder loop would part the threads that reach it together.
    "#]],
    );
    check(
        "loop-unroll<runtime>",
        &counting("%n", STORE, r#"!{!"llvm.loop.unroll.runtime.disable"}"#),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its trip count is not a known constant.
        ⊘ Do not unroll %loop in part: Its hint says unroll.runtime.disable.
    "#]],
    );
    check(
        "loop-unroll<runtime>",
        &counting("%v", "%v = load volatile i32, ptr %p", ""),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its trip count is not a known constant.
        ⊘ Do not unroll %loop in part: Its trip count cannot be computed before it starts.
    "#]],
    );
}

#[test]
fn hints_forbid_defer_and_follow_up() {
    check(
        "loop-unroll",
        &counting("2", STORE, r#"!{!"llvm.loop.unroll.disable"}"#),
        expect![[r#"
        ⊘ Do not unroll %loop: Its hint rules that out: unroll.disable.
    "#]],
    );
    check(
        "loop-unroll-full",
        &counting("8", STORE, &count(2)),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its hint asks for 2 copies, which leaves a loop. That is work for loop-unroll.
    "#]],
    );
    check(
        "loop-unroll-full",
        &counting("4000000", STORE, r#"!{!"llvm.loop.unroll.full"}"#),
        expect![[r#"
        ⊘ Do not unroll %loop fully: Its 4000000 trips together would have size 8000002, which is not below the threshold of 16384.
    "#]],
    );
    let followup = r#", !{!"llvm.loop.unroll.followup_remainder", !{!"llvm.loop.distribute.enable", i1 true}}"#;
    expect![[r#"
        8 blocks
        loop %loop: latch %loop, rotated, unroll.disable
        loop %loop.epil: latch %loop.epil, rotated, distribute.enable
    "#]]
    .assert_eq(&loops_of(&output(&run("loop-unroll", &counting("%n", STORE, &(count(4) + followup))))));
}

#[test]
fn what_may_not_be_copied_stays() {
    check(
        "loop-unroll-full",
        &counting("2", "call void @once()", ""),
        expect![[r#"
        ⊘ Cannot unroll %loop: Unrolling copies the loop, but a call is noduplicate.
    "#]],
    );
}

#[test]
fn the_only_call_of_an_internal_function_is_left_for_the_inliner() {
    let ir = counting("2", "call void @helper()", "") + "define internal void @helper() { ret void }";
    check(
        "loop-unroll-full",
        &ir,
        expect![[r#"
        ⊘ Do not unroll %loop yet: It holds a call, the only one of an internal function, which is better inlined first.
    "#]],
    );
    let second_call = "define void @g() { call void @helper()\n ret void }";
    assert!(!loops_of(&output(&run("loop-unroll-full", &(ir + second_call)))).contains("loop"));
}

#[test]
fn the_copies_of_a_hinted_nest_share_one_budget() {
    let ir = r#"
        declare void @use(i32)
        define void @f() {
        entry:
          br label %outer
        outer:
          %i = phi i32 [ 8, %entry ], [ %i.next, %latch ]
          br label %inner
        inner:
          %j = phi i32 [ 0, %outer ], [ %j.next, %inner ]
          call void @use(i32 %j)
          %j.next = add nuw nsw i32 %j, 1
          %j.more = icmp ult i32 %j.next, %i
          br i1 %j.more, label %inner, label %latch, !llvm.loop !0
        latch:
          %i.next = add nuw nsw i32 %i, 1
          %i.more = icmp ult i32 %i.next, 11
          br i1 %i.more, label %outer, label %done, !llvm.loop !1
        done:
          ret void
        }
        !0 = distinct !{!0, !2}
        !1 = distinct !{!1, !2}
        !2 = !{!"llvm.loop.unroll.full"}"#;
    let refusals = |pipeline| {
        let recording = run(pipeline, ir);
        let timeline = recording.timelines().next().unwrap();
        timeline.entries().filter(|&entry| timeline.remark(entry).kind == "outgrown").count()
    };
    assert_eq!(refusals("loop-unroll-full"), 0);
    assert_eq!(refusals("loop-unroll-full<total-growth=50>"), 2);
}
