use expect_test::{Expect, expect};

use crate::command::{backedge, is_refused, succeeds};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../../e2e/fixtures/logs/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn check(log: &str, options: &[&str], status: i32, expected: Expect) {
    let output = backedge(&[&["log", "-"], options].concat(), log);
    expected.assert_eq(&String::from_utf8(output.stdout).unwrap());
    assert_eq!(output.status.code(), Some(status));
}

#[test]
fn jump_threading_is_blamed_before_simplifycfg_drops_the_hint() {
    check(&fixture("clang-print-changed"), &[], 1, expect![]);
}

#[test]
fn hints_are_matched_by_contents_when_their_numbers_change() {
    check(&fixture("clang-module-scope"), &[], 1, expect![]);
}

#[test]
fn a_diff_without_a_define_shows_two_loops_becoming_one() {
    check(&fixture("clang-changed-diff"), &["--all"], 1, expect![]);
}

#[test]
fn unnamed_blocks_are_followed_and_machine_ir_is_skipped() {
    check(&fixture("clang-after-all-unnamed"), &["--all", "--steps"], 0, expect![]);
}

#[test]
fn before_is_paired_with_after_and_a_deleted_loop_is_no_loss() {
    check(&fixture("opt-before-after-all"), &["--all", "--steps"], 0, expect![]);
}

#[test]
fn a_loop_banner_can_head_the_whole_function() {
    check(&fixture("opt-loop-func-scope"), &["--steps"], 0, expect![]);
}

#[test]
fn llvm_14_is_read_under_both_pass_managers() {
    check(&fixture("opt14-legacy"), &["--steps"], 0, expect![]);
    check(&fixture("opt14-newpm"), &["--steps"], 0, expect![]);
}

#[test]
fn rustc_is_read() {
    check(&fixture("rustc-print-changed"), &["--steps"], 0, expect![]);
}

#[test]
fn line_ends_colours_and_other_messages_change_nothing() {
    let log = fixture("clang-changed-diff");
    let verdict = |log: &str| String::from_utf8(backedge(&["log", "-", "--json"], log).stdout).unwrap();
    let coloured: String = log.lines().map(|line| format!("\u{1b}[31m{line}\u{1b}[0m\r\n")).collect();
    assert_eq!(verdict(&coloured), verdict(&log));
    for noise in [" Running pass 2 LoopSimplifyPass on pump", "BISECT: running pass (26) simplifycfg on pump"] {
        assert_eq!(verdict(&log.replace("\n\n***", &format!("\n{noise}\n***"))), verdict(&log));
    }
}

#[test]
fn json_names_the_pass_and_the_mishap() {
    let output = backedge(&["log", "-", "--json"], &fixture("clang-print-changed"));
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let findings = report["functions"][0]["findings"].as_array().unwrap();
    let blame: Vec<_> = findings.iter().map(|it| format!("{} {} {}", it["line"], it["pass"], it["mishap"])).collect();
    assert_eq!(blame[1..3], [r#"426 "JumpThreadingPass" "partial""#, r#"454 "SimplifyCFGPass" "lost""#]);
}

#[test]
fn a_dump_that_is_cut_off_is_reported() {
    let log = fixture("opt-loop-func-scope");
    let output = backedge(&["log", "-"], &log[..log.rfind("  br ").unwrap() + 5]);
    assert!(String::from_utf8(output.stdout).unwrap().contains("@sum_to_zero: not read: "));
    assert_eq!(output.status.code(), Some(3));
}

#[test]
fn what_is_no_log_is_refused_with_the_flags_that_make_one() {
    assert!(is_refused(&["log", "-"], crate::command::MODULE).contains("-print-changed"));
    assert!(is_refused(&["log", "-", "--function", "g"], &fixture("opt14-legacy")).contains("no function called @g"));
    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file().set_len((512 << 20) + 1).unwrap();
    assert!(is_refused(&["log", huge.path().to_str().unwrap()], "").contains("over the limit of 512 MB"));
}

#[test]
fn a_replay_gives_the_input_and_says_whether_the_results_agree() {
    let text = succeeds(&["log", "-", "--replay", "1"], &fixture("opt14-newpm"));
    assert!(text.starts_with("; Backedge's lcssa, on what LLVM's LCSSAPass was given. The results agree"), "{text}");
    assert!(succeeds(&["opt", "-passes=lcssa", "-S"], &text).contains("%acc.lcssa = phi"));
    // Our jump threading does not strand the hint.
    assert_eq!(backedge(&["log", "-", "--replay", "5"], &fixture("clang-print-changed")).status.code(), Some(1));
}

#[test]
fn a_link_to_a_log_holds_one_function() {
    let link = succeeds(&["log", "-", "--function", "thrice", "--link", "2"], &fixture("opt-before-after-all"));
    let case = succeeds(&["link", "--open", link.trim()], "");
    assert!(case.contains("; step: 2, ") && case.contains("@thrice(") && !case.contains("@idle("), "{case}");
}
