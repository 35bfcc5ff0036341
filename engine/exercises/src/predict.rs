//! Predict the next graph: choose between what a step makes, and what it would make with one of the usual slips.

use backedge_ir::Block;
use backedge_protocol::{Attempt, Board, Choice, Figure, Judgement, Note};
use backedge_timeline::{Remark, Timeline};
use backedge_views::{Diagram, only_timeline};

use crate::{
    Task,
    description::Description,
    dice::Dice,
    facts::{Facts, bare_figure, targets},
    note, one_of,
    subject::{Subject, check_size, check_step},
};

const WRONG_GRAPHS: usize = 3;
/// Steps beyond this one are not searched for a change of edges.
const LAST_STEP: usize = 400;

type Ends = (Block, Block);

pub(crate) struct Predict {
    before: Diagram,
    remark: Remark,
    /// Each but the true one with what is wrong in it.
    graphs: Vec<(Diagram, Option<String>)>,
}

impl Predict {
    pub fn set(subject: &Subject, description: &Description) -> Result<Self, String> {
        let recording = subject.record(&subject.pipeline);
        let timeline = only_timeline(&recording);
        let step = description.step.or_else(|| steps_that_change_edges(timeline).next());
        let step = step.ok_or("no step of the pipeline changes an edge")?;
        let frame = check_step(timeline, step)?.frame(step);
        check_size(&frame.before).and(check_size(&frame.after))?;
        let [before, truth] = [&frame.before, &frame.after].map(|body| Diagram::of(frame.context, body));
        let remark = frame.remark.clone().filter(|_| !has_same_edges(&before, &truth));
        let remark = remark.ok_or_else(|| format!("step {step} changes no edge"))?;

        let (mut dice, facts) = (Dice::of_text(&subject.case.ir), Facts::new(frame.context, &frame.before));
        let explained = |wrong: Diagram| {
            let flaw = flaw(&facts, &before, &truth, &wrong);
            (wrong, Some(flaw))
        };
        let mut graphs: Vec<_> = wrong_graphs(&before, &truth, &mut dice).into_iter().map(explained).collect();
        if graphs.is_empty() {
            return Err(format!("the graph is too small for step {step} to have another result"));
        }
        graphs.push((truth, None));
        dice.shuffle(&mut graphs);
        Ok(Self { before, remark, graphs })
    }
}

pub(crate) fn steps_that_change_edges(timeline: Timeline<'_>) -> impl Iterator<Item = usize> {
    let mut cursor = timeline.cursor(0);
    (1..=timeline.step_count().min(LAST_STEP)).filter(move |_| {
        let before = Diagram::of(timeline.context, cursor.body());
        cursor.advance();
        !has_same_edges(&before, &Diagram::of(timeline.context, cursor.body()))
    })
}

fn has_same_edges(one: &Diagram, other: &Diagram) -> bool {
    lacking(one, other).chain(lacking(other, one)).next().is_none()
}

/// The edges of `one` that `other` does not have.
fn lacking(one: &Diagram, other: &Diagram) -> impl Iterator<Item = Ends> {
    one.edges.iter().copied().filter(|ends| !other.edges.contains(ends))
}

/// Takes the kinds of slip in turn, so that the wrong graphs are wrong in different ways.
fn wrong_graphs(before: &Diagram, truth: &Diagram, dice: &mut Dice) -> Vec<Diagram> {
    let mut kinds = slips(before, truth);
    kinds.iter_mut().for_each(|slips| dice.shuffle(slips));
    let mut graphs: Vec<Diagram> = Vec::new();
    for _ in 0..WRONG_GRAPHS {
        for slips in &mut kinds {
            let is_new = |graph: &Diagram| graphs.iter().chain([before, truth]).all(|it| !has_same_edges(it, graph));
            let found = std::iter::from_fn(|| slips.pop()).filter_map(|slip| with_slip(truth, &slip)).find(is_new);
            graphs.extend(found);
        }
    }
    graphs.truncate(WRONG_GRAPHS);
    graphs
}

/// Edges of the true graph, each with the target that it is given instead, if any.
type Slip = Vec<(Ends, Option<Block>)>;

fn slips(before: &Diagram, truth: &Diagram) -> [Vec<Slip>; 6] {
    let added: Vec<Ends> = lacking(truth, before).collect();
    let kept = || truth.edges.iter().copied().filter(|ends| before.edges.contains(ends));
    // Each edge that the step turned to another block, with its old target.
    let turned = lacking(before, truth)
        .flat_map(|(from, old)| added.iter().filter(move |ends| ends.0 == from).map(move |&ends| (ends, old)));
    let turned: Vec<(Ends, Block)> = turned.collect();

    let too_few: Vec<Slip> = turned.iter().map(|&(ends, old)| vec![(ends, Some(old))]).collect();
    let too_many = turned
        .iter()
        .flat_map(|&((_, new), old)| kept().filter(move |ends| ends.1 == old).map(move |ends| vec![(ends, Some(new))]));
    let too_many: Vec<Slip> = too_many.collect();
    let all_unturned: Slip = too_few.concat();
    let others_instead = too_many.iter().map(|slip| [&all_unturned[..], slip].concat()).collect();
    // The new block is put on an edge next to the right one.
    let next_door = turned.iter().flat_map(|&((from, new), old)| {
        let all_unturned = &all_unturned;
        kept()
            .filter(move |ends| ends.0 == from || ends.0 == old)
            .map(move |ends| [&all_unturned[..], &[(ends, Some(new)), ((new, old), Some(ends.1))]].concat())
    });
    let beside = |block: Block| {
        truth
            .edges
            .iter()
            .filter_map(move |&(from, to)| (from == block).then_some(to).or((to == block).then_some(from)))
    };
    let astray = added.iter().flat_map(|&ends| beside(ends.1).map(move |other| vec![(ends, Some(other))]));
    let forgotten = added.iter().map(|&ends| vec![(ends, None)]);
    [too_many, too_few, others_instead, next_door.collect(), forgotten.collect(), astray.collect()]
}

