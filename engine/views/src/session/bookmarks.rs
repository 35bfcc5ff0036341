//! Telling apart the steps that one pass takes at one site, so that a link can name them without their numbers.

use std::hash::Hasher;

use backedge_ir::{Body, Context, Printer};
use backedge_protocol::Bookmark;
use backedge_timeline::Timeline;
use rustc_hash::FxHashMap;

/// Whether it is a decline, the pass and the site.
type Key = (bool, &'static str, String);

/// Counts the entries by pass and site, only as far as anybody has looked.
#[derive(Default)]
pub(super) struct Occurrences {
    /// For each entry so far, how many earlier ones have its key.
    of_entry: Vec<u32>,
    seen: FxHashMap<Key, u32>,
}

impl Occurrences {
    pub fn of(&mut self, timeline: Timeline<'_>, index: usize) -> u32 {
        for entry in (self.of_entry.len()..=index).map(|index| timeline.entry(index)) {
            let remark = timeline.remark(entry);
            let seen = self.seen.entry((entry.step.is_none(), remark.pass, remark.site)).or_default();
            self.of_entry.push(*seen);
            *seen += 1;
        }
        self.of_entry[index]
    }
}

/// The position of the entry that `bookmark` names.
pub(super) fn find(timeline: Timeline<'_>, bookmark: &Bookmark) -> Option<usize> {
    (timeline.entries())
        .filter(|entry| entry.step.is_none() == bookmark.cursor.is_decline())
        .filter(|entry| timeline.runs()[entry.run].pass == bookmark.pass)
        .filter(|&entry| timeline.remark(entry).site == bookmark.site)
        .nth(bookmark.occurrence as usize)
        .map(|entry| entry.index)
}

/// A hash of the function's text that is the same on every platform and in every release.
pub(super) fn digest(context: &Context, body: &Body) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(Printer::new(context, body).function().as_bytes());
    format!("{:016x}", hasher.finish())
}
