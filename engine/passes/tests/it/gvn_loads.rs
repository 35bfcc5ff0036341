//! `gvn` on loads: forwarding, elimination across blocks and load PRE.

use expect_test::expect;

use crate::harness::{check, check_output};

const LOAD_IN_A_LOOP: &str = "
        define i32 @f(ptr %p, ptr %q) {
        entry:
          store i32 1, ptr %p
          br label %loop
        loop:
          %v = load i32, ptr %p
          store i32 %v, ptr %q, align 1
          %more = icmp ult i32 %v, 9
          br i1 %more, label %loop, label %exit
        exit:
          ret i32 %v
        }";

#[test]
fn a_write_that_may_alias_keeps_the_load() {
    let ir = "
        define i32 @f(ptr %p, ptr %q) {
        entry:
          store i32 1, ptr %p
          store i32 2, ptr %q
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
            ⊘ Keep %v: %p has been accessed before, but since then a store may have written there.
        "#]],
    );
}

#[test]
fn part_of_a_store_is_cut_out() {
    let ir = "
        define i16 @f(ptr %p, double %d) {
        entry:
          store double %d, ptr %p
          %high = getelementptr i8, ptr %p, i64 4
          %v = load i16, ptr %high
          ret i16 %v
        }";
    check_output(
        "gvn",
        ir,
        expect![[r#"
        Forward a stored value to %v: It reads what a store wrote, and nothing in between may write there.
        define i16 @f(ptr %p, double %d) {
        entry:
          store double %d, ptr %p, align 8
          %high = getelementptr i8, ptr %p, i64 4
          %0 = bitcast double %d to i64
          %1 = lshr i64 %0, 32
          %2 = trunc i64 %1 to i16
          ret i16 %2
        }
    "#]],
    );
}

#[test]
fn the_part_depends_on_the_byte_order() {
    let ir = r#"
        target datalayout = "E"
        define i8 @f(ptr %p) {
        entry:
          store i32 258, ptr %p
          %low = getelementptr i8, ptr %p, i64 3
          %v = load i8, ptr %low
          ret i8 %v
        }"#;
    check_output(
        "gvn",
        ir,
        expect![[r#"
        Forward a stored value to %v: It reads what a store wrote, and nothing in between may write there.
        define i8 @f(ptr %p) {
        entry:
          store i32 258, ptr %p, align 4
          %low = getelementptr i8, ptr %p, i64 3
          ret i8 2
        }
    "#]],
    );
}

#[test]
fn a_memset_supplies_its_byte() {
    let ir = "
        define i32 @f(ptr %p) {
        entry:
          call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
          %v = load i32, ptr %p
          ret i32 %v
        }
        declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)";
    check_output(
        "gvn",
        ir,
        expect![[r#"
        Forward a stored value to %v: It reads what a call wrote, and nothing in between may write there.
        define i32 @f(ptr %p) {
        entry:
          call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 8, i1 false)
          ret i32 16843009
        }
    "#]],
    );
}

#[test]
fn new_memory_needs_no_load() {
    let ir = "
        define i32 @f() {
        entry:
          %p = alloca i32
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        Remove %v: Nothing has written to this memory since %p made it new.
    "#]],
    );
}

#[test]
fn some_accesses_cannot_supply_a_load() {
    let ir = "
        define void @f(ptr %p, ptr %q, ptr %r, { i32, i32 } %pair) {
        entry:
          store i32 1, ptr %p
          %a = load atomic i32, ptr %p unordered, align 4
          store { i32, i32 } %pair, ptr %q
          %b = load i32, ptr %q
          %wide = load i64, ptr %r
          %c = load i32, ptr %r
          call void (...) @use(i32 %a, i32 %b, i64 %wide, i32 %c)
          ret void
        }
        declare void @use(...)";
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %a: It is atomic, and a store, which accesses the same bytes, is not.
        ⊘ Keep %b: Its bytes are among those of a store, but no cast turns the one type into the other.
        ⊘ Keep %c: Its bytes are among those of %wide, but poison in the other bytes would spread to them.
    "#]],
    );
}

#[test]
fn the_reused_load_loses_what_the_other_did_not_promise() {
    let ir = "
        define i32 @f(ptr %p) {
        entry:
          %first = load i32, ptr %p, !range !0
          %v = load i32, ptr %p
          %r = add i32 %first, %v
          ret i32 %r
        }
        !0 = !{i32 0, i32 2}";
    check_output(
        "gvn",
        ir,
        expect![[r#"
            Reuse %first for %v: It has read the same bytes, and nothing in between may write there.
            define i32 @f(ptr %p) {
            entry:
              %first = load i32, ptr %p, align 4
              %r = add i32 %first, %first
              ret i32 %r
            }
        "#]],
    );
}

#[test]
fn a_load_of_a_select_becomes_a_select_of_loads() {
    let ir = "
        define i32 @f(ptr %a, ptr %b) {
        entry:
          %x = load i32, ptr %a
          %y = load i32, ptr %b
          %less = icmp slt i32 %x, %y
          %p = select i1 %less, ptr %a, ptr %b
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        Turn %v into a select: Both addresses that %p picks from have just been loaded.
    "#]],
    );
}

#[test]
fn the_address_is_followed_through_a_phi() {
    let ir = "
        define i32 @f(i1 %c, ptr %a, ptr %b) {
        entry:
          store i32 1, ptr %a
          br i1 %c, label %left, label %join
        left:
          store i32 2, ptr %b
          br label %join
        join:
          %p = phi ptr [ %a, %entry ], [ %b, %left ]
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check_output(
        "gvn",
        ir,
        expect![[r#"
        Remove %v: Each path here has already stored or loaded its value, in one of 2 blocks, and nothing may write there since.
        define i32 @f(i1 %c, ptr %a, ptr %b) {
        entry:
          store i32 1, ptr %a, align 4
          br i1 %c, label %left, label %join

        left:                                             ; preds = %entry
          store i32 2, ptr %b, align 4
          br label %join

        join:                                             ; preds = %left, %entry
          %v = phi i32 [ 1, %entry ], [ 2, %left ]
          %p = phi ptr [ %a, %entry ], [ %b, %left ]
          ret i32 %v
        }
    "#]],
    );
}

#[test]
fn the_copy_computes_its_own_address() {
    let ir = "
        define i32 @f(i1 %c, ptr %a, i64 %n) {
        entry:
          br i1 %c, label %left, label %join
        left:
          store i32 2, ptr %a
          br label %join
        join:
          %i = phi i64 [ %n, %entry ], [ 0, %left ]
          %p = getelementptr i32, ptr %a, i64 %i
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check_output(
        "gvn",
        ir,
        expect![[r#"
            Split the critical edge %entry → %join: The value of %v is known on the other edges into %join. A copy of the load must run on this edge alone, and so needs a block.
            Move %v up into %entry.join_crit_edge: Its value is known on the other edges into %join. With a copy in %entry.join_crit_edge it is known on all, and a phi replaces the load.
            define i32 @f(i1 %c, ptr %a, i64 %n) {
            entry:
              br i1 %c, label %left, label %entry.join_crit_edge

            entry.join_crit_edge:                             ; preds = %entry
              %p.phi.trans.insert = getelementptr i32, ptr %a, i64 %n
              %v.pre = load i32, ptr %p.phi.trans.insert, align 4
              br label %join

            left:                                             ; preds = %entry
              store i32 2, ptr %a, align 4
              br label %join

            join:                                             ; preds = %entry.join_crit_edge, %left
              %v = phi i32 [ 2, %left ], [ %v.pre, %entry.join_crit_edge ]
              %i = phi i64 [ %n, %entry.join_crit_edge ], [ 0, %left ]
              %p = getelementptr i32, ptr %a, i64 %i
              ret i32 %v
            }
        "#]],
    );
}

#[test]
fn a_back_edge_is_not_split_by_default() {
    let ir = LOAD_IN_A_LOOP;
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %v: Only the back edge %loop → %loop lacks its value. That edge is critical, and splitting it would leave the loop unrotated; split-backedge-load-pre allows it.
    "#]],
    );
}

#[test]
fn a_back_edge_is_split_on_request() {
    let ir = LOAD_IN_A_LOOP;
    check(
        "gvn<split-backedge-load-pre>",
        ir,
        expect![[r#"
        Split the critical edge %loop → %loop: The value of %v is known on the other edges into %loop. A copy of the load must run on this edge alone, and so needs a block.
        Move %v up into %loop.loop_crit_edge: Its value is known on the other edges into %loop. With a copy in %loop.loop_crit_edge it is known on all, and a phi replaces the load.
    "#]],
    );
}

#[test]
fn no_load_pre_leaves_the_load() {
    let ir = "
        define i32 @f(i1 %c, ptr %p) {
        entry:
          br i1 %c, label %left, label %join
        left:
          store i32 1, ptr %p
          br label %join
        join:
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check("gvn<no-load-pre>", ir, expect![[""]]);
}

#[test]
fn two_copies_are_too_many() {
    let ir = "
        define i32 @f(i32 %k, ptr %p) {
        entry:
          switch i32 %k, label %left [ i32 0, label %one i32 1, label %two ]
        left:
          store i32 1, ptr %p
          br label %join
        one:
          br label %join
        two:
          br label %join
        join:
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %v: Its value is known on some paths, but 2 edges into %join lack it. More than one copy would grow the code.
    "#]],
    );
}

#[test]
fn an_indirectbr_has_no_room_for_a_copy() {
    let ir = "
        define i32 @f(ptr %to, ptr %p) {
        entry:
          indirectbr ptr %to, [label %left, label %join]
        left:
          store i32 1, ptr %p
          br label %join
        join:
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %v: The edge %entry → %join lacks its value, and cannot take a copy.
    "#]],
    );
}

#[test]
fn a_load_stays_behind_a_call_that_may_exit() {
    let ir = "
        define i32 @f(i1 %c, ptr %p) {
        entry:
          br i1 %c, label %left, label %join
        left:
          store i32 1, ptr %p
          br label %join
        join:
          call void @g()
          %v = load i32, ptr %p
          ret i32 %v
        }
        declare void @g() memory(none)";
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %v: Its value is known on some paths, but a call may never return, and a copy above it could trap.
    "#]],
    );
}

#[test]
fn unless_it_cannot_trap() {
    let ir = "
        define i32 @f(i1 %c, ptr align 4 dereferenceable(4) %p) {
        entry:
          br i1 %c, label %left, label %join
        left:
          store i32 1, ptr %p
          br label %join
        join:
          call void @g()
          %v = load i32, ptr %p, !noundef !{}
          ret i32 %v
        }
        declare void @g() memory(none)";
    check_output(
        "gvn",
        ir,
        expect![[r#"
        Split the critical edge %entry → %join: The value of %v is known on the other edges into %join. A copy of the load must run on this edge alone, and so needs a block.
        Move %v up into %entry.join_crit_edge: Its value is known on the other edges into %join. With a copy in %entry.join_crit_edge it is known on all, and a phi replaces the load.
        define i32 @f(i1 %c, ptr align 4 dereferenceable(4) %p) {
        entry:
          br i1 %c, label %left, label %entry.join_crit_edge

        entry.join_crit_edge:                             ; preds = %entry
          %v.pre = load i32, ptr %p, align 4
          br label %join

        left:                                             ; preds = %entry
          store i32 1, ptr %p, align 4
          br label %join

        join:                                             ; preds = %entry.join_crit_edge, %left
          %v = phi i32 [ 1, %left ], [ %v.pre, %entry.join_crit_edge ]
          call void @g()
          ret i32 %v
        }
    "#]],
    );
}

#[test]
fn a_load_stays_behind_its_branch() {
    let ir = "
        define i32 @f(i1 %c, ptr %p, i1 %d) {
        entry:
          br i1 %c, label %left, label %join
        left:
          store i32 1, ptr %p
          br label %join
        join:
          br i1 %d, label %read, label %skip
        skip:
          ret i32 0
        read:
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %v: Its value is known on some paths, but a copy above the branch in %join would also run where the load does not.
    "#]],
    );
}

#[test]
fn an_address_that_takes_a_product_is_not_copied() {
    let ir = "
        define i32 @f(i1 %c, ptr %a, i64 %n) {
        entry:
          br i1 %c, label %left, label %join
        left:
          store i32 2, ptr %a
          br label %join
        join:
          %i = phi i64 [ %n, %entry ], [ 0, %left ]
          %j = mul i64 %i, 3
          %p = getelementptr i32, ptr %a, i64 %j
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check(
        "gvn",
        ir,
        expect![[r#"
        ⊘ Keep %v: Its value is known on some paths, but its address cannot be computed in %entry.
    "#]],
    );
}

#[test]
fn one_copy_above_the_branch_serves_both_ways() {
    let ir = "
        define i32 @f(ptr %p, i1 %c, i1 %d) {
        entry:
          br i1 %c, label %left, label %right
        left:
          store i32 1, ptr %p
          br label %join
        right:
          br i1 %d, label %join, label %other
        other:
          %w = load i32, ptr %p
          ret i32 %w
        join:
          %v = load i32, ptr %p
          ret i32 %v
        }";
    check_output(
        "gvn",
        ir,
        expect![[r#"
        Move %v up into %right: Its value is known on the other edges into %join. With a copy in %right it is known on all, and a phi replaces the load.
        define i32 @f(ptr %p, i1 %c, i1 %d) {
        entry:
          br i1 %c, label %left, label %right

        left:                                             ; preds = %entry
          store i32 1, ptr %p, align 4
          br label %join

        right:                                            ; preds = %entry
          %v.pre = load i32, ptr %p, align 4
          br i1 %d, label %join, label %other

        other:                                            ; preds = %right
          ret i32 %v.pre

        join:                                             ; preds = %right, %left
          %v = phi i32 [ 1, %left ], [ %v.pre, %right ]
          ret i32 %v
        }
    "#]],
    );
}

#[test]
fn a_header_reloads_only_after_the_rare_write() {
    let ir = "
        @p = global i32 0
        define i32 @f() {
        entry:
          br label %loop
        loop:
          %v = load i32, ptr @p
          %rare = icmp eq i32 %v, 0
          br i1 %rare, label %cold, label %latch
        cold:
          call void @g()
          br label %latch
        latch:
          %more = icmp ult i32 %v, 9
          br i1 %more, label %loop, label %exit
        exit:
          ret i32 %v
        }
        declare void @g()";
    check(
        "gvn",
        ir,
        expect![[r#"
        Take %v off the loop's main path: Within the loop only %cold may change its value, so it is loaded before the loop and again there.
    "#]],
    );
}
