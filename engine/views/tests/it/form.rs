use backedge_ir::{Attachments, Body, InstData, Printer};
use backedge_protocol::{Cell, Finding, LoopReport};
use backedge_timeline::{Frame, Timeline};
use backedge_views::{Chronicle, findings};
use expect_test::{Expect, expect};

use crate::inputs::{COUNTDOWN, WHILE, first, record, sequence};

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

fn loop_form(timeline: Timeline<'_>, step: usize) -> LoopReport {
    Chronicle::complete(timeline).report(timeline, (step > 0).then(|| timeline.entry_of_step(step)))
}

fn table(report: &LoopReport) -> String {
    let mut text = String::new();
    for timeline in &report.timelines {
        let steps = timeline
            .columns
            .iter()
            .map(|it| if it.first < it.last { format!("{}-{}", it.first, it.last) } else { it.first.to_string() });
        let heading = [timeline.header.clone()]
            .into_iter()
            .chain(steps)
            .chain(timeline.fate.iter().map(|it| format!("({})", it.text)));
        text += &(heading.collect::<Vec<_>>().join(" ") + "\n");
        for lane in &timeline.lanes {
            let sign = |cell: &Cell| match cell {
                Cell::Holds => 'y',
                Cell::Fails => 'n',
                Cell::Varies => '~',
                Cell::Absent => '.',
            };
            let mentions: Vec<_> = lane.mentions.iter().map(|mention| &*mention.text).collect();
            text +=
                format!("  {} {} {}", lane.cells.iter().map(sign).collect::<String>(), lane.name, mentions.join("; "))
                    .trim_end();
            text.push('\n');
        }
    }
    text
}

fn all_findings(ir: &str, passes: &str) -> String {
    let recording = record(ir, passes);
    let (timeline, chronicle) = (first(&recording), Chronicle::complete(first(&recording)));
    (1..=timeline.step_count()).map(|step| words(chronicle.findings(step))).collect()
}

/// These steps are made by hand: the hint of `NEST` is on some blocks, then on others.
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
            Broke %outer: now has unroll.count=4, which was meant for %inner"#]],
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
fn a_hint_that_arrives_stranded_has_a_lane() {
    let ir =
        NEST.replace(", !llvm.loop !0", "").replace("br label %inner.latch", "br label %inner.latch, !llvm.loop !0");
    let text = table(&loop_form(first(&record(&ir, "")), 0));
    assert!(text.contains("n Hint: unroll.count=4 stranded on %inner in the input\n"), "{text}");
}

