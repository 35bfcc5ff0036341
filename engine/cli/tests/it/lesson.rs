use crate::command::{MODULE, backedge, is_refused, succeeds};

fn lesson(lines: &str) -> String {
    format!("# Title\n\nText.\n\n```show\n{lines}\n```\n\n```llvm{MODULE}\n```\n")
}

#[test]
fn true_claims_are_counted() {
    let text = lesson("check: %loop is a latch\nopt: -O2\nllvm: the IR has 0 loops");
    assert_eq!(succeeds(&["lesson", "-"], &text), "<stdin>: 1 true, 0 wrong, 1 about LLVM not checked\n");
}

#[test]
fn a_false_claim_is_a_finding_with_its_line() {
    let output = backedge(&["lesson", "-"], &lesson("check: %loop is a latch\ncheck: the IR has 2 loops"));
    let expected = "<stdin>:7: error: `the IR has 2 loops` does not hold: it has 1\n<stdin>: 1 true, 1 wrong\n";
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stdout)), (Some(1), expected));
}

#[test]
fn a_lesson_that_cannot_be_read_is_refused() {
    assert!(is_refused(&["lesson", "-"], &lesson("view: tree")).starts_with("<stdin>:6: error: the views are"));
    assert!(is_refused(&["lesson", "no-such-lesson.md"], "").contains("cannot read no-such-lesson.md"));
}
