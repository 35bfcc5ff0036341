//! Runs a pipeline with every check on.

mod hint_rules;
mod pipelines;

use backedge_check::{Effort, Step, Verdict};
use backedge_ir::{Module, Printer, print};
use backedge_passes::options_from;
use backedge_pipeline::{Observers, Pipeline, audit};
use backedge_rewrite::{HintPolicy, PassRun, Reason, View};
use backedge_timeline::{Recording, Timeline};
use backedge_verify::read_verified;
use expect_test::Expect;

pub use crate::pipelines::random_pipeline;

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

/// How the step check came out, over many steps. A counterexample is a failure, and is not counted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub agreed: usize,
    pub inconclusive: usize,
}

/// Audits every step, runs it on generated inputs, and holds it to the rules for hints unless a historic policy is on.
/// The recorded run, its replay and a run that records nothing have to end alike.
pub fn run(pipeline: &str, ir: &str) -> Recording {
    run_and_count(pipeline, ir, &mut Tally::default())
}

/// As [`run`], and adds the verdicts to `tally`.
pub fn run_and_count(pipeline: &str, ir: &str, tally: &mut Tally) -> Recording {
    run_with(Effort::QUICK, pipeline, ir, tally)
}

/// As [`run_and_count`], with so much effort on the check of each step.
pub fn run_with(effort: Effort, pipeline: &str, ir: &str, tally: &mut Tally) -> Recording {
    let parsed = Pipeline::parse(pipeline).unwrap();
    let input = read_verified(ir).unwrap_or_else(|error| panic!("{error}\n{ir}"));
    let recording = Recording::new(input.clone(), &parsed);
    let replayed = recording.timelines().map(|timeline| timeline.state(timeline.step_count())).collect();
    let replayed = print(&Module { context: recording.context().clone(), bodies: replayed });
    assert_eq!(output(&recording), audited(pipeline, ir), "{pipeline}: recording changed the result");
    assert_eq!(output(&recording), replayed, "{pipeline}: the replay differs");

    let keeps_hints = options_from(&parsed.options).hints == HintPolicy::Keep;
    for frame in
        recording.timelines().flat_map(|timeline| (1..=timeline.step_count()).map(move |step| timeline.frame(step)))
    {
        let fail = |problem: String| {
            let [before, after] =
                [&frame.before, &frame.after].map(|body| Printer::new(frame.context, body).function());
            panic!("{pipeline}: {problem} in {:?}\n{before}\n{after}", frame.remark);
        };
        if keeps_hints {
            hint_rules::check(&frame).unwrap_or_else(fail);
        }
        match Step::new(frame.context, &frame.before, &frame.after, &input.bodies).check(effort) {
            Verdict::Agreed { .. } => tally.agreed += 1,
            Verdict::Inconclusive(_) => tally.inconclusive += 1,
            counterexample => fail(counterexample.to_string()),
        }
    }
    recording
}

/// The IR that `pipeline` makes of `ir` without recording, with the audit after every step.
pub fn audited(pipeline: &str, ir: &str) -> String {
    let (mut module, parsed) = (read_verified(ir).unwrap(), Pipeline::parse(pipeline).unwrap());
    let mut inspect = |view: &View<'_>, run: &PassRun, reason: &Reason| {
        if let Err(problem) = audit(view, run) {
            let function = Printer::new(view.context(), view.body()).function();
            panic!("{pipeline}: after `{}` in {}: {problem}\n{function}", reason.kind.id, run.pass);
        }
    };
    parsed.run(&mut module, &mut Observers { inspector: Some(&mut inspect), ..Observers::default() });
    print(&module)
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
