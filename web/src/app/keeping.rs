//! Keeping the user's text: as a draft, from other tabs, and from a page that is about to close.

use gloo::events::{EventListener, EventListenerOptions};
use yew::Callback;

use super::App;
use crate::state::Notice;
use crate::{address, drafts};

impl App {
    pub(super) fn save_draft(&mut self) {
        if !self.keep_lesson_edit() {
            self.save_draft_as_of(js_sys::Date::now());
        }
    }

    /// If another tab has written over this one's text, gives that a draft of its own, and not the newest.
    pub(super) fn rescue_draft(&mut self) {
        let Some(ours) = &self.draft else { return };
        let is_lost = drafts::load(&ours.id).is_some_and(|stored| {
            stored.version != *ours && (stored.case.ir != self.state.case.ir || stored.caption != self.state.caption)
        });
        if is_lost {
            self.save_draft_as_of(ours.saved_at);
        }
    }

    fn save_draft_as_of(&mut self, time: f64) {
        if address::is_embedded() {
            return;
        }
        let saved = drafts::save(self.draft.as_ref(), &self.state.case, &self.state.caption, time);
        let has_other_id = self.draft.as_ref().is_none_or(|old| old.id != saved.id);
        if !saved.is_stored() {
            self.state.notice = Some(Notice::DraftNotSaved);
        }
        self.draft = Some(saved);
        // A reload finds the draft through the history entry, and may come at any moment.
        if has_other_id {
            self.write_address();
        }
    }
}

/// Tells of other tabs' writes, and has the browser ask before it throws away the only copy of a text.
pub(super) fn listen(storage_changed: Callback<()>) -> [EventListener; 2] {
    let (window, options) = (gloo::utils::window(), EventListenerOptions::enable_prevent_default());
    [
        EventListener::new(&window, "storage", move |_| storage_changed.emit(())),
        EventListener::new_with_options(&window, "beforeunload", options, |event| {
            if drafts::are_at_risk() && !address::is_embedded() {
                event.prevent_default();
            }
        }),
    ]
}
