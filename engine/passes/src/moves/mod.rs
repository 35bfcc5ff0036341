//! Moves: single transforms that a person asks for at one place, as in `split-edge<@f;%a;%b>`.
//!
//! Each is a part of a pass, on one edge or loop. Since it was asked for, it says so when there is nothing to do.

mod place;

use backedge_analysis::{Loop, Property};
use backedge_ir::{Block, Edge, Symbol};
use backedge_rewrite::{Derived, PassCx, Reason, Site, reasons};
use place::Label;
pub use place::Place;

use crate::{
    Pass, Settings, Transform,
    cfg::break_critical_edges,
    loops::{lcssa, rotate, simplify},
};

reasons! {
    no_function(name: Symbol) = "Cannot make a move in {name}", "The module defines no such function.";
    no_block(name: Symbol) = "Cannot make a move at {name}",
        "The function has no such block at this point. An edit, or an earlier pass or move, may have removed it.";
    no_edge(from: Block, to: Block) = "Cannot split {from} → {to}", "There is no such edge at this point.";
    too_few_edges(from: Block, to: Block, wanted: usize, count: usize) = "Cannot split {from} → {to}",
        "The move names edge {wanted} between the two, of only {count}.";
    no_header(block: Block) = "Cannot make a move at {block}", "It is not the header of a loop at this point.";
    plain_edge(from: Block, to: Block) = "Split the edge {from} → {to}",
        "A new block on it runs exactly when the edge is taken. The edge is not critical, so one of its ends would have done as well.";
    parallel_edges(from: Block, to: Block, count: usize) = "Split the edges {from} → {to}", "The {count} edges between the two now pass through one new block.";
    has_preheader(of: Loop, preheader: Block) = "{of} has a preheader already", "{preheader} is the only block that enters the loop, and it leads nowhere else.";
    has_one_latch(of: Loop, latch: Block) = "{of} has a single latch already", "The only back edge comes from {latch}.";
    has_own_exits(of: Loop) = "The exits of {of} are dedicated already", "No block outside the loop branches to one of its exits.";
    is_closed(of: Loop) = "{of} is in LCSSA form already", "No value of the loop is used outside it, but through a phi in an exit block.";
}

/// What a person can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    SplitEdge,
    InsertPreheader,
    MergeLatches,
    DedicateExits,
    CloseLoop,
    RotateLoop,
}

const fn row(kind: Move, name: &'static str, summary: &'static str) -> Pass {
    Pass { name, summary, transform: Transform::Move(kind), ..Pass::PLAIN }
}

/// Every move, in the order of [`Move`]. `opt` has none of them.
pub static MOVES: [Pass; 6] = [
    row(Move::SplitEdge, "split-edge", "Puts a new block on one edge"),
    row(Move::InsertPreheader, "insert-preheader", "Leads all edges into one loop through a new block"),
    row(Move::MergeLatches, "merge-latches", "Leads all back edges of one loop through a new latch"),
    row(Move::DedicateExits, "dedicate-exits", "Gives one loop exit blocks that only it branches to"),
    row(Move::CloseLoop, "close-loop", "Passes the values that leave one loop through phis in its exits"),
    row(Move::RotateLoop, "rotate-loop", "Moves one loop's exit test from the header to the latch"),
];

impl Move {
    /// The moves on a loop, each with what it gives the loop, in an order in which none undoes an earlier one.
    pub const ON_LOOPS: [(Self, Property); 5] = [
        (Self::InsertPreheader, Property::Preheader),
        (Self::MergeLatches, Property::SingleLatch),
        (Self::DedicateExits, Property::DedicatedExits),
        (Self::CloseLoop, Property::Lcssa),
        (Self::RotateLoop, Property::Rotated),
    ];

