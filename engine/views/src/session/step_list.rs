//! The order of the step list's rows: the input, then each pass with its steps and declines under it.

use backedge_pipeline::Pipeline;
use backedge_protocol::Cursor;
use backedge_timeline::Timeline;

/// A row, without its words.
#[derive(Clone, Copy)]
pub(super) enum Line {
    Input,
    Pass {
        name: &'static str,
        is_implied: bool,
        steps: u32,
    },
    /// A step or a decline, by its position among the timeline's entries.
    Entry(usize),
    /// The second row of a decline.
    Reason(usize),
}

pub(super) struct StepList {
    pub lines: Vec<Line>,
    /// For the input and then each entry, its cursor and its row. Both ascend.
    stops: Vec<(Cursor, u32)>,
}

impl StepList {
    pub fn new(timeline: Timeline<'_>, pipeline: &Pipeline) -> Self {
        let mut list = Self { lines: vec![Line::Input], stops: vec![(Cursor::INPUT, 0)] };
        let mut silent = silent_passes(timeline, pipeline).into_iter().peekable();
        let (mut group, mut heading, mut cursor) = (None, 0, Cursor::INPUT);
        for entry in timeline.entries() {
            // The runs of a loop pass on one loop after another share a heading.
            let run = timeline.runs()[entry.run];
            if group.replace((run.position, run.pass)) != group {
                while let Some((_, line)) = silent.next_if(|&(position, _)| position < run.position) {
                    list.lines.push(line);
                }
                heading = list.lines.len();
                list.lines.push(Line::Pass { name: run.pass, is_implied: run.is_implied, steps: 0 });
            }
            cursor = match entry.step {
                Some(step) => Cursor::at_step(step as u32),
                None => Cursor { decline: cursor.decline + 1, ..cursor },
            };
            if let Line::Pass { steps, .. } = &mut list.lines[heading] {
                *steps += u32::from(entry.step.is_some());
            }
            list.stops.push((cursor, list.lines.len() as u32));
            list.lines.push(Line::Entry(entry.index));
            list.lines.extend(cursor.is_decline().then_some(Line::Reason(entry.index)));
        }
        // After the limit on steps, silence proves nothing.
        if !timeline.is_cut_short() {
            list.lines.extend(silent.map(|(_, line)| line));
        }
        list
    }

    /// The stop at `cursor`, or the last one before it. Stop 0 is the input, and stop `n` is entry `n - 1`.
    pub fn stop_near(&self, cursor: Cursor) -> usize {
        self.stops.partition_point(|&(other, _)| other <= cursor) - 1
    }

    pub fn cursor(&self, stop: usize) -> Option<Cursor> {
        self.stops.get(stop).map(|&(cursor, _)| cursor)
    }

    pub fn row(&self, stop: usize) -> u32 {
        self.stops[stop].1
    }
}

/// A heading for each pass that neither took a step nor declined one, with its position in the pipeline.
fn silent_passes(timeline: Timeline<'_>, pipeline: &Pipeline) -> Vec<(usize, Line)> {
    let mut names: Vec<_> = pipeline.invocations().map(|invocation| Some(invocation.pass.name)).collect();
    for run in timeline.entries().map(|entry| timeline.runs()[entry.run]).filter(|run| !run.is_implied) {
        names[run.position] = None;
    }
    let heading = |name| Line::Pass { name, is_implied: false, steps: 0 };
    names.into_iter().enumerate().filter_map(|(position, name)| Some((position, heading(name?)))).collect()
}
