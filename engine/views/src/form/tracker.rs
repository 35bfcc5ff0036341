//! Following the loops of a function from one state to the next.

use std::collections::{BTreeMap, BTreeSet};

use backedge_analysis::{Follower, Loop, Reshaping};
use backedge_ir::{Block, Body, Context, Inst, Meta};
use backedge_protocol::{Effect, Finding, Mishap};
use backedge_timeline::{Mark, Touched};
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::harm::Harm;
use super::life::{Life, LifeId, Topic};
use super::standing::{Function, LoopStanding, Standing};
use crate::survey::in_reading_order;

/// Work is counted in blocks looked at. A loop's trip count takes about as long as this many.
const WORK_PER_LOOP: usize = 100;

/// A trip count can hang on something far from its loop. So where examining every loop takes no more work than this,
/// that is done after each step.
const SMALL_FUNCTION: usize = 1100;

/// In a larger function, each step saves up this much towards it.
const SAVED_PER_STEP: usize = 25;

pub(super) struct Tracker {
    shape: Follower,
    pub book: Book,
    /// The loops that are yet to be examined in this state, and those that have been.
    pending: Vec<LifeId>,
    examined: Vec<(LifeId, Standing)>,
    /// The blocks on which a hint may have come to be, or ceased to be, stranded.
    hint_sites: Vec<Block>,
    savings: usize,
    /// Whether every loop is examined now and then.
    pub sweeps: bool,
    /// Whether trips are counted.
    pub counts: bool,
}

/// What is known of the loops.
#[derive(Default)]
pub(super) struct Book {
    /// The step that led to the state at hand.
    pub step: usize,
    pub lives: PrimaryMap<LifeId, Life>,
    /// The natural loops that exist, with the work that each took when it was last examined, and the sum of that.
    pub living: BTreeMap<LifeId, usize>,
    pub total_work: usize,
    /// The irreducible cycles that exist, with their blocks.
    pub cycles: Vec<(LifeId, Vec<Block>)>,
    /// The innermost loop of each block; of one that is gone, the last that it had.
    pub homes: SecondaryMap<Block, Option<LifeId>>,
    pub is_reachable: SecondaryMap<Block, bool>,
    /// For each value that was found to break LCSSA, the loops in which it did.
    pub escapes: FxHashMap<Inst, BTreeSet<LifeId>>,
    pub stranded: SecondaryMap<Block, Option<Meta>>,
    /// The loop that each hint node was last meant for.
    pub owners: FxHashMap<Meta, LifeId>,
    /// The loops in which this step changed a block.
    pub visited: Vec<LifeId>,
    /// The blocks that this step made headers.
    pub new_headers: Vec<(Block, LifeId)>,
    pub findings: Vec<Finding>,
    /// The bad news of all steps so far.
    pub harms: Vec<Harm>,
    /// The hints that this step may rightly have replaced.
    pub spent: Vec<Meta>,
    /// Whether only one loop is known after this step.
    pub is_partly_seen: bool,
    /// Whether the steps are real LLVM's, which leave dead copies of hints about as a matter of course.
    pub is_imported: bool,
}

impl Tracker {
    /// Starts on the input. It is examined by [`work`](Self::work).
    pub fn new(context: &Context, body: &Body) -> Self {
        let shape = Follower::new(body);
        let function = view(context, body, &shape);
        let mut book = Book::default();
        let headers = in_reading_order(body, &shape.loops).map(|of| of.header);
        let blocks: Vec<Block> = headers.chain(body.blocks()).collect();
        let examined = book.identify(function, &blocks, &[]).cycles;
        let pending = book.living.keys().rev().copied().collect();
        Self {
            shape,
            book,
            pending,
            examined,
            hint_sites: body.blocks().collect(),
            savings: 0,
            sweeps: true,
            counts: true,
        }
    }

