//! `backedge exercise`: prints a random exercise for a worksheet, or marks an answer to it.

use std::{fmt::Write, path::PathBuf, process::ExitCode};

use anyhow::{Context, Result, anyhow};
use backedge_exercises::Exercise;
use backedge_protocol::{Attempt, Board, Case, ExerciseKind, HIGHEST_LEVEL, Note, Wish, pipeline_text};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::files;

#[derive(clap::Args)]
pub struct Arguments {
    /// What to ask
    #[arg(value_parser = kinds())]
    kind: ExerciseKind,
    /// How hard it is
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i64::from(HIGHEST_LEVEL)))]
    level: u32,
    /// Which exercise; the page's Practice view sets the same one
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Add an answer, with the reasons
    #[arg(long, conflicts_with = "answer")]
    solution: bool,
    /// Only mark this answer: blocks (%A), edges (%A->%B), moves or passes, with commas between, or a number
    #[arg(long, value_name = "ANSWER")]
    answer: Option<String>,
    /// Also write the graphs, as PREFIX-1.svg, PREFIX-2.svg and so on
    #[arg(long, value_name = "PREFIX")]
    figures: Option<String>,
}

fn kinds() -> impl TypedValueParser<Value = ExerciseKind> {
    let words = ExerciseKind::ALL.map(|(_, word, title)| PossibleValue::new(word).help(title));
    PossibleValuesParser::new(words).try_map(|word| ExerciseKind::named(&word).context("no such exercise"))
}

pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let Arguments { kind, level, seed, .. } = *arguments;
    let exercise = Exercise::set(&kind.random(level, seed), &Case::default()).map_err(|why| anyhow!(why))?;
    let (board, mut text) = (exercise.board(&Attempt::default()), String::new());
    for (prefix, (number, figure)) in arguments.figures.iter().cycle().zip((1..).zip(&board.figures)) {
        files::write_text(&PathBuf::from(format!("{prefix}-{number}.svg")), &figure.svg)?;
    }
    let mut is_right = true;
    if let Some(answer) = &arguments.answer {
        let answer: Vec<_> = pipeline_text::entries(answer).into_iter().map(Into::into).collect();
        let marking = exercise.mark(&answer);
        is_right = marking.is_right;
        writeln!(text, "{}", if is_right { "Right." } else { "Not yet." })?;
        write_notes(&mut text, &marking.notes)?;
    } else {
        writeln!(text, "{} (level {level}, seed {seed})\n", kind.title())?;
        write_question(&mut text, &board)?;
    }
    if arguments.solution {
        let solved = exercise.board(&Attempt { wish: Wish::Reveal, ..Attempt::default() });
        writeln!(text, "\nAnswer: {}", solved.answer.join(","))?;
        write_notes(&mut text, &solved.marking.unwrap_or_default().notes)?;
    }
    files::write_text("-".as_ref(), &text)?;
    Ok(ExitCode::from(u8::from(!is_right)))
}

fn write_question(text: &mut String, board: &Board) -> std::fmt::Result {
    writeln!(text, "{}\n{}\n", board.question, board.reminder)?;
    match board.kind {
        // The step may come after others, so the input would mislead.
        ExerciseKind::NextGraph => {
            return board.figures.iter().try_for_each(|figure| writeln!(text, "{}: {}", figure.caption, figure.text));
        }
        ExerciseKind::PassOrder => writeln!(text, "Passes: {}\n", board.answer.join(","))?,
        ExerciseKind::LostHint => {
            writeln!(text, "Pipeline: {}", board.case.pipeline)?;
            board.choices.iter().try_for_each(|choice| writeln!(text, "  {}", choice.label))?;
            writeln!(text)?;
        }
        _ => {}
    }
    text.write_str(&board.case.ir)
}

fn write_notes(text: &mut String, notes: &[Note]) -> std::fmt::Result {
    notes.iter().try_for_each(|note| writeln!(text, "  {:<7}{}", note.judgement.word(), note.text))
}
