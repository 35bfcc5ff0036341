//! The examples in each command's `--help`.

use std::fmt::Write;

/// Each is a command line, without the program's name, and what it is for.
const EXAMPLES: &[(&str, &str)] = &[
    ("opt in.ll -S -passes=mem2reg,loop-rotate -o out.ll", "Run two passes"),
    ("opt in.ll -O2 -disable-output -time-passes", "See where the time goes"),
    ("trace in.ll -passes=mem2reg,loop-rotate --check", "List each step, and test that it keeps the behaviour"),
    ("trace in.ll --preset d5539/leave-behind", "Watch a bug of a released LLVM lose a hint"),
    ("loops in.ll", "Describe the loops as they are"),
    ("loops in.ll -passes=loop-simplify --json", "Describe them after a pass, for a script"),
    ("draw in.ll -passes=loop-simplify --step 1 -o step.svg", "Draw the first step"),
    ("draw in.ll --function main --format dot", "Write one function for Graphviz"),
    ("run in.ll --count", "Run @main, and count what ran"),
    ("run in.ll --function gcd 12 18", "Call one function"),
    ("check before.ll after.ll", "Look for an input on which the two differ"),
    ("compare in.ll -passes=licm --against=loop-rotate,licm", "Compare two pipelines"),
    ("compare in.ll -passes=simplifycfg -mtriple=x86_64 --against-mcpu=haswell", "Compare two processors"),
    ("lesson week3/hoisting.md week3/rotation.md", "Check two lessons before handing them out"),
    ("log clang.log", "Find the harmed hints in the output of clang -O2 -mllvm -print-changed"),
    ("log clang.log --function main --steps", "List every pass that changed one function"),
    ("reduce in.ll -O2", "List the findings that can be kept"),
    ("reduce in.ll --opt opt-22 -O2 --keep stranded -o small.ll", "Shrink an input on which LLVM strands a hint"),
    ("exercise latches --level 2 --seed 7 --solution --figures sheet", "Print an exercise, its answer and its graph"),
    ("exercise critical-edges --answer '%A->%B,%C->%A'", "Mark an answer"),
    ("export in.ll -passes=loop-rotate --as lit -o test.ll", "Write a lit test"),
    ("export in.ll -O2 --as markdown --step 7 --pass-only", "Write an issue about the pass of one step"),
    ("link in.ll -passes=loop-rotate --step 2 --base https://example.org/backedge/", "Link to a step"),
    ("link in.ll -passes=licm --title 'Hoisting a load' --embed", "Print the HTML for a slide"),
    ("link --open -", "Print the case in a link from standard input"),
    ("completions bash", "Print the script that ~/.local/share/bash-completion/completions/backedge should hold"),
];

/// `command` with its examples under its options, before whatever else is there.
pub fn add(command: clap::Command) -> clap::Command {
    let mut help = "Examples:\n".to_owned();
    for (line, purpose) in EXAMPLES.iter().filter(|(line, _)| line.split(' ').next() == Some(command.get_name())) {
        writeln!(help, "  # {purpose}\n  backedge {line}").expect("a string takes any text");
    }
    let rest = command.get_after_help().map(|rest| format!("\n{rest}")).unwrap_or_default();
    command.after_help(help + &rest)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_has_examples_that_it_accepts() {
        for command in crate::grammar().get_subcommands() {
            let help = command.get_after_help().unwrap().to_string();
            let examples: Vec<_> = help.lines().filter(|line| line.starts_with("  backedge ")).collect();
            assert!(!examples.is_empty(), "{} needs a row in EXAMPLES", command.get_name());
            for example in examples {
                let words = shlex::split(example).unwrap().into_iter().map(Into::into);
                let parsed = crate::grammar().try_get_matches_from(crate::spelling::with_two_dashes(words).unwrap());
                assert!(parsed.is_ok(), "{example}: {}", parsed.unwrap_err());
            }
        }
    }
}
