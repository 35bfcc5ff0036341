//! The pipeline, as cards and as text. The text is the truth; the cards edit it.

use std::rc::Rc;

use backedge_protocol::{Catalog, Problem, Side};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use super::pass_card::{Change, Skipped};
use super::pass_cards::{PassCards, changed};
use super::pass_search::PassSearch;
use super::preset_picker::PresetPicker;
use crate::action::{Action, Dispatch};

/// With more passes, each gets one line.
const MOST_ROOMY_CARDS: usize = 4;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub catalog: Rc<Catalog>,
    pub pipeline: AttrValue,
    pub problem: Option<Rc<Problem>>,
    /// The passes that only LLVM has.
    pub skipped: Vec<String>,
    /// The side that is being edited, if two are compared.
    pub side: Option<Side>,
    pub dispatch: Dispatch,
}

#[component]
pub fn PassPicker(Props { catalog, pipeline, problem, skipped, side, dispatch }: &Props) -> Html {
    let on_pick = dispatch.reform({
        let pipeline = pipeline.clone();
        move |entry| Action::EditPipeline(changed(&pipeline, Change::Append(entry)))
    });
    let oninput = dispatch
        .reform(|event: InputEvent| Action::EditPipeline(event.target_unchecked_into::<HtmlTextAreaElement>().value()));
    let onkeydown = |event: KeyboardEvent| {
        if event.key() == "Enter" {
            event.prevent_default();
        }
    };
    html! {
        <div class={classes!("passes", (pipeline.split(',').count() > MOST_ROOMY_CARDS).then_some("dense"))}>
            <div class="passes-head">
                <h2 class="caption">{ "Passes" }if let Some(side) = side { { " of " }{ side.letter() } }</h2>
                <PresetPicker {catalog} {pipeline} {dispatch} />
            </div>
            <ContextProvider<Skipped> context={Skipped(skipped.clone())}>
                <PassCards {catalog} label="Passes" text={pipeline} depth=0 on_edit={dispatch.reform(Action::EditPipeline)} />
            </ContextProvider<Skipped>>
            if !skipped.is_empty() {
                <details class="skipped">
                    <summary>{ format!("{} that Backedge lacks, skipped", if skipped.len() == 1 { "1 pass".into() } else { format!("{} passes", skipped.len()) }) }</summary>
                    <code>{ skipped.join(", ") }</code>
                </details>
            }
            <PassSearch {catalog} {on_pick} />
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
