//! The address bar and the browser's history.

use backedge_link::{LinkError, MAX_ADDRESS_LENGTH, Mode, PackedIr, Permalink, with_mode};
use backedge_protocol::MAX_LINKED_BYTES;
use gloo::events::EventListener;
use gloo::utils::{history, window};
use serde::{Deserialize, Serialize};

use crate::drafts::{self, Version};
use crate::storage::SESSION;
use crate::widgets;

const LAST_ENTRY_KEY: &str = "backedge.entry";

/// What a history entry holds beside its address, so that Back and reload work when the link is too long for that.
#[derive(Serialize, Deserialize)]
struct Entry {
    /// The draft that has the IR.
    draft: Option<String>,
    /// The fragment of a link without IR.
    settings: String,
}

/// Where the browser has arrived.
pub enum Arrival {
    /// At the bare address.
    Home,
    /// At a link from elsewhere.
    Link(Permalink),
    /// At an entry that the page wrote, by Back, Forward or reload.
    Return(Permalink, Option<Version>),
    Broken(LinkError),
}

fn current_entry() -> Option<Entry> {
    serde_wasm_bindgen::from_value(history().state().ok()?).ok()
}

/// If the address is written while a reload is under way, Chromium loads the old one, and drops what the entry holds.
/// So each page leaves its last entry to the next.
pub fn carry_entry_over_reloads() {
    if widgets::was_reloaded()
        && current_entry().is_none()
        && let Some((url, entry)) = SESSION.get::<(String, Entry)>(LAST_ENTRY_KEY)
    {
        replace(&url, &entry);
    }
    let leave = |_: &_| _ = SESSION.set(LAST_ENTRY_KEY, &(current(), current_entry()));
    EventListener::new(&window(), "pagehide", leave).forget();
}

/// Tells whether it worked: a browser may refuse when writes come too fast.
fn replace(url: &str, entry: &Entry) -> bool {
    let entry = serde_wasm_bindgen::to_value(entry).expect("an entry is two strings");
    history().replace_state_with_url(&entry, "", Some(url)).is_ok()
}

pub fn arrival() -> Arrival {
    let entry = current_entry();
    if let Some(entry) = &entry
        && let Some(draft) = entry.draft.as_deref().and_then(drafts::load)
        && let Ok(mut link) = Permalink::open(&entry.settings)
    {
        // The draft is saved on every edit, so it may be ahead of the entry; the step then proves nothing.
        link.case = backedge_protocol::Case { function: link.case.function, ..draft.case };
        link.caption = draft.caption;
        link.expanded_pipeline.clear();
        link.expanded_rival.clear();
        return Arrival::Return(link, Some(draft.version));
    }
    match window().location().hash().unwrap_or_default().as_str() {
        "" => Arrival::Home,
        fragment => match Permalink::open(fragment) {
            Ok(link) if entry.is_some() => Arrival::Return(link, None),
            Ok(link) => Arrival::Link(link),
            Err(error) => Arrival::Broken(error),
        },
    }
}

/// Makes addresses, compressing the IR once for all of its steps.
#[derive(Default)]
pub struct Address {
    packed_ir: Option<PackedIr>,
    written: Option<(Permalink, Option<String>)>,
}

impl Address {
    /// To be called when the IR changes.
    pub fn forget_ir(&mut self) {
        *self = Self::default();
    }

    /// The link to `settings` and `ir`, unless it is too long for the address bar.
    pub fn url(&mut self, settings: &Permalink, ir: &str) -> Option<String> {
        if ir.len() > MAX_LINKED_BYTES {
            return None;
        }
        let fragment = settings.fragment_with(self.packed_ir.get_or_insert_with(|| PackedIr::new(ir)));
        (fragment.len() <= MAX_ADDRESS_LENGTH).then(|| format!("{}#{fragment}", home()))
    }

    /// Brings the current history entry up to date, and tells whether it had to.
    pub fn write(&mut self, settings: Permalink, ir: Option<&str>, draft: Option<&Version>) -> bool {
        let now = (settings, draft.map(|version| version.id.clone()));
        if self.written.as_ref() == Some(&now) {
            return false;
        }
        // A frame has no draft to fall back on, so it keeps the link that it came with.
        let bare = if is_embedded() { current } else { home };
        let link = ir.and_then(|ir| self.url(&now.0, ir));
        let is_whole = link.is_some();
        let url = with_mode(&link.unwrap_or_else(bare), mode());
        let entry = Entry { draft: now.1.clone(), settings: now.0.fragment() };
        // After a refusal, the next change tries again.
        self.written = replace(&url, &entry).then_some(now);
        if let Some((_, Some(draft))) = self.written.as_ref().filter(|_| is_whole) {
            drafts::note_linked(draft);
        }
        true
    }

    /// Starts a new history entry, so that Back returns to the current one.
    pub fn push(&mut self) {
        self.written = None;
        // If the browser refuses, the new case takes over the current entry. A frame's history is its host's.
        if !is_embedded() {
            let _ = history().push_state(&history().state().unwrap_or_default(), "");
        }
    }
}

fn current() -> String {
    window().location().href().unwrap_or_default()
}

/// The current address, for the whole playground.
pub fn without_mode() -> String {
    with_mode(&current(), None)
}

/// The page's address without a mode or a fragment.
pub fn home() -> String {
    without_mode().split('#').next().unwrap_or_default().into()
}

pub fn mode() -> Option<Mode> {
    Mode::of(&current())
}

/// Whether the page is the compact one, for a frame.
pub fn is_embedded() -> bool {
    mode() == Some(Mode::Embed)
}

/// Puts `wanted` in the address, so that a reload keeps it.
pub fn write_mode(wanted: Option<Mode>) {
    if wanted != mode() {
        let url = with_mode(&current(), wanted);
        let _ = history().replace_state_with_url(&history().state().unwrap_or_default(), "", Some(&url));
    }
}
