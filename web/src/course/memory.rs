//! What the browser keeps of a learner's work: how far they have read, and their edits to each lesson's IR.

use gloo::storage::{LocalStorage, Storage};

use crate::drafts::storage;

/// How much of `lesson` has been reached, in percent.
pub fn progress(lesson: &str) -> usize {
    storage().and_then(|_| LocalStorage::get(progress_key(lesson)).ok()).unwrap_or(0)
}

pub fn note_progress(lesson: &str, percent: usize) {
    if storage().is_some() && percent > progress(lesson) {
        // Without room for it, the contents merely lack their tick.
        LocalStorage::set(progress_key(lesson), percent).ok();
    }
}

fn progress_key(lesson: &str) -> String {
    format!("backedge.lesson.read.{lesson}")
}

/// The learner's version of the IR that `specimen` names.
pub fn edit(specimen: &str) -> Option<String> {
    storage().and_then(|_| LocalStorage::get(edit_key(specimen)).ok())
}

/// Keeps that version, or forgets it. Tells whether the browser had room.
pub fn note_edit(specimen: &str, ir: Option<&str>) -> bool {
    let forget = || {
        LocalStorage::delete(edit_key(specimen));
        true
    };
    storage().is_some() && ir.map_or_else(forget, |ir| LocalStorage::set(edit_key(specimen), ir).is_ok())
}

fn edit_key(specimen: &str) -> String {
    format!("backedge.lesson.edit.{specimen}")
}
