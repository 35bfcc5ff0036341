//! Running a pipeline with the recorder on, and reading the result.

use backedge_analysis::{Loop, Property};
use backedge_ir::{Body, Context, Global, Module};
use backedge_pipeline::{Observers, Pipeline};
use backedge_rewrite::{Log, Mark, PassRun, STEP_LIMIT, Touched};

use crate::{Frame, Remark, history::History, wording};

/// All that a pipeline did to a module.
pub struct Recording {
    pub(crate) context: Context,
    pub(crate) histories: Vec<History>,
}

impl Recording {
    /// Runs `pipeline` on each function of `module`, which must verify.
    pub fn new(module: Module, pipeline: &Pipeline) -> Self {
        Self::with_step_limit(module, pipeline, STEP_LIMIT)
    }

    /// As [`new`](Self::new), but keeps at most `steps_left` steps.
    pub fn with_step_limit(mut module: Module, pipeline: &Pipeline, steps_left: usize) -> Self {
        let inputs: Vec<_> = module.bodies.iter().map(|body| preserved(&module.context, body)).collect();
        let logs = inputs.iter().map(|body| (body.function(), Log::default())).collect();
        let mut observers = Observers { logs, steps_left, ..Observers::default() };
        pipeline.run(&mut module, &mut observers);
        let histories =
            inputs.into_iter().zip(module.bodies).map(|(input, output)| history(input, output, &mut observers));
        Self { context: module.context, histories: histories.collect() }
    }

    /// Records only `body`, which is one of `bodies`. Those are all of the module's.
    pub fn of_function(mut context: Context, bodies: &[Body], body: &Body, pipeline: &Pipeline) -> Self {
        let input = preserved(&context, body);
        let logs = [(body.function(), Log::default())].into_iter().collect();
        let mut observers = Observers { logs, steps_left: STEP_LIMIT, ..Observers::default() };
        let output = pipeline.run_for(&mut context, bodies, body.function(), &mut observers);
        Self { context, histories: vec![history(input, output, &mut observers)] }
    }

    /// The module's tables, which serve every state of every function.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Gives the tables back, for another run that would otherwise need a copy of them.
    pub fn into_context(self) -> Context {
        self.context
    }

    /// One timeline for each defined function, in the order of the text.
    pub fn timelines(&self) -> impl ExactSizeIterator<Item = Timeline<'_>> {
        self.histories.iter().map(|history| Timeline { context: &self.context, history })
    }

    /// The timeline of `function`, if it is defined.
    pub fn timeline(&self, function: Global) -> Option<Timeline<'_>> {
        self.timelines().find(|timeline| timeline.function() == function)
    }
}

/// A copy that will not show the attributes that passes add later.
fn preserved(context: &Context, body: &Body) -> Body {
    let mut copy = body.clone();
    copy.set_signature(body.signature(context));
    copy
}

fn history(input: Body, output: Body, observers: &mut Observers<'_>) -> History {
    let log = observers.logs.remove(&input.function()).unwrap_or_default();
    History::new(input, output, log)
}

/// The steps and declines of one function.
#[derive(Clone, Copy)]
pub struct Timeline<'a> {
    pub context: &'a Context,
    history: &'a History,
}

/// A step or a decline, without its words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its position among the entries, for [`Timeline::remark`].
    pub index: usize,
    /// A position in [`Timeline::runs`].
    pub run: usize,
    /// `None` for a decline.
    pub step: Option<usize>,
    /// How many steps came before it.
    pub steps_before: usize,
}

impl<'a> Timeline<'a> {
    /// The function that this is about.
    pub fn function(self) -> Global {
        self.history.output.function()
    }

    /// The function when the whole pipeline had run.
    pub fn output(self) -> &'a Body {
        &self.history.output
    }

    /// The number of the last step.
    pub fn step_count(self) -> usize {
        self.history.steps.len()
    }

    /// Whether the limit on steps was reached, so that the pipeline went on after the last step here.
    pub fn is_cut_short(self) -> bool {
        self.history.log.is_cut_short
    }

    /// Whether the steps are real LLVM's, inferred from its log.
    pub fn is_imported(self) -> bool {
        self.history.log.is_imported
    }

    /// The runs of passes, in order, with those that did nothing. A loop pass has one for each loop.
    pub fn runs(self) -> &'a [PassRun] {
        &self.history.log.runs
    }

    /// The steps and declines, in order.
    pub fn entries(self) -> impl ExactSizeIterator<Item = Entry> + DoubleEndedIterator + use<'a> {
        (0..self.history.log.events.len()).map(move |index| self.entry(index))
    }

    /// The step or decline at `index` among the entries.
    pub fn entry(self, index: usize) -> Entry {
        let found = self.history.steps.binary_search(&index);
        let steps_before = found.unwrap_or_else(|next| next);
        Entry {
            index,
            run: self.history.log.events[index].run,
            step: found.is_ok().then_some(steps_before + 1),
            steps_before,
        }
    }

    /// The entry of a step from 1 on.
    pub fn entry_of_step(self, step: usize) -> Entry {
        self.entry(self.history.steps[step - 1])
    }

    /// An entry in words.
    pub fn remark(self, entry: Entry) -> Remark {
        let log = &self.history.log;
        wording::remark(self.context, self.output(), &log.runs[entry.run], &log.events[entry.index])
    }

    /// The property for want of which a transform was declined, and the loop that lacked it.
    pub fn want(self, entry: Entry) -> Option<(Property, Loop)> {
        self.history.log.events[entry.index].reason.want()
    }

    /// Takes `step` on `body`, which is the function before it. Gives what that touched, and the step's marks.
    pub fn replay(self, body: &mut Body, step: usize) -> (Touched, &'a [Mark]) {
        let ((start, _), (end, marks)) = (self.history.outcome(step - 1), self.history.outcome(step));
        (self.history.log.journal.replay_watching(body, start..end), marks)
    }

    /// The function after `step`.
    pub fn state(self, step: usize) -> Body {
        self.history.state(step)
    }

    /// Stands at the function after `step`, ready to go on from there.
    pub fn cursor(self, step: usize) -> Cursor<'a> {
        Cursor { history: self.history, step, body: self.state(step) }
    }

    /// The frame of `step`, from 0 to [`step_count`](Self::step_count).
    pub fn frame(self, step: usize) -> Frame<'a> {
        let mut cursor = self.cursor(step.saturating_sub(1));
        let before = cursor.body.clone();
        let marks = if step > 0 { cursor.advance() } else { &[] };
        let remark = (step > 0).then(|| self.remark(self.entry_of_step(step)));
        Frame { context: self.context, before, after: cursor.body, marks, remark }
    }
}

/// Walks forwards through the states of a function without copying it.
pub struct Cursor<'a> {
    history: &'a History,
    step: usize,
    body: Body,
}

impl<'a> Cursor<'a> {
    /// The last step taken.
    pub fn step(&self) -> usize {
        self.step
    }

    /// The function after that step.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// Takes the next step, which must exist, and gives its marks.
    pub fn advance(&mut self) -> &'a [Mark] {
        let (start, _) = self.history.outcome(self.step);
        self.step += 1;
        let (end, marks) = self.history.outcome(self.step);
        self.history.log.journal.replay(&mut self.body, start..end);
        marks
    }
}
