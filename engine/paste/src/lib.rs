//! Finds the LLVM IR in whatever people paste, and says what it repaired.
//!
//! A text is first read as it stands. Only if that fails is it unwrapped, a layer at a time: stray characters, a code
//! fence, a diff or prose, demangled names. Every layer remembers where its text came from, so that notes and errors
//! have the user's own lines and columns. What the IR itself lacks is supplied by [`backedge_ir::read_dump`].

mod characters;
mod demangled;
mod diff;
mod fence;
mod foreign;
mod lines;
mod notes;
mod prose;
mod run_lines;
mod source;
mod wholeness;

use backedge_ir::{Context, Diagnostic, Dump, Module, Repair, read_dump};

pub use self::{
    characters::{clean, with_line_feeds},
    foreign::Foreign,
    notes::Note,
    run_lines::{Offer, offers},
};
use self::{notes::Notes, source::Source};

/// The verified IR of a text.
pub struct Paste {
    /// Of a diff, the side before the change.
    pub module: Module,
    /// Each repair, outermost first.
    pub notes: Vec<Note>,
    /// The IR before and after, if the text is a diff that changes some.
    pub sides: Option<[String; 2]>,
}

/// Why a text gives no IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The IR has an error, at this place in the user's text.
    Error(Diagnostic),
    /// It is something else than textual IR.
    Foreign(Foreign),
}

/// Reads and verifies the IR in `text`.
pub fn read(text: &str) -> Result<Paste, Refusal> {
    backedge_ir::check_size(text).map_err(Refusal::Error)?;
    let text = with_line_feeds(text);
    let whole = Source::new(&text);
    let mut notes = Notes::default();
    if let Some(at) = memchr::memmem::find(text.as_bytes(), "\u{fffd}".as_bytes()) {
        notes.add(&whole, at, "Bytes that are not UTF-8 were read as U+FFFD.");
    }
    let error = match parse(&whole) {
        Ok(parsed) => return finish(&whole, parsed, notes).map_err(Refusal::Error),
        Err(error) => error,
    };
    if let Some(binary) = Foreign::binary(&text) {
        return Err(Refusal::Foreign(binary));
    }
    let source = fence::unwrap(characters::unwrap(whole, &mut notes), &mut notes);
    if diff::is_diff(source.text()) {
        return read_diff(&source, notes).map_err(Refusal::Error);
    }
    let language = Foreign::language(source.text());
    let source = demangled::unwrap(prose::unwrap(source, &mut notes), &mut notes);
    let parsed = if source.is_as_pasted() { Err(error) } else { parse(&source) };
    let paste = parsed.and_then(|parsed| finish(&source, parsed, notes));
    paste.map_err(|error| language.map_or(Refusal::Error(error), Refusal::Foreign))
}

fn parse(source: &Source<'_>) -> Result<(Module, Vec<Repair>), Diagnostic> {
    let mut context = Context::default();
    let Dump { bodies, repairs } = read_dump(&mut context, source.text()).map_err(|error| source.place(error))?;
    Ok((Module { context, bodies }, repairs))
}

fn finish(source: &Source<'_>, parsed: (Module, Vec<Repair>), mut notes: Notes) -> Result<Paste, Diagnostic> {
    let (module, repairs) = parsed;
    if wholeness::is_filtered(&module) {
        notes.add_filtered();
    } else if !source.is_excerpt {
        wholeness::check(source, &module, &repairs)?;
    }
    let module = backedge_verify::verify_read(source.text(), module).map_err(|error| source.place(error))?;
    notes.add_repairs(source, &repairs);
    Ok(Paste { module, notes: notes.into_list(), sides: None })
}

fn read_diff(source: &Source<'_>, mut notes: Notes) -> Result<Paste, Diagnostic> {
    let [before, after] = diff::sides(source, &mut notes)?;
    let read_side = |side, mut notes| {
        let side = demangled::unwrap(side, &mut notes);
        Ok((finish(&side, parse(&side)?, notes)?, side.text().to_owned()))
    };
    let ((before, before_text), (after, after_text)) = (read_side(before, notes.clone())?, read_side(after, notes)?);
    let (mut paste, what) = match (before.module.bodies.is_empty(), after.module.bodies.is_empty()) {
        (true, _) => (after, "Read the lines that this diff adds."),
        (_, true) => (before, "Read the lines that this diff removes."),
        _ if backedge_ir::print(&before.module) == backedge_ir::print(&after.module) => {
            (after, "This diff changes no IR, so its two sides are read as one.")
        }
        _ => {
            let mut notes = before.notes.clone();
            notes.extend(after.notes.into_iter().filter(|note| before.notes.iter().all(|had| had.text != note.text)));
            (Paste { sides: Some([before_text, after_text]), notes, ..before }, "Rebuilt both sides of this diff.")
        }
    };
    paste.notes.insert(0, Note { line: None, text: what.into() });
    Ok(paste)
}
