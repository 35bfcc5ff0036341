//! Random pipelines.

use std::env;

use backedge_pipeline::PASSES;
use fastrand::Rng;

/// Up to five passes, mostly after `mem2reg`. `PIPELINE` gives one to use instead.
pub fn random_pipeline(seed: u64) -> String {
    if let Ok(pipeline) = env::var("PIPELINE") {
        return pipeline;
    }
    let mut rng = Rng::with_seed(seed);
    let passes = PASSES.iter().map(|pass| pass.name).chain([
        "simplifycfg<no-keep-loops>",
        "jump-threading<into-loop-headers=always>",
        "spec-phis<back-edges=split>",
        "simple-loop-unswitch<nontrivial>",
        "simplifycfg<hoist-common-insts;sink-common-insts;switch-range-to-icmp;forward-switch-cond;switch-to-lookup>",
        "loop(loop-rotate,loop-rotate)",
        "loop(loop-rotate,loop-unroll<partial;runtime;upperbound>)",
    ]);
    let passes: Vec<_> = passes.collect();
    let first = if rng.u8(0..5) > 0 { "mem2reg" } else { "verify" };
    [first]
        .into_iter()
        .chain((0..rng.usize(1..6)).map(|_| passes[rng.usize(..passes.len())]))
        .collect::<Vec<_>>()
        .join(",")
}
