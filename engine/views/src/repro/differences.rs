//! The ways in which two runs over one function differ. Each keeps its direction.

use backedge_analysis::reverse_postorder;
use backedge_ir::Body;
use backedge_protocol::{Aim, Section};
use rustc_hash::FxHashMap;

use super::{
    sightings::{Lookout, Sighting},
    symptom::{Kind, Symptom, spelled},
};
use crate::compare;

/// `sides` are A and B, and `module` has the bodies that the function may call or be called by.
pub(super) fn between(sides: [&Lookout<'_>; 2], module: &[Body], wanted: &Symptom) -> Vec<Sighting> {
    let Some(parting) = parting(sides) else { return Vec::new() };
    let plain = Symptom::new(Kind::Differs, &sides[0].function);
    let mut sightings = Vec::from_iter(graphs(sides, &plain).into_iter().chain([parting]));
    if ["graph", "steps"].contains(&&*wanted.what) {
        return sightings;
    }
    let timelines = sides.map(|side| side.timeline);
    let mut sections = vec![compare::size(timelines)];
    let has_wanted = |section: &Section| section.rows.iter().any(|row| spelled(&row.name) == wanted.what);
    if wanted.place.is_empty() && !has_wanted(&sections[0]) {
        sections.push(compare::executed(timelines, module));
    }
    if !sections.iter().any(has_wanted) {
        let chronicles = sides.map(|side| side.chronicle(wanted));
        let ends = [0, 1].map(|side| chronicles[side].epilogues(timelines[side]));
        for (side, header, section) in compare::all_loops(&ends) {
            sightings.extend(rows(section, Symptom { place: sides[side].places.of_block(header), ..plain.clone() }));
        }
    }
    sightings.extend(sections.into_iter().flat_map(|section| rows(section, plain.clone())));
    sightings
}

fn parting(sides: [&Lookout<'_>; 2]) -> Option<Sighting> {
    let (_, entries) = compare::parting_entries(sides.map(|side| side.timeline));
    let deeds = [0, 1].map(|side| entries[side].map(|entry| sides[side].at_entry(Kind::Differs, entry)));
    let [a, b] = deeds.each_ref().map(|deed| deed.as_ref().map_or("has finished", |it| &it.text));
    let manner =
        format!("{:?}", deeds.each_ref().map(|deed| deed.as_ref().map(|it| (&it.symptom.pass, &it.symptom.what))));
    let first = deeds.iter().flatten().next()?;
    let symptom = Symptom { what: "steps".into(), manner, ..first.symptom.clone() };
    Some(Sighting { aim: Some(Aim::Parting), ..Sighting::new(symptom, format!("A and B part. A: {a}. B: {b}")) })
}

fn graphs(sides: [&Lookout<'_>; 2], plain: &Symptom) -> Option<Sighting> {
    let [a, b] = sides.map(|side| shape(side.timeline.output()));
    let symptom = Symptom { what: "graph".into(), manner: format!("{:?}", a.len().cmp(&b.len())), ..plain.clone() };
    (a != b).then(|| Sighting::new(symptom, format!("the graphs differ: A has {} blocks, and B {}", a.len(), b.len())))
}

/// The successors of each block, whatever the blocks are called.
fn shape(body: &Body) -> Vec<Vec<usize>> {
    let order = reverse_postorder(body);
    let numbers: FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
    order.iter().map(|&block| body.successors(block).map(|to| numbers[&to]).collect()).collect()
}

fn rows(Section { heading, rows, .. }: Section, symptom: Symptom) -> impl Iterator<Item = Sighting> {
    rows.into_iter().filter_map(move |row| {
        let symptom = Symptom { what: spelled(&row.name), manner: row.odd_side()?.letter().into(), ..symptom.clone() };
        let text = format!("{heading}, {}: {} in A, and {} in B", row.name, row.readings[0].text, row.readings[1].text);
        let aim = Some(Aim::Row { section: heading.clone(), name: row.name });
        Some(Sighting { aim, ..Sighting::new(symptom, text) })
    })
}
