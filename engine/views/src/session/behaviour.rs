//! The replies that run the function: the check of its steps, and the Run view.

use backedge_ir::Body;
use backedge_protocol::{CheckReport, Cursor, Drawing, Lens, Scene, Trial, View};
use backedge_timeline::Frame;
use backedge_verify::verify_body;

use super::run::Run;
use crate::{execution::Wish, only_timeline};

/// The instructions that are run in one go: too few to hold up a request that comes meanwhile.
const SLICE: u64 = 40_000;

impl Run {
    /// Goes on checking, with the step at `cursor` first.
    pub fn check(&mut self, module: &[Body], cursor: Cursor) -> CheckReport {
        let step = step_at(cursor);
        self.referee.advance(only_timeline(&self.recording), module, step, SLICE);
        self.referee.report(step)
    }

    /// The scene at `cursor`, with the function run on either side of it.
    pub fn execute(&mut self, module: &[Body], cursor: Cursor, trial: &Trial, moment: u32, lens: &Lens) -> Scene {
        let (stop, cursor) = self.resolve(cursor);
        // A log's function can change its type, and then cannot be run. The step's verdict says so.
        let is_invalid = |frame: Frame<'_>| {
            [&frame.before, &frame.after].iter().any(|body| verify_body(frame.context, body).is_err())
        };
        if self.timeline().is_imported() && is_invalid(self.frame(cursor)) {
            return self.scene(cursor, View::Graph, lens, None);
        }
        let (mut runner, mut easel) = (std::mem::take(&mut self.runner), std::mem::take(&mut self.easel));
        let after = cursor.step as usize;
        let first = self.list.span(stop).map(|steps| steps.start).or(step_at(cursor));
        let states = [first.map_or(after, |step| step - 1), after];
        let wish = Wish { frame: &self.frame(cursor), states, trial, moment: moment as usize, lens };
        let execution = runner.execute(self.timeline(), module, &wish, &mut easel);
        (self.runner, self.easel) = (runner, easel);
        self.scene(cursor, View::Run, lens, Some(Drawing::Execution(execution.into())))
    }
}

/// `None` at the input or a decline.
pub(super) fn step_at(cursor: Cursor) -> Option<usize> {
    (cursor.step > 0 && !cursor.is_decline()).then_some(cursor.step as usize)
}
