//! How many trips to peel off, so that the loop which is left is simpler.

use backedge_analysis::{Loop, branch_weights};
use backedge_evolution::{Evolution, Expr, Wrap};
use backedge_ir::{Detail, Inst, IntPredicate, Intrinsic, Opcode, Traits, Value, sym};
use backedge_rewrite::{Reason, View, reasons};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Policy, facts::Facts};
use crate::loops::induction::SimpleLoop;

reasons! {
    settles(of: Loop, phi: Inst, count: u32) = "Peel the first trip off {of}", "{phi} no longer changes after trip {count}.";
    decides(of: Loop, test: Inst, count: u32) = "Peel the first trip off {of}", "{test} always comes out the same way after trip {count}.";
    proves_load(of: Loop, load: Inst) = "Peel the first trip off {of}",
        "Once {load} has run, its address is known to be valid, so it can be hoisted along with the exit test that needs it.";
    usually_short(of: Loop, count: u32) = "Peel the first trip off {of}", "By its branch weights, the loop usually ends with trip {count}.";
}

/// The most trips that are ever peeled off one loop.
const MOST_PEELED: u32 = 7;

/// How deep the parts of a condition are looked for.
const CONDITION_DEPTH: u32 = 4;

pub(super) fn choose(
    simple: &mut SimpleLoop<'_, '_>,
    facts: &Facts,
    policy: &Policy,
    threshold: u32,
) -> Option<(u32, Reason)> {
    let (of, most) = (facts.of, (threshold / facts.size).saturating_sub(1).min(MOST_PEELED));
    (most > 0).then_some(())?;
    let by_phi = settling_phi(simple, facts, most).map(|(count, phi)| (count, settles(of, phi, count)));
    let by_test = deciding_test(simple, facts, by_phi.as_ref().map_or(0, |found| found.0), most);
    let by_test = by_test.map(|(count, test)| (count, decides(of, test, count)));
    let by_load = || guarded_load(simple, facts).map(|load| (1, proves_load(of, load)));
    let by_profile = || {
        let is_profiled = policy.profile_peeling && facts.trips.is_none();
        let count = expected_trips(simple.cx, facts).filter(|&count| is_profiled && count <= most)?;
        (facts.request.peeled == 0).then(|| (count, usually_short(of, count)))
    };
    let found = by_test.or(by_phi).or_else(by_load).or_else(by_profile);
    found.filter(|&(count, _)| facts.request.peeled.saturating_add(count) <= MOST_PEELED)
}

/// The usual number of trips by the latch's weights, in a function that has a real profile.
pub(super) fn expected_trips(view: &View<'_>, facts: &Facts) -> Option<u32> {
    let (context, body) = (view.context(), view.body());
    context.attached(context[body.function()].attachments, sym::PROF)?;
    let &[first, second] = &branch_weights(context, body, facts.latch)?[..] else { return None };
    let stays_first = body.successors(facts.latch).next() == Some(facts.of.header);
    let [stays, leaves] = if stays_first { [first, second] } else { [second, first] }.map(u64::from);
    u32::try_from((stays + leaves / 2).checked_div(leaves)? + 1).ok()
}

/// The phi of the header that takes longest to become invariant, among those that do within `most` trips.
fn settling_phi(simple: &SimpleLoop<'_, '_>, facts: &Facts, most: u32) -> Option<(u32, Inst)> {
    let body = simple.cx.body();
    let mut settled = FxHashSet::default();
    let is_settled = |settled: &FxHashSet<Inst>, value: Value| {
        value.as_inst().is_none_or(|inst| settled.contains(&inst) || !simple.holds(inst))
    };
    let mut slowest = None;
    for count in 1..=most {
        for inst in facts.blocks.iter().flat_map(|&block| body.insts(block)) {
            let opcode = body.opcode(inst);
            let is_pure = opcode.is(Traits::BINARY) || opcode.is(Traits::CAST);
            if (is_pure || matches!(opcode, Opcode::ICmp | Opcode::FCmp))
                && body.operands(inst).iter().all(|&operand| is_settled(&settled, operand))
            {
                settled.insert(inst);
            }
        }
        let is_next = |&phi: &Inst| {
            !settled.contains(&phi) && body.incoming_from(phi, facts.latch).is_some_and(|it| is_settled(&settled, it))
        };
        let next: Vec<_> = body.phis(facts.of.header).filter(is_next).collect();
        let Some(&phi) = next.first() else { break };
        slowest = Some((count, phi));
        settled.extend(next);
    }
    slowest
}

/// A count above `least` after which a comparison of a counter has changed for the last time.
fn deciding_test(simple: &mut SimpleLoop<'_, '_>, facts: &Facts, least: u32, most: u32) -> Option<(u32, Inst)> {
    // At least two trips have to be left, or it would be unrolling under another name.
    let most = most.min(facts.max_trips.and_then(|max| max.checked_sub(2)).unwrap_or(most));
    let mut evolution = simple.evolution();
    let (context, body) = (evolution.context, evolution.body);
    let mut found = None;
    for inst in facts.blocks.iter().flat_map(|&block| body.insts(block)) {
        let mut tests = Vec::new();
        match (body.opcode(inst), body.intrinsic(context, inst)) {
            (Opcode::CondBr, _) if body.block_of(inst) == facts.latch => {}
            (Opcode::CondBr | Opcode::Select, _) => comparisons(&evolution, body.operand(inst, 0), 0, &mut tests),
            (_, Some(Intrinsic::Smin | Intrinsic::Smax)) => tests.push((inst, IntPredicate::Slt, 1)),
            (_, Some(Intrinsic::Umin | Intrinsic::Umax)) => tests.push((inst, IntPredicate::Ult, 1)),
            _ => {}
        }
        for (test, predicate, first) in tests {
            let from = found.map_or(least, |(count, _)| count);
            let sides = [first, first + 1].map(|index| evolution.expr(body.operand(test, index)));
            let [Some(left), Some(right)] = sides else { continue };
            let count = Comparison::new(&mut evolution, facts.of, predicate, [left, right], first == 1)
                .and_then(|comparison| comparison.last_change(&mut evolution, from, most));
            found = count.filter(|&count| count > from).map(|count| (count, test)).or(found);
        }
    }
    found
}

