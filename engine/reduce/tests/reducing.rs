//! The reducer under oracles that only look for words, so that nothing but its own guards keeps the code defined.

use backedge_check::sample_inputs;
use backedge_interpreter::{Datum, Ending, Limits, Program};
use backedge_reduce::{Focus, Reducer, Specimen, name_all};
use backedge_testing::{random_cfg, random_counters};
use expect_test::{Expect, expect};

fn named(ir: &str) -> Specimen {
    let mut module = backedge_verify::read_verified(ir).unwrap();
    name_all(&mut module);
    Specimen::of(&module).unwrap()
}

fn reduce(ir: &str, mut oracle: impl FnMut(&str) -> bool) -> Specimen {
    let mut reducer = Reducer::new(named(ir), Focus::default());
    while !reducer.is_done() {
        reducer.advance(&mut |candidate| oracle(&candidate.text));
    }
    reducer.best().clone()
}

/// The input and the result both return on arguments that the reducer has not tried.
#[track_caller]
fn check(ir: &str, words: &[&str], expected: Expect) {
    let result = reduce(ir, |text| words.iter().all(|word| text.contains(word)));
    expected.assert_eq(&result.text);
    for Specimen { module, text } in [named(ir), result] {
        let (program, body) = (Program::of(&module), &module.bodies[0]);
        for number in [0, 1, 2, 17, 37, 40] {
            let mut input = sample_inputs(&program, body.function(), 1).unwrap().remove(0);
            for argument in &mut input.arguments {
                if let Some(width) = argument.as_bits().map(|bits| bits.width()) {
                    *argument = Datum::int(width, number);
                }
            }
            let outcome = program.run(body.function(), &input, Limits { fuel: 10_000, ..Limits::default() }, None);
            assert!(matches!(outcome.ending, Ending::Returned(_)), "{:?} on {number} in\n{text}", outcome.ending);
        }
    }
}

