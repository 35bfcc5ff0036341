//! The first step at which two runs differ.

use backedge_ir::{Body, Printer};
use backedge_protocol::{Cursor, Parting};
use backedge_timeline::{Entry, Timeline};

use super::Contender;

/// A title, a sentence, and what each side does there.
pub(super) fn find(sides: &[Contender<'_>; 2]) -> (String, String, [Option<Parting>; 2]) {
    let timelines = [sides[0].timeline, sides[1].timeline];
    let (shared, entries) = parting_entries(timelines);
    let steps = if shared == 1 { "step".into() } else { format!("{shared} steps") };
    if entries == [None, None] {
        let sentence = match shared {
            _ if timelines.iter().any(|timeline| timeline.is_cut_short()) => {
                "They agree as far as they were recorded.".into()
            }
            0 => "Neither changes this function.".into(),
            _ => format!("They take the same {steps}, and end with the same function."),
        };
        return ("A and B do not part".into(), sentence, [None, None]);
    }

    let partings = [0, 1].map(|side| entries[side].map(|entry| describe(&sides[side], entry)));
    let deed = |parting: &Option<Parting>| match parting {
        None => "has finished",
        Some(parting) if parting.cursor.is_decline() => "declines",
        Some(_) => "takes a step",
    };
    let what = match &partings {
        [Some(a), Some(b)] if a.cursor == b.cursor && !a.cursor.is_decline() => if a.title == b.title {
            "both make the same transform, with different results"
        } else {
            "they take different steps"
        }
        .into(),
        [a, b] => format!("A {} where B {}", deed(a), deed(b)),
    };
    let sentence =
        if shared == 0 { format!("From the same input, {what}.") } else { format!("After the same {steps}, {what}.") };
    (format!("A and B part at step {}", shared + 1), sentence, partings)
}

/// How many steps the sides share, and the step or decline of each that follows them.
pub(crate) fn parting_entries(timelines: [Timeline<'_>; 2]) -> (usize, [Option<Entry>; 2]) {
    let shared = shared_steps(timelines);
    let next = timelines.map(|timeline| (shared < timeline.step_count()).then(|| timeline.entry_of_step(shared + 1)));
    let entries = [0, 1].map(|side| {
        let rival_pass = next[1 - side].map(|entry| pass_of(timelines[1 - side], entry));
        own_decline(timelines[side], timelines[1 - side], shared, rival_pass).or(next[side])
    });
    (shared, entries)
}

/// How many steps do the same to the function on both sides. Until they part, both give out the same ids.
fn shared_steps(timelines: [Timeline<'_>; 2]) -> usize {
    let mut bodies = timelines.map(|timeline| timeline.state(0));
    let most = timelines[0].step_count().min(timelines[1].step_count());
    let is_shared = |&step: &usize| {
        let [a, b] = [0, 1].map(|side| take_step(timelines[side], &mut bodies[side], step));
        a == b
    };
    (1..=most).take_while(is_shared).count()
}

/// Gives the text of all that the step changed.
fn take_step(timeline: Timeline<'_>, body: &mut Body, step: usize) -> impl PartialEq + use<> {
    let (touched, _) = timeline.replay(body, step);
    let printer = Printer::new(timeline.context, body);
    let blocks: Vec<_> = touched.blocks.iter().map(|&block| (block, body.has_block(block))).collect();
    let place = |inst| (body.block_of(inst), body.insts_after(inst).next(), printer.inst(inst));
    let insts: Vec<_> = touched.insts.iter().map(|&inst| (inst, body.has_inst(inst).then(|| place(inst)))).collect();
    (blocks, insts)
}

fn pass_of(timeline: Timeline<'_>, entry: Entry) -> &'static str {
    timeline.runs()[entry.run].pass
}

/// A decline just after step `shared`, by the pass that takes the rival's next step, that the rival does not make.
fn own_decline(timeline: Timeline<'_>, rival: Timeline<'_>, shared: usize, pass: Option<&str>) -> Option<Entry> {
    let declines = |timeline| {
        let here =
            Timeline::entries(timeline).filter(move |entry| entry.step.is_none() && entry.steps_before == shared);
        here.filter(move |&entry| Some(pass_of(timeline, entry)) == pass).map(move |entry| {
            let remark = timeline.remark(entry);
            (entry, (remark.kind, remark.site))
        })
    };
    let common: std::collections::BTreeSet<_> = declines(rival).map(|(_, key)| key).collect();
    declines(timeline).find(|(_, key)| !common.contains(key)).map(|(entry, _)| entry)
}

fn describe(side: &Contender<'_>, entry: Entry) -> Parting {
    let remark = side.timeline.remark(entry);
    let cursor = cursor_of(side.timeline, entry);
    let findings = entry.step.map_or(Vec::new(), |step| side.chronicle.findings(step).to_vec());
    Parting { cursor, pass: remark.pass.into(), title: remark.title, sentence: remark.sentence, findings }
}

pub(crate) fn cursor_of(timeline: Timeline<'_>, entry: Entry) -> Cursor {
    match entry.step {
        Some(step) => Cursor::at_step(step as u32),
        None => {
            let first = if entry.steps_before == 0 { 0 } else { timeline.entry_of_step(entry.steps_before).index + 1 };
            Cursor { step: entry.steps_before as u32, decline: (entry.index - first + 1) as u32 }
        }
    }
}
