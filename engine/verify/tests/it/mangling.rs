//! No text makes the reader, the verifier or the printer panic.

use backedge_ir::{print, read, remove_optnone};
use backedge_verify::{read_verified, verify_module};
use fastrand::Rng;

use crate::SEEDS;

const EVERY_CONSTRUCT: &str = include_str!("../../../ir/tests/it/every_construct.ll");

#[test]
fn mangled_text_is_read_or_refused_at_a_place() {
    let mut read_count = 0;
    for seed in 0..3000 {
        let text = mangled(&mut Rng::with_seed(seed));
        let outcome = std::panic::catch_unwind(|| exercise(&text));
        read_count += u32::from(outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}")));
    }
    assert!(read_count > 100, "only {read_count} texts got as far as the verifier and the printer");
}

/// Tells whether `text` could be read.
fn exercise(text: &str) -> bool {
    assert_eq!(remove_optnone(text), text);
    let verified = read_verified(text);
    if let Err(diagnostic) = &verified {
        let line = text.split('\n').nth(diagnostic.line - 1).expect("the line is in the text");
        assert!(line.contains(&diagnostic.source_line) && diagnostic.to_string().lines().count() == 3);
    }
    let Ok(module) = read(text) else { return false };
    assert_eq!(verify_module(&module).is_ok(), verified.is_ok());
    let printed = print(&module);
    if verified.is_ok() {
        read_verified(&printed).unwrap_or_else(|diagnostic| panic!("what is printed cannot be read: {diagnostic}"));
    }
    true
}

fn mangled(rng: &mut Rng) -> String {
    const ODD: [&str; 14] = [
        "é",
        "\"",
        "\\",
        "\0",
        "%",
        "-",
        "0x",
        "4294967296",
        "99999999999999999999",
        "void",
        "label",
        "{}",
        "()",
        "/*",
    ];
    let source = if rng.bool() { EVERY_CONSTRUCT } else { SEEDS[rng.usize(..SEEDS.len())] };
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@!._".contains(byte);
    let chunks = source.as_bytes().chunk_by(|left, right| is_word(left) && is_word(right));
    let mut tokens: Vec<&str> = chunks.map(|chunk| str::from_utf8(chunk).expect("the sources are ASCII")).collect();
    for _ in 0..rng.usize(1..3) {
        let at = rng.usize(..tokens.len());
        let is_alike = |token: &&&str| token.get(..1) == tokens[at].get(..1);
        match rng.u8(..8) {
            0 => tokens[at] = "",
            1 => tokens[at] = ODD[rng.usize(..ODD.len())],
            2 => tokens.truncate(at + 1),
            3 => tokens[at] = tokens[rng.usize(..tokens.len())],
            _ => tokens[at] = tokens.iter().cycle().filter(is_alike).nth(rng.usize(..200)).expect("it is like itself"),
        }
    }
    tokens.concat()
}
