//! Undefined behaviour, poison and the limits.

use backedge_interpreter::{Limits, Program};
use expect_test::{Expect, expect};

use crate::read;

const PRELUDE: &str = "
    @constant = constant i32 1
    declare ptr @malloc(i64)
    declare void @free(ptr)
    declare void @needs(i32 noundef)
    declare i32 @unknown()
    define ptr @local() {
      %slot = alloca i32
      ret ptr %slot
    }";

/// Runs each body as `@main`. A `;` separates instructions.
fn check(bodies: &[&str], expected: Expect) {
    let ending = |body: &&str| {
        let module = read(&format!("{PRELUDE}\ndefine i32 @main() {{\nentry:\n{}\n}}", body.replace(';', "\n")));
        let (program, main) = (Program::of(&module), module.body_named("main").unwrap().function());
        program
            .run_main(main, &[], Limits { fuel: 100_000, memory: 1 << 20, ..Limits::default() })
            .ending_text(&program)
            + "\n"
    };
    expected.assert_eq(&bodies.iter().map(ending).collect::<String>());
}

#[test]
fn poison_is_harmless_until_it_is_relied_on() {
    check(
        &[
            "%p = add nsw i32 2147483647, 1; ret i32 %p",
            "%r = select i1 true, i32 1, i32 poison; ret i32 %r",
            "%f = freeze i32 poison; %r = sub i32 %f, %f; ret i32 %r",
            "%c = icmp eq i32 poison, 0; br i1 %c, label %a, label %a; a: ret i32 0",
            "%s = alloca i1; %c = load i1, ptr %s; br i1 %c, label %a, label %a; a: ret i32 0",
            "call void @needs(i32 undef); ret i32 0",
            "%r = udiv i32 1, 0; ret i32 %r",
            "%r = srem i32 -2147483648, -1; ret i32 %r",
            "%r = load i32, ptr @constant, !range !{i32 5, i32 9}; ret i32 %r",
            "call void @llvm.assume(i1 false); ret i32 0",
            "unreachable",
        ],
        expect![[r#"
            returns poison
            returns 1
            returns 0
            has undefined behaviour in @main, block %entry: `br %c, %a, %a` branches on poison
            has undefined behaviour in @main, block %entry: `br %c, %a, %a` branches on undef
            has undefined behaviour in @main, block %entry: `call void @needs(i32 undef)` passes undef where noundef is promised
            has undefined behaviour in @main, block %entry: `%r = udiv i32 1, 0` divides by zero
            has undefined behaviour in @main, block %entry: `%r = srem i32 -2147483648, -1` divides the smallest integer by -1
            returns poison
            has undefined behaviour in @main, block %entry: `call void @llvm.assume(i1 false)` assumes something that is not true
            has undefined behaviour in @main, block %entry: `unreachable` is reached
        "#]],
    );
}

#[test]
fn memory_has_bounds_lifetimes_and_provenance() {
    check(
        &[
            "%r = load i32, ptr null; ret i32 %r",
            "%s = alloca i32; %p = getelementptr i8, ptr %s, i64 4; store i32 0, ptr %p; ret i32 0",
            "%s = alloca i32; %p = getelementptr inbounds i8, ptr %s, i64 5; store i8 0, ptr %p; ret i32 0",
            "%s = alloca i64; %p = getelementptr i8, ptr %s, i64 1; store i32 0, ptr %p, align 4; ret i32 0",
            "store i32 2, ptr @constant; ret i32 0",
            "%p = call ptr @local(); %r = load i32, ptr %p; ret i32 %r",
            "%p = call ptr @malloc(i64 4); call void @free(ptr %p); %r = load i32, ptr %p; ret i32 %r",
            "%p = call ptr @malloc(i64 4); call void @free(ptr %p); call void @free(ptr %p); ret i32 0",
            "%s = alloca i32; call void @llvm.lifetime.start.p0(ptr %s); call void @llvm.lifetime.end.p0(ptr %s); \
             store i32 0, ptr %s; ret i32 0",
            "%a = alloca i32; %b = alloca i32; %x = ptrtoint ptr %a to i64; %y = ptrtoint ptr %b to i64; \
             %d = sub i64 %y, %x; %p = getelementptr i8, ptr %a, i64 %d; store i32 0, ptr %p; ret i32 0",
            "%s = alloca i32; store i32 9, ptr %s; %x = ptrtoint ptr %s to i64; %p = inttoptr i64 %x to ptr; \
             %r = load i32, ptr %p; ret i32 %r",
        ],
        expect![[r#"
            has undefined behaviour in @main, block %entry: `%r = load i32, ptr null` reads through a null pointer
            has undefined behaviour in @main, block %entry: `store i32 0, ptr %p` writes 4 bytes at offset 4 of a stack slot, which has 4 bytes
            has undefined behaviour in @main, block %entry: `store i8 0, ptr %p` writes through a poison pointer
            has undefined behaviour in @main, block %entry: `store i32 0, ptr %p` writes at an address that is not a multiple of 4
            has undefined behaviour in @main, block %entry: `store i32 2, ptr @constant` writes @constant, which is constant
            has undefined behaviour in @main, block %entry: `%r = load i32, ptr %p` reads a stack slot outside its lifetime
            has undefined behaviour in @main, block %entry: `%r = load i32, ptr %p` reads a heap block that has been freed
            has undefined behaviour in @main, block %entry: `call void @free(ptr %p)` frees a block twice
            has undefined behaviour in @main, block %entry: `store i32 0, ptr %s` writes a stack slot outside its lifetime
            has undefined behaviour in @main, block %entry: `store i32 0, ptr %p` writes 4 bytes at offset 8 of a stack slot, which has 4 bytes
            returns 9
        "#]],
    );
}

#[test]
fn nothing_runs_or_grows_without_bound() {
    check(
        &[
            "br label %a; a: br label %a",
            "br label %a; a: %i = phi i64 [0, %entry], [%j, %a]; %j = add i64 %i, 1; br label %a",
            "%r = call i32 @main(); ret i32 %r",
            "%p = call ptr @malloc(i64 -1); ret i32 0",
            "%s = alloca [4000000000 x i64]; ret i32 0",
            "%v = load [100000000 x i8], ptr @constant; ret i32 0",
            "%r = call i32 @unknown(); ret i32 %r",
        ],
        expect![[r#"
            never returns: it repeats a state for ever at %a in @main
            runs out of fuel after 100000 instructions
            runs out of memory at `%r = call i32 @main()` in @main
            runs out of memory at `%p = call ptr @malloc(i64 -1)` in @main
            runs out of memory at `%s = alloca [4000000000 x i64]` in @main
            cannot be run past `%v = load [100000000 x i8], ptr @constant` in @main: a value with too many elements is not supported
            returns 0
        "#]],
    );
}

#[test]
fn a_lenient_run_reports_an_overhanging_load_and_goes_on() {
    let module = read("@short = constant i16 258\ndefine i32 @main() {\n %r = load i32, ptr @short\n ret i32 %r\n}");
    let (program, limits) = (Program::of(&module), Limits { is_lenient: true, ..Limits::default() });
    let outcome = program.run_main(module.bodies[0].function(), &[], limits);
    assert_eq!(outcome.ending_text(&program), "returns 258");
    assert_eq!(outcome.lapses[0].cause, "reads 4 bytes at offset 0 of @short, which has 2 bytes");
}
