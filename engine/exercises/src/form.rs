//! Put the loops into form by hand. An answer is a list of moves, and any list that reaches the goal is right.

use backedge_analysis::{Loop, LoopForm, Property};
use backedge_ir::Body;
use backedge_pipeline::{Invocation, Move, Pipeline, Place, Stage};
use backedge_protocol::{Attempt, Board, Choice, Figure, Judgement, Note};
use backedge_timeline::{Frame, Recording, Remark};
use backedge_views::{Detail, id_of, moves_at, only_timeline};

use crate::{
    Task,
    facts::{Facts, figures, listed},
    note,
    subject::Subject,
};

const MOST_MOVES: usize = 60;

pub(crate) struct Form {
    subject: Subject,
    goal: Vec<Property>,
    solution: Vec<String>,
}

/// What came of some moves.
struct Played {
    recording: Recording,
    /// For each move, its steps, or why it was declined.
    moves: Vec<Result<Vec<Remark>, Remark>>,
}

impl Form {
    pub fn set(subject: Subject, goal: &[Property]) -> Result<Self, String> {
        let mut form = Self { subject, goal: goal.into(), solution: Vec::new() };
        loop {
            let Played { recording, moves } = form.play(&form.solution)?;
            if let Some(Err(Remark { title, sentence, .. })) = moves.last() {
                return Err(format!("the moves cannot reach the goal. {title}: {sentence}"));
            }
            match form.next_move(&Facts::new(recording.context(), only_timeline(&recording).output())) {
                Some(next) => form.solution.push(next.to_string()),
                None if moves.is_empty() => return Err("no loop of the function lacks that form".into()),
                None => return Ok(form),
            }
        }
    }

    fn play(&self, answer: &[String]) -> Result<Played, String> {
        let pipeline = self.subject.pipeline_of(answer)?;
        let is_move = |stage: &Stage| matches!(stage, Stage::Function(Invocation { place: Some(_), .. }));
        if !pipeline.stages.iter().all(is_move) || pipeline.stages.len() != answer.len() {
            return Err("only moves are allowed, such as `insert-preheader<%header>`".into());
        }
        if answer.len() > MOST_MOVES {
            return Err(format!("at most {MOST_MOVES} moves are allowed"));
        }
        let recording = self.subject.record(&pipeline);
        let timeline = only_timeline(&recording);
        let outcome = |position| {
            let entries = timeline.entries().filter(|entry| timeline.runs()[entry.run].position == position);
            let (steps, declines): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.step.is_some());
            match (&steps[..], declines.first()) {
                ([], Some(&decline)) => Err(timeline.remark(decline)),
                _ => Ok(steps.into_iter().map(|step| timeline.remark(step)).collect()),
            }
        };
        Ok(Played { moves: (0..answer.len()).map(outcome).collect(), recording })
    }

    /// Gives the first property that is wanted to the innermost loop that lacks it. Rotation wants all the others.
    fn next_move(&self, facts: &Facts<'_>) -> Option<Invocation> {
        let mut loops: Vec<Loop> = facts.loops().collect();
        tiny_sort::stable::sort_by_key(&mut loops, |of| std::cmp::Reverse(facts.forest.around(of.header).count()));
        let is_due = |of, property| self.goal.contains(&property) && lack(facts, of, property).is_some();
        Move::ON_LOOPS.into_iter().find_map(|(kind, property)| {
            let wants = |&&of: &&Loop| {
                is_due(of, property) || is_due(of, Property::Rotated) && lack(facts, of, property).is_some()
            };
            let place = Place::of(facts.context, facts.body, &[loops.iter().find(wants)?.header], None);
            Some(Invocation::of_move(kind, place))
        })
    }

    fn goal_in_words(&self) -> String {
        listed(self.goal.iter().map(|&property| with_article(property)))
    }
}

fn with_article(property: Property) -> String {
    let article = match property {
        Property::Preheader | Property::SingleLatch => "a ",
        Property::Rotated => "an ",
        _ => "",
    };
    format!("{article}{}", property.noun())
}

/// The evidence that the loop lacks `property`, if it does.
fn lack(facts: &Facts<'_>, of: Loop, property: Property) -> Option<String> {
    let Facts { context, body, dominators, forest } = facts;
    let form = LoopForm::new(context, body, dominators, forest, of);
    match property {
        Property::Preheader if form.preheader.is_none() => {
            let sources: Vec<_> = forest.entering_edges(body, of).map(|edge| edge.from).collect();
            Some(match sources[..] {
                [only] => format!("{} enters it, but can also go elsewhere", facts.name(only)),
                _ => format!("{} edges enter it, from {}", sources.len(), facts.names(sources.iter().copied())),
            })
        }
        Property::SingleLatch | Property::Rotated if !form.has_single_latch => {
            Some(format!("{} back edges come from {}", forest.back_edges(body, of).count(), facts.names(form.latches)))
        }
        Property::DedicatedExits => form.shared_exits.first().map(|&exit| {
            let outsiders = facts.names(body.predecessors(exit).filter(|&from| !forest.contains(of, from)));
            format!("its exit {} is also reached from {outsiders}, outside the loop", facts.name(exit))
        }),
        Property::Lcssa => form.escaping_value.map(|value| {
            format!("{} is used after the loop, but not through a phi in an exit block", facts.name(value))
        }),
        Property::Rotated if !form.is_rotated => {
            Some(format!("its latch {} cannot leave it", facts.names(form.latches)))
        }
        _ => None,
    }
}

