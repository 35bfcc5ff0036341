use backedge_protocol::{Behaviour, CheckReport, Drawing, Execution, InputSource, Runs, Trial};
use expect_test::expect;

use super::*;

const SQUARES: &str = "
define i32 @squares(i32 %n) {
entry:
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %square = mul i32 %i, %i
  %sum.next = add i32 %sum, %square
  %i.next = add nsw i32 %i, 1
  br label %header
exit:
  %result = phi i32 [ %sum, %header ]
  ret i32 %result
}";

/// `dce` believes `memory(none)`, and so removes a call that matters if `%n` is 77.
const FALSE_PROMISE: &str = "
@g = global i32 0
define i32 @f(i32 %n) {
  %unused = add i32 %n, 1
  %is = icmp eq i32 %n, 77
  store i32 0, ptr @g
  call void @set(i1 %is)
  %x = load i32, ptr @g
  ret i32 %x
}
define void @set(i1 %is) memory(none) willreturn nounwind {
  %x = zext i1 %is to i32
  store i32 %x, ptr @g
  ret void
}";

fn session(ir: &str, pipeline: &str) -> Session {
    let mut session = Session::default();
    session.run(Case { ir: ir.into(), pipeline: pipeline.into(), ..Case::default() }, None).unwrap();
    session
}

/// Checks from `step` until `is_done`.
fn check(session: &mut Session, step: u32, is_done: fn(&CheckReport) -> bool) -> CheckReport {
    let mut slices = (0..1000).map(|_| match session.answer(Request::Check(Cursor::at_step(step))) {
        Reply::Checked(report) => report,
        other => panic!("{other:?}"),
    });
    slices.find(is_done).expect("the check ends")
}

fn execute(session: &mut Session, step: u32, trial: Trial, moment: u32) -> Execution {
    let request = Request::Execute { cursor: Cursor::at_step(step), trial, moment, lens: Default::default() };
    let Reply::Shown(scene) = session.answer(request) else { panic!("no scene") };
    let Drawing::Execution(execution) = scene.drawing else { panic!("no execution") };
    *execution
}

fn typed(arguments: &[&str]) -> Trial {
    Trial { arguments: arguments.iter().map(|&text| text.into()).collect(), ..Trial::default() }
}

fn endings(runs: &Runs) -> [&str; 2] {
    runs.results.each_ref().map(|result| &*result.ending)
}

#[test]
fn the_visible_step_is_checked_first_and_the_order_changes_no_verdict() {
    let pipeline = "loop-rotate,instsimplify,simplifycfg";
    let mut eager = session(SQUARES, pipeline);
    let first = check(&mut eager, 2, |report| report.tally.total() > 0);
    assert_eq!((first.verdict.as_ref().unwrap().behaviour, first.tally.total()), (Behaviour::Same, 1));
    assert!(first.steps_left > 0);
    let all = check(&mut eager, 2, |report| report.steps_left == 0);
    assert_eq!(all.tally.same, first.steps_left + 1);

    let mut in_order = session(SQUARES, pipeline);
    check(&mut in_order, 0, |report| report.steps_left == 0);
    assert_eq!(check(&mut in_order, 2, |_| true), all);
    assert_eq!(check(&mut in_order, 999, |_| true).verdict, None);
}

#[test]
fn a_long_check_takes_many_slices_and_says_why_it_gave_up() {
    let ir = SQUARES.replace("slt i32 %i, %n", "slt i32 %i, 2000000000");
    let mut session = session(&ir, "loop-rotate");
    assert_eq!(check(&mut session, 1, |_| true).verdict, None);
    let verdict = check(&mut session, 1, |report| report.verdict.is_some()).verdict.unwrap();
    assert_eq!(verdict.text, "check inconclusive: a run did not finish within its fuel and memory");
}

#[test]
fn a_scout_finds_the_input_that_a_quick_check_has_no_fuel_for() {
    let ir = SQUARES
        .replace("slt i32 %i, %n", "slt i32 %i, 1000")
        .replace("entry:\n  br label %header", "early:\n  %is = icmp eq i32 %n, 77\n  br i1 %is, label %entry, label %out\nout:\n  ret i32 0\nentry:\n  br label %header");
    let mut session = session(&ir, "loop-rotate");
    let verdict = check(&mut session, 1, |report| report.verdict.is_some()).verdict.unwrap();
    assert_eq!(verdict.behaviour, Behaviour::Same, "{}", verdict.text);
    let execution = execute(&mut session, 1, Trial { source: InputSource::Check(1), ..Trial::default() }, 0);
    assert_eq!(execution.parameters[0].generated, "77");
}

#[test]
fn a_counterexample_names_its_step_and_can_be_run() {
    let mut session = session(FALSE_PROMISE, "dce");
    let tally = check(&mut session, 0, |report| report.steps_left == 0).tally;
    let ([step], 2) = (&tally.changed[..], tally.same) else { panic!("{tally:?}") };
    let difference = check(&mut session, *step, |_| true).verdict.unwrap().difference.unwrap();
    assert_eq!(difference.call, "@f(i32 77)");
    let execution = execute(&mut session, *step, Trial { source: InputSource::Check(*step), ..Trial::default() }, 0);
    assert_eq!(execution.parameters[0].generated, "77");
    assert_eq!(endings(&execution.runs.unwrap()), ["returns 1", "returns 0"]);
}

