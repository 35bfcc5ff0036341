//! The nesting of a run's steps: loop managers, their visits to loops, and the runs of passes.

use std::ops::Range;

use backedge_ir::{Block, Printer};
use backedge_pipeline::{Pipeline, Stage, Transform};
use backedge_protocol::GroupKind;
use backedge_timeline::{PassRun, Timeline};

/// Some consecutive steps and declines. In the outline, each group is followed by those inside it.
pub(super) struct Group {
    pub kind: GroupKind,
    pub depth: u8,
    /// Positions among the timeline's entries.
    pub entries: Range<usize>,
    /// The position in the outline after the last group inside it.
    pub end: usize,
    name: Name,
}

enum Name {
    Pass(&'static str),
    Header(Block),
    Manager(String),
}

impl Group {
    pub fn name(&self, timeline: Timeline<'_>) -> String {
        match &self.name {
            &Name::Pass(name) => name.into(),
            &Name::Header(header) => Printer::new(timeline.context, timeline.output()).value(header),
            Name::Manager(name) => name.clone(),
        }
    }
}

/// The groups of `timeline`, outer ones first. Runs that `pipeline` does not account for have no manager.
pub(super) fn outline(timeline: Timeline<'_>, pipeline: &Pipeline) -> Vec<Group> {
    let mut builder = Builder { timeline, groups: Vec::new(), open: Vec::new(), next_run: 0, next_entry: 0 };
    let mut end = 0;
    for stage in pipeline.stages.iter().flat_map(Stage::parts) {
        end += stage.invocations().count();
        let passes = stage.invocations().map(|it| it.pass).filter(|pass| !matches!(pass.transform, Transform::Missing));
        let names: Vec<_> = passes.map(|pass| pass.name).collect();
        let is_managed = matches!(stage, Stage::Loops(_)) && !names.is_empty();
        if is_managed {
            builder.begin(0, GroupKind::Manager, Name::Manager(format!("loop({})", names.join(","))));
        }
        let mut last = None::<PassRun>;
        while let Some(run) = builder.run().filter(|run| run.position < end) {
            // A header can move during a visit, but each visit starts with the manager's first pass.
            let is_same_visit = last.replace(run).is_some_and(|last| !last.is_implied && last.position < run.position);
            // The name of a manager with one pass says it all.
            let is_named = run.is_implied || names.len() > usize::from(run.header.is_some());
            builder.take(usize::from(is_managed), is_same_visit, is_named || builder.has_entries() && !is_managed);
        }
    }
    let mut last_header = None;
    while let Some(run) = builder.run() {
        builder.take(0, std::mem::replace(&mut last_header, run.header) == run.header, true);
    }
    builder.close_to(0);
    builder.groups
}

struct Builder<'a> {
    timeline: Timeline<'a>,
    groups: Vec<Group>,
    /// The groups that the next one is in.
    open: Vec<usize>,
    next_run: usize,
    next_entry: usize,
}

impl Builder<'_> {
    fn run(&self) -> Option<PassRun> {
        self.timeline.runs().get(self.next_run).copied()
    }

    fn has_entries(&self) -> bool {
        self.next_entry < self.timeline.entries().len() && self.timeline.entry(self.next_entry).run == self.next_run
    }

    /// Adds the next run with its entries. Unless it `is_named`, they belong to the group around it.
    fn take(&mut self, depth: usize, is_same_visit: bool, is_named: bool) {
        let run = self.timeline.runs()[self.next_run];
        if let Some(header) = run.header.filter(|_| !is_same_visit) {
            self.begin(depth, GroupKind::Loop, Name::Header(header));
        }
        if is_named {
            let kind = if run.is_implied { GroupKind::ImpliedPass } else { GroupKind::Pass };
            self.begin(depth + usize::from(run.header.is_some()), kind, Name::Pass(run.pass));
        }
        while self.has_entries() {
            self.next_entry += 1;
        }
        self.next_run += 1;
    }

    fn begin(&mut self, depth: usize, kind: GroupKind, name: Name) {
        self.close_to(depth);
        let (depth, entries) = (self.open.len() as u8, self.next_entry..self.next_entry);
        self.open.push(self.groups.len());
        self.groups.push(Group { kind, depth, entries, end: 0, name });
    }

    fn close_to(&mut self, depth: usize) {
        let end = self.groups.len();
        for index in self.open.drain(depth.min(self.open.len())..) {
            (self.groups[index].end, self.groups[index].entries.end) = (end, self.next_entry);
        }
    }
}
