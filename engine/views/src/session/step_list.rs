//! The order of the step list's rows: the input, then each group with its steps and declines under it.
//!
//! A stop is somewhere the user can stand. Stop 0 is the input, and stop `n` is the timeline's entry `n - 1`.

use std::ops::Range;

use backedge_pipeline::Pipeline;
use backedge_protocol::{Cursor, GroupKind, Heading, Listing, Sieve};
use backedge_timeline::{Entry, Timeline};

use super::outline::{Group, outline};

/// A list that would be longer opens only the groups around the current stop.
const LONGEST_OPEN_LIST: usize = 150;
/// So many groups in a row that did nothing share a row.
const FEWEST_SILENT: usize = 3;

/// A row, without its words.
#[derive(Clone)]
pub(super) enum Line {
    Input,
    Heading {
        group: usize,
        is_closed: bool,
    },
    Silent(Vec<usize>),
    /// A step or a decline, by its position among the timeline's entries.
    Entry(usize),
    /// The second row of a decline.
    Reason(usize),
}

#[derive(Default)]
pub(super) struct StepList {
    pub groups: Vec<Group>,
    /// Each with its depth.
    pub lines: Vec<(u8, Line)>,
    /// One for each stop.
    cursors: Vec<Cursor>,
    sieve: Sieve,
    /// The entries that the sieve lets through, and those of them that are steps.
    kept: Vec<usize>,
    kept_steps: Vec<usize>,
    /// The entries that the keys go to: those that are kept, or else the last step of each pass that has one kept.
    stations: Vec<usize>,
    /// For each row of a stop, the first stop that it stands for and the row. Both ascend.
    rows: Vec<(usize, u32)>,
    is_long: bool,
    /// The innermost of the groups that a long list has open.
    opened: Option<usize>,
    edition: u32,
}

impl StepList {
    pub fn new(timeline: Timeline<'_>, pipeline: &Pipeline) -> Self {
        let mut cursors = vec![Cursor::INPUT];
        for entry in timeline.entries() {
            let last = cursors[entry.index];
            cursors
                .push(entry.step.map_or(Cursor { decline: last.decline + 1, ..last }, |it| Cursor::at_step(it as u32)));
        }
        let mut groups = outline(timeline, pipeline);
        // After the limit on steps, silence proves nothing.
        if timeline.is_cut_short() {
            let length = groups.partition_point(|group| group.entries.start < timeline.entries().len());
            groups.truncate(length);
            groups.iter_mut().for_each(|group| group.end = group.end.min(length));
        }
        let mut list = Self { groups, cursors, ..Self::default() };
        list.sift(timeline, Sieve::default(), |_| true);
        list
    }

    /// Lists the entries that `keeps`, which is what `sieve` asks for.
    pub fn sift(&mut self, timeline: Timeline<'_>, sieve: Sieve, keeps: impl Fn(Entry) -> bool) {
        self.kept = timeline.entries().filter(|&entry| keeps(entry)).map(|entry| entry.index).collect();
        self.kept_steps = self.kept.iter().copied().filter(|&entry| !self.cursors[entry + 1].is_decline()).collect();
        self.stations = if sieve.whole_passes {
            let leaves = (0..self.groups.len()).filter(|&group| self.is_leaf(group) && self.steps_in(group) > 0);
            leaves.map(|group| timeline.entry_of_step(self.steps_of(group).end - 1).index).collect()
        } else {
            self.kept.clone()
        };
        self.sieve = sieve;
        let is_certainly_long = self.stations.len() > LONGEST_OPEN_LIST;
        self.is_long = is_certainly_long;
        self.lay_out();
        if !is_certainly_long && self.lines.len() > LONGEST_OPEN_LIST {
            self.is_long = true;
            self.lay_out();
        }
    }

    /// The steps to stop at, unless they are all.
    pub fn stops(&self) -> Option<Vec<u32>> {
        let cursors = self.stations.iter().map(|&entry| self.cursors[entry + 1]);
        (self.sieve.is_narrow() || self.sieve.whole_passes)
            .then(|| cursors.filter(|cursor| !cursor.is_decline()).map(|cursor| cursor.step).collect())
    }

    /// The stop at `cursor`, or the last one before it.
    pub fn stop_near(&self, cursor: Cursor) -> usize {
        self.cursors.partition_point(|&other| other <= cursor) - 1
    }

    pub fn cursor(&self, stop: usize) -> Option<Cursor> {
        self.cursors.get(stop).copied()
    }

    /// The listed stops above and below `stop`.
    pub fn neighbours(&self, stop: usize) -> (Option<Cursor>, Option<Cursor>) {
        let above = self.stations[..self.stations.partition_point(|&entry| entry + 1 < stop)].last();
        let below = self.stations.get(self.stations.partition_point(|&entry| entry < stop));
        let cursor = |&entry: &usize| self.cursors[entry + 1];
        (above.map(cursor).or((stop > 0).then_some(Cursor::INPUT)), below.map(cursor))
    }