impl Task for Form {
    fn question(&self) -> String {
        let loops = Facts::new(self.subject.context(), self.subject.body()).loops().count();
        format!("Make moves until {} has {}.", if loops == 1 { "the loop" } else { "every loop" }, self.goal_in_words())
    }

    fn reminder(&self) -> &'static str {
        "Choose a block or an edge to see its moves. Only the loop may branch to a dedicated exit. Rotation makes the latch exiting, and needs a preheader, a single latch, dedicated exits and LCSSA form."
    }

    fn solution(&self) -> Vec<String> {
        self.solution.clone()
    }

    fn notes(&self, answer: &[String]) -> Vec<Note> {
        let Played { recording, moves } = match self.play(answer) {
            Ok(played) => played,
            Err(why) => return vec![note(Judgement::Wrong, None, format!("The moves cannot be made: {why}."))],
        };
        let (facts, mut notes) = (Facts::new(recording.context(), only_timeline(&recording).output()), Vec::new());
        for of in facts.loops() {
            let (header, earlier) = (facts.name(of.header), notes.len());
            notes.extend(self.goal.iter().filter_map(|&property| {
                let text = format!("The loop at {header} has no {}: {}.", property.noun(), lack(&facts, of, property)?);
                Some(note(Judgement::Missed, None, text))
            }));
            if notes.len() == earlier {
                notes.push(note(Judgement::Right, None, format!("The loop at {header} has {}.", self.goal_in_words())));
            }
        }
        let (made, enough) = (moves.iter().flatten().count(), self.solution.len());
        if made > enough && notes.iter().all(|note| note.judgement == Judgement::Right) {
            notes.push(note(Judgement::Right, None, format!("That took {made} moves; it can be done in {enough}.")));
        }
        notes
    }

    fn draw(&self, board: &mut Board, attempt: &Attempt) {
        let Played { recording, moves } = self.play(&board.answer).unwrap_or_else(|why| {
            board.story.push(note(Judgement::Wrong, None, format!("The moves cannot be made: {why}.")));
            board.answer.truncate(MOST_MOVES);
            self.play(&board.answer).unwrap_or_else(|_| {
                board.answer.clear();
                self.play(&[]).expect("no moves are always allowed")
            })
        });
        let mut outcomes = moves.iter();
        board.answer.retain(|_| outcomes.next().is_some_and(Result::is_ok));
        let told = moves.iter().map(|outcome| match outcome {
            Ok(steps) => note(
                Judgement::Right,
                None,
                steps.iter().map(|step| format!("{}.", step.title)).collect::<Vec<_>>().join(" "),
            ),
            Err(decline) => note(Judgement::Wrong, None, format!("{}. {}", decline.title, decline.sentence)),
        });
        board.story.splice(0..0, told);

        let timeline = only_timeline(&recording);
        let (context, after): (_, &Body) = (timeline.context, timeline.output());
        let last_steps = moves.iter().flatten().last().map_or(0, Vec::len);
        let before = timeline.state(timeline.step_count() - last_steps);
        let frame = Frame { context, before, after: after.clone(), marks: &[], remark: None };
        // LCSSA form does not show in the shape of the graph.
        board.has_code = self.goal != [Property::Lcssa];
        let [_, figure] =
            figures(&frame, if attempt.shows_code || !board.has_code { Detail::Code } else { Detail::Names });
        let caption = if last_steps == 0 { "The function" } else { "After the last move" };
        board.figures.push(Figure { caption: caption.into(), ..figure });

        let facts = Facts::new(context, after);
        let place =
            |block| Choice { value: id_of(block).unwrap_or_default(), label: facts.name(block), element: id_of(block) };
        board.places = after.blocks().map(place).collect();
        let moves = attempt.focus.iter().flat_map(|id| moves_at(context, after, id));
        board.choices =
            moves.map(|(label, offered)| Choice { value: offered.to_string(), label, element: None }).collect();
        board.case.pipeline =
            self.subject.pipeline_of(&board.answer).unwrap_or_else(|_| Pipeline::default()).to_string();
    }

    fn suits(&self, level: u32) -> bool {
        let loops = Facts::new(self.subject.context(), self.subject.body()).loops().count();
        let (wanted_loops, moves) = [(1, 2..=3), (1, 3..=5), (2, 6..=8)][level as usize - 1].clone();
        // Above the first level, there is always a loop to rotate.
        let rotates = self.solution.iter().any(|entry| entry.starts_with(Move::RotateLoop.pass().name));
        loops == wanted_loops && moves.contains(&self.solution.len()) && rotates == (level > 1)
    }
}
