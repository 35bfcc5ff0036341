//! What a step broke or restored, in words.

use backedge_protocol::{Effect, Finding};
use rustc_hash::FxHashMap;

use super::state::{LoopFacts, LoopState, Property, StrandedHint};

/// What happened to the loops between two consecutive states, bad news first.
pub(super) fn findings_between(before: &LoopState, after: &LoopState) -> Vec<Finding> {
    let successors = before.successors_in(after);
    let mut is_new = vec![true; after.loops.len()];
    let mut hints = HintMoves::new(before, after, &successors);
    let mut findings = Vec::new();
    for (index, (old, &successor)) in before.loops.iter().zip(&successors).enumerate() {
        let Some(successor) = successor else {
            findings.push(Finding {
                effect: Effect::Noted,
                header: old.header.clone(),
                text: "no longer a loop".into(),
            });
            continue;
        };
        is_new[successor] = false;
        let new = &after.loops[successor];
        let mut report = |(effect, text)| findings.push(Finding { effect, header: new.header.clone(), text });
        for &property in Property::ALL.iter().filter(|&&property| old.has(property) != new.has(property)) {
            report(if new.has(property) {
                (Effect::Restored, gained(property, new))
            } else {
                (Effect::Broke, lost(property, old, new))
            });
        }
        for hint in old.hints.iter().filter(|hint| !new.hints.contains(hint)) {
            report(hints.lost(hint, new));
        }
        for hint in new.hints.iter().filter(|hint| !old.hints.contains(hint)) {
            report(hints.gained(hint, index));
        }
    }
    for (new, _) in after.loops.iter().zip(is_new).filter(|(_, is_new)| *is_new) {
        findings.push(Finding { effect: Effect::Noted, header: new.header.clone(), text: "a new loop".into() });
    }
    for stranded in hints.newly_stranded {
        let header = stranded.within.map_or(&stranded.block, |within| &after.loops[within].header).clone();
        findings.push(Finding { effect: Effect::Broke, header, text: stranded_text(stranded) });
    }
    findings.sort_by_key(|finding| finding.effect as u8);
    findings
}

fn gained(property: Property, new: &LoopFacts) -> String {
    match property {
        Property::Preheader => "has a preheader".into(),
        Property::SingleLatch => "has a single latch".into(),
        Property::DedicatedExits => "has dedicated exits".into(),
        Property::Lcssa => "in LCSSA form".into(),
        Property::Rotated => format!("rotated: the latch {} exits", new.latches[0]),
    }
}

fn lost(property: Property, old: &LoopFacts, new: &LoopFacts) -> String {
    match (property, &new.escaping_value) {
        (Property::Preheader, _) => "no longer has a preheader".into(),
        (Property::SingleLatch, _) if new.latches.len() == 1 => "no longer has a single back edge".into(),
        (Property::SingleLatch, _) => format!("now has {} latches", new.latches.len()),
        (Property::DedicatedExits, _) => format!("exit {} is not dedicated", new.shared_exits[0]),
        (Property::Lcssa, value) => {
            format!("no longer LCSSA: {} is used outside", value.as_deref().unwrap_or("a value"))
        }
        (Property::Rotated, _) if !new.has(Property::SingleLatch) => "no longer rotated: no single latch".into(),
        (Property::Rotated, _) if old.form.latches == new.form.latches => {
            "no longer rotated: the latch does not exit".into()
        }
        (Property::Rotated, _) => "no longer rotated: the new latch does not exit".into(),
    }
}

fn stranded_text(stranded: &StrandedHint) -> String {
    format!("{} stranded on the non-latch {}", stranded.hint, stranded.block)
}

/// Where hints came from and went to.
struct HintMoves<'a> {
    before: &'a LoopState,
    /// The stranded hints that the step added, and that no finding has mentioned yet.
    newly_stranded: Vec<&'a StrandedHint>,
    /// For each hint that a loop gained, that loop's header.
    gained_by: FxHashMap<&'a str, &'a str>,
}

impl<'a> HintMoves<'a> {
    fn new(before: &'a LoopState, after: &'a LoopState, successors: &[Option<usize>]) -> Self {
        // Merging blocks renames the place of a stranded hint, so only a greater number of them is news.
        let mut surplus: FxHashMap<&str, isize> = FxHashMap::default();
        let mut known = rustc_hash::FxHashSet::default();
        for stranded in &after.stranded {
            *surplus.entry(&stranded.hint).or_default() += 1;
        }
        for stranded in &before.stranded {
            *surplus.entry(&stranded.hint).or_default() -= 1;
            known.insert((&stranded.block, &stranded.hint));
        }
        let mut newly_stranded: Vec<_> =
            after.stranded.iter().filter(|s| !known.contains(&(&s.block, &s.hint))).collect();
        newly_stranded
            .retain(|stranded| *surplus.entry(&stranded.hint).and_modify(|count| *count -= 1).or_default() >= 0);

        let mut had: Vec<&[String]> = vec![&[]; after.loops.len()];
        for (old, &successor) in before.loops.iter().zip(successors) {
            successor.into_iter().for_each(|successor| had[successor] = &old.hints);
        }
        let mut gained_by = FxHashMap::default();
        for (new, had) in after.loops.iter().zip(had) {
            gained_by.extend(new.hints.iter().filter(|hint| !had.contains(hint)).map(|hint| (&**hint, &*new.header)));
        }
        HintMoves { before, newly_stranded, gained_by }
    }

    fn lost(&mut self, hint: &String, new: &LoopFacts) -> (Effect, String) {
        let text = if new.partial_hints.contains(hint) {
            format!("{hint} is on only some latches")
        } else if let Some(index) = self.newly_stranded.iter().position(|stranded| stranded.hint == *hint) {
            stranded_text(self.newly_stranded.remove(index))
        } else if let Some(header) = self.gained_by.get(&**hint) {
            format!("{hint} moved to the loop {header}")
        } else {
            format!("{hint} lost")
        };
        (Effect::Broke, text)
    }

    /// `old` is the loop's index before the step.
    fn gained(&self, hint: &String, old: usize) -> (Effect, String) {
        let mut strays = self.before.stranded.iter().filter(|stranded| stranded.hint == *hint);
        if self.before.loops[old].partial_hints.contains(hint) || strays.any(|stranded| stranded.within == Some(old)) {
            (Effect::Restored, format!("{hint} is back on the latch"))
        } else {
            (Effect::Noted, format!("gained {hint}"))
        }
    }
}
