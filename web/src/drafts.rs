//! The user's own texts, kept in the browser's local storage.
//!
//! Each case that is edited gets a draft of its own, so neither a link nor another tab overwrites one.
//! A draft that storage refuses is kept in memory, for as long as the page is open.

use std::cell::RefCell;

use backedge_link::Caption;
use backedge_protocol::Case;
use serde::{Deserialize, Serialize};

use crate::storage::{LOCAL, SESSION, Storage};

const KEY_PREFIX: &str = "backedge.draft.";
/// Starts the id of a case that was only opened. It is kept for its tab alone, and takes no draft's place.
const VISITED: &str = "visited.";
/// Starts the id of a draft that is only in memory.
const UNSTORED: &str = "unstored.";
const MOST_DRAFTS: usize = 20;
/// More than any browser has room for; serializing it on every edit to find that out would stall the page.
const MOST_BYTES: usize = 10 << 20;

thread_local! {
    /// Each with whether the address of its history entry holds it too.
    static IN_MEMORY: RefCell<Vec<(Draft, bool)>> = RefCell::default();
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    pub version: Version,
    pub case: Case,
    #[serde(default)]
    pub caption: Caption,
}

/// A draft as it was at one moment.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub id: String,
    /// Milliseconds since 1970.
    pub saved_at: f64,
}

impl Version {
    /// Whether it outlives the page.
    pub fn is_stored(&self) -> bool {
        !self.id.starts_with(UNSTORED)
    }
}

impl Draft {
    /// Its own title, or the first function's name, or else the first line.
    pub fn title(&self) -> &str {
        if !self.caption.title.trim().is_empty() {
            return &self.caption.title;
        }
        let mut lines = self.case.ir.lines().map(str::trim).filter(|line| !line.is_empty());
        let definition = lines.clone().find(|line| line.starts_with("define"));
        definition.and_then(|line| line[line.find('@')?..].split('(').next()).or(lines.next()).unwrap_or_default()
    }
}

/// A stored draft, read no further than its version.
#[derive(Deserialize)]
struct Head {
    version: Version,
}

fn key(id: &str) -> String {
    format!("{KEY_PREFIX}{id}")
}

pub fn load(id: &str) -> Option<Draft> {
    if id.starts_with(UNSTORED) {
        return IN_MEMORY.with_borrow(|all| all.iter().find(|it| it.0.version.id == id).map(|it| it.0.clone()));
    }
    if id.starts_with(VISITED) { SESSION } else { LOCAL }.get(&key(id))
}

/// Keeps a case that is too long for the address bar, so that it survives a reload. `None` if there is no room.
pub fn keep_visited(case: &Case, caption: &Caption) -> Option<Version> {
    let saved_at = js_sys::Date::now();
    let version = Version { id: format!("{VISITED}{saved_at}"), saved_at };
    let draft = Draft { version, case: case.clone(), caption: caption.clone() };
    store(SESSION, &draft).then_some(draft.version)
}

fn store(storage: Storage, draft: &Draft) -> bool {
    draft.case.ir.len() <= MOST_BYTES && storage.set(&key(&draft.version.id), draft)
}

fn stored_version(key: &str) -> Option<Version> {
    LOCAL.get(key).map(|Head { version }| version)
}

/// Those of every draft, the newest first.
fn versions() -> Vec<Version> {
    let mut versions: Vec<_> = IN_MEMORY.with_borrow(|all| all.iter().map(|it| it.0.version.clone()).collect());
    versions
        .extend(LOCAL.keys().iter().filter(|key| key.starts_with(KEY_PREFIX)).filter_map(|key| stored_version(key)));
    tiny_sort::stable::sort_by(&mut versions, |a, b| b.saved_at.total_cmp(&a.saved_at));
    versions
}

/// Every draft, the newest first. Each is read only when its turn comes.
pub fn all() -> impl Iterator<Item = Draft> {
    versions().into_iter().filter_map(|version| load(&version.id))
}

pub fn delete(id: &str) {
    if id.starts_with(UNSTORED) {
        IN_MEMORY.with_borrow_mut(|all| all.retain(|it| it.0.version.id != id));
    } else {
        LOCAL.remove(&key(id));
    }
}

/// Saves `case` over the `previous` version, or as a new draft if another tab has changed that one since.
pub fn save(previous: Option<&Version>, case: &Case, caption: &Caption, saved_at: f64) -> Version {
    let ours = previous
        .filter(|version| version.is_stored() && !version.id.starts_with(VISITED))
        .filter(|&version| stored_version(&key(&version.id)).as_ref() == Some(version));
    let new_id = (js_sys::Date::now() as u64).to_string();
    let id = ours.map_or(&new_id, |version| &version.id).clone();
    let mut draft = Draft { version: Version { id, saved_at }, case: case.clone(), caption: caption.clone() };
    let unstored = previous.filter(|version| !version.is_stored());
    unstored.iter().for_each(|version| delete(&version.id));

    if store(LOCAL, &draft) {
        if ours.is_none() {
            let others = versions().into_iter().filter(|it| it.is_stored() && *it != draft.version);
            others.skip(MOST_DRAFTS - 1).for_each(|oldest| delete(&oldest.id));
        }
        return draft.version;
    }
    draft.version.id = unstored.map_or_else(|| format!("{UNSTORED}{new_id}"), |version| version.id.clone());
    let version = draft.version.clone();
    IN_MEMORY.with_borrow_mut(|all| all.push((draft, false)));
    version
}

/// Notes that the address bar holds all of the draft with this id.
pub fn note_linked(id: &str) {
    IN_MEMORY.with_borrow_mut(|all| all.iter_mut().filter(|it| it.0.version.id == id).for_each(|it| it.1 = true));
}

/// Whether some text is nowhere but in memory.
pub fn are_at_risk() -> bool {
    IN_MEMORY.with_borrow(|all| all.iter().any(|&(_, is_linked)| !is_linked))
}
