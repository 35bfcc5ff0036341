//! One call of the function before and after a step: its results, its cost, and its path block by block.

mod alignment;
mod inputs;
mod visit;

use std::cmp::Ordering;

use backedge_check::{Side, Step};
use backedge_interpreter::{Input, Limits, Outcome, Walk};
use backedge_ir::{Body, Printer};
use backedge_protocol::{Effect, Execution, Lens, Measure, Reading, RunResult, Runs, Trial, WalkWindow};
use backedge_timeline::{Frame, Timeline};

use crate::{
    cost::{Cost, has_ended},
    picture::{Easel, Trail},
};
use alignment::Moment;
use inputs::Inputs;

/// Setting `calls` has reads from the surroundings recorded, and gives the same surroundings as in the step check.
const LIMITS: Limits = Limits { fuel: 5_000_000, memory: 64 << 20, calls: Some(u32::MAX), is_lenient: false };
const MOST_VISITS: usize = 2000;
/// The columns of the walk that are shown at once.
const WINDOW: usize = 9;
const MOST_CLAUSES: usize = 6;
const MOST_OUTPUT_BYTES: usize = 16 << 10;

/// Runs the steps of one timeline. It keeps the last runs, so that walking through them runs nothing.
#[derive(Default)]
pub(crate) struct Runner {
    inputs: Inputs,
    last: Option<Ran>,
}

struct Ran {
    /// The steps after which the two versions stand.
    states: [usize; 2],
    input: Input,
    walks: [Walk; 2],
    moments: Vec<Moment>,
}

/// What to show.
pub(crate) struct Wish<'a> {
    pub frame: &'a Frame<'a>,
    /// The steps after which the frame's two bodies stand.
    pub states: [usize; 2],
    pub trial: &'a Trial,
    pub moment: usize,
    pub lens: &'a Lens,
}

impl Runner {
    /// `module` has the bodies that the function may call.
    pub fn execute(
        &mut self,
        timeline: Timeline<'_>,
        module: &[Body],
        wish: &Wish<'_>,
        easel: &mut Easel,
    ) -> Execution {
        let Wish { frame, states, trial, moment, lens } = *wish;
        let step = Step::new(frame.context, &frame.before, &frame.after, module);
        let sides = step.sides();
        let function = frame.context.global_text(timeline.function());
        let (parameters, input) = match self.inputs.generate(timeline, module, trial.source) {
            Ok(generated) => inputs::with_arguments(sides[0].program, &frame.before, generated, &trial.arguments),
            Err(what) => (Vec::new(), Err(format!("{function} cannot be run: {what} is not supported."))),
        };
        let input = match input {
            Ok(input) => input,
            Err(problem) => return Execution { parameters, picture: easel.draw(frame, lens), runs: Err(problem) },
        };
        let kept = self.last.take().filter(|ran| ran.states == states && ran.input == input);
        let ran = self.last.insert(kept.unwrap_or_else(|| Ran::new(sides, states, input)));
        let moment = moment.min(ran.moments.len().saturating_sub(1));
        let trails = [0, 1].map(|side| ran.trail(side, sides[side], moment));
        let picture = easel.draw_with_heat(frame, lens, &trails, moment > 0);
        Execution { parameters, picture, runs: Ok(ran.describe(sides, moment)) }
    }
}

impl Ran {
    fn new(sides: [Side<'_>; 2], states: [usize; 2], input: Input) -> Self {
        let walks = sides.map(|side| side.program.walk(side.function, &input, LIMITS, MOST_VISITS));
        let moments = alignment::align(&walks, sides[0].function);
        Self { states, input, walks, moments }
    }

    fn visit_at(&self, index: usize, moment: usize) -> Option<usize> {
        self.moments.get(moment)?[index]
    }

    fn trail(&self, index: usize, side: Side<'_>, moment: usize) -> Trail<'_> {
        let walk = &self.walks[index];
        let visit = self.visit_at(index, moment).map(|visit| &walk.visits[visit]);
        Trail { profile: walk.outcome.profile(side.function), visit }
    }

    fn describe(&self, sides: [Side<'_>; 2], moment: usize) -> Runs {
        let outcomes = self.walks.each_ref().map(|walk| &walk.outcome);
        let mut costs = [Cost::default(); 2];
        for ((cost, side), outcome) in costs.iter_mut().zip(sides).zip(outcomes) {
            cost.add(side.program, side.function, outcome);
        }
        let reads = outcomes[0].reads.iter().map(|read| outcomes[0].read_text(sides[0].program.context, read));
        Runs {
            results: [0, 1].map(|index| result(sides[index], outcomes[index])),
            given: first_few(reads),
            work: Cost::side_by_side(costs, before_and_after),
            walk: self.window(sides, moment),
        }
    }

    fn window(&self, sides: [Side<'_>; 2], moment: usize) -> WalkWindow {
        let printers = sides.map(|side| Printer::new(side.program.context, side.body()).compact());
        // The window turns a page at a time, so that a column stays under the pointer.
        let start = moment - moment % WINDOW;
        let name = |index: usize, visit: usize| printers[index].value(self.walks[index].visits[visit].block);
        let column = |moment: &Moment| [0, 1].map(|index| Some(name(index, moment[index]?)));
        let visit = |index: usize| {
            Some(visit::describe(sides[index], &printers[index], &self.walks[index], self.visit_at(index, moment)?))
        };
        WalkWindow {
            moment: moment as u32,
            moments: self.moments.len() as u32,
            is_cut_short: self.walks.iter().any(|walk| walk.is_cut_short),
            start: start as u32,
            columns: self.moments[start..].iter().take(WINDOW).map(column).collect(),
            visits: [0, 1].map(visit),
        }
    }
}

fn result(side: Side<'_>, outcome: &Outcome) -> RunResult {
    let printed = [&*outcome.output, &*outcome.error_output].concat();
    let mut output = String::from_utf8_lossy(&printed[..printed.len().min(MOST_OUTPUT_BYTES)]).into_owned();
    if printed.len() > MOST_OUTPUT_BYTES {
        output += &format!("\n… and {} more bytes", printed.len() - MOST_OUTPUT_BYTES);
    }
    let events = first_few(outcome.events.iter().map(|event| outcome.event_text(side.program.context, event)));
    RunResult { ending: outcome.ending_text(side.program), has_finished: has_ended(outcome), events, output }
}

/// The figure after the step says how much was saved or added.
fn before_and_after(name: &str, [before, after]: [u64; 2], write: fn(&u64) -> String) -> Measure {
    let difference = write(&before.abs_diff(after));
    let (change, effect) = match after.cmp(&before) {
        Ordering::Less => (format!(" (−{difference})"), Effect::Restored),
        Ordering::Equal => (String::new(), Effect::Noted),
        Ordering::Greater => (format!(" (+{difference})"), Effect::Broke),
    };
    let readings = [(write(&before), Effect::Noted), (write(&after) + &change, effect)];
    Measure { name: name.into(), readings: readings.map(|(text, effect)| Reading { text, effect, step: None }) }
}

fn first_few(clauses: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let more = (clauses.len() > MOST_CLAUSES).then(|| "and more".to_owned());
    clauses.take(MOST_CLAUSES).chain(more).collect()
}
