//! Running what a paragraph shows, and ruling on its claims.

mod audit;
mod landmark;
mod state;

pub use audit::{Report, audit};
use backedge_protocol::{About, Case, Claim, Cue, Drawing, Lens, Problem, Reply, Request, Ruling, Staging};
use backedge_views::{Contender, session::Session};
use landmark::Place;
use state::{Finding, State};

use crate::claim::{self, Fact, Sentence, Statement};

/// Gives the output of real LLVM's `opt` for some arguments and a module, or its complaint.
pub type Llvm<'a> = &'a dyn Fn(&str, &str) -> Result<String, String>;

const NO_STEP: &str = "the step is not there";

/// Finds `cue` in the run of `case`. Without `llvm`, the claims about it stay unchecked.
pub fn stage(case: &Case, cue: &Cue, llvm: Option<Llvm<'_>>) -> Result<Staging, Problem> {
    let mut session = Session::default();
    let outcome = session.run(case.clone(), None)?;
    let timeline = recorded(&mut session).timeline;
    let found = landmark::find(timeline, &cue.landmark);
    let place = found.clone().ok();
    let mut staging = Staging { cursor: place.map(|place| place.cursor), ..Staging::default() };
    staging.missing.extend(found.err());
    let wanted = case.function.as_ref().filter(|&wanted| *wanted != outcome.function);
    staging.missing.extend(wanted.map(|name| format!("there is no function @{name}")));
    if let Some(place) = place {
        let states = place.states().map(|step| State::new(timeline.context, timeline.state(step)));
        let id = |name: &String| states[1].id(name).or_else(|| states[0].id(name));
        staging.select = cue.select.as_ref().and_then(id);
        staging.highlight = cue.highlight.iter().filter_map(id).collect();
        staging.mentions = cue.mentions.iter().filter_map(|name| Some((name.clone(), id(name)?))).collect();
        let absent = cue.select.iter().chain(&cue.highlight).filter(|name| id(name).is_none());
        staging.missing.extend(absent.map(|name| format!("there is no {name} at this step")));
    }
    let mut judge = Judge { case, cue, session, pipeline: outcome.expanded_pipeline, place, llvm };
    staging.rulings = cue.claims.iter().map(|claim| judge.rule(claim)).collect();
    Ok(staging)
}

fn recorded(session: &mut Session) -> Contender<'_> {
    session.recorded().expect("the case has run")
}

struct Judge<'a> {
    case: &'a Case,
    cue: &'a Cue,
    session: Session,
    /// With any preset written out.
    pipeline: String,
    place: Option<Place>,
    llvm: Option<Llvm<'a>>,
}

impl Judge<'_> {
    fn rule(&mut self, claim: &Claim) -> Ruling {
        let finding = match claim.about {
            About::Llvm(_) if self.llvm.is_none() => return Ruling::Unchecked,
            About::Words => self.says(&claim.text),
            _ => claim::parse(&claim.text).and_then(|Sentence { is_denied, statement }| {
                self.find(&claim.about, &statement).map(|(is_so, instead)| (is_so != is_denied, instead))
            }),
        };
        match finding {
            Ok((true, _)) => Ruling::Holds,
            Ok((false, why)) | Err(why) => Ruling::Fails(why),
        }
    }

    fn says(&mut self, text: &str) -> Finding {
        let entry = self.place.ok_or(NO_STEP)?.entry.ok_or("the input is no step")?;
        let Contender { timeline, chronicle, .. } = recorded(&mut self.session);
        let remark = timeline.remark(entry);
        let findings = entry.step.into_iter().flat_map(|step| chronicle.findings(step)).map(|it| it.text.clone());
        let cause = entry.step.is_none().then(|| chronicle.cause(timeline, entry)).flatten().map(|it| it.text);
        let words: Vec<_> = [remark.title, remark.sentence].into_iter().chain(findings).chain(cause).collect();
        let words = words.join(" · ").replace('`', "");
        Ok((words.contains(text), format!("it says: {words}")))
    }

    fn find(&mut self, about: &About, statement: &Statement<'_>) -> Finding {
        match statement {
            Statement::Function(fact) => self.find_fact(about, fact),
            Statement::Steps { pass, site } => {
                let timeline = recorded(&mut self.session).timeline;
                // A loop pass has no run where there is no loop, and an implied pass is not in the text.
                let is_named = self.pipeline.split([',', '(', ')', '<']).any(|word| word == *pass);
                if !is_named && timeline.runs().iter().all(|run| run.pass != *pass) {
                    return Err(format!("the pipeline has no {pass}"));
                }
                Ok((landmark::matching(timeline, false, pass, site).next().is_some(), String::new()))
            }
            Statement::Runs { row, order } => {
                let comparison = self.session.comparison()?;
                let mut rows = comparison.sections.iter().flat_map(|section| &section.rows);
                let [a, b] = &rows.find(|it| it.name == *row).ok_or("the function cannot be run")?.readings;
                // Both have the same number of decimals.
                let [first, second] = [a, b].map(|reading| (reading.text.len(), &reading.text));
                Ok((first.cmp(&second) == *order, format!("A has {} and B has {}", a.text, b.text)))
            }
            Statement::Returns(ending) => {
                let endings = self.endings()?;
                Ok((endings.iter().all(|it| it == ending), format!("it {}", endings[1])))
            }
        }
    }

    fn find_fact(&mut self, about: &About, fact: &Fact<'_>) -> Finding {
        let timeline = recorded(&mut self.session).timeline;
        let states = self.place.map(Place::states).ok_or(NO_STEP);
        let step = match (about, self.llvm) {
            (About::Rival, _) => {
                let mut other = self.case.clone();
                other.rival.as_ref().ok_or("there is no side B")?;
                other.switch_sides();
                return at_end_of(other, fact);
            }
            (About::Llvm(arguments), Some(llvm)) => {
                let (ir, function) = (llvm(arguments, &self.case.ir)?, self.case.function.clone());
                return at_end_of(Case { ir, function, ..Case::default() }, fact);
            }
            (About::Before, _) => states?[0],
            (About::End, _) => timeline.step_count(),
            _ => states?[1],
        };
        State::new(timeline.context, timeline.state(step)).find(fact)
    }

    /// How the Run view's call ends, before and after the step.
    fn endings(&mut self) -> Result<[String; 2], String> {
        let (cursor, trial) = (self.place.ok_or(NO_STEP)?.cursor, self.cue.trial.clone());
        match &self.session.answer(Request::Execute { cursor, trial, moment: 0, lens: Lens::default() }) {
            Reply::Shown(scene) if let Drawing::Execution(execution) = &scene.drawing => {
                Ok(execution.runs.clone()?.results.map(|result| result.ending))
            }
            _ => Err("the function cannot be run".into()),
        }
    }
}

fn at_end_of(case: Case, fact: &Fact<'_>) -> Finding {
    let mut session = Session::default();
    session.run(case, None).map_err(|problem| problem.message)?;
    let timeline = recorded(&mut session).timeline;
    State::new(timeline.context, timeline.output().clone()).find(fact)
}
