//! Hands the counting of a loop's trips to the processor.
//!
//! ```text
//! loop: %i = phi …                         set.loop.iterations(12)
//!       br (%i.next != 12), loop, exit     loop: br loop.decrement(1), loop, exit
//! ```

use backedge_analysis::{Loop, Property};
use backedge_evolution::{Expr, HardwareLoop, Obstacle, Store};
use backedge_ir::{Block, IntPredicate, Symbol, Type, Value};
use backedge_rewrite::{Derived, PassCx, reasons};
use backedge_targets::{HardwareLoopRule, LoopCounter};
use rustc_hash::FxHashSet;

use super::{
    induction::{ExitTest, Expander, erase_with_counters, evolution, expansion_cost, formula, replace_condition},
    simplify::insert_preheader,
};
use crate::{Parameter, Settings};

reasons! {
    formed(of: Loop, trips: Symbol, preheader: Block, exiting: Block) = "Make {of} a hardware loop",
        "Its trip count is {trips}. {preheader} loads that into the processor's counter, and the branch in {exiting} counts it down.";
    formed_later(of: Loop, trips: Symbol) = "{of} can be a hardware loop",
        "Its trip count is {trips}, and its latch tests it. This target forms the loop on machine code, so the IR stays as it is.";
    obstacle(of: Loop, subject: Value, why: &'static str) = "No hardware loop at {of}", "{subject} {why}.";
    no_support(of: Loop) = "No hardware loop at {of}", "The target has no hardware loops.";
}

const FORCE: Parameter =
    Parameter::flag("force-hardware-loops", false, "Form hardware loops with a 32-bit counter on any target");
const FORCE_PHI: Parameter =
    Parameter::flag("force-hardware-loop-phi", false, "Keep the counter in a phi, which needs an exiting latch");
const WIDTH: Parameter = Parameter::number(
    "hardware-loop-counter-bitwidth",
    0,
    "The bits of the counter, up to 64; 0 leaves them to the target",
);

pub(crate) const PARAMETERS: &[Parameter] = &[FORCE, FORCE_PHI, WIDTH];

pub(crate) fn run(cx: &mut PassCx<'_>, settings: &Settings) {
    let all: Vec<_> = cx.body().blocks().filter_map(|block| cx.loops().headed_by(block)).collect();
    let Some(rule) = rule(cx, settings) else {
        return all.into_iter().for_each(|of| cx.decline(of, no_support(of)));
    };
    // A converted loop is no longer countable, so all are judged first. A new preheader changes no count.
    let mut store = Store::default();
    let verdicts: Vec<_> = all.iter().map(|&of| evolution(&mut store, cx).hardware_loop(of, rule)).collect();
    let is_formed = |(&of, &verdict): (&Loop, &_)| (verdict == Ok(HardwareLoop::Formed)).then_some(of);
    let taken: FxHashSet<_> =
        all.iter().zip(&verdicts).filter_map(is_formed).flat_map(|of| cx.loops().blocks(of)).collect();
    for (of, verdict) in all.into_iter().zip(verdicts) {
        let outcome = verdict.and_then(|verdict| match verdict {
            HardwareLoop::Formed => Ok(()),
            _ if taken.contains(&of.header) => Err(Obstacle {
                subject: of.header.into(),
                why: "lies in a loop that has the counter",
                lacks: Property::HardwareLoop,
            }),
            HardwareLoop::Possible { exiting, count } => convert(cx, &mut store, rule, of, exiting, count),
        });
        if let Err(Obstacle { subject, why, lacks }) = outcome {
            cx.decline(of, obstacle(of, subject, why).for_want_of(lacks, of));
        }
    }
}

fn rule(cx: &PassCx<'_>, settings: &Settings) -> Option<HardwareLoopRule> {
    let own = cx.target().hardware_loop_rule(cx.context().layout.pointer_width(0));
    let mut rule = if settings.flag(&FORCE) { HardwareLoopRule::FORCED } else { own? };
    if settings.flag(&FORCE_PHI) {
        rule = HardwareLoopRule { counter: LoopCounter::Phi, needs_exiting_latch: true, ..rule };
    }
    if let width @ 1.. = settings.number(&WIDTH) {
        rule.width = width.min(64);
    }
    Some(rule)
}

fn convert(
    cx: &mut PassCx<'_>,
    store: &mut Store,
    rule: HardwareLoopRule,
    of: Loop,
    exiting: Block,
    count: Expr,
) -> Result<(), Obstacle> {
    let trips = evolution(store, cx).trips(of, count, rule.width);
    let text = formula(cx, store, trips);
    if rule.counter == LoopCounter::Machine {
        cx.decline(of, formed_later(of, text));
        return Ok(());
    }
    let lacking = |lacks, why| Obstacle { subject: of.header.into(), why, lacks };
    insert_preheader(cx, of);
    let preheader = cx.loops().preheader(cx.body(), of);
    let preheader = preheader.ok_or(lacking(Property::Preheader, "has no preheader in which to set the counter"))?;
    expansion_cost(store, cx, &[trips], cx.body().terminator(preheader))
        .ok_or(lacking(Property::HardwareLoop, "has a trip count that cannot safely be computed before it"))?;
    let test = ExitTest::at(cx, of, exiting);
    cx.apply(of, formed(of, text, preheader, exiting), |edit| {
        let entrance = edit.body().terminator(preheader);
        let trips = Expander::new(edit, store).expand(trips, entrance);
        let (branch, ty) = (edit.body().terminator(exiting), edit.type_of(trips));
        let [zero, one] = [0, 1].map(|number| Expander::new(edit, store).number(rule.width, number));
        let name = |stem: &str| format!("llvm.{stem}.i{}", rule.width);
        let goes_on = if rule.counter == LoopCounter::Phi {
            let first = edit.call_intrinsic(&name("start.loop.iterations"), ty, &[trips], "trips", entrance);
            let left = edit.add_phi(of.header, ty, Derived::Plain("trips.left"), |_| first.into());
            let next = edit.call_intrinsic(&name("loop.decrement.reg"), ty, &[left.into(), one], "trips.next", branch);
            edit.set_incoming(left, exiting, next);
            edit.compare(IntPredicate::Ne, [next.into(), zero], "goes.on", branch)
        } else {
            edit.call_intrinsic(&name("set.loop.iterations"), Type::VOID, &[trips], "", entrance);
            edit.call_intrinsic(&name("loop.decrement"), Type::I1, &[one], "goes.on", branch)
        };
        if test.stays {
            replace_condition(edit, exiting, goes_on.into());
        } else {
            let old = test.condition(edit);
            edit.swap_branch(exiting, goes_on);
            erase_with_counters(edit, old);
        }
    });
    Ok(())
}
