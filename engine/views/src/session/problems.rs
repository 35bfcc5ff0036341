//! The engine's errors, as the page shows them.

use backedge_ir::Diagnostic;
use backedge_pipeline::PipelineError;
use backedge_protocol::{Place, Problem, Subject};

/// How many characters of a line are quoted on each side of an error.
const QUOTED: usize = 50;

pub(super) fn in_ir(diagnostic: Diagnostic) -> Problem {
    placed(Subject::Ir, diagnostic)
}

pub(super) fn in_pipeline(text: &str, error: PipelineError) -> Problem {
    placed(Subject::Pipeline, Diagnostic::new(text, error.span, error.message))
}

pub(super) fn no_function() -> Problem {
    let message = "Paste LLVM IR that defines a function, drop a .ll file here, or pick an example.".into();
    Problem { subject: Subject::NoFunction, message, place: None }
}

fn placed(subject: Subject, Diagnostic { line, column, source_line, message, .. }: Diagnostic) -> Problem {
    let offset = column.saturating_sub(1);
    let start = offset.saturating_sub(QUOTED);
    let mut characters = source_line.chars().skip(start);
    let mut before: String = characters.by_ref().take(offset - start).collect();
    let mut after: String = characters.by_ref().take(QUOTED).collect();
    if start > 0 {
        before.insert(0, '…');
    }
    after.extend(characters.next().map(|_| '…'));
    Problem { subject, message, place: Some(Place { line: line as u32, column: column as u32, before, after }) }
}
