//! The moves that belong to a block or an edge, and where a move goes in a pipeline's text.

use backedge_analysis::{Dominators, LoopForest};
use backedge_ir::{Block, Body, Context, Printer};
use backedge_pipeline::{Invocation, Move, Pipeline, Place, Stage};
use backedge_protocol::pipeline_text;

use crate::explore::id::{edge_of, is_present, value_of};

/// Of a block with more successors, or of more edges between two blocks, the others are reached by a click on them or
/// through the pipeline's text.
const MOST_EDGES: usize = 8;

/// The moves on the edge, block or instruction `id`, each with its title. Some may be declined.
///
/// A block has those of the edges that leave it and of its innermost loop, and an instruction has those of its block.
pub fn moves_at(context: &Context, body: &Body, id: &str) -> Vec<(String, Invocation)> {
    if let Some((from, to)) = edge_of(body, id) {
        return splits(context, body, from, to);
    }
    let value = value_of(body, id).filter(|&value| is_present(body, value));
    let Some(block) = value.and_then(|value| value.as_block().or(value.as_inst().map(|inst| body.block_of(inst))))
    else {
        return Vec::new();
    };
    let mut moves = Vec::new();
    if let Some(of) = LoopForest::new(body, &Dominators::new(body)).innermost(block) {
        let (header, place) =
            (Printer::new(context, body).value(of.header), Place::of(context, body, &[of.header], None));
        moves.extend(Move::ON_LOOPS.map(|(kind, _)| (title(kind, &header), Invocation::of_move(kind, place.clone()))));
    }
    let mut successors = Vec::new();
    for to in body.successors(block) {
        if successors.len() < MOST_EDGES && !successors.contains(&to) {
            successors.push(to);
            moves.extend(splits(context, body, block, to));
        }
    }
    moves
}

fn title(kind: Move, place: &str) -> String {
    match kind {
        Move::SplitEdge => format!("Split the edge {place}"),
        Move::InsertPreheader => format!("Insert a preheader for {place}"),
        Move::MergeLatches => format!("Merge the latches of {place}"),
        Move::DedicateExits => format!("Give {place} dedicated exits"),
        Move::CloseLoop => format!("Close the loop at {place} for LCSSA"),
        Move::RotateLoop => format!("Rotate the loop at {place}"),
    }
}

fn splits(context: &Context, body: &Body, from: Block, to: Block) -> Vec<(String, Invocation)> {
    let printer = Printer::new(context, body);
    let ends = format!("{} → {}", printer.value(from), printer.value(to));
    let split = |only| Invocation::of_move(Move::SplitEdge, Place::of(context, body, &[from, to], only));
    match body.successors(from).filter(|&it| it == to).count() {
        1 => vec![(title(Move::SplitEdge, &ends), split(None))],
        count => {
            let each = (1..=count.min(MOST_EDGES))
                .map(|only| (format!("Split only edge {only} of {ends}"), split(Some(only))));
            [(format!("Split the {count} edges {ends} with one block"), split(None))].into_iter().chain(each).collect()
        }
    }
}

/// `text`, which reads as `pipeline`, with `added` after the first `position` passes. Those end a stage, or one of the
/// stages in `cgscc(...)`. The user's spelling stays, unless the move would change what it means.
pub(crate) fn with_move(text: &str, pipeline: &Pipeline, position: usize, added: &Invocation) -> String {
    let mut wanted = pipeline.clone();
    insert(&mut wanted.stages, position, Stage::Function(added.clone()));
    let (wanted, added) = (wanted.to_string(), added.to_string());

    let mut entries = pipeline_text::entries(text);
    let mut passes = 0;
    let is_earlier = |entry: &&&str| {
        passes += Pipeline::parse(entry).map_or(0, |it| it.invocations().count());
        passes <= position
    };
    entries.insert(entries.iter().take_while(is_earlier).count(), &added);
    let spelled = entries.join(",");
    if Pipeline::parse(&spelled).is_ok_and(|it| it.to_string() == wanted) { spelled } else { wanted }
}

fn insert(stages: &mut Vec<Stage>, mut position: usize, added: Stage) {
    let mut index = 0;
    while position > 0 {
        match (position.checked_sub(stages[index].invocations().count()), &mut stages[index]) {
            (None, Stage::BottomUp(parts)) => return insert(parts, position, added),
            (rest, _) => (position, index) = (rest.unwrap_or(0), index + 1),
        }
    }
    stages.insert(index, added);
}
