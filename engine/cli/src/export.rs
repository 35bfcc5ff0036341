//! `backedge export`: a case as what a bug report or a patch needs.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, anyhow, ensure};
use backedge_link::{MAX_ADDRESS_LENGTH, compiler_explorer_link};
use backedge_protocol::{Cursor, ExportForm, ExportWish};

use crate::{
    case::{self, Input, Rival},
    files,
    job::Job,
    link,
};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    job: Job,
    /// What to write
    #[arg(long = "as", value_enum, value_name = "FORM")]
    form: Form,
    /// The function whose steps count, and with what it calls the only one exported [default: one with a loop, and all]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The step, 0 for the input [default: the last for ir, or else the first that harms a loop]
    #[arg(long, value_name = "N")]
    step: Option<u32>,
    /// Export only the step's pass, with the IR that it was given as the input
    #[arg(long)]
    pass_only: bool,
    /// Where the playground is served, for markdown and case
    #[arg(long, value_name = "URL", default_value = link::LOCAL_BASE)]
    base: String,
    /// Where to write
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    rival: Rival,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Form {
    /// The module after the step
    Ir,
    /// A test with RUN and CHECK lines
    Lit,
    /// The matching command for LLVM's opt
    Opt,
    /// A link to Compiler Explorer; following it sends the IR there
    CompilerExplorer,
    /// The text of an issue
    Markdown,
    /// A .backedge file, which the page opens whatever its size
    Case,
}

pub fn run(Arguments { job, form, function, step, pass_only, base, output, rival }: &Arguments) -> Result<ExitCode> {
    let Input { case, is_as_written, .. } = case::read(job, rival, function.as_deref())?;
    let (mut session, outcome) = case::run(&case, *step)?;
    let step = match (*step, form, pass_only) {
        (Some(step), ..) => step,
        (None, Form::Ir | Form::Lit | Form::Opt | Form::CompilerExplorer, false) => outcome.steps,
        (None, ..) => session.first_harm().unwrap_or(outcome.cursor.step),
    };
    let url = || link::url(case.clone(), Some(step), base);
    let (form, url) = match form {
        Form::Ir => (ExportForm::Ir, None),
        Form::Lit => (ExportForm::LitTest, None),
        Form::Opt => (ExportForm::OptCommand, None),
        Form::CompilerExplorer => (ExportForm::CompilerExplorer, None),
        Form::Markdown => (ExportForm::Markdown, Some(url()?).filter(|url| url.len() <= MAX_ADDRESS_LENGTH)),
        Form::Case => {
            ensure!(!pass_only, "a case file holds the whole pipeline, so it cannot be --pass-only");
            return files::write_text(output, &url()?).map(|()| ExitCode::SUCCESS);
        }
    };
    let wish = ExportWish { form, pass_only: *pass_only };
    let mut document =
        session.document(&case, Cursor::at_step(step), wish, url.as_deref()).map_err(|why| anyhow!(why))?;
    if form == ExportForm::CompilerExplorer {
        document = compiler_explorer_link(document);
        document.notes.push("Following the link sends the IR to godbolt.org.".into());
    } else if form == ExportForm::OptCommand {
        if let Some(file) = job.file.to_str().filter(|_| !pass_only && is_as_written) {
            let file = backedge_views::repro::shell_word(file);
            document.text = document.opt_options.iter().map(|options| format!("opt -S {options} {file}\n")).collect();
        } else {
            let options = if *pass_only { "--as ir" } else { "--as ir --step 0" };
            document
                .notes
                .push(format!("opt cannot take your file as it stands; `{options}` writes the one to give it."));
        }
    }
    document.notes.iter().for_each(|note| eprintln!("backedge: note: {note}"));
    files::write_text(output, &document.text)?;
    Ok(ExitCode::SUCCESS)
}
