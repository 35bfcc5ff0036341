//! `backedge log`: what real LLVM's passes did to the loops, from a log of theirs.

use std::{
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, anyhow, ensure};
use backedge_log::{Import, Importer, Log, Unread};
use backedge_protocol::{Agreement, Case, MAX_IR_BYTES, MAX_LOG_BYTES};
use backedge_views::{
    Chronicle,
    logs::{Audit, LogFinding, replay, timeline_of},
};
use serde::Serialize;

use crate::{
    files, link,
    wording::{counted, sign_of},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// What opt, clang or rustc printed for -print-changed, -print-after-all or -print-before-all; - is standard input
    file: PathBuf,
    /// Only this function [default: all]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// List every finding, not only what happened to hints
    #[arg(long)]
    all: bool,
    /// List every step too
    #[arg(long)]
    steps: bool,
    /// Run Backedge's pass on the input of this step, and print that input; exit with 1 if the results differ
    #[arg(long, value_name = "STEP", conflicts_with_all = ["all", "steps"])]
    replay: Option<usize>,
    /// Print a link to this step, which holds only the function's dumps
    #[arg(long, value_name = "STEP", conflicts_with_all = ["all", "steps", "replay", "json"])]
    link: Option<u32>,
    /// Where the playground is served
    #[arg(long, value_name = "URL", default_value = link::LOCAL_BASE)]
    base: String,
    /// Write JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    dumps: usize,
    machine_dumps_skipped: usize,
    dumps_of_unknown_functions: usize,
    hint_findings: usize,
    functions: Vec<Function>,
}

#[derive(Default, Serialize)]
struct Function {
    name: String,
    step_count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Step>,
    findings: Vec<LogFinding>,
    unread: Vec<UnreadDump>,
    /// What the log does not tell.
    unknown: Vec<String>,
}

#[derive(Serialize)]
struct Step {
    step: usize,
    line: usize,
    pass: &'static str,
    title: String,
    sentence: String,
}

#[derive(Serialize)]
struct UnreadDump {
    line: usize,
    message: String,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let log = read(&arguments.file)?;
    let name = arguments.function.as_deref().map(|name| name.trim_start_matches('@'));
    let chosen: Vec<_> = log.functions().enumerate().filter(|&(_, it)| name.is_none_or(|name| name == it)).collect();
    ensure!(!chosen.is_empty(), "the log prints no function called @{}", name.unwrap_or_default());
    let only = || {
        ensure!(chosen.len() == 1, "say which --function, since the log prints {}", chosen.len());
        Importer::complete(&log, chosen[0].0).map_err(|_| anyhow!("no dump of the function can be read"))
    };
    if let Some(step) = arguments.replay {
        return print_replay(&log, &only()?, step, arguments.json);
    }
    if let Some(step) = arguments.link {
        let ir = only()?.excerpt(&log, None, MAX_IR_BYTES).context("the function's dumps are too long for a link")?;
        let url = link::url(Case { ir, ..Case::default() }, Some(step), &arguments.base)?;
        return files::write_text("-".as_ref(), &url).map(|()| ExitCode::SUCCESS);
    }
    let census = log.census();
    let functions: Vec<_> =
        chosen.into_iter().map(|(function, name)| examine(&log, function, name, arguments)).collect();
    let report = Report {
        dumps: census.dumps,
        machine_dumps_skipped: census.machine_dumps,
        dumps_of_unknown_functions: census.homeless_dumps,
        hint_findings: functions.iter().flat_map(|it| &it.findings).filter(|it| it.finding.mishap.is_some()).count(),
        functions,
    };
    let mut out = BufWriter::new(io::stdout().lock());
    if arguments.json {
        writeln!(out, "{}", serde_json::to_string_pretty(&report)?)?;
    } else {
        write_report(&mut out, &files::label(&arguments.file), &report)?;
    }
    out.flush()?;
    let is_incomplete = census.homeless_dumps > 0 || report.functions.iter().any(|it| !it.unread.is_empty());
    Ok(ExitCode::from(if report.hint_findings > 0 { 1 } else { 3 * u8::from(is_incomplete) }))
}

fn read(path: &Path) -> Result<Log> {
    let read = || {
        let too_large = format!("it is over the limit of {} MB", MAX_LOG_BYTES >> 20);
        let size = std::fs::metadata(path).map_or(0, |file| file.len());
        ensure!(size <= MAX_LOG_BYTES as u64, too_large);
        let mut bytes = Vec::with_capacity(size as usize + 1);
        files::open(path)?.take(MAX_LOG_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MAX_LOG_BYTES, too_large);
        let log = backedge_views::logs::index(String::from_utf8(bytes)?);
        ensure!(log.functions().len() > 0, backedge_views::logs::NO_DUMPS);
        Ok(log)
    };
    read().with_context(|| format!("cannot read {}", files::label(path)))
}

