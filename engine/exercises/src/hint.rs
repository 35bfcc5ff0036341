//! Find the step that lost the hint, from the graphs alone: the steps' sentences and findings would tell.

use backedge_analysis::{LoopHint, loop_hint, stranded_hints};
use backedge_protocol::{Attempt, Board, Choice, Figure, Finding, Judgement, Note};
use backedge_timeline::{Recording, Remark};
use backedge_views::{Chronicle, Detail, only_timeline};

use crate::{
    Task,
    facts::{Facts, figures},
    note, one_of,
    subject::Subject,
};

const MOST_STEPS: usize = 40;

pub(crate) struct LostHint {
    recording: Recording,
    /// The first step that leaves a loop without its hint.
    culprit: usize,
    finding: Finding,
}

impl LostHint {
    pub fn set(subject: &Subject) -> Result<Self, String> {
        let recording = subject.record(&subject.pipeline);
        let timeline = only_timeline(&recording);
        if timeline.step_count() > MOST_STEPS {
            return Err(format!("the pipeline takes {} steps, over the limit of {MOST_STEPS}", timeline.step_count()));
        }
        let chronicle = Chronicle::complete(timeline);
        let mishap = |step| Some((step, chronicle.findings(step).iter().find(|it| it.mishap.is_some())?.clone()));
        let (culprit, finding) =
            (1..=timeline.step_count()).find_map(mishap).ok_or("no step of the pipeline loses a hint")?;
        Ok(Self { recording, culprit, finding })
    }

    /// Where the hints are after `step`.
    fn whereabouts(&self, step: usize) -> String {
        let body = only_timeline(&self.recording).state(step);
        let facts = Facts::new(self.recording.context(), &body);
        let on_latches = facts.loops().filter_map(|of| {
            let (header, latches) = (facts.name(of.header), facts.forest.back_edges(&body, of).map(|edge| edge.from));
            match loop_hint(facts.context, &body, &facts.forest, of) {
                LoopHint::None => None,
                LoopHint::Whole(_) => {
                    Some(format!("the loop at {header} has its hint on every latch: {}", facts.names(latches)))
                }
                LoopHint::Partial(_) => Some(format!("only some latches of the loop at {header} carry a hint")),
            }
        });
        let stranded = stranded_hints(facts.context, &body, &facts.dominators).into_iter();
        let stranded = stranded.map(|(block, _)| format!("{} carries a hint but is no latch", facts.name(block)));
        let clauses: Vec<_> = on_latches.chain(stranded).collect();
        if clauses.is_empty() { "no branch carries a hint".into() } else { clauses.join(", and ") }
    }

    fn step_count(&self) -> usize {
        only_timeline(&self.recording).step_count()
    }
}

impl Task for LostHint {
    fn question(&self) -> String {
        "Look through the steps. Which is the first that leaves a loop without its hint?".into()
    }

    fn reminder(&self) -> &'static str {
        "A loop has a hint only while every one of its latches carries the same !llvm.loop node. On any other branch, no pass reads it."
    }

    fn solution(&self) -> Vec<String> {
        vec![self.culprit.to_string()]
    }

    fn notes(&self, answer: &[String]) -> Vec<Note> {
        let judge = |step: usize| {
            let Finding { header, text, .. } = &self.finding;
            let (judgement, text) = match step.cmp(&self.culprit) {
                std::cmp::Ordering::Less => {
                    (Judgement::Wrong, format!("Step {step} is too early: after it, {}.", self.whereabouts(step)))
                }
                std::cmp::Ordering::Greater => (
                    Judgement::Wrong,
                    format!(
                        "Step {step} is too late: an earlier one did the harm. Before it, {}.",
                        self.whereabouts(step - 1)
                    ),
                ),
                std::cmp::Ordering::Equal => (
                    Judgement::Right,
                    format!(
                        "Step {step} is the one. For the loop at {header}: {text}. After it, {}.",
                        self.whereabouts(step)
                    ),
                ),
            };
            note(judgement, Some(&step.to_string()), text)
        };
        vec![one_of(self.step_count(), "step", answer).map_or_else(|complaint| complaint, judge)]
    }

    fn draw(&self, board: &mut Board, attempt: &Attempt) {
        let timeline = only_timeline(&self.recording);
        let remark = |step| timeline.remark(timeline.entry_of_step(step));
        let choice = |step: usize| {
            let Remark { pass, title, .. } = remark(step);
            let pass = if step > 1 && remark(step - 1).pass == pass { String::new() } else { format!("`{pass}`: ") };
            Choice { value: step.to_string(), label: format!("{step}. {pass}{title}"), element: None }
        };
        board.choices = (1..=self.step_count()).map(choice).collect();
        board.has_code = true;
        let detail = if attempt.shows_code { Detail::Code } else { Detail::Hints };
        let Ok(step) = one_of(self.step_count(), "step", &board.answer) else {
            return board.figures.push(Facts::new(timeline.context, &timeline.state(0)).figure("The input", detail));
        };
        let captioned = |(figure, side)| Figure { caption: format!("{side} step {step}"), ..figure };
        board
            .figures
            .extend(figures(&timeline.frame(step), detail).into_iter().zip(["Before", "After"]).map(captioned));
    }

    fn suits(&self, level: u32) -> bool {
        let steps = [3..=4, 5..=7, 8..=11][level as usize - 1].clone();
        steps.contains(&self.step_count()) && self.culprit > 1
    }
}
