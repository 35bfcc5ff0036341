//! `backedge link`: makes a permalink, or prints the case inside one.

use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use backedge_link::{MAX_ADDRESS_LENGTH, Permalink};
use backedge_protocol::{Case, Trial, View};
use backedge_views::session::Session;

use crate::{
    case::{self, Rival},
    files,
    job::Job,
};

/// Where `./x serve` puts the playground.
pub const LOCAL_BASE: &str = "http://127.0.0.1:8080/";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// The function to open on [default: one with a loop]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The step to open on, 0 for the input [default: the first]
    #[arg(long, value_name = "N")]
    step: Option<u32>,
    /// Where the playground is served
    #[arg(long, value_name = "URL", default_value = LOCAL_BASE)]
    base: String,
    /// Print the case inside this link instead; - reads the link from standard input
    #[arg(long, value_name = "URL", exclusive = true)]
    open: Option<String>,
    #[command(flatten)]
    rival: Rival,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let text = match arguments.open.as_deref() {
        Some("-") => describe(&Permalink::open(&files::read_text("-".as_ref())?)?),
        Some(url) => describe(&Permalink::open(url)?),
        None => make(arguments)?,
    };
    files::write_text("-".as_ref(), &text)?;
    Ok(ExitCode::SUCCESS)
}

fn make(Arguments { job, rival, function, step, base, .. }: &Arguments) -> Result<String> {
    url(case::of(job, rival, function.as_deref())?, *step, base)
}

/// The link to a step of `case`, on a line.
pub fn url(mut case: Case, step: Option<u32>, base: &str) -> Result<String> {
    let view = if case.rival.is_some() && step.is_none() { View::Comparison } else { View::Graph };
    let mut session = Session::default();
    let outcome = session.run(case.clone(), None).map_err(|problem| anyhow!(problem.message))?;
    case.function = Some(outcome.function.clone());
    let step = step.unwrap_or(outcome.cursor.step);
    let bookmark = (session.bookmark(step))
        .with_context(|| format!("there is no step {step}: the last of @{} is {}", outcome.function, outcome.steps))?;

    let (expanded_pipeline, expanded_rival) = (outcome.expanded_pipeline, outcome.expanded_rival.unwrap_or_default());
    let link =
        Permalink { case, expanded_pipeline, expanded_rival, bookmark: Some(bookmark), view, trial: Trial::default() };
    let fragment = link.fragment();
    if fragment.len() > MAX_ADDRESS_LENGTH {
        eprintln!(
            "backedge: note: the link is over {MAX_ADDRESS_LENGTH} characters; the page also opens it from a .backedge file"
        );
    }
    Ok(format!("{}#{fragment}\n", base.split('#').next().unwrap_or_default()))
}

/// The link's IR, under comments that give the rest of it.
fn describe(link: &Permalink) -> String {
    let Case { ir, target, function, rival, .. } = &link.case;
    let other = rival.as_ref().map(|rival| rival.target.clone()).unwrap_or_default();
    let step = link.bookmark.as_ref().map(|bookmark| match (bookmark.cursor.step, bookmark.cursor.is_decline()) {
        (0, false) => "0, the input".into(),
        (step, false) => format!("{step}, {} at {}", bookmark.pass, bookmark.site),
        (step, true) => format!("{step}, then {} declines at {}", bookmark.pass, bookmark.site),
    });
    let fields = [
        ("passes", link.expanded_pipeline.as_str()),
        ("mtriple", &target.triple),
        ("mcpu", &target.cpu),
        ("mattr", &target.features),
        ("side", link.case.side().map_or("", |side| side.letter())),
        ("against", &link.expanded_rival),
        ("against-mtriple", &other.triple),
        ("against-mcpu", &other.cpu),
        ("against-mattr", &other.features),
        ("function", function.as_deref().unwrap_or_default()),
        ("step", step.as_deref().unwrap_or_default()),
    ];
    // A line break would end the comment.
    let comment = |(name, value): &(&str, &str)| format!("; {name}: {}\n", value.replace(char::is_control, " "));
    fields.iter().filter(|(_, value)| !value.is_empty()).map(comment).collect::<String>() + ir
}
