//! The command line.

// Unlike the standard macro, this one does not panic on a closed pipe.
#[macro_use(eprintln)]
extern crate anstream;

mod case;
mod check;
mod compare;
mod draw;
mod examples;
mod exercise;
mod export;
mod files;
mod function;
mod input;
mod job;
mod lesson;
mod link;
mod log;
mod loops;
mod opt;
mod reduce;
mod run;
mod spelling;
mod trace;
mod wording;

use std::{io::ErrorKind, process::ExitCode};

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser};

/// With the system's allocator, a third of a short run goes on page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Steps through LLVM IR transforms, and shows what each does to the loops.
///
/// Exit status: 0 fine, 1 a finding, 2 bad input or usage, 3 inconclusive.
#[derive(Parser)]
#[command(name = "backedge", version, after_help = "Each command's --help has examples.")]
enum Command {
    /// Run passes and print the optimised IR, as LLVM's opt does
    #[command(after_help = job::pass_help())]
    Opt(opt::Arguments),
    /// List the steps and declines, and what each step did to the loops
    #[command(after_help = job::pass_help())]
    Trace(trace::Arguments),
    /// Show the roles, form and hints of each loop, after the passes
    Loops(loops::Arguments),
    /// Draw the control-flow graph before and after a step, as SVG or DOT
    Draw(draw::Arguments),
    /// Interpret @main, as lli does, and report any undefined behaviour
    Run(run::Arguments),
    /// Run two versions of a module on the same inputs, and report where the second does what the first may not
    Check(check::Arguments),
    /// Compare two pipelines or targets: where they part, loop form, size and executed cost
    Compare(compare::Arguments),
    /// Check what a lesson claims, and that each paragraph finds its step
    Lesson(lesson::Arguments),
    /// Read a log of real LLVM's passes, and name each pass that lost, stranded or moved a loop hint
    Log(log::Arguments),
    /// Shrink the input for as long as a finding holds, under Backedge's passes or your own opt
    #[command(after_help = reduce::HELP)]
    Reduce(reduce::Arguments),
    /// Print a random exercise on loop form for a worksheet, or mark an answer to it
    Exercise(exercise::Arguments),
    /// Write the case as IR, a lit test, an opt command, a Compiler Explorer link, Markdown or a case file
    Export(export::Arguments),
    /// Make a permalink to the playground, or print the case inside one
    Link(link::Arguments),
    /// Print the script with which a shell completes these commands
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        if error.chain().any(is_closed_pipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("backedge: {error:#}");
        ExitCode::from(2)
    })
}

fn run() -> Result<ExitCode> {
    let matches = grammar().get_matches_from(spelling::with_two_dashes(std::env::args_os())?);
    match Command::from_arg_matches(&matches)? {
        Command::Opt(arguments) => opt::run(&arguments),
        Command::Trace(arguments) => trace::run(&arguments),
        Command::Loops(arguments) => loops::run(&arguments),
        Command::Draw(arguments) => draw::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Lesson(arguments) => lesson::run(&arguments),
        Command::Log(arguments) => log::run(&arguments),
        Command::Reduce(arguments) => reduce::run(&arguments),
        Command::Exercise(arguments) => exercise::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Link(arguments) => link::run(&arguments),
        Command::Completions { shell } => print_completions(shell),
    }
}

fn grammar() -> clap::Command {
    Command::command().mut_subcommands(examples::add)
}

fn print_completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar(), "backedge", &mut script);
    files::write_text("-".as_ref(), &String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}

fn is_closed_pipe(error: &(dyn std::error::Error + 'static)) -> bool {
    let in_json = || error.downcast_ref::<serde_json::Error>()?.io_error_kind();
    error.downcast_ref().map(std::io::Error::kind).or_else(in_json) == Some(ErrorKind::BrokenPipe)
}
