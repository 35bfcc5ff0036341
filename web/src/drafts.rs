//! The user's own texts, kept in the browser's local storage.
//!
//! Each case that is edited gets a draft of its own, so neither a link nor another tab overwrites one.

use backedge_protocol::Case;
use gloo::storage::{LocalStorage, SessionStorage, Storage};
use serde::{Deserialize, Serialize};

const KEY_PREFIX: &str = "backedge.draft.";
/// Starts the id of a case that was only opened. It is kept for its tab alone, and takes no draft's place.
const VISITED: &str = "visited.";
const MOST_DRAFTS: usize = 20;
/// More than any browser has room for; serializing it on every edit to find that out would stall the page.
const MOST_BYTES: usize = 10 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub version: Version,
    pub case: Case,
}

/// A draft as it was at one moment.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub id: String,
    /// Milliseconds since 1970.
    pub saved_at: f64,
}

impl Draft {
    /// The first function's name, or else the first line.
    pub fn title(&self) -> &str {
        let mut lines = self.case.ir.lines().map(str::trim).filter(|line| !line.is_empty());
        let definition = lines.clone().find(|line| line.starts_with("define"));
        definition.and_then(|line| line[line.find('@')?..].split('(').next()).or(lines.next()).unwrap_or_default()
    }
}

/// Browsers can forbid storage, and gloo takes it for granted.
fn storage() -> Option<web_sys::Storage> {
    gloo::utils::window().local_storage().ok()?
}

pub fn load(id: &str) -> Option<Draft> {
    storage()?;
    let key = format!("{KEY_PREFIX}{id}");
    if id.starts_with(VISITED) { SessionStorage::get(key).ok() } else { LocalStorage::get(key).ok() }
}

/// Keeps a case that is too long for the address bar, so that it survives a reload. `None` if there is no room.
pub fn keep_visited(case: &Case) -> Option<Version> {
    storage().filter(|_| case.ir.len() <= MOST_BYTES)?;
    let saved_at = js_sys::Date::now();
    let draft = Draft { version: Version { id: format!("{VISITED}{saved_at}"), saved_at }, case: case.clone() };
    SessionStorage::set(format!("{KEY_PREFIX}{}", draft.version.id), &draft).ok()?;
    Some(draft.version)
}

/// Every draft, the newest first.
pub fn all() -> Vec<Draft> {
    let Some(storage) = storage() else { return Vec::new() };
    let keys = (0..LocalStorage::length()).filter_map(|index| storage.key(index).ok()?);
    let mut drafts: Vec<_> = keys.filter_map(|key| load(key.strip_prefix(KEY_PREFIX)?)).collect();
    drafts.sort_by(|a, b| b.version.saved_at.total_cmp(&a.version.saved_at));
    drafts
}

pub fn delete(id: &str) {
    LocalStorage::delete(format!("{KEY_PREFIX}{id}"));
}

/// Saves `case` over the `previous` version, or as a new draft if another tab has changed that one since.
/// Gives `None` if the browser has no room.
pub fn save(previous: Option<&Version>, case: &Case) -> Option<Version> {
    storage().filter(|_| case.ir.len() <= MOST_BYTES)?;
    let saved_at = js_sys::Date::now();
    let ours = previous
        .filter(|version| !version.id.starts_with(VISITED))
        .filter(|&version| load(&version.id).is_some_and(|stored| stored.version == *version));
    let id = ours.map_or_else(|| (saved_at as u64).to_string(), |version| version.id.clone());
    let draft = Draft { version: Version { id, saved_at }, case: case.clone() };
    LocalStorage::set(format!("{KEY_PREFIX}{}", draft.version.id), &draft).ok()?;
    if ours.is_none() {
        all().iter().skip(MOST_DRAFTS).for_each(|oldest| delete(&oldest.version.id));
    }
    Some(draft.version)
}
