use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn an_irreducible_cycle_becomes_a_loop() {
    let ir = "
        define i32 @f(i1 %c, i32 %n) {
        entry:
          br i1 %c, label %up, label %down
        up:
          %a = phi i32 [ 0, %entry ], [ %less, %down ]
          %more = add i32 %a, 5
          br label %down
        down:
          %b = phi i32 [ 1, %entry ], [ %more, %up ]
          %less = add i32 %b, -1
          %done = icmp sgt i32 %less, %n
          br i1 %done, label %exit, label %up
        exit:
          ret i32 %less
        }";
    check_output(
        "fix-irreducible",
        ir,
        expect![[r#"
        Give the cycle at %up a header: It can be entered at 2 blocks. A new block takes every edge to them and picks the right one, which makes the cycle a natural loop.
        define i32 @f(i1 %c, i32 %n) {
        entry:
          br i1 %c, label %irr.guard, label %entry.down_crit_edge

        entry.down_crit_edge:                             ; preds = %entry
          br label %irr.guard

        irr.guard:                                        ; preds = %up, %entry.down_crit_edge, %down, %entry
          %Guard = phi i1 [ false, %entry ], [ false, %down ], [ true, %entry.down_crit_edge ], [ true, %up ]
          %a.moved = phi i32 [ 0, %entry ], [ %less, %down ], [ poison, %entry.down_crit_edge ], [ poison, %up ]
          %b.moved = phi i32 [ poison, %entry ], [ poison, %down ], [ 1, %entry.down_crit_edge ], [ %more, %up ]
          br i1 %Guard, label %down, label %up

        up:                                               ; preds = %irr.guard
          %a = phi i32 [ %a.moved, %irr.guard ]
          %more = add i32 %a, 5
          br label %irr.guard

        down:                                             ; preds = %irr.guard
          %b = phi i32 [ %b.moved, %irr.guard ]
          %less = add i32 %b, -1
          %done = icmp sgt i32 %less, %n
          br i1 %done, label %exit, label %irr.guard

        exit:                                             ; preds = %down
          ret i32 %less
        }
    "#]],
    );
}

#[test]
fn two_exits_become_one_and_a_value_still_reaches_its_own() {
    let ir = "
        define i32 @f(i32 %n) {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %found = icmp eq i32 %i, %n
          br i1 %found, label %hit, label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp slt i32 %next, 9
          br i1 %more, label %loop, label %miss
        hit:
          ret i32 0
        miss:
          ret i32 %next
        }";
    check_output(
        "unify-loop-exits",
        ir,
        expect![[r#"
        Unify the exits of %loop: The loop has 2 exit blocks. A new block takes every edge to them and picks the right one.
        define i32 @f(i32 %n) {
        entry:
          br label %loop

        loop:                                             ; preds = %latch, %entry
          %next1 = phi i32 [ poison, %entry ], [ %next, %latch ]
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %found = icmp eq i32 %i, %n
          br i1 %found, label %loop.exit.guard, label %latch

        latch:                                            ; preds = %loop
          %next = add i32 %i, 1
          %more = icmp slt i32 %next, 9
          br i1 %more, label %loop, label %loop.exit.guard

        loop.exit.guard:                                  ; preds = %latch, %loop
          %next2 = phi i32 [ %next1, %loop ], [ %next, %latch ]
          %Guard = phi i1 [ false, %loop ], [ true, %latch ]
          br i1 %Guard, label %miss, label %hit

        hit:                                              ; preds = %loop.exit.guard
          ret i32 0

        miss:                                             ; preds = %loop.exit.guard
          ret i32 %next2
        }
    "#]],
    );
}

#[test]
fn an_indirectbr_stops_both() {
    let ir = "
        define void @f(ptr %to) {
        entry:
          indirectbr ptr %to, [label %a, label %b]
        a:
          indirectbr ptr %to, [label %a, label %b, label %end]
        b:
          br label %a
        end:
          ret void
        }";
    check(
        "fix-irreducible,unify-loop-exits",
        ir,
        expect![[r#"
        ⊘ The cycle at %a stays irreducible: The edge from %entry cannot be moved: its indirectbr jumps to an address, which a new block would not have.
        ⊘ %a keeps its exits: The edge from %a cannot be moved: its indirectbr jumps to an address, which a new block would not have.
    "#]],
    );
}
