//! What people paste: the samples in `../shared/pastes`, and the IR that the reviews quote.

use std::fs;

use backedge_testing::{Tool, shared};

use crate::command::{MODULE, backedge, is_refused, succeeds};

/// The standard output and the notes of a command that succeeds.
fn run(arguments: &[&str], input: &str) -> (String, String) {
    let output = backedge(arguments, input);
    let [out, notes] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{notes}");
    (out, notes)
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
}

fn sample(name: &str) -> Option<String> {
    Some(fs::read_to_string(shared("pastes")?.join(name)).unwrap())
}

/// The lines of a review from the one that holds `first` to the next that is `last`, or else to its end.
fn quoted(review: &str, first: &str, last: Option<&str>) -> Option<String> {
    let text = fs::read_to_string(shared("reviews")?.join(review)).unwrap();
    let rest = &text[text[..text.find(first).unwrap()].rfind('\n').unwrap() + 1..];
    Some(last.map_or(rest, |last| &rest[..rest.find(&format!("\n{last}\n")).unwrap() + last.len() + 2]).to_owned())
}

#[test]
fn each_sample_loads_with_its_repairs_and_prints_what_opt_verifies() {
    let samples: [(_, &[&str], &[&str]); _] = [
        ("clang-O0-optnone.ll", &[], &["optnone"]),
        ("clang-O1-debug-records.ll", &[], &["#dbg_value(", "!llvm.loop"]),
        ("clangxx-invoke.ll", &[], &["invoke ", "landingpad", "comdat any"]),
        ("rustc-debug.ll", &[], &["@_ZN3dot3dot"]),
        ("rustc-release.ll", &[], &["@_ZN3dot3dot"]),
        ("explorer-filtered-c.ll", &["no triple, data layout, function attribute or loop hint"], &["@sum_to_zero"]),
        ("explorer-filtered-demangled.txt", &[":9: note: Put quotes", "`#5`"], &["@\"int io::retry<int>(int)\"(i32"]),
        (
            "lone-function.txt",
            &["Declared `@emit`", "`#0` and `#2`: contents unknown", "`!5` and `!9`: contents unknown"],
            &["declare void @emit(i32)", "br label %while.cond, !llvm.loop !0"],
        ),
        ("lone-loop-fragment.txt", &["`%0`, `%2` and `%1`", "`%3` and `%23`"], &["; outside the fragment"]),
        ("issue-fenced.md", &[":4: note: To follow this RUN line, add -passes='loop-mssa(licm)'"], &["@total"]),
        ("issue-diff.md", &["both sides"], &["@total"]),
        ("typed-pointers.ll", &["typed pointers"], &["load i32, ptr %p"]),
    ];
    for (name, notes, printed) in samples {
        let Some(text) = sample(name) else { return };
        let (out, said) = run(&["opt", "-S"], &text);
        assert_has(&out, printed);
        assert_has(&said, notes);
        assert_eq!(said.is_empty(), notes.is_empty(), "{said}");
        assert_has(&run(&["loops"], &text).0, &["latches"]);
        if let Some(opt) = Tool::find("opt-22") {
            assert!(opt.run(&["-passes=verify", "-disable-output"], &out).status.success(), "{name}");
        }
    }
}

#[test]
fn an_undefined_hint_is_followed() {
    let Some(text) = sample("lone-function.txt") else { return };
    assert_has(&run(&["loops"], &text).0, &["!9 (contents unknown)"]);
    assert_has(
        &run(
            &[
                "trace",
                "-passes=options<hints=leave-behind>,jump-threading<into-loop-headers=always;across-loop-headers>",
            ],
            &text,
        )
        .0,
        &["!9 (contents unknown) stranded"],
    );
}

#[test]
fn a_fragment_is_drawn_but_not_transformed_or_run() {
    let Some(text) = sample("lone-loop-fragment.txt") else { return };
    assert_has(&run(&["loops"], &text).0, &["loop %6", "preheader      %5", "latches        %13"]);
    assert_eq!(run(&["draw"], &text).0.matches("outside the fragment").count(), 2);
    assert_eq!(run(&["opt", "-S", "-passes=simplifycfg,dce"], &text).0, run(&["opt", "-S"], &text).0);
    assert_has(&is_refused(&["run", "-"], &text), &["part of a function"]);
}

#[test]
fn a_diff_is_shown_checked_and_transformed() {
    let Some(text) = sample("issue-diff.md") else { return };
    assert_has(&run(&["trace"], &text).0, &["The diff: +2 −1 blocks", "From its side before", "✓", "rotated"]);
    assert_has(&run(&["draw"], &text).0, &["BEFORE", "AFTER", "test.done_crit_edge"]);
    assert_has(&run(&["check", "-"], &text).0, &["1 agreed"]);
    assert_has(&run(&["loops"], &text).0, &["✗ Rotated"]);
    assert_has(&run(&["loops", "--side=after"], &text).0, &["✓ Rotated"]);
    assert_has(&run(&["loops", "-passes=loop-rotate"], &text).0, &["✓ Rotated"]);
}

