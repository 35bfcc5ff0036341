//! Runs a pipeline with every check on.

use backedge_ir::{Module, Printer, print};
use backedge_passes::options_from;
use backedge_pipeline::{Pipeline, audit};
use backedge_rewrite::{HintPolicy, PassCx, PassRun, Reason, View};
use backedge_timeline::{Recording, Timeline};
use backedge_verify::read_verified;
use expect_test::Expect;

use crate::hint_rules;

/// Compares the steps and declines with `story`.
pub fn check(pipeline: &str, ir: &str, story: Expect) {
    story.assert_eq(&run(pipeline, ir).timelines().map(tell).collect::<String>());
}

/// As `check`, with the resulting functions after the story.
pub fn check_output(pipeline: &str, ir: &str, expected: Expect) {
    let recording = run(pipeline, ir);
    let show = |timeline: Timeline<'_>| tell(timeline) + &Printer::new(timeline.context, timeline.output()).function();
    expected.assert_eq(&recording.timelines().map(show).collect::<String>());
}

/// Audits every step, holds it to the rules for hints unless a historic policy is on, and requires that the recorded run, its replay and a run that
/// records nothing end alike.
pub fn run(pipeline: &str, ir: &str) -> Recording {
    let parsed = Pipeline::parse(pipeline).unwrap();
    let input = read_verified(ir).unwrap_or_else(|error| panic!("{error}\n{ir}"));

    let mut unrecorded = input.clone();
    parsed.prepare(&mut unrecorded);
    for body in &mut unrecorded.bodies {
        let mut inspect = |view: &View<'_>, run: &PassRun, reason: &Reason| {
            if let Err(problem) = audit(view, run) {
                let function = Printer::new(view.context(), view.body()).function();
                panic!("{pipeline}: after `{}` in {}: {problem}\n{function}", reason.kind.id, run.pass);
            }
        };
        parsed.run(&mut PassCx::new(&mut unrecorded.context, body, None, Some(&mut inspect)), &mut |_| {});
    }

    let recording = Recording::new(input, &parsed);
    let module_of = |bodies| print(&Module { context: recording.context().clone(), bodies });
    let recorded = module_of(recording.timelines().map(|timeline| timeline.output().clone()).collect());
    let replayed = module_of(recording.timelines().map(|timeline| timeline.state(timeline.step_count())).collect());
    assert_eq!(recorded, print(&unrecorded), "{pipeline}: recording changed the result");
    assert_eq!(recorded, replayed, "{pipeline}: the replay differs");

    let keeps_hints = options_from(&parsed.options).hints == HintPolicy::Keep;
    for timeline in recording.timelines().filter(|_| keeps_hints) {
        for frame in (1..=timeline.step_count()).map(|step| timeline.frame(step)) {
            if let Err(problem) = hint_rules::check(&frame) {
                let [before, after] =
                    [&frame.before, &frame.after].map(|body| Printer::new(frame.context, body).function());
                panic!("{pipeline}: {problem} in {:?}\n{before}\n{after}", frame.remark);
            }
        }
    }
    recording
}

/// The module that `recording` ends with.
pub fn output(recording: &Recording) -> String {
    let bodies = recording.timelines().map(|timeline| timeline.output().clone()).collect();
    print(&Module { context: recording.context().clone(), bodies })
}

fn tell(timeline: Timeline<'_>) -> String {
    let line = |entry: backedge_timeline::Entry| {
        let remark = timeline.remark(entry);
        format!("{}{}: {}\n", if entry.step.is_some() { "" } else { "⊘ " }, remark.title, remark.sentence)
    };
    timeline.entries().map(line).collect()
}
