//! Checks that each step of a recording kept the function's behaviour, a slice at a time.

use backedge_check::{Cause, Counterexample, Verdict};
use backedge_interpreter::Input;
use backedge_ir::Body;
use backedge_protocol::{Behaviour, CheckReport, Difference, StepVerdict, Tally};
use backedge_timeline::Timeline;

use crate::inquiry::{Inquiry, Scouts};

/// The verdicts on one function's steps. They do not depend on the slices, or on the order of the checks.
///
/// Every method must be given the same timeline, and as `module` the bodies that the function may call.
pub struct Referee {
    /// For each step from 1.
    verdicts: Vec<Option<StepVerdict>>,
    tally: Tally,
    /// Every step before this one has a verdict.
    first_open: usize,
    under_way: Option<Inquiry>,
    scouts: Scouts,
    pub(crate) reviewer: Option<Reviewer>,
}

/// Has a say in the verdicts on steps whose states are not all that the pass saw.
pub(crate) struct Reviewer {
    /// The verdict on a step whose states cannot be run.
    pub obstacle: Box<Obstacle>,
    /// The last word on a step that seems to have changed behaviour.
    pub appeal: Box<dyn Fn(usize, StepVerdict) -> StepVerdict>,
}

type Obstacle = dyn Fn(usize, &[Body; 2]) -> Option<StepVerdict>;

impl Referee {
    /// Has checked nothing yet.
    pub fn new(timeline: Timeline<'_>) -> Self {
        Self {
            verdicts: vec![None; timeline.step_count()],
            tally: Tally::default(),
            first_open: 1,
            under_way: None,
            scouts: Scouts::default(),
            reviewer: None,
        }
    }

    /// Checks every step.
    pub fn complete(timeline: Timeline<'_>, module: &[Body]) -> Self {
        let mut referee = Self::new(timeline);
        while referee.steps_left() > 0 {
            referee.advance(timeline, module, None, u64::MAX);
        }
        referee
    }

    /// Spends about `fuel` instructions on one step: on `urgent` if it has no verdict, or else the first without one.
    pub fn advance(&mut self, timeline: Timeline<'_>, module: &[Body], urgent: Option<usize>, fuel: u64) {
        while self.verdict(self.first_open).is_some() {
            self.first_open += 1;
        }
        let is_open = |&step: &usize| self.slot(step).is_some_and(Option::is_none);
        let Some(step) = urgent.into_iter().chain([self.first_open]).find(is_open) else { return };
        let reviewer = self.reviewer.as_ref();
        let mut work =
            self.under_way.take().filter(|work| work.step == step).unwrap_or_else(|| Inquiry::new(timeline, step));
        if let Some(verdict) = reviewer.filter(|_| !work.has_begun()).and_then(|it| (it.obstacle)(step, &work.states)) {
            return self.settle(step, verdict);
        }
        match work.advance(timeline, module, &mut self.scouts, fuel) {
            Some(verdict) => match (reviewer, in_words(verdict)) {
                (Some(it), verdict) if verdict.behaviour == Behaviour::Changed => {
                    self.settle(step, (it.appeal)(step, verdict))
                }
                (_, verdict) => self.settle(step, verdict),
            },
            None => self.under_way = Some(work),
        }
    }

    fn settle(&mut self, step: usize, verdict: StepVerdict) {
        self.tally.add(step as u32, verdict.behaviour);
        self.verdicts[step - 1] = Some(verdict);
    }

    /// `None` if there is no such step, or it has not been checked.
    pub fn verdict(&self, step: usize) -> Option<&StepVerdict> {
        self.slot(step)?.as_ref()
    }

    /// What is known so far, as seen from `step`.
    pub fn report(&self, step: Option<usize>) -> CheckReport {
        CheckReport {
            step: step.map(|step| step as u32),
            verdict: step.and_then(|step| self.verdict(step).cloned()),
            tally: self.tally.clone(),
            steps_left: self.steps_left(),
        }
    }

    fn slot(&self, step: usize) -> Option<&Option<StepVerdict>> {
        self.verdicts.get(step.checked_sub(1)?)
    }

    fn steps_left(&self) -> u32 {
        self.verdicts.len() as u32 - self.tally.total()
    }
}

/// The input behind the verdict on `step`. It is found again, since keeping one for every step would take much room.
pub(crate) fn telling_input(timeline: Timeline<'_>, module: &[Body], step: usize) -> Option<Input> {
    let mut inquiry = (1..=timeline.step_count()).contains(&step).then(|| Inquiry::new(timeline, step))?;
    let mut scouts = Scouts::default();
    match std::iter::repeat_with(|| inquiry.advance(timeline, module, &mut scouts, u64::MAX)).flatten().next()? {
        Verdict::Agreed { example, .. } => Some(*example),
        Verdict::Counterexample(difference) | Verdict::Inconclusive(Cause::Excused { difference, .. }) => {
            Some(difference.input)
        }
        Verdict::Inconclusive(_) => None,
    }
}

pub(crate) fn in_words(verdict: Verdict) -> StepVerdict {
    let (behaviour, text, difference) = match verdict {
        Verdict::Agreed { inputs, reached, changed, .. } => {
            let plural = if inputs == 1 { "" } else { "s" };
            let reach = (reached < changed).then(|| format!(", reaching {reached} of {changed} changed blocks"));
            let reach = reach.unwrap_or_default();
            (Behaviour::Same, format!("same behaviour on {inputs} input{plural}{reach} (tested, not proved)"), None)
        }
        Verdict::Counterexample(difference) => (Behaviour::Changed, "behaviour changed".into(), Some(difference)),
        Verdict::Inconclusive(Cause::Excused { difference, excuse }) => (
            Behaviour::Inconclusive,
            format!("check inconclusive: the versions differ, but {excuse}"),
            Some(difference),
        ),
        Verdict::Inconclusive(cause) => (Behaviour::Inconclusive, format!("check inconclusive: {cause}"), None),
    };
    let difference = difference.map(|difference| {
        let Counterexample { call, given, before, after, .. } = *difference;
        Difference { call, given, before, after }
    });
    StepVerdict { behaviour, text, difference }
}
