//! `memcpyopt`.

use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn a_copy_of_a_copy_reads_the_original() {
    let ir = "
        define void @f(ptr %a, ptr noalias %b, ptr %c) {
        entry:
          call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
          %half = getelementptr i8, ptr %b, i64 8
          call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %half, i64 8, i1 false)
          ret void
        }
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)";
    check_output(
        "memcpyopt",
        ir,
        expect![[r#"
        Read %a in place of %half: %half is a copy of it, and neither has changed since.
        define void @f(ptr %a, ptr noalias %b, ptr %c) {
        entry:
          call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 16, i1 false)
          %half = getelementptr i8, ptr %b, i64 8
          %0 = getelementptr inbounds i8, ptr %a, i64 8
          call void @llvm.memmove.p0.p0.i64(ptr %c, ptr %0, i64 8, i1 false)
          ret void
        }
    "#]],
    );
}

#[test]
fn unless_that_has_changed() {
    let ir = "
        define void @f(ptr %a, ptr noalias %b, ptr %c) {
        entry:
          call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
          store i8 0, ptr %a
          call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 8, i1 false)
          ret void
        }
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)";
    check(
        "memcpyopt",
        ir,
        expect![[r#"
        ⊘ Keep reading %b: It is a copy of %a, but that may have been written since.
    "#]],
    );
}

#[test]
fn a_copy_of_a_fill_is_a_fill() {
    let ir = "
        define void @f(ptr %a, ptr %b) {
        entry:
          call void @llvm.memset.p0.i64(ptr %a, i8 7, i64 8, i1 false)
          call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 8, i1 false)
          ret void
        }
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
        declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)";
    check(
        "memcpyopt",
        ir,
        expect![[r#"
        Turn a copy to %b into a memset: A memset has just filled %a.
    "#]],
    );
}

#[test]
fn copies_of_nothing_go() {
    let ir = "
        define void @f(ptr %a) {
        entry:
          %new = alloca i64
          call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %new, i64 8, i1 false)
          call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %a, i64 8, i1 false)
          ret void
        }
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)";
    check(
        "memcpyopt",
        ir,
        expect![[r#"
        Delete a copy to %a: Nothing has been written to %new yet.
        Delete a copy to %a: It copies no bytes, or bytes onto themselves.
    "#]],
    );
}

#[test]
fn a_memmove_between_distinct_objects_is_a_memcpy() {
    let ir = "
        define void @f(ptr noalias %a, ptr %b) {
        entry:
          call void @llvm.memmove.p0.p0.i64(ptr %a, ptr %b, i64 8, i1 false)
          ret void
        }
        declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)";
    check(
        "memcpyopt",
        ir,
        expect![[r#"
        Turn a memmove into a memcpy: %a and %b cannot overlap.
    "#]],
    );
}

#[test]
fn neighbouring_stores_become_a_memset() {
    let ir = "
        define void @f(ptr %p) {
        entry:
          %high = getelementptr i8, ptr %p, i64 8
          %far = getelementptr i8, ptr %p, i64 32
          store i64 -1, ptr %high
          store i8 -1, ptr %far
          store i64 -1, ptr %p
          ret void
        }";
    check_output(
        "memcpyopt",
        ir,
        expect![[r#"
        Merge 2 writes into a memset: Together they fill the 16 bytes at %p with one byte.
        define void @f(ptr %p) {
        entry:
          %high = getelementptr i8, ptr %p, i64 8
          %far = getelementptr i8, ptr %p, i64 32
          store i8 -1, ptr %far, align 1
          call void @llvm.memset.p0.i64(ptr align 4 %p, i8 -1, i64 16, i1 false)
          ret void
        }
    "#]],
    );
}

#[test]
fn an_aggregate_is_copied_in_memory() {
    let ir = "
        define void @f(ptr %a, ptr %b) {
        entry:
          %v = load [4 x i32], ptr %a
          store [4 x i32] %v, ptr %b
          ret void
        }";
    check_output(
        "memcpyopt",
        ir,
        expect![[r#"
        Copy the memory of %v directly: The aggregate is loaded only to be stored, which a memcpy or memmove does without registers.
        define void @f(ptr %a, ptr %b) {
        entry:
          call void @llvm.memmove.p0.p0.i64(ptr align 4 %b, ptr align 4 %a, i64 16, i1 false)
          ret void
        }
    "#]],
    );
}

#[test]
fn a_call_writes_straight_into_the_destination() {
    let ir = "
        define i64 @f() {
        entry:
          %tmp = alloca i64
          %out = alloca i64
          call void @make(ptr %tmp)
          call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %tmp, i64 8, i1 false)
          %v = load i64, ptr %out
          ret i64 %v
        }
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
        declare void @make(ptr captures(none)) memory(argmem: write) nounwind willreturn";
    check_output(
        "memcpyopt",
        ir,
        expect![[r#"
        Write straight into %out: A call fills %tmp only for it to be copied there, and nothing can tell if the call fills %out itself.
        define i64 @f() {
        entry:
          %tmp = alloca i64, align 8
          %out = alloca i64, align 8
          call void @make(ptr %out)
          %v = load i64, ptr %out, align 4
          ret i64 %v
        }
    "#]],
    );
}

#[test]
fn but_not_into_memory_that_may_trap() {
    let ir = "
        define void @f(ptr %out) {
        entry:
          %tmp = alloca i64
          call void @make(ptr %tmp)
          call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %tmp, i64 8, i1 false)
          ret void
        }
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
        declare void @make(ptr captures(none)) memory(argmem: write) nounwind willreturn";
    check(
        "memcpyopt",
        ir,
        expect![[r#"
        ⊘ Keep the temporary %tmp: A call fills it only for it to be copied to %out, but that memory is not known to be writable and as well aligned.
    "#]],
    );
}

#[test]
fn a_byval_argument_needs_no_copy_of_its_own() {
    let ir = "
        define void @f(ptr %a) {
        entry:
          %tmp = alloca i64
          call void @llvm.memcpy.p0.p0.i64(ptr %tmp, ptr %a, i64 8, i1 false)
          call void @take(ptr byval(i64) align 1 %tmp)
          ret void
        }
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
        define void @take(ptr byval(i64) align 1 %copy) {
          ret void
        }";
    check(
        "memcpyopt",
        ir,
        expect![[r#"
        Read %a in place of %tmp: %tmp is a copy of it, and neither has changed since.
    "#]],
    );
}

#[test]
fn floats_and_aggregates_fill_by_their_bytes() {
    let stores = |second: &str| {
        format!(
            "define void @f(ptr %p) {{
            entry:
              %high = getelementptr i8, ptr %p, i64 8
              store double 0xFFFFFFFFFFFFFFFF, ptr %p
              store <2 x i32> <i32 -1, i32 {second}>, ptr %high
              ret void
            }}"
        )
    };
    check(
        "memcpyopt",
        &stores("-1"),
        expect![[r#"
        Merge 2 writes into a memset: Together they fill the 16 bytes at %p with one byte.
    "#]],
    );
    check("memcpyopt", &stores("1"), expect![""]);
}
