//! Real LLVM's logs as timelines.

use backedge_ir::Printer;
use backedge_log::{DIFF_PASS, Importer, Log, Sight, of_sides};
use backedge_protocol::{Behaviour, Case, Cursor, Found, LogReply, LogRequest, Reply, Request};
use backedge_testing::Tool;
use backedge_timeline::Mark;
use backedge_views::logs::{Audit, timeline_of};
use backedge_views::{Chronicle, session::Session};

fn fixtures() -> Vec<String> {
    let folder = std::fs::read_dir(format!("{}/../../e2e/fixtures/logs", env!("CARGO_MANIFEST_DIR"))).unwrap();
    folder.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect()
}

fn case(log: &str, function: Option<&str>) -> Case {
    Case { ir: log.into(), function: function.map(Into::into), ..Case::default() }
}

/// For each hint that came to harm: the function, the pass and how.
fn mishaps(text: &str) -> Vec<String> {
    let log = Log::new(text.into());
    let mut all = Vec::new();
    for (function, name) in log.functions().enumerate() {
        let import = Importer::complete(&log, function).unwrap();
        assert_eq!(import.unread, []);
        let audit = Audit::new(&import, &Chronicle::complete(timeline_of(&import)));
        all.extend(audit.mishaps().map(|it| format!("{name} {} {:?}", it.pass, it.finding.mishap.unwrap())));
    }
    all.dedup();
    all
}

#[test]
fn every_state_verifies_and_the_journal_replays() {
    for log in fixtures().into_iter().map(Log::new) {
        for function in 0..log.functions().len() {
            let import = Importer::complete(&log, function).unwrap();
            let timeline = timeline_of(&import);
            assert!(import.unread.is_empty() && import.sources.iter().all(|source| source.sight != Sight::Nothing));
            for step in 0..=timeline.step_count() {
                backedge_verify::verify_body(timeline.context, &timeline.state(step)).unwrap();
            }
            let text = |body| Printer::new(timeline.context, body).function();
            assert_eq!(text(&timeline.state(timeline.step_count())), text(timeline.output()));
        }
    }
}

#[test]
fn an_excerpt_has_the_same_steps_as_its_log() {
    for log in fixtures() {
        for name in Log::new(log.clone()).functions() {
            let mut whole = Session::default();
            let outcome = whole.run(case(&log, Some(name)), None).unwrap();
            let excerpt = case(&outcome.log.unwrap().excerpt.unwrap(), Some(name));
            assert!(excerpt.ir.len() < log.len() + 100);
            let mut part = Session::default();
            for step in 1..=outcome.steps {
                let opened = part.run(excerpt.clone(), whole.bookmark(step).as_ref()).unwrap();
                assert_eq!(
                    (opened.found, opened.cursor.step, opened.steps),
                    (Some(Found::Same), step, outcome.steps),
                    "{name}"
                );
            }
        }
    }
}

const COUNTDOWN: &str = "define i32 @f(i32 %0) {
  br label %2
2:
  %3 = phi i32 [ %0, %1 ], [ %4, %2 ]
  %4 = add i32 %3, -1
  %5 = icmp sgt i32 %4, 0
  br i1 %5, label %2, label %6, !llvm.loop !0
