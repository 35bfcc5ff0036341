//! Running a pipeline on a function.

use backedge_analysis::{Loop, reverse_postorder};
use backedge_ir::sym;
use backedge_passes::{LOOP_FORM, Transform, options_from};
use backedge_rewrite::{PassCx, PassRun, View, reasons};
use cranelift_entity::SecondaryMap;

use crate::{Invocation, Pipeline, Stage};

reasons! {
    optnone() = "Skipped: the function is optnone", "The optnone attribute tells every pass to leave the function alone. Clang adds it at -O0.";
}

/// How many loops the passes of one adaptor may queue, for each loop that there was and besides.
const VISITS_PER_LOOP: usize = 32;
const SPARE_VISITS: usize = 256;

/// Is told the name of each pass just after it has run, in order to time it.
pub type Watcher<'a> = &'a mut dyn FnMut(&'static str);

impl Pipeline {
    /// Finds out what the passes need to know of the whole module. Call it before any body is run or removed.
    pub fn prepare(&self, module: &mut backedge_ir::Module) {
        if !self.stages.is_empty() {
            backedge_memory::find_hidden_globals(module);
        }
    }

    /// Runs every stage on the function of `cx`.
    pub fn run(&self, cx: &mut PassCx<'_>, watcher: Watcher<'_>) {
        cx.set_options(options_from(&self.options));
        let mut position = 0;
        for stage in &self.stages {
            match stage {
                _ if cx.function_has(sym::OPTNONE) => skip(cx, stage, position),
                Stage::Function(only) => run_on_function(cx, only, position, false, watcher),
                Stage::Loops(passes) => run_on_loops(cx, passes, position, watcher),
            }
            position += stage.invocations().len();
        }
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
    Invocation { pass, settings }: &Invocation,
    position: usize,
    is_implied: bool,
    watcher: Watcher<'_>,
) {
    let Transform::Function(transform) = pass.transform else { unreachable!("a loop pass runs under an adaptor") };
    cx.begin(PassRun { pass: pass.name, position, is_implied, header: None });
    transform(cx, settings);
    watcher(pass.name);
}

fn run_on_loops(cx: &mut PassCx<'_>, passes: &[Invocation], first_position: usize, watcher: Watcher<'_>) {
    for pass in &LOOP_FORM {
        run_on_function(cx, &Invocation::of(pass), first_position, true, watcher);
    }
    let mut worklist = innermost_first(cx);
    worklist.reverse();
    let mut fuel = VISITS_PER_LOOP * worklist.len() + SPARE_VISITS;
    while let Some(mut current) = worklist.pop() {
        for (position, Invocation { pass, settings }) in (first_position..).zip(passes) {
            // An earlier pass may have deleted or unrolled the loop.
            if cx.loops().headed_by(current.header).is_none() {
                break;
            }
            let Transform::Loop(transform) = pass.transform else {
                unreachable!("only loop passes run under an adaptor")
            };
            cx.begin(PassRun { pass: pass.name, position, is_implied: false, header: Some(current.header) });
            current = transform(cx, current, settings);
            watcher(pass.name);
            let queued = cx.take_queued_loops();
            let granted = queued.len().min(fuel);
            fuel -= granted;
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
