//! What a pass is handed.

use std::{
    cell::OnceCell,
    ops::{Deref, DerefMut},
};

use backedge_analysis::Loop;
use backedge_ir::{Block, Body, Context, Meta};
use rustc_hash::FxHashSet;

use crate::{Editor, Event, Log, Mark, Options, Outcome, PassRun, Reason, Site, View, names::Names, shelf::Shelf};

/// Looks at the function after every step.
pub type Inspector<'a> = &'a mut dyn FnMut(&View<'_>, &PassRun, &Reason);

/// One function on its way through a pipeline.
pub struct PassCx<'a> {
    pub(crate) view: View<'a>,
    pub(crate) names: Option<Names>,
    pub(crate) log: Option<&'a mut Log>,
    /// Those of the step under way.
    pub(crate) marks: Vec<Mark>,
    inspector: Option<Inspector<'a>>,
    pub(crate) run: PassRun,
    /// Whether a pass that works on loops has run before the current one.
    pub(crate) follows_loop_pass: bool,
    /// Hints to put on the latches of these headers when the step ends.
    pub(crate) pending_hints: Vec<(Block, Option<Meta>)>,
    pub(crate) shelf: Shelf,
    queued_loops: Vec<Loop>,
    /// Whether `run` is the last of the log's runs. An implied run that has nothing to say is not recorded.
    is_run_logged: bool,
    declined: FxHashSet<(Site, &'static str)>,
    step_count: usize,
    /// The size that unrolling in part has added to the function, which is held against a budget.
    pub growth: u32,
    /// Likewise for unrolling and peeling of every kind.
    pub total_growth: u32,
}

impl<'a> PassCx<'a> {
    /// Prepares to edit `body`, which must verify. With a `log`, the steps are recorded there.
    pub fn new(
        context: &'a mut Context,
        body: &'a mut Body,
        log: Option<&'a mut Log>,
        inspector: Option<Inspector<'a>>,
    ) -> Self {
        Self {
            view: View {
                context,
                body,
                dominators: OnceCell::new(),
                loops: OnceCell::new(),
                target: OnceCell::new(),
                escapes: Default::default(),
                has_hints: OnceCell::new(),
                options: Options::default(),
                keeps_lcssa: false,
            },
            names: None,
            log,
            marks: Vec::new(),
            inspector,
            run: PassRun { pass: "", position: 0, is_implied: false, header: None },
            follows_loop_pass: false,
            pending_hints: Vec::new(),
            shelf: Shelf::default(),
            queued_loops: Vec::new(),
            is_run_logged: false,
            declined: FxHashSet::default(),
            step_count: 0,
            growth: 0,
            total_growth: 0,
        }
    }

    /// Puts what follows down to `run`. A loop pass is given LCSSA form, and the editor then keeps it.
    pub fn begin(&mut self, run: PassRun) {
        self.follows_loop_pass |= self.run.is_on_loops();
        self.run = run;
        self.is_run_logged = false;
        self.view.keeps_lcssa = run.header.is_some();
        self.declined.clear();
        if !run.is_implied {
            self.log_run();
        }
    }

    /// Has the editor keep closed, for the rest of this run, each value that leaves its loop through a phi.
    pub fn keep_lcssa(&mut self) {
        self.view.keeps_lcssa = true;
    }

    /// Sets the options for all that follows.
    pub fn set_options(&mut self, options: Options) {
        self.view.options = options;
    }

    /// Asks the loop adaptor to run all its passes on a new or much changed loop, before it goes on to the next.
    /// Queue a loop after those inside it.
    pub fn queue_loop(&mut self, of: Loop) {
        self.queued_loops.push(of);
    }

    /// The loops queued since the last call.
    pub fn take_queued_loops(&mut self) -> Vec<Loop> {
        std::mem::take(&mut self.queued_loops)
    }

    /// Whether anybody may look at the reasons. Never let it decide whether dominators or loops are asked for: the order
    /// of their children depends on when they were computed.
    pub fn is_recording(&self) -> bool {
        self.log.is_some()
    }

    /// How many steps have been applied to this function.
    pub fn step_count(&self) -> usize {
        self.step_count
    }

    /// Makes one transform, as a person would name it. The IR must verify when `edit` returns.
    pub fn apply<T>(
        &mut self,
        site: impl Into<Site>,
        reason: Reason,
        edit: impl FnOnce(&mut Editor<'_, 'a>) -> T,
    ) -> T {
        let first_new = self.start_step();
        let result = edit(&mut Editor::new(self));
        self.finish_step(first_new, site.into(), reason);
        result
    }

    /// Says that a transform matched but was not made. It is kept once for each site and kind of reason in a run.
    pub fn decline(&mut self, site: impl Into<Site>, reason: Reason) {
        let site = site.into();
        if self.log.is_some() && self.declined.insert((site, reason.kind.id)) {
            self.record(site, reason, Outcome::Declined);
        }
    }

    /// Gives the id of the first instruction that the step will make.
    fn start_step(&mut self) -> usize {
        if let Some(log) = self.log.take_if(|log| log.steps_left == 0) {
            log.is_cut_short = true;
        }
        self.body().inst_id_limit()
    }

    /// All that does not depend on the edit is here, so that it is compiled once.
    #[inline(never)]
    fn finish_step(&mut self, first_new: usize, site: Site, reason: Reason) {
        let mut editor = Editor::new(self);
        editor.place_pending_hints();
        editor.give_up_copied_scopes(first_new);
        self.step_count += 1;
        self.view.escapes.forget();
        if let Some(inspect) = &mut self.inspector {
            inspect(&self.view, &self.run, &reason);
        }
        if let Some(log) = &mut self.log {
            log.steps_left -= 1;
            let outcome = Outcome::Applied { end: log.journal.position(), marks: self.marks.drain(..).collect() };
            self.record(site, reason, outcome);
        }
    }

    fn record(&mut self, site: Site, reason: Reason, outcome: Outcome) {
        self.log_run();
        if let Some(log) = &mut self.log {
            log.events.push(Event { run: log.runs.len() - 1, site, reason, outcome });
        }
    }

    fn log_run(&mut self) {
        if let Some(log) = &mut self.log
            && !std::mem::replace(&mut self.is_run_logged, true)
        {
            log.runs.push(self.run);
        }
    }
}

impl<'a> Deref for PassCx<'a> {
    type Target = View<'a>;

    fn deref(&self) -> &View<'a> {
        &self.view
    }
}

impl DerefMut for PassCx<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.view
    }
}