#[test]
fn a_division_keeps_its_guard() {
    let ir = "
        define i32 @f(i32 %n, i32 %d) {
        head:
          %twice = add i32 %n, %n
          %zero = icmp eq i32 %d, 0
          br i1 %zero, label %join, label %then
        then:
          %q = udiv i32 %twice, %d
          br label %join
        join:
          %r = phi i32 [ 0, %head ], [ %q, %then ]
          ret i32 %r
        }";
    check(
        ir,
        &["udiv"],
        expect![[r#"
        define i32 @f(i32 %d, i32 %twice) {
        head:
          %zero = icmp eq i32 %d, 0
          br i1 %zero, label %join, label %then

        then:
          %q = udiv i32 %twice, %d
          br label %join

        join:
          %r = phi i32 [ 0, %head ], [ %q, %then ]
          ret i32 %r
        }
    "#]],
    );
}

#[test]
fn a_divisor_becomes_a_constant() {
    let ir = "
        define i32 @f(i32 %n) {
          %odd = or i32 %n, 1
          %q = sdiv i32 %n, %odd
          ret i32 %q
        }";
    check(
        ir,
        &["sdiv"],
        expect![[r#"
        define i32 @f(i32 %n) {
        bb0:
          %q = sdiv i32 %n, 3
          ret i32 %q
        }
    "#]],
    );
}

#[test]
fn a_slot_stays_written_and_its_index_in_bounds() {
    let ir = "
        define i32 @f(i32 %n) {
          %slots = alloca [2 x i32]
          store [2 x i32] zeroinitializer, ptr %slots
          %index = and i32 %n, 1
          %slot = getelementptr inbounds i32, ptr %slots, i32 %index
          %x = load i32, ptr %slot
          ret i32 %x
        }";
    check(
        ir,
        &["alloca", "getelementptr", "load i32, ptr %slot,", "ptr %slots, i32"],
        expect![[r#"
        define i32 @f(i32 %n) {
        bb0:
          %slots = alloca [2 x i32], align 4
          store [2 x i32] zeroinitializer, ptr %slots, align 4
          %index = and i32 %n, 1
          %slot = getelementptr i32, ptr %slots, i32 %index
          %x = load i32, ptr %slot, align 4
          ret i32 %x
        }
    "#]],
    );
}

#[test]
fn a_loop_that_must_progress_keeps_its_counter() {
    let ir = "
        define void @f(i32 %n, ptr %p) mustprogress {
        entry:
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          store i32 %i, ptr %p
          %next = add nsw i32 %i, 1
          %more = icmp slt i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0
        exit:
          ret void
        }
        !0 = distinct !{!0}";
    check(
        ir,
        &["mustprogress", "!llvm.loop"],
        expect![[r#"
        define void @f(i32 %n) #0 {
        entry:
          br label %loop

        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %next = add i32 %i, 1
          %more = icmp slt i32 %next, %n
          br i1 %more, label %loop, label %exit, !llvm.loop !0

        exit:
          ret void
        }

        attributes #0 = { mustprogress }

        !0 = distinct !{!0}
    "#]],
    );
}

/// No small number gets past the first test, and the second goes through a phi.
#[test]
fn a_loop_behind_a_test_keeps_its_end() {
    let ir = "
        define void @f(i32 %c) mustprogress {
        entry:
          %is = icmp eq i32 %c, 37
          br i1 %is, label %loop, label %exit
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, 5
          br label %latch
        latch:
          %again = phi i1 [ %more, %loop ]
          br i1 %again, label %loop, label %exit
        exit:
          ret void
        }";
    check(
        ir,
        &["mustprogress", "br i1 %is", "br i1 %again, label %loop"],
        expect![[r#"
        define void @f(i1 %is) #0 {
        entry:
          br i1 %is, label %loop, label %exit

        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %latch ]
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, 5
          br label %latch

        latch:
          %again = phi i1 [ %more, %loop ]
          br i1 %again, label %loop, label %exit

        exit:
          ret void
        }

        attributes #0 = { mustprogress }
    "#]],
    );
}

#[test]
fn an_index_behind_a_test_stays_in_bounds() {
    let ir = "
        define i32 @f(i32 %c) {
        entry:
          %slots = alloca [16 x i32]
          store [16 x i32] zeroinitializer, ptr %slots
          %is = icmp eq i32 %c, 37
          br i1 %is, label %read, label %exit
        read:
          %index = and i32 %c, 15
          %slot = getelementptr i32, ptr %slots, i32 %index
          %x = load i32, ptr %slot
          ret i32 %x
        exit:
          ret i32 0
        }";
    check(
        ir,
        &["alloca", "%c, 37", "br i1 %is", "load i32, ptr %slot,", "ptr %slots, i32"],
        expect![[r#"
        define i32 @f(i32 %c) {
        entry:
          %slots = alloca [16 x i32], align 4
          store [16 x i32] zeroinitializer, ptr %slots, align 4
          %is = icmp eq i32 %c, 37
          br i1 %is, label %read, label %exit

        read:
          %index = and i32 %c, 15
          %slot = getelementptr i32, ptr %slots, i32 %index
          %x = load i32, ptr %slot, align 4
          ret i32 %x

        exit:
          ret i32 0
        }
    "#]],
    );
}

#[test]
fn a_promise_about_memory_stays_true() {
    let ir = "
        define i32 @f() memory(none) {
          %slot = alloca i32
          store i32 1, ptr %slot
          %x = load i32, ptr %slot
          ret i32 %x
        }";
    check(
        ir,
        &["memory(", "load"],
        expect![[r#"
        define i32 @f(ptr %slot) #0 {
        bb0:
          %x = load i32, ptr %slot, align 4
          ret i32 %x
        }

        attributes #0 = { memory(argmem: readwrite) }
    "#]],
    );
}

#[test]
fn what_a_compiler_adds_goes() {
    for (ir, word, expected) in [
        (
            include_str!("../../../e2e/fixtures/rustc-debug.ll"),
            "= extractvalue",
            expect![[r#"
            define ptr @_ZN3dot3dot17h118f3296da1ee085E({ ptr, ptr } %v0) {
            start:
              %_6.0 = extractvalue { ptr, ptr } %v0, 0
              ret ptr %_6.0
            }
        "#]],
        ),
        (
            include_str!("../../../e2e/fixtures/clangxx-invoke.ll"),
            "invoke ",
            expect![[r#"
            @_ZTIN2io4BusyE = external constant { ptr, ptr }, align 8

            define void @_ZN2io5retryIiEET_S1_(i32 %i.025) personality ptr @__gxx_personality_v0 {
            entry:
              %call = invoke i32 @_ZN2io4stepEi(i32 %i.025)
                      to label %cleanup5 unwind label %lpad

            lpad:
              %v0 = landingpad { ptr, i32 }
                      cleanup
                      catch ptr @_ZTIN2io4BusyE
              br label %cleanup5

            cleanup5:
              ret void
            }

            declare i32 @_ZN2io4stepEi(i32)

            declare i32 @__gxx_personality_v0(...)
        "#]],
        ),
    ] {
        assert!(ir.contains(word));
        expected.assert_eq(&reduce(ir, |text| text.contains(word)).text);
    }
}

/// Whatever the oracle lets through, every cut leaves a module that verifies, and the search ends alike each time.
#[test]
fn random_functions_shrink_under_a_fickle_oracle() {
    let seeds = std::env::var("SEEDS").map_or(3, |seeds| seeds.parse().unwrap());
    for ir in (0..seeds).flat_map(|seed| [random_cfg(seed), random_counters(seed)]) {
        let fickle = |text: &str| text.bytes().map(usize::from).sum::<usize>() % 3 == 0;
        let (input, result) = (named(&ir), reduce(&ir, fickle));
        assert!(result.instructions() <= input.instructions());
        for word in ["undef", "poison", " unreachable\n"] {
            assert!(input.text.contains(word) || !result.text.contains(word), "{word} in\n{}", result.text);
        }
        assert_eq!(result.text, reduce(&ir, fickle).text);
    }
}
