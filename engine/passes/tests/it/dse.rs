//! `dse`.

use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn a_store_overwritten_on_both_paths_goes() {
    let ir = "
        define i32 @f(i1 %c, ptr %p) {
        entry:
          store i32 1, ptr %p
          br i1 %c, label %left, label %join
        left:
          store i64 2, ptr %p
          br label %join
        join:
          store i32 3, ptr %p
          ret i32 0
        }";
    check_output(
        "dse",
        ir,
        expect![[r#"
        Delete a write to %p: On every path those bytes are written again, or cease to exist, before anything may read them.
        define i32 @f(i1 %c, ptr %p) {
        entry:
          br i1 %c, label %left, label %join

        left:                                             ; preds = %entry
          store i64 2, ptr %p, align 4
          br label %join

        join:                                             ; preds = %left, %entry
          store i32 3, ptr %p, align 4
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn a_store_overwritten_on_one_path_stays() {
    let ir = "
        define i32 @f(i1 %c, ptr %p) {
        entry:
          store i32 1, ptr %p
          br i1 %c, label %left, label %join
        left:
          store i32 2, ptr %p
          br label %join
        join:
          ret i32 0
        }";
    check("dse", ir, expect![[""]]);
}

#[test]
fn a_stack_slot_dies_with_the_function() {
    let ir = "
        define void @f(ptr %q) {
        entry:
          %p = alloca i64
          %copy = alloca i64
          store i32 1, ptr %p
          call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %p, i64 8, i1 false)
          ret void
        }
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)";
    check(
        "dse",
        ir,
        expect![[r#"
        Delete a write to %copy: On every path the memory ceases to exist before anything may read it.
        Delete a write to %p: On every path the memory ceases to exist before anything may read it.
    "#]],
    );
}

#[test]
fn a_read_in_between_keeps_it() {
    let ir = "
        define i32 @f(ptr %p, ptr %q) {
        entry:
          store i32 1, ptr %p
          %v = load i32, ptr %q
          store i32 2, ptr %p
          ret i32 %v
        }";
    check(
        "dse",
        ir,
        expect![[r#"
        ⊘ Keep a write to %p: A later write covers it, but %v may read it first.
    "#]],
    );
}

#[test]
fn so_does_a_call_that_may_unwind() {
    let ir = "
        define void @f(ptr %p) {
        entry:
          store i32 1, ptr %p
          call void @g()
          store i32 2, ptr %p
          ret void
        }
        declare void @g() memory(none)";
    check(
        "dse",
        ir,
        expect![[r#"
        ⊘ Keep a write to %p: A later write covers it, but a call may unwind or exit first, and the memory outlives this function.
    "#]],
    );
}

#[test]
fn storing_back_what_was_loaded_does_nothing() {
    let ir = "
        define void @f(ptr %p) {
        entry:
          %v = load i32, ptr %p
          store i32 %v, ptr %p
          ret void
        }";
    check(
        "dse",
        ir,
        expect![[r#"
        Delete a write to %p: The memory already holds %v.
    "#]],
    );
}

#[test]
fn the_next_trip_reads_another_element() {
    let ir = "
        define i32 @f(i32 %n, i32 %a) {
        entry:
          %row = alloca [9 x i32]
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %this = getelementptr i32, ptr %row, i32 %i
          %last = getelementptr i32, ptr %this, i32 -1
          %v = load i32, ptr %last
          call void (...) @use(i32 %v)
          store i32 %i, ptr %this
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
          ret i32 0
        }
        declare void @use(...) memory(inaccessiblemem: readwrite) nounwind willreturn";
    check("dse", ir, expect![[""]]);
}
