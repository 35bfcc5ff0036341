//! Running a pipeline over a module: which functions, and in what order.
//!
//! What becomes of a function depends only on the functions that it leads to and on facts about the input, so a run for
//! one function gives it the same steps as a run for all.

use backedge_analysis::References;
use backedge_ir::{Body, Context, Global, GlobalKind, MetaData, Module};
use backedge_passes::{Callees, Trait, options_from};
use backedge_rewrite::{Inspector, Log, PassCx};
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::{Pipeline, Stage, run::run_stages};

/// Who looks on while a pipeline runs.
#[derive(Default)]
pub struct Observers<'a> {
    /// The steps of each function that has a log here are recorded in it.
    pub logs: FxHashMap<Global, Log>,
    /// How many more steps the logs may take, all together.
    pub steps_left: usize,
    pub inspector: Option<Inspector<'a>>,
    /// Is told the name of each pass just after it has run, in order to time it.
    pub watcher: Option<&'a mut dyn FnMut(&'static str)>,
}

/// What a bottom-up stage needs to know of the call graph.
#[derive(Default)]
struct Calls {
    /// Callees first.
    bottom_up: Vec<Global>,
    recursive: EntitySet<Global>,
}

impl Pipeline {
    /// Runs every stage on every function. What inlining leaves without a use is then [erased].
    ///
    /// [erased]: backedge_ir::GlobalData::is_erased
    pub fn run(&self, module: &mut Module, observers: &mut Observers<'_>) {
        let (references, calls) = self.survey(&mut module.context, &module.bodies).unzip();
        self.run_in_order(module, &calls.unwrap_or_default(), None, observers);
        if let Some(references) = references {
            erase_unused(module, &references);
        }
    }

    /// Does only what it takes to bring `function` to the end of the pipeline. `bodies` are all of the module's.
    pub fn run_for(
        &self,
        context: &mut Context,
        bodies: &[Body],
        function: Global,
        observers: &mut Observers<'_>,
    ) -> Body {
        let (references, calls) = self.survey(context, bodies).unzip();
        let needed = references.map(|references| references.reached_from(vec![function], |_| Vec::new()));
        let is_needed = |global| needed.as_ref().map_or(global == function, |needed| needed.contains(global));
        let bodies = bodies.iter().filter(|body| is_needed(body.function())).cloned().collect();
        let mut module = Module { context: std::mem::take(context), bodies };
        self.run_in_order(&mut module, &calls.unwrap_or_default(), Some(function), observers);
        *context = module.context;
        module.bodies.into_iter().find(|body| body.function() == function).expect("the function has a body")
    }

    /// Notes what the passes need to know of the whole input. If functions depend on each other, gives how they do.
    fn survey(&self, context: &mut Context, bodies: &[Body]) -> Option<(References, Calls)> {
        if !self.stages.is_empty() {
            backedge_memory::find_hidden_globals(context, bodies);
        }
        let depends = self.stages.iter().any(is_bottom_up);
        let counts_callers = self.invocations().any(|invocation| invocation.pass.has(Trait::CountsCallers));
        let references = (depends || counts_callers).then(|| References::new(context, bodies))?;
        let counts = references.counts();
        context.globals.iter_mut().for_each(|(global, data)| data.is_named_once = counts[global] == 1);
        let bottom_up = depends.then(|| references.bottom_up(context, bodies))?;
        let recursive = references.in_cycles(&bottom_up);
        Some((references, Calls { bottom_up, recursive }))
    }

    fn run_in_order(
        &self,
        module: &mut Module,
        Calls { bottom_up, recursive }: &Calls,
        goal: Option<Global>,
        observers: &mut Observers<'_>,
    ) {
        let Module { context, bodies } = module;
        let mut positions = SecondaryMap::new();
        bodies.iter().enumerate().for_each(|(position, body)| positions[body.function()] = Some(position));
        let as_written: Vec<_> = bodies.iter().map(Body::function).collect();
        let (mut rest, mut first_pass) = (&self.stages[..], 0);
        for stages in self.stages.chunk_by(|one, next| !is_bottom_up(one) && !is_bottom_up(next)) {
            let order = match goal.as_slice() {
                goal @ [_] if !rest.iter().any(is_bottom_up) => goal,
                _ if is_bottom_up(&stages[0]) => bottom_up,
                _ => &as_written,
            };
            for &function in order {
                let Some(position) = positions[function].take() else { continue };
                let mut body = std::mem::replace(&mut bodies[position], Body::new(function));
                observers.observe(context, &mut body, |cx, watcher| {
                    cx.set_options(options_from(&self.options));
                    run_stages(cx, stages, first_pass, Callees { bodies, positions: &positions, recursive }, watcher);
                });
                (bodies[position], positions[function]) = (body, Some(position));
            }
            first_pass += stages.iter().flat_map(Stage::invocations).count();
            rest = &rest[stages.len()..];
        }
    }
}

impl Observers<'_> {
    fn observe(
        &mut self,
        context: &mut Context,
        body: &mut Body,
        work: impl FnOnce(&mut PassCx<'_>, &mut dyn FnMut(&'static str)),
    ) {
        let mut log = self.logs.get_mut(&body.function()).filter(|log| !log.is_cut_short);
        log.iter_mut().for_each(|log| log.steps_left = self.steps_left);
        let inspector = self.inspector.as_mut().map(|inspector| &mut **inspector as Inspector<'_>);
        let mut watcher = |name| self.watcher.iter_mut().for_each(|watcher| watcher(name));
        work(&mut PassCx::new(context, body, log.as_deref_mut(), inspector), &mut watcher);
        log.into_iter().for_each(|log| self.steps_left = log.steps_left);
    }
}

fn is_bottom_up(stage: &Stage) -> bool {
    matches!(stage, Stage::BottomUp(_))
}

/// Erases the functions that the input used, that nothing uses any more, and that no other module can miss.
fn erase_unused(Module { context, bodies }: &mut Module, before: &References) {
    let uses = before.counts();
    let may_go = |global: Global| {
        let data = &context[global];
        matches!(&data.kind, GlobalKind::Function(function) if function.is_defined)
            && data.linkage.is_discardable()
            && uses[global] > 0
    };
    let in_metadata = context
        .metadata
        .values()
        .filter_map(|meta| if let &MetaData::Const(constant) = meta { Some(constant) } else { None });
    let mut roots = context.globals_in(in_metadata.collect());
    roots.extend(context.globals.keys().filter(|&global| !may_go(global)));
    // The linker keeps or drops a comdat whole.
    let mut comdats = FxHashMap::<_, Vec<_>>::default();
    for (global, data) in &context.globals {
        data.placement.comdat.into_iter().for_each(|comdat| comdats.entry(comdat).or_default().push(global));
    }
    let companions =
        |global: Global| context[global].placement.comdat.and_then(|it| comdats.remove(&it)).unwrap_or_default();
    let used = References::new(context, bodies).reached_from(roots, companions);
    context.globals.iter_mut().for_each(|(global, data)| data.is_erased = !used.contains(global));
}
