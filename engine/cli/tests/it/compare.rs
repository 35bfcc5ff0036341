use crate::command::{MODULE, backedge, is_refused, succeeds};

#[test]
fn sides_that_part_are_a_finding() {
    let output = backedge(
        &["compare", "-", "-passes=options<hints=leave-behind>,break-crit-edges", "--against=break-crit-edges"],
        MODULE,
    );
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    for part in
        ["@countdown: A and B part at step 1\n", "✕ stranded by break-crit-edges, step 1  ✓\n", "Instructions run"]
    {
        assert!(text.contains(part), "{part:?} is missing from\n{text}");
    }
}

#[test]
fn b_takes_from_a_what_it_is_not_given() {
    let json =
        succeeds(&["compare", "-", "-passes=lcssa", "-mtriple=x86_64", "-against-mcpu=haswell", "--json"], MODULE);
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["labels"], serde_json::json!(["lcssa on x86_64", "lcssa on x86-64 Haswell"]));
}

#[test]
fn b_must_be_given_and_must_be_read() {
    assert!(is_refused(&["compare", "-", "-passes=lcssa"], MODULE).contains("--against"));
    assert!(is_refused(&["compare", "-", "--against=lcsa"], MODULE).contains("the nearest is `lcssa`"));
}

#[test]
fn a_link_holds_both_sides() {
    let link = succeeds(&["link", "-", "-passes=lcssa", "--against=dce", "--against-mtriple=hexagon"], MODULE);
    let case = succeeds(&["link", "--open", link.trim()], "");
    assert!(case.starts_with("; passes: lcssa\n; side: A\n; against: dce\n; against-mtriple: hexagon\n"), "{case}");
}

#[test]
fn each_note_on_either_side_is_given_once() {
    let ir = "define void @f() noinline optnone {\n  ret void\n}";
    for command in ["compare", "link"] {
        let output = backedge(&[command, "-", "-passes=dce", "-mtriple=x86_64", "--against-mcpu=hasswell"], ir);
        let notes = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            ["optnone blocks", "no costs for `hasswell`"].map(|note| notes.matches(note).count()),
            [1, 1],
            "{notes}"
        );
    }
}
