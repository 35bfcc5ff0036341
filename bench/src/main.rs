//! Times `backedge opt` and LLVM's `opt` on the same files, in turns, and compares their outputs.

mod quality;

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};

use crate::quality::{Quality, mean_ratio};

/// Prints the CPU time that each tool takes to read, verify, optimise and print each file, less its start-up, and the
/// size and executed instructions of our output as a multiple of LLVM's.
#[derive(Parser)]
struct Arguments {
    /// The IR to time
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// A pipeline that both tools understand; give it again for another table. `verify` only reads and prints
    #[arg(long, default_value = "verify")]
    passes: Vec<String>,
    /// How often to run each; the fastest run counts
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Our command line
    #[arg(long, default_value = "target/release/backedge")]
    backedge: PathBuf,
    /// LLVM's
    #[arg(long, default_value = "opt-22")]
    opt: PathBuf,
}

/// Milliseconds: ours, then LLVM's.
type Times = [f64; 2];

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    for passes in &arguments.passes {
        let start_up = arguments.fastest(passes, "-".as_ref())?;
        println!("-passes={passes}");
        print_columns("file", ["kB", "backedge ms", "opt ms", "ratio", "size", "executed"].map(str::to_owned));
        let (mut total_bytes, mut total, mut qualities) = (0, [0.0; 2], Vec::new());
        for file in &arguments.files {
            let bytes = file.metadata().with_context(|| format!("cannot read {}", file.display()))?.len();
            let gross = arguments.fastest(passes, file)?;
            let net = [0, 1].map(|tool| (gross[tool] - start_up[tool]).max(0.0));
            let quality = Quality::of(&mut arguments.commands(passes, file), &arguments.backedge);
            qualities.push(quality.with_context(|| format!("cannot compare the outputs for {}", file.display()))?);
            print_row(
                &file.file_name().unwrap_or_default().to_string_lossy(),
                bytes,
                net,
                &qualities[qualities.len() - 1..],
            );
            total_bytes += bytes;
            total = [0, 1].map(|tool| total[tool] + net[tool]);
        }
        print_row("total, geometric mean", total_bytes, total, &qualities);
        println!("{:<36}{:>12.1}{:>12.1}\n", "start-up, not counted above", start_up[0], start_up[1]);
    }
    Ok(())
}

fn print_row(name: &str, bytes: u64, [ours, theirs]: Times, qualities: &[Quality]) {
    let ratio = if ours > 0.0 { format!("{:.1}x", theirs / ours) } else { "-".to_owned() };
    let means =
        [mean_ratio(qualities.iter().map(|it| it.size)), mean_ratio(qualities.iter().filter_map(|it| it.executed))];
    let [size, executed] = means.map(|mean| mean.map_or("-".to_owned(), |mean| format!("{mean:.3}")));
    let kilobytes = (bytes / 1000).to_string();
    print_columns(name, [kilobytes, format!("{ours:.1}"), format!("{theirs:.1}"), ratio, size, executed]);
}

fn print_columns(name: &str, columns: [String; 6]) {
    println!("{name:<24}{}", columns.map(|column| format!("{column:>12}")).concat());
}

impl Arguments {
    /// The file `-` is an empty module.
    fn commands(&self, passes: &str, file: &Path) -> [Command; 2] {
        let mut commands = [Command::new(&self.backedge), Command::new(&self.opt)];
        commands[0].arg("opt");
        // Otherwise `opt` would verify both its input and its output, and we do so only for the input.
        commands[1].arg("-disable-verify");
        for command in &mut commands {
            command.args([&format!("-passes={passes}"), "-S"]).arg(file).stdin(Stdio::null()).stdout(Stdio::null());
        }
        commands
    }

    fn fastest(&self, passes: &str, file: &Path) -> Result<Times> {
        let (mut commands, mut fastest) = (self.commands(passes, file), [f64::INFINITY; 2]);
        for _ in 0..self.runs {
            for (command, fastest) in commands.iter_mut().zip(&mut fastest) {
                *fastest = fastest.min(cpu_time(command)?);
            }
        }
        Ok(fastest)
    }
}

/// User and system time, which other work on the machine disturbs less than it does the clock.
fn cpu_time(command: &mut Command) -> Result<f64> {
    let so_far = || getrusage(UsageWho::RUSAGE_CHILDREN).map(|usage| usage.user_time() + usage.system_time());
    let before = so_far()?;
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok((so_far()? - before).num_microseconds() as f64 / 1e3)
}
