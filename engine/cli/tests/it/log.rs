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
    check(
        &fixture("clang-print-changed"),
        &[],
        1,
        expect![[r#"
        <stdin>:426: @scan: ✗ JumpThreadingPass: loop %while.cond: mustprogress is on only some latches (step 5)
        <stdin>:426: @scan: ✗ JumpThreadingPass: loop %while.cond: unroll.count=4 is on only some latches (step 5)
        <stdin>:454: @scan: ✗ SimplifyCFGPass: loop %while.cond: mustprogress lost (step 6)
        <stdin>:454: @scan: ✗ SimplifyCFGPass: loop %while.cond: unroll.count=4 lost (step 6)
        note: What loop passes changed outside their loops is unknown until the next function pass; -print-module-scope or -print-loop-func-scope would print it.
        22 dumps of 1 function, all read; 4 findings of harm to hints
    "#]],
    );
}

#[test]
fn hints_are_matched_by_contents_when_their_numbers_change() {
    check(
        &fixture("clang-module-scope"),
        &[],
        1,
        expect![[r#"
        <stdin>:103: @drain: ✗ SimplifyCFGPass: loop %while.cond: mustprogress stranded: it is left only on non-latches, such as %if.then (step 1)
        <stdin>:103: @drain: ✗ SimplifyCFGPass: loop %while.cond: unroll.count=4 stranded: it is left only on non-latches, such as %if.then (step 1)
        22 dumps of 1 function, all read; 2 findings of harm to hints
    "#]],
    );
}

#[test]
fn a_diff_without_a_define_shows_two_loops_becoming_one() {
    check(
        &fixture("clang-changed-diff"),
        &["--all"],
        1,
        expect![[r#"
        <stdin>:117: @pump: ✗ SimplifyCFGPass: loop %do.body: !11 (contents unknown) is on only some latches of %do.body1, into which the loop was merged (step 5)
        <stdin>:117: @pump: ✗ SimplifyCFGPass: loop %do.body1: !8 (contents unknown) is on only some latches (step 5)
        <stdin>:117: @pump: ✗ SimplifyCFGPass: loop %do.body1: now has 2 latches (step 5)
        <stdin>:117: @pump: ✗ SimplifyCFGPass: loop %do.body1: no longer rotated: no single latch (step 5)
        <stdin>:117: @pump: • SimplifyCFGPass: loop %do.body: merged into the loop %do.body1 (step 5)
        <stdin>:142: @pump: ✓ LoopUnrollPass: loop %do.body1: has a single latch (step 6)
        <stdin>:142: @pump: • LoopUnrollPass: loop %do.body1: gained !12 (contents unknown) (step 6)
        note: The contents of some hints are unknown; -print-module-scope would print them.
        6 dumps of 1 function, all read; 2 findings of harm to hints
    "#]],
    );
}

#[test]
fn unnamed_blocks_are_followed_and_machine_ir_is_skipped() {
    check(
        &fixture("clang-after-all-unnamed"),
        &["--all", "--steps"],
        0,
        expect![[r#"
        <stdin>:767: @sum_to_zero: step 1: SimplifyCFGPass: −2 blocks, −2 ~7 instructions
        <stdin>:832: @sum_to_zero: step 2: SROAPass: +2 −30 ~9 instructions
        <stdin>:832: @sum_to_zero: ✗ SROAPass: loop %4: no longer LCSSA: %40 is used outside (step 2)
        <stdin>:869: @sum_to_zero: step 3: EarlyCSEPass: −3 ~1 instructions
        <stdin>:966: @sum_to_zero: step 4: ReassociatePass: −2 blocks, +1 −3 ~5 instructions
        <stdin>:1022: @sum_to_zero: step 5: LCSSAPass: +1 ~1 instructions
        <stdin>:1022: @sum_to_zero: ✓ LCSSAPass: loop %4: in LCSSA form (step 5)
        <stdin>:1153: @sum_to_zero: step 6: LoopRotatePass: +3 −1 blocks, +5 −1 ~7 instructions
        <stdin>:1153: @sum_to_zero: ✓ LoopRotatePass: loop %6: rotated: the latch %13 exits (step 6; inferred from a dump of one loop)
        <stdin>:1185: @sum_to_zero: step 7: LICMPass: ~1 instruction
        <stdin>:1249: @sum_to_zero: step 8: SimplifyCFGPass, with unprinted changes: −2 blocks, +1 −4 ~4 instructions
        <stdin>:1249: @sum_to_zero: ✗ SimplifyCFGPass: loop %7: exit %19 is not dedicated (step 8; or in what LoopRotatePass, LICMPass did not print)
        <stdin>:1279: @sum_to_zero: step 9: InstCombinePass: ~1 instruction
        <stdin>:1309: @sum_to_zero: step 10: loop-simplify: +1 block, +4 −2 ~6 instructions
        <stdin>:1309: @sum_to_zero: ✓ loop-simplify: loop %8: has dedicated exits (step 10)
        <stdin>:1343: @sum_to_zero: step 11: loop-reduce: +1 ~2 instructions
        <stdin>:1375: @sum_to_zero: step 12: codegenprepare, with unprinted changes: −1 block, −2 ~3 instructions
        <stdin>:1375: @sum_to_zero: ✗ codegenprepare: loop %8: exit %20 is not dedicated (step 12; or in what loop-reduce did not print)
        note: What loop passes changed outside their loops is unknown until the next function pass; -print-module-scope or -print-loop-func-scope would print it.
        26 dumps of 1 function, all read (2 of machine IR skipped); 0 findings of harm to hints
    "#]],
    );
}

#[test]
fn before_is_paired_with_after_and_a_deleted_loop_is_no_loss() {
    check(
        &fixture("opt-before-after-all"),
        &["--all", "--steps"],
        0,
        expect![[r#"
        <stdin>:34: @idle: step 1: SROAPass: +1 −10 ~2 instructions
        <stdin>:34: @idle: ✓ SROAPass: loop %for.cond: countable: smax(0, %n) + 1 trips (step 1)
        <stdin>:82: @idle: step 2: SimplifyCFGPass: −2 blocks, −2 ~1 instructions
        <stdin>:191: @idle: step 3: LoopRotatePass: −1 block, −1 ~3 instructions
        <stdin>:191: @idle: ✓ LoopRotatePass: loop %for.cond: rotated: the latch %for.cond exits (step 3; inferred from a dump of one loop)
        <stdin>:223: @idle: step 4: IndVarSimplifyPass: −3 ~1 instructions
        <stdin>:249: @idle: step 5: LoopDeletionPass, with unprinted changes: −1 block, −1 ~1 instructions
        <stdin>:249: @idle: • LoopDeletionPass: loop %for.cond: no longer a loop (step 5; or in what LoopRotatePass, IndVarSimplifyPass did not print)
        <stdin>:332: @idle: step 6: SimplifyCFGPass: −1 block, −1 ~1 instructions
        <stdin>:370: @thrice: step 1: SROAPass: +1 −8 ~3 instructions
        <stdin>:370: @thrice: ✓ SROAPass: loop %for.cond: countable: 4 trips (step 1)
        <stdin>:420: @thrice: step 2: SimplifyCFGPass: −2 blocks, −2 ~4 instructions
        <stdin>:535: @thrice: step 3: LoopRotatePass: −1 block, +1 −2 ~5 instructions
        <stdin>:535: @thrice: ✓ LoopRotatePass: loop %for.body: rotated: the latch %for.body exits (step 3; inferred from a dump of one loop)
        <stdin>:569: @thrice: step 4: IndVarSimplifyPass: +1 −1 ~2 instructions
        note: The contents of some hints are unknown; -print-module-scope would print them.
        note: What loop passes changed outside their loops is unknown until the next function pass; -print-module-scope or -print-loop-func-scope would print it.
        34 dumps of 2 functions, all read; 0 findings of harm to hints
    "#]],
    );
}

#[test]
fn a_loop_banner_can_head_the_whole_function() {
    check(
        &fixture("opt-loop-func-scope"),
        &["--steps"],
        0,
        expect![[r#"
        <stdin>:89: @sum_to_zero: step 1: LCSSAPass: +3 ~1 instructions
        <stdin>:136: @sum_to_zero: step 2: LoopRotatePass: +2 −1 blocks, +6 −3 ~9 instructions
        <stdin>:189: @sum_to_zero: step 3: LICMPass: ~1 instruction
        5 dumps of 1 function, all read; 0 findings of harm to hints
    "#]],
    );
}

#[test]
fn llvm_14_is_read_under_both_pass_managers() {
    check(
        &fixture("opt14-legacy"),
        &["--steps"],
        0,
        expect![[r#"
        <stdin>:47: @total: step 1: lcssa: +1 ~1 instructions
        <stdin>:71: @total: step 2: loop-rotate: +2 −1 blocks, +5 −3 ~7 instructions
        <stdin>:93: @total: step 3: licm: ~1 instruction
        <stdin>:115: @total: step 4: indvars: ~1 instruction
        <stdin>:137: @total: step 5: verify, with unprinted changes: +1 ~2 instructions
        7 dumps of 1 function, all read; 0 findings of harm to hints
    "#]],
    );
    check(
        &fixture("opt14-newpm"),
        &["--steps"],
        0,
        expect![[r#"
        <stdin>:50: @total: step 1: LCSSAPass: +1 ~1 instructions
        <stdin>:74: @total: step 2: LoopRotatePass: +2 −1 blocks, +5 −3 ~7 instructions
        <stdin>:97: @total: step 3: LICMPass: ~1 instruction
        <stdin>:120: @total: step 4: LoopSimplifyPass, with unprinted changes: +1 ~2 instructions
        <stdin>:178: @total: step 5: IndVarSimplifyPass: ~1 instruction
        9 dumps of 1 function, all read; 0 findings of harm to hints
    "#]],
    );
}

#[test]
fn rustc_is_read() {
    check(
        &fixture("rustc-print-changed"),
        &["--steps"],
        0,
        expect![[r#"
        <stdin>:52: @_ZN5steps5steps17h95d3bad815aad593E: step 1: SROAPass: +2 −10 ~4 instructions
        <stdin>:108: @_ZN5steps5steps17h95d3bad815aad593E: step 2: LCSSAPass: +1 ~1 instructions
        <stdin>:133: @_ZN5steps5steps17h95d3bad815aad593E: step 3: LoopRotatePass: +2 −1 blocks, +5 −3 ~6 instructions
        <stdin>:156: @_ZN5steps5steps17h95d3bad815aad593E: step 4: SimplifyCFGPass, with unprinted changes: −2 blocks, +1 −3 ~5 instructions
        <stdin>:175: @_ZN5steps5steps17h95d3bad815aad593E: step 5: InstCombinePass: ~1 instruction
        <stdin>:194: @_ZN5steps5steps17h95d3bad815aad593E: step 6: LoopSimplifyPass: +2 blocks, +2 ~5 instructions
        <stdin>:219: @_ZN5steps5steps17h95d3bad815aad593E: step 7: LCSSAPass: +1 ~1 instructions
        <stdin>:256: @_ZN5steps5steps17h95d3bad815aad593E: step 8: GVNPass: −1 ~1 instructions
        <stdin>:284: @_ZN5steps5steps17h95d3bad815aad593E: step 9: JumpThreadingPass: −1 block, −1 ~2 instructions
        <stdin>:311: @_ZN5steps5steps17h95d3bad815aad593E: step 10: LoopSimplifyPass: +1 block, +1 ~2 instructions
        <stdin>:336: @_ZN5steps5steps17h95d3bad815aad593E: step 11: LCSSAPass: +1 ~1 instructions
        <stdin>:366: @_ZN5steps5steps17h95d3bad815aad593E: step 12: SimplifyCFGPass: −2 blocks, −3 ~5 instructions
        <stdin>:428: @_ZN5steps5steps17h95d3bad815aad593E: step 13: LoopSimplifyPass: +2 blocks, +2 ~5 instructions
        <stdin>:453: @_ZN5steps5steps17h95d3bad815aad593E: step 14: LCSSAPass: +1 ~1 instructions
        <stdin>:490: @_ZN5steps5steps17h95d3bad815aad593E: step 15: InstCombinePass: −1 ~1 instructions
        <stdin>:515: @_ZN5steps5steps17h95d3bad815aad593E: step 16: SimplifyCFGPass: −2 blocks, −2 ~5 instructions
        <stdin>:537: @_ZN5steps5steps17h95d3bad815aad593E: step 17: LoopUnrollPass: +2 blocks, +3 ~5 instructions
        <stdin>:566: @_ZN5steps5steps17h95d3bad815aad593E: step 18: InstCombinePass: −1 ~1 instructions
        <stdin>:592: @_ZN5steps5steps17h95d3bad815aad593E: step 19: LCSSAPass: +1 ~1 instructions
        <stdin>:623: @_ZN5steps5steps17h95d3bad815aad593E: step 20: InstSimplifyPass: −1 ~1 instructions
        <stdin>:650: @_ZN5steps5steps17h95d3bad815aad593E: step 21: SimplifyCFGPass: −2 blocks, −2 ~5 instructions
        23 dumps of 1 function, all read; 0 findings of harm to hints
    "#]],
    );
}

#[test]
fn line_ends_colours_and_other_messages_change_nothing() {
    let log = fixture("clang-changed-diff");
    let verdict = |log: &str| String::from_utf8(backedge(&["log", "-", "--json"], log).stdout).unwrap();
    let coloured: String = log.lines().map(|line| format!("\u{1b}[31m{line}\u{1b}[0m\r\n")).collect();
    assert_eq!(verdict(&coloured), verdict(&log));
    assert_eq!(verdict(&log.replace('\n', "\r")), verdict(&log));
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
