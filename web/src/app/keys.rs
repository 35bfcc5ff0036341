//! The keys that work anywhere on the page. `components/help.rs` lists them for the user.

use backedge_link::Mode;
use backedge_protocol::View;
use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};

use super::Lectern;
use crate::action::{Action, Dispatch, Move};
use crate::address;
use crate::components::{VIEWS, show_help};
use crate::course::Learn;
use crate::exploring::Explore;
use crate::preferences::{Panel, Prefer};

/// Where keys already mean something. A menu or sheet that has closed keeps the focus until the next frame.
const TAKES_KEYS: &str =
    "input:not([type=checkbox]), textarea, select, [contenteditable], :popover-open, dialog[open], [role=separator]";
/// Where even a clicker's keys mean something else.
const PAGES: &str = "textarea, [contenteditable], :popover-open, dialog[open]";
/// What Escape closes before it ends a presentation.
const CLOSES: &str = ".inspector, :popover-open, dialog[open]";
/// Where the vertical keys scroll.
const SCROLLS: &str = ".diff, .tree, .loop-form, .result, .visit, .inspector, .text-form";
/// What the space bar presses.
const PRESSES: &str = "button, summary, input";

pub(super) fn listen(dispatch: Dispatch) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&gloo::utils::window(), "keydown", options, move |event| {
        let Some((event, target)) = event.dyn_ref().and_then(|event| Some((event, free_target(event)?))) else {
            return;
        };
        if event.key() == "?" {
            event.prevent_default();
            show_help();
        } else if let Some(action) = meaning(event, &target) {
            // Escape also closes whatever menu is open.
            if event.key() != "Escape" {
                event.prevent_default();
            }
            dispatch.emit(action);
        }
    })
}

/// The element that has the focus, unless the key is meant for it or for the browser.
fn free_target(event: &KeyboardEvent) -> Option<Element> {
    let target: Element = event.target()?.dyn_into().ok()?;
    let is_taken = event.alt_key() || event.ctrl_key() || event.meta_key() || event.default_prevented();
    let keepers = if is_from_clicker(event) { PAGES } else { TAKES_KEYS };
    (!is_taken && !is_inside(&target, keepers)).then_some(target)
}

/// A clicker has to go on working after the lecturer has touched the slider or scrolled the diff.
fn is_from_clicker(event: &KeyboardEvent) -> bool {
    address::mode() == Some(Mode::Present) && matches!(event.key().as_str(), "PageUp" | "PageDown")
}

fn is_on_page(selector: &str) -> bool {
    matches!(gloo::utils::document().query_selector(selector), Ok(Some(_)))
}

fn is_inside(target: &Element, selector: &str) -> bool {
    matches!(target.closest(selector), Ok(Some(_)))
}

fn meaning(event: &KeyboardEvent, target: &Element) -> Option<Action> {
    let toggle = |panel| Action::Prefer(Prefer::Toggle(panel));
    Some(match event.key().as_str() {
        " " if !is_inside(target, PRESSES) => Action::TogglePlay,
        "[" | "PageUp" if is_on_page(".passage") => Action::Learn(Learn::Previous),
        "]" | "PageDown" if is_on_page(".passage") => Action::Learn(Learn::Next),
        "p" => Action::Explore(Explore::ToggleWholePasses),
        "i" => toggle(Panel::Input),
        "s" => toggle(Panel::Steps),
        "t" => toggle(Panel::Foot),
        "z" => Action::Lectern(Lectern::TogglePresenting),
        "PageUp" if is_from_clicker(event) => Action::Move(Move::PreviousStep),
        "PageDown" if is_from_clicker(event) => Action::Move(Move::NextStep),
        "Escape" if address::mode() == Some(Mode::Present) && !is_on_page(CLOSES) => {
            Action::Lectern(Lectern::StopPresenting)
        }
        "Escape" => Action::Explore(Explore::Deselect),
        key if let Some(view) = view_of(key) => Action::ChooseView(view),
        _ if event.shift_key() => return None,
        "ArrowLeft" => Action::Move(Move::PreviousStep),
        "ArrowRight" => Action::Move(Move::NextStep),
        _ if is_inside(target, SCROLLS) => return None,
        "ArrowUp" => Action::Move(Move::RowAbove),
        "ArrowDown" => Action::Move(Move::RowBelow),
        "Home" => Action::Move(Move::First),
        "End" => Action::Move(Move::Last),
        _ => return None,
    })
}

fn view_of(key: &str) -> Option<View> {
    VIEWS.get(key.parse::<usize>().ok()?.checked_sub(1)?).map(|&(_, view)| view)
}
