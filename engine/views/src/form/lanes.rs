//! One loop's life as a table, with a column for each step that changed it and one for each run of steps that did not.

use backedge_ir::Printer;
use backedge_protocol::{Aim, Cell, Column, Effect, Lane, LoopTimeline, Mention};
use backedge_timeline::Timeline;

use super::life::{Life, Topic, Turn, turn_at};

/// Up to so many steps, each has a column whatever it did.
const FEW_STEPS: usize = 6;

/// The most steps that get a column for having changed the loop. Those further from the current step share one.
const MOST_TURNS: usize = 8;
const MOST_MENTIONS: usize = 4;

/// `current` is the step on screen, and `last` the last that has been examined.
pub(super) fn lay_out(timeline: Timeline<'_>, life: &Life, current: usize, last: usize) -> LoopTimeline {
    let end = life.end.as_ref().filter(|&&(step, _)| step <= last);
    let mut turning: Vec<usize> = life.lanes.iter().flat_map(|(_, turns)| turns).map(|turn| turn.step).collect();
    turning.extend([life.birth.0].into_iter().chain(end.map(|&(step, _)| step)));
    turning.extend((1..=last).take_while(|_| last <= FEW_STEPS));
    turning.retain(|step| (1..=last).contains(step));
    tiny_sort::unstable::sort(&mut turning);
    turning.dedup();

    let mut spans = vec![(0, 0)];
    for &step in
        nearest(&turning, turning.partition_point(|&step| step < current), MOST_TURNS).iter().chain([&(last + 1)])
    {
        let next = spans[spans.len() - 1].1 + 1;
        spans.extend((next < step).then_some((next, step - 1)));
        spans.extend((step <= last).then_some((step, step)));
    }
    let column = |&(first, last): &(usize, usize)| {
        let title = match first {
            0 => "input".into(),
            _ if first == last => timeline.remark(timeline.entry_of_step(first)).title,
            _ if turning.iter().any(|step| (first..=last).contains(step)) => format!("{} steps", last - first + 1),
            _ => format!("{} steps that leave this loop's form alone", last - first + 1),
        };
        Column { first: first as u32, last: last as u32, title }
    };
    let printer = Printer::new(timeline.context, timeline.output());
    let is_in_output = life.end.is_none() && last == timeline.step_count();
    let lane = |(topic, turns): &(Topic, Vec<Turn>)| {
        let cells = spans.iter().map(|&span| cell(turns, span, end.map(|&(step, _)| step))).collect();
        let deeds: Vec<_> = turns.iter().filter_map(|turn| Some((turn.step, turn.deed.as_ref()?))).collect();
        let deeds = nearest(&deeds, deeds.partition_point(|&(step, _)| step <= current), MOST_MENTIONS);
        let mentions = deeds.iter().map(|&(step, deed)| mention(timeline, step, deed.effect, &deed.verb)).collect();
        let ends_without = matches!((topic, turns.last()), (Topic::Property(_), Some(Turn { holds: Some(false), .. })));
        let lack = (is_in_output && ends_without)
            .then(|| Aim::Lack { header: printer.value(life.header), lane: topic.name() });
        Lane { name: topic.name(), meaning: topic.meaning().into(), cells, mentions, lack }
    };
    let fate = Some(&life.birth).filter(|&&(step, _)| step > 0).into_iter().chain(end);
    LoopTimeline {
        header: printer.value(life.header_at(current)),
        fate: fate.map(|(step, verb)| mention(timeline, *step, Effect::Noted, verb)).collect(),
        columns: spans.iter().map(column).collect(),
        lanes: life.lanes.iter().map(lane).collect(),
    }
}

/// At most `count` of `items`, around the one at `position`.
fn nearest<T>(items: &[T], position: usize, count: usize) -> &[T] {
    let end = (position.saturating_sub(count / 2) + count).min(items.len());
    &items[end.saturating_sub(count)..end]
}

fn cell(turns: &[Turn], (first, last): (usize, usize), end: Option<usize>) -> Cell {
    let at =
        |step: usize| turn_at(turns, step).filter(|_| end.is_none_or(|end| step < end)).and_then(|turn| turn.holds);
    let mut inside = turns.iter().map(|turn| turn.step).chain(end).filter(|step| (first..=last).contains(step));
    match at(first) {
        start if inside.any(|step| at(step) != start) => Cell::Varies,
        Some(true) => Cell::Holds,
        Some(false) => Cell::Fails,
        None => Cell::Absent,
    }
}

pub(super) fn mention(timeline: Timeline<'_>, step: usize, effect: Effect, verb: &str) -> Mention {
    let text = match step {
        0 => format!("{verb} in the input"),
        _ => format!("{verb} by {}, step {step}", timeline.runs()[timeline.entry_of_step(step).run].pass),
    };
    Mention { step: step as u32, effect, text }
}