    /// Goes on to `body`, the state after the next step, and gives the work that this took. Without `touched`, anything
    /// may have changed.
    pub fn begin_step(&mut self, context: &Context, body: &Body, touched: Option<&Touched>, marks: &[Mark]) -> usize {
        let everywhere;
        let place = match touched {
            Some(touched) => touched,
            None => {
                everywhere =
                    Touched { blocks: (0..body.block_id_limit()).map(Block::new).collect(), ..Touched::default() };
                &everywhere
            }
        };
        let Reshaping { edges, blocks } = self.shape.follow(body, &place.blocks);
        let (function, book) = (view(context, body, &self.shape), &mut self.book);
        book.step += 1;
        let moves = if edges.is_empty() { Default::default() } else { book.identify(function, &blocks, marks) };
        let mut suspects = book.suspects(function, place, &edges, &moves);
        book.visited = place.blocks.iter().filter_map(|&block| book.homes[block]).collect();
        book.visited.sort_unstable();
        book.visited.dedup();

        if self.sweeps {
            self.savings += if book.total_work <= SMALL_FUNCTION { SMALL_FUNCTION } else { SAVED_PER_STEP };
        }
        if touched.is_none() || self.savings >= book.total_work {
            self.savings = 0;
            suspects.extend(book.living.keys());
        }
        self.pending = suspects.into_iter().rev().filter(|id| book.living.contains_key(id)).collect();
        book.spent.clear();
        book.is_partly_seen = false;
        for &mark in marks {
            match mark {
                Mark::HintUsed { old, .. } => book.spent.extend(old),
                Mark::OnlyLoopSeen { header } => {
                    book.is_partly_seen = true;
                    let seen = function.loops.headed_by(header);
                    let is_seen =
                        |id: &LifeId| seen.is_none_or(|of| function.loops.contains(of, book.lives[*id].header));
                    self.pending.retain(is_seen);
                }
                _ => {}
            }
        }
        self.examined = moves.cycles;
        self.hint_sites = blocks;
        self.hint_sites.extend(&place.blocks);
        self.hint_sites.len()
    }

    /// Has the next step examine every loop.
    pub fn be_thorough(&mut self) {
        self.savings = self.book.total_work;
    }

    /// Examines loops of the current state for as long as `fuel` lasts. Gives the step's findings once all are done.
    pub fn work(&mut self, context: &Context, body: &Body, fuel: &mut usize) -> Option<Vec<Finding>> {
        let (function, book) = (view(context, body, &self.shape), &mut self.book);
        while let Some(id) = self.pending.pop_if(|_| *fuel > 0) {
            let of = Loop { header: book.lives[id].header };
            let work = WORK_PER_LOOP + function.loops.blocks(of).count();
            book.total_work += work;
            book.total_work -= book.living.insert(id, work).unwrap_or_default();
            *fuel = fuel.saturating_sub(work);
            let examine = if self.counts { LoopStanding::new } else { LoopStanding::uncounted };
            self.examined.push((id, Standing::Loop(Box::new(examine(function, of)))));
        }
        if !self.pending.is_empty() {
            return None;
        }
        book.note_hints(function, &self.examined, &self.hint_sites);
        for (id, standing) in self.examined.drain(..) {
            book.note_properties(function, id, standing);
        }
        let mut findings = std::mem::take(&mut book.findings);
        tiny_sort::stable::sort_by(&mut findings, |one, other| {
            (one.effect, &one.header).cmp(&(other.effect, &other.header))
        });
        Some(if book.step == 0 { Vec::new() } else { findings })
    }
}

impl Book {
    pub fn report(&mut self, function: Function<'_>, effect: Effect, header: Block, text: String) {
        self.findings.push(Finding { effect, header: function.name(header), text, mishap: None });
    }

    pub fn report_mishap(&mut self, function: Function<'_>, mishap: Mishap, id: LifeId, hint: &str, fate: &str) {
        let header = function.name(self.lives[id].header);
        // A loop that is new in a log may only seem to come from one that had the hint.
        let is_sure = !self.is_imported || self.lives[id].birth.0 < self.step;
        let effect = if is_sure { Effect::Broke } else { Effect::Noted };
        self.findings.push(Finding {
            effect,
            header,
            text: format!("{hint} {fate}"),
            mishap: is_sure.then_some(mishap),
        });
        self.note_harm(self.first_header(id), Topic::Hint(hint.into()));
    }
}

fn view<'a>(context: &'a Context, body: &'a Body, shape: &'a Follower) -> Function<'a> {
    Function { context, body, dominators: &shape.dominators, loops: &shape.loops }
}
