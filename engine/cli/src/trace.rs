//! `backedge trace`: lists the steps, the declines, and what each step did to the loops.

use std::{
    io::{self, BufWriter, Write},
    process::ExitCode,
};

use anyhow::Result;
use backedge_protocol::{Behaviour, Finding, Mention, StepVerdict, Tally};
use backedge_timeline::{Remark, STEP_LIMIT, Timeline};
use backedge_views::{Chronicle, Referee};
use serde::Serialize;

use crate::{
    function,
    job::{Job, Loaded},
    wording::sign_of,
};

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
    /// Run the function before and after each step; exit with 1 if a step changed its behaviour
    #[arg(long)]
    check: bool,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<StepVerdict>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (recordings, callees) = match arguments.job.load_or_change(arguments.function.as_deref())? {
        Loaded::Change(recordings) => (recordings, arguments.check.then(Vec::new)),
        Loaded::Job(job) => {
            let (module, pipeline) = *job;
            let callees = arguments.check.then(|| module.bodies.clone());
            (vec![function::record(module, arguments.function.as_deref(), &pipeline)?.into()], callees)
        }
    };
    let mut tally = Tally::default();
    let traces = recordings.iter().flat_map(|recording| recording.timelines()).map(|timeline| {
        let referee = callees.as_ref().map(|callees| Referee::complete(timeline, callees));
        let trace = trace(timeline, !arguments.no_findings, referee.as_ref());
        for (step, verdict) in trace.entries.iter().filter_map(|entry| entry.step.zip(entry.check.as_ref())) {
            tally.add(step as u32, verdict.behaviour);
        }
        trace
    });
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
        if tally.total() > 0 {
            let (same, changed, inconclusive) = (tally.same, tally.changed.len(), tally.inconclusive);
            writeln!(out, "steps checked: {same} kept behaviour, {changed} changed it, {inconclusive} inconclusive")?;
        }
    }
    out.flush()?;
    Ok(ExitCode::from(u8::from(!tally.changed.is_empty())))
}

fn trace(timeline: Timeline<'_>, with_findings: bool, referee: Option<&Referee>) -> Trace {
    let chronicle = with_findings.then(|| Chronicle::complete(timeline));
    let entries = timeline.entries().map(|entry| {
        let Remark { pass, kind, site, title, sentence } = timeline.remark(entry);
        let findings = chronicle.as_ref().zip(entry.step).map_or(Vec::new(), |(it, step)| it.findings(step).to_vec());
        let cause = chronicle.as_ref().and_then(|chronicle| chronicle.cause(timeline, entry));
        let check = referee.zip(entry.step).and_then(|(referee, step)| referee.verdict(step)).cloned();
        Entry { step: entry.step, pass, kind, site, title, sentence, findings, cause, check }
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
            entry.check.iter().try_for_each(|verdict| write_verdict(out, verdict))?;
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

fn write_verdict(out: &mut impl Write, StepVerdict { behaviour, text, difference }: &StepVerdict) -> io::Result<()> {
    let sign = match behaviour {
        Behaviour::Same => '=',
        Behaviour::Changed => '≠',
        Behaviour::Inconclusive => '?',
    };
    writeln!(out, "        {sign} {text}")?;
    let mut lines = difference.iter().flat_map(|difference| difference.lines());
    lines.try_for_each(|(name, text)| writeln!(out, "          {:7} {text}", format!("{name}:")))
}

pub fn write_findings(out: &mut impl Write, indent: &str, findings: &[Finding]) -> io::Result<()> {
    findings.iter().try_for_each(|Finding { effect, header, text, .. }| {
        writeln!(out, "{indent}{} {header}: {text}", sign_of(*effect))
    })
}
