//! Following a recording step by step must find what examining each state afresh finds.

use backedge_analysis::{Dominators, Follower, LoopForest};
use backedge_pipeline::PASSES;
use backedge_protocol::Finding;
use backedge_testing::random_cfg;
use backedge_timeline::Timeline;
use backedge_views::{Chronicle, findings};

use crate::inputs::{first, record, sequence};

/// Each random graph with some random passes. Set `SEEDS` for more.
fn cases() -> impl Iterator<Item = (u64, String, String)> {
    (0..std::env::var("SEEDS").map_or(150, |seeds| seeds.parse().unwrap())).map(|seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let passes: Vec<_> = (0..5).map(|_| random.choice(PASSES).unwrap().name).collect();
        let options = if random.bool() { "options<hints=leave-behind>," } else { "" };
        (seed, random_cfg(seed), format!("{options}mem2reg,{}", passes.join(",")))
    })
}

#[test]
fn followed_dominators_and_loops_equal_fresh_ones() {
    for (seed, ir, passes) in cases() {
        let recording = record(&ir, &passes);
        let timeline = first(&recording);
        let mut body = timeline.state(0);
        let mut followed = Follower::new(&body);
        for step in 1..=timeline.step_count() {
            let (touched, _) = timeline.replay(&mut body, step);
            followed.follow(&body, &touched.blocks);
            let dominators = Dominators::new(&body);
            let loops = LoopForest::new(&body, &dominators);
            for block in body.blocks() {
                let place = |forest: &LoopForest| forest.innermost(block).map(|around| (around, forest.parent(around)));
                assert_eq!(followed.dominators.parent(block), dominators.parent(block), "seed {seed}, step {step}");
                assert_eq!(place(&followed.loops), place(&loops), "seed {seed}, step {step}");
            }
            assert!(followed.dominators.maybe_irreducible() || !dominators.maybe_irreducible(), "seed {seed}");
        }
    }
}

/// Gives the number of findings that were compared.
fn assert_agrees_with_frames(timeline: Timeline<'_>, case: &str, is_compared: fn(&Finding) -> bool) -> usize {
    // What a finding says after its colon can name any of several culprits.
    let gist = |findings: &[Finding]| {
        let compared = findings.iter().filter(|finding| is_compared(finding));
        let first_words = |text: &str| text.split([':', '%']).next().unwrap().to_owned();
        let mut gist: Vec<_> = compared.map(|it| (it.effect, it.header.clone(), first_words(&it.text))).collect();
        gist.sort();
        gist
    };
    let mut chronicle = Chronicle::new(timeline).without_sweeps();
    chronicle.finish(timeline);
    let compare = |step| {
        let followed = gist(chronicle.findings(step));
        assert_eq!(
            followed,
            gist(&findings(&timeline.frame(step))),
            "{case}, step {step}: {:?}",
            timeline.frame(step).remark
        );
        followed.len()
    };
    (1..=timeline.step_count()).map(compare).sum()
}

#[test]
fn looking_only_where_a_step_was_misses_no_change_of_form() {
    let is_of_form = |finding: &Finding| {
        ["preheader", "latches", "single", "dedicated", "LCSSA", "rotated"]
            .iter()
            .any(|word| finding.text.contains(word))
            && !finding.text.contains("countable")
            && !finding.text.contains("some latches")
    };
    let mut compared = 0;
    for (seed, ir, passes) in cases() {
        compared += assert_agrees_with_frames(first(&record(&ir, &passes)), &format!("seed {seed}"), is_of_form);
    }
    assert!(compared > 200, "{compared}");
}

#[test]
fn nor_does_it_in_a_sequence_of_loops() {
    let recording = record(&sequence(5), "loop-rotate,break-crit-edges,simplifycfg");
    assert!(assert_agrees_with_frames(first(&recording), "sequence", |_| true) > 30);
}
