use expect_test::expect;

use crate::{
    counters::counted,
    harness::{check, check_output},
};

/// `%to` and `%from` walk over `%p` and `%q`.
fn walking(body: &str) -> String {
    let addresses =
        "%to = getelementptr inbounds i32, ptr %p, i32 %i; %from = getelementptr inbounds i32, ptr %q, i32 %i";
    counted(&format!("{addresses}; {body}"), "ret i32 0")
}

const COPY: &str = "%v = load i32, ptr %from; store i32 %v, ptr %to";

#[test]
fn a_fill_becomes_memset() {
    check_output(
        "loop(loop-idiom,loop-deletion)",
        &walking("store i32 -1, ptr %to"),
        expect![[r#"
        Replace a store by one memset: Over all trips it writes each of the 4 * zext(%n) bytes from %p once, and nothing else in the loop looks at them.
        Delete the loop at %loop: It has no effect, nothing that it computes is used afterwards, and it ends.
        define i32 @f(ptr noalias %p, ptr noalias %q, i32 noundef %n, i32 noundef %k) {
        entry:
          %enter = icmp sgt i32 %n, 0
          br i1 %enter, label %before, label %skip

        before:                                           ; preds = %entry
          %0 = zext i32 %n to i64
          %1 = shl i64 %0, 2
          call void @llvm.memset.p0.i64(ptr align 4 %p, i8 -1, i64 %1, i1 false)
          br label %exit

        exit:                                             ; preds = %before
          ret i32 0

        skip:                                             ; preds = %entry
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn neighbouring_stores_fill_together() {
    let body = "%high = getelementptr i8, ptr %to, i64 2; store i16 0, ptr %high; store i16 0, ptr %to";
    check(
        "loop-idiom",
        &walking(body),
        expect![[r#"
        Replace a store by one memset: Over all trips it writes each of the 4 * zext(%n) bytes from %p once, and nothing else in the loop looks at them.
    "#]],
    );
    check(
        "loop-idiom",
        &walking("store i16 0, ptr %to"),
        expect![[r#"
        ⊘ No idiom for a store: Its address does not move by just as many bytes as it writes.
    "#]],
    );
}

#[test]
fn a_backward_fill_starts_at_its_last_address() {
    let body = "%back = sub nsw i32 %n, %i; %at = getelementptr i8, ptr %p, i32 %back; store i8 7, ptr %at";
    check(
        "loop-idiom",
        &counted(body, "ret i32 0"),
        expect![[r#"
        Replace a store by one memset: Over all trips it writes each of the zext(%n) bytes from %p + sext(%n) - zext(%n) + 1 once, and nothing else in the loop looks at them.
    "#]],
    );
}

#[test]
fn a_copy_becomes_memcpy_or_memmove() {
    check(
        "loop-idiom",
        &walking(COPY),
        expect![[r#"
        Replace a store by one memcpy: Over all trips it writes each of the 4 * zext(%n) bytes from %p once, and nothing else in the loop looks at them.
    "#]],
    );
    let shifted =
        |by| walking(&format!("%near = getelementptr i32, ptr %to, i64 {by}; {}", COPY.replace("%from", "%near")));
    check(
        "loop-idiom",
        &shifted(1),
        expect![[r#"
        Replace a store by one memmove: Over all trips it writes each of the 4 * zext(%n) bytes from %p once, and nothing else in the loop looks at them.
    "#]],
    );
    check(
        "loop-idiom",
        &shifted(-1),
        expect![[r#"
        ⊘ No memcpy for the loop: A trip may read what an earlier trip has written.
    "#]],
    );
}

#[test]
fn refusals() {
    check(
        "loop-idiom",
        &walking("store i32 0, ptr %to; %seen = load i32, ptr %p"),
        expect![[r#"
        ⊘ No memset for the loop: It also holds %seen, which may touch the same bytes, or not come back.
    "#]],
    );
    check(
        "loop-idiom",
        &walking(&format!("{COPY}; store i32 %i, ptr %q")),
        expect![[r#"
        ⊘ No memcpy for the loop: It also holds a store, which may change what is copied.
    "#]],
    );
    check(
        "loop-idiom",
        &walking("store i32 0, ptr %to").replace("@f", "@memset"),
        expect![[r#"
        ⊘ No memset for the loop: The function would call itself.
    "#]],
    );
    check(
        "loop-idiom",
        &walking("store i32 0, ptr %to; %end = load i32, ptr %q").replace("%next, %n", "%next, %end"),
        expect![[r#"
            ⊘ No memset for the loop: The length is not known: %more has a limit that changes in the loop.
        "#]],
    );
}

#[test]
fn shifting_until_zero_counts_bits() {
    let ir = "
        define i32 @f(i32 %x) {
        entry:
          br label %loop
        loop:
          %length = phi i32 [ 1, %entry ], [ %longer, %loop ]
          %bits = phi i32 [ %x, %entry ], [ %rest, %loop ]
          %longer = add i32 %length, 1
          %rest = lshr i32 %bits, 1
          %done = icmp eq i32 %rest, 0
          br i1 %done, label %exit, label %loop
        exit:
          ret i32 %length
        }";
    check_output(
        "loop(loop-idiom,loop-deletion)",
        ir,
        expect![[r#"
        Close %length at the loop's exits: It is defined in the loop at %loop and used after it, so those uses now go through a phi where the loop is left.
        Count the bits of %bits with ctlz: The loop shifts %bits by one until it is zero, so ctlz gives its trips, and with them the last value of %length.
        Delete the loop at %loop: It has no effect, nothing that it computes is used afterwards, and it ends.
        define i32 @f(i32 %x) {
        entry:
          %0 = lshr i32 %x, 1
          %1 = call i32 @llvm.ctlz.i32(i32 %0, i1 false)
          %bits1 = sub i32 32, %1
          %trips = add i32 %bits1, 1
          %2 = add i32 1, %bits1
          br label %exit

        exit:                                             ; preds = %entry
          %length.lcssa = phi i32 [ %2, %entry ]
          ret i32 %length.lcssa
        }
    "#]],
    );
}

#[test]
fn a_null_pointer_of_another_address_space_is_no_fill() {
    let storing = |ty| {
        counted(&format!("%to = getelementptr inbounds {ty}, ptr %p, i32 %i; store {ty} null, ptr %to"), "ret i32 0")
    };
    check(
        "loop-idiom",
        &storing("ptr"),
        expect![[r#"
        Replace a store by one memset: Over all trips it writes each of the 8 * zext(%n) bytes from %p once, and nothing else in the loop looks at them.
    "#]],
    );
    check("loop-idiom", &storing("ptr addrspace(1)"), expect![""]);
}
