//! The symptoms that one run of passes over one function shows.

use backedge_analysis::Property;
use backedge_check::{Effort, Step, Verdict as Check};
use backedge_ir::Body;
use backedge_log::Log;
use backedge_protocol::{Aim, Cursor, Mishap};
use backedge_reduce::mentions;
use backedge_timeline::{Entry, Remark, Timeline};

use super::{
    places::Places,
    symptom::{Kind, Symptom, spelled},
};
use crate::{
    Chronicle,
    compare::cursor_of,
    form::{Topic, Verdict, lack_of},
    logs::timeline_of,
    session::function_name,
};

const OF_LOOPS: [Kind; 7] = {
    use Kind::*;
    [Lost, Stranded, Partial, Moved, Stray, Broken, Lacks]
};

/// A symptom as it shows in one run.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub symptom: Symptom,
    /// What happened, in a line.
    pub text: String,
    /// The step or decline that shows it best.
    pub cursor: Cursor,
    /// What the page shows of it.
    pub aim: Option<Aim>,
}

impl Sighting {
    /// One that belongs to no step.
    pub fn new(symptom: Symptom, text: String) -> Self {
        Self { symptom, text, cursor: Cursor::INPUT, aim: None }
    }
}

/// What real LLVM's passes did to the loops, going by their log. It may hold more than `wanted` admits.
pub fn in_log(log: &Log, wanted: &Symptom) -> Vec<Sighting> {
    let functions = log.functions().enumerate().filter(|(_, name)| wanted.may_be_in(name));
    let imports = functions.filter_map(|(function, _)| backedge_log::Importer::complete(log, function).ok());
    imports.flat_map(|import| Lookout::new(timeline_of(&import)).at_loops(wanted)).collect()
}

pub(super) struct Lookout<'a> {
    pub timeline: Timeline<'a>,
    pub places: Places<'a>,
    pub function: String,
}

impl<'a> Lookout<'a> {
    pub fn new(timeline: Timeline<'a>) -> Self {
        Self { timeline, places: Places::new(timeline), function: function_name(timeline.context, timeline.output()) }
    }

    /// `module` has the bodies that the function may call.
    pub fn at_all(&self, module: &[Body], wanted: &Symptom) -> Vec<Sighting> {
        let mut sightings = self.at_loops(wanted);
        let checks = wanted.may_be(&[Kind::Miscompiled]) && (wanted.kind.is_some() || self.ends_differently(module));
        for entry in self.timeline.entries() {
            let kind = if entry.step.is_some() { Kind::Applied } else { Kind::Declined };
            let is_by_wanted = wanted.pass.is_empty() || wanted.pass == self.timeline.runs()[entry.run].pass;
            if is_by_wanted && wanted.may_be(&[kind]) {
                sightings.push(self.at_entry(kind, entry));
            }
            if is_by_wanted && checks {
                sightings.extend(self.at_check(entry, module, wanted));
            }
        }
        sightings
    }

    /// The entry's reason is what the symptom is about.
    pub fn at_entry(&self, kind: Kind, entry: Entry) -> Sighting {
        let Remark { pass, kind: reason, site, title, .. } = self.timeline.remark(entry);
        let (place, cursor) = (self.places.of_entry(entry, &site), cursor_of(self.timeline, entry));
        let symptom = Symptom { what: spelled(reason), pass: pass.into(), place, ..Symptom::new(kind, &self.function) };
        let verb = if entry.step.is_some() { "takes a step" } else { "declines" };
        Sighting { symptom, text: format!("{pass} {verb}: {title}"), cursor, aim: Some(Aim::Entry(cursor)) }
    }

    /// Checking every step takes long, so a list does that only where the whole run changes behaviour.
    fn ends_differently(&self, module: &[Body]) -> bool {
        let (timeline, input) = (self.timeline, self.timeline.state(0));
        let check = || Step::new(timeline.context, &input, timeline.output(), module).check(Effort::QUICK);
        timeline.step_count() > 0 && matches!(check(), Check::Counterexample(_))
    }

    fn at_check(&self, entry: Entry, module: &[Body], wanted: &Symptom) -> Option<Sighting> {
        let step = entry.step?;
        let sighting = Some(self.at_entry(Kind::Miscompiled, entry)).filter(|it| wanted.admits(&it.symptom))?;
        let frame = self.timeline.frame(step);
        let verdict = Step::new(frame.context, &frame.before, &frame.after, module).check(Effort::QUICK);
        let Check::Counterexample(example) = verdict else { return None };
        let (pass, call, before, after) = (&sighting.symptom.pass, example.call, example.before, example.after);
        let text = format!("{pass} changes behaviour: before, {call} {before}; after, it {after}");
        Some(Sighting { text, aim: Some(Aim::FailedCheck(sighting.cursor)), ..sighting })
    }

