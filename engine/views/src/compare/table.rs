//! The form of the loops and the size of the function, when both sides have finished.

use std::cmp::Ordering;

use backedge_ir::{Block, Body, Inst};
use backedge_protocol::{Effect, Measure, Reading, Section};
use backedge_targets::Target;
use backedge_timeline::Timeline;

use super::Contender;
use crate::form::{Epilogue, Verdict};

/// The most loops in the table.
const MOST_LOOPS: usize = 8;

/// A section for each loop, with the side that has the loop and its first header there.
pub(crate) fn all_loops([a, b]: &[Vec<Epilogue>; 2]) -> Vec<(usize, Block, Section)> {
    // A loop of the input is the same loop on both sides. One that a pass made is matched by its header.
    let key = |end: &Epilogue| end.input_position.ok_or_else(|| end.header.clone());
    let mut pairs = std::collections::BTreeMap::<_, [Option<&Epilogue>; 2]>::new();
    for (side, ends) in [a, b].into_iter().enumerate() {
        ends.iter().for_each(|end| pairs.entry(key(end)).or_default()[side] = Some(end));
    }
    let section = |ends: [Option<&Epilogue>; 2]| {
        let side = usize::from(ends[0].is_none());
        Some((side, ends[side]?.first_header, one_loop(ends)))
    };
    pairs.into_values().filter_map(section).collect()
}

/// A section for each loop, those that differ first.
pub(super) fn loops(sides: &[Contender<'_>; 2]) -> Vec<Section> {
    let ends = sides.each_ref().map(|side| side.chronicle.epilogues(side.timeline));
    let mut sections: Vec<Section> = all_loops(&ends).into_iter().map(|(.., section)| section).collect();
    tiny_sort::stable::sort_by_key(&mut sections, |section| {
        section.rows.iter().all(|row| row.readings[0].text == row.readings[1].text)
    });
    let omitted = sections.len().saturating_sub(MOST_LOOPS);
    sections.truncate(MOST_LOOPS);
    if let Some(last) = sections.last_mut().filter(|_| omitted > 0) {
        last.note = format!("{omitted} more not listed; those that differ come first.");
    }
    sections
}

fn one_loop(ends: [Option<&Epilogue>; 2]) -> Section {
    let mut headers: Vec<&str> = ends.iter().flatten().map(|end| &*end.header).collect();
    headers.dedup();
    let plain = |text: String, step| Reading { text, effect: Effect::Noted, step };
    let trips =
        ends.map(|end| end.map_or(plain("no such loop".into(), None), |end| plain(end.summary.clone(), end.step)));
    let mut rows = vec![Measure { name: "Trips".into(), readings: trips }];

    let mut topics: Vec<_> =
        ends.iter().flatten().flat_map(|end| &end.verdicts).map(|verdict| &verdict.topic).collect();
    tiny_sort::unstable::sort(&mut topics);
    topics.dedup();
    for topic in topics {
        let verdicts: [Option<&Verdict>; 2] =
            ends.map(|end| end?.verdicts.iter().find(|verdict| verdict.topic == *topic));
        let holds = verdicts.map(|verdict| verdict.map(|verdict| verdict.holds));
        let readings = verdicts.map(|verdict| {
            let Some(verdict) = verdict else { return plain("–".into(), None) };
            let sign = if verdict.holds { "✓" } else { "✕" };
            match &verdict.blame {
                Some(blame) => {
                    Reading { text: format!("{sign} {}", blame.text), effect: Effect::Broke, step: Some(blame.step) }
                }
                None if !holds.contains(&Some(!verdict.holds)) => plain(sign.into(), None),
                None => Reading {
                    effect: if verdict.holds { Effect::Restored } else { Effect::Broke },
                    ..plain(sign.into(), None)
                },
            }
        });
        rows.push(Measure { name: topic.name(), readings });
    }
    Section { heading: format!("Loop {}", headers.join(" / ")), note: String::new(), rows }
}

pub(crate) fn size(timelines: [Timeline<'_>; 2]) -> Section {
    let insts = |body: &Body| -> Vec<Inst> { body.blocks().flat_map(|block| body.insts(block)).collect() };
    let on_target = timelines.map(|timeline| {
        let (context, body) = (timeline.context, timeline.output());
        let target = Target::of(context, body.function());
        insts(body).into_iter().map(|inst| u64::from(target.size(context, body, inst))).sum()
    });
    let rows = vec![
        less_is_better("Blocks", timelines.map(|it| it.output().blocks().count() as u64), u64::to_string),
        less_is_better("Instructions", timelines.map(|it| insts(it.output()).len() as u64), u64::to_string),
        less_is_better("Size on the target", on_target, u64::to_string),
    ];
    Section { heading: "Size".into(), note: String::new(), rows }
}

/// The greater of two figures says by how much it is.
pub(super) fn less_is_better(name: &str, figures: [u64; 2], write: fn(&u64) -> String) -> Measure {
    let readings = [0, 1].map(|side| {
        let (own, other) = (figures[side], figures[1 - side]);
        let (text, effect) = match own.cmp(&other) {
            Ordering::Greater if other > 0 && (own - other) * 100 >= other => {
                (format!("{} (+{}%)", write(&own), ((own - other) * 100 + other / 2) / other), Effect::Broke)
            }
            Ordering::Greater => (write(&own), Effect::Broke),
            Ordering::Less => (write(&own), Effect::Restored),
            Ordering::Equal => (write(&own), Effect::Noted),
        };
        Reading { text, effect, step: None }
    });
    Measure { name: name.into(), readings }
}
