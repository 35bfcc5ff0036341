//! The function that an exercise is about.

use backedge_ir::{Body, Context, Module, Name, Printer};
use backedge_paste::Refusal;
use backedge_pipeline::Pipeline;
use backedge_protocol::Case;
use backedge_timeline::{Recording, Timeline};
use backedge_views::{
    only_timeline,
    session::{default_function, function_name},
};

/// An exercise is drawn whole, and some are set by running the passes hundreds of times.
const MOST_BLOCKS: usize = 40;
const MOST_INSTRUCTIONS: usize = 400;

pub(crate) struct Subject {
    pub case: Case,
    pub pipeline: Pipeline,
    module: Module,
    /// A position among the module's bodies.
    function: usize,
}

impl Subject {
    pub fn read(case: &Case) -> Result<Self, String> {
        let paste = backedge_paste::read(&case.ir).map_err(|refusal| match refusal {
            Refusal::Error(error) => format!("line {} of the IR has an error: {}", error.line, error.message),
            Refusal::Foreign(_) => "the text is not LLVM IR".into(),
        })?;
        let mut module = paste.module;
        backedge_views::set_target(&mut module.context, case.target.clone());
        let is_wanted = |body: &Body| case.function == Some(function_name(&module.context, body));
        let function = module.bodies.iter().position(is_wanted).or_else(|| default_function(&module));
        let function = function.filter(|&it| !module.bodies[it].is_fragment()).ok_or("the IR has no whole function")?;
        check_size(&module.bodies[function])?;
        let pipeline = Pipeline::parse(&case.pipeline).map_err(|error| format!("in the pipeline: {error}"))?;
        Ok(Self { case: Case { rival: None, ..case.clone() }, pipeline, module, function })
    }

    /// The function as its pipeline leaves it after `step`, as an input of its own.
    pub fn after(mut self, step: usize) -> Result<Self, String> {
        let recording = self.record(&self.pipeline);
        self.module.bodies[self.function] = check_step(only_timeline(&recording), step)?.state(step);
        self.module.context = recording.into_context();
        let options = self.pipeline_of(&[])?.to_string();
        let function = Some(function_name(&self.module.context, &self.module.bodies[self.function]));
        Self::read(&Case { ir: backedge_ir::print(&self.module), pipeline: options, function, ..self.case })
    }

    pub fn context(&self) -> &Context {
        &self.module.context
    }

    pub fn body(&self) -> &Body {
        &self.module.bodies[self.function]
    }

    /// The text of the small functions of the module that this one calls.
    pub fn callees(&self) -> String {
        let (context, body) = (self.context(), self.body());
        let calls = || body.blocks().flat_map(|block| body.insts(block)).filter_map(|inst| body.callee(context, inst));
        let is_called = |other: &&Body| other.function() != body.function() && calls().any(|it| it == other.function());
        let callees = self.module.bodies.iter().filter(is_called).filter(|callee| check_size(callee).is_ok());
        callees.map(|callee| Printer::new(context, callee).function()).collect()
    }

    /// Calls the blocks `entry`, `A`, `B` and so on.
    pub fn name_blocks_by_letters(&mut self) {
        let body = &mut self.module.bodies[self.function];
        for (position, block) in body.blocks().enumerate().collect::<Vec<_>>() {
            body.set_block_name(block, Name::Text(self.module.context.symbols.intern(&letter(position))));
        }
    }

    pub fn record(&self, pipeline: &Pipeline) -> Recording {
        Recording::of_function(self.context().clone(), &self.module.bodies, self.body(), pipeline)
    }

    /// `entries` under the options of the subject's own pipeline.
    pub fn pipeline_of(&self, entries: &[String]) -> Result<Pipeline, String> {
        let base = Pipeline { options: self.pipeline.options.clone(), stages: Vec::new() };
        Pipeline::parse_over(&entries.join(","), &base).map_err(|error| error.message)
    }
}

/// The name of the block at `position` that says nothing of its role.
pub(crate) fn letter(position: usize) -> String {
    let Some(index) = position.checked_sub(1) else { return "entry".into() };
    char::from(b'A' + (index % 26) as u8).to_string().repeat(index / 26 + 1)
}

pub(crate) fn check_step(timeline: Timeline<'_>, step: usize) -> Result<Timeline<'_>, String> {
    let function = timeline.context.global_text(timeline.function());
    backedge_views::check_step(step, timeline.step_count(), &function).map(|()| timeline)
}

pub(crate) fn check_size(body: &Body) -> Result<(), String> {
    let instructions = body.blocks().flat_map(|block| body.insts(block));
    if body.blocks().count() > MOST_BLOCKS || instructions.count() > MOST_INSTRUCTIONS {
        return Err(format!(
            "an exercise's function has at most {MOST_BLOCKS} blocks and {MOST_INSTRUCTIONS} instructions"
        ));
    }
    Ok(())
}
