//! Whether to unroll, how, and how far. The first that applies wins: what the hint asks for, unrolling fully, peeling,
//! and unrolling in part.

use backedge_analysis::{Loop, Property};
use backedge_evolution::Expr;
use backedge_ir::Inst;
use backedge_rewrite::{Reason, View, reasons};

use super::{
    Policy,
    facts::{Facts, Outline},
    peeling, savings,
};
use crate::loops::induction::{CHEAP, SimpleLoop};

reasons! {
    asked(of: Loop, count: u32) = "Copy the body of {of} for {count} trips", "The loop's hint asks for that. Each copy keeps its exit tests for now.";
    small(of: Loop, trips: u32, bound: &'static str, size: u32, threshold: u32) = "Copy the body of {of} for {trips} trips",
        "The loop makes {bound} {trips}. All of them together have size {size}, below the threshold of {threshold}.";
    simplifies(of: Loop, trips: u32, rolled: u32, cost: u32, threshold: u32) = "Copy the body of {of} for {trips} trips",
        "With each trip's constants folded they cost {cost} instead of {rolled}, and for that saving the threshold is {threshold}.";
    fits(of: Loop, count: u32, trips: u32, size: u32, budget: u32) = "Copy the body of {of} for {count} trips",
        "The loop makes {trips} trips, and need not be tested on each. It grows to size {size}, within the budget of {budget}.";
    counted(of: Loop, count: u32, size: u32, budget: u32) = "Copy the body of {of} for {count} trips",
        "The loop need not be tested on each trip. It grows to size {size}, within the budget of {budget}.";
    too_large(of: Loop, trips: u32, size: u32, threshold: u32) = "Do not unroll {of} fully",
        "Its {trips} trips together would have size {size}, which is not below the threshold of {threshold}.";
    too_many(of: Loop, trips: u32, most: u32) = "Do not unroll {of} fully", "It makes {trips} trips, and full-unroll-max is {most}.";
    not_constant(of: Loop) = "Do not unroll {of} fully", "Its trip count is not a known constant.";
    left_for_later(of: Loop, count: u32) = "Do not unroll {of} fully", "Its hint asks for {count} copies, which leaves a loop. That is work for loop-unroll.";
    unrotated(of: Loop) = "Do not unroll {of}", "Its latch does not exit, and the parameter no-unrotated is set.";
    for_size(of: Loop) = "Do not unroll {of}", "The function is optimised for size, and the loop would grow.";
    not_wanted(of: Loop, how: &'static str) = "Do not unroll {of} in part", "Neither the target, a parameter nor a hint asks for {how} unrolling.";
    has_call(of: Loop, call: Inst) = "Do not unroll {of} in part", "It holds {call}, which costs far more than the exit tests that would be saved.";
    is_convergent(of: Loop, call: Inst) = "Do not unroll {of} in part", "It holds {call} that is convergent, and a remainder loop would part the threads that reach it together.";
    no_room(of: Loop, size: u32, budget: u32) = "Do not unroll {of} in part", "Two copies would have size {size}, over the budget of {budget}.";
    grown(of: Loop, added: u32, left: u32, growth: u32) = "Do not unroll {of} in part", "It would add {added} to the function, and only {left} of the growth budget of {growth} is left.";
    outgrown(of: Loop, added: u32, left: u32, growth: u32) = "Do not unroll {of}", "It would add {added} to the function, and only {left} of the total-growth budget of {growth} is left.";
    few_trips(of: Loop, trips: u32) = "Do not unroll {of} in part", "With no more than about {trips} trips, most would run in the remainder loop.";
    no_runtime(of: Loop) = "Do not unroll {of} in part", "Its hint says unroll.runtime.disable.";
    not_rotated(of: Loop) = "Do not unroll {of} in part", "A remainder can be split off only if the latch is the one block that leaves the loop.";
    uncountable(of: Loop) = "Do not unroll {of} in part", "Its trip count cannot be computed before it starts.";
    costly_count(of: Loop, cost: u32, budget: u32) = "Do not unroll {of} in part", "Computing its trip count costs {cost}, over the budget of {budget}.";
}

/// The size that a hint can ask for.
const HINTED_THRESHOLD: u32 = 16 * 1024;

/// Up to here, a maximum serves as a trip count.
const SMALL_BOUND: u32 = 8;

/// By how much savings can multiply the threshold.
const MOST_BOOST: u32 = 4;

/// Below this many trips by the profile, a remainder is not worth it.
const FLAT: u32 = 5;

pub(super) enum Plan {
    Full(u32),
    /// Without a remainder loop: the exit tests that may be needed stay.
    Partial(u32),
    Runtime {
        count: u32,
        back_edges: Expr,
    },
    Peel(u32),
}

impl Plan {
    /// The size that it adds to the function.
    fn growth(&self, facts: &Facts) -> u32 {
        let copies = match *self {
            Self::Full(count) | Self::Partial(count) => count,
            Self::Runtime { count, .. } | Self::Peel(count) => count + 1,
        };
        facts.size_with(copies) - facts.size
    }
}

type Verdict = Result<(Plan, Reason), Reason>;

/// The ways to unroll that are open to a loop, whatever its size.
struct Openings {
    /// The copies that its hint asks for.
    asked: Option<u32>,
    /// The trips that unrolling fully would copy.
    fully: Option<u32>,
    peeling: bool,
    in_part: bool,
}

impl Openings {
    fn of(view: &View<'_>, &Outline { of, request, trips, max_trips, .. }: &Outline, policy: &Policy) -> Self {
        let small_bound = max_trips.filter(|&max| trips.is_none() && max <= SMALL_BOUND);
        let asked = request.count.or(trips.filter(|_| request.full)).or(small_bound.filter(|_| request.enable));
        Self {
            asked: asked.map(|count| count.min(max_trips.unwrap_or(count))),
            fully: trips.or(small_bound.filter(|_| policy.upper_bound)),
            peeling: policy.peeling && view.loops().children(of).next().is_none(),
            in_part: !policy.is_full_only,
        }
    }
}

/// Measures the loop only if some way is open, or else each loop of a deep nest would walk all those inside it.
pub(super) fn choose(simple: &mut SimpleLoop<'_, '_>, policy: &Policy) -> Result<(Facts, Plan, Reason), Reason> {
    let outline = Outline::of(simple)?;
    let openings = Openings::of(simple.cx, &outline, policy);
    if let Openings { asked: None, fully: None, peeling: false, in_part: false } = openings {
        return Err(lacks_constant_count(simple));
    }
    let facts = Facts::measure(simple.cx, outline)?;
    let (plan, reason) = best(simple, &facts, &openings, policy)?;
    // The thresholds bound one loop. The copies of a nest are loops again, so without a budget for all, they multiply.
    let (added, left) = (plan.growth(&facts), policy.total_growth.saturating_sub(simple.cx.total_growth));
    if added > left {
        return Err(outgrown(facts.of, added, left, policy.total_growth));
    }
    simple.cx.total_growth += added;
    Ok((facts, plan, reason))
}

fn best(simple: &mut SimpleLoop<'_, '_>, facts: &Facts, openings: &Openings, policy: &Policy) -> Verdict {
    let (of, request) = (facts.of, facts.request);
    if !policy.unrotated && !simple.cx.loops().is_exiting(simple.cx.body(), of, facts.latch) {
        return Err(unrotated(of).for_want_of(Property::Rotated, of));
    }
    if let Some(verdict) = openings.asked.and_then(|count| as_asked(simple, facts, policy, count)) {
        return verdict;
    }
    let is_for_size = policy.is_for_size || simple.cx.is_for_size();
    let (threshold, boost) = match facts.trips {
        Some(_) if request.is_explicit() => (HINTED_THRESHOLD, 1),
        _ if is_for_size => (facts.size + 1, 1),
        _ => (policy.threshold, MOST_BOOST),
    };
    let refusal = match openings.fully {
        Some(trips) => match fully(simple, facts, policy, trips, [threshold, boost]) {
            Ok(reason) => return Ok((Plan::Full(facts.max_trips.unwrap_or(trips)), reason)),
            Err(reason) => reason,
        },
        None => lacks_constant_count(simple),
    };
    if openings.peeling
        && let Some((count, reason)) = peeling::choose(simple, facts, policy, threshold)
    {
        return Ok((Plan::Peel(count), reason));
    }
    if !openings.in_part {
        return Err(refusal);
    }
    if is_for_size && !request.is_explicit() {
        return Err(for_size(of));
    }
    let (plan, reason) = in_part(simple, facts, policy).inspect_err(|_| simple.cx.decline(of, refusal))?;
    let (added, left) = (plan.growth(facts), policy.growth.saturating_sub(simple.cx.growth));
    if added > left && !request.is_explicit() {
        return Err(grown(of, added, left, policy.growth));
    }
    simple.cx.growth = simple.cx.growth.saturating_add(added);
    Ok((plan, reason))
}

fn lacks_constant_count(simple: &mut SimpleLoop<'_, '_>) -> Reason {
    let of = simple.of;
    let is_countable = simple.evolution().counts(of).whole.exact.is_ok();
    if is_countable { not_constant(of) } else { not_constant(of).for_want_of(Property::Countable, of) }
}

fn as_asked(simple: &mut SimpleLoop<'_, '_>, facts: &Facts, policy: &Policy, count: u32) -> Option<Verdict> {
    let of = facts.of;
    if facts.size_with(count) >= HINTED_THRESHOLD {
        simple.cx.decline(of, too_large(of, count, facts.size_with(count), HINTED_THRESHOLD));
        return None;
    }
    let plan = if Some(count) == facts.max_trips {
        Plan::Full(count)
    } else if policy.is_full_only {
        return Some(Err(left_for_later(of, count)));
    } else if facts.trips.is_some() || facts.is_multiple_of(count) {
        Plan::Partial(count)
    } else {
        back_edges(simple, facts, count)
            .map_or(Plan::Partial(count), |(back_edges, _)| Plan::Runtime { count, back_edges })
    };
    Some(Ok((plan, asked(of, count))))
}

fn fully(
    simple: &mut SimpleLoop<'_, '_>,
    facts: &Facts,
    policy: &Policy,
    trips: u32,
    [threshold, most_boost]: [u32; 2],
) -> Result<Reason, Reason> {
    let (of, size) = (facts.of, facts.size_with(trips));
    if size < threshold && trips > policy.most_trips {
        return Err(too_many(of, trips, policy.most_trips));
    }
    if size < threshold {
        let is_exact = facts.trips.is_some() && simple.evolution().counts(of).exits.len() == 1;
        return Ok(small(of, trips, if is_exact { "exactly" } else { "at most" }, size, threshold));
    }
    let estimate =
        (trips <= policy.most_trips).then(|| savings::estimate(simple, facts, trips, threshold * most_boost));
    if let Some(savings::Costs { rolled, unrolled }) = estimate.flatten() {
        let percent = (100 * rolled).checked_div(unrolled).unwrap_or(u32::MAX).min(100 * most_boost);
        let raised = threshold * percent / 100;
        if unrolled < raised {
            return Ok(simplifies(of, trips, rolled, unrolled, raised));
        }
    }
    Err(too_large(of, trips, size, threshold))
}

fn in_part(simple: &mut SimpleLoop<'_, '_>, facts: &Facts, policy: &Policy) -> Verdict {
    let (of, request) = (facts.of, facts.request);
    let (is_wanted, how) = match facts.trips {
        Some(_) => (policy.partial || request.is_explicit(), "partial"),
        None => (policy.runtime || request.enable, "run-time"),
    };
    if !is_wanted {
        return Err(not_wanted(of, how));
    }
    if let Some(call) = facts.call.filter(|_| policy.shuns_calls && !request.is_explicit()) {
        return Err(has_call(of, call));
    }
    let budget = if request.is_explicit() && facts.trips.is_some() { HINTED_THRESHOLD } else { policy.part.budget };
    let room = facts.copies_within(budget);
    if room < 2 {
        return Err(no_room(of, facts.size_with(2), budget));
    }
    let power_of_two = 1 << room.min(policy.part.runtime_copies.max(2)).ilog2();
    if let Some(trips) = facts.trips {
        let count = (2..=room.min(trips / 2)).rfind(|&count| trips.is_multiple_of(count)).unwrap_or(power_of_two);
        if facts.max_trips.is_some_and(|max| max <= count) {
            return Err(few_trips(of, trips));
        }
        return Ok((Plan::Partial(count), fits(of, count, trips, facts.size_with(count), budget)));
    }
    let (count, expected) = (power_of_two, peeling::expected_trips(simple.cx, facts));
    if let Some(trips) = facts.max_trips.filter(|&max| max <= SMALL_BOUND).or(expected.filter(|&trips| trips < FLAT)) {
        return Err(few_trips(of, trips));
    }
    let reason = counted(of, count, facts.size_with(count), budget);
    if facts.is_multiple_of(count) {
        return Ok((Plan::Partial(count), reason));
    }
    match back_edges(simple, facts, count)? {
        (_, cost) if cost > CHEAP && expected.is_none() => Err(costly_count(of, cost, CHEAP)),
        (back_edges, _) => Ok((Plan::Runtime { count, back_edges }, reason)),
    }
}

/// How often the back edge is taken and what it costs to compute that, if a remainder can be split off.
fn back_edges(simple: &mut SimpleLoop<'_, '_>, facts: &Facts, count: u32) -> Result<(Expr, u32), Reason> {
    let of = facts.of;
    if facts.request.forbids_runtime {
        return Err(no_runtime(of));
    }
    if let Some(call) = facts.convergent {
        return Err(is_convergent(of, call));
    }
    let (body, loops) = (simple.cx.body(), simple.cx.loops());
    if !loops.is_exiting(body, of, facts.latch) {
        return Err(not_rotated(of).for_want_of(Property::Rotated, of));
    }
    if loops.exit_edges(body, of).any(|(edge, _)| edge.from != facts.latch) {
        return Err(not_rotated(of));
    }
    let exact = simple.evolution().counts(of).whole.exact.ok();
    let wide_enough = exact.filter(|&exact| simple.store.width(exact) > count.ilog2());
    let priced = wide_enough.and_then(|exact| Some((exact, simple.cost(&[exact])?)));
    priced.ok_or_else(|| uncountable(of).for_want_of(Property::Countable, of))
}