    /// The steps that `stop` shows as one, if it is the end of a pass that is shown whole and took several.
    pub fn span(&self, stop: usize) -> Option<Range<usize>> {
        let is_end = self.sieve.whole_passes && self.stations.binary_search(&stop.checked_sub(1)?).is_ok();
        Some(self.steps_of(self.leaf_at(stop).filter(|_| is_end)?)).filter(|steps| steps.len() > 1)
    }

    /// Opens the groups around `stop`.
    pub fn visit(&mut self, stop: usize) -> Listing {
        let leaf = self.leaf_at(stop);
        if std::mem::replace(&mut self.opened, leaf) != leaf && self.is_long {
            self.lay_out();
        }
        let (_, row) = self.rows[self.rows.partition_point(|&(first, _)| first <= stop) - 1];
        Listing { row, length: self.lines.len() as u32, edition: self.edition }
    }

    pub fn heading(&self, timeline: Timeline<'_>, group: usize, is_closed: bool) -> Heading {
        let first = within(&self.stations, &self.groups[group].entries);
        // A step says more than the declines before it.
        let first = first.iter().map(|&entry| self.cursors[entry + 1]).min_by_key(|cursor| cursor.is_decline());
        Heading {
            kind: self.groups[group].kind,
            name: self.groups[group].name(timeline),
            steps: self.steps_in(group) as u32,
            first,
            is_closed,
            is_stop: self.sieve.whole_passes && self.is_leaf(group),
        }
    }

    fn is_leaf(&self, group: usize) -> bool {
        self.groups[group].end == group + 1
    }

    fn leaf_at(&self, stop: usize) -> Option<usize> {
        self.groups.partition_point(|group| group.entries.start < stop).checked_sub(1)
    }

    /// How many steps of `group` are kept.
    fn steps_in(&self, group: usize) -> usize {
        within(&self.kept_steps, &self.groups[group].entries).len()
    }

    /// The numbers of all its steps.
    fn steps_of(&self, group: usize) -> Range<usize> {
        let Range { start, end } = self.groups[group].entries;
        self.cursors[start].step as usize + 1..self.cursors[end].step as usize + 1
    }

    fn lay_out(&mut self) {
        let (mut lines, mut rows) = (vec![(0, Line::Input)], vec![(0, 0)]);
        let (mut next, mut silent) = (0, Vec::<usize>::new());
        while let Some(Group { kind, depth, entries, end, .. }) = self.groups.get(next) {
            let group = std::mem::replace(&mut next, *end);
            let stations = within(&self.stations, entries);
            if silent.last().is_some_and(|&last| !stations.is_empty() || self.groups[last].depth != *depth) {
                self.push_silent(&mut lines, std::mem::take(&mut silent));
            }
            if stations.is_empty() {
                silent.extend((!self.sieve.is_narrow() && *kind != GroupKind::ImpliedPass).then_some(group));
                continue;
            }
            let is_stop = self.sieve.whole_passes && self.is_leaf(group);
            let is_closed = !is_stop && self.is_long && !self.opened.is_some_and(|leaf| (group..*end).contains(&leaf));
            rows.extend((is_stop || is_closed).then_some((entries.start + 1, lines.len() as u32)));
            lines.push((*depth, Line::Heading { group, is_closed }));
            if is_stop || is_closed {
                continue;
            }
            next = group + 1;
            for &entry in if self.is_leaf(group) { stations } else { &[] } {
                rows.push((entry + 1, lines.len() as u32));
                lines.push((depth + 1, Line::Entry(entry)));
                lines.extend(self.cursors[entry + 1].is_decline().then_some((depth + 1, Line::Reason(entry))));
            }
        }
        self.push_silent(&mut lines, silent);
        (self.lines, self.rows, self.edition) = (lines, rows, self.edition.wrapping_add(1));
    }

    fn push_silent(&self, lines: &mut Vec<(u8, Line)>, silent: Vec<usize>) {
        let heading = |group: usize| (self.groups[group].depth, Line::Heading { group, is_closed: false });
        if silent.len() < FEWEST_SILENT {
            lines.extend(silent.into_iter().map(heading));
        } else {
            lines.push((self.groups[silent[0]].depth, Line::Silent(silent)));
        }
    }
}

/// The part of `sorted` that lies in `range`.
fn within<'a>(sorted: &'a [usize], range: &Range<usize>) -> &'a [usize] {
    &sorted[sorted.partition_point(|&it| it < range.start)..sorted.partition_point(|&it| it < range.end)]
}
