//! Times `backedge opt` and LLVM's `opt` on the same files, in turns.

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

/// Prints the CPU time that each tool takes to read, verify, optimise and print each file, less its start-up.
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
        println!("-passes={passes}\n{:<24}{:>8}{:>13}{:>10}{:>8}", "file", "kB", "backedge ms", "opt ms", "ratio");
        let (mut total_bytes, mut total) = (0, [0.0; 2]);
        for file in &arguments.files {
            let bytes = file.metadata().with_context(|| format!("cannot read {}", file.display()))?.len();
            let gross = arguments.fastest(passes, file)?;
            let net = [0, 1].map(|tool| (gross[tool] - start_up[tool]).max(0.0));
            print_row(&file.file_name().unwrap_or_default().to_string_lossy(), bytes, net);
            total_bytes += bytes;
            total = [0, 1].map(|tool| total[tool] + net[tool]);
        }
        print_row("total", total_bytes, total);
        println!("{:<32}{:>13.1}{:>10.1}\n", "start-up, not counted above", start_up[0], start_up[1]);
    }
    Ok(())
}

fn print_row(name: &str, bytes: u64, [ours, theirs]: Times) {
    let ratio = if ours > 0.0 { format!("{:.1}x", theirs / ours) } else { "-".to_owned() };
    println!("{name:<24}{:>8}{ours:>13.1}{theirs:>10.1}{ratio:>8}", bytes / 1000);
}

impl Arguments {
    /// The file `-` is an empty module.
    fn fastest(&self, passes: &str, file: &Path) -> Result<Times> {
        let mut commands = [Command::new(&self.backedge), Command::new(&self.opt)];
        commands[0].arg("opt");
        // Otherwise `opt` would verify both its input and its output, and we do so only for the input.
        commands[1].arg("-disable-verify");
        for command in &mut commands {
            command.args([&format!("-passes={passes}"), "-S"]).arg(file).stdin(Stdio::null()).stdout(Stdio::null());
        }
        let mut fastest = [f64::INFINITY; 2];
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
