//! The replies that reduce a case.

use backedge_protocol::{Aim, Case, ReductionReport, ReproReply, ReproRequest};

use super::{Session, program::Program};
use crate::repro::{Kind, OwnPasses, Reduction, Sighting, Symptom};

/// How many instructions the candidates of one slice may have together. Each counts for some at least.
const SLICE: usize = 600;
const LEAST_WORK: usize = 40;

pub(super) struct Reducing {
    reduction: Reduction<OwnPasses>,
    /// The last best text that was reported.
    reported: String,
}

impl Session {
    pub(super) fn answer_repro(&mut self, request: ReproRequest) -> ReproReply {
        match request {
            ReproRequest::Reduce { case, aim, pass } => {
                ReproReply::Reducing(start(*case, &aim, pass).map(|reduction| {
                    let reported = reduction.reducer().best().text.clone();
                    self.reduction.insert(Reducing { reduction, reported }).report()
                }))
            }
            ReproRequest::Advance => ReproReply::Reducing(
                self.reduction.as_mut().map(Reducing::advance).ok_or("Nothing is being reduced.".into()),
            ),
            ReproRequest::Export { case, cursor, wish, link } => {
                ReproReply::Exported(wish, self.document(&case, cursor, wish, link.as_deref()))
            }
        }
    }
}

fn start(mut case: Case, aim: &Aim, pass: String) -> Result<Reduction<OwnPasses>, String> {
    let program = Program::read(std::mem::take(&mut case.ir)).map_err(|problem| problem.message)?;
    let chosen = program.choose(case.function.as_deref()).ok_or("the module defines no function")?;
    let wanted = Symptom { pass, ..Symptom::new(kind_of(aim), &program.functions[chosen].name) };
    let witness = OwnPasses::new(case);
    let seen = witness.on(&program.module, &wanted)?.into_iter().rfind(|sighting| is_aimed_at(sighting, aim));
    let seen = seen.ok_or("the finding does not come again when the passes run once more")?;
    Reduction::start(witness, program.module, seen.symptom)
}

fn kind_of(aim: &Aim) -> Kind {
    match aim {
        // All bad news about loops is looked for together, and this kind has their trips counted too.
        Aim::Finding(..) => Kind::Broken,
        Aim::Lack { .. } => Kind::Lacks,
        Aim::Entry(cursor) if cursor.is_decline() => Kind::Declined,
        Aim::Entry(_) => Kind::Applied,
        Aim::FailedCheck(_) => Kind::Miscompiled,
        Aim::Parting | Aim::Row { .. } => Kind::Differs,
    }
}

fn is_aimed_at(sighting: &Sighting, aim: &Aim) -> bool {
    match (&sighting.aim, aim) {
        // A whole pass is shown at its last step, with the findings of all.
        (Some(Aim::Finding(step, seen)), Aim::Finding(shown, wanted)) => step <= shown && seen == wanted,
        (seen, _) => seen.as_ref() == Some(aim),
    }
}

impl Reducing {
    fn advance(&mut self) -> ReductionReport {
        let mut work = 0;
        while work < SLICE && !self.reduction.reducer().is_done() {
            work += self.reduction.reducer().best().instructions().max(LEAST_WORK);
            self.reduction.advance();
        }
        self.report()
    }

    fn report(&mut self) -> ReductionReport {
        let Self { reduction, reported } = self;
        let (reducer, sighting) = (reduction.reducer(), reduction.sighting());
        let best = (*reported != reducer.best().text).then(|| {
            reported.clone_from(&reducer.best().text);
            let function = Some(sighting.symptom.function.clone());
            (Box::new(Case { ir: reported.clone(), function, ..reduction.witness().case().clone() }), sighting.cursor)
        });
        ReductionReport {
            finding: sighting.text.clone(),
            activity: (!reducer.is_done()).then(|| reducer.activity().into()),
            instructions: [reduction.input_size(), reducer.best().instructions()].map(|count| count as u32),
            runs: reduction.runs() as u32,
            best,
        }
    }
}
