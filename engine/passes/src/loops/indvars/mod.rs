//! Puts a loop's induction variables into canonical form, and uses what is known of them.
//!
//! ```text
//! %i = phi i32 [0, …], [%i.next, …]          %iv = phi i64 [0, …], [%iv.next, …]
//! … sext %i to i64 …                         … %iv …
//! br (%i.next <s %n), loop, exit             br (%iv.next != zext %n), loop, exit
//! exit: phi [%i.next]                        exit: %n
//! ```

mod congruent;
mod exit_tests;
mod exit_values;
mod exits;
mod sink;
mod users;
mod widen;

use backedge_analysis::Loop;
use backedge_ir::{Block, Inst};
use backedge_rewrite::{PassCx, reasons};
use rustc_hash::FxHashMap;

use super::induction::{SimpleLoop, erase_if_idle, idle_cycle};
use crate::{Parameter, Settings};

reasons! {
    idle(phi: Inst) = "Delete the counter {phi}", "It only feeds itself.";
    lacks_form(of: Loop, what: &'static str) = "Cannot simplify the counters of {of}", "The loop has no {what}.";
}

const WIDEN: Parameter = Parameter::flag("widen", true, "Give a counter the width that its users extend it to")
    .by_option("indvars-widen-indvars");

pub(crate) const PARAMETERS: &[Parameter] = &[WIDEN];

pub(crate) fn run(cx: &mut PassCx<'_>, of: Loop, settings: &Settings) -> Loop {
    let Some(mut simple) = SimpleLoop::new(cx, of, lacks_form) else { return of };
    let widths = simple.simplify_counters(settings.flag(&WIDEN));
    simple.replace_exit_values();
    simple.merge_congruent_counters();
    simple.decide_exits();
    simple.predicate_exits();
    simple.rewrite_exit_tests(&widths);
    simple.delete_idle_counters();
    simple.sink_unused_invariants();
    of
}

impl SimpleLoop<'_, '_> {
    /// Gives the width of each exit's count before any counter was widened.
    pub(super) fn simplify_counters(&mut self, widens: bool) -> FxHashMap<Block, u32> {
        let mut extensions = Vec::new();
        for phi in self.cx.phis(self.of.header).into_iter().rev() {
            extensions.extend(self.simplify_users(phi).map(|extension| (phi, extension)));
        }
        let counts = self.exit_tests().into_iter();
        let widths = counts.filter_map(|(block, count)| Some((block, self.store.width(count?)))).collect();
        for (phi, extension) in extensions.into_iter().rev().filter(|_| widens) {
            if let Some(wide) = self.widen(phi, extension) {
                // The counts may have relied on an overflow that can no longer happen.
                self.store.forget_values();
                self.simplify_users(wide);
            }
        }
        widths
    }

    fn delete_idle_counters(&mut self) {
        for phi in self.cx.phis(self.of.header) {
            if self.cx.body().has_inst(phi) && idle_cycle(self.cx, phi, |_| false).is_some() {
                self.cx.apply(phi, idle(phi), |edit| erase_if_idle(edit, phi));
            }
        }
    }
}
