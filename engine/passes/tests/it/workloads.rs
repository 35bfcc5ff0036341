//! Generated programs and reported faults, with real LLVM as the referee.

use std::fs;

use backedge_testing::{Tool, shape, shared};

use crate::harness::{output, run};

const PIPELINES: [&str; 2] = [
    "mem2reg,loop-simplify,lcssa,loop-rotate",
    "mem2reg,instsimplify,simplifycfg<no-keep-loops>,break-crit-edges,loop(loop-rotate),dce,simplifycfg",
];

pub fn printed(lli: Tool, ir: &str) -> String {
    let result = lli.run(&[], ir);
    assert!(result.status.success(), "{}", String::from_utf8_lossy(&result.stderr));
    String::from_utf8(result.stdout).unwrap()
}

#[test]
fn every_shape_prints_the_same_after_the_passes() {
    let Some(lli) = Tool::find("lli-22") else { return };
    for name in ["diamonds", "loops", "nest", "latches", "exits", "switch", "irreducible", "phi"] {
        let Some(ir) = shape(name, 8, 0) else { return };
        let expected = printed(lli, &ir);
        for pipeline in PIPELINES {
            assert_eq!(printed(lli, &output(&run(pipeline, &ir))), expected, "{name}: {pipeline}");
        }
    }
}

#[test]
fn every_reported_input_prints_the_same_after_the_passes() {
    let (Some(lli), Some(reports)) = (Tool::find("lli-22"), shared("reports")) else { return };
    for path in fs::read_dir(reports).unwrap().map(|entry| entry.unwrap().path()) {
        let ir = fs::read_to_string(&path).unwrap();
        let expected = printed(lli, &ir);
        for pipeline in PIPELINES {
            assert_eq!(printed(lli, &output(&run(pipeline, &ir))), expected, "{}: {pipeline}", path.display());
        }
    }
}
