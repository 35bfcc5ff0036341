//! Click the latches, the critical edges and the like, on a graph that shows nothing but blocks and edges.

mod verdicts;

use backedge_ir::Block;
use backedge_protocol::{Attempt, Board, Choice, ExerciseKind as Kind, HIGHEST_LEVEL, Judgement, Note};
use backedge_views::{Detail, Diagram, edge_id, id_of};
use verdicts::Verdict;

use crate::{
    Task,
    description::Description,
    facts::{Facts, bare_figure},
    note,
    subject::Subject,
};

pub(crate) struct Pick {
    subject: Subject,
    kind: Kind,
    /// The name of the block whose dominators or loop are asked for.
    of: String,
    items: Vec<(Choice, Verdict)>,
}

impl Pick {
    pub fn set(mut subject: Subject, description: &Description) -> Result<Self, String> {
        let kind = description.kind;
        let of = block_in_question(&Facts::new(subject.context(), subject.body()), description)?;
        if description.has_letters {
            subject.name_blocks_by_letters();
        }
        let facts = Facts::new(subject.context(), subject.body());
        if let Some(lost) = facts.body.blocks().find(|&block| !facts.dominators.is_reachable(block)) {
            return Err(format!("{} is unreachable, so it has no dominators and no role", facts.name(lost)));
        }
        let items = match kind {
            Kind::BackEdges => edges(&facts, verdicts::back_edge),
            Kind::CriticalEdges => edges(&facts, verdicts::critical_edge),
            Kind::Dominators => blocks(&facts, |facts, block| verdicts::dominator(facts, block, of)),
            Kind::LoopBlocks => blocks(&facts, |facts, block| verdicts::in_loop(facts, block, of)),
            Kind::Headers => blocks(&facts, verdicts::header),
            Kind::Latches => blocks(&facts, verdicts::latch),
            Kind::ExitingBlocks => blocks(&facts, verdicts::exiting),
            Kind::ExitBlocks => blocks(&facts, verdicts::exit),
            _ => blocks(&facts, verdicts::preheader),
        };
        if !items.iter().any(|(_, verdict)| verdict.holds) {
            return Err(format!("the function has no {}", kind.word().replace('-', " ")));
        }
        Ok(Self { of: facts.name(of), subject, kind, items })
    }
}

/// Unless it is named, a block that is far down the dominator tree, or the header of the largest loop.
fn block_in_question(facts: &Facts<'_>, Description { kind, of, .. }: &Description) -> Result<Block, String> {
    let named = of.as_ref().map(|name| {
        let block = facts.body.blocks().find(|&block| facts.name(block) == *name);
        block.ok_or_else(|| format!("the function has no block {name}"))
    });
    let depth = |&block: &Block| std::iter::successors(Some(block), |&it| facts.dominators.parent(it)).count();
    let is_join = |&block: &Block| facts.body.predecessors(block).len() > 1;
    match (named.transpose()?, kind) {
        (Some(block), Kind::LoopBlocks) if facts.forest.headed_by(block).is_none() => {
            Err(format!("{} is not the header of a loop", facts.name(block)))
        }
        (Some(block), _) => Ok(block),
        (None, Kind::LoopBlocks) => {
            let largest = facts.loops().max_by_key(|&of| facts.forest.blocks(of).count());
            largest.map(|of| of.header).ok_or_else(|| "the function has no loop".into())
        }
        (None, _) => Ok(facts.body.blocks().max_by_key(|it| (is_join(it), depth(it))).unwrap_or(facts.body.entry())),
    }
}

fn blocks(facts: &Facts<'_>, judge: impl Fn(&Facts<'_>, Block) -> Verdict) -> Vec<(Choice, Verdict)> {
    let choice = |block| Choice { value: facts.name(block), label: facts.name(block), element: id_of(block) };
    facts.body.blocks().map(|block| (choice(block), judge(facts, block))).collect()
}