/// `None` if it would take no understanding of the step to rule the result out.
fn with_slip(truth: &Diagram, slip: &Slip) -> Option<Diagram> {
    let mut graph = truth.clone();
    for &(ends, target) in slip {
        let index = graph.edges.iter().position(|&it| it == ends)?;
        match target {
            Some(to) if graph.edges.contains(&(ends.0, to)) || to == graph.blocks[0].0 => return None,
            Some(to) => graph.edges[index].1 = to,
            None => _ = graph.edges.remove(index),
        }
    }
    let is_drawn = |block: Block| graph.blocks.iter().any(|it| it.0 == block);
    let goes_on = |block: Block| graph.edges.iter().any(|&(from, to)| from == block && to != block);
    let is_plausible = graph.edges.iter().all(|ends| is_drawn(ends.1))
        && slip.iter().all(|&((from, _), _)| goes_on(from))
        && reachable(&graph) == reachable(truth);
    is_plausible.then_some(graph)
}

fn reachable(graph: &Diagram) -> usize {
    let (mut seen, mut done) = (vec![graph.blocks[0].0], 0);
    while let Some(&block) = seen.get(done) {
        done += 1;
        for &(from, to) in &graph.edges {
            if from == block && !seen.contains(&to) {
                seen.push(to);
            }
        }
    }
    done
}

/// One thing that is wrong in `wrong`. `facts` are of the function before the step.
fn flaw(facts: &Facts<'_>, before: &Diagram, truth: &Diagram, wrong: &Diagram) -> String {
    let moved = lacking(truth, wrong).map(|ends| (ends, "It has lost", "leaves it alone"));
    let unmoved = lacking(wrong, truth).map(|ends| (ends, "It still has", "has to move it"));
    let mut old_edges = moved.chain(unmoved).filter(|(ends, ..)| before.edges.contains(ends));
    let of_old_edge = old_edges.find_map(|((from, to), slip, fate)| {
        let (ends, nature) = (format!("{} → {}", facts.name(from), facts.name(to)), nature(facts, from, to)?);
        Some(format!("{slip} the edge {ends}. That edge {nature}, and the step {fate}."))
    });
    let of_block = |(block, name): &(Block, String)| {
        let (right, shown) = (targets(truth, *block), targets(wrong, *block));
        (right != shown).then(|| format!("In it %{name} goes to {shown}, but after the step it goes to {right}."))
    };
    of_old_edge.or_else(|| truth.blocks.iter().find_map(of_block)).unwrap_or_default()
}

fn nature(facts: &Facts<'_>, from: Block, to: Block) -> Option<String> {
    let forest = &facts.forest;
    Some(match (forest.innermost(from), forest.headed_by(to)) {
        _ if !facts.dominators.is_reachable(from) => return None,
        (_, Some(of)) if forest.contains(of, from) => "is a back edge".into(),
        (_, Some(_)) => "enters the loop from outside".into(),
        (Some(of), None) if forest.contains(of, to) => format!("stays inside the loop at {}", facts.name(of.header)),
        (Some(of), None) => format!("leaves the loop at {}", facts.name(of.header)),
        (None, None) => "comes from outside every loop".into(),
    })
}

impl Task for Predict {
    fn question(&self) -> String {
        format!("The next step of `{}` is: {}. Which graph does it leave?", self.remark.pass, self.remark.title)
    }

    fn reminder(&self) -> &'static str {
        "Work out which edges the step has to move, and which it must leave alone. In each graph, what is new is green."
    }

    fn solution(&self) -> Vec<String> {
        (1..).zip(&self.graphs).filter(|(_, (_, flaw))| flaw.is_none()).map(|(number, _)| number.to_string()).collect()
    }

    fn notes(&self, answer: &[String]) -> Vec<Note> {
        let judge = |number: usize| {
            let (judgement, text) = match &self.graphs[number - 1].1 {
                Some(flaw) => (Judgement::Wrong, format!("Graph {number} is not the result. {flaw}")),
                None => (Judgement::Right, format!("Graph {number} is the result. {}", self.remark.sentence)),
            };
            note(judgement, Some(&number.to_string()), text)
        };
        vec![one_of(self.graphs.len(), "graph", answer).map_or_else(|complaint| complaint, judge)]
    }

    fn draw(&self, board: &mut Board, _: &Attempt) {
        board.figures.push(bare_figure("Before the step", &self.before, &self.before));
        for (number, (graph, _)) in (1..).zip(&self.graphs) {
            let (value, label) = (number.to_string(), format!("Graph {number}"));
            board.figures.push(Figure { value: Some(value.clone()), ..bare_figure(&label, graph, &self.before) });
            board.choices.push(Choice { value, label, element: None });
        }
    }

    fn suits(&self, _: u32) -> bool {
        self.graphs.len() > WRONG_GRAPHS && self.graphs[0].0.blocks.len() <= 9
    }
}
