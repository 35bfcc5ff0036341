//! How good the two tools' outputs are: how many instructions they have, and how many they execute.

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, anyhow, ensure};

use crate::tools::Tools;

/// Each pair is ours, then LLVM's.
pub struct Quality {
    pub size: [usize; 2],
    /// `None` unless the interpreter runs both to their end.
    pub executed: Option<[usize; 2]>,
}

impl Quality {
    /// Measures what the tools make of `file`.
    pub fn of(tools: &Tools, passes: &str, file: &Path) -> Result<Self> {
        let backedge = &tools.backedge;
        let [ours, theirs] = tools.commands(passes, file).map(|mut command| command.stdout(Stdio::piped()).output());
        let [ours, theirs] = [String::from_utf8(ours?.stdout)?, String::from_utf8(theirs?.stdout)?];
        let runs = run(backedge, &ours)?.zip(run(backedge, &theirs)?);
        ensure!(
            runs.as_ref().is_none_or(|(ours, theirs)| ours.0 == theirs.0),
            "the two outputs for {} print different things",
            file.display()
        );
        Ok(Self { size: [size(&ours)?, size(&theirs)?], executed: runs.map(|(ours, theirs)| [ours.1, theirs.1]) })
    }
}

fn size(ir: &str) -> Result<usize> {
    let module = backedge_ir::read(ir).map_err(|error| anyhow!("cannot read an output: {error}"))?;
    Ok(module.bodies.iter().flat_map(|body| body.blocks().map(|block| body.insts(block).count())).sum())
}

/// What the program prints, and how many instructions that takes.
fn run(backedge: &Path, ir: &str) -> Result<Option<(Vec<u8>, usize)>> {
    let mut command = Command::new(backedge);
    command.args(["run", "--count", "-"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn()?;
    child.stdin.take().context("the input is piped")?.write_all(ir.as_bytes())?;
    let output = child.wait_with_output()?;
    let report = String::from_utf8_lossy(&output.stderr);
    let count = report.lines().find_map(|line| line.split_once(" instructions, ")?.0.parse().ok());
    // A program whose library calls were made up has not done its work.
    let is_whole = output.status.success() && !report.contains("is not known");
    Ok(count.filter(|_| is_whole).map(|count| (output.stdout, count)))
}

/// Ours as a multiple of LLVM's, by geometric mean.
pub fn mean_ratio(pairs: impl Iterator<Item = [usize; 2]>) -> String {
    let logs: Vec<_> = pairs.filter(|pair| !pair.contains(&0)).map(|[a, b]| (a as f64 / b as f64).ln()).collect();
    if logs.is_empty() {
        "-".to_owned()
    } else {
        format!("{:.3}", (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    }
}
