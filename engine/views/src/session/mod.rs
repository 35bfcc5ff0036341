//! The worker's side of the conversation with the page. It needs no browser, so the command line uses it too.

mod behaviour;
#[cfg(test)]
mod behaviour_tests;
mod bookmarks;
mod catalog;
mod documents;
mod exploring;
#[cfg(test)]
mod exploring_tests;
mod export;
mod isolate;
mod log_mode;
mod offers;
mod outline;
mod pasting;
mod problems;
mod program;
mod repro;
mod rivalry;
mod run;
mod step_list;
#[cfg(test)]
mod tests;

use backedge_pipeline::Pipeline;
use backedge_protocol::{Bookmark, Case, Comparison, Cursor, Drawing, Outcome, Problem, Reply, Request, View};

pub use catalog::catalog;
pub(crate) use isolate::{isolate, printed_alone};
pub use pasting::{changes, lacks_x86};
use program::Program;
pub use program::{default_function, function_name};
use rivalry::Rivalry;
use run::Run;

/// The last case that ran.
#[derive(Default)]
pub struct Session {
    /// Outlives a run, so that another pipeline, target or function does not read the IR again.
    program: Option<Program>,
    run: Option<Run>,
    rivalry: Option<Rivalry>,
    shelf: log_mode::Shelf,
    reduction: Option<repro::Reducing>,
}

impl Session {
    /// Meets `request`, or says why not.
    pub fn answer(&mut self, request: Request) -> Reply {
        let reply = match (request, &self.program, &mut self.run) {
            (Request::Run { case, bookmark }, ..) => self.run(*case, bookmark.as_deref()).map(Reply::Ran),
            (Request::Show { cursor, view, lens }, Some(program), Some(run)) => {
                let drawing = (view == View::Comparison)
                    .then(|| Drawing::Comparison(comparison(&mut self.rivalry, program, run).map(Box::new)));
                Ok(Reply::Shown(run.scene(cursor, view, &lens, drawing).into()))
            }
            (Request::Export { cursor, lens, export }, _, Some(run)) => Ok(run.export(cursor, &lens, export)),
            (Request::Examine(cursor), _, Some(run)) => Ok(Reply::Examined(run.examine(cursor))),
            (Request::Execute { cursor, trial, moment, lens }, Some(program), Some(run)) => {
                Ok(Reply::Shown(run.execute(&program.module.bodies, cursor, &trial, moment, &lens).into()))
            }
            (Request::Check(cursor), Some(program), Some(run)) => {
                Ok(Reply::Checked(run.check(&program.module.bodies, cursor)))
            }
            (Request::Rows(range), _, Some(run)) => Ok(Reply::Rows(run.rows(range))),
            (Request::Explore(question), Some(program), Some(run)) => {
                Ok(Reply::Explored(run.explore(&program.text, &program.module.bodies, question).into()))
            }
            (Request::RemoveOptnone, Some(program), _) => {
                Ok(Reply::WithoutOptnone(backedge_ir::remove_optnone(&program.text)))
            }
            (Request::Isolate, Some(program), Some(run)) => {
                isolate::isolate(&program.module, run.timeline().function()).map(Reply::Isolated)
            }
            (Request::Repro(request), ..) => Ok(Reply::Repro(self.answer_repro(request).into())),
            (Request::Log(request), ..) => self.answer_log(request).map(Reply::Log),
            _ => Err(problems::no_function()),
        };
        reply.unwrap_or_else(Reply::Refused)
    }

    /// Records the chosen function of `case`, and looks for `bookmark` among its steps.
    pub fn run(&mut self, mut case: Case, bookmark: Option<&Bookmark>) -> Result<Outcome, Problem> {
        self.run = None;
        if backedge_protocol::is_log(&case.ir) {
            return self.run_log_text(case.ir, case.function.as_deref(), bookmark);
        }
        self.shelf = Default::default();
        let program = match self.program.take().filter(|program| program.text == case.ir) {
            Some(program) => self.program.insert(program),
            None => self.program.insert(Program::read(std::mem::take(&mut case.ir))?),
        };
        let pipeline = Pipeline::parse(&case.pipeline).map_err(|error| problems::in_pipeline(&case.pipeline, error))?;
        let chosen = program.choose(case.function.as_deref()).ok_or_else(problems::no_function)?;
        let mut paste = program.pasted.report(&case);
        if let Some(sides) = program.pasted.sides.clone().filter(|_| case.pipeline.trim().is_empty()) {
            let module_target = program.target_in_words(chosen);
            return Ok(Outcome { module_target, ..self.run_diff(&sides, paste, case.function, bookmark)? });
        }
        // Passes need the whole function.
        let is_whole = !program.module.bodies[chosen].is_fragment();
        let none = Pipeline::default();
        self.rivalry = Rivalry::of(&case, &pipeline, chosen).filter(|_| is_whole);
        let run = self.run.insert(Run::new(program, chosen, case.target, if is_whole { &pipeline } else { &none }));
        paste.wants_x86 = lacks_x86(&pipeline, run.timeline().context, run.timeline().function());
        run.exploring.workbench = is_whole.then(|| offers::Workbench::new(case.pipeline, pipeline.clone()));
        let (cursor, found) = run.find(bookmark);
        Ok(Outcome {
            log: None,
            functions: program.functions.clone(),
            function: program.functions[chosen].name.clone(),
            paste: paste.into(),
            optnone: program.is_optnone(chosen),
            is_fragment: !is_whole,
            expanded_pipeline: format!("{pipeline:#}"),
            expanded_rival: self.rivalry.as_ref().and_then(Rivalry::expanded_pipeline),
            skipped: pipeline.skipped().into_iter().map(Into::into).collect(),
            module_target: program.target_in_words(chosen),
            steps: run.timeline().step_count() as u32,
            cursor,
            found,
            cut_short: run.cut_short(),
        })
    }

    /// The last run, with its loops examined to the end.
    pub fn recorded(&mut self) -> Option<crate::Contender<'_>> {
        Some(self.run.as_mut()?.contender(String::new()))
    }

    /// The last run beside its rival, or why there is no such comparison.
    pub fn comparison(&mut self) -> Result<Comparison, String> {
        let (program, run) = self.program.as_ref().zip(self.run.as_mut()).ok_or("No case has run.")?;
        comparison(&mut self.rivalry, program, run)
    }

    /// The bookmark of a step of the last run, if there is such a step.
    pub fn bookmark(&mut self, step: u32) -> Option<Bookmark> {
        let run = self.run.as_mut().filter(|run| step as usize <= run.timeline().step_count())?;
        Some(run.bookmark(Cursor::at_step(step)))
    }
}

fn comparison(rivalry: &mut Option<Rivalry>, program: &Program, run: &mut Run) -> Result<Comparison, String> {
    rivalry.as_mut().ok_or("There is no second pipeline or target to compare with.")?.comparison(program, run)
}