#[test]
fn splitting_the_back_edge_breaks_rotation_until_the_latch_is_folded() {
    let recording = record(COUNTDOWN, "break-crit-edges,loop-rotate");
    expect![[r#"
        Broke %loop: no longer rotated: the new latch does not exit
    "#]]
    .assert_eq(&words(&findings(&first(&recording).frame(1))));
    expect![[r#"
        %loop 0 1 2
          yyy Preheader
          yyy Single latch
          yyy Dedicated exits
          yyy LCSSA
          yny Rotated broken by break-crit-edges, step 1; restored by loop-rotate, step 2
          yyy Countable
          yyy Reducible
          yyy Hint: unroll.disable
    "#]]
    .assert_eq(&table(&loop_form(first(&recording), 1)));
}

#[test]
fn a_loop_is_followed_through_rotation() {
    expect![[r#"
        %body 0 1 2 3 4
          ynyyy Preheader broken by loop-rotate, step 1; restored by loop-rotate, step 2
          yyyyy Single latch
          ynnyy Dedicated exits broken by loop-rotate, step 1; restored by loop-rotate, step 3
          yyyyy LCSSA
          nyyyy Rotated established by loop-rotate, step 1
          yyyyy Countable
          yyyyy Reducible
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
        assert!(affected.as_ref().is_none_or(|header| *header == loop_form(timeline, step).timelines[0].header));
    }
    assert_eq!(loop_form(timeline, 0).timelines[0].header, "%outer");
    assert_eq!(loop_form(timeline, 1).timelines[0].header, "%inner");
}

#[test]
fn a_loop_whose_header_is_dissolved_into_another_is_merged() {
    let recording = record(
        &NEST.replace("br i1 %c, label %outer, label %two\ntwo:\n", ""),
        "options<hints=leave-behind>,break-crit-edges,simplifycfg<no-keep-loops>",
    );
    let timeline = first(&recording);
    expect![[r#"
        %outer 0 1 2 3 4 (merged into %inner by simplifycfg, step 2)
          yy... Preheader
          yy... Single latch
          yy... Dedicated exits
          yy... LCSSA
          nn... Rotated
          nn... Countable
          yy... Reducible
        %inner 0 1 2 3 4
          yyyyy Preheader
          yynny Single latch broken by simplifycfg, step 2; restored by simplifycfg, step 4
          yyyyy Dedicated exits
          yyyyy LCSSA
          ynnnn Rotated broken by break-crit-edges, step 1
          nnnnn Countable
          yyyyy Reducible
          ynnnn Hint: unroll.count=4 stranded by break-crit-edges, step 1
    "#]]
    .assert_eq(&table(&loop_form(timeline, 0)));
}

#[test]
fn a_separated_nest_starts_with_the_past_of_its_loop() {
    let ir = "
        define void @f(i1 %c) {
        entry:
          br label %head
        head:
          %i = phi i32 [ 0, %entry ], [ %i, %head ], [ %next, %latch ]
          br i1 %c, label %head, label %latch
        latch:
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, 9
          br i1 %more, label %head, label %exit
        exit:
          ret void
        }";
    expect![[r#"
        %head 0 1 2
          yyy Preheader
          nyy Single latch established by loop-simplify, step 1
          yyy Dedicated exits
          yny LCSSA broken by loop-simplify, step 1; restored by loop-simplify, step 2
          nyy Rotated established by loop-simplify, step 1
          nnn Countable
          yyy Reducible
        %head.outer 0 1 2 (separated from %head by loop-simplify, step 1)
          yyy Preheader
          nyy Single latch established by loop-simplify, step 1
          yyy Dedicated exits
          yyy LCSSA
          nyy Rotated established by loop-simplify, step 1
          nny Countable established by loop-simplify, step 2
          yyy Reducible
    "#]]
    .assert_eq(&table(&loop_form(first(&record(ir, "loop-simplify")), 0)));
}

#[test]
fn an_irreducible_cycle_goes_on_as_the_loop_that_is_made_of_it() {
    let ir = "
        define void @f(i1 %c, i1 %d) {
        entry:
          br i1 %c, label %one, label %two
        one:
          br label %two
        two:
          br i1 %d, label %one, label %exit
        exit:
          ret void
        }";
    expect![[r#"
        %one 0 1
          .n Preheader
          .n Single latch
          .y Dedicated exits
          .y LCSSA
          .n Rotated
          .n Countable
          ny Reducible established by fix-irreducible, step 1
    "#]]
    .assert_eq(&table(&loop_form(first(&record(ir, "fix-irreducible")), 0)));
}

#[test]
fn only_a_target_with_hardware_loops_has_that_lane() {
    assert!(!all_findings(COUNTDOWN, "break-crit-edges").contains("hardware"));
    let ir = format!("target triple = \"hexagon\"\n{COUNTDOWN}");
    expect![[r#"
        Broke %loop: no longer rotated: the new latch does not exit
        Broke %loop: no hardware loop: %loop.loop_crit_edge is the latch, and does not test whether to leave
        Restored %loop: rotated: the latch %loop exits
        Restored %loop: a hardware loop is possible
    "#]]
    .assert_eq(&all_findings(&ir, "break-crit-edges,loop-rotate"));
}

#[test]
fn a_decline_names_the_step_since_which_its_property_is_missing() {
    let causes = |ir: &str, passes| {
        let recording = record(ir, passes);
        let (timeline, chronicle) = (first(&recording), Chronicle::complete(first(&recording)));
        timeline
            .entries()
            .filter_map(|entry| chronicle.cause(timeline, entry))
            .map(|it| (it.step, it.text))
            .collect::<Vec<_>>()
    };
    let ir = WHILE.replacen("br label %test", "indirectbr ptr %p, [label %test, label %exit]", 1);
    assert_eq!(causes(&ir, "loop-rotate"), [(0, "%test has been without a preheader since the input".into())]);
    let ir = format!("target triple = \"hexagon\"\n{COUNTDOWN}");
    let blamed = "%loop has been unrotated since step 1, by break-crit-edges";
    assert_eq!(causes(&ir, "break-crit-edges,hardware-loops"), [(1, blamed.into())]);
}

#[test]
fn steps_that_leave_a_loop_alone_share_a_column() {
    let recording = record(&sequence(20), "loop-rotate");
    let report = loop_form(first(&recording), 41);
    assert_eq!((report.timelines.len(), report.omitted), (16, 4));
    expect![[r#"
        %body10 0 1-40 41 42 43 44-80
          yynyyy Preheader broken by loop-rotate, step 41; restored by loop-rotate, step 42
          yyyyyy Single latch
          yynnyy Dedicated exits broken by loop-rotate, step 41; restored by loop-rotate, step 43
          yyyyyy LCSSA
          nnyyyy Rotated established by loop-rotate, step 41
          yyyyyy Countable
          yyyyyy Reducible
    "#]]
    .assert_eq(&table(&LoopReport { timelines: report.timelines[..1].into(), ..report }));
}

#[test]
fn slices_come_to_the_same_as_one_go() {
    let recording = record(&sequence(4), "loop-rotate,simplifycfg");
    let timeline = first(&recording);
    let (mut chronicle, mut slices) = (Chronicle::new(timeline), 0);
    while chronicle.report(timeline, None).states_left > 0 {
        chronicle.advance(timeline, 5);
        slices += 1;
    }
    assert!(slices > timeline.step_count());
    assert_eq!(chronicle.report(timeline, None), loop_form(timeline, 0));
}

#[test]
fn a_stranded_hint_that_lands_on_another_loop_is_said_to() {
    let ir = include_str!("../../../passes/tests/cases/d95789/nest.ll");
    let hints = all_findings(ir, "d95789/split-then-simplifycfg");
    expect![[r#"
        Broke %inner: unroll.disable stranded on the non-latch %inner
        Broke %inner: unroll.disable moved to the loop %outer
        Broke %outer: now has unroll.disable, which was meant for %inner"#]]
    .assert_eq(&hints.lines().filter(|line| line.contains("unroll")).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_loop_that_gets_a_second_entry_goes_on_as_an_irreducible_cycle() {
    let ir = include_str!("../../../passes/tests/cases/d36404/across-header.ll");
    expect![[r#"
        Broke %header: irreducible: entered at %header, %low
    "#]]
    .assert_eq(&all_findings(ir, "d36404/across-headers"));
}

#[test]
fn a_copy_of_a_loop_starts_with_the_past_of_the_original() {
    let ir = WHILE
        .replace("%n)", "%n, i1 %c)")
        .replace("  store", "br i1 %c, label %work, label %latch\nwork:\nstore")
        .replace("  %next =", "br label %latch\nlatch:\n%next =")
        .replace("%next, %body", "%next, %latch");
    let recording = record(&ir, "loop-rotate,simple-loop-unswitch<nontrivial>");
    let copy = loop_form(first(&recording), 0).timelines.pop().unwrap();
    assert!(copy.fate[0].text.starts_with("copied from %body by simple-loop-unswitch"), "{:?}", copy.fate);
    let rotated = copy.lanes.iter().find(|lane| lane.name == "Rotated").unwrap();
    assert_eq!(rotated.mentions[0].text, "established by loop-rotate, step 1");
}

#[test]
fn a_loop_inside_an_irreducible_cycle_keeps_its_identity_through_rotation() {
    let ir = "
        define void @f(i1 %c, i1 %d) {
        entry:
          br i1 %c, label %one, label %two
        one:
          br label %test
        test:
          br i1 %d, label %work, label %left
        work:
          call void @f(i1 %c, i1 %d)
          br label %test, !llvm.loop !0
        left:
          br label %two
        two:
          br label %one
        }
        !0 = distinct !{!0, !{!\"llvm.loop.unroll.disable\"}}";
    let text = words(&findings(&first(&record(ir, "loop-rotate")).frame(1)));
    assert!(text.contains("rotated") && !text.contains("unroll.disable") && !text.contains("irreducible"), "{text}");
}

#[test]
fn a_hint_that_unrolling_has_acted_on_is_no_loss() {
    let ir = r#"
        define void @f(ptr %p) {
        entry:
          br label %loop
        loop:
          %more = load volatile i1, ptr %p
          br i1 %more, label %loop, label %done, !llvm.loop !0
        done:
          ret void
        }
        !0 = distinct !{!0, !{!"llvm.loop.unroll.count", i32 2}}"#;
    let recording = record(ir, "loop-unroll");
    expect![[r#"
        Noted %loop: unroll.count=2 used up
        Noted %loop: gained unroll.disable
    "#]]
    .assert_eq(&words(&findings(&first(&recording).frame(1))));
}
