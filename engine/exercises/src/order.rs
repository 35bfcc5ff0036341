//! Order the passes so that a load leaves its loop. The answer is run, so any order that does it is right.

use backedge_ir::{Inst, Opcode, Value};
use backedge_memory::{Escapes, Memory};
use backedge_protocol::{Attempt, Board, Choice, Judgement, Note};
use backedge_timeline::{Entry, Recording, Timeline};
use backedge_views::{Detail, only_timeline};

use crate::{Task, description::Description, facts::Facts, note, subject::Subject};

const MOST_PASSES: usize = 6;
/// Has no factor in common with the number of orders, so that its multiples visit them all, and unlike ones first.
const STRIDE: usize = 7 * 11 * 13;

pub(crate) struct Order {
    subject: Subject,
    load: Inst,
    /// An order that fails, in which the passes are first shown.
    start: Vec<String>,
    solution: Vec<String>,
}

impl Order {
    pub fn set(subject: Subject, Description { passes, load, .. }: &Description) -> Result<Self, String> {
        if !(2..=MOST_PASSES).contains(&passes.len()) {
            return Err(format!(
                "this exercise needs a line such as `passes: licm, loop-rotate`, with 2 to {MOST_PASSES} passes"
            ));
        }
        let facts = Facts::new(subject.context(), subject.body());
        let is_meant = |&inst: &Inst| load.as_ref().is_none_or(|name| facts.name(inst) == *name);
        // Each load with the first order that leaves it in a loop, and the first that does not.
        let mut loads: Vec<(Inst, [Option<Vec<String>>; 2])> =
            loads_in_loops(&facts).filter(is_meant).map(|inst| (inst, [None, None])).collect();
        if loads.is_empty() {
            return Err(format!(
                "no loop holds {}",
                load.as_ref().map_or("a load".into(), |name| format!("the load {name}"))
            ));
        }
        for order in orders(passes) {
            let recording = subject.record(&subject.pipeline_of(&order)?);
            for (load, orders) in &mut loads {
                orders[usize::from(remnant(&subject, &recording, *load).is_none())]
                    .get_or_insert_with(|| order.clone());
                if let [Some(start), Some(solution)] = orders.clone() {
                    return Ok(Self { load: *load, start, solution, subject });
                }
            }
        }
        let how_many = if loads.iter().any(|(_, [_, right])| right.is_some()) { "every" } else { "no" };
        Err(format!("{how_many} order of the passes takes the load out of its loop"))
    }

    /// `None` unless `answer` has each pass once. An empty one stands for the order in which they are first shown.
    fn run(&self, answer: &[String]) -> Option<Recording> {
        let answer = if answer.is_empty() { &self.start } else { answer };
        let [mut given, mut wanted] = [answer.to_vec(), self.start.clone()];
        tiny_sort::unstable::sort(&mut given);
        tiny_sort::unstable::sort(&mut wanted);
        Some(self.subject.record(&self.subject.pipeline_of(answer).ok().filter(|_| given == wanted)?))
    }

    fn load_name(&self) -> String {
        Facts::new(self.subject.context(), self.subject.body()).name(self.load)
    }
}

/// Every order, the given one first.
fn orders(passes: &[String]) -> impl Iterator<Item = Vec<String>> {
    let count: usize = (1..=passes.len()).product();
    (0..count).map(move |index| {
        let (mut left, mut digits) = (passes.to_vec(), index * STRIDE % count);
        let take = |base: usize| {
            let digit = digits % base;
            digits /= base;
            left.remove(digit)
        };
        (1..=passes.len()).rev().map(take).collect()
    })
}

fn loads_in_loops(facts: &Facts<'_>) -> impl Iterator<Item = Inst> {
    let Facts { body, forest, .. } = facts;
    let blocks = body.blocks().filter(|&block| forest.innermost(block).is_some());
    blocks.flat_map(|block| body.insts(block)).filter(|&inst| body.opcode(inst) == Opcode::Load)
}

fn object_of(Facts { context, body, dominators, .. }: &Facts<'_>, load: Inst) -> Option<Value> {
    Memory { context, body, dominators, escapes: &Escapes::default() }.object(body.operand(load, 0))
}

