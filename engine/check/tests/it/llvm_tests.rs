//! The check as a referee of `opt-22` on LLVM's own tests.

use std::{collections::BTreeMap, fs};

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

/// How many changed functions got each kind of verdict. Prints all but agreements.
fn referee() -> Option<BTreeMap<&'static str, usize>> {
    let (opt, root) = (Tool::find("opt-22")?, shared("llvm-tests/modern/Transforms")?);
    let files = FOLDERS
        .iter()
        .flat_map(|&(folder, pass)| ir_files(root.join(folder)).into_iter().map(move |file| (file, pass)));
    let mut tally = BTreeMap::new();
    for (file, pass) in files {
        let text = fs::read_to_string(&file).unwrap_or_default();
        let output = opt.run(&["-S", "-passes", pass], &text);
        let texts = [&text[..], std::str::from_utf8(&output.stdout).unwrap_or_default()];
        let ([Ok(before), Ok(after)], true) = (texts.map(backedge_verify::read_verified), output.status.success())
        else {
            *tally.entry("files not read").or_default() += 1;
            continue;
        };
        for function in check_modules(&before, &after, Effort::THOROUGH, |_| true) {
            let kind = match &function.verdict {
                Verdict::Counterexample(_) => "counterexample",
                _ if !function.is_changed => continue,
                Verdict::Agreed { .. } => "agreed",
                Verdict::Inconclusive(Cause::Fuel) => "inconclusive: fuel",
                Verdict::Inconclusive(Cause::NotReached) => "inconclusive: not reached",
                Verdict::Inconclusive(Cause::Undefined(_)) => "inconclusive: always undefined",
                Verdict::Inconclusive(Cause::Excused { .. }) => "inconclusive: free choice",
                Verdict::Inconclusive(_) => "inconclusive: unsupported",
            };
            *tally.entry(kind).or_default() += 1;
            if kind != "agreed" {
                println!("{} {}: {}", file.strip_prefix(&root).ok()?.display(), function.name, function.verdict);
            }
        }
    }
    println!("{tally:#?}");
    Some(tally)
}

#[test]
#[ignore = "takes minutes"]
fn four_fifths_of_what_opt_changes_gets_a_verdict() {
    let Some(tally) = referee() else { return };
    let count =
        |prefix| tally.iter().filter(|(kind, _)| kind.starts_with(prefix)).map(|(_, count)| count).sum::<usize>();
    assert!(count("agreed") + count("counterexample") >= 4 * count("inconclusive"));
}