#[test]
fn files_are_decoded_by_their_byte_order_mark() {
    let text = MODULE.replace("%left", "%\"é\"").replace('\n', "\r\n");
    let units = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
    let encodings: [Vec<u8>; _] = [
        format!("\u{feff}{text}").into(),
        units().flat_map(u16::to_le_bytes).collect(),
        units().flat_map(u16::to_be_bytes).collect(),
        [b"; caf\xe9\n", text.as_bytes()].concat(),
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    for bytes in encodings {
        fs::write(path, bytes).unwrap();
        assert_eq!(succeeds(&["opt", "-S", path], ""), succeeds(&["opt", "-S"], &text));
    }
    for bitcode in [b"BC\xc0\xde\x35\x14\0\0", b"\xde\xc0\x17\x0b\0\0\0\0"] {
        fs::write(path, bitcode).unwrap();
        assert_has(&is_refused(&["opt", path], ""), &[&format!("llvm-dis {path}")]);
    }
}

#[test]
fn strict_input_repairs_nothing() {
    let lone = MODULE.split("\n!0 =").next().unwrap();
    assert_has(&run(&["opt"], lone).1, &["<stdin>:12: note: Undefined metadata `!0`"]);
    assert_has(&is_refused(&["opt", "--strict-input"], lone), &["<stdin>:12:53: error: `!0` is not defined"]);
}

fn trace(text: &str, preset: &str, more: &[&str]) -> String {
    run(&[&["trace", "--preset", preset], more].concat(), text).0
}

#[test]
fn the_swift_function_of_d89479_has_its_ctlz_speculated() {
    let Some(text) = quoted("D89479.txt", "@wobble(", Some("}")) else { return };
    let speculates = |preset, cpu| {
        let story = trace(&text, &format!("d89479/{preset}"), &["-mtriple=x86_64", "-mcpu", cpu]);
        assert_ne!(story.contains("Keep the branch in %bb31"), story.contains("branch in %bb31 into selects"));
        story.contains("into selects")
    };
    assert!(speculates("cost-regressed", "x86-64") && speculates("expensive-unless-native", "haswell"));
    for preset in ["loop-header-walk", "loop-info", "never-cheap", "expensive-unless-native"] {
        assert!(!speculates(preset, "x86-64"), "{preset}");
    }
}

#[test]
fn the_diff_of_test9_loop_stops_short() {
    let Some(text) = quoted("D89479.txt", "define i16 @test9_loop", None) else { return };
    assert_has(&is_refused(&["opt"], &text), &["<stdin>:1:2: error: this diff stops short of a whole function"]);
}

#[test]
fn the_test_of_d5539_has_its_hint_stranded() {
    let Some(text) = quoted("D5539.txt", "RUN: opt < %s -basicaa -gvn", None) else { return };
    assert_has(&run(&["opt"], &text).1, &["add -passes=gvn\n"]);
    assert_has(&trace(&text, "d5539/leave-behind", &[]), &["Split the critical edge", "vectorize.enable stranded"]);
    let kept = trace(&text, "d5539/keep", &[]);
    assert!(kept.contains("Split the critical edge") && !kept.contains("stranded"), "{kept}");
}

#[test]
fn the_test_of_d36404_gets_a_second_latch() {
    let Some(text) = quoted("D36404.txt", " declare void @bar()", None) else { return };
    assert_has(&trace(&text, "d36404/into-headers", &[]), &["%check_1: now has 2 latches"]);
    assert_has(&trace(&text, "d36404/never-into-headers", &[]), &["declined: Do not thread %eq_2 through %check_3"]);
    assert_has(&trace(&text, "d36404/never-into-headers", &["--side=after"]), &["through %check_3 to %latch"]);
}

#[test]
fn the_nest_of_d17442_gets_no_dedicated_exit() {
    let Some(text) = quoted("D17442.txt", "RUN: opt -loop-instsimplify", Some("}")) else { return };
    assert_has(&run(&["opt"], &text).1, &["add -passes='loop(loop-instsimplify)'"]);
    assert_has(&run(&["trace", "-passes=loop(loop-instsimplify)"], &text).0, &["No dedicated exit for %L2"]);
    assert_has(&trace(&text, "d17442/unified", &[]), &["No dedicated exit for %L2", "Cannot simplify the counters"]);
}
