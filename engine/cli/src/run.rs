//! `backedge run`: interprets `@main`, or any one function.

use std::{
    collections::BTreeSet,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
    sync::mpsc,
    thread,
    time::Duration,
};

use anyhow::{Result, anyhow, ensure};
use backedge_check::plain_input;
use backedge_interpreter::{Counts, Datum, Ending, Limits, Outcome, Program};
use backedge_ir::{Body, Printer};

use crate::{files, function};

#[derive(clap::Args)]
pub struct Arguments {
    /// The IR to run; `-` is the standard input
    file: PathBuf,
    /// The command line of @main or, with --function, one value for each parameter: 3, 0.5, null, buffer0
    #[arg(allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// Call this function instead of @main, and print what it returns
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Report how many instructions, branches and loads ran, and how often each block did
    #[arg(long)]
    count: bool,
    /// Stop at a misaligned access, or a load that overhangs its object, instead of warning and going on
    #[arg(long)]
    strict: bool,
    /// Stop after about this many instructions
    #[arg(long, default_value_t = Limits::default().fuel)]
    fuel: u64,
}

/// The status of a process that `abort` has ended.
const ABORTED: u8 = 134;
/// How long a run may keep a terminal silent.
const PATIENCE: Duration = Duration::from_secs(3);

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let module = crate::input::runnable(&arguments.file)?.module;
    let (program, limits) =
        (Program::of(&module), Limits { fuel: arguments.fuel, is_lenient: !arguments.strict, ..Limits::default() });
    let body = function::find(&module, arguments.function.as_deref().unwrap_or("main"))?;
    let notice = io::stderr().is_terminal().then(|| explain_wait(arguments.fuel));
    let outcome = if arguments.function.is_some() {
        call(&program, body, &arguments.arguments, limits)?
    } else {
        let name = files::label(&arguments.file);
        let command_line: Vec<&str> = [&name].into_iter().chain(&arguments.arguments).map(String::as_str).collect();
        program.run_main(body.function(), &command_line, limits)
    };
    drop(notice);
    io::stdout().write_all(&outcome.output)?;
    io::stdout().flush()?;
    // A closed standard error is no reason to lose the status.
    io::stderr().write_all(&outcome.error_output).ok();
    for name in outcome.events.iter().map(|event| &event.name).collect::<BTreeSet<_>>() {
        eprintln!("backedge: warning: {name} is not known, so its calls did nothing and their results are made up");
    }
    for lapse in &outcome.lapses {
        eprintln!("backedge: warning: the program {}", program.undefined_text(Some(lapse.place), &lapse.cause));
    }
    let story = format!("{} {}", module.context.global_text(body.function()), outcome.ending_text(&program));
    let status = match &outcome.ending {
        Ending::Returned(_) if arguments.function.is_some() => writeln!(io::stdout(), "{story}").map(|()| 0)?,
        Ending::Returned(Datum::Bits(status)) => status.low_u64() as u8,
        Ending::Returned(Datum::Undef) => 0,
        &Ending::Exited(status) => status as u8,
        ending => {
            let advice = if matches!(ending, Ending::OutOfFuel) { "; --fuel sets the limit" } else { "" };
            eprintln!("backedge: {story}{advice}");
            match ending {
                Ending::Aborted | Ending::Unwound => ABORTED,
                Ending::Returned(_) | Ending::Undefined(_) | Ending::Endless { .. } => 1,
                _ => 3,
            }
        }
    };
    if arguments.count {
        report_counts(&mut io::stderr().lock(), &program, &outcome)?;
    }
    Ok(ExitCode::from(status))
}

/// Says what is going on, unless the result is dropped soon.
fn explain_wait(fuel: u64) -> mpsc::Sender<()> {
    let (running, end) = mpsc::channel();
    thread::spawn(move || {
        if end.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
            eprintln!("backedge: still running; its output comes when it ends, or is stopped at --fuel={fuel}");
        }
    });
    running
}

fn call(program: &Program<'_>, body: &Body, words: &[String], limits: Limits) -> Result<Outcome> {
    let name = program.context.global_text(body.function());
    let mut input =
        plain_input(program, body.function()).map_err(|what| anyhow!("cannot call {name}: {what} is not supported"))?;
    ensure!(words.len() == body.args().len(), "{name} takes {} arguments, not {}", body.args().len(), words.len());
    for (index, (arg, word)) in body.args().zip(words).enumerate() {
        let value = program.parse_argument(body[arg].ty, word);
        input.arguments[index] = value.map_err(|error| anyhow!("argument {} of {name}: {error}", index + 1))?;
    }
    Ok(program.run(body.function(), &input, limits, None))
}

fn report_counts(out: &mut impl Write, program: &Program<'_>, outcome: &Outcome) -> io::Result<()> {
    let Counts { instructions, branches, conditional_branches, loads, stores } = outcome.counts;
    writeln!(
        out,
        "{instructions} instructions, {branches} branches ({conditional_branches} conditional), {loads} loads, {stores} stores"
    )?;
    for profile in &outcome.profiles {
        let printer =
            Printer::new(program.context, program.body(profile.function).expect("a function that ran has a body"));
        writeln!(out, "{}", program.context.global_text(profile.function))?;
        for &(block, count) in &profile.blocks {
            writeln!(out, "{count:>12}  {}", printer.value(block))?;
        }
    }
    Ok(())
}
