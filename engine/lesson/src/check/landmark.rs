//! Finding the step or decline that a paragraph names.

use backedge_protocol::{Cursor, Landmark};
use backedge_timeline::{Entry, Timeline};

/// How many other sites an error offers.
const MOST_OFFERED: usize = 6;

/// A place in a run.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub cursor: Cursor,
    /// `None` for the input.
    pub entry: Option<Entry>,
}

impl Place {
    /// The numbers of the states before and after it.
    pub fn states(self) -> [usize; 2] {
        [self.entry.map_or(0, |entry| entry.steps_before), self.cursor.step as usize]
    }
}

/// The error says what the pass does instead.
pub(super) fn find(timeline: Timeline<'_>, landmark: &Landmark) -> Result<Place, String> {
    let entry = match landmark {
        Landmark::Input => None,
        Landmark::Last => timeline.entries().rfind(|entry| entry.step.is_some()),
        &Landmark::Entry { is_decline, ref pass, ref site, occurrence } => {
            let found = matching(timeline, is_decline, pass, site).nth(occurrence as usize);
            Some(found.ok_or_else(|| absence(timeline, is_decline, pass, site))?)
        }
    };
    let cursor = entry.map_or(Cursor::INPUT, |entry| match entry.step {
        Some(step) => Cursor::at_step(step as u32),
        None => {
            let declines = timeline.entries().take(entry.index + 1).rev().take_while(|it| it.step.is_none());
            Cursor { step: entry.steps_before as u32, decline: declines.count() as u32 }
        }
    });
    Ok(Place { cursor, entry })
}

/// The steps or the declines of `pass` at `site`, or anywhere if that is empty.
pub(super) fn matching(
    timeline: Timeline<'_>,
    is_decline: bool,
    pass: &str,
    site: &str,
) -> impl Iterator<Item = Entry> {
    (timeline.entries())
        .filter(move |entry| entry.step.is_none() == is_decline && timeline.runs()[entry.run].pass == pass)
        .filter(move |&entry| site.is_empty() || timeline.remark(entry).site == site)
}

fn absence(timeline: Timeline<'_>, is_decline: bool, pass: &str, site: &str) -> String {
    let kind = if is_decline { "decline" } else { "step" };
    let others = matching(timeline, is_decline, pass, "").take(MOST_OFFERED);
    let sites: Vec<_> = others.map(|entry| timeline.remark(entry).site).collect();
    match (sites.is_empty(), site.is_empty()) {
        (true, _) => format!("{pass} has no {kind} here"),
        (false, true) => format!("{pass} has fewer {kind}s here"),
        (false, false) => format!("{pass} has no such {kind} at {site}; it has one at {}", sites.join(", ")),
    }
}
