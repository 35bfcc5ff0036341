use backedge_paste::clean;
use expect_test::expect;

use crate::{place, printed, story};

const PLAIN: &str = "define i32 @f(i32 %x) {\n  ; a comment\n  %\"y z\" = add i32 %x, 1\n  ret i32 %\"y z\"\n}\n";

#[test]
fn the_way_that_a_text_was_copied_changes_nothing() {
    let copies = [
        format!("\u{feff}{PLAIN}"),
        format!("; first file\n\u{feff}{PLAIN}\x1a"),
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', "\r\r\n"),
        PLAIN.replace('\n', "\r"),
        PLAIN.replace(' ', "\u{a0}"),
        PLAIN.replace("  ", "\u{2003}\u{200b}"),
        PLAIN.replace("\"y z\"", "“y z”"),
        PLAIN.replace("i32", "\x1b[1;32mi32\x1b(B\x1b[m\x1b[K"),
    ];
    for copy in copies {
        assert_eq!(printed(&copy), printed(PLAIN), "{copy:?}");
        assert!(clean(&copy).ends_with(&PLAIN.replace("  ", if copy.contains('\u{2003}') { " " } else { "  " })));
    }
}

#[test]
fn an_error_keeps_its_place_among_stray_characters() {
    let broken = PLAIN.replace("%x, 1", "%nope, 1");
    assert_eq!(place(&broken.replace('\n', "\r")), (3, 20, "%nope".into()));
    assert_eq!(place(&broken.replace(' ', "\u{a0}").replace('\n', "\r\n")), (3, 20, "%nope".into()));
    assert_eq!(place(&broken.replace("add", "\x1b[1madd\x1b[0m")), (3, 28, "%nope".into()));
}

#[test]
fn what_is_not_ir_gets_the_command_that_makes_ir_of_it() {
    let texts = [
        "BC\u{fffd}\u{fffd}5\x14\0\0",
        "int twice(int x) { return 2 * x; }",
        "Why is this slow?\n```c\nvoid f(int *a) {\n  for (;;) *a = 1;\n}\n```\n",
        "#include <vector>\nint n;",
        "pub fn twice(x: i32) -> i32 {\n    2 * x\n}",
        "d\0e\0f\0i\0n\0e\0",
        "\x7fELF\x02\x01\0\0\0",
        "declar void @f()",
    ];
    expect![[r#"
        this is LLVM bitcode; to make a .ll file of it, run `llvm-dis file.bc`
        this is C source; to make a .ll file of it, run `clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm file.c`
        this is C source; to make a .ll file of it, run `clang -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm file.c`
        this is C++ source; to make a .ll file of it, run `clang++ -O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm file.cpp`
        this is Rust source; to make a .ll file of it, run `rustc --crate-type=lib --emit=llvm-ir file.rs`
        this is UTF-32, or UTF-16 without a byte-order mark; save it as UTF-8
        this is a binary file, not LLVM IR as text
        1:1: error: expected `define`, `declare`, a global, a type, attributes or metadata, found `declar`
        declar void @f()
        ^~~~~~"#]].assert_eq(&texts.map(story).join("\n"));
}

#[test]
fn a_single_dump_is_read_without_its_banner() {
    let dump = format!("; *** IR Dump After LICMPass on f ***\n{PLAIN}");
    assert_eq!(printed(&dump.replace("; ***", "***")), printed(PLAIN));
}
