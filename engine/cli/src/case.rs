//! The command line's options as a case, such as the page runs.

use anyhow::{Context, Result, anyhow};
use backedge_ir::Module;
use backedge_paste::Paste;
use backedge_protocol::{Case, Outcome, Side, TargetChoice};
use backedge_views::session::{self, Session};

use crate::{
    files, function, input,
    job::{self, Job},
};

/// Side B of a comparison. What is not given is as on side A.
#[derive(clap::Args)]
#[command(next_help_heading = "Side B")]
pub struct Rival {
    /// B's pipeline or preset [default: A's]
    #[arg(long, value_name = "PASSES")]
    against: Option<String>,
    /// B's target triple; with it, B takes no CPU or features from A
    #[arg(long, value_name = "TRIPLE")]
    against_mtriple: Option<String>,
    /// B's CPU [default: A's]
    #[arg(long, value_name = "CPU")]
    against_mcpu: Option<String>,
    /// B's target features [default: A's]
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    against_mattr: Option<String>,
}

impl Rival {
    pub const OPTIONS: [&str; 4] = ["against", "against_mtriple", "against_mcpu", "against_mattr"];
}

/// Reads the input and the pipelines, so that errors are worded as in the other commands.
pub fn of(job: &Job, rival: &Rival, function: Option<&str>) -> Result<Case> {
    Ok(read(job, rival, function)?.case)
}

/// A case, and what was learnt in reading it.
pub struct Input {
    pub case: Case,
    /// What its IR holds.
    pub module: Module,
    /// Whether that is just what the file says, so that `opt` could be given the file.
    pub is_as_written: bool,
}

/// Like [`of`], with all that was read.
pub fn read(job: &Job, rival: &Rival, function: Option<&str>) -> Result<Input> {
    let parsed = job.pipeline()?;
    let pipeline = if job.preset.is_some() { parsed.to_string() } else { job.passes.clone() };
    let (text, Paste { module, notes, sides }) = job.read()?;
    let is_as_written = notes.is_empty() && sides.is_none() && !job.remove_optnone;
    let side = job.reading.side.or(job.has_passes().then_some(input::Side::Before));
    let ir = sides.zip(side).map_or_else(|| text.into_owned(), |(sides, side)| sides[side as usize].clone());
    module.bodies.first().with_context(|| format!("{} defines no function", files::label(&job.file)))?;
    let body = function.map(|name| function::find(&module, name)).transpose()?;
    let function = body.map(|body| session::function_name(&module.context, body));
    let mut notes = job::set_target(&mut module.clone(), &job.target(), &parsed);
    let backedge_targets::TargetChoice { triple, cpu, features } = job.target();
    let target = TargetChoice { triple, cpu, features };

    let Rival { against, against_mtriple: triple, against_mcpu: cpu, against_mattr: features } = rival;
    let mut case = Case { ir, pipeline, target, function, rival: None };
    if [against, triple, cpu, features].iter().any(|option| option.is_some()) {
        let base =
            triple.clone().map_or(case.target.clone(), |triple| TargetChoice { triple, ..TargetChoice::default() });
        let target = TargetChoice {
            cpu: cpu.clone().unwrap_or(base.cpu),
            features: features.clone().unwrap_or(base.features),
            ..base
        };
        let pipeline = against.clone().unwrap_or_else(|| case.pipeline.clone());
        let parsed = job::parse_pipeline(&pipeline, &Default::default())?;
        let TargetChoice { triple, cpu, features } = target.clone();
        let own =
            job::set_target(&mut module.clone(), &backedge_targets::TargetChoice { triple, cpu, features }, &parsed);
        notes.extend(own.into_iter().filter(|note| !notes.contains(note)).collect::<Vec<_>>());
        case.rival = Some(backedge_protocol::Rival { side: Side::B, pipeline, target });
    }
    job::tell(&notes);
    Ok(Input { case, module, is_as_written })
}

/// Runs `case` as the page would. `step`, if one is asked for, must be among its steps.
pub fn run(case: &Case, step: Option<u32>) -> Result<(Session, Outcome)> {
    let mut session = Session::default();
    let outcome = session.run(case.clone(), None).map_err(|problem| anyhow!(problem.message))?;
    backedge_views::check_step(step.unwrap_or(0) as usize, outcome.steps as usize, &format!("@{}", outcome.function))
        .map_err(anyhow::Error::msg)?;
    Ok((session, outcome))
}
