//! How often the back edge of a loop is taken. A loop makes one trip more than that.

mod equality;
mod exit;
mod order;
mod progress;
mod simulation;

use std::rc::Rc;

use backedge_analysis::Loop;
use backedge_ir::{Block, Value};

use self::exit::Exit;
use crate::{Evolution, Expr, FUEL, Kind};

/// How much of the depth of a question a count takes.
const WEIGHT: u32 = 12;

/// Why there is no exact count. As a sentence: `{subject} {why}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uncountable {
    pub subject: Value,
    pub why: &'static str,
}

/// How often the back edge is taken before an exit is, if the program gets that far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count {
    pub exact: Result<Expr, Uncountable>,
    pub symbolic_max: Option<Expr>,
    pub max: Option<u64>,
}

impl Count {
    fn unknown(subject: impl Into<Value>, why: &'static str) -> Self {
        Self { exact: Err(Uncountable { subject: subject.into(), why }), symbolic_max: None, max: None }
    }
}

/// The counts of one loop.
#[derive(Clone, Debug)]
pub struct Counts {
    pub whole: Count,
    /// For each exiting block, as if it were the only one. Those that run on every trip come first, in the order in
    /// which they run. An exit whose condition is constantly against it is left out.
    pub exits: Vec<(Block, Count)>,
}

impl Counts {}

impl Evolution<'_> {
    /// How often the back edge of `of` is taken.
    pub fn counts(&mut self, of: Loop) -> Rc<Counts> {
        let too_deep = || {
            let whole = Count::unknown(of.header, "depends on too long a chain of values");
            Rc::new(Counts { whole, exits: Vec::new() })
        };
        if let Some(known) = self.counts.get(&of) {
            return known.clone().unwrap_or_else(too_deep);
        }
        let mark = self.translated.len();
        let work_out = |this: &mut Self| {
            this.store.counts.insert(of, None);
            Rc::new(this.count_loop(of))
        };
        let Some(counts) = self.nested(WEIGHT, work_out) else { return too_deep() };
        self.store.counts.insert(of, Some(counts.clone()));
        self.store.counted.push(of);
        // With the count, recurrences have tighter bounds and may turn out not to wrap.
        self.store.bounds.clear();
        self.forget_since(mark, |this, part| {
            matches!(this[part].kind, Kind::Extend { .. }) && !this.is_invariant(part, of)
        });
        counts
    }

    /// Drops the counts since `mark` that may have suffered from not seeing through `phi`.
    pub(crate) fn forget_counts_since(&mut self, mark: usize, phi: Expr) {
        for of in self.store.counted.split_off(mark.min(self.counted.len())) {
            let count = self.counts[&of].as_ref().and_then(|counts| counts.whole.exact.ok());
            if count.is_some_and(|count| !self.any_part(count, &mut |part| part == phi)) {
                self.store.counted.push(of);
            } else {
                self.store.counts.remove(&of);
            }
        }
    }

    /// The trips of a loop whose back edge is taken `count` times, in `width` bits.
    pub fn trips(&mut self, of: Loop, count: Expr, width: u32) -> Expr {
        if self.bounds(count, Some(of.header)).unsigned.high < self.largest(count).into() {
            let trips = self.offset(count, 1);
            return self.resize(trips, width, false);
        }
        let count = self.resize(count, width, false);
        self.offset(count, 1)
    }

    fn count_loop(&mut self, of: Loop) -> Counts {
        let Some(latch) = self.loops.single_latch(self.body, of) else {
            return Counts { whole: Count::unknown(of.header, "has more than one back edge"), exits: Vec::new() };
        };
        let mut exiting: Vec<_> = self.loops.exit_edges(self.body, of).map(|(edge, _)| edge.from).collect();
        exiting.dedup();
        exiting.retain(|&block| !self.never_exits(of, block));
        let is_only = exiting.len() == 1;
        let (mut regular, occasional): (Vec<_>, Vec<_>) =
            exiting.into_iter().partition(|&block| self.dominators.dominates(block, latch));
        tiny_sort::stable::sort_by(&mut regular, |&a, &b| {
            self.dominators.dominates(b, a).cmp(&self.dominators.dominates(a, b))
        });
        let mut exits = Vec::new();
        for block in regular {
            if self.depth == WEIGHT {
                self.store.fuel = FUEL;
            }
            exits.push((block, self.count_exit(Exit { of, block, is_only })));
        }
        let sometimes = |block| (block, Count::unknown(block, "can leave the loop, but does not run on every trip"));
        exits.extend(occasional.into_iter().map(sometimes));
        let counts: Vec<_> = exits.iter().map(|&(_, count)| count).collect();
        let whole = if counts.is_empty() { Count::unknown(of.header, "has no exit") } else { self.earliest(&counts) };
        Counts { whole, exits }
    }

    /// The count of a loop that ends as soon as one of `counts` says so.
    fn earliest(&mut self, counts: &[Count]) -> Count {
        let max = counts.iter().filter_map(|count| count.max).min();
        let limits: Vec<_> = counts.iter().filter_map(|count| count.symbolic_max).collect();
        let symbolic_max = (!limits.is_empty()).then(|| self.sequential_min(&limits));
        let exact = match (counts.iter().find_map(|count| count.exact.err()), symbolic_max) {
            (_, Some(least)) if self.is_zero(least) => Ok(least),
            (Some(why), _) => Err(why),
            (None, least) => Ok(least.expect("an exact count is its own maximum")),
        };
        Count { exact, symbolic_max, max }
    }

    /// A count of exactly `count`, which is at most `max`.
    fn exactly(&mut self, count: Expr, max: Option<i128>, of: Loop) -> Count {
        let own = self.bounds(count, Some(of.header)).unsigned.high;
        let max = max.map_or(own, |max| max.clamp(0, own)) as u64;
        let count = if max == 0 { self.constant_like(count, 0) } else { count };
        Count { exact: Ok(count), symbolic_max: Some(count), max: Some(max) }
    }
}
