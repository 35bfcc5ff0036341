//! `backedge compare`: one function under two pipelines or targets.

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use anyhow::{Result, anyhow};
use backedge_protocol::{Comparison, Parting};

use crate::{
    case::{self, Rival},
    job::Job,
    trace::write_findings,
};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("b").required(true).multiple(true).args(Rival::OPTIONS)))]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// The function to compare [default: one with a loop]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Write JSON, with both final graphs as SVG
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rival: Rival,
}

pub fn run(Arguments { job, rival, function, json }: &Arguments) -> Result<ExitCode> {
    let (mut session, outcome) = case::run(&case::of(job, rival, function.as_deref())?, None)?;
    let comparison = session.comparison().map_err(|message| anyhow!(message))?;
    let mut out = BufWriter::new(io::stdout().lock());
    if *json {
        writeln!(out, "{}", serde_json::to_string_pretty(&comparison)?)?;
    } else {
        writeln!(out, "@{}: {}\n{}", outcome.function, comparison.title, comparison.sentence)?;
        write_partings(&mut out, &comparison)?;
        write_table(&mut out, &comparison)?;
    }
    out.flush()?;
    Ok(ExitCode::from(u8::from(comparison.partings != [None, None])))
}

fn write_partings(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    for ((letter, label), parting) in ['A', 'B'].iter().zip(&comparison.labels).zip(&comparison.partings) {
        writeln!(out, "\n{letter}: {label}")?;
        if let Some(Parting { cursor, pass, title, sentence, findings }) = parting {
            let deed = if cursor.is_decline() { "declined".into() } else { format!("step {}", cursor.step) };
            writeln!(out, "   {pass}, {deed}: {title}\n   {sentence}")?;
            write_findings(out, "   ", findings)?;
        }
    }
    Ok(())
}

fn write_table(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    let rows = comparison.sections.iter().flat_map(|section| &section.rows);
    let widest = |texts: &mut dyn Iterator<Item = &String>| texts.map(|text| text.chars().count()).max().unwrap_or(0);
    let names = widest(&mut rows.clone().map(|row| &row.name).chain(comparison.sections.iter().map(|it| &it.heading)));
    let first = widest(&mut rows.map(|row| &row.readings[0].text));
    for section in &comparison.sections {
        writeln!(out, "\n{:names$}    {:first$}  B", section.heading, "A")?;
        for row in &section.rows {
            writeln!(out, "  {:names$}  {:first$}  {}", row.name, row.readings[0].text, row.readings[1].text)?;
        }
        if !section.note.is_empty() {
            writeln!(out, "  {}", section.note)?;
        }
    }
    Ok(())
}