6:
  ret i32 %3
}
!0 = distinct !{!0, !1}
!1 = !{!\"llvm.loop.unroll.count\", i32 4}";

#[test]
fn a_split_edge_is_inferred_though_the_numbers_shift() {
    let split = COUNTDOWN.replace("[ %4, %2 ]", "[ %4, %6 ]").replace("6:", "6:\n  br label %2\n7:");
    let text = of_sides(COUNTDOWN, &split.replace("label %2, label %6", "label %6, label %7"));
    let import = Importer::complete(&Log::new(text.clone()), 0).unwrap();
    let frame = timeline_of(&import).frame(1);
    let name = |block| Printer::new(frame.context, &frame.after).value(block);
    let splits: Vec<_> = (frame.marks.iter())
        .filter_map(|mark| {
            if let Mark::Split { edge, to, between } = *mark { Some([edge.from, between, to].map(name)) } else { None }
        })
        .collect();
    assert_eq!(splits, [["%2", "%7", "%2"]]);
    assert_eq!(mishaps(&text), ["f change Stranded"]);
}

#[test]
fn a_hint_is_used_up_only_by_a_pass_that_acts_on_it() {
    let text = of_sides(COUNTDOWN, &COUNTDOWN.replace("count\", i32 4", "disable\""));
    assert_eq!(mishaps(&text.replace("After change", "After LoopUnrollPass on f")), [""; 0]);
    assert_eq!(mishaps(&text.replace("After change", "After GVNPass on f")), ["f GVNPass Lost"]);
}

#[test]
fn a_change_between_two_dumps_before_is_put_down_to_the_first() {
    let text = of_sides(COUNTDOWN, &COUNTDOWN.replace(", !llvm.loop !0", ""));
    let text = text.replace("Before change", "Before GVNPass on f").replace("After change", "Before DSEPass on f");
    assert_eq!(mishaps(&text), ["f GVNPass Lost"]);
}

#[test]
fn a_difference_counts_only_if_the_dumps_are_complete() {
    let verdict = |before: &str, pass: &str| {
        let mut session = Session::default();
        let text = of_sides(before, &before.replace("ret i32 %3", "ret i32 %4")).replace(DIFF_PASS, pass);
        session.run(case(&text, None), None).unwrap();
        loop {
            let Reply::Checked(report) = session.answer(Request::Check(Cursor::at_step(1))) else { panic!() };
            if let Some(verdict) = report.verdict {
                return verdict;
            }
        }
    };
    assert_eq!(verdict(COUNTDOWN, "GVNPass").behaviour, Behaviour::Changed);
    for (pass, words) in [("GVNPass", "-print-module-scope"), (DIFF_PASS, "what the diff leaves undefined")] {
        let doubtful = verdict(&COUNTDOWN.replace("%0) {", "%0) #0 {"), pass);
        assert!(doubtful.behaviour == Behaviour::Inconclusive && doubtful.text.contains(words));
    }
}

#[test]
fn a_file_can_come_in_slices_that_end_anywhere() {
    let log = fixtures().into_iter().find(|log| log.contains("@scan(")).unwrap();
    let mut session = Session::default();
    for (index, slice) in log.as_bytes().chunks(999).enumerate() {
        let (text, size) = (String::from_utf8(slice.into()).unwrap(), (index == 0).then_some(log.len() as u32));
        session.answer(Request::Log(LogRequest::Feed { text, size }));
    }
    let opened = session.answer(Request::Log(LogRequest::Open { function: None, bookmark: None }));
    assert_eq!(opened, Reply::Log(LogReply::Opened(Session::default().run(case(&log, None), None).unwrap().into())));
}

/// Two loops that are alike, one that is vectorised, one that is unrolled away, and two whose hints come to harm.
const PROGRAM: &str = r#"
int ready(int); void emit(int);
void twins(int *a, int n) { for (int i = 0; i < n; i++) emit(a[i]); for (int i = 0; i < n; i++) emit(a[i]); }
void vector(int *a, int n) { for (int i = 0; i < n; i++) for (int j = 0; j < 2; j++) a[2 * i + j] += j; }
int scan(const int *a, int n) {
  int more = 1, i = 0;
  while (more) { emit(a[i]); if (++i >= n) more = 0; }
  return i;
}
void pump(int n) { do { do emit(2); while (ready(2)); } while (ready(n)); }"#;

#[test]
fn the_blame_does_not_depend_on_how_the_log_was_printed() {
    let Some(clang) = Tool::find("clang-22") else { return };
    let blame = |flags: &str| {
        let arguments: Vec<_> = "-O2 -xc - -S -emit-llvm -o -".split(' ').chain(flags.split(' ')).collect();
        mishaps(&String::from_utf8(clang.run(&arguments, PROGRAM).stderr).unwrap())
    };
    let expected = ["scan JumpThreadingPass Partial", "scan SimplifyCFGPass Lost", "pump SimplifyCFGPass Partial"];
    for flags in [
        "-fno-discard-value-names -mllvm -print-changed=quiet -mllvm -print-module-scope",
        "-mllvm -print-changed",
        "-mllvm -print-changed=diff",
        "-g -mllvm -print-after-all",
        "-mllvm -print-before-all",
    ] {
        assert_eq!(blame(flags), expected, "{flags}");
    }
}

#[test]
fn an_indented_log_is_read() {
    let text = of_sides(COUNTDOWN, &COUNTDOWN.replace(", !llvm.loop !0", ""));
    let outcome = Session::default().run(case(&text.replace('\n', "\n    "), None), None).unwrap();
    assert_eq!((outcome.steps, outcome.log.unwrap().survey.troubled.len()), (1, 1));
}

#[test]
fn a_small_function_is_surveyed_before_a_long_one() {
    let long = COUNTDOWN.replace("@f", "@long").replace("  ret", &format!("  ; {}\n  ret", "-".repeat(1 << 20)));
    let losing = |ir: &str| of_sides(ir, &ir.replace(", !llvm.loop !0", ""));
    let mut session = Session::default();
    let outcome = session.run(case(&(losing(&long) + &losing(COUNTDOWN)), None), None).unwrap();
    assert_eq!(outcome.function, "f");
    assert!(outcome.log.unwrap().survey.percent < 100);
}

#[test]
fn a_fragment_that_replaces_another_is_seen_at_its_own_first_block() {
    let fragment = |name: &str, end: &str| {
        format!(
            "*** IR Dump After LICMPass on loop %{name} in function f ***\n; Preheader:\n{name}.ph:\n  br label %{name}\n\
             ; Loop:\n{name}:\n  {end}\n"
        )
    };
    let log = Log::new(fragment("one", "br label %one") + &fragment("other", "unreachable"));
    let import = Importer::complete(&log, 0).unwrap();
    let [before, after] = [0, 1].map(|step| timeline_of(&import).state(step));
    assert!(!after.has_block(before.entry()));
    assert_eq!(import.sources[1].sight, Sight::Loop(after.entry()));
}

#[test]
fn a_dump_whose_arithmetic_has_wrong_types_is_left_unread() {
    let dump = |cast: &str| {
        format!(
            "; *** IR Dump After SROAPass on f ***\ndefine i64 @f(i128 %n) {{\n  %x = {cast} i128 %n to i64\n  ret i64 %x\n}}\n"
        )
    };
    let import = Importer::complete(&Log::new(dump("trunc") + &dump("sext")), 0).unwrap();
    assert_eq!(timeline_of(&import).step_count(), 0);
    assert!(matches!(&import.unread[..], [unread] if unread.line == 6 && unread.message.contains("`sext`")));
}
