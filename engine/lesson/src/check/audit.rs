//! Checking a whole lesson.

use backedge_exercises::Exercise;
use backedge_protocol::{Claim, Lesson, LessonError, Problem, Ruling, Specimen};

use super::{Llvm, stage};

/// What came of checking a lesson.
#[derive(Debug, Default)]
pub struct Report {
    /// How many claims hold.
    pub held: usize,
    /// How many are about LLVM, and were not checked.
    pub unchecked: usize,
    /// Each claim that does not hold, each step or name that is not there, and each exercise without an answer.
    pub faults: Vec<LessonError>,
}

/// Checks every paragraph of `lesson`. The error is for IR that cannot be read.
pub fn audit(lesson: &Lesson, llvm: Option<Llvm<'_>>) -> Result<Report, LessonError> {
    let mut report = Report::default();
    for passage in &lesson.passages {
        let (case, cue) = (lesson.case(passage), &passage.cue);
        let staging =
            stage(&case, cue, llvm).map_err(|problem| placed(problem, &lesson.specimens[passage.specimen]))?;
        report.faults.extend(staging.missing.into_iter().map(|message| LessonError { line: cue.line, message }));
        for (line, body) in &passage.exercises {
            let fault = |why| LessonError { line: *line, message: format!("the exercise cannot be set: {why}") };
            report.faults.extend(Exercise::set(body, &case).err().map(fault));
        }
        for (&Claim { line, ref text, .. }, ruling) in cue.claims.iter().zip(staging.rulings) {
            match ruling {
                Ruling::Holds => report.held += 1,
                Ruling::Unchecked => report.unchecked += 1,
                Ruling::Fails(why) => {
                    let message = format!("`{text}` does not hold{}{why}", if why.is_empty() { "" } else { ": " });
                    report.faults.push(LessonError { line, message });
                }
            }
        }
    }
    // A paragraph without a show block repeats what the one before it lacks.
    report.faults.dedup();
    Ok(report)
}

fn placed(Problem { message, place, .. }: Problem, specimen: &Specimen) -> LessonError {
    LessonError { line: specimen.line + place.map_or(0, |place| place.line - 1), message }
}
