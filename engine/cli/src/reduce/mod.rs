//! `backedge reduce`: the smallest input that still shows a finding.

mod llvm;

use std::{
    ffi::OsString,
    io::{self, IsTerminal},
    path::PathBuf,
    process::ExitCode,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use backedge_ir::Module;
use backedge_reduce::Specimen;
use backedge_views::{
    repro::{OwnPasses, Reduction, Sighting, Symptom, Witness, shell_word},
    session::function_name,
};
use signal_hook::{consts::TERM_SIGNALS, flag};

use self::llvm::Opt;
use crate::{
    case::{self, Input, Rival},
    files, function, input,
    job::Job,
};

pub const HELP: &str = "\
A finding is KIND[=WHAT][,by=PASS][,at=NAME][,in=FUNCTION]. Of those that fit, the first is kept.
  lost, stranded, partial, moved, stray [=HINT]   a step harms a loop hint
  broken[=PROPERTY]                               a step takes a property, such as rotated, from a loop
  lacks[=PROPERTY]                                a loop ends without it
  declined, applied [=REASON]                     a transform is refused, or made
  differs[=WHAT]                                  A and B differ: in steps, graph, or a row of `backedge compare`
  miscompiled                                     the check finds a change of behaviour
  crash, hang                                     with --opt: it dies, or runs past --timeout";

/// The status of a program that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// What must still hold [default: list the findings that do]
    #[arg(long, value_name = "FINDING")]
    keep: Option<Symptom>,
    /// Only list the findings that fit --keep
    #[arg(long)]
    list: bool,
    /// Look only at this function [default: all]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Where to write the reduced module
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Run this opt in place of Backedge's passes; it is given -passes and the target as they are
    #[arg(long, value_name = "PATH", conflicts_with = "preset", conflicts_with_all = Rival::OPTIONS)]
    opt: Option<PathBuf>,
    /// How long one run of opt may take
    #[arg(long, value_name = "SECONDS", default_value_t = 30, requires = "opt")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// More arguments for opt
    #[arg(last = true, value_name = "ARGUMENT", requires = "opt")]
    opt_arguments: Vec<OsString>,
    #[command(flatten)]
    rival: Rival,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { job, rival, timeout, opt_arguments, .. } = arguments;
    let is_interrupted = Arc::new(AtomicBool::new(false));
    if let Some(path) = &arguments.opt {
        ensure!(job.has_passes() || !opt_arguments.is_empty(), "say what opt is to run, with -passes= or -O2");
        let input = specimen(job, &job.read()?.1.module)?;
        let opt = Opt::new(path, job, opt_arguments, Duration::from_secs(*timeout), &input, is_interrupted.clone());
        return reduce(opt, input, arguments, &is_interrupted);
    }
    let Input { case, module, .. } = case::read(job, rival, None)?;
    reduce(OwnPasses::new(case), specimen(job, &module)?, arguments, &is_interrupted)
}

fn specimen(job: &Job, module: &Module) -> Result<Specimen> {
    let label = files::label(&job.file);
    ensure!(!input::is_fragment(module), "{label} holds only part of a function, and passes need all of it");
    Specimen::of(module).with_context(|| format!("{label} does not verify once it is printed"))
}

fn reduce(
    mut witness: impl Witness,
    input: Specimen,
    arguments: &Arguments,
    stop: &Arc<AtomicBool>,
) -> Result<ExitCode> {
    let start = Instant::now();
    let mut wanted = arguments.keep.clone().unwrap_or_default();
    if let Some(name) = Some(&wanted.function).filter(|name| !name.is_empty()).or(arguments.function.as_ref()) {
        wanted.function = function_name(&input.module.context, function::find(&input.module, name)?);
    }
    let mut list = |wanted: &Symptom| witness.list(&input, wanted).map_err(|why| anyhow!(why));
    let fitting = list(&wanted)?;
    if arguments.list || arguments.keep.is_none() {
        if fitting.is_empty() {
            eprintln!("backedge: there is no finding to keep");
        }
        files::write_text("-".as_ref(), &listing(&fitting))?;
        return Ok(ExitCode::from(u8::from(!fitting.is_empty())));
    }
    let Some(first) = fitting.first() else {
        let others = listing(&list(&Symptom { function: wanted.function.clone(), ..Symptom::default() })?);
        let rest =
            if others.is_empty() { ", nor does any other finding".into() } else { format!(". These do:\n{others}") };
        anyhow::bail!("{} does not hold{}", printable(&wanted.to_string()), rest.trim_end());
    };
    let choice = if fitting.len() > 1 { format!(", the first of {} that fit", fitting.len()) } else { String::new() };
    eprintln!("backedge: keeping {}{choice}", printable(&first.symptom.to_string()));

    let mut reduction = Reduction::start(witness, input.module, first.symptom.clone()).map_err(|why| anyhow!(why))?;
    for &signal in TERM_SIGNALS {
        // The second one does not wait.
        flag::register_conditional_shutdown(signal, INTERRUPTED.into(), stop.clone())?;
        flag::register(signal, stop.clone())?;
    }
    work(&mut reduction, stop);
    let fewest = (!stop.load(Ordering::Relaxed)).then(|| reduction.fewest_passes()).flatten();
    let enough = fewest.map(|passes| format!("passes are enough: -passes={}", shell_word(&passes)));
    let comment = enough.as_ref().map(|enough| format!("; These {enough}\n")).unwrap_or_default();
    let (best, text) = (reduction.reducer().best(), printable(&reduction.sighting().text));
    files::write_text(&arguments.output, &format!("; {text}\n{comment}{}", best.text))?;
    let is_done = !stop.load(Ordering::Relaxed);
    let verb = if is_done { "reduced" } else { "interrupted; the best so far goes" };
    eprintln!("backedge: {verb} {}, {:.1} s", figures(&reduction), start.elapsed().as_secs_f64());
    enough.iter().for_each(|enough| eprintln!("backedge: these {enough}"));
    Ok(ExitCode::from(if is_done { 0 } else { INTERRUPTED }))
}

fn work(reduction: &mut Reduction<impl Witness>, stop: &AtomicBool) {
    const CLEAR_LINE: &str = "\r\x1b[K";
    let mut shown = io::stderr().is_terminal().then(Instant::now);
    while !reduction.reducer().is_done() && !stop.load(Ordering::Relaxed) {
        reduction.advance();
        if let Some(shown) = shown.as_mut().filter(|shown| shown.elapsed() >= PROGRESS_INTERVAL) {
            eprint!("{CLEAR_LINE}{}: {}", figures(reduction), reduction.reducer().activity());
            *shown = Instant::now();
        }
    }
    if shown.is_some() {
        eprint!("{CLEAR_LINE}");
    }
}

fn figures(reduction: &Reduction<impl Witness>) -> String {
    let (before, after) = (reduction.input_size(), reduction.reducer().best().instructions());
    format!("from {before} to {after} instructions in {} runs", reduction.runs())
}

/// Each line can be pasted into a shell, where the words are a comment.
fn listing(sightings: &[Sighting]) -> String {
    let line = |Sighting { symptom, text, .. }: &Sighting| {
        printable(&format!("--keep {}  # {text}", shell_word(&symptom.to_string()))) + "\n"
    };
    sightings.iter().map(line).collect()
}

/// Names come from the input, and must not command the terminal or end a comment.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
