//! Running stages on one function.

use backedge_analysis::{Loop, reverse_postorder};
use backedge_ir::sym;
use backedge_passes::{Callees, LOOP_FORM, Transform};
use backedge_rewrite::{PassCx, PassRun, View, reasons};
use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Invocation, Stage};

reasons! {
    optnone() = "Skipped: the function is optnone", "The optnone attribute tells every pass to leave the function alone. Clang adds it at -O0.";
    out_of_visits(of: Loop) = "Do not go over {of} again", "The passes have made or changed so many loops that the loop manager is out of visits.";
}

/// How many loops the passes of one adaptor may queue, for each loop that there was and besides.
const VISITS_PER_LOOP: usize = 32;
const SPARE_VISITS: usize = 256;

/// Is told the name of each pass just after it has run.
type Watcher<'a> = &'a mut dyn FnMut(&'static str);

/// Runs `stages`, whose first pass stands at `position` in the pipeline, on the function of `cx`.
pub(crate) fn run_stages(
    cx: &mut PassCx<'_>,
    stages: &[Stage],
    mut position: usize,
    callees: Callees<'_>,
    watcher: Watcher<'_>,
) {
    // The passes that have found nothing to do since the last step. Only a recording has a use for their declines.
    let mut idle = SmallVec::<[&Invocation; 16]>::new();
    for stage in stages.iter().flat_map(Stage::parts) {
        let steps = cx.step_count();
        match stage {
            Stage::Function(Invocation { place: Some(place), .. }) if place.is_elsewhere(cx.context(), cx.body()) => {}
            _ if cx.function_has(sym::OPTNONE) => skip(cx, stage, position),
            Stage::Function(only) if !cx.is_recording() && idle.contains(&only) => {}
            Stage::Function(only) => {
                run_on_function(cx, only, position, false, callees, watcher);
                idle.push(only);
            }
            Stage::Loops(passes) => run_on_loops(cx, passes, position, callees, watcher),
            Stage::BottomUp(_) => unreachable!("cgscc(...) does not nest"),
        }
        if cx.step_count() != steps {
            idle.clear();
        }
        position += stage.invocations().count();
    }
}

fn skip(cx: &mut PassCx<'_>, stage: &Stage, first_position: usize) {
    for (position, invocation) in (first_position..).zip(stage.invocations()) {
        cx.begin(PassRun { pass: invocation.pass.name, position, is_implied: false, header: None });
        cx.decline(cx.body().entry(), optnone());
    }
}

fn run_on_function(
    cx: &mut PassCx<'_>,
    Invocation { pass, settings, place }: &Invocation,
    position: usize,
    is_implied: bool,
    callees: Callees<'_>,
    watcher: Watcher<'_>,
) {
    cx.begin(PassRun { pass: pass.name, position, is_implied, header: None });
    match pass.transform {
        Transform::Function(transform) => transform(cx, settings),
        Transform::BottomUp(transform) => transform(cx, callees, settings),
        Transform::Move(kind) => kind.make(cx, place.as_ref().expect("a move has a place")),
        Transform::Missing => return,
        Transform::Loop(_) => unreachable!("a loop pass runs under an adaptor"),
    }
    watcher(pass.name);
}

fn run_on_loops(
    cx: &mut PassCx<'_>,
    passes: &[Invocation],
    first_position: usize,
    callees: Callees<'_>,
    watcher: Watcher<'_>,
) {
    for pass in &LOOP_FORM {
        run_on_function(cx, &Invocation::of(pass), first_position, true, callees, watcher);
    }
    let mut worklist = innermost_first(cx);
    worklist.reverse();
    let mut fuel = VISITS_PER_LOOP * worklist.len() + SPARE_VISITS;
    while let Some(mut current) = worklist.pop() {
        for (position, Invocation { pass, settings, .. }) in (first_position..).zip(passes) {
            // An earlier pass may have deleted or unrolled the loop.
            if cx.loops().headed_by(current.header).is_none() {
                break;
            }
            let Transform::Loop(transform) = pass.transform else { continue };
            cx.begin(PassRun { pass: pass.name, position, is_implied: false, header: Some(current.header) });
            current = transform(cx, current, settings);
            watcher(pass.name);
            let queued = cx.take_queued_loops();
            let granted = queued.len().min(fuel);
            fuel -= granted;
            queued[granted..].iter().for_each(|&of| cx.decline(of, out_of_visits(of)));
            worklist.extend(queued[..granted].iter().rev());
            if queued[..granted].contains(&current) {
                break;
            }
        }
    }
}

/// Each loop after those inside it, and after the siblings that run before it.
fn innermost_first(view: &View<'_>) -> Vec<Loop> {
    let loops = view.loops();
    if loops.is_empty() {
        return Vec::new();
    }
    let mut children = SecondaryMap::<_, Vec<Loop>>::new();
    let entry = view.body().entry();
    for inner in reverse_postorder(view.body()).into_iter().filter_map(|block| loops.headed_by(block)) {
        children[loops.parent(inner).map_or(entry, |outer| outer.header)].push(inner);
    }
    let (mut order, mut stack) = (Vec::new(), std::mem::take(&mut children[entry]));
    while let Some(outer) = stack.pop() {
        order.push(outer);
        stack.append(&mut children[outer.header]);
    }
    order.reverse();
    order
}
