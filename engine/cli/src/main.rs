//! The command line.

mod files;
mod job;
mod opt;
mod spelling;

use std::{io::ErrorKind, process::ExitCode};

use clap::{CommandFactory, Parser};

/// Steps through LLVM IR transforms, and shows what each does to the loops.
///
/// Exit status: 0 fine, 1 a finding, 2 bad input or usage, 3 inconclusive.
#[derive(Parser)]
#[command(name = "backedge", version)]
enum Command {
    /// Run passes and print the optimised IR, as LLVM's opt does
    #[command(after_help = job::pass_help())]
    Opt(opt::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Command::parse_from(spelling::with_two_dashes(&Command::command(), std::env::args_os())) {
        Command::Opt(arguments) => opt::run(&arguments),
    };
    outcome.unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("backedge: {error:#}");
        ExitCode::from(2)
    })
}
