//! The course: its contents, a lesson beside the graph, and the glossary.

mod claims;
mod contents;
mod glossary;
mod lesson;
mod terms;
mod text;

pub use contents::ContentsPanel;
use glossary::Glossary;
pub use lesson::LessonPanel;
pub use terms::{TermCard, term, with_terms};
use yew::prelude::*;

use crate::action::{Action, Dispatch, on, when};
use crate::course::{Learn, Route};

/// The toolbar's way in.
pub fn learn_button(dispatch: &Dispatch) -> Html {
    html! { <button class="button learn" onclick={learn(dispatch, Learn::Open(Route::Contents))}>{ "Learn" }</button> }
}

fn learn(dispatch: &Dispatch, wish: Learn) -> Callback<MouseEvent> {
    on(dispatch, Action::Learn(wish))
}

/// A link within the course. With a modifier key it is the browser's, to open in another tab.
fn link(route: Route, class: Classes, words: Html, dispatch: &Dispatch) -> Html {
    let href = route.fragment();
    let onclick = when(dispatch, move |event: MouseEvent| {
        event.stop_propagation();
        (!(event.ctrl_key() || event.meta_key() || event.shift_key())).then(|| {
            event.prevent_default();
            Action::Learn(Learn::Open(route.clone()))
        })
    });
    html! { <a {class} {href} {onclick}>{ words }</a> }
}

/// The buttons at the right of the panel's head.
fn corner(dispatch: &Dispatch) -> Html {
    html! {
        <>
            <button class="quiet" onclick={|_| glossary::show()}>{ "Glossary" }</button>
            <button class="icon" aria-label="Leave the course" title="Leave the course" onclick={learn(dispatch, Learn::Close)}>{ "×" }</button>
        </>
    }
}
