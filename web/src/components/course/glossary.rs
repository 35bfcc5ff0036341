//! All the terms, to read in one place.

use backedge_protocol::{GLOSSARY, Term};
use wasm_bindgen::JsCast;
use web_sys::HtmlDialogElement;
use yew::prelude::*;

use super::link;
use crate::action::Dispatch;
use crate::components::prose::prose;
use crate::course::{Route, Source};

fn dialog() -> Option<HtmlDialogElement> {
    gloo::utils::document().get_element_by_id("glossary").map(JsCast::unchecked_into)
}

pub(super) fn show() {
    dialog().and_then(|dialog| dialog.show_modal().ok());
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub dispatch: Dispatch,
}

#[component]
pub fn Glossary(Props { dispatch }: &Props) -> Html {
    let leave = dispatch.reform(|action| {
        dialog().iter().for_each(HtmlDialogElement::close);
        action
    });
    // Only a click on the backdrop reaches the dialog itself.
    let onclick =
        |event: MouseEvent| event.target_dyn_into::<HtmlDialogElement>().iter().for_each(HtmlDialogElement::close);
    let entry = |term: &Term| {
        let name = link(Route::Lesson(Source(term.lesson.into()), 0), Classes::new(), term.name().into(), &leave);
        html! { <div><dt>{ name }</dt><dd>{ prose(term.meaning) }</dd></div> }
    };
    html! {
        <dialog id="glossary" aria-labelledby="glossary-title" {onclick}>
            <form method="dialog">
                <h2 id="glossary-title">{ "Glossary" }</h2>
                <p>{ "Each term leads to the lesson that teaches it." }</p>
                <button class="icon" aria-label="Close">{ "×" }</button>
                <dl>{ for GLOSSARY.iter().map(entry) }</dl>
            </form>
        </dialog>
    }
}
