//! The moves that can be made by hand on what is selected in the graph.

use std::rc::Rc;

use backedge_protocol::{Card, MoveOffer};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::prose::prose;
use crate::action::{Action, Dispatch};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub card: Rc<Card>,
    pub dispatch: Dispatch,
}

#[component]
pub fn MoveMenu(Props { card, dispatch }: &Props) -> Html {
    let Some(moves) = &card.moves else { return Html::default() };
    let first_possible = moves.offers.iter().position(|offer| offer.result.is_ok()).unwrap_or(0);
    let item = |(index, MoveOffer { title, result }): (usize, &MoveOffer)| {
        let onclick = result.clone().ok().map(|result| {
            dispatch.reform(move |_| {
                return_to_graph();
                Action::MakeMove(result.clone())
            })
        });
        html! {
            <li>
                <button class="menu-item" aria-disabled={result.is_err().to_string()} autofocus={index == first_possible} {onclick}>
                    <strong>{ prose(title) }</strong>
                    if let Err(why) = result { <span>{ prose(why) }</span> }
                </button>
            </li>
        }
    };
    html! {
        <div class="by-hand">
            <button class="button" popovertarget="moves" aria-keyshortcuts="m">{ "Make a move…" }</button>
            <section id="moves" class="menu" popover="auto" aria-label="Moves">
                <ul>{ for moves.offers.iter().enumerate().map(item) }</ul>
                <p>{ prose(&moves.note) }</p>
            </section>
        </div>
    }
}

/// The menu goes with the selection, and the next move starts from the result.
fn return_to_graph() {
    if let Ok(Some(pane)) = gloo::utils::document().query_selector(".viewport[data-side='1']") {
        pane.unchecked_into::<HtmlElement>().focus().ok();
    }
}
