//! `backedge link`: makes a permalink, or prints the case inside one.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use backedge_link::{CASE_FILE_ENDING, Caption, MAX_ADDRESS_LENGTH, Permalink};
use backedge_protocol::{Case, View};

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
    /// A title, shown above the graph and in the browser's tab
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// A note, shown under the title as plain text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
    /// Print an <iframe> that shows the link in another page
    #[arg(long)]
    embed: bool,
    /// Print the case inside this link or .backedge file instead; - reads standard input
    #[arg(long, value_name = "URL|FILE", exclusive = true)]
    open: Option<String>,
    #[command(flatten)]
    rival: Rival,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let text = match arguments.open.as_deref() {
        Some(file) if file == "-" || file.ends_with(CASE_FILE_ENDING) => {
            describe(&Permalink::open(&files::read_text(file.as_ref())?)?)
        }
        Some(url) => describe(&Permalink::open(url)?),
        None => make(arguments)?,
    };
    files::write_text("-".as_ref(), &text)?;
    Ok(ExitCode::SUCCESS)
}

fn make(Arguments { job, rival, function, step, base, title, note, embed, .. }: &Arguments) -> Result<String> {
    let within = |option, text: &Option<String>, longest| {
        let text = text.clone().unwrap_or_default();
        ensure!(text.chars().count() <= longest, "{option} is over the limit of {longest} characters");
        Ok(text)
    };
    let caption = Caption {
        title: within("--title", title, Caption::LONGEST_TITLE)?,
        note: within("--note", note, Caption::LONGEST_NOTE)?,
    };
    let link = Permalink { caption, ..to_step(case::of(job, rival, function.as_deref())?, *step)? };
    let url = address(&link, base);
    Ok(if *embed { backedge_link::iframe(&url, &link.caption.title) } else { url } + "\n")
}

/// The link to a step of `case`, on a line.
pub fn url(case: Case, step: Option<u32>, base: &str) -> Result<String> {
    Ok(address(&to_step(case, step)?, base) + "\n")
}

fn to_step(mut case: Case, step: Option<u32>) -> Result<Permalink> {
    let view = if case.rival.is_some() && step.is_none() { View::Comparison } else { View::Graph };
    let (mut session, outcome) = case::run(&case, step)?;
    case.function = Some(outcome.function.clone());
    let bookmark = session.bookmark(step.unwrap_or(outcome.cursor.step));

    let (expanded_pipeline, expanded_rival) = (outcome.expanded_pipeline, outcome.expanded_rival.unwrap_or_default());
    Ok(Permalink { case, expanded_pipeline, expanded_rival, bookmark, view, ..Permalink::default() })
}

fn address(link: &Permalink, base: &str) -> String {
    let fragment = link.fragment();
    if fragment.len() > MAX_ADDRESS_LENGTH {
        eprintln!(
            "backedge: note: the link is over {MAX_ADDRESS_LENGTH} characters; the page also opens it from a .backedge file"
        );
    }
    format!("{}#{fragment}", base.split('#').next().unwrap_or_default())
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
    let note = link.caption.note.lines().map(|line| ("note", line));
    let fields = [("title", &*link.caption.title)].into_iter().chain(note).chain(fields);
    let comment = |(name, value): (&str, &str)| format!("; {name}: {}\n", value.replace(is_unprintable, " "));
    fields.filter(|(_, value)| !value.is_empty()).map(comment).collect::<String>() + ir
}

/// Whether `character` could end a comment, command the terminal, or change the order in which text is shown.
fn is_unprintable(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