    /// Complete, as far as `wanted` can tell.
    pub fn chronicle(&self, wanted: &Symptom) -> Chronicle {
        let is_of_form = wanted.may_be(&[Kind::Broken, Kind::Lacks, Kind::Differs]);
        let may_count =
            wanted.what.is_empty() || wanted.what == "countable" || wanted.what.starts_with("hardware-loop");
        let chronicle = Chronicle::new(self.timeline);
        let mut chronicle = if is_of_form && may_count { chronicle } else { chronicle.without_counts() };
        chronicle.finish(self.timeline);
        chronicle
    }

    fn at_loops(&self, wanted: &Symptom) -> Vec<Sighting> {
        if !wanted.may_be(&OF_LOOPS) {
            return Vec::new();
        }
        let chronicle = self.chronicle(wanted);
        let mut sightings = Vec::new();
        for harm in chronicle.harms() {
            let (kind, what) = match (&harm.topic, harm.finding.mishap) {
                (&Topic::Property(property), _) => (Kind::Broken, spelled(property.into())),
                // A node whose contents are unknown has only a number, which does not last.
                (Topic::Hint(hint), mishap) => (kind_of(mishap), if hint.starts_with('!') { "" } else { hint }.into()),
            };
            let place = self.places.of_block(harm.first_header);
            let symptom = self.by_step(harm.step, Symptom { what, place, ..Symptom::new(kind, &self.function) });
            let (finding, cursor) = (&harm.finding, Cursor::at_step(harm.step as u32));
            let text = format!("{}: loop {}: {}", symptom.pass, finding.header, finding.text);
            sightings.push(Sighting { symptom, text, cursor, aim: Some(Aim::Finding(cursor, finding.clone())) });
        }
        for end in chronicle.epilogues(self.timeline).into_iter().filter(|_| wanted.may_be(&[Kind::Lacks])) {
            let place = self.places.of_block(end.first_header);
            sightings.extend(end.verdicts.iter().filter_map(|verdict| self.at_lack(&end.header, &place, verdict)));
        }
        sightings
    }

    fn at_lack(&self, header: &str, place: &str, verdict: &Verdict) -> Option<Sighting> {
        let &Verdict { topic: Topic::Property(property), holds: false, ref blame, ref obstacle } = verdict else {
            return None;
        };
        let what = spelled(property.into());
        let mut symptom = Symptom { what, place: place.into(), ..Symptom::new(Kind::Lacks, &self.function) };
        let mut text = format!("loop {header} ends {}", lack_of(property));
        let mut cursor = Cursor::at_step(self.timeline.step_count() as u32);
        if let Some(blame) = blame {
            (symptom, cursor) = (self.by_step(blame.step as usize, symptom), Cursor::at_step(blame.step));
            text += &format!(", through {}", symptom.pass);
        } else if let Some(refusal) = self.last_refusal(property, place) {
            (symptom.manner, cursor) = (refusal.symptom.what, refusal.cursor);
            text += &format!("; {}", refusal.text);
        }
        if let Some(obstacle) = obstacle {
            symptom.manner += &obstacle[mentions(obstacle).last().map_or(0, |name| name.span.end)..];
            text += &format!(": {obstacle}");
        }
        let aim = Some(Aim::Lack { header: header.into(), lane: verdict.topic.name() });
        Some(Sighting { symptom, text, cursor, aim })
    }

    /// The last decline at `place` by the pass that would give a loop `property`.
    fn last_refusal(&self, property: Property, place: &str) -> Option<Sighting> {
        let pass = match property {
            Property::Preheader | Property::SingleLatch | Property::DedicatedExits => "loop-simplify",
            Property::Lcssa => "lcssa",
            Property::Rotated => "loop-rotate",
            Property::Reducible => "fix-irreducible",
            Property::Countable | Property::HardwareLoop => return None,
        };
        let declines =
            self.timeline.entries().filter(|it| it.step.is_none() && self.timeline.runs()[it.run].pass == pass);
        declines.rev().map(|entry| self.at_entry(Kind::Declined, entry)).find(|it| it.symptom.place == place)
    }

    /// Holds `symptom` to the pass of `step`, and to its reason.
    fn by_step(&self, step: usize, symptom: Symptom) -> Symptom {
        let remark = self.timeline.remark(self.timeline.entry_of_step(step));
        let manner = if self.timeline.is_imported() { "" } else { remark.kind };
        Symptom { pass: remark.pass.into(), manner: manner.into(), ..symptom }
    }
}

fn kind_of(mishap: Option<Mishap>) -> Kind {
    match mishap {
        Some(Mishap::Lost) => Kind::Lost,
        Some(Mishap::Stranded) => Kind::Stranded,
        Some(Mishap::Partial) => Kind::Partial,
        Some(Mishap::Moved) => Kind::Moved,
        None => Kind::Stray,
    }
}
