//! Which properties a step broke or restored, in words.

use backedge_analysis::Property;
use backedge_evolution::TripCount;
use backedge_ir::Printer;
use backedge_protocol::Effect;

use super::life::{Deed, LifeId, Topic, Turn};
use super::standing::{Function, LoopStanding, Standing};
use super::tracker::Book;

impl Book {
    /// Compares what a loop now is with what it was.
    pub fn note_properties(&mut self, function: Function<'_>, id: LifeId, mut new: Standing) {
        let old = self.lives[id].standing.take();
        if let (true, Some(Standing::Loop(old)), Standing::Loop(new)) = (self.is_partly_seen, &old, &mut new) {
            // These depend on what lies outside the loop, which is not known.
            new.form.escaping_value = old.form.escaping_value.filter(|&inst| function.body.has_inst(inst));
            if !new.trips.is_countable() {
                (new.trips, new.hardware) = (old.trips.clone(), old.hardware.clone());
            }
        }
        for &property in Property::ALL {
            let (before, holds) = (old.as_ref().and_then(|old| old.has(property)), new.has(property));
            if before == holds {
                continue;
            }
            let topic = Topic::Property(property);
            let has_held = self.lives[id].lane(&topic).iter().any(|turn| turn.holds == Some(true));
            let deed = before.zip(holds).map(|(_, holds)| {
                let (effect, verb, text) = match (holds, has_held) {
                    (false, _) => (Effect::Broke, "broken", lost(function, property, old.as_ref(), &new)),
                    (true, true) => (Effect::Restored, "restored", gained(function, property, &new)),
                    (true, false) => (Effect::Restored, "established", gained(function, property, &new)),
                };
                self.report(function, effect, self.lives[id].header, text);
                self.note_harm(self.first_header(id), topic.clone());
                Deed { effect, verb: verb.into() }
            });
            self.lives[id].turn(topic, Turn { step: self.step, holds, deed });
        }
        if let Some(value) = new.as_loop().and_then(|standing| standing.form.escaping_value) {
            self.escapes.entry(value).or_default().insert(id);
        }
        self.lives[id].standing = Some(new);
    }
}

fn gained(function: Function<'_>, property: Property, new: &Standing) -> String {
    let LoopStanding { form, trips, .. } = new.as_loop().expect("an irreducible cycle has no property");
    match property {
        Property::Preheader => "has a preheader".into(),
        Property::SingleLatch => "has a single latch".into(),
        Property::DedicatedExits => "has dedicated exits".into(),
        Property::Lcssa => "in LCSSA form".into(),
        Property::Rotated => format!("rotated: the latch {} exits", function.name(form.latches[0])),
        Property::Countable => format!("countable: {trips}"),
        Property::Reducible => "a natural loop: it has one way in".into(),
        Property::HardwareLoop => "a hardware loop is possible".into(),
    }
}

fn lost(function: Function<'_>, property: Property, old: Option<&Standing>, new: &Standing) -> String {
    let LoopStanding { form, trips, hardware } = match new {
        Standing::Loop(standing) => &**standing,
        Standing::Irreducible { entries } => {
            let entries: Vec<_> = entries.iter().map(|&entry| function.name(entry)).collect();
            return format!("irreducible: entered at {}", entries.join(", "));
        }
    };
    let has_same_latches = old.and_then(Standing::as_loop).is_some_and(|old| old.form.latches == form.latches);
    match (property, form.escaping_value, trips, hardware) {
        (Property::Preheader, ..) => "no longer has a preheader".into(),
        (Property::SingleLatch, ..) if form.latches.len() == 1 => "no longer has a single back edge".into(),
        (Property::SingleLatch, ..) => format!("now has {} latches", form.latches.len()),
        (Property::DedicatedExits, ..) => format!("exit {} is not dedicated", function.name(form.shared_exits[0])),
        (Property::Lcssa, Some(value), ..) => {
            format!("no longer LCSSA: {} is used outside", Printer::new(function.context, function.body).value(value))
        }
        (Property::Rotated, ..) if !form.has_single_latch => "no longer rotated: no single latch".into(),
        (Property::Rotated, ..) if has_same_latches => "no longer rotated: the latch does not exit".into(),
        (Property::Rotated, ..) => "no longer rotated: the new latch does not exit".into(),
        (Property::Countable, _, TripCount::Unknown { why, .. }, _) => format!("no longer countable: {why}"),
        (Property::HardwareLoop, .., Some(Err(why))) => format!("no hardware loop: {why}"),
        _ => unreachable!("a loop that lacks a property says why"),
    }
}
