//! `backedge lesson`: checks what lessons claim.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use backedge_lesson::{Report, audit, read};
use backedge_protocol::LessonError;

use crate::files;

#[derive(clap::Args)]
pub struct Arguments {
    /// The lessons, in Markdown; `-` is the standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let (mut out, mut status) = (io::stdout().lock(), 0);
    for path in &arguments.files {
        let name = files::label(path);
        let placed = |LessonError { line, message }: LessonError| {
            format!("{name}:{line}: error: {}", message.replace(char::is_control, " "))
        };
        match read(&files::read_text(path)?).and_then(|lesson| audit(&lesson, None)) {
            Ok(Report { held, unchecked, faults }) => {
                let wrong = faults.len();
                status = status.max(u8::from(wrong > 0));
                faults.into_iter().try_for_each(|fault| writeln!(out, "{}", placed(fault)))?;
                let about_llvm =
                    if unchecked > 0 { format!(", {unchecked} about LLVM not checked") } else { String::new() };
                writeln!(out, "{name}: {held} true, {wrong} wrong{about_llvm}")?;
            }
            Err(error) => {
                eprintln!("{}", placed(error));
                status = 2;
            }
        }
    }
    Ok(ExitCode::from(status))
}