/// Each `icmp` that `condition` is made of, with its predicate and the index of its first side.
fn comparisons(evolution: &Evolution<'_>, condition: Value, depth: u32, found: &mut Vec<(Inst, IntPredicate, usize)>) {
    let Some(inst) = condition.as_inst().filter(|_| depth < CONDITION_DEPTH) else { return };
    if let Detail::ICmp(predicate) = evolution.body[inst].detail {
        found.push((inst, predicate, 0));
    } else if matches!(evolution.body.opcode(inst), Opcode::And | Opcode::Or) {
        evolution.body.operands(inst).iter().for_each(|&part| comparisons(evolution, part, depth + 1, found));
    }
}

/// A counter that moves one way, against a limit.
struct Comparison {
    of: Loop,
    predicate: IntPredicate,
    counter: Expr,
    limit: Expr,
}

impl Comparison {
    /// A minimum or maximum is settled as soon as the counter reaches the limit, from whichever side.
    fn new(
        evolution: &mut Evolution<'_>,
        of: Loop,
        predicate: IntPredicate,
        [left, right]: [Expr; 2],
        is_extremum: bool,
    ) -> Option<Self> {
        let is_left = evolution.as_recurrence(left).is_some();
        let (mut predicate, counter, limit) =
            if is_left { (predicate, left, right) } else { (predicate.swapped(), right, left) };
        let step = evolution.as_affine(counter, of)?.step;
        if is_extremum {
            let towards = if evolution.as_signed(step)? > 0 { IntPredicate::Ult } else { IntPredicate::Ugt };
            predicate = towards.with_sign(predicate.is_signed());
        }
        let needed =
            if predicate.is_equality() { Wrap::NW | Wrap::NUW | Wrap::NSW } else { Wrap::of(predicate.is_signed()) };
        let is_open = evolution.is_invariant(limit, of)
            && evolution.provable_wrap(counter).intersects(needed)
            && evolution.decide(predicate, counter, limit, of.header).is_none();
        is_open.then_some(Self { of, predicate, counter, limit })
    }

    fn outcome(&self, evolution: &mut Evolution<'_>, trip: u32) -> Option<bool> {
        let count = evolution.constant(32, trip.into());
        let value = evolution.after_trips(self.counter, self.of, count)?;
        evolution.decide(self.predicate, value, self.limit, self.of.header)
    }

    /// The first trip, counting from 0 and between `from` and `most`, from which on the outcome is known to stay.
    fn last_change(&self, evolution: &mut Evolution<'_>, from: u32, most: u32) -> Option<u32> {
        let first = self.outcome(evolution, from)?;
        let change = (from + 1..=most).find(|&trip| self.outcome(evolution, trip) != Some(first))?;
        let outcome = self.outcome(evolution, change)?;
        // Equality lasts for one trip.
        let is_passing = self.predicate.is_equality() && outcome == (self.predicate == IntPredicate::Eq);
        Some(change + u32::from(is_passing)).filter(|&count| count <= most)
    }
}

/// An invariant load that an exit test needs and only a check before it keeps in the loop, as in a bounds check.
fn guarded_load(simple: &SimpleLoop<'_, '_>, facts: &Facts) -> Option<Inst> {
    let view = &**simple.cx;
    let (context, body) = (view.context(), view.body());
    let exits: Vec<_> = view.loops().exit_edges(body, facts.of).collect();
    let mut side_exits = exits.iter().filter(|(edge, _)| edge.from != facts.latch);
    (exits.len() > 1 && side_exits.all(|&(_, to)| body.opcode(body.terminator(to)) == Opcode::Unreachable))
        .then_some(())?;
    let mut sources = FxHashMap::default();
    for inst in facts.blocks.iter().flat_map(|&block| body.insts(block)) {
        if body.may_write(context, inst)
            && !matches!(body.intrinsic(context, inst), Some(Intrinsic::Assume | Intrinsic::SideEffect))
        {
            return None;
        }
        let block = body.block_of(inst);
        let is_guarded = body.opcode(inst) == Opcode::Load
            && block != facts.of.header
            && view.dominators().dominates(block, facts.latch)
            && !simple.holds(body.operand(inst, 0))
            && !view.memory().can_speculate(inst, simple.entrance());
        let inherited = || body.operands(inst).iter().find_map(|operand| sources.get(&operand.as_inst()?).copied());
        if let Some(load) = is_guarded.then_some(inst).or_else(inherited) {
            sources.insert(inst, load);
        }
    }
    exits.iter().find_map(|(edge, _)| sources.get(&body.terminator(edge.from)).copied())
}
