//! A list of passes as cards: the whole pipeline, or what is inside an adaptor.

use std::rc::Rc;

use backedge_protocol::{Catalog, pipeline_text};
use yew::prelude::*;

use super::pass_card::{Change, PassCard};

/// A longer pipeline is edited as text.
const MOST_CARDS: usize = 200;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub catalog: Rc<Catalog>,
    pub label: AttrValue,
    pub text: AttrValue,
    /// How many adaptors the list is in.
    pub depth: usize,
    /// Is given the list's new text.
    pub on_edit: Callback<String>,
}

#[component]
pub fn PassCards(Props { catalog, label, text, depth, on_edit }: &Props) -> Html {
    let dragged = use_mut_ref(|| None);
    let on_change = on_edit.reform({
        let text = text.clone();
        move |change| changed(&text, change)
    });
    let entries = pipeline_text::entries(text);
    let length = entries.len();
    html! {
        <ol class="cards" aria-label={label}>
            for (index, entry) in entries.into_iter().take(MOST_CARDS).enumerate() {
                <PassCard {catalog} entry={entry.to_owned()} {index} {length} depth={*depth} dragged={&dragged} on_change={&on_change} />
            }
        </ol>
    }
}

/// `pipeline` after `change`.
pub fn changed(pipeline: &str, change: Change) -> String {
    let mut entries = pipeline_text::entries(pipeline);
    match &change {
        Change::Append(entry) => entries.push(entry),
        Change::Replace(index, entry) => entries[*index] = entry,
        Change::Remove(index) => _ = entries.remove(*index),
        Change::Move { from, to } => {
            let entry = entries.remove(*from);
            entries.insert(*to, entry);
        }
    }
    entries.join(",")
}
