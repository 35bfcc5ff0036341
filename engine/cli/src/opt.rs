//! `backedge opt`: runs passes and prints the result.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::Result;
use backedge_ir::Module;
use backedge_pipeline::{Observers, Pipeline, audit};
use backedge_rewrite::{Inspector, PassRun, Reason, View};

use crate::{files, job::Job};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// Write text, which is the only output there is
    #[arg(short = 'S', long = "S")]
    text: bool,
    /// Where to write the IR
    #[arg(short, long, default_value = "-", alias = "o")]
    output: PathBuf,
    /// Write no IR
    #[arg(long)]
    disable_output: bool,
    /// Verify the IR and the analyses after every step
    #[arg(long)]
    verify_each: bool,
    /// Report the time that each pass took, on standard error
    #[arg(long)]
    time_passes: bool,
    /// Print the pipeline as it is understood, and run nothing
    #[arg(long)]
    print_pipeline_passes: bool,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    if arguments.print_pipeline_passes {
        files::write_text("-".as_ref(), &format!("{:#}\n", arguments.job.pipeline()?))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut timer = arguments.time_passes.then(Timer::start);
    let mut lap = |name| timer.iter_mut().for_each(|timer| timer.lap(name));
    let (mut module, pipeline) = arguments.job.load()?;
    lap("(read and verify)");
    if let Some(fault) = optimise(&mut module, &pipeline, arguments.verify_each, &mut lap) {
        eprintln!("backedge: {fault}");
        return Ok(ExitCode::FAILURE);
    }
    if !arguments.disable_output {
        files::write_text(&arguments.output, &backedge_ir::print(&module))?;
        lap("(print)");
    }
    timer.into_iter().for_each(Timer::report);
    // The process is about to end, so freeing the module piece by piece would be wasted time.
    std::mem::forget(module);
    Ok(ExitCode::SUCCESS)
}

/// Gives the first fault that `verify_each` finds.
fn optimise(
    module: &mut Module,
    pipeline: &Pipeline,
    verify_each: bool,
    watcher: &mut dyn FnMut(&'static str),
) -> Option<String> {
    let mut fault = None;
    let mut inspect = |view: &View<'_>, run: &PassRun, reason: &Reason| {
        if fault.is_none()
            && let Err(problem) = audit(view, run)
        {
            let function = view.context().global_text(view.body().function());
            fault = Some(format!("after a `{}` step of {} in {function}: {problem}", reason.kind.id, run.pass));
        }
    };
    let inspector = verify_each.then_some::<Inspector<'_>>(&mut inspect);
    pipeline.run(module, &mut Observers { inspector, watcher: Some(watcher), ..Observers::default() });
    fault
}

struct Timer {
    last: Instant,
    totals: BTreeMap<&'static str, Duration>,
}

impl Timer {
    fn start() -> Self {
        Self { last: Instant::now(), totals: BTreeMap::new() }
    }

    fn lap(&mut self, name: &'static str) {
        let now = Instant::now();
        *self.totals.entry(name).or_default() += now - std::mem::replace(&mut self.last, now);
    }

    fn report(self) {
        let total: Duration = self.totals.values().sum();
        let mut rows: Vec<_> = self.totals.into_iter().collect();
        rows.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        for (name, time) in rows.into_iter().chain([("total", total)]) {
            eprintln!("{:>10.3} ms {:>6.1}%  {name}", time.as_secs_f64() * 1e3, 100.0 * time.div_duration_f64(total));
        }
    }
}