#[test]
fn the_walk_lines_up_the_trips_of_a_rotated_loop() {
    let mut session = session(SQUARES, "loop-rotate");
    let runs = execute(&mut session, 1, typed(&["2"]), 0).runs.unwrap();
    assert_eq!(endings(&runs), ["returns 1"; 2]);
    let mut story = String::new();
    for [before, after] in runs.walk.columns {
        story += &format!("{} | {}\n", before.unwrap_or("-".into()), after.unwrap_or("-".into()));
    }
    for row in runs.work {
        story += &format!("{}: {} | {}\n", row.name, row.readings[0].text, row.readings[1].text);
    }
    expect![[r#"
        %entry | %entry
        %header | -
        %body | %body
        %header | %header
        %body | %body
        %header | %header
        %exit | %exit
        Instructions run: 16 | 15 (−1)
        Branches: 6 | 5 (−1)
        Conditional branches: 3 | 3
        Loads: 0 | 0
        Stores: 0 | 0
        Cycles (a model): 16.00 | 15.00 (−1.00)
    "#]]
    .assert_eq(&story);
}

#[test]
fn a_visit_shows_the_input_that_each_phi_takes() {
    let execution = execute(&mut session(SQUARES, ""), 0, typed(&["4"]), 7);
    let visit = execution.runs.unwrap().walk.visits[0].take().unwrap();
    let lines = visit.lines.iter().map(|line| format!("{}«{}»{}  {}\n", line.code, line.taken, line.rest, line.result));
    expect![[r#"
        %header, visit 4, from %body
        %i = phi [0, %entry], «[%i.next, %body]»  3
        %sum = phi [0, %entry], «[%sum.next, %body]»  5
        %more = icmp slt i32 %i, %n«»  true
        br %more, %body, %exit«»  → %body
    "#]]
    .assert_eq(&format!("{}\n{}", visit.heading, lines.collect::<String>()));
    for part in [
        r#"data-count="5" data-heat="4" data-current="" transform"#,
        r#"data-from="body" data-to="header" data-count="4" data-heat="4" data-current="""#,
        r#"data-from="header" data-to="exit" data-count="1" data-heat="1">"#,
        ">header · 5×<",
        ">T · 4×<",
    ] {
        assert!(execution.picture.before.contains(part), "{part}");
    }
}

#[test]
fn a_long_run_is_counted_whole_and_walked_in_part() {
    let runs = execute(&mut session(SQUARES, ""), 0, typed(&["5000"]), u32::MAX).runs.unwrap();
    assert_eq!((runs.walk.moment, runs.walk.moments, runs.walk.is_cut_short), (1999, 2000, true));
    assert_eq!(runs.work[2].readings[0].text, "5001");
}

#[test]
fn a_run_stops_at_its_undefined_behaviour() {
    let ir = "define i8 @f(i8 %d) {\n  %q = udiv i8 1, %d\n  %r = add i8 %q, 1\n  ret i8 %r\n}";
    let runs = execute(&mut session(ir, ""), 0, typed(&["0"]), 0).runs.unwrap();
    assert!(!runs.results[0].has_finished && runs.results[0].ending.ends_with("divides by zero"));
    assert_eq!((runs.walk.visits[0].as_ref().unwrap().lines.len(), &*runs.work[0].readings[0].text), (1, "1"));
}

#[test]
fn a_bad_argument_is_named_and_a_blank_one_is_generated() {
    let mut session = session("define i8 @f(i8 %a, ptr %p) {\n  ret i8 %a\n}", "");
    let mut run = |arguments| execute(&mut session, 0, typed(arguments), 0);
    assert_eq!(run(&["300"]).runs.unwrap_err(), "%a: expected a value of type i8, but found `300`.");
    let pointer = run(&["1", "12"]);
    assert_eq!(pointer.parameters.iter().map(|it| it.is_invalid).collect::<Vec<_>>(), [false, true]);
    assert!(pointer.runs.unwrap_err().starts_with("%p: expected null or a buffer"));
    assert_eq!(endings(&run(&[" ", "null", "surplus"]).runs.unwrap()), ["returns 3"; 2]);
}

#[test]
fn any_source_gives_an_input_and_samples_differ() {
    let mut session = session(SQUARES, "loop-rotate");
    let mut argument = |source| {
        let execution = execute(&mut session, 1, Trial { source, ..Trial::default() }, 0);
        assert!(execution.runs.unwrap().results[0].has_finished);
        execution.parameters[0].generated.clone()
    };
    assert_eq!([InputSource::Sample(0), InputSource::Check(0), InputSource::Check(99)].map(&mut argument), ["3"; 3]);
    assert!([1, 2, 3, u32::MAX].into_iter().any(|index| argument(InputSource::Sample(index)) != "3"));
}

#[test]
fn cycles_follow_the_target() {
    let cycles = |cpu: &str| {
        let target = backedge_protocol::TargetChoice { triple: "x86_64".into(), cpu: cpu.into(), features: "".into() };
        let ir = "define i64 @f(i64 %a) {\n  %q = udiv i64 99, %a\n  ret i64 %q\n}".into();
        let mut session = Session::default();
        session.run(Case { ir, target, ..Case::default() }, None).unwrap();
        execute(&mut session, 0, Trial::default(), 0).runs.unwrap().work.pop().unwrap().readings[0].text.clone()
    };
    assert_ne!(cycles("haswell"), cycles("znver3"));
}
