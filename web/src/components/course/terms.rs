//! Words with a definition behind them, and the card that shows it to the pointer or the keyboard.

use std::rc::Rc;

use backedge_protocol::{Card, Term};
use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};
use yew::prelude::*;

use crate::components::{HoverCard, prose::prose};
use crate::exploring::Anchor;

/// Terms that nearly every step's sentence has.
const TOO_COMMON: [&str; 4] = ["basic block", "edge", "natural loop", "exit block"];

/// `words`, which show `meaning` when they are pointed at or have the focus.
pub fn term(name: &str, meaning: &str, words: Html) -> Html {
    let (name, meaning) = (name.to_owned(), AttrValue::from(meaning.to_owned()));
    html! { <span class="term" tabindex="0" data-term={name} aria-description={meaning}>{ words }</span> }
}

/// Like [`prose`], with the glossary behind the first use of each term.
pub fn with_terms(text: &str) -> Html {
    // Cutting it up would part the backquotes.
    if text.contains('`') {
        return prose(text);
    }
    let mut start = 0;
    let words = text.split(' ').map(|word| {
        let range = start..start + word.trim_end_matches(['.', ',', ':', ';']).len();
        start += word.len() + 1;
        range
    });
    let (words, mut parts, mut seen, mut done) = (words.collect::<Vec<_>>(), Vec::new(), Vec::new(), 0);
    for (index, word) in words.iter().enumerate() {
        let ends = words[index..].iter().take(2).rev().map(|last| last.end);
        let mut found = ends.filter_map(|end| Some((Term::named(&text[word.start..end])?, end)));
        let Some((it, end)) = found.next().filter(|_| word.start >= done) else { continue };
        if !TOO_COMMON.contains(&it.name()) && !seen.contains(&it) {
            parts.extend([prose(&text[done..word.start]), term(it.name(), it.meaning, text[word.start..end].into())]);
            seen.push(it);
            done = end;
        }
    }
    parts.into_iter().chain([prose(&text[done..])]).collect()
}

/// Shows the definition of whichever term on the page is pointed at or has the focus.
#[component]
pub fn TermCard() -> Html {
    let shown = use_state_eq(|| None::<(Rc<Card>, Anchor)>);
    use_effect_with((), {
        let shown = shown.setter();
        move |()| {
            let listeners = ["mouseover", "focusin", "focusout", "keydown", "wheel", "touchmove"].map(|kind| {
                let (shown, options) = (shown.clone(), EventListenerOptions::run_in_capture_phase());
                EventListener::new_with_options(&gloo::utils::document(), kind, options, move |event| {
                    if event.dyn_ref::<KeyboardEvent>().is_none_or(|event| event.key() != "Tab") {
                        shown.set(matches!(kind, "mouseover" | "focusin").then(|| card_for(event)).flatten());
                    }
                })
            });
            move || drop(listeners)
        }
    });
    html! { if let Some((card, anchor)) = &*shown { <HoverCard {card} anchor={*anchor} /> } }
}

fn card_for(event: &Event) -> Option<(Rc<Card>, Anchor)> {
    let element = event.target()?.dyn_into::<Element>().ok()?.closest("[data-term]").ok()??;
    let (name, sentence) = (element.get_attribute("data-term")?, element.get_attribute("aria-description")?);
    let rect = element.get_bounding_client_rect();
    let anchor = Anchor { x: rect.left(), top: rect.top(), bottom: rect.bottom(), leftwards: false };
    Some((Card { name, sentence, ..Card::default() }.into(), anchor))
}
