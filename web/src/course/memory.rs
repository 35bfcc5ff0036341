//! What the browser keeps of a learner's work: how far they have read, and their edits to each lesson's IR.

use crate::storage::LOCAL;

/// How much of `lesson` has been reached, in percent.
pub fn progress(lesson: &str) -> usize {
    LOCAL.get(&progress_key(lesson)).unwrap_or(0)
}

pub fn note_progress(lesson: &str, percent: usize) {
    if percent > progress(lesson) {
        // Without room for it, the contents merely lack their tick.
        LOCAL.set(&progress_key(lesson), &percent);
    }
}

fn progress_key(lesson: &str) -> String {
    format!("backedge.lesson.read.{lesson}")
}

/// The learner's version of the IR that `specimen` names.
pub fn edit(specimen: &str) -> Option<String> {
    LOCAL.get(&edit_key(specimen))
}

/// Keeps that version, or forgets it. Tells whether the browser had room.
pub fn note_edit(specimen: &str, ir: Option<&str>) -> bool {
    let key = edit_key(specimen);
    ir.map_or_else(|| LOCAL.remove(&key), |ir| LOCAL.set(&key, &ir))
}

fn edit_key(specimen: &str) -> String {
    format!("backedge.lesson.edit.{specimen}")
}
