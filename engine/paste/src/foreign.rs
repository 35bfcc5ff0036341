//! What is not textual IR, and how to make that of it.

use crate::lines::{is_instruction, starts_function};

/// Something that people paste in place of IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Foreign {
    Bitcode,
    C,
    Cpp,
    Rust,
    /// UTF-16 or UTF-32 that no byte-order mark announces as UTF-16.
    WideText,
    Binary,
}

/// Unoptimised, but without `optnone`, and with the names and the type information that `-O1` gives.
const CLANG_FLAGS: &str = "-O1 -Xclang -disable-llvm-passes -fno-discard-value-names -S -emit-llvm";

impl Foreign {
    /// What it is and what to do, in a sentence whose command names `file`.
    pub fn advice(self, file: Option<&str>) -> String {
        let (what, command, example) = match self {
            Self::Bitcode => ("LLVM bitcode", "llvm-dis".to_owned(), "file.bc"),
            Self::C => ("C source", format!("clang {CLANG_FLAGS}"), "file.c"),
            Self::Cpp => ("C++ source", format!("clang++ {CLANG_FLAGS}"), "file.cpp"),
            Self::Rust => ("Rust source", "rustc --crate-type=lib --emit=llvm-ir".to_owned(), "file.rs"),
            Self::WideText => return "this is UTF-32, or UTF-16 without a byte-order mark; save it as UTF-8".into(),
            Self::Binary => return "this is a binary file, not LLVM IR as text".into(),
        };
        let file = file.and_then(|file| shlex::try_quote(file).ok()).unwrap_or(example.into());
        format!("this is {what}; to make a .ll file of it, run `{command} {file}`")
    }

    /// `text` was decoded with U+FFFD for what is not UTF-8.
    pub(crate) fn binary(text: &str) -> Option<Self> {
        // `BC C0 DE`, or Darwin's wrapper, `DE C0 17 0B`.
        if text.starts_with("BC\u{fffd}") || text.starts_with("\u{fffd}\u{fffd}\x17\x0b") {
            return Some(Self::Bitcode);
        }
        let head = &text[..text.floor_char_boundary(1024)];
        let is_text = |c: char| !c.is_control() || c.is_whitespace() || c == '\0';
        let is_wide = head.chars().all(is_text) && head.matches('\0').count() * 3 > head.len();
        (head.matches('\0').count() > 2).then_some(if is_wide { Self::WideText } else { Self::Binary })
    }

    pub(crate) fn language(text: &str) -> Option<Self> {
        if text.lines().any(|line| starts_function(line) || is_instruction(line)) {
            return None;
        }
        let has = |test: &dyn Fn(&str) -> bool| text.lines().map(str::trim).any(test);
        let has_word = |line: &str, words: &[&str]| line.split([' ', '<']).any(|word| words.contains(&word));
        let is_cpp_header = |line: &str| line.starts_with("#include <") && !line.contains('.');
        let is_cpp = |line: &str| line.contains("::") || has_word(line, &["template", "namespace", "class"]);
        let has_statement = has(&|line| !line.starts_with(';') && line.trim_end_matches(['}', ' ']).ends_with(';'));
        if has(&|line| has_word(line, &["fn"]) && line.contains('(')) && text.contains('{') {
            Some(Self::Rust)
        } else if has(&|line| line.starts_with("#include")) || has_statement && text.contains('{') {
            Some(if has(&is_cpp_header) || has(&is_cpp) { Self::Cpp } else { Self::C })
        } else {
            None
        }
    }
}
