//! Large and deep input is read on a small stack, or refused by name.

use backedge_ir::{MAX_NESTING, MAX_TEXT_BYTES, print, read};

fn refusal(text: &str) -> String {
    read(text).map(drop).unwrap_err().message
}

fn nested(depth: u32) -> [String; 3] {
    let wrap = |open: &str, inside: &str, close: &str| {
        [&open.repeat(depth as usize), inside, &close.repeat(depth as usize)].concat()
    };
    [
        format!("@a = external global {}", wrap("[1 x ", "i8", "]")),
        format!("@a = global ptr {}", wrap("getelementptr (i8, ptr ", "@a", ", i8 1)")),
        format!("!a = !{{{}}}", wrap("!{", "", "}")),
    ]
}

#[test]
fn nesting_has_a_limit() {
    for text in nested(MAX_NESTING) {
        assert!(print(&read(&text).unwrap()).len() > MAX_NESTING as usize);
    }
    for text in nested(MAX_NESTING + 1).into_iter().chain(nested(100_000)) {
        assert_eq!(refusal(&text), "types, constants and metadata may be nested at most 256 deep");
    }
}

#[test]
fn size_has_a_limit() {
    assert_eq!(refusal(&" ".repeat(MAX_TEXT_BYTES + 1)), "the IR is over the limit of 64 MB");
}

#[test]
fn names_for_types_cannot_double_without_end() {
    let aliases: String = (0..99).map(|n| format!("%t{} = type [1 x {{ %t{n}, %t{n} }}]\n", n + 1)).collect();
    assert!(refusal(&format!("%t0 = type i8\n{aliases}")).contains("at most 256 types"));
}

#[test]
fn long_chains_need_no_recursion() {
    const LINKS: usize = 30_000;
    let nodes: String = (0..LINKS).map(|n| format!("!{n} = !{{!{}}}\n", n + 1)).collect();
    let structs: String = (0..LINKS).map(|n| format!("%s{n} = type {{ %s{0}, [0 x %s{0}] }}\n", n + 1)).collect();
    let text =
        format!("{structs}%s{LINKS} = type {{ i16 }}\n@a = external global %s0\n!a = !{{!0}}\n{nodes}!{LINKS} = !{{}}");
    let small_stack = std::thread::Builder::new().stack_size(256 << 10);
    let work = small_stack.spawn(move || {
        let module = read(&text).unwrap();
        let ty = module.context.globals.values().next().unwrap().value_type;
        assert_eq!(module.context.alloc_size(ty), Some(2));
        assert!(print(&module).ends_with(&format!("!{LINKS} = !{{}}\n")));
    });
    work.unwrap().join().unwrap();
}

#[test]
fn huge_numbers_in_names_cost_nothing() {
    let module = read("define i8 @f(i8 %2000000000) { ret i8 %2000000000, !a !4000000000 } !4000000000 = !{}").unwrap();
    assert!(print(&module).contains("ret i8 %0, !a !0"));
}
