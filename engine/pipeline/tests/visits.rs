use backedge_analysis::Loop;
use backedge_pipeline::{Invocation, Observers, Pass, Pipeline, Settings, Stage, Transform};
use backedge_rewrite::{Log, PassCx};

static RESTLESS: Pass = Pass {
    name: "restless",
    summary: "Asks to see each loop again",
    parameters: &[],
    transform: Transform::Loop(ask_again),
    traits: &[],
};

fn ask_again(cx: &mut PassCx<'_>, of: Loop, _: &Settings) -> Loop {
    cx.queue_loop(of);
    of
}

#[test]
fn a_pass_that_always_asks_again_runs_out_of_visits_and_the_next_loop_still_gets_one() {
    let ir = "
        define void @f(i1 %c) {
        entry:
          br label %first
        first:
          br i1 %c, label %first, label %between
        between:
          br label %second
        second:
          br i1 %c, label %second, label %exit
        exit:
          ret void
        }";
    let mut module = backedge_verify::read_verified(ir).unwrap();
    let function = module.bodies[0].function();
    let logs = [(function, Log::default())].into_iter().collect();
    let mut observers = Observers { logs, ..Observers::default() };
    let pipeline = Pipeline { stages: vec![Stage::of(Invocation::of(&RESTLESS))], ..Pipeline::default() };
    pipeline.run(&mut module, &mut observers);

    let log = &observers.logs[&function];
    let visits = log.runs.chunk_by(|one, next| one.header == next.header).map(<[_]>::len);
    assert_eq!(visits.collect::<Vec<_>>(), [1 + 2 * 32 + 256, 1]);
    assert_eq!(log.events.iter().map(|event| event.reason.kind.id).collect::<Vec<_>>(), ["out_of_visits"; 2]);
}
