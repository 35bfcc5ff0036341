//! Random pipelines over bodies of IR that we did not write, with real LLVM as the second opinion.
//!
//! These run a few seeds each. `./x soak` runs many; see `seeds` and `random_pipeline` for the variables.

use std::{
    fs,
    panic::{AssertUnwindSafe, catch_unwind},
};

use backedge_testing::{Tool, csmith_program, ir_files, shape, shared};
use backedge_verify::read_verified;

use crate::{
    harness::{Tally, audited, output, random_pipeline, run_and_count},
    properties::seeds,
    workloads::printed,
};

/// Every step is checked on the whole function, so long files would take most of the time and add little.
const MOST_BYTES: usize = 200_000;

/// Tries every case before it fails, since a long run is worth more than one finding.
fn for_each_case(cases: impl Iterator<Item = (String, u64, String)>, test: impl Fn(&str, &str, &mut Tally)) {
    let (mut tally, mut count, mut failed) = (Tally::default(), 0, Vec::new());
    for (name, seed, ir) in cases {
        let pipeline = random_pipeline(seed);
        count += 1;
        if catch_unwind(AssertUnwindSafe(|| test(&pipeline, &ir, &mut tally))).is_err() {
            failed.push(format!("{name} (seed {seed}): {pipeline}"));
        }
    }
    println!("{count} inputs; steps: {} agreed, {} inconclusive", tally.agreed, tally.inconclusive);
    assert!(failed.is_empty(), "failed:\n{}", failed.join("\n"));
}

#[test]
fn random_shapes() {
    let Some(lli) = Tool::find("lli-22") else { return };
    let cases =
        seeds(6).map_while(|seed| Some(("shapes.py random 20".to_owned(), seed, shape("random", 20, seed as u32)?)));
    for_each_case(cases, |pipeline, ir, tally| {
        assert_eq!(printed(lli, &output(&run_and_count(pipeline, ir, tally))), printed(lli, ir))
    });
}

#[test]
fn csmith_programs() {
    let (Some(_), Some(timeout)) = (Tool::find("lli-22"), Tool::find("timeout")) else { return };
    let checksum = |ir: &str, seconds| {
        Some(timeout.run(&[seconds, "lli-22"], ir)).filter(|run| run.status.success()).map(|run| run.stdout)
    };
    let cases = seeds(1).map_while(|seed| Some(("csmith".to_owned(), seed, csmith_program(seed + 1)?)));
    for_each_case(cases, |pipeline, ir, _| {
        if let Some(expected) = checksum(ir, "5") {
            assert_eq!(checksum(&audited(pipeline, ir), "60"), Some(expected));
        }
    });
}

/// `FOLDER=Transforms/GVN` keeps to one folder. Enough seeds visit every file once.
#[test]
fn llvm_tests() {
    let folder = format!("llvm-tests/modern/{}", std::env::var("FOLDER").unwrap_or_else(|_| "Transforms".to_owned()));
    let (Some(opt), Some(folder)) = (Tool::find("opt-22"), shared(&folder)) else { return };
    let verify = |ir: &str| opt.run(&["-passes=verify", "-disable-output"], ir);
    let mut files = ir_files(folder);
    fastrand::Rng::with_seed(0).shuffle(&mut files);
    let cases = seeds(20).map_while(|seed| Some((seed, files.get(seed as usize)?))).filter_map(|(seed, path)| {
        let ir = fs::read_to_string(path).ok().filter(|ir| ir.len() <= MOST_BYTES && read_verified(ir).is_ok())?;
        Some((path.display().to_string(), seed, ir))
    });
    for_each_case(cases, |pipeline, ir, tally| {
        let verdict = verify(&output(&run_and_count(pipeline, ir, tally)));
        assert!(
            verdict.status.success() || !verify(ir).status.success(),
            "{}",
            String::from_utf8_lossy(&verdict.stderr)
        );
    });
}
