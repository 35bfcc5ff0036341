//! Swaps a loop with the one inside it, so that memory is walked in the order in which it lies.
//!
//! `for i { for j { a[j][i] } }` becomes `for j { for i { a[j][i] } }`. The graph stays as it is: the two loops trade
//! their counters and exit tests.

mod accesses;
mod dependence;
mod nest;
mod reduction;
mod swap;

use backedge_analysis::Loop;
use backedge_ir::Inst;
use backedge_rewrite::{PassCx, Reason, reasons};

use self::{accesses::Accesses, nest::Nest};
use super::induction::SimpleLoop;
use crate::{Parameter, Settings};

reasons! {
    closer(outer: Loop, inner: Loop, now: u32, then: u32) = "Interchange {outer} and {inner}",
        "From one inner trip to the next, the accesses move on by {now} bytes of cache lines, and afterwards by {then}. No dependence is reversed.";
    forced(outer: Loop, inner: Loop) = "Interchange {outer} and {inner}", "The parameter force asks for it, and no dependence is reversed.";
    no_closer(outer: Loop, inner: Loop, now: u32, then: u32) = "Keep {inner} inside {outer}",
        "From one inner trip to the next, the accesses move on by {now} bytes of cache lines, and swapped they would by {then}.";
    reversed(outer: Loop, inner: Loop, write: Inst, other: Inst) = "Cannot interchange {outer} and {inner}",
        "It holds {write} whose bytes {other} may touch on a later outer trip but an earlier inner one, or the other way round. Their order would change.";
    lacks_form(of: Loop, what: &'static str) = "Cannot interchange {of}", "The loop has no {what}.";
}

const FORCE: Parameter =
    Parameter::flag("force", false, "Swap wherever that is allowed, whatever it does to locality").own();

pub(crate) const PARAMETERS: &[Parameter] = &[FORCE];

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, settings: &Settings) -> Loop {
    if cx.loops().children(of).next().is_none() {
        return of;
    }
    let Some(mut outer) = SimpleLoop::new(cx, of, lacks_form) else { return of };
    let is_forced = settings.flag(&FORCE);
    match judge(&mut outer, is_forced) {
        Err(reason) => cx.decline(of, reason),
        Ok((nest, reason)) => {
            cx.apply(of, reason, |edit| swap::counters(edit, &nest));
            // The counter that has moved in may belong further in still.
            if !is_forced && cx.loops().children(nest.inner.of).next().is_some() {
                cx.queue_loop(nest.inner.of);
            }
        }
    }
    of
}

fn judge(outer: &mut SimpleLoop<'_, '_>, is_forced: bool) -> Result<(Nest, Reason), Reason> {
    let nest = Nest::of(outer)?;
    let pair @ [around, inside] = [nest.outer.of, nest.inner.of];
    let accesses = Accesses::of(outer, pair)?;
    let [then, now] = pair.map(|of| accesses.bytes_per_trip(of));
    if then >= now && !is_forced {
        return Err(no_closer(around, inside, now, then));
    }
    if let Some([write, other]) = accesses.reversed_pair(outer, pair) {
        return Err(reversed(around, inside, write, other));
    }
    Ok((nest, if then < now { closer(around, inside, now, then) } else { forced(around, inside) }))
}
