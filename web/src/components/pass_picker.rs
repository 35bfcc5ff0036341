//! The pipeline, as cards and as text. The text is the truth; the cards edit it.

use std::rc::Rc;

use backedge_protocol::{Catalog, Problem, pipeline_text};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::pass_card::{Change, PassCard};
use super::pass_search::PassSearch;
use crate::action::{Action, Dispatch};

/// A longer pipeline is edited as text.
const MOST_CARDS: usize = 200;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub catalog: Rc<Catalog>,
    pub pipeline: AttrValue,
    pub problem: Option<Rc<Problem>>,
    pub dispatch: Dispatch,
}

#[component]
pub fn PassPicker(Props { catalog, pipeline, problem, dispatch }: &Props) -> Html {
    let dragged = use_mut_ref(|| None);
    let on_change = dispatch.reform({
        let pipeline = pipeline.clone();
        move |change| Action::EditPipeline(changed(&pipeline, change))
    });
    let oninput = dispatch
        .reform(|event: InputEvent| Action::EditPipeline(event.target_unchecked_into::<HtmlTextAreaElement>().value()));
    let onkeydown = |event: KeyboardEvent| {
        if event.key() == "Enter" {
            event.prevent_default();
        }
    };
    let entries = pipeline_text::entries(pipeline);
    let length = entries.len();
    html! {
        <div class="passes">
            <h2 class="caption">{ "Passes" }</h2>
            <ol class="cards" aria-label="Passes">
                for (index, entry) in entries.into_iter().take(MOST_CARDS).enumerate() {
                    <PassCard {catalog} entry={entry.to_owned()} {index} {length} dragged={&dragged} on_change={&on_change} />
                }
            </ol>
            <PassSearch {catalog} on_pick={on_change.reform(Change::Append)} />
            <label class="pipeline">
                <span aria-hidden="true">{ "-passes=" }</span>
                <textarea
                    aria-label="Pipeline"
                    aria-invalid={problem.is_some().to_string()}
                    rows="1"
                    spellcheck="false"
                    autocapitalize="off"
                    value={pipeline}
                    {oninput}
                    {onkeydown}
                />
            </label>
        </div>
    }
}

fn changed(pipeline: &str, change: Change) -> String {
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
