//! The check as a referee of `opt-22` on LLVM's own tests.

use std::{collections::BTreeMap, fs, path::Path, sync::Mutex, thread};

use backedge_check::{Cause, Effort, Verdict, check_modules};
use backedge_testing::{Tool, ir_files, shared};

/// The loop and CFG folders, each with its pass.
const FOLDERS: [(&str, &str); 17] = [
    ("FixIrreducible", "fix-irreducible"),
    ("IndVarSimplify", "indvars"),
    ("JumpThreading", "jump-threading"),
    ("LCSSA", "lcssa"),
    ("LICM", "loop-mssa(licm)"),
    ("LoopDeletion", "loop-deletion"),
    ("LoopIdiom", "loop-idiom"),
    ("LoopInstSimplify", "loop-instsimplify"),
    ("LoopInterchange", "loop-interchange"),
    ("LoopRotate", "loop-rotate"),
    ("LoopSimplify", "loop-simplify"),
    ("LoopSimplifyCFG", "loop-simplifycfg"),
    ("LoopUnroll", "loop-unroll"),
    ("SimpleLoopUnswitch", "loop-mssa(simple-loop-unswitch<nontrivial>)"),
    ("SimplifyCFG", "simplifycfg"),
    ("TailCallElim", "tailcallelim"),
    ("UnifyLoopExits", "unify-loop-exits"),
];

/// The kind of verdict that each changed function of `file` gets. Prints all but agreements.
fn referee(opt: Tool, root: &Path, file: &Path, pass: &str) -> Vec<&'static str> {
    let text = fs::read_to_string(file).unwrap_or_default();
    let output = opt.run(&["-S", "-passes", pass], &text);
    let texts = [&text[..], std::str::from_utf8(&output.stdout).unwrap_or_default()];
    let ([Ok(before), Ok(after)], true) = (texts.map(backedge_verify::read_verified), output.status.success()) else {
        return vec!["files not read"];
    };
    let kinds = check_modules(&before, &after, Effort::THOROUGH, |_| true).into_iter().filter_map(|function| {
        let kind = match &function.verdict {
            Verdict::Counterexample(_) => "counterexample",
            _ if !function.is_changed => return None,
            Verdict::Agreed { .. } => return Some("agreed"),
            Verdict::Inconclusive(Cause::Fuel) => "inconclusive: fuel",
            Verdict::Inconclusive(Cause::NotReached) => "inconclusive: not reached",
            Verdict::Inconclusive(Cause::Undefined(_)) => "inconclusive: always undefined",
            Verdict::Inconclusive(Cause::Excused { .. }) => "inconclusive: may be allowed",
            Verdict::Inconclusive(_) => "inconclusive: unsupported",
        };
        println!("{} {}: {}", file.strip_prefix(root).unwrap_or(file).display(), function.name, function.verdict);
        Some(kind)
    });
    kinds.collect()
}

#[test]
#[ignore = "takes minutes"]
fn four_fifths_of_what_opt_changes_gets_a_verdict() {
    let (Some(opt), Some(root)) = (Tool::find("opt-22"), shared("llvm-tests/modern/Transforms")) else { return };
    let files = FOLDERS
        .iter()
        .flat_map(|&(folder, pass)| ir_files(root.join(folder)).into_iter().map(move |file| (file, pass)));
    let (files, tally) = (Mutex::new(files), Mutex::new(BTreeMap::<_, usize>::new()));
    let work = || {
        for (file, pass) in std::iter::from_fn(|| files.lock().unwrap().next()) {
            for kind in referee(opt, &root, &file, pass) {
                *tally.lock().unwrap().entry(kind).or_default() += 1;
            }
        }
    };
    thread::scope(|scope| {
        (0..thread::available_parallelism().map_or(1, usize::from)).for_each(|_| drop(scope.spawn(work)))
    });
    let tally = tally.into_inner().unwrap();
    println!("{tally:#?}");
    let count =
        |prefix| tally.iter().filter(|(kind, _)| kind.starts_with(prefix)).map(|(_, count)| count).sum::<usize>();
    assert!(count("agreed") + count("counterexample") >= 4 * count("inconclusive"));
}
