//! The sheet of keys.

use wasm_bindgen::JsCast;
use web_sys::HtmlDialogElement;
use yew::prelude::*;

/// Under each heading, some keys with spaces between them, and what they do.
const KEYS: [(&str, &[(&str, &str)]); 4] = [
    (
        "Steps",
        &[
            ("← →", "Previous or next step"),
            ("↑ ↓", "Row above or below, declines included"),
            ("Home End", "The input, the last step"),
            ("Space", "Play or pause"),
            ("p", "Step by whole passes, or by steps"),
        ],
    ),
    (
        "Page",
        &[
            ("1 2 3 4 5", "Graph, Diff, Dominators, Loops, Run"),
            ("i s t", "Show or hide the input, steps, timeline"),
            ("z", "Present, in large type"),
            ("PgUp PgDn", "While presenting: previous, next"),
            ("[ ]", "In a lesson: previous or next paragraph"),
            ("Esc", "Deselect, or stop presenting"),
            ("?", "This sheet"),
        ],
    ),
    (
        "Graph",
        &[
            ("/", "Find a block or value"),
            ("w", "Whole function, or just the change"),
            ("n", "Next changed block out of view"),
            ("↑ ↓ j k", "In a pane: follow the edges"),
            ("h l", "In a pane: go to a sibling"),
            ("Enter", "In a pane: select the block"),
            ("m", "Make a move on what is selected"),
            ("f", "In a pane: fold or unfold the loop"),
            ("+ − 0", "In a pane: zoom in, out, to fit"),
        ],
    ),
    (
        "Editor and panels",
        &[
            ("Alt+Enter", "Select what this line defines"),
            ("Ctrl+F", "Find and replace"),
            ("Tab", "Go on to the next control"),
            ("← → ↑ ↓", "On a panel's edge: resize it"),
            ("Enter", "On a panel's edge: reset it"),
        ],
    ),
];

/// Opens the sheet.
pub fn show_help() {
    if let Some(dialog) = gloo::utils::document().get_element_by_id("help") {
        dialog.unchecked_into::<HtmlDialogElement>().show_modal().ok();
    }
}

#[component]
pub fn Help() -> Html {
    // Only a click on the backdrop reaches the dialog itself.
    let onclick =
        |event: MouseEvent| event.target_dyn_into::<HtmlDialogElement>().iter().for_each(HtmlDialogElement::close);
    html! {
        <>
            <button class="icon tool" aria-label="Keyboard shortcuts" title="Keyboard shortcuts (?)" onclick={|_| show_help()}>{ "?" }</button>
            <dialog id="help" aria-labelledby="help-title" {onclick}>
                <form method="dialog">
                    <h2 id="help-title">{ "Keyboard shortcuts" }</h2>
                    <button class="icon" aria-label="Close">{ "×" }</button>
                    for (heading, keys) in KEYS {
                        <div>
                            <h3 class="caption">{ heading }</h3>
                            <dl>
                                for (keys, meaning) in keys {
                                    <dt>for key in keys.split(' ') { <kbd>{ key }</kbd> }</dt>
                                    <dd>{ *meaning }</dd>
                                }
                            </dl>
                        </div>
                    }
                    <p>{ "Rest the pointer on a value, a phi's input or a role to read about it. Click a block or an instruction for its dominators, uses and history." }</p>
                </form>
            </dialog>
        </>
    }
}