fn edges(facts: &Facts<'_>, judge: fn(&Facts<'_>, Block, Block) -> Verdict) -> Vec<(Choice, Verdict)> {
    let mut items: Vec<(Choice, Verdict)> = Vec::new();
    for (from, to) in Diagram::of(facts.context, facts.body).edges {
        let (ends, element) = ([facts.name(from), facts.name(to)], Some(edge_id(from, to)));
        if items.iter().all(|(known, _)| known.element != element) {
            items.push((Choice { value: ends.join("->"), label: ends.join(" → "), element }, judge(facts, from, to)));
        }
    }
    items
}

impl Task for Pick {
    fn question(&self) -> String {
        match self.kind {
            Kind::Dominators => format!("Choose every block that dominates {}.", self.of),
            Kind::LoopBlocks => format!("Choose every block of the loop whose header is {}.", self.of),
            kind => format!("Choose all the {}.", kind.word().replace('-', " ")),
        }
    }

    fn reminder(&self) -> &'static str {
        match self.kind {
            Kind::Dominators => {
                "A block dominates another if every path from the entry to the other passes through it. Each block dominates itself."
            }
            Kind::Headers => {
                "A header dominates a block that branches back to it. That makes it the only way into its loop."
            }
            Kind::BackEdges => {
                "A back edge leads to a block that dominates its source. Pointing upwards is not enough."
            }
            Kind::Latches => "A latch branches to a block that dominates it: the header of its loop.",
            Kind::LoopBlocks => {
                "A loop is its header, and the blocks that the header dominates and that lead to one of its back edges."
            }
            Kind::ExitingBlocks => {
                "An exiting block is inside a loop, and has an edge out of it. Leaving an inner loop counts."
            }
            Kind::ExitBlocks => {
                "An exit block is outside a loop, and has an edge from inside it. It may lie in an outer loop."
            }
            Kind::Preheaders => "A preheader is the only block that enters a loop, and it leads nowhere else.",
            _ => "An edge is critical if its source has several edges out and its target several edges in.",
        }
    }

    fn solution(&self) -> Vec<String> {
        self.items.iter().filter(|(_, verdict)| verdict.holds).map(|(choice, _)| choice.value.clone()).collect()
    }

    fn notes(&self, answer: &[String]) -> Vec<Note> {
        let strangers = answer.iter().filter(|&value| self.items.iter().all(|(choice, _)| choice.value != *value));
        let strangers = strangers.map(|value| note(Judgement::Wrong, None, format!("The graph has no {value}.")));
        let judged = self.items.iter().filter_map(|(Choice { value, .. }, verdict)| {
            let judgement = match (answer.contains(value), verdict.holds) {
                (true, true) => Judgement::Right,
                (true, false) => Judgement::Wrong,
                (false, true) => Judgement::Missed,
                (false, false) => return None,
            };
            Some(note(judgement, Some(value), verdict.why.clone()))
        });
        strangers.chain(judged).collect()
    }

    fn draw(&self, board: &mut Board, _: &Attempt) {
        let facts = Facts::new(self.subject.context(), self.subject.body());
        let diagram = Diagram::of(facts.context, facts.body);
        board.choices = self.items.iter().map(|(choice, _)| choice.clone()).collect();
        board.figures.push(bare_figure("The graph", &diagram, &diagram));
        if board.marking.as_ref().is_some_and(|marking| marking.is_right) && !facts.forest.is_empty() {
            board.figures.push(facts.figure("With its loops and roles", Detail::Names));
        }
    }

    fn suits(&self, level: u32) -> bool {
        let wanted = self.solution().len();
        let least = if matches!(self.kind, Kind::Dominators | Kind::LoopBlocks) { 3 } else { level.min(2) as usize };
        // Only an irreducible cycle looks like a loop without being one, and only the highest level has those.
        let first_trap =
            if matches!(self.kind, Kind::Headers | Kind::BackEdges | Kind::Latches) { HIGHEST_LEVEL } else { 2 };
        let has_trap = self.items.iter().any(|(_, verdict)| verdict.is_tempting);
        wanted >= least && 3 * wanted <= 2 * self.items.len() && (has_trap || level < first_trap)
    }
}
