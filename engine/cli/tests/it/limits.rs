//! Input just within and just past each stated limit.

use backedge_ir::{MAX_NESTING, MAX_TEXT_BYTES};
use backedge_protocol::MAX_LOG_BYTES;

use crate::command::{is_refused, succeeds};

#[test]
fn a_file_one_byte_over_its_limit_is_refused() {
    for (command, limit) in [("opt", MAX_TEXT_BYTES), ("log", MAX_LOG_BYTES)] {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(limit as u64 + 1).unwrap();
        let message = is_refused(&[command, file.path().to_str().unwrap()], "");
        assert!(message.contains(&format!("over the limit of {} MB", limit >> 20)), "{message}");
    }
}

#[test]
fn types_and_constants_nest_up_to_the_limit() {
    let shapes: [fn(usize) -> String; 2] = [
        |depth| format!("@g = external global {}i8{}", "[1 x ".repeat(depth), "]".repeat(depth)),
        |depth| format!("@g = global ptr {}@g{}", "getelementptr (i8, ptr ".repeat(depth), ", i64 1)".repeat(depth)),
    ];
    for shape in shapes {
        succeeds(&["opt", "-O2"], &shape(MAX_NESTING as usize - 1));
        for depth in [MAX_NESTING as usize + 1, 100_000] {
            assert!(is_refused(&["opt"], &shape(depth)).contains("256"));
        }
    }
}

/// A function that ends in what `link` makes of the link before, so many times over.
fn chain(links: usize, first: &str, link: impl Fn(usize, usize) -> String, last: &str) -> String {
    let links: String = (1..=links).map(|n| link(n - 1, n) + "\n").collect();
    format!("{first}\n{links}{last}\n")
}

#[test]
fn folding_makes_no_constant_that_is_too_long_or_deep_to_read_back() {
    let expressions = |link: fn(usize, usize) -> String| {
        let first = "@g = global i8 0\ndefine i64 @f() {\n%v0 = ptrtoint ptr @g to i64";
        chain(600, first, link, "ret i64 %v600\n}")
    };
    let aggregates = |links: usize, fields: &str, link: fn(usize, usize) -> String| {
        let types = chain(
            links,
            "%t0 = type { i8 }",
            |old, new| format!("%t{new} = type {{ %t{old}{fields} }}").replace('^', &old.to_string()),
            "",
        );
        let first = format!("{types}define %t{links} @f() {{\n%v0 = insertvalue %t0 poison, i8 1, 0");
        chain(links, &first, link, &format!("ret %t{links} %v{links}\n}}"))
    };
    for ir in [
        expressions(|old, new| format!("%a{new} = xor i64 %v{old}, 5\n%v{new} = add i64 %a{new}, %v{old}")),
        expressions(|old, new| {
            format!("%a{new} = getelementptr i8, ptr @g, i64 %v{old}\n%v{new} = ptrtoint ptr %a{new} to i64")
        }),
        aggregates(20_000, "", |old, new| format!("%v{new} = insertvalue %t{new} poison, %t{old} %v{old}, 0")),
        aggregates(40, ", %t^", |old, new| {
            let half = format!("%a{new} = insertvalue %t{new} poison, %t{old} %v{old}, 0");
            format!("{half}\n%v{new} = insertvalue %t{new} %a{new}, %t{old} %v{old}, 1")
        }),
    ] {
        succeeds(&["opt", "-passes=verify"], &succeeds(&["opt", "-O2", "-S"], &ir));
    }
}
