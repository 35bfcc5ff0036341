//! `codegenprepare`.

use expect_test::expect;

use crate::harness::check_output;

#[test]
fn an_empty_latch_goes_and_its_hint_moves_but_the_preheader_stays() {
    let ir = r#"
        define void @f(i1 %c) {
        entry:
          br i1 %c, label %ahead, label %out
        ahead:
          br label %loop
        loop:
          call void @use(i32 1)
          br i1 %c, label %latch, label %out
        latch:
          br label %loop, !llvm.loop !2
        out:
          ret void
        }
        declare void @use(i32)
        !2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}}"#;
    check_output(
        "codegenprepare",
        ir,
        expect![[r#"
        ⊘ Keep the empty block %ahead: It is the preheader of the loop at %loop, and spill code needs a place outside the loop.
        Remove the empty block %latch: It only jumps to %loop, so its predecessors can go there themselves.
        define void @f(i1 %c) {
        entry:
          br i1 %c, label %ahead, label %out

        ahead:                                            ; preds = %entry
          br label %loop

        loop:                                             ; preds = %loop, %ahead
          call void @use(i32 1)
          br i1 %c, label %loop, label %out, !llvm.loop !2

        out:                                              ; preds = %loop, %entry
          ret void
        }
    "#]],
    );
}

#[test]
fn a_compare_is_sunk_into_each_block_that_uses_it() {
    let ir = "
        define i32 @f(i32 %x, i1 %d) {
        entry:
          %c = icmp eq i32 %x, 0
          br i1 %d, label %a, label %b
        a:
          %y = select i1 %c, i32 1, i32 2
          ret i32 %y
        b:
          %z = zext i1 %c to i32
          ret i32 %z
        }";
    check_output(
        "codegenprepare",
        ir,
        expect![[r#"
        Sink %c into %a: Its result would otherwise be kept in a register, where a compare beside its user only sets the flags.
        Sink %c into %b: Its result would otherwise be kept in a register, where a compare beside its user only sets the flags.
        define i32 @f(i32 %x, i1 %d) {
        entry:
          br i1 %d, label %a, label %b

        a:                                                ; preds = %entry
          %c1 = icmp eq i32 %x, 0
          %y = select i1 %c1, i32 1, i32 2
          ret i32 %y

        b:                                                ; preds = %entry
          %c = icmp eq i32 %x, 0
          %z = zext i1 %c to i32
          ret i32 %z
        }
    "#]],
    );
}

#[test]
fn powerpc_keeps_conditions_in_registers() {
    let ir = r#"
        target triple = "powerpc64le"
        define i1 @f(i32 %x, i1 %d) {
        entry:
          %c = icmp eq i32 %x, 0
          br i1 %d, label %a, label %b
        a:
          ret i1 %c
        b:
          ret i1 false
        }"#;
    check_output(
        "codegenprepare",
        ir,
        expect![[r#"
        ⊘ Leave %c where it is: Other blocks use it, but the target has registers enough for conditions.
        define i1 @f(i32 %x, i1 %d) {
        entry:
          %c = icmp eq i32 %x, 0
          br i1 %d, label %a, label %b

        a:                                                ; preds = %entry
          ret i1 %c

        b:                                                ; preds = %entry
          ret i1 false
        }
    "#]],
    );
}

#[test]
fn ctlz_is_guarded_unless_the_cpu_has_an_instruction_for_it() {
    let ir = r#"
        target triple = "x86_64"
        define i32 @slow(i32 %x) {
        entry:
          %n = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
          ret i32 %n
        }
        define i32 @fast(i32 %x) "target-cpu"="haswell" {
        entry:
          %n = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
          ret i32 %n
        }
        declare i32 @llvm.ctlz.i32(i32, i1)"#;
    check_output(
        "codegenprepare",
        ir,
        expect![[r#"
        Guard %n with a test for zero: The target has no instruction that gives this count when %x is 0, so that case gets a branch.
        define i32 @slow(i32 %x) {
        entry:
          %x.fr = freeze i32 %x
          %cmpz = icmp eq i32 %x.fr, 0
          br i1 %cmpz, label %cond.end, label %cond.false

        cond.false:                                       ; preds = %entry
          %n = call i32 @llvm.ctlz.i32(i32 %x.fr, i1 true)
          br label %cond.end

        cond.end:                                         ; preds = %entry, %cond.false
          %ctz = phi i32 [ %n, %cond.false ], [ 32, %entry ]
          ret i32 %ctz
        }
        define i32 @fast(i32 %x) "target-cpu"="haswell" {
        entry:
          %n = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
          ret i32 %n
        }
    "#]],
    );
}
