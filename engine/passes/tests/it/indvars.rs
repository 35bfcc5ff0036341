use expect_test::expect;

use crate::{
    counters::counted,
    harness::{check, check_output},
};

#[test]
fn widens_the_counter_and_rewrites_the_exit_test() {
    let body = "%j = add nsw i32 %i, %k; %w = sext i32 %j to i64; %a = getelementptr i32, ptr %p, i64 %w; store i32 %i, ptr %a";
    check_output(
        "indvars",
        &counted(body, "ret i32 0"),
        expect![[r#"
        Make %more unsigned: Neither operand is ever negative.
        Widen %i to 64 bits: It never wraps, so a counter of 64 bits has the same values, and its users need no sext.
        Rewrite the exit test in %loop: The exit is taken just when %indvars.iv.next reaches %n, and a test for that is the form that later passes expect.
        define i32 @f(ptr noalias %p, ptr noalias %q, i32 noundef %n, i32 noundef %k) {
        entry:
          %enter = icmp sgt i32 %n, 0
          br i1 %enter, label %before, label %skip

        before:                                           ; preds = %entry
          %0 = sext i32 %k to i64
          %wide.trip.count = zext i32 %n to i64
          br label %loop

        loop:                                             ; preds = %loop, %before
          %indvars.iv = phi i64 [ 0, %before ], [ %indvars.iv.next, %loop ]
          %1 = add nsw i64 %indvars.iv, %0
          %a = getelementptr i32, ptr %p, i64 %1
          %2 = trunc i64 %indvars.iv to i32
          store i32 %2, ptr %a, align 4
          %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1
          %exitcond = icmp ne i64 %indvars.iv.next, %wide.trip.count
          br i1 %exitcond, label %loop, label %exit

        exit:                                             ; preds = %loop
          ret i32 0

        skip:                                             ; preds = %entry
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn a_counter_that_may_wrap_stays_narrow() {
    let body = "%j = phi i32 [ %k, %before ], [ %j.next, %loop ]; %w = sext i32 %j to i64; store i64 %w, ptr %p; %j.next = add i32 %j, 1";
    check(
        "indvars",
        &counted(body, "ret i32 0"),
        expect![[r#"
            Make %more unsigned: Neither operand is ever negative.
            ⊘ Cannot widen %j to 64 bits: It may wrap, and a wider counter would not.
            Rewrite the exit test in %loop: The exit is taken just when %j.next reaches %k + %n, and a test for that is the form that later passes expect.
        "#]],
    );
}

#[test]
fn a_sum_gets_its_closed_form() {
    let body = "%sum = phi i32 [ 0, %before ], [ %sum.next, %loop ]; %sum.next = add i32 %sum, %i";
    check_output(
        "loop(indvars,loop-deletion)",
        &counted(body, "ret i32 %sum.next"),
        expect![[r#"
        Close %sum.next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Make %more unsigned: Neither operand is ever negative.
        Compute the last value of %sum.next: When the loop is left from %loop, it is %n + ((%n - 1) /u 2) * (2 * %n - 2 * ((%n - 1) /u 2) - 3) - 1.
        Decide the exit in %loop on the first trip: The loop has no effect and surely ends, so all that matters is whether it ends here, after going round %n - 1 times.
        Sink %8 to %exit: The loop does not use it, so it need not be kept alive across the loop.
        Sink %7 to %exit: The loop does not use it, so it need not be kept alive across the loop.
        Sink %6 to %exit: The loop does not use it, so it need not be kept alive across the loop.
        Sink %5 to %exit: The loop does not use it, so it need not be kept alive across the loop.
        Sink %4 to %exit: The loop does not use it, so it need not be kept alive across the loop.
        Sink %3 to %exit: The loop does not use it, so it need not be kept alive across the loop.
        Sink %2 to %exit: The loop does not use it, so it need not be kept alive across the loop.
        Sink %1 to %exit: The loop does not use it, so it need not be kept alive across the loop.
        Sink %0 to %exit: The loop does not use it, so it need not be kept alive across the loop.
        Delete the loop at %loop: It has no effect, nothing that it computes is used afterwards, and it ends.
        define i32 @f(ptr noalias %p, ptr noalias %q, i32 noundef %n, i32 noundef %k) {
        entry:
          %enter = icmp sgt i32 %n, 0
          br i1 %enter, label %before, label %skip

        before:                                           ; preds = %entry
          br label %exit

        exit:                                             ; preds = %before
          %0 = shl i32 %n, 1
          %1 = add i32 %n, -1
          %2 = lshr i32 %1, 1
          %3 = shl i32 %2, 1
          %4 = sub i32 %0, %3
          %5 = add i32 %4, -3
          %6 = mul i32 %5, %2
          %7 = add i32 %n, %6
          %8 = add i32 %7, -1
          ret i32 %8

        skip:                                             ; preds = %entry
          ret i32 0
        }
    "#]],
    );
    check(
        "indvars",
        &counted(&format!("{body}; call void @effect(i32 0)"), "ret i32 %sum.next"),
        expect![[r#"
        Close %sum.next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Make %more unsigned: Neither operand is ever negative.
        ⊘ Keep %sum.next as the loop computes it: Its last value, %n + ((%n - 1) /u 2) * (2 * %n - 2 * ((%n - 1) /u 2) - 3) - 1, costs 9, over the budget of 4.
        Rewrite the exit test in %loop: The exit is taken just when %next reaches %n, and a test for that is the form that later passes expect.
    "#]],
    );
    check(
        "indvars",
        &counted(&format!("{body}; call void @effect(i32 %sum)"), "ret i32 %sum.next"),
        expect![[r#"
        Close %sum.next at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Make %more unsigned: Neither operand is ever negative.
        ⊘ Keep %sum.next as the loop computes it: a call needs it on every trip anyway.
        Rewrite the exit test in %loop: The exit is taken just when %next reaches %n, and a test for that is the form that later passes expect.
    "#]],
    );
}

#[test]
fn users_profit_from_the_range_of_the_counter() {
    let body = "%inside = icmp slt i32 %i, %n; store i1 %inside, ptr %q; \
                %r = urem i32 %i, %n; call void @effect(i32 %r); \
                %d = sdiv i32 %i, 3; call void @effect(i32 %d); \
                %m = call i32 @llvm.smin.i32(i32 %i, i32 %n); call void @effect(i32 %m); \
                %o = call {i32, i1} @llvm.sadd.with.overflow.i32(i32 %i, i32 1); %c = extractvalue {i32, i1} %o, 1; store i1 %c, ptr %p; \
                %up = add i32 %i, %k; %back = sub i32 %up, %i; call void @effect(i32 %back); \
                %twice = shl i32 %i, 1; call void @effect(i32 %twice)";
    let declarations =
        "\ndeclare i32 @llvm.smin.i32(i32, i32)\ndeclare {i32, i1} @llvm.sadd.with.overflow.i32(i32, i32)";
    check(
        "indvars",
        &(counted(body, "ret i32 0") + declarations),
        expect![[r#"
        Make %more unsigned: Neither operand is ever negative.
        Mark %twice as nuw: Within the counter's range it never wraps that way.
        Compute %back before the loop: It uses a counter, but is %k on every trip.
        Drop the overflow check of %o: Within the counter's range it never overflows.
        Replace %m by %i: The same operand wins on every trip.
        Make %d unsigned: Neither operand is ever negative.
        Replace %r by %i: The counter stays below the divisor.
        Fold %inside to true: %i is {0,+,1}<nuw><nsw><%loop>, so the comparison comes out the same on every trip that reaches it.
        Rewrite the exit test in %loop: The exit is taken just when %next reaches %n, and a test for that is the form that later passes expect.
    "#]],
    );
}

#[test]
fn equal_counters_are_merged() {
    let body = "%j = phi i32 [ 0, %before ], [ %j.next, %loop ]; call void @effect(i32 %j); %j.next = add i32 %j, 1";
    check_output(
        "indvars",
        &counted(body, "ret i32 0"),
        expect![[r#"
        Mark %j.next as nuw nsw: Within the counter's range it never wraps that way.
        Make %more unsigned: Neither operand is ever negative.
        Merge the counter %j into %i: They start alike and take the same step.
        Rewrite the exit test in %loop: The exit is taken just when %next reaches %n, and a test for that is the form that later passes expect.
        define i32 @f(ptr noalias %p, ptr noalias %q, i32 noundef %n, i32 noundef %k) {
        entry:
          %enter = icmp sgt i32 %n, 0
          br i1 %enter, label %before, label %skip

        before:                                           ; preds = %entry
          br label %loop

        loop:                                             ; preds = %loop, %before
          %i = phi i32 [ 0, %before ], [ %next, %loop ]
          call void @effect(i32 %i)
          %next = add nuw nsw i32 %i, 1
          %exitcond = icmp ne i32 %next, %n
          br i1 %exitcond, label %loop, label %exit

        exit:                                             ; preds = %loop
          ret i32 0

        skip:                                             ; preds = %entry
          ret i32 0
        }
    "#]],
    );
}

fn two_exits(first: &str, inner: &str) -> String {
    format!(
        "define void @f(i32 noundef %n) {{
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %go = icmp ne i32 %i, {first}
          br i1 %go, label %middle, label %early
        middle:
          %mine = icmp eq i32 %i, %n
          br {inner} label %latch
        latch:
          %next = add nuw nsw i32 %i, 1
          %more = icmp ne i32 %next, 10
          br i1 %more, label %loop, label %exit
        early:
          ret void
        exit:
          ret void
        }}"
    )
}

#[test]
fn exits_are_decided_before_the_loop() {
    check(
        "indvars",
        &two_exits("0", ""),
        expect![[r#"
        Fold %more to true: %next is {1,+,1}<nuw><nsw><%loop>, so the comparison comes out the same on every trip that reaches it.
        Delete %mine: Nothing uses it, and it has no effect.
        Fold %go to false: %i is {0,+,1}<nuw><nsw><%loop>, so the comparison comes out the same on every trip that reaches it.
        Always take the exit in %loop: It is taken on the first trip, so each phi of %loop keeps its start value.
    "#]],
    );
    check(
        "indvars",
        &two_exits("9", ""),
        expect![[r#"
        Fold %more to true: %next is {1,+,1}<nuw><nsw><%loop>, so the comparison comes out the same on every trip that reaches it.
        Delete %mine: Nothing uses it, and it has no effect.
        Decide the exit in %loop on the first trip: The loop has no effect and surely ends, so all that matters is whether it ends here, after going round 9 times.
    "#]],
    );
    check(
        "indvars",
        &two_exits("%n", ""),
        expect![[r#"
        Delete %mine: Nothing uses it, and it has no effect.
        Decide the exit in %loop on the first trip: The loop has no effect and surely ends, so all that matters is whether it ends here, after going round %n times.
        Decide the exit in %latch on the first trip: The loop has no effect and surely ends, so all that matters is whether it ends here, after going round 9 times.
    "#]],
    );
}

#[test]
fn an_inner_loop_that_may_hang_is_not_skipped() {
    check(
        "indvars",
        &two_exits("20", "i1 %mine, label %middle,"),
        expect![[r#"
            Insert a preheader for %middle: %loop enters the loop but can also go elsewhere, so code hoisted there would run even when the loop does not.
            Fold %go to true: %i is {0,+,1}<nuw><nsw><%loop>, so the comparison comes out the same on every trip that reaches it.
            ⊘ Keep the trips of %loop: The loop has no effect, but the cycle at %middle may never end, and leaving early would skip that.
        "#]],
    );
}

#[test]
fn a_subscript_that_only_a_dead_load_uses_is_deleted() {
    let ir = "
        define void @f(ptr %p, i64 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
          %element = getelementptr i32, ptr %p, i64 %i
          %unused = load i32, ptr %element
          %i.next = add nuw i64 %i, 1
          %more = icmp ult i64 %i.next, %n
          br i1 %more, label %loop, label %exit
        exit:
          ret void
        }";
    let output = crate::harness::output(&crate::harness::run("indvars", ir));
    assert!(!output.contains("%element"), "{output}");
}
