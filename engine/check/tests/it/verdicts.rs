//! One small pair of functions for each thing that the check must see, or must not be fooled by.

use backedge_check::{Effort, Step, Verdict, check_modules};
use backedge_testing::{Tool, shared};
use expect_test::{Expect, expect};

use crate::read;

/// Checks `before` against itself with `from` replaced by `to`.
fn check(before: &str, (from, to): (&str, &str), expected: Expect) {
    assert!(before.contains(from));
    let verdicts = check_modules(&read(before), &read(&before.replace(from, to)), Effort::QUICK, |_| true);
    let changed = verdicts.iter().filter(|function| function.is_changed);
    expected.assert_eq(&changed.map(|function| format!("{}\n", function.verdict)).collect::<String>());
}

const ADD: &str = "define i8 @f(i8 %x) {\n %r = add nsw i8 %x, 1\n ret i8 %r\n}";

#[test]
fn dropping_a_flag_refines_and_adding_one_does_not() {
    check(
        ADD,
        ("nsw", ""),
        expect![[r#"
            agreed on 24 inputs (tested, not proved)
        "#]],
    );
    check(
        ADD,
        ("nsw", "nsw nuw"),
        expect![[r#"
            counterexample
              call:   @f(i8 -1)
              before: returns 0
              after:  returns poison
        "#]],
    );
}

#[test]
fn inputs_are_steered_past_a_narrow_condition() {
    let ir = "define i32 @f(i32 %x, ptr %p) {
        entry:
          %y = add i32 %x, 70001
          %first = icmp eq i32 %y, 123456789
          br i1 %first, label %inner, label %out
        inner:
          %next = load ptr, ptr %p
          %v = load i32, ptr %next
          %second = icmp eq i32 %v, 424242
          br i1 %second, label %rare, label %out
        rare:
          ret i32 1
        out:
          ret i32 0
        }";
    check(
        ir,
        ("ret i32 1", "ret i32 2"),
        expect![[r#"
            counterexample
              call:   @f(i32 123386788, ptr buffer0)
              given:  ptr at buffer0 is buffer5; i32 at buffer5 is 424242
              before: returns 1
              after:  returns 2
        "#]],
    );
}

const TWO_POINTERS: &str = "define i32 @f(ptr %p, ptr %q) {
      store i32 1, ptr %p
      store i32 2, ptr %q
      %v = load i32, ptr %p
      ret i32 %v
    }";

#[test]
fn pointers_alias_unless_they_promise_not_to() {
    check(
        TWO_POINTERS,
        ("ret i32 %v", "ret i32 1"),
        expect![[r#"
            counterexample
              call:   @f(ptr buffer4, ptr buffer4)
              before: returns 2
              after:  returns 1
        "#]],
    );
    check(
        &TWO_POINTERS.replace("(ptr %p", "(ptr noalias %p"),
        ("ret i32 %v", "ret i32 1"),
        expect![[r#"
            agreed on 4 inputs (tested, not proved)
        "#]],
    );
}

#[test]
fn a_callee_sees_the_stores_before_it_unless_it_reads_nothing() {
    let ir = "@g = global i32 0
        declare void @use()
        define void @f() {
          store i32 1, ptr @g
          call void @use()
          store i32 2, ptr @g
          ret void
        }";
    check(
        ir,
        ("store i32 1, ptr @g", ""),
        expect![[r#"
        counterexample
          call:   @f()
          before: leaves the bytes 01 00 00 00 at @g when it calls @use()
          after:  leaves the bytes 00 00 00 00 at @g then
    "#]],
    );
    check(
        &ir.replace("declare void @use()", "declare void @use() nounwind memory(inaccessiblemem: write)"),
        ("store i32 1, ptr @g", ""),
        expect![[r#"
            agreed on 1 input (tested, not proved)
        "#]],
    );
}

#[test]
fn a_call_may_not_be_lost_even_if_undefined_behaviour_follows() {
    let ir = "declare void @stop()\ndefine void @f() {\n call void @stop()\n unreachable\n}";
    check(
        ir,
        ("call void @stop()", ""),
        expect![[r#"
        counterexample
          call:   @f()
          before: calls @stop()
          after:  has undefined behaviour in @f, block %0: `unreachable` is reached
    "#]],
    );
    check(
        &ir.replace("declare void @stop()", "declare void @stop() nounwind willreturn"),
        ("call void @stop()", ""),
        expect![[r#"
            inconclusive: on every input that reached the change, the original has undefined behaviour in @f, block %0: `unreachable` is reached
        "#]],
    );
}

#[test]
fn only_a_loop_that_promised_progress_may_be_deleted() {
    let ir = "define void @f(i1 %spin) {
        entry:
          br label %loop
        loop:
          br i1 %spin, label %loop, label %out
        out:
          ret void
        }";
    let deletion = ("br i1 %spin, label %loop, label %out", "br label %out");
    check(
        ir,
        deletion,
        expect![[r#"
        counterexample
          call:   @f(i1 true)
          before: never returns: it repeats a state for ever at %loop in @f
          after:  returns
    "#]],
    );
    check(
        &ir.replace("%spin) {", "%spin) mustprogress {"),
        deletion,
        expect![[r#"
        agreed on 1 input (tested, not proved)
    "#]],
    );
}

#[test]
fn a_free_choice_is_never_a_counterexample() {
    let ir = "define i32 @f() {\n %r = freeze i32 poison\n ret i32 %r\n}";
    check(
        ir,
        ("ret i32 %r", "ret i32 1"),
        expect![[r#"
        agreed on 1 input (tested, not proved)
    "#]],
    );
    check(
        ir,
        ("ret i32 %r", "ret i32 77"),
        expect![[r#"
        inconclusive: the versions differ, but the original made a free choice (undef, freeze, a NaN or fast-math), and might have chosen so too
          call:   @f()
          before: returns 0
          after:  returns 77
    "#]],
    );
}

#[test]
fn a_change_that_no_input_reaches_is_not_called_tested() {
    let ir = "define i32 @f(i32 %x) {
        entry:
          %never = icmp ult i32 %x, 0
          br i1 %never, label %dead, label %out
        dead:
          ret i32 1
        out:
          ret i32 0
        }";
    check(
        ir,
        ("ret i32 1", "ret i32 2"),
        expect![[r#"
        inconclusive: no input reached the change
    "#]],
    );
}

#[test]
fn a_run_that_is_too_long_is_inconclusive() {
    let ir = "define i64 @f() {
        entry:
          br label %loop
        loop:
          %i = phi i64 [ 1, %entry ], [ %next, %loop ]
          %next = add i64 %i, 1
          %done = icmp eq i64 %next, 0
          br i1 %done, label %out, label %loop
        out:
          ret i64 %i
        }";
    check(
        ir,
        ("ret i64 %i", "ret i64 0"),
        expect![[r#"
        inconclusive: a run did not finish within its fuel and memory
    "#]],
    );
}

#[test]
fn slices_give_the_verdict_of_one_go() {
    let module = read(include_str!("subjects.ll"));
    let body = &module.bodies[0];
    let step = || Step::new(&module.context, body, body, &module.bodies);
    let mut check = step().start(Effort::QUICK);
    let slices: Vec<_> = std::iter::repeat_with(|| check.advance(step().sides(), 1000)).take(1000).collect();
    assert!(slices[0].is_none());
    assert_eq!(slices.into_iter().flatten().next(), Some(step().check(Effort::QUICK)));
}

#[test]
fn indvars_is_caught_skipping_an_endless_loop() {
    let (Some(opt), Some(file)) = (Tool::find("opt-22"), shared("reports/indvars-skips-endless-inner-loop.ll")) else {
        return;
    };
    let text = std::fs::read_to_string(file).expect("it is text");
    let after = String::from_utf8(opt.run(&["-S", "-passes=indvars"], &text).stdout).expect("IR is text");
    let verdicts = check_modules(&read(&text), &read(&after), Effort::QUICK, |_| true);
    assert!(matches!(verdicts[0].verdict, Verdict::Counterexample(_)));
    expect![[r#"
        counterexample
          call:   @wait_at(i32 3)
          before: never returns: it repeats a state for ever at %park in @wait_at
          after:  returns"#]]
    .assert_eq(&verdicts[0].verdict.to_string());
}

#[test]
fn a_loop_that_promises_progress_speaks_for_the_loops_inside_it() {
    let ir = r#"define void @f(i1 %spin) {
        entry:
          br label %outer
        outer:
          br label %inner
        inner:
          br i1 %spin, label %inner, label %latch
        latch:
          br i1 false, label %outer, label %out, !llvm.loop !0
        out:
          ret void
        }
        !0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}"#;
    check(
        ir,
        ("br i1 %spin, label %inner, label %latch", "br label %latch"),
        expect![[r#"
        agreed on 1 input (tested, not proved)
    "#]],
    );
}

#[test]
fn flags_on_a_phi_and_speculatable_calls_are_honoured() {
    let before = "declare i32 @harmless() speculatable
        define float @f(float %x) {
        entry:
          br label %next
        next:
          %r = phi ninf float [ %x, %entry ]
          ret float %r
        }";
    let after = before
        .replace("phi ninf float [ %x, %entry ]", "select ninf i1 true, float %x, float %x\ncall i32 @harmless()");
    let verdicts = check_modules(&read(before), &read(&after), Effort::THOROUGH, |_| true);
    assert!(matches!(verdicts[0].verdict, Verdict::Agreed { .. }), "{}", verdicts[0].verdict);
}

#[test]
fn vast_arguments_count_against_the_effort() {
    for ty in ["i8388608", "[60000 x i8]"] {
        let before = format!("define i8 @f({ty} %vast, i8 %x) {{\n %r = add nsw i8 %x, 1\n ret i8 %r\n}}");
        let verdicts = check_modules(&read(&before), &read(&before.replace("nsw", "")), Effort::QUICK, |_| true);
        assert!(matches!(verdicts[0].verdict, Verdict::Agreed { inputs: 1..6, .. }), "{}", verdicts[0].verdict);
    }
}
