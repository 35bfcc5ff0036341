//! `simplifycfg`: making, merging and removing switches.

use expect_test::expect;

use crate::harness::check_output;

#[test]
fn equality_tests_in_a_row_become_one_switch() {
    let ir = r#"
        define void @f(i32 %x) {
        first:
          %c = icmp eq i32 %x, 3
          br i1 %c, label %a, label %second, !prof !1
        second:
          %d = icmp ne i32 %x, 8
          br i1 %d, label %out, label %b
        a:
          call void @use(i32 1)
          br label %out
        b:
          call void @use(i32 2)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)
        !1 = !{!"branch_weights", i32 3, i32 5}"#;
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Merge the test of %second into %first: Both compare %x with constants, and %second does nothing else.
        define void @f(i32 %x) {
        first:
          switch i32 %x, label %out [
            i32 3, label %a
            i32 8, label %b
          ], !prof !6

        a:                                                ; preds = %first
          call void @use(i32 1)
          br label %out

        b:                                                ; preds = %first
          call void @use(i32 2)
          br label %out

        out:                                              ; preds = %first, %b, %a
          ret void
        }
    "#]],
    );
}

#[test]
fn a_switch_learns_from_the_one_before() {
    let ir = "
        define void @f(i32 %x) {
        first:
          switch i32 %x, label %second [ i32 1, label %third i32 2, label %out ]
        second:
          call void @use(i32 0)
          switch i32 %x, label %out [ i32 2, label %a i32 3, label %b ]
        third:
          call void @use(i32 3)
          switch i32 %x, label %out [ i32 1, label %a i32 4, label %b ]
        a:
          call void @use(i32 1)
          br label %out
        b:
          call void @use(i32 2)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Drop impossible cases in %second: %first has already sent those values of %x elsewhere.
        Fold the branch in %third: %first only leads here when %x is 1.
        Merge %a into %third: %third always goes on to %a, and nothing else does.
        define void @f(i32 %x) {
        first:
          switch i32 %x, label %second [
            i32 1, label %third
            i32 2, label %out
          ]

        second:                                           ; preds = %first
          call void @use(i32 0)
          %cond = icmp eq i32 %x, 3
          br i1 %cond, label %b, label %out

        third:                                            ; preds = %first
          call void @use(i32 3)
          call void @use(i32 1)
          br label %out

        b:                                                ; preds = %second
          call void @use(i32 2)
          br label %out

        out:                                              ; preds = %second, %b, %third, %first
          ret void
        }
    "#]],
    );
}

#[test]
fn a_chain_of_comparisons_becomes_a_switch_behind_its_odd_term() {
    let ir = "
        define void @f(i32 %x, i1 %odd) {
        head:
          %c = icmp eq i32 %x, 3
          %d = icmp eq i32 %x, 8
          %e = or i1 %c, %d
          %any = select i1 %e, i1 true, i1 %odd
          br i1 %any, label %a, label %b
        a:
          call void @use(i32 1)
          br label %out
        b:
          call void @use(i32 2)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Turn the tests in %head into a switch: Together they compare %x with 2 constants.
        define void @f(i32 %x, i1 %odd) {
        head:
          %0 = freeze i1 %odd
          br i1 %0, label %a, label %switch.early.test

        switch.early.test:                                ; preds = %head
          switch i32 %x, label %b [
            i32 3, label %a
            i32 8, label %a
          ]

        a:                                                ; preds = %switch.early.test, %switch.early.test, %head
          call void @use(i32 1)
          br label %out

        b:                                                ; preds = %switch.early.test
          call void @use(i32 2)
          br label %out

        out:                                              ; preds = %b, %a
          ret void
        }
    "#]],
    );
}

#[test]
fn a_chain_without_gaps_becomes_a_range_check() {
    let ir = "
        define void @f(i32 %x) {
        head:
          %c = icmp ne i32 %x, 3
          %d = icmp ne i32 %x, 4
          %e = and i1 %c, %d
          br i1 %e, label %a, label %b
        a:
          call void @use(i32 1)
          br label %out
        b:
          call void @use(i32 2)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Turn the tests in %head into a range check: Together they compare %x with 2 constants in a row.
        define void @f(i32 %x) {
        head:
          %off = add i32 %x, -3
          %switch = icmp ult i32 %off, 2
          br i1 %switch, label %b, label %a

        a:                                                ; preds = %head
          call void @use(i32 1)
          br label %out

        b:                                                ; preds = %head
          call void @use(i32 2)
          br label %out

        out:                                              ; preds = %b, %a
          ret void
        }
    "#]],
    );
}

