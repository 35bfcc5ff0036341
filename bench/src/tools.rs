//! The two programs, and what one run of each costs.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};

/// A run that takes more milliseconds than this is steady enough not to be repeated.
const LONG_RUN: f64 = 1500.0;

#[derive(clap::Args)]
pub struct Tools {
    /// How often to run each; the fastest run counts
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Our command line
    #[arg(long, default_value = "target/release/backedge")]
    pub backedge: PathBuf,
    /// LLVM's
    #[arg(long, default_value = "opt-22")]
    opt: PathBuf,
}

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub milliseconds: f64,
    pub megabytes: f64,
}

impl Cost {
    pub fn less(self, start_up: Self) -> Self {
        Self {
            milliseconds: (self.milliseconds - start_up.milliseconds).max(0.0),
            megabytes: (self.megabytes - start_up.megabytes).max(0.0),
        }
    }
}

impl Tools {
    /// Ours, then LLVM's. The file `-` is an empty module.
    pub fn commands(&self, passes: &str, file: &Path) -> [Command; 2] {
        let mut commands = [Command::new(&self.backedge), Command::new(&self.opt)];
        commands[0].arg("opt");
        // Otherwise `opt` would verify both its input and its output, and we do so only for the input.
        commands[1].arg("-disable-verify");
        for command in &mut commands {
            command.args([&format!("-passes={passes}"), "-S"]).arg(file).stdin(Stdio::null()).stdout(Stdio::null());
        }
        commands
    }

    pub fn costs(&self, passes: &str, file: &Path) -> Result<[Cost; 2]> {
        let (mut commands, mut costs) = (self.commands(passes, file), [Cost::default(); 2]);
        for (command, cost) in commands.iter().zip(&mut costs) {
            *cost = Cost { milliseconds: f64::INFINITY, megabytes: peak_megabytes(command)? };
        }
        for run in 0..self.runs {
            for (command, cost) in commands.iter_mut().zip(&mut costs) {
                if run == 0 || cost.milliseconds < LONG_RUN {
                    cost.milliseconds = cost.milliseconds.min(cpu_time(command)?);
                }
            }
        }
        Ok(costs)
    }

    pub fn start_up(&self, passes: &str) -> Result<[Cost; 2]> {
        self.costs(passes, "-".as_ref())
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

/// A child of our own would inherit our peak, so a small program starts it.
fn peak_megabytes(command: &Command) -> Result<f64> {
    let mut timed = Command::new("time");
    timed.args(["-f", "%M"]).arg(command.get_program()).args(command.get_args()).stdout(Stdio::null());
    let report = String::from_utf8(timed.output().context("cannot run GNU time")?.stderr)?;
    Ok(report.lines().last().unwrap_or_default().parse::<f64>()? / 1024.0)
}
