//! What the reader says of bad text.

use backedge_ir::{Diagnostic, read};
use expect_test::expect;

fn refusal(text: &str) -> Diagnostic {
    read(text).map(drop).expect_err(text)
}

#[test]
fn a_place_is_counted_in_characters() {
    let diagnostic = refusal("\u{feff}; first\r\n@\"é\" = global i8 wrong ; rest\r\n");
    assert_eq!((diagnostic.line, diagnostic.column, diagnostic.length), (2, 18, 5));
    expect![[r#"
        2:18: error: expected a value of type `i8`, found `wrong`
        @"é" = global i8 wrong ; rest
                         ^~~~~"#]]
    .assert_eq(&diagnostic.to_string());
}

#[test]
fn a_long_line_is_cut_and_control_characters_do_not_reach_the_terminal() {
    let shown = refusal(&format!("{}\u{1b}[2J{}", " ".repeat(5000), "x".repeat(5000))).to_string();
    assert!(shown.starts_with("1:5001: ") && shown.len() < 500 && !shown.contains('\u{1b}'), "{shown}");
}

#[test]
fn each_mistake_says_what_was_expected() {
    let bodies = [
        "%x = add i32 %n, %missing ret void",
        "br label %missing",
        "%x = add i64 %n, 1 ret void",
        "%x = add i32 %y, 1 %y = add i8 1, 1 ret void",
        "%n = add i32 1, 1 ret void",
        "%2 = add i32 1, 1 %1 = add i32 1, 1 ret void",
        "%x = add i32 1, 1 next: ret void",
        "br label %n",
        "%x = ad i32 1, 1",
        "%x = icmp less i32 1, 1",
        "%x = store i32 1, ptr null",
        "%x = load i32* null",
        "%x = fadd float 0.1, 1.0",
        "%x = load i8, ptr null, align 3",
        "call void @missing() ret void",
        "ret void, !dbg !9",
    ];
    let functions = bodies.map(|body| format!("define void @f(i32 %n) {{ {body} }}"));
    let others = [
        "define void @f() { ret void",
        "@a = global [2 x i8] [i8 1]",
        "@a = global [2 x i8] c\"abc\"",
        "@a = global i64 zext (i8 1 to i64)",
        "@a = global i8 0 @a = global i8 0",
        "@a = external global %missing",
        "%a = type { [1 x %a] }",
        "source_filename = \"open",
        "target datalayout = \"e-i64:7\"",
        "target datalayout = \"i8:16\"",
        "target datalayout = \"ni:0\"",
        "int main() {}",
    ];
    let describe = |text: &str| {
        let Diagnostic { column, length, message, .. } = refusal(text);
        format!("{} => {message}\n", &text[column - 1..][..length])
    };
    expect![[r#"
        %missing => `%missing` is not defined
        %missing => `%missing` is not defined
        %n => expected a value of type `i64`, but `%n` has type `i32`
        %y => expected a value of type `i32`, but `%y` has type `i8`
        %n => `%n` is already defined
        %1 => expected the number 3 or a higher one: unnamed values count upwards
        next => expected a terminator, such as `br` or `ret`, to end the block `%0`, found `next`
        %n => expected a block, but `%n` is a value
        ad => expected an instruction, found `ad`
        less => expected a comparison, such as `eq` or `slt`, found `less`
        %x => this instruction gives no value, so it cannot have a name
        null => expected `,` and a pointer, found `null`
        0.1 => expected a number that is exactly a `float`, such as 1.5, found `0.1`
        3 => expected an alignment: a power of two, up to 2^32
        @missing => `@missing` is not defined
        !9 => `!9` is not defined
         => expected the `}` that ends the function, but the text ends
        [i8 1] => expected 2 elements, found 1
        c"abc" => expected a constant of type `[2 x i8]`, found `[3 x i8]`
        zext => expected a value: `zext` is an instruction, and no constant expression
        @a => `@a` is already defined
        %missing => `%missing` is not defined
        %a => a struct cannot hold itself, only a pointer to it
        "open => expected a closing `"` for this string
        "e-i64:7" => expected a data layout, but `i64:7` is malformed
        "i8:16" => expected a data layout, but `i8:16` is malformed
        "ni:0" => expected a data layout, but `ni:0` is malformed
        int => expected `define`, `declare`, a global, a type, attributes or metadata, found `int`
    "#]]
    .assert_eq(&functions.iter().map(String::as_str).chain(others).map(describe).collect::<String>());
}
