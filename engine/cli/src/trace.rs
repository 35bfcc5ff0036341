//! `backedge trace`: lists the steps, the declines, and what each step did to the loops.

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use anyhow::Result;
use backedge_protocol::{Effect, Finding, Mention};
use backedge_timeline::{Recording, Remark, STEP_LIMIT, Timeline};
use backedge_views::Chronicle;
use serde::Serialize;

use crate::{function, job::Job};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// Only this function [default: all]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Leave out what each step did to the loops
    #[arg(long)]
    no_findings: bool,
    /// Write JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Trace {
    function: String,
    entries: Vec<Entry>,
    cut_short: bool,
}

#[derive(Serialize)]
struct Entry {
    /// `None` for a decline.
    step: Option<usize>,
    pass: &'static str,
    kind: &'static str,
    site: String,
    title: String,
    sentence: String,
    findings: Vec<Finding>,
    /// For a decline, the step that took away what the transform wanted.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Mention>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (mut module, pipeline) = arguments.job.load()?;
    function::keep_only(&mut module, arguments.function.as_deref())?;
    let recording = Recording::new(module, &pipeline);
    let traces = recording.timelines().map(|timeline| trace(timeline, !arguments.no_findings));
    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&traces.collect::<Vec<_>>())?)?;
    } else {
        let mut is_empty = true;
        for trace in traces.filter(|trace| !trace.entries.is_empty() || trace.cut_short) {
            is_empty = false;
            write_trace(&mut out, &trace)?;
        }
        if is_empty {
            writeln!(out, "no steps")?;
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn trace(timeline: Timeline<'_>, with_findings: bool) -> Trace {
    let chronicle = with_findings.then(|| Chronicle::complete(timeline));
    let entries = timeline.entries().map(|entry| {
        let Remark { pass, kind, site, title, sentence } = timeline.remark(entry);
        let findings = chronicle.as_ref().zip(entry.step).map_or(Vec::new(), |(it, step)| it.findings(step).to_vec());
        let cause = chronicle.as_ref().and_then(|chronicle| chronicle.cause(timeline, entry));
        Entry { step: entry.step, pass, kind, site, title, sentence, findings, cause }
    });
    let function = timeline.context.global_text(timeline.function());
    Trace { function, entries: entries.collect(), cut_short: timeline.is_cut_short() }
}

fn write_trace(out: &mut impl Write, trace: &Trace) -> io::Result<()> {
    writeln!(out, "{}", trace.function)?;
    for run in trace.entries.chunk_by(|a, b| a.pass == b.pass) {
        writeln!(out, "  {}", run[0].pass)?;
        for entry in run {
            match entry.step {
                Some(step) => writeln!(out, "  {step:>4}  {}", entry.title)?,
                None => writeln!(out, "     -  declined: {}", entry.title)?,
            }
            writeln!(out, "        {}", entry.sentence)?;
            write_findings(out, "        ", &entry.findings)?;
            if let Some(cause) = &entry.cause {
                writeln!(out, "        ← {}", cause.text)?;
            }
        }
    }
    if trace.cut_short {
        writeln!(out, "  the recording ends here, at the limit of {STEP_LIMIT} steps")?;
    }
    Ok(())
}

pub fn write_findings(out: &mut impl Write, indent: &str, findings: &[Finding]) -> io::Result<()> {
    findings.iter().try_for_each(|Finding { effect, header, text }| {
        let sign = match effect {
            Effect::Broke => '✗',
            Effect::Restored => '✓',
            Effect::Noted => '•',
        };
        writeln!(out, "{indent}{sign} {header}: {text}")
    })
}
