//! `backedge draw`: writes the page's picture to a file.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use backedge_protocol::{Lens, Scope};
use backedge_timeline::{Frame, Recording, Timeline};
use backedge_views::{Easel, Sheet, session::default_function};
use clap::ValueEnum;

use crate::{
    files, function,
    job::{Job, Loaded},
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// The function to draw [default: one with a loop, as on the page]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The step to draw, as trace numbers them; 0 is the input [default: the input beside the result]
    #[arg(long, value_name = "N")]
    step: Option<u32>,
    /// Draw only the change and its neighbours, as the page does for a large function
    #[arg(long)]
    excerpt: bool,
    /// Where to write the picture
    #[arg(short, long, default_value = "-", alias = "o")]
    output: PathBuf,
    /// The file format [default: by the output's extension, and svg if it has none]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Svg,
    #[value(alias = "gv")]
    Dot,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let format = format(arguments)?;
    let (recording, cause) = match arguments.job.load_or_change(arguments.function.as_deref())? {
        Loaded::Change(mut recordings) => (recordings.remove(0), "the diff".to_owned()),
        Loaded::Job(job) => {
            let (module, pipeline) = *job;
            let chosen = match &arguments.function {
                Some(name) => function::find(&module, name)?,
                None => &module.bodies[default_function(&module).context("the module defines no function")?],
            };
            let recording = Recording::of_function(module.context.clone(), &module.bodies, chosen, &pipeline);
            (recording.into(), pipeline.to_string())
        }
    };
    let timeline = recording.timelines().next().context("the module defines no function")?;

    let name = timeline.context.global_text(timeline.function());
    let steps = timeline.step_count() as u32;
    backedge_views::check_step(arguments.step.unwrap_or(0) as usize, timeline.step_count(), &name)
        .map_err(anyhow::Error::msg)?;
    let (frame, title) = match arguments.step {
        Some(step) => (timeline.frame(step as usize), name),
        None if steps == 0 => (timeline.frame(0), name),
        None => (whole_run(timeline), format!("{name}: {cause}")),
    };
    let (title, sentence) = frame.remark.as_ref().map_or((&*title, ""), |remark| (&remark.title, &remark.sentence));
    let sheet = Sheet { frame: &frame, title, sentence, paired: arguments.step.unwrap_or(steps) > 0 };
    let lens = Lens { scope: if arguments.excerpt { Scope::Change } else { Scope::Whole }, ..Lens::default() };
    let text = match format {
        Format::Svg => sheet.svg_through(&mut Easel::default(), &lens),
        Format::Dot => sheet.dot_through(&mut Easel::default(), &lens),
    };
    files::write_text(&arguments.output, &text)?;
    Ok(ExitCode::SUCCESS)
}

fn format(arguments: &Arguments) -> Result<Format> {
    match (arguments.format, arguments.output.extension()) {
        (Some(format), _) => Ok(format),
        (None, None) => Ok(Format::Svg),
        (None, Some(extension)) => Format::from_str(&extension.to_string_lossy(), true).ok().with_context(|| {
            format!(
                "cannot tell the format of {}: end it in .svg or .dot, or give --format",
                arguments.output.display()
            )
        }),
    }
}

fn whole_run(timeline: Timeline<'_>) -> Frame<'_> {
    Frame { after: timeline.output().clone(), ..timeline.frame(0) }
}
