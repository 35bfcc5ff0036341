//! The table of how costs grow from a small file to a large one.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::{
    print_heading, print_row,
    quality::{Quality, mean_ratio},
    times,
    tools::Tools,
};

pub fn print_table(tools: &Tools, passes: &str, files: &[PathBuf]) -> Result<()> {
    let (pairs, odd) = files.as_chunks::<2>();
    ensure!(odd.is_empty(), "--growth needs a large file for each small one");
    let start_up = tools.start_up(passes)?;
    let growths = ["time", "memory", "output", "opt's time"];
    print_heading("large file", &[&growths[..], &["backedge ms", "opt ms", "ratio", "size", "executed"]].concat());
    for pair in pairs {
        let [small, large] = pair.each_ref().map(|file| -> Result<_> {
            let costs = tools.costs(passes, file)?;
            Ok(([0, 1].map(|tool| costs[tool].less(start_up[tool])), Quality::of(tools, passes, file)?))
        });
        let ((small, small_output), (large, output)) = (small?, large?);
        let cells = [
            times(large[0].milliseconds, small[0].milliseconds),
            times(large[0].megabytes, small[0].megabytes),
            times(output.size[0] as f64, small_output.size[0] as f64),
            times(large[1].milliseconds, small[1].milliseconds),
            format!("{:.1}", large[0].milliseconds),
            format!("{:.1}", large[1].milliseconds),
            times(large[1].milliseconds, large[0].milliseconds),
            mean_ratio([output.size].into_iter()),
            mean_ratio(output.executed.into_iter()),
        ];
        print_row(&pair[1].file_stem().unwrap_or_default().to_string_lossy(), &cells);
    }
    Ok(())
}
