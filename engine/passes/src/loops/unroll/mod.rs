//! Runs several trips of a loop in one piece of straight code.
//!
//! ```text
//! fully        for i in 0..3 { f(i) }  becomes  f(0); f(1); f(2)
//! in part      for i in 0..8 { f(i) }  becomes  for i in 0, 2, 4, 6 { f(i); f(i + 1) }
//! at run time  for i in 0..n { f(i) }  becomes  the same for the even part of n, and a loop for the remainder
//! peeling      for i in 0..n { f(i) }  becomes  f(0); for i in 1..n { f(i) }
//! ```
//!
//! `plan` picks one of these. Each starts with a step that only copies, and is right whatever the trip count; the steps
//! after it take out what the count makes needless.

mod copies;
mod facts;
mod peeling;
mod plan;
mod remainder;
mod request;
mod savings;
mod tidy;

use backedge_analysis::Loop;
use backedge_rewrite::{PassCx, reasons};
use backedge_targets::Unrolling;
use strum::{EnumString, VariantNames};

use self::plan::Plan;
use super::induction::SimpleLoop;
use crate::{Parameter, Settings};

reasons! {
    lacks_form(of: Loop, what: &'static str) = "Cannot unroll {of}", "The loop has no {what}.";
}

#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
enum Level {
    O2,
    O0,
    O1,
    O3,
    Os,
    Oz,
}

#[derive(Clone, Copy, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "kebab-case")]
enum Allowed {
    ByTarget,
    Yes,
    No,
}

const LEVEL: Parameter = Parameter::choice::<Level>(
    "level",
    "A fully unrolled loop has to be smaller than 150, or 300 at O3; at Os and Oz it may not grow",
);
const PEELING: Parameter =
    Parameter::flag("peeling", true, "Copy the first trips in front of the loop, if that simplifies the rest");
const PROFILE_PEELING: Parameter =
    Parameter::flag("profile-peeling", true, "Peel a loop whose branch weights promise few trips");
const MOST_TRIPS: Parameter =
    Parameter::number("full-unroll-max", 1000, "The most trips to unroll fully without a hint");
const GROWTH: Parameter =
    Parameter::number("growth", 4000, "How much unrolling in part may add to one function without a hint").own();
const TOTAL_GROWTH: Parameter = Parameter::number(
    "total-growth",
    100_000,
    "How much unrolling and peeling of every kind may add to one function, even with hints",
)
.own();
const UNROTATED: Parameter =
    Parameter::flag("unrotated", true, "Also take a loop whose latch does not exit, which LLVM 5 could not").own();
const PARTIAL: Parameter = Parameter::choice::<Allowed>("partial", "Unroll in part if the trip count is constant");
const RUNTIME: Parameter =
    Parameter::choice::<Allowed>("runtime", "Unroll in part if the trip count is known only at run time");
const UPPER_BOUND: Parameter =
    Parameter::choice::<Allowed>("upperbound", "Unroll fully if only a maximum of up to 8 trips is known");

/// In `opt`, `loop-unroll-full` takes none.
pub(crate) const FULL_PARAMETERS: &[Parameter] = &[LEVEL.own(), PEELING.own(), MOST_TRIPS.own(), TOTAL_GROWTH];
pub(crate) const PARAMETERS: &[Parameter] =
    &[LEVEL, PARTIAL, RUNTIME, UPPER_BOUND, PEELING, PROFILE_PEELING, MOST_TRIPS, GROWTH, TOTAL_GROWTH, UNROTATED];

/// What the parameters and the target allow.
struct Policy {
    /// Whether no loop may be left with several copies of its body, whatever its hint says.
    is_full_only: bool,
    is_for_size: bool,
    threshold: u32,
    most_trips: u32,
    growth: u32,
    total_growth: u32,
    part: Unrolling,
    /// Whether the target's wish for unrolling ends at a loop that makes calls.
    shuns_calls: bool,
    partial: bool,
    runtime: bool,
    upper_bound: bool,
    peeling: bool,
    profile_peeling: bool,
    unrotated: bool,
}

impl Policy {
    fn new(settings: &Settings, target: Option<Unrolling>, is_full_only: bool) -> Self {
        let allows = |parameter, by_target: bool| match settings.choice(parameter) {
            _ if is_full_only => false,
            Allowed::ByTarget => by_target,
            allowed => allowed == Allowed::Yes,
        };
        Self {
            is_full_only,
            is_for_size: matches!(settings.choice(&LEVEL), Level::Os | Level::Oz),
            threshold: if settings.choice::<Level>(&LEVEL) == Level::O3 { 300 } else { 150 },
            most_trips: settings.number(&MOST_TRIPS),
            growth: settings.number(&GROWTH),
            total_growth: settings.number(&TOTAL_GROWTH),
            part: target.unwrap_or(Unrolling { budget: 150, runtime_copies: 8 }),
            shuns_calls: !allows(&PARTIAL, false) && !allows(&RUNTIME, false),
            partial: allows(&PARTIAL, target.is_some()),
            runtime: allows(&RUNTIME, target.is_some_and(|target| target.runtime_copies > 1)),
            upper_bound: allows(&UPPER_BOUND, target.is_some()),
            unrotated: settings.flag(&UNROTATED),
            peeling: settings.flag(&PEELING),
            profile_peeling: !is_full_only && settings.flag(&PROFILE_PEELING),
        }
    }
}

pub(crate) fn run_full(cx: &mut PassCx<'_>, of: Loop, settings: &Settings) -> Loop {
    unroll(cx, of, &Policy::new(settings, None, true));
    of
}

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, settings: &Settings) -> Loop {
    unroll(cx, of, &Policy::new(settings, cx.target().unrolling(), false));
    of
}

fn unroll(cx: &mut PassCx<'_>, of: Loop, policy: &Policy) {
    let Some(mut simple) = SimpleLoop::new(cx, of, lacks_form) else { return };
    match plan::choose(&mut simple, policy) {
        Err(reason) => simple.cx.decline(of, reason),
        Ok((facts, Plan::Full(trips), reason)) => {
            let inner = copies::unroll_fully(simple.cx, &facts, trips, reason);
            // They have been visited, but their bounds may be constants now.
            inner.into_iter().filter(|_| policy.is_full_only).for_each(|inner| cx.queue_loop(inner));
        }
        Ok((facts, Plan::Partial(count), reason)) => copies::unroll_partly(simple.cx, &facts, count, reason),
        Ok((facts, Plan::Runtime { count, back_edges }, reason)) => {
            remainder::unroll(simple, &facts, count, back_edges, reason)
        }
        Ok((facts, Plan::Peel(count), reason)) => copies::peel(simple.cx, &facts, count, reason),
    }
}
