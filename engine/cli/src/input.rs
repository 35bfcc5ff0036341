//! From a file to a module. What is repaired on the way goes to standard error.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use backedge_ir::Module;
use backedge_link::Permalink;
use backedge_paste::{Note, Offer, Paste, Refusal};

use crate::files;

/// How the input is read.
#[derive(clap::Args, Default)]
pub struct Reading {
    /// Repair nothing: refuse what opt refuses
    #[arg(long)]
    strict_input: bool,
    /// The side of a diff to run the passes on [default: before]
    #[arg(long, value_enum)]
    pub side: Option<Side>,
}

/// One of the two texts that a diff compares.
#[derive(clap::ValueEnum, Clone, Copy)]
pub enum Side {
    Before,
    After,
}

impl Reading {
    /// The verified IR in `text`, which came from `path`. Of a diff, the module is the chosen side.
    pub fn parse(&self, path: &Path, text: &str) -> Result<Paste> {
        if self.strict_input {
            let module = backedge_verify::read_verified(text).map_err(|error| refusal(path, Refusal::Error(error)))?;
            return Ok(Paste { module, notes: Vec::new(), sides: None });
        }
        let label = files::label(path);
        ensure!(!backedge_protocol::is_log(text), "{label} is a log of passes; `backedge log` reads those");
        let mut paste = backedge_paste::read(text).map_err(|error| match Permalink::open(text) {
            Ok(_) => anyhow!("{label} holds a link; `backedge link --open` prints the IR in it"),
            Err(_) => refusal(path, error),
        })?;
        if let (Some([_, after]), Some(Side::After)) = (&paste.sides, self.side) {
            paste.module = backedge_paste::read(after).map_err(|error| refusal(path, error))?.module;
        }
        paste.notes.iter().for_each(|Note { line, text }| note(path, *line, text));
        Ok(paste)
    }
}

/// The module in `path`, for a command that runs it.
pub fn runnable(path: &Path) -> Result<Paste> {
    let paste = Reading::default().parse(path, &files::read_text(path)?)?;
    ensure!(!is_fragment(&paste.module), "{} holds only part of a function, which cannot run", files::label(path));
    Ok(paste)
}

pub fn is_fragment(module: &Module) -> bool {
    module.bodies.iter().any(|body| body.is_fragment())
}

/// Gives the options for each of the `RUN` lines in `text`.
pub fn note_offers(path: &Path, text: &str) {
    for Offer { line, pipeline, triple, cpu, features, left_out } in backedge_paste::offers(text) {
        let options = [("passes", pipeline), ("mtriple", triple), ("mcpu", cpu), ("mattr", features)];
        let options = options.iter().filter(|(_, value)| !value.is_empty());
        let options: String =
            options.filter_map(|(name, value)| Some(format!(" -{name}={}", shlex::try_quote(value).ok()?))).collect();
        if !options.is_empty() {
            note(path, Some(line), &format!("To follow this RUN line, add{options}"));
        }
        if !left_out.is_empty() {
            note(path, Some(line), &format!("Backedge does not have this RUN line's {}", left_out.join(" ")));
        }
    }
}

pub fn note(path: &Path, line: Option<usize>, text: &str) {
    let line = line.map_or(String::new(), |line| format!(":{line}"));
    // The text quotes the user's, whose control characters would command the terminal.
    let text = text.replace(char::is_control, " ");
    eprintln!("backedge: {}{line}: note: {text}", files::label(path));
}

fn refusal(path: &Path, refusal: Refusal) -> anyhow::Error {
    match refusal {
        Refusal::Error(diagnostic) => anyhow!("{}:{diagnostic}", files::label(path)),
        Refusal::Foreign(foreign) => {
            anyhow!("{}: {}", files::label(path), foreign.advice(path.to_str().filter(|&path| path != "-")))
        }
    }
}
