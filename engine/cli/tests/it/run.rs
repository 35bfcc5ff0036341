//! `run` and `check`.

use crate::command::{MODULE, backedge, is_refused, succeeds};

#[test]
fn run_ends_with_the_status_of_main_or_says_why_not() {
    let status = |body: &str| backedge(&["run", "-"], &format!("define i32 @main() {{\n{body}\n}}")).status.code();
    assert_eq!(status("ret i32 7"), Some(7));
    assert_eq!(status("unreachable"), Some(1));
    assert!(is_refused(&["run", "-"], MODULE).contains("defines no function @main"));
}

#[test]
fn run_calls_one_function_and_counts() {
    let output = backedge(&["run", "-", "--function", "countdown", "3", "--count"], MODULE);
    assert_eq!(String::from_utf8_lossy(&output.stdout), "@countdown returns 1\n");
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("11 instructions, 4 branches (3 conditional)"));
    let stopped = backedge(&["run", "-", "--function", "countdown", "-1", "--fuel", "99"], MODULE);
    assert_eq!(stopped.status.code(), Some(3));
    assert!(String::from_utf8(stopped.stderr).unwrap().ends_with("instructions; --fuel sets the limit\n"));
    assert!(is_refused(&["run", "-", "--function", "countdown", "x"], MODULE).contains("expected a value of type i32"));
}

#[test]
fn check_has_a_status_for_each_verdict() {
    let before = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&before, MODULE).unwrap();
    let arguments = ["check", before.path().to_str().unwrap(), "-", "--fuel", "100000"];
    let agreed = succeeds(&arguments, &MODULE.replace("add nsw i32 %left, -1", "sub i32 %left, 1"));
    assert!(agreed.ends_with("1 agreed, 0 with a counterexample, 0 inconclusive, 1 unchanged\n"), "{agreed}");
    assert_eq!(backedge(&arguments, &MODULE.replace("ret i32 %left", "ret i32 %next")).status.code(), Some(1));
    assert_eq!(backedge(&arguments, &MODULE.replace("@plain()", "@plain(i8 %new)")).status.code(), Some(3));
}
