//! What the tests of the passes on counted loops share, and those passes on random counters.

use std::{collections::BTreeSet, panic};

use backedge_testing::random_counters;

use crate::{harness::run, properties::seeds};

/// A function whose loop takes `%i` from 0 up to `%n`, behind a guard. `body` and `after` are lines split by `; `.
pub fn counted(body: &str, after: &str) -> String {
    format!(
        r#"target datalayout = "e-n8:16:32:64"
        declare void @effect(i32)
        define i32 @f(ptr noalias %p, ptr noalias %q, i32 noundef %n, i32 noundef %k) {{
        entry:
          %enter = icmp sgt i32 %n, 0
          br i1 %enter, label %before, label %skip
        before:
          br label %loop
        loop:
          %i = phi i32 [ 0, %before ], [ %next, %loop ]
          {}
          %next = add nuw nsw i32 %i, 1
          %more = icmp slt i32 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
          {}
        skip:
          ret i32 0
        }}"#,
        body.replace("; ", "\n"),
        after.replace("; ", "\n")
    )
}

#[test]
fn every_step_on_random_counters_passes_every_check() {
    let pipelines = [
        "indvars,loop-deletion",
        "loop(loop-rotate,indvars),loop-reduce",
        "loop-deletion,loop-reduce,indvars",
        "hardware-loops<force-hardware-loops>",
        "indvars,hardware-loops<force-hardware-loops;force-hardware-loop-phi>",
    ];
    let (mut kinds, mut failed) = (BTreeSet::new(), Vec::new());
    for seed in seeds(100) {
        let (pipeline, ir) = (pipelines[seed as usize % pipelines.len()], random_counters(seed));
        let Ok(recording) = panic::catch_unwind(|| run(pipeline, &ir)) else {
            failed.push(seed);
            continue;
        };
        for timeline in recording.timelines() {
            kinds.extend(timeline.entries().map(|entry| timeline.remark(entry).kind));
        }
    }
    assert_eq!(failed, []);
    for kind in ["widened", "computed", "decided", "formed", "single_trip"] {
        assert!(kinds.contains(kind), "no loop reached `{kind}`");
    }
}
