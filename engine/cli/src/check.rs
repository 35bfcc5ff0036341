//! `backedge check`: tests that one module refines another.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use backedge_check::{Effort, FunctionVerdict, Verdict, check_modules};
use backedge_ir::Module;

use crate::{function, input};

#[derive(clap::Args)]
pub struct Arguments {
    /// The original IR, or a diff that holds both versions; `-` is the standard input
    before: PathBuf,
    /// The transformed IR, from any optimiser; `-` is the standard input
    after: Option<PathBuf>,
    /// Check only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// How many inputs to try on each function; more are tried while changed blocks remain unreached
    #[arg(long, default_value_t = Effort::THOROUGH.inputs, value_parser = clap::value_parser!(u32).range(1..))]
    inputs: u32,
    /// About how many instructions to spend on each function
    #[arg(long, default_value_t = Effort::THOROUGH.fuel, value_parser = clap::value_parser!(u64).range(1000..1 << 60))]
    fuel: u64,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let [before, after] = versions(arguments)?;
    let wanted = arguments
        .function
        .as_deref()
        .map(|name| function::find(&before, name))
        .transpose()?
        .map(|body| body.function());
    let effort = Effort { inputs: arguments.inputs, fuel: arguments.fuel };
    let mut out = io::stdout().lock();
    let [mut agreed, mut wrong, mut open, mut unchanged] = [0; 4];
    for FunctionVerdict { name, is_changed, verdict } in
        check_modules(&before, &after, effort, |function| wanted.is_none_or(|wanted| wanted == function))
    {
        *match verdict {
            Verdict::Counterexample(_) => &mut wrong,
            _ if !is_changed => {
                unchanged += 1;
                continue;
            }
            Verdict::Agreed { .. } => &mut agreed,
            Verdict::Inconclusive(_) => &mut open,
        } += 1;
        writeln!(out, "{name}: {verdict}")?;
    }
    ensure!(agreed + wrong + open + unchanged > 0, "the two files define no function in common");
    writeln!(out, "{agreed} agreed, {wrong} with a counterexample, {open} inconclusive, {unchanged} unchanged")?;
    Ok(ExitCode::from(if wrong > 0 {
        1
    } else if open > 0 {
        3
    } else {
        0
    }))
}

fn versions(Arguments { before, after, .. }: &Arguments) -> Result<[Module; 2]> {
    let Some(after) = after else {
        let diff = input::runnable(before)?;
        let [_, after] = diff.sides.context("give two files, or one that is a diff")?;
        let after = backedge_paste::read(&after).ok().context("the side after the change cannot be read")?;
        return Ok([diff.module, after.module]);
    };
    ensure!(before != "-" || after != "-", "only one of the two files can be the standard input");
    Ok([input::runnable(before)?.module, input::runnable(after)?.module])
}
