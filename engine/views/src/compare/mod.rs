//! One function under two pipelines or targets: where they part, and what each makes of it.

mod cost;
mod parting;
mod table;

use backedge_ir::Body;
use backedge_protocol::{Comparison, Picture};
use backedge_timeline::{Frame, Timeline};

pub(crate) use self::{
    cost::executed,
    parting::{cursor_of, parting_entries},
    table::{all_loops, size},
};
use crate::{Chronicle, picture};

/// One side of a comparison.
#[derive(Clone)]
pub struct Contender<'a> {
    /// What it was run with, in a few words.
    pub label: String,
    pub timeline: Timeline<'a>,
    /// Complete.
    pub chronicle: &'a Chronicle,
}

/// Compares two recordings of the same function. `module` has the bodies that it may call or be called by.
pub fn compare(sides: [Contender<'_>; 2], module: &[Body]) -> Comparison {
    let (title, sentence, partings) = parting::find(&sides);
    let timelines = sides.each_ref().map(|side| side.timeline);
    let mut sections = vec![size(timelines), executed(timelines, module)];
    sections.splice(..0, table::loops(&sides));
    let [a, b] = sides.each_ref().map(|side| final_graph(side.timeline));
    let (width, height) = (a.width.max(b.width), a.height.max(b.height));
    let charts = [&a, &b].map(|side| side.charts[1].clone());
    let picture = Picture { before: a.after, after: b.after, charts, width, height, ..a };
    Comparison { title, sentence, labels: sides.map(|side| side.label), partings, picture, sections }
}

fn final_graph(timeline: Timeline<'_>) -> Picture {
    let (context, output) = (timeline.context, timeline.output());
    picture(&Frame { context, before: output.clone(), after: output.clone(), marks: &[], remark: None })
}
