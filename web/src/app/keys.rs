//! The keys that move through the steps.

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};

use crate::action::{Action, Dispatch, Move};

/// Where arrow keys already mean something.
const TAKES_KEYS: &str = "input, textarea, select, [contenteditable], [popover]";
/// Where the vertical keys scroll.
const SCROLLS: &str = ".diff, .loop-form, .result, .visit";

pub(super) fn listen(dispatch: Dispatch) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&gloo::utils::window(), "keydown", options, move |event| {
        if let Some(to) = event.dyn_ref().and_then(meaning) {
            event.prevent_default();
            dispatch.emit(Action::Move(to));
        }
    })
}

fn meaning(event: &KeyboardEvent) -> Option<Move> {
    let target: Element = event.target()?.dyn_into().ok()?;
    let is_inside = |selector| matches!(target.closest(selector), Ok(Some(_)));
    if event.alt_key() || event.ctrl_key() || event.meta_key() || event.shift_key() || is_inside(TAKES_KEYS) {
        return None;
    }
    match event.key().as_str() {
        "ArrowLeft" => Some(Move::PreviousStep),
        "ArrowRight" => Some(Move::NextStep),
        _ if is_inside(SCROLLS) => None,
        "ArrowUp" => Some(Move::RowAbove),
        "ArrowDown" => Some(Move::RowBelow),
        "Home" => Some(Move::First),
        "End" => Some(Move::Last),
        _ => None,
    }
}
