//! The table of each file's costs under the two tools.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{
    print_heading, print_row,
    quality::{Quality, mean_ratio},
    times,
    tools::{Cost, Tools},
};

pub fn print_table(tools: &Tools, passes: &str, files: &[PathBuf]) -> Result<()> {
    let start_up = tools.start_up(passes)?;
    print_heading("file", &["kB", "backedge ms", "opt ms", "ratio", "backedge MB", "opt MB", "size", "executed"]);
    let (mut total_bytes, mut totals, mut qualities) = (0, [Cost::default(); 2], Vec::new());
    for file in files {
        let bytes = file.metadata().with_context(|| format!("cannot read {}", file.display()))?.len();
        let mut costs = tools.costs(passes, file)?;
        for ((cost, start_up), total) in costs.iter_mut().zip(start_up).zip(&mut totals) {
            cost.milliseconds = cost.less(start_up).milliseconds;
            total.milliseconds += cost.milliseconds;
            total.megabytes = total.megabytes.max(cost.megabytes);
        }
        qualities.push(Quality::of(tools, passes, file)?);
        print_costs(
            &file.file_stem().unwrap_or_default().to_string_lossy(),
            bytes,
            costs,
            &qualities[qualities.len() - 1..],
        );
        total_bytes += bytes;
    }
    print_costs("total, peak, mean", total_bytes, totals, &qualities);
    print_costs("start-up", 0, start_up, &[]);
    Ok(())
}

fn print_costs(name: &str, bytes: u64, [ours, theirs]: [Cost; 2], qualities: &[Quality]) {
    let cells = [
        (bytes / 1000).to_string(),
        format!("{:.1}", ours.milliseconds),
        format!("{:.1}", theirs.milliseconds),
        times(theirs.milliseconds, ours.milliseconds),
        format!("{:.0}", ours.megabytes),
        format!("{:.0}", theirs.megabytes),
        mean_ratio(qualities.iter().map(|it| it.size)),
        mean_ratio(qualities.iter().filter_map(|it| it.executed)),
    ];
    print_row(name, &cells);
}
