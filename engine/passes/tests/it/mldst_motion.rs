//! `mldst-motion`.

use expect_test::expect;

use crate::harness::{check, check_output};

const SHARED_JOIN: &str = "
        define void @f(i1 %c, i1 %d, ptr %p) {
        entry:
          br i1 %d, label %head, label %join
        head:
          br i1 %c, label %left, label %right
        left:
          %a = getelementptr inbounds i32, ptr %p, i64 1
          store i32 1, ptr %a
          br label %join
        right:
          %b = getelementptr i32, ptr %p, i64 1
          store i32 2, ptr %b
          br label %join
        join:
          ret void
        }";

#[test]
fn the_two_stores_become_one() {
    let ir = "
        define void @f(i1 %c, i1 %d, ptr %p) {
        entry:
          br i1 %c, label %left, label %right
        left:
          %a = getelementptr inbounds i32, ptr %p, i64 1
          store i32 1, ptr %a
          br label %join
        right:
          %b = getelementptr i32, ptr %p, i64 1
          store i32 2, ptr %b
          br label %join
        join:
          ret void
        }";
    check_output(
        "mldst-motion",
        ir,
        expect![[r#"
        Sink the stores to %a into %join: %left and %right both store there, and nothing after that in either touches the same memory.
        define void @f(i1 %c, i1 %d, ptr %p) {
        entry:
          br i1 %c, label %left, label %right

        left:                                             ; preds = %entry
          br label %join

        right:                                            ; preds = %entry
          br label %join

        join:                                             ; preds = %right, %left
          %.sink = phi i32 [ 1, %left ], [ 2, %right ]
          %a = getelementptr i32, ptr %p, i64 1
          store i32 %.sink, ptr %a, align 4
          ret void
        }
    "#]],
    );
}

#[test]
fn a_call_is_in_the_way() {
    let ir = "
        define void @f(i1 %c, i1 %d, ptr %p) {
        entry:
          br i1 %c, label %left, label %right
        left:
          %a = getelementptr inbounds i32, ptr %p, i64 1
          store i32 1, ptr %a
          call void @g()
          br label %join
        right:
          %b = getelementptr i32, ptr %p, i64 1
          store i32 2, ptr %b
          br label %join
        join:
          ret void
        }
        declare void @g()";
    check(
        "mldst-motion",
        ir,
        expect![[r#"
        ⊘ Keep the stores to %a apart: One of them would have to pass a call, which may touch the same memory or never return.
    "#]],
    );
}

#[test]
fn a_shared_join_is_left_by_default() {
    let ir = SHARED_JOIN;
    check(
        "mldst-motion",
        ir,
        expect![[r#"
        ⊘ Keep the stores to %a apart: Other blocks lead to %join too, and split-footer-bb is not set.
    "#]],
    );
}

#[test]
fn and_split_on_request() {
    let ir = SHARED_JOIN;
    check(
        "mldst-motion<split-footer-bb>",
        ir,
        expect![[r#"
        Join %left and %right before %join: Other blocks lead to %join too, so a store for these two alone needs a block of its own.
        Sink the stores to %a into %join.sink.split: %left and %right both store there, and nothing after that in either touches the same memory.
    "#]],
    );
}
