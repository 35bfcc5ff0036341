//! The menu of examples and drafts.

use wasm_bindgen::JsValue;
use yew::prelude::*;

use super::prose::count;
use crate::action::{Action, Dispatch, on};
use crate::course::{Learn, Route};
use crate::drafts::{self, Draft};
use crate::examples::EXAMPLES;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub dispatch: Dispatch,
}

#[component]
pub fn ExamplesMenu(Props { dispatch }: &Props) -> Html {
    let saved = use_state(Vec::<Draft>::new);
    let refresh = Callback::from({
        let saved = saved.clone();
        move |_: MouseEvent| saved.set(drafts::all().collect())
    });
    let item = |title: &str, summary: &str, action| {
        html! {
            <button class="menu-item" popovertarget="examples" onclick={on(dispatch, action)}>
                <strong>{ title }</strong><span>{ summary }</span>
            </button>
        }
    };
    let examples = |are_reviews: bool| -> Html {
        let listed = EXAMPLES.iter().enumerate().filter(|(_, example)| example.is_review() == are_reviews);
        listed
            .map(|(index, it)| html! { <li>{ item(it.title, it.summary, Action::OpenExample(index)) }</li> })
            .collect()
    };
    let draft = |draft: &Draft| {
        let id = draft.version.id.clone();
        let open = item(draft.title(), &describe(draft), Action::OpenDraft(id.clone()));
        let onclick = refresh.reform(move |event| {
            drafts::delete(&id);
            event
        });
        html! {
            <li>{ open }<button class="icon" aria-label={format!("Delete {}", draft.title())} {onclick}>{ "×" }</button></li>
        }
    };
    html! {
        <>
            <button class="button opens" popovertarget="examples" onclick={&refresh}>{ "Examples" }</button>
            <div id="examples" class="menu" popover="auto">
                { item("Learn loop form, lesson by lesson", "A short course on the live graph, with exercises and a glossary.", Action::Learn(Learn::Open(Route::Contents))) }
                <h2 class="caption">{ "Examples" }</h2>
                <ul aria-label="Examples">{ examples(false) }</ul>
                <h2 class="caption">{ "LLVM reviews: bug against fix" }</h2>
                <ul aria-label="LLVM reviews">{ examples(true) }</ul>
                if !saved.is_empty() {
                    <h2 class="caption">{ "Your drafts" }</h2>
                    <ul aria-label="Your drafts">{ for saved.iter().map(draft) }</ul>
                }
            </div>
        </>
    }
}

fn describe(draft: &Draft) -> String {
    let time = js_sys::Date::new(&draft.version.saved_at.into()).to_locale_string("default", &JsValue::UNDEFINED);
    format!("{}, saved {}", count(draft.case.ir.lines().count() as u32, "line"), String::from(time))
}
