//! Random pipelines over random graphs.

use std::{collections::BTreeSet, env, ops::Range, panic};

use backedge_analysis::{Dominators, LoopForest, LoopForm};
use backedge_ir::{Block, Body};
use backedge_testing::random_cfg;

use crate::harness::{output, random_pipeline, run};

/// `SEEDS=100000` tries more, and `FIRST_SEED` others.
pub fn seeds(default: u64) -> Range<u64> {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let first = number("FIRST_SEED", 0);
    first..first + number("SEEDS", default)
}

#[test]
fn every_step_of_a_random_pipeline_passes_every_check() {
    for seed in seeds(400) {
        let pipeline = random_pipeline(seed);
        panic::catch_unwind(|| run(&pipeline, &random_cfg(seed))).unwrap_or_else(|_| panic!("seed {seed}: {pipeline}"));
    }
}

#[test]
fn the_random_graphs_are_awkward_enough_to_reach_the_hard_cases() {
    let pipeline = "mem2reg,loop-rotate,simplifycfg<no-keep-loops>,loop-rotate,fix-irreducible,break-crit-edges";
    let mut missing = BTreeSet::from([
        "nest",
        "many_back_edges",
        "no_preheader",
        "cheap",
        "cheap_latch",
        "escapes",
        "mixes_hints",
        "unwinds",
        "side_entry",
    ]);
    for seed in 0..400 {
        for timeline in run(pipeline, &random_cfg(seed)).timelines() {
            timeline.entries().for_each(|entry| _ = missing.remove(timeline.remark(entry).kind));
        }
        if missing.is_empty() {
            return;
        }
    }
    panic!("no step or decline was one of {missing:?}");
}

#[test]
fn loop_simplify_and_lcssa_reach_their_form_unless_an_indirectbr_is_in_the_way() {
    for seed in seeds(200) {
        let recording = run("mem2reg,loop-simplify,lcssa", &random_cfg(seed));
        let body = recording.timelines().next().unwrap().output();
        let dominators = Dominators::new(body);
        let loops = LoopForest::new(body, &dominators);
        let has_indirectbr = random_cfg(seed).contains("indirectbr");
        for of in loops.loops() {
            let form = LoopForm::new(recording.context(), body, &dominators, &loops, of);
            assert!(
                form.escaping_value.is_none() && (has_indirectbr || loops.missing_simplified_form(body, of).is_none()),
                "seed {seed}: {form:?}\n{}",
                output(&recording)
            );
        }
    }
}

/// The blocks that can be reached from `start` without passing `avoided`.
fn reached(body: &Body, start: Block, avoided: Option<Block>) -> BTreeSet<Block> {
    let (mut seen, mut worklist) = (BTreeSet::new(), vec![start]);
    while let Some(block) = worklist.pop() {
        if Some(block) != avoided && seen.insert(block) {
            worklist.extend(body.successors(block));
        }
    }
    seen
}

#[test]
fn the_analyses_agree_with_their_definitions() {
    for seed in seeds(200) {
        let module = backedge_ir::read(&random_cfg(seed)).unwrap();
        let body = &module.bodies[0];
        let (dominators, post_dominators) = (Dominators::new(body), backedge_analysis::PostDominators::new(body));
        let loops = LoopForest::new(body, &dominators);
        let reachable = reached(body, body.entry(), None);
        let returns =
            |from, avoided| reached(body, from, avoided).into_iter().any(|block| body.successors(block).len() == 0);
        let always_returns = reachable.iter().all(|&block| returns(block, None));
        for &one in &reachable {
            let without_one = reached(body, body.entry(), Some(one));
            let latches: Vec<_> =
                body.predecessors(one).filter(|from| reachable.contains(from) && !without_one.contains(from)).collect();
            assert_eq!(loops.headed_by(one).is_some(), !latches.is_empty(), "seed {seed}");
            for &other in &reachable {
                assert_eq!(dominators.dominates(one, other), !without_one.contains(&other), "seed {seed}");
                if always_returns {
                    assert_eq!(post_dominators.post_dominates(one, other), !returns(other, Some(one)), "seed {seed}");
                }
                if let Some(of) = loops.headed_by(one) {
                    let goes_round = latches.iter().any(|latch| reached(body, other, Some(one)).contains(latch));
                    assert_eq!(loops.contains(of, other), one == other || goes_round, "seed {seed}");
                }
            }
        }
        let cycles = backedge_analysis::irreducible_cycles(body, &dominators, &loops);
        assert_eq!(!cycles.is_empty(), dominators.maybe_irreducible(), "seed {seed}");
        assert!(cycles.iter().all(|cycle| cycle.entries.len() > 1), "seed {seed}");
    }
}
