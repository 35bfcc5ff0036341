//! Compares constant trip counts with those of `opt-22`. See docs/scalar-evolution.md for how to run it on programs.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use backedge_evolution::TripCount;
use backedge_ir::Printer;
use backedge_testing::{Tool, shared};
use backedge_verify::read_verified;

use crate::with_evolution;

const ROTATED: &str =
    "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop(loop-rotate),simplifycfg,loop-simplify,lcssa";

/// Of the loops that LLVM can count: how many there are, and how many of them we count too.
#[derive(Debug, Default)]
struct Tally {
    constant: (usize, usize),
    symbolic: (usize, usize),
}

/// By function and header. `None` for a count that is not constant.
fn llvm_trips(opt: Tool, ir: &str) -> HashMap<(String, String), Option<u128>> {
    let flags = ["-passes=print<scalar-evolution>", "-scalar-evolution-classify-expressions=false", "-disable-output"];
    let report = String::from_utf8_lossy(&opt.run(&flags, ir).stderr).replace("<multiple exits> ", "");
    let (mut function, mut trips) = ("", HashMap::new());
    for line in report.lines() {
        function = line.strip_prefix("Determining loop execution counts for: ").unwrap_or(function);
        if let Some((header, count)) =
            line.strip_prefix("Loop ").and_then(|it| it.split_once(": backedge-taken count is "))
        {
            let constant =
                count.strip_prefix('i').and_then(|count| count.split_once(' ')).and_then(|(width, value)| {
                    let value = value.replace("true", "1").replace("false", "0").parse::<i128>().ok()?;
                    Some(value.rem_euclid(1 << width.parse::<u32>().ok().filter(|&width| width < 127)?) as u128 + 1)
                });
            trips.insert((function.to_owned(), header.to_owned()), constant);
        }
    }
    trips
}

fn compare(opt: Tool, path: &Path, preparation: &str, tally: &mut Tally) {
    let prepared = opt.run(&[&format!("-passes={preparation}"), "-S"], &fs::read_to_string(path).unwrap());
    let ir = String::from_utf8(prepared.stdout).unwrap();
    let (theirs, module) = (llvm_trips(opt, &ir), read_verified(&ir).unwrap());
    for body in &module.bodies {
        with_evolution(&module.context, body, |evolution| {
            for of in evolution.loops.loops() {
                let name =
                    (module.context.global_text(body.function()), Printer::new(&module.context, body).value(of.header));
                let Some(&expected) = theirs.get(&name) else { continue };
                let ours = evolution.trip_count(of);
                if let (Some(expected), &TripCount::Constant(ours)) = (expected, &ours) {
                    assert_eq!(ours, expected, "{} {name:?}", path.display());
                }
                let agrees = expected.map_or(ours.is_countable(), |trips| ours == TripCount::Constant(trips));
                let (total, same) = if expected.is_some() { &mut tally.constant } else { &mut tally.symbolic };
                (*total, *same) = (*total + 1, *same + usize::from(agrees));
                if !agrees {
                    println!("{} {name:?}: {expected:?}, but we say {ours:?}", path.display());
                }
            }
        });
    }
}

#[test]
fn constant_trip_counts_are_those_of_llvm() {
    let folders: Vec<PathBuf> = match std::env::var_os("PROGRAMS") {
        Some(folder) => vec![folder.into()],
        None => ["cases/loop-pipeline", "cases/spec-phis-backedge"].into_iter().filter_map(shared).collect(),
    };
    let Some(opt) = Tool::find("opt-22").filter(|_| !folders.is_empty()) else { return };
    let preparation = std::env::var("PREPARE").unwrap_or(ROTATED.into());
    let mut tally = Tally::default();
    for entry in folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()) {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|it| it == "ll") && !path.to_string_lossy().ends_with(".out.ll") {
            compare(opt, &path, &preparation, &mut tally);
        }
    }
    println!("{tally:?}");
    let (total, same) = tally.constant;
    assert!(total > 0 && same * 100 >= total * 95, "{tally:?}");
}
