//! Endless practice: makes up functions until one has a question that suits the level.

mod graph;
mod hoisting;

use backedge_protocol::{Case, ExerciseKind as Kind, HIGHEST_LEVEL};
use backedge_timeline::Mark;
use backedge_views::only_timeline;
use graph::Graph;

use crate::{
    Exercise,
    description::{Description, GOALS},
    dice::Dice,
    facts::Facts,
    predict::steps_that_change_edges,
    subject::Subject,
};

/// Many times as many as the rarest kind of question takes.
const MOST_TRIES: usize = 10_000;

pub(crate) fn exercise(kind: Kind, level: u32, seed: u32) -> Result<Exercise, String> {
    let mut dice = Dice::new(u64::from(seed) << 16 | u64::from(level) << 8 | kind as u64);
    let mut tries = std::iter::repeat_with(|| candidate(kind, level, &mut dice)).take(MOST_TRIES).flatten();
    tries
        .find(|exercise| exercise.task.suits(level))
        .ok_or_else(|| "this seed gives no good question; try another".into())
}

fn candidate(kind: Kind, level: u32, dice: &mut Dice) -> Option<Exercise> {
    let (mut description, mut case) = (Description::of_kind(kind), Case::default());
    let blocks = |counts: [usize; 3]| counts[level as usize - 1];
    match kind {
        Kind::PassOrder => {
            (case.ir, description.passes) = hoisting::program(level, dice);
            description.load = Some(hoisting::LOAD.into());
        }
        Kind::LostHint => {
            let mut passes = ["loop-simplify", "break-crit-edges", "loop-rotate"];
            dice.shuffle(&mut passes[..level.max(2) as usize]);
            let policy = dice.choose(&["leave-behind", "leave-behind", "loopinfo-or-drop"])?;
            case.pipeline = format!("options<hints={policy}>,{}", passes[..level.max(2) as usize].join(","));
            case.ir = Graph::new(blocks([5, 6, 7]), dice)?.with_hint(dice)?.ir();
        }
        Kind::NextGraph => {
            case.pipeline = if level == HIGHEST_LEVEL { "loop-rotate" } else { "loop-simplify" }.into();
            case.ir = Graph::new(blocks([5, 7, 6]), dice)?.ir();
        }
        Kind::LoopForm if level > 1 => {
            case.ir = Graph::of_while_loops(level == HIGHEST_LEVEL, dice).ir();
            description.goal = GOALS.map(|goal| goal.1).into();
        }
        _ => case.ir = Graph::new(blocks([6, 8, 11]), dice)?.ir(),
    }
    let subject = Subject::read(&case).expect("a made-up function verifies");
    let may_be_irreducible =
        level == HIGHEST_LEVEL && matches!(kind, Kind::Dominators | Kind::Headers | Kind::BackEdges | Kind::Latches);
    if Facts::new(subject.context(), subject.body()).dominators.maybe_irreducible() && !may_be_irreducible {
        return None;
    }
    if kind == Kind::NextGraph {
        description.step = Some(step_to_predict(&subject, level, dice)?);
    }
    Exercise::on(subject, &description).ok()
}

/// At the highest level it is the rotation itself, and not a step that prepares for it or tidies up.
fn step_to_predict(subject: &Subject, level: u32, dice: &mut Dice) -> Option<usize> {
    let recording = subject.record(&subject.pipeline);
    let timeline = only_timeline(&recording);
    let rotates =
        |&step: &usize| timeline.frame(step).marks.iter().any(|mark| matches!(mark, Mark::HeaderMoved { .. }));
    let steps: Vec<_> =
        steps_that_change_edges(timeline).filter(|step| level < HIGHEST_LEVEL || rotates(step)).collect();
    dice.choose(&steps)
}
