//! `licm`: hoisting, sinking, promotion and regrouping.

use expect_test::expect;

use crate::harness::{check, check_output};

const USE: &str = "declare void @use(...) memory(inaccessiblemem: readwrite) nounwind willreturn";

/// A loop of one block that runs `body`.
fn each_trip(parameters: &str, body: &str, rest: &str) -> String {
    format!(
        "
        define i32 @f(i32 %n, {parameters}) {{
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          {body}
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
          ret i32 0
        }}
        {rest}"
    )
}

/// A loop that runs `body` on every other trip.
fn odd_trips(parameters: &str, before: &str, body: &str, rest: &str) -> String {
    format!(
        "
        define i32 @f(i32 %n, {parameters}) {{
        entry:
          {before}
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %odd = trunc i32 %i to i1
          br i1 %odd, label %then, label %latch
        then:
          {body}
          br label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
          ret i32 0
        }}
        {rest}"
    )
}

#[test]
fn what_is_sure_to_run_is_hoisted_even_if_it_may_trap() {
    let body = "
          %v = load i32, ptr %p
          %q = udiv i32 9, %v
          call void (...) @use(i32 %q)";
    let ir = &each_trip("ptr %p", body, USE);
    check(
        "licm",
        ir,
        expect![[r#"
        Hoist %v into %entry: It does the same on every trip round the loop at %loop, and is sure to run once the loop is entered.
        Hoist %q into %entry: It does the same on every trip round the loop at %loop, and is sure to run once the loop is entered.
    "#]],
    );
}

#[test]
fn a_guarded_division_stays() {
    let body = "
          %q = udiv i32 9, %d
          call void (...) @use(i32 %q)";
    let ir = &odd_trips("i32 %d", "", body, USE);
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ Keep %q in the loop: It does the same on every trip, but the loop may never run it, and running it early could trap or be seen.
    "#]],
    );
}

#[test]
fn a_speculated_load_loses_its_promises() {
    let body = "
          %v = load i32, ptr %p, !tbaa !1, !range !0, !noundef !{}
          call void (...) @use(i32 %v)";
    let rest = r#"
        declare void @use(...) memory(inaccessiblemem: readwrite) nounwind willreturn
        !0 = !{i32 0, i32 9}
        !1 = !{!2, !2, i64 0}
        !2 = !{!"int", !{!"types"}, i64 0}"#;
    let ir = &odd_trips("ptr align 4 dereferenceable(4) %p", "", body, rest);
    check_output(
        "licm",
        ir,
        expect![[r#"
        Hoist %v into %entry: It gives the same on every trip round the loop at %loop. The loop may never run it, but running it early cannot trap.
        define i32 @f(i32 %n, ptr align 4 dereferenceable(4) %p) {
        entry:
          %v = load i32, ptr %p, align 4, !range !0
          br label %loop

        loop:                                             ; preds = %latch, %entry
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %odd = trunc i32 %i to i1
          br i1 %odd, label %then, label %latch

        then:                                             ; preds = %loop
          call void (...) @use(i32 %v)
          br label %latch

        latch:                                            ; preds = %then, %loop
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit

        exit:                                             ; preds = %latch
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn speculation_can_be_switched_off() {
    let body = "
          %x = mul i32 %a, 3
          call void (...) @use(i32 %x)";
    let ir = &odd_trips("i32 %a", "", body, USE);
    check(
        "licm<no-allowspeculation>",
        ir,
        expect![[r#"
        ⊘ Keep %x in the loop: It gives the same on every trip, but the loop may never run it, and no-allowspeculation is set.
    "#]],
    );
}

#[test]
fn a_load_stays_behind_a_call_that_may_exit() {
    let body = "
          call void @g()
          %v = load i32, ptr %p
          call void (...) @use(i32 %v)";
    let rest = "
        declare void @use(...) memory(inaccessiblemem: readwrite) nounwind willreturn
        declare void @g() memory(none)";
    let ir = &each_trip("ptr %p", body, rest);
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ Keep %v in the loop: It does the same on every trip, but the loop may never run it, and running it early could trap or be seen.
    "#]],
    );
}

#[test]
fn a_write_or_volatile_pins_a_load() {
    let body = "
          %v = load i32, ptr %p
          %w = load volatile i32, ptr %q
          %slot = getelementptr i32, ptr %q, i32 %i
          store i32 %v, ptr %slot";
    let ir = &each_trip("ptr %p, ptr %q", body, "");
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ Keep %v in the loop: In the loop, a store may write the memory that it reads.
        ⊘ Keep %w in the loop: It is volatile or ordered, so each run of it counts.
    "#]],
    );
}

#[test]
fn an_unobserved_store_is_hoisted() {
    let ir = &each_trip("ptr %p", "store i32 1, ptr %p", "");
    check(
        "licm",
        ir,
        expect![[r#"
        Hoist a store into %entry: It does the same on every trip round the loop at %loop, and is sure to run once the loop is entered.
    "#]],
    );
}

#[test]
fn the_hint_switches_the_pass_off() {
    let ir = r#"
        define i32 @f(i32 %n, ptr %p) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          store i32 1, ptr %p
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0
        exit:
          ret i32 0
        }
        !0 = distinct !{!0, !{!"llvm.licm.disable"}}"#;
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ Leave %loop alone: The loop carries the hint llvm.licm.disable.
    "#]],
    );
}

#[test]
fn a_loop_entered_by_indirectbr_has_no_preheader() {
    let ir = "
        define i32 @f(ptr %to, i32 %a) {
        entry:
          indirectbr ptr %to, [label %loop, label %exit]
        loop:
          %x = mul i32 %a, 3
          indirectbr ptr %to, [label %loop, label %exit]
        exit:
          %r = phi i32 [ 0, %entry ], [ %x, %loop ]
          ret i32 %r
        }";
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ No preheader for %loop: The edge from %entry cannot be moved: its indirectbr jumps to an address, which a new block would not have.
        ⊘ No dedicated exit for %loop at %exit: The edge from %loop cannot be moved: its indirectbr jumps to an address, which a new block would not have.
        ⊘ Cannot sink out of %loop: Other code branches to its exit %exit too, so nothing can be sunk or stored there.
        ⊘ Cannot hoist out of %loop: The loop has no preheader to hoist into.
    "#]],
    );
}

#[test]
fn what_only_the_exit_uses_sinks() {
    let ir = "
        define i32 @f(i32 %n, i32 %a) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %x = mul i32 %i, %a
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
          ret i32 %x
        }";
    check_output(
        "licm",
        ir,
        expect![[r#"
        Close %x at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Sink %x out of the loop: Only the code after the loop at %loop uses it, so it need run only once, where the loop is left.
        define i32 @f(i32 %n, i32 %a) {
        entry:
          br label %loop

        loop:                                             ; preds = %loop, %entry
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit

        exit:                                             ; preds = %loop
          %i.lcssa = phi i32 [ %i, %loop ]
          %x.le = mul i32 %i.lcssa, %a
          ret i32 %x.le
        }
    "#]],
    );
}

#[test]
fn a_shared_exit_is_split_first() {
    let ir = "
        define i32 @f(i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %x = mul i32 %i, 3
          %done = icmp eq i32 %i, %n
          br i1 %done, label %exit, label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, 9
          br i1 %more, label %loop, label %exit
        exit:
          %r = phi i32 [ %x, %loop ], [ 0, %latch ]
          ret i32 %r
        }";
    check(
        "licm",
        ir,
        expect![[r#"
        Split the exit edge %loop → %exit: Not every edge into %exit brings %x, so it can be sunk only if each has a block of its own.
        Split the exit edge %latch → %exit: Not every edge into %exit brings %x, so it can be sunk only if each has a block of its own.
        Sink %x out of the loop: Only the code after the loop at %loop uses it, so it need run only once, where the loop is left.
    "#]],
    );
}

#[test]
fn a_counter_in_memory_moves_into_a_register() {
    let body = "
          %v = load i32, ptr %p
          %w = add i32 %v, 1
          store i32 %w, ptr %p";
    let ir = &each_trip("ptr %p", body, "");
    check_output(
        "licm",
        ir,
        expect![[r#"
        ⊘ Keep %v in the loop: In the loop, a store may write the memory that it reads.
        Keep the value at %p in a register: Nothing else in the loop at %loop touches that memory, so phis carry its value round the loop and each exit stores it.
        define i32 @f(i32 %n, ptr %p) {
        entry:
          %p.promoted = load i32, ptr %p, align 4
          br label %loop

        loop:                                             ; preds = %loop, %entry
          %v1 = phi i32 [ %p.promoted, %entry ], [ %w, %loop ]
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %w = add i32 %v1, 1
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit

        exit:                                             ; preds = %loop
          %w.lcssa = phi i32 [ %w, %loop ]
          store i32 %w.lcssa, ptr %p, align 4
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn a_conditional_store_to_shared_memory_stays() {
    let body = "
          %v = load i32, ptr %p
          %w = add i32 %v, 1
          store i32 %w, ptr %p";
    let ir = &odd_trips("ptr align 4 dereferenceable(4) %p", "", body, "");
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ Keep %v in the loop: In the loop, a store may write the memory that it reads.
        Keep a copy of the value at %p in a register: Nothing else in the loop at %loop writes that memory, so phis replace its loads. The stores stay, because the loop may never store, and the memory may be read-only or shared with another thread.
        ⊘ Cannot promote %p: Its stores cannot wait for the loop to end, because the loop may never store, and the memory may be read-only or shared with another thread.
    "#]],
    );
}

#[test]
fn a_conditional_store_to_a_stack_slot_does_not() {
    let before = "
          %p = alloca i32
          store i32 %a, ptr %p";
    let body = "
          %v = load i32, ptr %p
          %w = add i32 %v, 1
          store i32 %w, ptr %p";
    let ir = &odd_trips("i32 %a", before, body, "");
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ Keep %v in the loop: In the loop, a store may write the memory that it reads.
        Keep the value at %p in a register: Nothing else in the loop at %loop touches that memory, so phis carry its value round the loop and each exit stores it.
    "#]],
    );
}

#[test]
fn a_conditional_access_may_trap() {
    let body = "
          %v = load i32, ptr %p
          %w = add i32 %v, 1
          store i32 %w, ptr %p";
    let ir = &odd_trips("ptr %p", "", body, "");
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ Keep %v in the loop: In the loop, a store may write the memory that it reads.
        ⊘ Cannot promote %p: The loop may never access it, and a load before the loop could trap.
    "#]],
    );
}

#[test]
fn another_pointer_may_be_the_same() {
    let body = "
          %v = load i32, ptr %p
          %w = add i32 %v, 1
          store i32 %w, ptr %p
          store i32 %i, ptr %q";
    let ir = &each_trip("ptr %p, ptr %q", body, "");
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ Keep %v in the loop: In the loop, a store may write the memory that it reads.
        ⊘ Cannot promote %p: In the loop, a store may access the same memory in another way.
        ⊘ Cannot promote %q: In the loop, a store may access the same memory in another way.
    "#]],
    );
}

#[test]
fn accesses_of_two_types_are_not_promoted() {
    let body = "
          %v = load i32, ptr %p
          %w = add i32 %v, 1
          store i32 %w, ptr %p
          store i8 0, ptr %p";
    let ir = &each_trip("ptr %p", body, "");
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ Keep %v in the loop: In the loop, a store may write the memory that it reads.
        ⊘ Keep a store in the loop: In the loop, a store may read or write the same memory.
        ⊘ Cannot promote %p: Its loads and stores differ in type, or some are volatile or atomic.
    "#]],
    );
}

#[test]
fn a_store_must_happen_before_a_call_unwinds() {
    let body = "
          store i32 %i, ptr %p
          call void @g()";
    let ir = &each_trip("ptr %p", body, "declare void @g() memory(none)");
    check(
        "licm",
        ir,
        expect![[r#"
        ⊘ Cannot promote %p: Its stores cannot wait for the loop to end, because the caller could see the memory if a call in the loop unwinds.
    "#]],
    );
}

#[test]
fn invariant_operands_are_brought_together() {
    let body = "
          %x = add nsw i32 %i, %a
          %y = add nsw i32 %x, %b
          %row = getelementptr i32, ptr %p, i32 %i
          %cell = getelementptr i8, ptr %row, i32 %a
          %s = add nsw i32 %i, 2
          %small = icmp slt i32 %s, 10
          %one = icmp ult i32 %i, %a
          %two = icmp ult i32 %i, %b
          %both = select i1 %one, i1 %two, i1 false
          %real = uitofp i32 %i to float
          %q = fdiv arcp float %real, %d
          call void (...) @use(i32 %y, ptr %cell, i1 %small, i1 %both, float %q)";
    let ir = &each_trip("i32 %a, i32 %b, ptr %p, float %d", body, USE);
    check_output(
        "licm",
        ir,
        expect![[r#"
        Regroup %y and %x: Each has an invariant operand. The operation is associative, so those two are combined before the loop.
        Swap the offsets of %cell and %row: The base and the second offset are invariant, so they are added before the loop.
        Take %s out of the comparison %small: It cannot overflow, so its invariant operand can be taken over to the other side.
        Compare once for %both: Both comparisons hold one value against invariant bounds, so the bound that decides is picked before the loop.
        Turn %q into a multiplication: The divisor %d is invariant and arcp allows a reciprocal, which is computed before the loop.
        define i32 @f(i32 %n, i32 %a, i32 %b, ptr %p, float %d) {
        entry:
          %invariant.op = add i32 %a, %b
          %invariant.gep = getelementptr i8, ptr %p, i32 %a
          %bound.fr = freeze i32 %b
          %invariant.bound = call i32 @llvm.umin.i32(i32 %a, i32 %bound.fr)
          %reciprocal = fdiv arcp float 1.000000e+00, %d
          br label %loop

        loop:                                             ; preds = %loop, %entry
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %y = add i32 %i, %invariant.op
          %cell = getelementptr i32, ptr %invariant.gep, i32 %i
          %small = icmp slt i32 %i, 8
          %both = icmp ult i32 %i, %invariant.bound
          %real = uitofp i32 %i to float
          %q = fmul arcp float %real, %reciprocal
          call void (...) @use(i32 %y, ptr %cell, i1 %small, i1 %both, float %q)
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit

        exit:                                             ; preds = %loop
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn what_an_inner_loop_has_promoted_is_promoted_in_the_outer_one_too() {
    let ir = "
        @g = global i32 0
        define void @f(i1 %again, i1 %more, i32 %limit) {
        entry:
          br label %outer
        outer:
          br label %inner
        inner:
          %old = load i32, ptr @g
          %is_low = icmp slt i32 %old, %limit
          br i1 %is_low, label %raise, label %latch
        raise:
          store i32 %limit, ptr @g
          br label %latch
        latch:
          br i1 %more, label %inner, label %next
        next:
          br i1 %again, label %outer, label %exit
        exit:
          ret void
        }";
    let output = crate::harness::output(&crate::harness::run("licm", ir));
    assert!(output.rfind("load i32") < output.find("outer:"), "{output}");
}
