//! What is known of a value or block: briefly beside the pointer, and in full under the step list.

use std::rc::Rc;

use backedge_protocol::{Card, Cursor, Fact, Mention};
use yew::prelude::*;

use super::findings::tone;
use super::prose::{count, prose};
use crate::action::{Action, Dispatch, Move, on};
use crate::exploring::{Anchor, Explore, Origin, Selection};

#[derive(PartialEq, Properties)]
pub struct HoverCardProps {
    pub card: Rc<Card>,
    pub anchor: Anchor,
}

#[component]
pub fn HoverCard(&HoverCardProps { ref card, anchor: Anchor { x, top, bottom, leftwards } }: &HoverCardProps) -> Html {
    let is_low = top > f64::from(gloo::utils::document_element().client_height()) * 0.65;
    let style = format!("--x: {x}px; top: {}px", if is_low { top } else { bottom });
    html! {
        <div class={classes!("hover-card", is_low.then_some("above"), leftwards.then_some("leftwards"))} role="tooltip" {style}>
            <p class="card-name"><code>{ &card.name }</code><span>{ &card.kind }</span></p>
            { body(card, None) }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct InspectorProps {
    pub card: Rc<Card>,
    /// The one on screen.
    pub step: u32,
    pub dispatch: Dispatch,
}

#[component]
pub fn Inspector(InspectorProps { card, step, dispatch }: &InspectorProps) -> Html {
    let event = |Mention { step: at, effect, text }: &Mention| {
        let onclick = on(dispatch, Action::Move(Move::To(Cursor::at_step(*at))));
        html! {
            <li>
                <button class={tone(*effect)} aria-current={(at == step).then_some("step")} {onclick}>
                    <span class="number">{ at }</span><span>{ prose(text) }</span>
                </button>
            </li>
        }
    };
    html! {
        <section class="inspector" aria-label="Selection" tabindex="0">
            <div class="card-name">
                <h2><code>{ &card.name }</code></h2><span>{ &card.kind }</span>
                <button class="icon" aria-label="Deselect" title="Deselect (Esc)" onclick={on(dispatch, Action::Explore(Explore::Deselect))}>{ "×" }</button>
            </div>
            { body(card, Some(dispatch)) }
            <h3 class="caption">{ "History" }</h3>
            <ol class="history" aria-label="History">{ for card.history.iter().map(event) }</ol>
            if card.history_omitted > 0 { <p class="more">{ count(card.history_omitted, "more step") }{ ", further from this one" }</p> }
        </section>
    }
}

/// With `dispatch`, each name leads to its own card.
fn body(card: &Card, dispatch: Option<&Dispatch>) -> Html {
    let link = |(id, name): &(String, String)| {
        let Some(dispatch) = dispatch else { return html! { <code>{ name }</code> } };
        let select = Explore::Select(Selection { id: id.clone(), side: 1, origin: Origin::Card });
        html! { <button class="mention" onclick={on(dispatch, Action::Explore(select))}><code>{ name }</code></button> }
    };
    html! {
        <>
            if !card.definition.is_empty() { <pre>{ &card.definition }</pre> }
            if !card.sentence.is_empty() { <p>{ prose(&card.sentence) }</p> }
            if !card.facts.is_empty() {
                <dl>
                    for Fact { label, links, text } in &card.facts {
                        <dt data-fact={label.clone()}>{ label }</dt>
                        <dd>{ for links.iter().map(link) }if !text.is_empty() { <span>{ prose(text) }</span> }</dd>
                    }
                </dl>
            }
        </>
    }
}