    /// Its row of [`MOVES`].
    pub fn pass(self) -> &'static Pass {
        &MOVES[self as usize]
    }

    /// The place that `words` name. The error says how one is written.
    pub fn place(self, words: &[&str]) -> Result<Place, String> {
        let (block_count, example) = if self == Self::SplitEdge { (2, "%from;%to") } else { (1, "%header") };
        Place::read(words, block_count).ok_or_else(|| {
            let has_quotes = words.iter().any(|word| word.contains('"'));
            let advice = if has_quotes { r"; in a quoted name, write a space as \20" } else { "" };
            format!("expected a place, as in `{}<@function;{example}>`{advice}", self.pass().name)
        })
    }

    /// Makes the move, or says why not. `place` is not [elsewhere](Place::is_elsewhere).
    pub fn make(self, cx: &mut PassCx<'_>, place: &Place) {
        let blocks = match find(cx, place) {
            Ok(blocks) => blocks,
            Err(reason) => return cx.decline(cx.body().entry(), reason),
        };
        cx.keep_lcssa();
        let made = match blocks[..] {
            [from, to] => split(cx, from, to, place.only).map_err(|reason| (Site::Edge(from, to), reason)),
            _ => self.make_on_loop(cx, blocks[0]).map_err(|reason| (blocks[0].into(), reason)),
        };
        if let Err((site, reason)) = made {
            cx.decline(site, reason);
        }
    }

    fn make_on_loop(self, cx: &mut PassCx<'_>, header: Block) -> Result<(), Reason> {
        let (body, loops) = (cx.body(), cx.loops());
        let of = loops.headed_by(header).ok_or_else(|| no_header(header))?;
        let is_open = || loops.escaping_value(body, cx.dominators(), of).is_some();
        let is_shared = |exit| !loops.is_dedicated_exit(body, of, exit);
        let latch = loops.single_latch(body, of);
        match self {
            Self::InsertPreheader if let Some(block) = loops.preheader(body, of) => Err(has_preheader(of, block))?,
            Self::InsertPreheader => simplify::insert_preheader(cx, of),
            Self::MergeLatches if let Some(latch) = latch => Err(has_one_latch(of, latch))?,
            Self::MergeLatches => simplify::latches::merge(cx, of),
            Self::DedicateExits if loops.exits(body, of).into_iter().any(is_shared) => simplify::dedicate_exits(cx, of),
            Self::DedicateExits => Err(has_own_exits(of))?,
            Self::CloseLoop if is_open() => {
                let blocks = loops.blocks(of).collect();
                lcssa::close_blocks(cx, blocks)
            }
            Self::CloseLoop => Err(is_closed(of))?,
            Self::RotateLoop => {
                if let Some(latch) = latch.filter(|&latch| loops.is_exiting(body, of, latch)) {
                    return Err(rotate::already_rotated(of, latch));
                }
                // The loop adaptor sees to these before the pass runs.
                match loops.missing_simplified_form(body, of).or_else(|| is_open().then_some(Property::Lcssa)) {
                    Some(missing) => Err(rotate::lacks(of, missing))?,
                    None => _ = rotate::run(cx, of, &Settings::defaults(rotate::PARAMETERS)),
                }
            }
            Self::SplitEdge => unreachable!("an edge has two ends"),
        }
        Ok(())
    }
}

fn find(cx: &mut PassCx<'_>, place: &Place) -> Result<Vec<Block>, Reason> {
    let (context, body) = (cx.context(), cx.body());
    let is_stranger = |label: &&Label| label.name(context) != Some(context[body.function()].name);
    let block_called = |label: &Label| {
        let name = label.name(context)?;
        body.blocks().find(|&block| body.name(block) == name)
    };
    let (reason, label): (fn(Symbol) -> Reason, _) = match place.function.as_ref().filter(is_stranger) {
        Some(function) => (no_function, function),
        None => match place.blocks.iter().map(|label| block_called(label).ok_or(label)).collect() {
            Ok(blocks) => return Ok(blocks),
            Err(block) => (no_block, block),
        },
    };
    Err(reason(cx.context_mut().symbols.intern(&label.0)))
}

fn split(cx: &mut PassCx<'_>, from: Block, to: Block, only: Option<usize>) -> Result<(), Reason> {
    let body = cx.body();
    let all: Vec<Edge> = body.edges_from(from).filter(|&(_, target)| target == to).map(|(edge, _)| edge).collect();
    let edges = match only {
        _ if all.is_empty() => return Err(no_edge(from, to)),
        Some(only) => all.get(only - 1..only).ok_or_else(|| too_few_edges(from, to, only, all.len()))?,
        None => &all,
    };
    break_critical_edges::check_ends(body, from, to)?;
    let reason = match *edges {
        [edge] if body.is_critical(edge) => {
            break_critical_edges::split(cx, edge);
            return Ok(());
        }
        [_] => plain_edge(from, to),
        _ => parallel_edges(from, to, edges.len()),
    };
    let (name, next) = (Derived::from(from, ".split"), body.next_block(from));
    cx.apply(Site::Edge(from, to), reason, |edit| edit.interpose(edges, name, next, ".split"));
    Ok(())
}
