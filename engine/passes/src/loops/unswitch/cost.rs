//! Which test to copy the loop for, if any is worth it.

use backedge_analysis::{Loop, irreducible_cycles};
use backedge_ir::{Block, Inst, Opcode, Value};
use backedge_rewrite::{Reason, View, reasons};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    candidates::{Candidate, Known},
    is_entered_only_from,
};
use crate::copying::why_unique;

reasons! {
    invariant(of: Loop, test: Value, size: u32, factor: u32, budget: u32) = "Unswitch {of} on {test}",
        "It is the same on every trip, so each outcome gets a loop of its own. That adds {size} to the code, times {factor} for the copies that may follow, which is under the budget of {budget}.";
    settling_term(of: Loop, test: Value, size: u32, factor: u32, budget: u32) = "Unswitch {of} on {test}",
        "It is the same on every trip and can settle a test, so that case gets a loop of its own. That adds {size} to the code, times {factor} for the copies that may follow, which is under the budget of {budget}.";
    unwritten(of: Loop, test: Value, size: u32, factor: u32, budget: u32) = "Unswitch {of} on {test}",
        "One of its sides never writes what it reads, so a loop that starts on that side stays there. That adds {size} to the code, times {factor} for the copies that may follow, which is under the budget of {budget}.";
    too_costly(of: Loop, test: Value, size: u32, factor: u32, budget: u32) = "Do not unswitch {of} on {test}",
        "That would add {size} to the code, times {factor} for the copies that may follow, which is not under the budget of {budget}.";
    no_copies(of: Loop, test: Value, why: &'static str) = "Do not unswitch {of} on {test}", "That takes a copy of the loop, and {why}.";
    unique(of: Loop, test: Value, inst: Inst, why: &'static str) = "Cannot unswitch {of} on {test}", "That takes a copy of the loop, but {inst} {why}.";
}

/// Each candidate beyond so many doubles the cost, as it may double the number of loops.
const FREE_CANDIDATES: u32 = 8;
/// So many blocks of the loop around this one count as much as one more sibling.
const BLOCKS_PER_FACTOR: usize = 8;

pub(super) fn choose(
    view: &View<'_>,
    of: Loop,
    candidates: Vec<Candidate>,
    may_copy: bool,
    budget: u32,
) -> Option<Result<(Candidate, Reason), Reason>> {
    if let Err(reason) = judge_copying(view, of, candidates.first()?.known.value(), may_copy) {
        return Some(Err(reason));
    }
    let (sizes, crowding) = (dominated_sizes(view, of), crowding(view, of, &candidates).min(budget.max(1)));
    let priced = candidates.into_iter().map(|candidate| {
        let factor = if leaves_one_loop(view, of, candidate.inst) { 1 } else { crowding };
        (added_size(view, of, &sizes, &candidate), factor, candidate)
    });
    let (size, factor, best) = priced.min_by_key(|&(size, factor, _)| size.saturating_mul(factor))?;
    let reason = match best.known {
        _ if size.saturating_mul(factor) >= budget => {
            return Some(Err(too_costly(of, best.known.value(), size, factor, budget)));
        }
        Known::Wholly(test) => invariant(of, test, size, factor, budget),
        Known::ByTerms(_) => settling_term(of, best.known.value(), size, factor, budget),
        Known::WhileUnwritten(_) => unwritten(of, best.known.value(), size, factor, budget),
    };
    Some(Ok((best, reason)))
}

fn judge_copying(view: &View<'_>, of: Loop, test: Value, may_copy: bool) -> Result<(), Reason> {
    let (body, loops) = (view.body(), view.loops());
    let holds_cycle = || {
        irreducible_cycles(body, view.dominators(), loops)
            .iter()
            .any(|cycle| cycle.blocks.iter().all(|&block| block != of.header && loops.contains(of, block)))
    };
    let objection = match () {
        () if !may_copy => Some("the parameter nontrivial is off"),
        () if view.target().has_divergent_branches() => {
            Some("threads in lockstep would run both copies on this target")
        }
        () if view.is_for_size() => Some("the function is optimised for size"),
        () if view.has_hint(of, "unswitch.nontrivial.disable") => Some("its hint forbids that"),
        () => holds_cycle().then_some("it holds an irreducible cycle"),
    };
    if let Some(why) = objection {
        return Err(no_copies(of, test, why));
    }
    let in_loop = loops.blocks(of).flat_map(|block| body.insts(block)).find_map(|inst| match body.opcode(inst) {
        Opcode::IndirectBr => Some((inst, "jumps to addresses, which the copies would not have")),
        _ => Some((inst, why_unique(view, inst)?)),
    });
    let funclet = || {
        loops
            .exit_edges(body, of)
            .filter_map(|(_, exit)| body.pad(exit))
            .find(|&pad| body.opcode(pad) != Opcode::LandingPad)
    };
    let obstacle = in_loop.or_else(|| Some((funclet()?, "opens a funclet at an exit, which cannot be copied")));
    obstacle.map_or(Ok(()), |(inst, why)| Err(unique(of, test, inst, why)))
}

/// For each block of the loop, the size of all that it dominates in the loop.
fn dominated_sizes(view: &View<'_>, of: Loop) -> FxHashMap<Block, u32> {
    let (context, body, dominators) = (view.context(), view.body(), view.dominators());
    let (mut order, mut done) = (vec![of.header], 0);
    while let Some(&block) = order.get(done) {
        order.extend(dominators.children(block).filter(|&child| view.loops().contains(of, child)));
        done += 1;
    }
    let mut sizes = FxHashMap::default();
    for &block in order.iter().rev() {
        let own: u32 = body.insts(block).map(|inst| view.target().size(context, body, inst)).sum();
        sizes.insert(block, own + dominators.children(block).filter_map(|child| sizes.get(&child)).sum::<u32>());
    }
    sizes
}

/// What only one edge leads to ends up in only one of the loops.
fn added_size(view: &View<'_>, of: Loop, sizes: &FxHashMap<Block, u32>, candidate: &Candidate) -> u32 {
    let (body, block) = (view.body(), view.body().block_of(candidate.inst));
    if body.opcode(candidate.inst) == Opcode::Select {
        return sizes[&of.header];
    }
    let (mut seen, mut shared) = (FxHashSet::default(), sizes[&of.header]);
    for (edge, to) in body.edges_from(block).filter(|&(_, to)| seen.insert(to)) {
        let is_in_both = candidate.known.only_outcome() == Some(edge.index == 0);
        if !is_in_both && is_entered_only_from(view, to, block) {
            shared -= sizes.get(&to).unwrap_or(&0);
        }
    }
    shared.saturating_mul(seen.len() as u32 - 1)
}

/// In how many of the versions the loop would still go round.
fn looping_versions(view: &View<'_>, of: Loop, inst: Inst) -> usize {
    let (body, block) = (view.body(), view.body().block_of(inst));
    let latch = view.loops().single_latch(body, of).expect("the loop is in simplified form");
    let is_on_every_trip = view.dominators().dominates(block, latch);
    match body.opcode(inst) {
        Opcode::Select => 2,
        _ => body.successors(block).filter(|&to| !is_on_every_trip || view.loops().contains(of, to)).count(),
    }
}

fn leaves_one_loop(view: &View<'_>, of: Loop, inst: Inst) -> bool {
    looping_versions(view, of, inst) <= 1
}

/// Copies breed copies. This grows with the candidates left and the loops made so far, which ends the series.
fn crowding(view: &View<'_>, of: Loop, candidates: &[Candidate]) -> u32 {
    let loops = view.loops();
    let doublings: u32 =
        candidates.iter().map(|candidate| looping_versions(view, of, candidate.inst).max(1).ilog2()).sum();
    let neighbours = match loops.parent(of) {
        Some(outer) => {
            loops.children(outer).count().saturating_mul((loops.blocks(outer).count() / BLOCKS_PER_FACTOR).max(1))
        }
        None => loops.loops().filter(|&other| loops.parent(other).is_none()).count() / 2,
    };
    u32::try_from(neighbours.max(1))
        .unwrap_or(u32::MAX)
        .saturating_mul(2u32.saturating_pow(doublings.saturating_sub(FREE_CANDIDATES)))
}
