//! What a step did to the loops, and words that lead to a step.

use backedge_protocol::{Cursor, Effect, Finding, Mention};
use yew::prelude::*;

use super::prose::prose;
use crate::action::{Action, Dispatch, Move, on};

/// The class that gives `effect` its colour.
pub fn tone(effect: Effect) -> &'static str {
    match effect {
        Effect::Broke => "broke",
        Effect::Restored => "restored",
        Effect::Noted => "noted",
    }
}

pub fn chip(finding: &Finding, names_loop: bool) -> Html {
    chip_with(finding, names_loop, Html::default())
}

/// A chip with something at its end.
pub fn chip_with(finding: &Finding, names_loop: bool, end: Html) -> Html {
    let mark = match finding.effect {
        Effect::Broke => "✕ ",
        Effect::Restored => "✓ ",
        Effect::Noted => "• ",
    };
    html! {
        <li class={tone(finding.effect)}>
            { mark }
            if names_loop && !finding.header.is_empty() { <code>{ &finding.header }</code>{ ": " } }
            { prose(&finding.text) }
            { end }
        </li>
    }
}

pub fn mention(Mention { step, effect, text }: &Mention, dispatch: &Dispatch) -> Html {
    let onclick = on(dispatch, Action::Move(Move::To(Cursor::at_step(*step))));
    html! { <button class={classes!("mention", tone(*effect))} title={text.clone()} {onclick}>{ prose(text) }</button> }
}
