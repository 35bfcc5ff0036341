//! `tailcallelim`.

use expect_test::expect;

use crate::harness::check_output;

/// A function that runs `recursive` with `%m`, one less than its argument, until that is 0.
fn recursion(recursive: &str) -> String {
    format!(
        "
        define i32 @f(i32 %n) {{
        entry:
          %z = icmp eq i32 %n, 0
          br i1 %z, label %base, label %more
        base:
          ret i32 1
        more:
          %m = sub i32 %n, 1
          {recursive}
        }}"
    )
}

#[test]
fn a_tail_call_becomes_a_loop_and_an_unchanged_argument_needs_no_phi() {
    let ir = "
        define i32 @f(i32 %n, i32 %k) {
        entry:
          %z = icmp eq i32 %n, 0
          br i1 %z, label %out, label %more
        more:
          %m = sub i32 %n, 1
          %r = call i32 @f(i32 %m, i32 %k)
          br label %out
        out:
          %v = phi i32 [ %k, %entry ], [ %r, %more ]
          ret i32 %v
        }";
    check_output(
        "tailcallelim",
        ir,
        expect![[r#"
        Mark %r tail: It is given no address in this function's frame, and none has escaped before it.
        Turn the recursion at %r into a loop: The function returns right after 1 of its calls of itself, so each can jump back to its start.
        define i32 @f(i32 %n, i32 %k) {
        entry:
          br label %tailrecurse

        tailrecurse:                                      ; preds = %more, %entry
          %n.tr = phi i32 [ %n, %entry ], [ %m, %more ]
          %z = icmp eq i32 %n.tr, 0
          br i1 %z, label %out, label %more

        more:                                             ; preds = %tailrecurse
          %m = sub i32 %n.tr, 1
          br label %tailrecurse

        out:                                              ; preds = %tailrecurse
          %v = phi i32 [ %k, %tailrecurse ]
          ret i32 %v
        }
    "#]],
    );
}

#[test]
fn a_product_is_gathered_on_the_way_in() {
    let recursive = "
          %r = call i32 @f(i32 %m)
          %p = mul nsw i32 %r, %n
          ret i32 %p";
    let ir = &recursion(recursive);
    check_output(
        "tailcallelim",
        ir,
        expect![[r#"
        Mark %r tail: It is given no address in this function's frame, and none has escaped before it.
        Turn the recursion at %r into a loop: All that follows it is %p, which is associative and commutative, and can be gathered on the way in.
        define i32 @f(i32 %n) {
        entry:
          br label %tailrecurse

        tailrecurse:                                      ; preds = %more, %entry
          %n.tr = phi i32 [ %n, %entry ], [ %m, %more ]
          %accumulator.tr = phi i32 [ 1, %entry ], [ %p, %more ]
          %z = icmp eq i32 %n.tr, 0
          br i1 %z, label %base, label %more

        base:                                             ; preds = %tailrecurse
          %accumulator.ret.tr = mul i32 %accumulator.tr, 1
          ret i32 %accumulator.ret.tr

        more:                                             ; preds = %tailrecurse
          %m = sub i32 %n.tr, 1
          %p = mul i32 %accumulator.tr, %n.tr
          br label %tailrecurse
        }
    "#]],
    );
}

#[test]
fn the_outermost_call_settles_a_result_that_ignores_the_inner_ones() {
    let recursive = "
          %r = call i32 @f(i32 %m)
          ret i32 %n";
    let ir = &recursion(recursive);
    check_output(
        "tailcallelim",
        ir,
        expect![[r#"
        Mark %r tail: It is given no address in this function's frame, and none has escaped before it.
        Turn the recursion at %r into a loop: The function returns right after 1 of its calls of itself, so each can jump back to its start.
        define i32 @f(i32 %n) {
        entry:
          br label %tailrecurse

        tailrecurse:                                      ; preds = %more, %entry
          %n.tr = phi i32 [ %n, %entry ], [ %m, %more ]
          %ret.known.tr = phi i1 [ false, %entry ], [ true, %more ]
          %ret.tr = phi i32 [ poison, %entry ], [ %current.ret.tr, %more ]
          %z = icmp eq i32 %n.tr, 0
          br i1 %z, label %base, label %more

        base:                                             ; preds = %tailrecurse
          %current.ret.tr1 = select i1 %ret.known.tr, i32 %ret.tr, i32 1
          ret i32 %current.ret.tr1

        more:                                             ; preds = %tailrecurse
          %m = sub i32 %n.tr, 1
          %current.ret.tr = select i1 %ret.known.tr, i32 %ret.tr, i32 %n.tr
          br label %tailrecurse
        }
    "#]],
    );
}

#[test]
fn a_subtraction_after_the_call_keeps_the_recursion() {
    let recursive = "
          %r = call i32 @f(i32 %m)
          %d = sub i32 %n, %r
          ret i32 %d";
    let ir = &recursion(recursive);
    check_output(
        "tailcallelim",
        ir,
        expect![[r#"
        Mark %r tail: It is given no address in this function's frame, and none has escaped before it.
        ⊘ Keep the recursion at %r: %d has to run after it.
        define i32 @f(i32 %n) {
        entry:
          %z = icmp eq i32 %n, 0
          br i1 %z, label %base, label %more

        base:                                             ; preds = %entry
          ret i32 1

        more:                                             ; preds = %entry
          %m = sub i32 %n, 1
          %r = tail call i32 @f(i32 %m)
          %d = sub i32 %n, %r
          ret i32 %d
        }
    "#]],
    );
}

#[test]
fn two_kinds_of_accumulator_do_not_mix() {
    let ir = "
        define i32 @f(i32 %n, i1 %c) {
        entry:
          %z = icmp eq i32 %n, 0
          br i1 %z, label %base, label %more
        base:
          ret i32 1
        more:
          %m = sub i32 %n, 1
          br i1 %c, label %a, label %b
        a:
          %r = call i32 @f(i32 %m, i1 false)
          %p = mul i32 %r, 3
          ret i32 %p
        b:
          %s = call i32 @f(i32 %m, i1 true)
          %q = add i32 %s, 3
          ret i32 %q
        }";
    check_output(
        "tailcallelim",
        ir,
        expect![[r#"
        Mark %r tail: It is given no address in this function's frame, and none has escaped before it.
        Mark %s tail: It is given no address in this function's frame, and none has escaped before it.
        ⊘ Keep the recursion at %s: %q would need an accumulator of another kind than %p has.
        Turn the recursion at %r into a loop: All that follows it is %p, which is associative and commutative, and can be gathered on the way in.
        define i32 @f(i32 %n, i1 %c) {
        entry:
          br label %tailrecurse

        tailrecurse:                                      ; preds = %a, %entry
          %n.tr = phi i32 [ %n, %entry ], [ %m, %a ]
          %c.tr = phi i1 [ %c, %entry ], [ false, %a ]
          %accumulator.tr = phi i32 [ 1, %entry ], [ %p, %a ]
          %z = icmp eq i32 %n.tr, 0
          br i1 %z, label %base, label %more

        base:                                             ; preds = %tailrecurse
          %accumulator.ret.tr = mul i32 %accumulator.tr, 1
          ret i32 %accumulator.ret.tr

        more:                                             ; preds = %tailrecurse
          %m = sub i32 %n.tr, 1
          br i1 %c.tr, label %a, label %b

        a:                                                ; preds = %more
          %p = mul i32 %accumulator.tr, 3
          br label %tailrecurse

        b:                                                ; preds = %more
          %s = tail call i32 @f(i32 %m, i1 true)
          %q = add i32 %s, 3
          %accumulator.ret.tr1 = mul i32 %accumulator.tr, %q
          ret i32 %accumulator.ret.tr1
        }
    "#]],
    );
}

#[test]
fn an_escaped_slot_keeps_the_recursion() {
    let ir = "
        define i32 @f(i32 %n, ptr %p) {
        entry:
          %slot = alloca i32
          store ptr %slot, ptr %p
          %r = call i32 @f(i32 %n, ptr %p)
          ret i32 %r
        }";
    check_output(
        "tailcallelim",
        ir,
        expect![[r#"
        ⊘ Keep the recursion at %r: It may use this call's stack slots, which a loop would share between its trips.
        define i32 @f(i32 %n, ptr %p) {
        entry:
          %slot = alloca i32, align 4
          store ptr %slot, ptr %p, align 8
          %r = call i32 @f(i32 %n, ptr %p)
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn a_growing_stack_keeps_the_recursion() {
    let recursive = "
          %room = alloca i32, i32 %n
          %r = call i32 @f(i32 %m)
          ret i32 %r";
    let ir = &recursion(recursive);
    check_output(
        "tailcallelim",
        ir,
        expect![[r#"
        Mark %r tail: It is given no address in this function's frame, and none has escaped before it.
        ⊘ Keep the recursion at %r: The function allocates stack as it runs, which a loop would never give back.
        define i32 @f(i32 %n) {
        entry:
          %z = icmp eq i32 %n, 0
          br i1 %z, label %base, label %more

        base:                                             ; preds = %entry
          ret i32 1

        more:                                             ; preds = %entry
          %m = sub i32 %n, 1
          %room = alloca i32, i32 %n, align 4
          %r = tail call i32 @f(i32 %m)
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn a_minimum_is_gathered_too() {
    let ir = "
        declare i32 @llvm.umin.i32(i32, i32)
        define i32 @f(i32 %n) {
        entry:
          %z = icmp eq i32 %n, 0
          br i1 %z, label %base, label %more
        base:
          ret i32 9
        more:
          %m = sub i32 %n, 1
          %r = call i32 @f(i32 %m)
          %p = call i32 @llvm.umin.i32(i32 %n, i32 %r)
          ret i32 %p
        }";
    check_output(
        "tailcallelim",
        ir,
        expect![[r#"
        Mark %r tail: It is given no address in this function's frame, and none has escaped before it.
        Mark %p tail: It is given no address in this function's frame, and none has escaped before it.
        Turn the recursion at %r into a loop: All that follows it is %p, which is associative and commutative, and can be gathered on the way in.
        define i32 @f(i32 %n) {
        entry:
          br label %tailrecurse

        tailrecurse:                                      ; preds = %more, %entry
          %n.tr = phi i32 [ %n, %entry ], [ %m, %more ]
          %accumulator.tr = phi i32 [ -1, %entry ], [ %p, %more ]
          %z = icmp eq i32 %n.tr, 0
          br i1 %z, label %base, label %more

        base:                                             ; preds = %tailrecurse
          %accumulator.ret.tr = call i32 @llvm.umin.i32(i32 %accumulator.tr, i32 9)
          ret i32 %accumulator.ret.tr

        more:                                             ; preds = %tailrecurse
          %m = sub i32 %n.tr, 1
          %p = call i32 @llvm.umin.i32(i32 %n.tr, i32 %accumulator.tr)
          br label %tailrecurse
        }
    "#]],
    );
}
