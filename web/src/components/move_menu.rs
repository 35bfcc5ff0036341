//! The moves that can be made by hand on what is selected in the graph.

use std::rc::Rc;

use backedge_protocol::{MoveOffer, Moves};
use web_sys::Element;
use yew::prelude::*;

use super::focus::focus;
use super::prose::prose;
use crate::action::{Action, Dispatch};
use crate::exploring::Explore;

#[derive(PartialEq, Properties)]
pub struct Props {
    /// They are asked for when the menu opens.
    pub moves: Option<Rc<Moves>>,
    pub dispatch: Dispatch,
}

#[component]
pub fn MoveMenu(Props { moves, dispatch }: &Props) -> Html {
    let is_open = use_state(|| false);
    use_effect_with((*is_open, moves.is_some()), {
        let dispatch = dispatch.clone();
        move |&state| match state {
            (true, false) => dispatch.emit(Action::Explore(Explore::ListMoves)),
            (true, true) => focus("#moves [aria-disabled='false']"),
            (false, _) => {}
        }
    });
    let ontoggle =
        move |event: Event| is_open.set(event.target_unchecked_into::<Element>().matches(":popover-open") == Ok(true));
    let item = |MoveOffer { title, result }: &MoveOffer| {
        let onclick = result.clone().ok().map(|result| {
            dispatch.reform(move |_| {
                // The menu goes with the selection, and the next move starts from the result.
                focus(".viewport[data-side='1']");
                Action::MakeMove(result.clone())
            })
        });
        html! {
            <li>
                <button class="menu-item" aria-disabled={result.is_err().to_string()} {onclick}>
                    <strong>{ prose(title) }</strong>
                    if let Err(why) = result { <span>{ prose(why) }</span> }
                </button>
            </li>
        }
    };
    html! {
        <div class="by-hand">
            <button class="button" popovertarget="moves" aria-keyshortcuts="m">{ "Make a move…" }</button>
            <section id="moves" class="menu" popover="auto" aria-label="Moves" {ontoggle}>
                { match moves.as_deref() {
                    None => html! { <p>{ "Trying each move…" }</p> },
                    Some(Moves { offers, .. }) if offers.is_empty() => html! { <p>{ "This block is in no loop, and no edge leaves it." }</p> },
                    Some(Moves { offers, note }) => html! { <><ul>{ for offers.iter().map(item) }</ul><p>{ prose(note) }</p></> },
                } }
            </section>
        </div>
    }
}
