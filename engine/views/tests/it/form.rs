use backedge_ir::{Attachments, Body, InstData, Printer};
use backedge_protocol::{Finding, LoopForm};
use backedge_timeline::Frame;
use backedge_views::{findings, findings_of_steps, loop_form};
use expect_test::{Expect, expect};

use crate::inputs::{COUNTDOWN, WHILE, first, record};

/// An outer loop with two latches around an inner loop with a hint.
const NEST: &str = r#"
define void @f(i1 %c) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  br label %inner.latch
inner.latch:
  br i1 %c, label %inner, label %one, !llvm.loop !0
one:
  br i1 %c, label %outer, label %two
two:
  br label %outer
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.count", i32 4}"#;

fn words(findings: &[Finding]) -> String {
    findings.iter().map(|finding| format!("{:?} {}: {}\n", finding.effect, finding.header, finding.text)).collect()
}

fn table(form: &LoopForm) -> String {
    let mut text = format!("steps {:?}\n", form.columns.iter().map(|column| column.step).collect::<Vec<_>>());
    for checklist in &form.loops {
        text += &format!("{}\n", checklist.header);
        for row in &checklist.rows {
            let cells: String =
                row.cells.iter().map(|cell| cell.map_or('.', |holds| if holds { 'y' } else { 'n' })).collect();
            text += format!("  {cells} {} {}", row.name, row.remark).trim_end();
            text.push('\n');
        }
    }
    text
}

/// No pass mishandles a hint, so these steps are made by hand: the hint of `NEST` is on some blocks, then on others.
fn check_hint_moves(from: &[&str], to: &[&str], expected: Expect) {
    let recording = record(NEST, "");
    let input = first(&recording).frame(0);
    let printer = Printer::new(input.context, &input.before);
    let branches = || input.before.blocks().map(|block| (printer.label(block), input.before.terminator(block)));
    let hint = branches().map(|(_, branch)| input.before[branch].attachments).find(|&list| list != Attachments::NONE);
    let with_hint_on = |blocks: &[&str]| -> Body {
        let mut body = input.before.clone();
        for (label, branch) in branches() {
            let attachments = hint.filter(|_| blocks.contains(&&*label)).unwrap_or(Attachments::NONE);
            body.set_data(branch, InstData { attachments, ..body[branch] });
        }
        body
    };
    let frame =
        Frame { before: with_hint_on(from), after: with_hint_on(to), marks: &[], remark: None, context: input.context };
    expected.assert_eq(words(&findings(&frame)).trim_end());
}

#[test]
fn each_fate_of_a_hint_has_its_words() {
    check_hint_moves(
        &["inner.latch"],
        &["inner"],
        expect!["Broke %inner: unroll.count=4 stranded on the non-latch %inner"],
    );
    check_hint_moves(&["inner.latch"], &[], expect!["Broke %inner: unroll.count=4 lost"]);
    check_hint_moves(
        &["inner.latch"],
        &["one", "two"],
        expect![[r#"
        Broke %inner: unroll.count=4 moved to the loop %outer
        Noted %outer: gained unroll.count=4"#]],
    );
    check_hint_moves(&["one", "two"], &["one"], expect!["Broke %outer: unroll.count=4 is on only some latches"]);
    check_hint_moves(
        &["inner.latch"],
        &["inner.latch", "entry"],
        expect!["Broke %entry: unroll.count=4 stranded on the non-latch %entry"],
    );
    check_hint_moves(&["inner"], &["inner.latch"], expect!["Restored %inner: unroll.count=4 is back on the latch"]);
}

#[test]
fn a_hint_that_arrives_stranded_is_no_finding() {
    check_hint_moves(&["inner"], &["inner"], expect![""]);
    check_hint_moves(&["inner"], &["outer"], expect![""]);
}

#[test]
fn a_hint_that_arrives_stranded_is_in_the_checklist() {
    let ir =
        NEST.replace(", !llvm.loop !0", "").replace("br label %inner.latch", "br label %inner.latch, !llvm.loop !0");
    let text = table(&loop_form(first(&record(&ir, "")), 0));
    assert!(text.contains("n Hint: unroll.count=4 stranded on %inner\n"), "{text}");
}

#[test]
fn splitting_the_back_edge_breaks_rotation_until_the_latch_is_folded() {
    let recording = record(COUNTDOWN, "break-crit-edges,loop-rotate");
    expect![[r#"
        Broke %loop: no longer rotated: the new latch does not exit
    "#]]
    .assert_eq(&words(&findings(&first(&recording).frame(1))));
    expect![[r#"
        steps [0, 1, 2]
        %loop
          yyy Preheader
          yyy Single latch
          yyy Dedicated exits
          yyy LCSSA
          yny Rotated broken by break-crit-edges, step 1; restored by loop-rotate, step 2
          yyy Hint: unroll.disable
    "#]]
    .assert_eq(&table(&loop_form(first(&recording), 1)));
}

#[test]
fn a_loop_is_followed_through_rotation() {
    expect![[r#"
        steps [0, 1, 2, 3, 4]
        %body
          ynyyy Preheader broken by loop-rotate, step 1; restored by loop-rotate, step 2
          yyyyy Single latch
          ynnyy Dedicated exits broken by loop-rotate, step 1; restored by loop-rotate, step 3
          yyyyy LCSSA
          nyyyy Rotated established by loop-rotate, step 1
    "#]]
    .assert_eq(&table(&loop_form(first(&record(WHILE, "loop-rotate")), 1)));
}

#[test]
fn a_loop_that_goes_away_is_noted() {
    let recording = record(&COUNTDOWN.replace("br i1 %more", "br i1 false"), "simplifycfg");
    expect![[r#"
        Noted %loop: no longer a loop
    "#]]
    .assert_eq(&words(&findings(&first(&recording).frame(1))));
}

#[test]
fn the_loop_that_a_step_affects_comes_first() {
    let recording = record(NEST, "break-crit-edges");
    let timeline = first(&recording);
    for step in 1..=timeline.step_count() {
        let affected = &findings(&timeline.frame(step)).into_iter().next().map(|finding| finding.header);
        assert!(affected.as_ref().is_none_or(|header| *header == loop_form(timeline, step).loops[0].header));
    }
    assert_eq!(loop_form(timeline, 0).loops[0].header, "%outer");
    assert_eq!(loop_form(timeline, 1).loops[0].header, "%inner");
}

#[test]
fn a_window_of_findings_agrees_with_single_frames() {
    let recording = record(WHILE, "loop-rotate,break-crit-edges,simplifycfg");
    let timeline = first(&recording);
    let last = timeline.step_count();
    for start in 1..=last + 1 {
        let singly: Vec<_> = (start..=last).map(|step| findings(&timeline.frame(step))).collect();
        assert_eq!(findings_of_steps(timeline, start..=last).collect::<Vec<_>>(), singly);
    }
    assert!(findings_of_steps(timeline, 1..=last).flatten().count() > 2);
}