fn examine(log: &Log, function: usize, name: &str, arguments: &Arguments) -> Function {
    let unread =
        |all: &[Unread]| all.iter().map(|it| UnreadDump { line: it.line, message: it.message.clone() }).collect();
    let import = match Importer::complete(log, function) {
        Ok(import) => import,
        Err(dumps) => return Function { name: name.into(), unread: unread(&dumps), ..Function::default() },
    };
    let timeline = timeline_of(&import);
    let mut findings = Vec::new();
    if arguments.all || log.has_hints(function) {
        let audit = Audit::new(&import, &Chronicle::complete(timeline));
        findings = if arguments.all { audit.findings } else { audit.about_hints().cloned().collect() };
    }
    let step = |step: usize| {
        let remark = timeline.remark(timeline.entry_of_step(step));
        Step {
            step,
            line: import.sources[step].line,
            pass: remark.pass,
            title: remark.title,
            sentence: remark.sentence,
        }
    };
    Function {
        name: name.into(),
        step_count: timeline.step_count(),
        steps: (1..=timeline.step_count()).filter(|_| arguments.steps).map(step).collect(),
        findings,
        unread: unread(&import.unread),
        unknown: backedge_views::logs::gaps(&import),
    }
}

fn write_report(out: &mut impl Write, file: &str, report: &Report) -> io::Result<()> {
    let mut unknown = Vec::new();
    for function in &report.functions {
        let steps = function.steps.iter().map(|it| (it.line, it.step, format!("step {}: {}", it.step, it.title)));
        let findings = function.findings.iter().map(|it| (it.line, it.step, finding_in_words(it)));
        let unread = function.unread.iter().map(|it| (it.line, 0, format!("not read: {}", it.message)));
        let mut lines: Vec<_> = steps.chain(findings).chain(unread).collect();
        lines.sort_by_key(|&(line, step, _)| (line, step));
        for (line, _, text) in lines {
            // The names come from the log, and must not command the terminal.
            writeln!(out, "{}", format!("{file}:{line}: @{}: {text}", function.name).replace(char::is_control, " "))?;
        }
        unknown.extend(function.unknown.iter().filter(|_| !function.findings.is_empty()));
    }
    unknown.sort_unstable();
    unknown.dedup();
    unknown.iter().try_for_each(|text| writeln!(out, "note: {text}"))?;
    let unread = report.functions.iter().map(|it| it.unread.len()).sum::<usize>() + report.dumps_of_unknown_functions;
    write!(out, "{} of {}", counted(report.dumps, "dump"), counted(report.functions.len(), "function"))?;
    write!(out, ", {}", if unread == 0 { "all read".into() } else { format!("{unread} not read") })?;
    if report.machine_dumps_skipped > 0 {
        write!(out, " ({} of machine IR skipped)", report.machine_dumps_skipped)?;
    }
    writeln!(out, "; {} of harm to hints", counted(report.hint_findings, "finding"))
}

fn finding_in_words(LogFinding { step, pass, or_passes, is_spliced, finding, .. }: &LogFinding) -> String {
    let sign = sign_of(finding.effect);
    let doubt = match (or_passes.is_empty(), is_spliced) {
        (true, false) => String::new(),
        (true, true) => "; inferred from a dump of one loop".into(),
        (false, _) => format!("; or in what {} did not print", or_passes.join(", ")),
    };
    format!("{sign} {pass}: loop {}: {} (step {step}{doubt})", finding.header, finding.text)
}

fn print_replay(log: &Log, import: &Import, step: usize, json: bool) -> Result<ExitCode> {
    let replay = replay(log, import, step).map_err(|why| anyhow!(why))?;
    let (case, comment) = (&replay.case, replay.text.replace(char::is_control, " "));
    let text = if json {
        let fields = serde_json::json!({ "agreement": replay.agreement, "text": replay.text, "passes": case.pipeline, "ir": case.ir });
        serde_json::to_string_pretty(&fields)? + "\n"
    } else {
        format!("; {comment}\n; RUN: opt -S -passes={} %s\n{}", case.pipeline, case.ir)
    };
    files::write_text("-".as_ref(), &text)?;
    Ok(ExitCode::from(match replay.agreement {
        Agreement::Same => 0,
        Agreement::SameGraph | Agreement::Different => 1,
        Agreement::Unknown => 3,
    }))
}