/// The load if it is still in a loop at the end, or a copy that is: a new load from the same object.
fn remnant(subject: &Subject, recording: &Recording, load: Inst) -> Option<Inst> {
    let input = Facts::new(subject.context(), subject.body());
    let (output, object) =
        (Facts::new(recording.context(), only_timeline(recording).output()), object_of(&input, load));
    let is_copy =
        |inst: Inst| inst.as_u32() as usize >= input.body.inst_id_limit() && object_of(&output, inst) == object;
    loads_in_loops(&output).find(|&inst| inst == load || is_copy(inst))
}

/// The last step or decline at the value called `name`.
fn last_word(timeline: Timeline<'_>, name: &str, is_step: bool) -> Option<Entry> {
    timeline.entries().rfind(|&entry| entry.step.is_some() == is_step && timeline.remark(entry).site == name)
}

fn why_it_stays(timeline: Timeline<'_>, load: Inst) -> String {
    let facts = Facts::new(timeline.context, timeline.output());
    let (name, home) = (facts.name(load), facts.forest.innermost(facts.body.block_of(load)));
    let decline = last_word(timeline, &name, false).map(|decline| timeline.remark(decline));
    let decline = decline.map(|remark| format!("`{}` looked at it, and declined. {}", remark.pass, remark.sentence));
    let why = decline.or_else(|| why_licm_was_silent(timeline, load));
    let why = why.as_deref().unwrap_or("No pass that hoists ran while the load was there and plainly invariant.");
    format!("{name} is still in the loop at {}. {why}", facts.names(home.map(|of| of.header)))
}

/// A load whose address varies is no match for hoisting, so there is no decline to quote.
fn why_licm_was_silent(timeline: Timeline<'_>, load: Inst) -> Option<String> {
    let run = timeline.runs().iter().rposition(|run| run.pass == "licm")?;
    let body = timeline.state(timeline.entries().filter(|entry| entry.run <= run && entry.step.is_some()).count());
    let is_there = (load.as_u32() as usize) < body.inst_id_limit() && body.has_inst(load);
    let (facts, address) = (Facts::new(timeline.context, &body), is_there.then(|| body.operand(load, 0))?.as_inst()?);
    facts.forest.contains(facts.forest.innermost(body.block_of(load))?, body.block_of(address)).then(|| {
        let address = facts.name(address);
        format!("When `licm` ran, its address {address} was computed inside the loop, and seemed to change from trip to trip.")
    })
}

impl Task for Order {
    fn question(&self) -> String {
        format!("Order the passes so that the load {} ends up outside every loop.", self.load_name())
    }

    fn reminder(&self) -> &'static str {
        "Each pass runs once. A load can be hoisted if its address is the same on every trip, nothing in the loop may write there, and it is sure to run once the loop is entered."
    }

    fn solution(&self) -> Vec<String> {
        self.solution.clone()
    }

    fn notes(&self, answer: &[String]) -> Vec<Note> {
        let Some(recording) = self.run(answer) else {
            return vec![note(Judgement::Wrong, None, format!("Use each of these once: `{}`.", self.start.join(",")))];
        };
        let timeline = only_timeline(&recording);
        if let Some(load) = remnant(&self.subject, &recording, self.load) {
            return vec![note(Judgement::Wrong, None, why_it_stays(timeline, load))];
        }
        let name = self.load_name();
        let deed = last_word(timeline, &name, true).map(|step| timeline.remark(step));
        let deed = deed.map(|it| format!(" `{}` took the step: {}. {}", it.pass, it.title, it.sentence));
        vec![note(Judgement::Right, None, format!("No loop holds {name} any more.{}", deed.unwrap_or_default()))]
    }

    fn draw(&self, board: &mut Board, _: &Attempt) {
        let recording = self.run(&board.answer).filter(|_| !board.answer.is_empty());
        if recording.is_none() {
            board.answer = self.start.clone();
        }
        board.callees = self.subject.callees();
        let choice = |entry: &String| Choice { value: entry.clone(), label: entry.clone(), element: None };
        board.choices = self.start.iter().map(choice).collect();
        board
            .figures
            .push(Facts::new(self.subject.context(), self.subject.body()).figure("Before the passes", Detail::Code));
        if let Some(recording) = recording.filter(|_| board.marking.is_some()) {
            let output = Facts::new(recording.context(), only_timeline(&recording).output());
            board.figures.push(output.figure("After them, in this order", Detail::Code));
        }
        board.case.pipeline = self.subject.pipeline_of(&board.answer).map(|it| it.to_string()).unwrap_or_default();
    }

    fn suits(&self, _: u32) -> bool {
        true
    }
}
