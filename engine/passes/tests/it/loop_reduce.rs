use expect_test::expect;

use crate::{
    counters::counted,
    harness::{check, check_output},
    outcome::on_target,
};

const INDEXED: &str = "%w = sext i32 %i to i64; %a = getelementptr inbounds i32, ptr %p, i64 %w; store i32 1, ptr %a";

#[test]
fn an_address_becomes_a_pointer_that_also_ends_the_loop() {
    check_output(
        "loop-reduce",
        &on_target("RISC-V 64 M", &counted(INDEXED, "ret i32 0")),
        expect![[r#"
        Give %a a counter of its own: It is {%p,+,4}<%loop>. Computing it afresh costs 3 on each trip, against 1 for adding the step.
        Test %lsr.iv in place of %i: Only the exit test still needs %i. The loop ends just when %lsr.iv steps to %p + 4 * zext(%n), so %i can go.
        define i32 @f(ptr noalias %p, ptr noalias %q, i32 noundef %n, i32 noundef %k) "target-features"="+m" {
        entry:
          %enter = icmp sgt i32 %n, 0
          br i1 %enter, label %before, label %skip

        before:                                           ; preds = %entry
          %0 = zext i32 %n to i64
          %1 = shl i64 %0, 2
          %scevgep = getelementptr i8, ptr %p, i64 %1
          br label %loop

        loop:                                             ; preds = %loop, %before
          %lsr.iv = phi ptr [ %p, %before ], [ %lsr.iv.next, %loop ]
          store i32 1, ptr %lsr.iv, align 4
          %lsr.iv.next = getelementptr i8, ptr %lsr.iv, i64 4
          %lsr.done = icmp ne ptr %lsr.iv.next, %scevgep
          br i1 %lsr.done, label %loop, label %exit

        exit:                                             ; preds = %loop
          ret i32 0

        skip:                                             ; preds = %entry
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn an_addressing_mode_scales_for_free() {
    check(
        "indvars,loop-reduce",
        &on_target("x86-64", &counted(INDEXED, "ret i32 0")),
        expect![[r#"
        Make %more unsigned: Neither operand is ever negative.
        Widen %i to 64 bits: It never wraps, so a counter of 64 bits has the same values, and its users need no sext.
        Rewrite the exit test in %loop: The exit is taken just when %indvars.iv.next reaches %n, and a test for that is the form that later passes expect.
        ⊘ Leave %a as it is: Computing it afresh costs 0 on each trip, and a counter of its own would cost 1.
    "#]],
    );
}

#[test]
fn products_a_constant_apart_share_a_counter() {
    let body = "%a = mul i32 %i, %k; call void @effect(i32 %a); %m = mul i32 %k, %i; %b = add i32 %m, 7; \
                call void @effect(i32 %b); %c = mul i32 %i, 9; call void @effect(i32 %c)";
    check_output(
        "loop-reduce<max-counters=1>",
        &counted(body, "ret i32 0"),
        expect![[r#"
            Give %a a counter of its own: It is {0,+,%k}<%loop>. Computing it afresh costs 3 on each trip, against 1 for adding the step.
            Derive %b from %lsr.iv: The two stay a constant apart, which saves a cost of 4 on each trip.
            ⊘ Leave %c as it is: Each new counter takes a register, and the loop has had its budget of 1.
            define i32 @f(ptr noalias %p, ptr noalias %q, i32 noundef %n, i32 noundef %k) {
            entry:
              %enter = icmp sgt i32 %n, 0
              br i1 %enter, label %before, label %skip

            before:                                           ; preds = %entry
              br label %loop

            loop:                                             ; preds = %loop, %before
              %i = phi i32 [ 0, %before ], [ %next, %loop ]
              %lsr.iv = phi i32 [ 0, %before ], [ %lsr.iv.next, %loop ]
              call void @effect(i32 %lsr.iv)
              %0 = add i32 %lsr.iv, 7
              call void @effect(i32 %0)
              %c = mul i32 %i, 9
              call void @effect(i32 %c)
              %next = add nuw nsw i32 %i, 1
              %more = icmp slt i32 %next, %n
              %lsr.iv.next = add i32 %lsr.iv, %k
              br i1 %more, label %loop, label %exit

            exit:                                             ; preds = %loop
              ret i32 0

            skip:                                             ; preds = %entry
              ret i32 0
            }
        "#]],
    );
}

#[test]
fn needs_a_simplified_loop() {
    let ir = "
        define void @f(ptr %to) {
        entry:
          indirectbr ptr %to, [label %loop, label %exit]
        loop:
          br label %loop
        exit:
          ret void
        }";
    check(
        "loop-reduce",
        ir,
        expect![[r#"
        ⊘ No preheader for %loop: The edge from %entry cannot be moved: its indirectbr jumps to an address, which a new block would not have.
        ⊘ Cannot reduce %loop: The loop has no preheader.
    "#]],
    );
}
