//! Fences, prose, diffs and demangled names.

use expect_test::expect;

use crate::{place, printed, story};

const FUNCTION: &str = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}\n";

#[test]
fn the_ir_is_found_among_prose() {
    let texts = [
        format!("Look:\n```console\n$ opt -S\n```\n~~~llvm\n{FUNCTION}~~~\nIt becomes\n```\n{FUNCTION}```\n"),
        format!("The fence is never closed.\n```\n{FUNCTION}"),
        format!("Reproducer:\n\n; a comment\n{FUNCTION}\nI would call it a bug in `@f(x)`.\nThanks"),
    ];
    expect![[r#"
        6: Took the code fence from here to line 9, and left out the rest.
        13: This fence holds IR too; to see that, paste it alone.
        @f
        3: Took the code fence from here to line 6, and left out the rest.
        @f
        1: Left out the text before the IR.
        9: Left out the text after the IR.
        @f
    "#]]
    .assert_eq(&texts.each_ref().map(|text| story(text).replace(FUNCTION, "@f\n")).concat());
    let broken = texts.map(|text| place(&text.replacen("%x, 1", "%z, 1", 1)));
    assert_eq!(broken, [7, 4, 5].map(|line| (line, 16, "%z".into())));
}

const DIFF: &str = "diff --git a/f.ll b/f.ll
index 1..2 100644
--- a/f.ll
+++ b/f.ll
@@ -1,4 +1,4 @@
 define i32 @f(i32 %x) {
-  %y = add i32 %x, 1
+  %y = sub i32 %x, -1

   ret i32 %y
 }
\\ No newline at end of file
";

#[test]
fn a_diff_gives_both_its_sides() {
    for diff in [DIFF.to_owned(), DIFF.replace("\n+", "\n\x1b[32m+").replace('\n', "\x1b[m\r\n")] {
        let sides = backedge_paste::read(&diff).unwrap().sides.unwrap();
        assert_eq!(sides.map(|side| printed(&side)), [FUNCTION, &FUNCTION.replace("add i32 %x, ", "sub i32 %x, -")]);
    }
    assert_eq!(place(&DIFF.replace("%x, 1", "%z, 1")), (7, 17, "%z".into()));
    assert_eq!(place(&DIFF.replace("sub i32", "fsub i32")), (8, 4, "%y = fsub i32 %x, -1".into()));
}

#[test]
fn a_diff_of_one_text_or_of_too_little_says_so() {
    let added: String = FUNCTION.lines().map(|line| format!("+{line}\n")).collect();
    let texts = [
        added.clone(),
        added.replace('+', "-"),
        format!("-; CHECK: sub\n+; CHECK: add\n{}", added.replace('+', " ")),
        format!("   ret void\n }}\n{added}")
            .replace("+define", " define")
            .replace("+}", " }")
            .replace("+  ret", "-  %y = add i32 1, %x\n   ret"),
        DIFF.replace("\n\n", "\n@@ -9,2 +9,2 @@\n"),
        DIFF.replace(" define i32 @f(i32 %x) {\n", ""),
    ];
    expect![[r#"
        -: Read the lines that this diff adds.
        @f
        -: Read the lines that this diff removes.
        @f
        -: This diff changes no IR, so its two sides are read as one.
        @f
        -: Rebuilt both sides of this diff.
        1: Left out the lines where the diff stops short of a whole function.
        define i32 @f(i32 %x) {
          %y = add i32 1, %x
          ret i32 %y
        }

        6:2: error: this diff stops short of a whole function; paste the function, or a diff with all of its lines, as `git diff -U9999` prints it
         define i32 @f(i32 %x) {
         ^~~~~~~~~~~~~~~~~~~~~~~
        6:2: error: this diff stops short of a whole function; paste the function, or a diff with all of its lines, as `git diff -U9999` prints it
        -  %y = add i32 %x, 1
         ^~~~~~~~~~~~~~~~~~~~"#]].assert_eq(&texts.map(|text| story(&text).replace(FUNCTION, "@f")).join("\n"));
}

#[test]
fn demangled_names_get_quotes() {
    let text = r#"@guard variable for f()::x = internal global i8 0
@vtable for A = constant [2 x ptr] [ptr @non-virtual thunk to A::operator<(A const&) const, ptr @A::operator,(int)]
@text = constant [7 x i8] c"@a::b()"
define void @(anonymous namespace)::run<void (int), 2>(std::function<void (int)> const&)(ptr %f) {
  %seen = load atomic i8, ptr @guard variable for f()::x acquire, align 8
  call void @main::{lambda(int)#1}::operator()(int) const [clone .cold](ptr @name[abi:cxx11], i32 0), !note !{}
  call void @plain(i64 ptrtoint (ptr @std::cout to i64), ptr @std::endl<char, T<char> >(S&))
  call void @A::~A()(ptr %f)
  ret void
}
define void @A::~A()(ptr %this) {
  ret void
}
define void @"A::~A()"(ptr %this) {
  ret void
}"#;
    expect![[r#"
        1: Put quotes around demangled names.
        11: Numbered the definitions that demangle to one name; a use of it may mean any of them.
        6: Declared `@"main::{lambda(int)#1}::operator()(int) const [clone .cold]…`, `@plain` and `@"A::~A()"`: contents unknown, so a call may do anything.
        2: Declared `@"non-virtual thunk to A::operator<(A const&) const"`, `@"A::operator,(int)"`, `@"name[abi:cxx11]"`, `@"std::cout"` and `@"std::endl<char, T<char> >(S&)"`: size and contents unknown.
        @"guard variable for f()::x" = internal global i8 0
        @"vtable for A" = constant [2 x ptr] [ptr @"non-virtual thunk to A::operator<(A const&) const", ptr @"A::operator,(int)"]
        @text = constant [7 x i8] c"@a::b()"
        @"non-virtual thunk to A::operator<(A const&) const" = external global [0 x i8]
        @"A::operator,(int)" = external global [0 x i8]
        @"name[abi:cxx11]" = external global [0 x i8]
        @"std::cout" = external global [0 x i8]
        @"std::endl<char, T<char> >(S&)" = external global [0 x i8]

        define void @"(anonymous namespace)::run<void (int), 2>(std::function<void (int)> const&)"(ptr %f) {
          %seen = load atomic i8, ptr @"guard variable for f()::x" acquire, align 8
          call void @"main::{lambda(int)#1}::operator()(int) const [clone .cold]"(ptr @"name[abi:cxx11]", i32 0), !note !0
          call void @plain(i64 ptrtoint (ptr @"std::cout" to i64), ptr @"std::endl<char, T<char> >(S&)")
          call void @"A::~A()"(ptr %f)
          ret void
        }

        define void @"A::~A() #1"(ptr %this) {
          ret void
        }

        define void @"A::~A() #2"(ptr %this) {
          ret void
        }

        declare void @"main::{lambda(int)#1}::operator()(int) const [clone .cold]"(ptr, i32)

        declare void @plain(i64, ptr)

        declare void @"A::~A()"(ptr)

        !0 = !{}
    "#]].assert_eq(&story(text));
    assert_eq!(place(&text.replace("~A()(ptr %f)", "~A()(ptr %g)")), (8, 26, "%g".into()));
}

#[test]
fn the_prompts_of_a_terminal_are_left_out() {
    let ir = "define void @f() {\n  ret void\n}\n";
    assert_eq!(crate::printed(&format!("$ opt -S -passes=licm f.ll\n{ir}$ \n")), crate::printed(ir));
}
