//! Times `backedge opt` and LLVM's `opt` on the same files, in turns, and compares their outputs.

mod growth;
mod quality;
mod ratios;
mod tools;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use crate::tools::Tools;

/// Prints the CPU time that each tool takes to read, verify, optimise and print each file, less its start-up, its peak
/// memory, and the size and executed instructions of our output as a multiple of LLVM's.
#[derive(Parser)]
struct Arguments {
    /// The IR to time
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// A pipeline that both tools understand; give it again for another table. `verify` only reads and prints
    #[arg(long, default_value = "verify")]
    passes: Vec<String>,
    /// Take the files in pairs, a small and a large one, and print how the costs grow from one to the other
    #[arg(long)]
    growth: bool,
    #[command(flatten)]
    tools: Tools,
}

fn main() -> Result<()> {
    let Arguments { files, passes, growth, tools } = Arguments::parse();
    let print_table = if growth { growth::print_table } else { ratios::print_table };
    for passes in &passes {
        println!("-passes={passes}\n");
        print_table(&tools, passes, &files)?;
        println!();
    }
    Ok(())
}

/// One row of a Markdown table.
fn print_row(name: &str, cells: &[impl AsRef<str>]) {
    println!("| {name:<24} |{}", cells.iter().map(|cell| format!(" {:>11} |", cell.as_ref())).collect::<String>());
}

fn print_heading(name: &str, columns: &[&str]) {
    print_row(name, columns);
    print_row("---", &vec!["---:"; columns.len()]);
}

fn times(numerator: f64, denominator: f64) -> String {
    if denominator > 0.0 { format!("{:.1}x", numerator / denominator) } else { "-".to_owned() }
}