#[test]
fn a_run_of_cases_becomes_a_range_check() {
    let ir = "
        define void @f(i8 %x) {
        head:
          switch i8 %x, label %b [ i8 -1, label %a i8 0, label %a i8 1, label %a ]
        a:
          call void @use(i32 1)
          br label %out
        b:
          call void @use(i32 2)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg<switch-range-to-icmp>",
        ir,
        expect![[r#"
        Turn the switch in %head into a range check: It has two targets, and the values that lead to %a come in a row.
        define void @f(i8 %x) {
        head:
          %off = add i8 %x, 1
          %switch = icmp ult i8 %off, 3
          br i1 %switch, label %a, label %b

        a:                                                ; preds = %head
          call void @use(i32 1)
          br label %out

        b:                                                ; preds = %head
          call void @use(i32 2)
          br label %out

        out:                                              ; preds = %b, %a
          ret void
        }
    "#]],
    );
}

#[test]
fn known_bits_rule_out_cases_and_the_default() {
    let ir = "
        define void @f(i32 %y) {
        head:
          %x = and i32 %y, 3
          switch i32 %x, label %out [ i32 0, label %a i32 1, label %b i32 2, label %a i32 4, label %b ]
        a:
          call void @use(i32 1)
          br label %out
        b:
          call void @use(i32 2)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Drop impossible cases in %head: What is known of the bits of %x rules them out.
        Make the default in %head a case: Of all that %x can be, only 3 has no case.
        define void @f(i32 %y) {
        head:
          %x = and i32 %y, 3
          switch i32 %x, label %head.unreachabledefault [
            i32 0, label %a
            i32 1, label %b
            i32 2, label %a
            i32 3, label %out
          ]

        head.unreachabledefault:                          ; preds = %head
          unreachable

        a:                                                ; preds = %head, %head
          call void @use(i32 1)
          br label %out

        b:                                                ; preds = %head
          call void @use(i32 2)
          br label %out

        out:                                              ; preds = %head, %b, %a
          ret void
        }
    "#]],
    );
}

#[test]
fn a_switch_on_a_select_becomes_a_branch() {
    let ir = "
        define void @f(i1 %c) {
        head:
          %x = select i1 %c, i32 1, i32 2
          switch i32 %x, label %out [ i32 1, label %a i32 2, label %b ]
        a:
          call void @use(i32 1)
          br label %out
        b:
          call void @use(i32 2)
          br label %out
        out:
          ret void
        }
        declare void @use(i32)";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Branch on %c in %head: %x is one of two constants, and each has its own way out.
        define void @f(i1 %c) {
        head:
          br i1 %c, label %a, label %b

        a:                                                ; preds = %head
          call void @use(i32 1)
          br label %out

        b:                                                ; preds = %head
          call void @use(i32 2)
          br label %out

        out:                                              ; preds = %b, %a
          ret void
        }
    "#]],
    );
}

#[test]
fn a_comparison_in_the_default_becomes_a_case() {
    let ir = "
        define i1 @f(i32 %x) {
        head:
          switch i32 %x, label %rest [ i32 1, label %out i32 5, label %out ]
        rest:
          %c = icmp eq i32 %x, 9
          br label %out
        out:
          %r = phi i1 [ true, %head ], [ true, %head ], [ %c, %rest ]
          ret i1 %r
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Add a case for 9 in %head: The default only computes %c, which is then known on both edges.
        ⊘ Keep the empty block %rest: %r takes one value from %head and another through this block, so the two edges have to stay apart.
        Remove the empty block %switch.edge: It only jumps to %out, so its predecessors can go there themselves.
        define i1 @f(i32 %x) {
        head:
          switch i32 %x, label %rest [
            i32 1, label %out
            i32 5, label %out
            i32 9, label %out
          ]

        rest:                                             ; preds = %head
          br label %out

        out:                                              ; preds = %head, %head, %head, %rest
          %r = phi i1 [ true, %head ], [ true, %head ], [ false, %rest ], [ true, %head ]
          ret i1 %r
        }
    "#]],
    );
}

#[test]
fn two_results_become_selects() {
    let ir = "
        define i32 @f(i32 %x) {
        head:
          switch i32 %x, label %out [ i32 10, label %a i32 20, label %b ]
        a:
          br label %out
        b:
          br label %out
        out:
          %r = phi i32 [ 1, %a ], [ 2, %b ], [ 3, %head ]
          ret i32 %r
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
            Turn the switch in %head into selects: All it does is choose a constant for %r, and one or two tests can tell which.
            Merge %out into %head: %head always goes on to %out, and nothing else does.
            define i32 @f(i32 %x) {
            head:
              %switch.selectcmp = icmp eq i32 %x, 20
              %switch.select = select i1 %switch.selectcmp, i32 2, i32 3
              %switch.selectcmp1 = icmp eq i32 %x, 10
              %switch.select2 = select i1 %switch.selectcmp1, i32 1, i32 %switch.select
              ret i32 %switch.select2
            }
        "#]],
    );
}

#[test]
fn cases_that_fill_a_mask_become_one_select() {
    let ir = "
        define i32 @f(i32 %x) {
        head:
          switch i32 %x, label %out [ i32 1, label %a i32 3, label %a i32 9, label %a i32 11, label %a ]
        a:
          br label %out
        out:
          %r = phi i32 [ 1, %a ], [ 3, %head ]
          ret i32 %r
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
            Turn the switch in %head into selects: All it does is choose a constant for %r, and one or two tests can tell which.
            Merge %out into %head: %head always goes on to %out, and nothing else does.
            define i32 @f(i32 %x) {
            head:
              %0 = add i32 %x, -1
              %switch.and = and i32 %0, -11
              %switch.selectcmp = icmp eq i32 %switch.and, 0
              %switch.select = select i1 %switch.selectcmp, i32 1, i32 3
              ret i32 %switch.select
            }
        "#]],
    );
}

#[test]
fn arms_that_bring_the_same_values_are_merged() {
    let ir = "
        define i32 @f(i32 %x, i32 %y) {
        head:
          switch i32 %x, label %out [ i32 10, label %a i32 20, label %b ]
        a:
          br label %out
        b:
          br label %out
        out:
          %r = phi i32 [ %y, %a ], [ %y, %b ], [ 3, %head ]
          ret i32 %r
        }";
    check_output(
        "simplifycfg",
        ir,
        expect![[r#"
        Merge the arm %b into %a: Both are empty and bring the same values to %out.
        ⊘ Keep the empty block %a: %r takes one value from %head and another through this block, so the two edges have to stay apart.
        define i32 @f(i32 %x, i32 %y) {
        head:
          switch i32 %x, label %out [
            i32 10, label %a
            i32 20, label %a
          ]

        a:                                                ; preds = %head, %head
          br label %out

        out:                                              ; preds = %a, %head
          %r = phi i32 [ %y, %a ], [ 3, %head ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn the_tested_value_is_forwarded_to_a_phi() {
    let ir = "
        define i32 @f(i32 %x, i32 %y) {
        head:
          switch i32 %x, label %out [ i32 10, label %a i32 20, label %b ]
        a:
          br label %out
        b:
          br label %out
        out:
          %r = phi i32 [ 10, %a ], [ 20, %b ], [ %y, %head ]
          ret i32 %r
        }";
    check_output(
        "simplifycfg<forward-switch-cond>",
        ir,
        expect![[r#"
        Give %r the value %x: It takes constants on the edges of the switch in %head on which %x equals them.
        Merge the arm %b into %a: Both are empty and bring the same values to %out.
        ⊘ Keep the empty block %a: %r takes one value from %head and another through this block, so the two edges have to stay apart.
        define i32 @f(i32 %x, i32 %y) {
        head:
          switch i32 %x, label %out [
            i32 10, label %a
            i32 20, label %a
          ]

        a:                                                ; preds = %head, %head
          br label %out

        out:                                              ; preds = %a, %head
          %r = phi i32 [ %x, %a ], [ %y, %head ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn constants_become_a_formula_a_mask_and_a_table() {
    let ir = r#"
        target triple = "x86_64"
        target datalayout = "n8:16:32:64"
        define void @f(i32 %x) {
        head:
          switch i32 %x, label %rest [ i32 1, label %a i32 2, label %b i32 3, label %c ]
        a:
          br label %out
        b:
          br label %out
        c:
          br label %out
        rest:
          call void @use(i32 0)
          br label %out
        out:
          %p = phi i32 [ 10, %a ], [ 13, %b ], [ 16, %c ], [ 0, %rest ]
          %q = phi i8 [ 7, %a ], [ 1, %b ], [ 4, %c ], [ 0, %rest ]
          %r = phi i32 [ 9, %a ], [ 2, %b ], [ 6, %c ], [ 0, %rest ]
          ret void
        }
        declare void @use(i32)"#;
    check_output(
        "simplifycfg<switch-to-lookup>",
        ir,
        expect![[r#"
        Turn the switch in %head into a table: All that its cases do is choose constants for %out.
        ⊘ Keep the branch in %head: %switch.load may trap or have an effect on the other path.
        define void @f(i32 %x) {
        head:
          %switch.tableidx = add i32 %x, -1
          %switch = icmp ult i32 %switch.tableidx, 3
          br i1 %switch, label %switch.lookup, label %rest

        switch.lookup:                                    ; preds = %head
          %switch.idx.mult = mul i32 %switch.tableidx, 3
          %switch.offset = add i32 %switch.idx.mult, 10
          %switch.cast = trunc i32 %switch.tableidx to i24
          %switch.shiftamt = mul i24 %switch.cast, 8
          %switch.downshift = lshr i24 262407, %switch.shiftamt
          %switch.masked = trunc i24 %switch.downshift to i8
          %switch.tableidx.zext = zext i32 %switch.tableidx to i64
          %switch.gep = getelementptr inbounds nuw i32, ptr @switch.table.f, i64 %switch.tableidx.zext
          %switch.load = load i32, ptr %switch.gep, align 4
          br label %out

        rest:                                             ; preds = %head
          call void @use(i32 0)
          br label %out

        out:                                              ; preds = %switch.lookup, %rest
          %p = phi i32 [ %switch.offset, %switch.lookup ], [ 0, %rest ]
          %q = phi i8 [ %switch.masked, %switch.lookup ], [ 0, %rest ]
          %r = phi i32 [ %switch.load, %switch.lookup ], [ 0, %rest ]
          ret void
        }
    "#]],
    );
}

#[test]
fn a_table_is_not_built_for_arithmetic_alone() {
    let ir = "
        define i32 @f(i32 %x) {
        head:
          switch i32 %x, label %out [ i32 1, label %a i32 2, label %b i32 3, label %c ]
        a:
          br label %out
        b:
          br label %out
        c:
          br label %out
        out:
          %r = phi i32 [ 9, %a ], [ 2, %b ], [ 6, %c ], [ 0, %head ]
          ret i32 %r
        }";
    check_output(
        "simplifycfg<switch-to-arithmetic>",
        ir,
        expect![[r#"
        ⊘ Keep the switch in %head: Its constants need a table in memory, but switch-to-lookup is off.
        ⊘ Keep the empty block %a: %r takes one value from %head and another through this block, so the two edges have to stay apart.
        ⊘ Keep the empty block %b: %r takes one value from %head and another through this block, so the two edges have to stay apart.
        ⊘ Keep the empty block %c: %r takes one value from %head and another through this block, so the two edges have to stay apart.
        define i32 @f(i32 %x) {
        head:
          switch i32 %x, label %out [
            i32 1, label %a
            i32 2, label %b
            i32 3, label %c
          ]

        a:                                                ; preds = %head
          br label %out

        b:                                                ; preds = %head
          br label %out

        c:                                                ; preds = %head
          br label %out

        out:                                              ; preds = %c, %b, %a, %head
          %r = phi i32 [ 9, %a ], [ 2, %b ], [ 6, %c ], [ 0, %head ]
          ret i32 %r
        }
    "#]],
    );
}
